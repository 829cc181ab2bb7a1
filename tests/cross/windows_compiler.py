"""The Windows compiler, $POOLC_WINDOWS, run under wine and compared with the host's, $POOLC."""
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HOST = [os.environ["POOLC"]]
WINDOWS = ["wine", os.environ["POOLC_WINDOWS"]]
SOURCE = "총알 pools é.yaml"


class WindowsCompiler(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        shutil.copy(Path(__file__).with_name("pools.yaml"), self.folder / SOURCE)

    def run_poolc(self, poolc, *arguments, code=0):
        done = subprocess.run([*poolc, *arguments], cwd=self.folder, capture_output=True)
        self.assertEqual(done.returncode, code, done.stderr)
        return done

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def test_replaces_files_at_utf8_paths_with_the_same_bytes_as_the_host(self):
        command = ["compile", SOURCE, "-o", "弾.bin", "--header", "弾.h", "--embed", "弾.c"]
        self.run_poolc(HOST, *command)
        expected = self.files()
        for name in expected.keys() - {SOURCE}:
            (self.folder / name).write_text("an older output")
        self.run_poolc(WINDOWS, *command)
        self.assertEqual(self.files(), expected)

    def test_prints_the_same_bytes_as_the_host(self):
        self.run_poolc(WINDOWS, "compile", SOURCE, "-o", "弾.bin")
        for command in (["inspect", "弾.bin"], ["inspect", "弾.bin", "--json"],
                        ["inspect", "弾.bin", "--yaml"], ["schema"]):
            self.assertEqual(self.run_poolc(WINDOWS, *command).stdout,
                             self.run_poolc(HOST, *command).stdout)

    def test_an_error_reads_as_on_the_host_and_keeps_the_old_blob(self):
        command = ["compile", SOURCE, "-o", "弾.bin"]
        self.run_poolc(WINDOWS, *command)
        (self.folder / SOURCE).write_text("pools:\n  - {name: 弾, maxCuont: 1}\n", "utf-8")
        before = self.files()
        self.assertEqual(self.run_poolc(WINDOWS, *command, code=1).stderr,
                         self.run_poolc(HOST, *command, code=1).stderr)
        self.assertEqual(self.files(), before)

    def test_never_overwrites_an_input_named_in_another_case(self):
        before = self.files()
        self.run_poolc(WINDOWS, "compile", SOURCE, "-o", ".\\" + SOURCE.upper(), code=2)
        self.run_poolc(WINDOWS, "init", SOURCE, code=3)
        self.assertEqual(self.files(), before)


if __name__ == "__main__":
    unittest.main()
