"""What gdb prints with runtime/debug/poolc_gdb.py."""
import os
import re
import subprocess
import unittest

from cli.support import ROOT


def printed(language, *variables):
    commands = [f"source {ROOT}/runtime/debug/poolc_gdb.py", "break stop_here", "run",
                *(f"print {variable}" for variable in variables)]
    done = subprocess.run([os.environ["GDB"], "-batch", "-nx",
                           *(part for command in commands for part in ("-ex", command)),
                           f"{os.environ['GAMES']}/debug_game_{language}"],
                          capture_output=True, encoding="utf-8")
    assert "Python Exception" not in done.stderr, done.stderr
    return re.findall(r"^\$\d+ = (.*)", re.sub(r"0x[0-9a-f]+", "H", done.stdout), re.MULTILINE)


class Gdb(unittest.TestCase):
    maxDiff = None

    def test_c(self):
        target = "target = H is live in 'Bullet'"
        self.assertEqual(printed("c", "bullets", "live", "stale"), [
            "pool 'Bullet': 2 live, 1 idle, maxCount 3 = "
            f"{{[H] = {{speed = 12, {target}}}, [H] = {{speed = 10, {target}}}}}",
            f"H is live in 'Bullet' = {{object = {{speed = 10, {target}}}}}",
            "H is stale"])

    def test_cpp(self):
        bullets, effects, live, stale = printed("cpp", "bullets", "effects", "live", "stale")
        self.assertEqual(bullets, "pool 'Bullet': 2 live, 0 idle, maxCount 3 = "
                                  "{[H] = {speed = 11}, [H] = <not constructed>}")
        self.assertRegex(effects, "^pool 'Effect': 1 live, 0 idle, maxCount unlimited.*density = 7")
        self.assertRegex(live, "^H is live in 'Effect' = .*density = 7")
        self.assertEqual(stale, "H is stale")


unittest.main()
