"""`poolc compile --watch`. Each step waits for the line that it must cause."""
import os
import signal
import subprocess
import unittest

from cli.support import ENVIRONMENT, ONE_POOL, POOLC, CommandTest
from formats import read_blob


class Watch(CommandTest):
    def start(self, *arguments):
        self.child = subprocess.Popen([POOLC, "compile", "p.yaml", "-o", "p.bin", "--watch",
                                       *arguments], cwd=self.folder, env=ENVIRONMENT, text=True,
                                      stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.addCleanup(self.child.communicate)
        self.addCleanup(self.child.kill)

    def save(self, name, text):
        os.replace(self.folder / self.write("saving", text), self.folder / name)

    def assert_compiled(self, max_count):
        self.assertEqual(self.child.stdout.readline(), "Compiled 1 pool into p.bin\n")
        self.assertEqual(read_blob(self.read("p.bin"))["pools"][0]["maxCount"], max_count)

    def wait_for_error(self, words):
        self.assertTrue(any(words in line for line in self.child.stderr))

    def test_it_follows_each_save_and_keeps_the_blob_after_a_mistake(self):
        self.write("p.yaml", ONE_POOL)
        self.start()
        self.assert_compiled(20)
        with open(self.folder / "p.yaml", "r+") as in_place:
            in_place.write(ONE_POOL.replace("20", "21"))
        self.assert_compiled(21)
        before = self.read("p.bin")
        self.save("p.yaml", ONE_POOL.replace("20", "lots"))
        self.wait_for_error("p.yaml:4:15: error")
        os.remove(self.folder / "p.yaml")
        self.wait_for_error("cannot read")
        self.assertEqual(self.read("p.bin"), before)
        self.save("p.yaml", ONE_POOL.replace("20", "22"))
        self.assert_compiled(22)
        self.child.send_signal(signal.SIGTERM)
        self.assertEqual(self.child.wait(), -signal.SIGTERM)
        self.assertEqual(self.listing(), ["p.bin", "p.yaml"])

    def test_it_outlasts_a_first_mistake_and_watches_the_prefab_list(self):
        self.write("p.yaml", ONE_POOL)
        self.start("--prefabs", self.write("ids.txt", "b\n"))
        self.wait_for_error("not in the --prefabs list")
        self.save("ids.txt", "a\n")
        self.assert_compiled(20)

    def test_a_mistake_in_the_command_line_ends_it(self):
        self.write("p.yaml", ONE_POOL)
        for source, blob in ("-", "p.bin"), ("p.yaml", "-"), ("p.yaml", "p.yaml"):
            self.poolc("compile", source, "-o", blob, "--watch", code=2)


unittest.main()
