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
            (self.folder / name).write_bytes(expected[name] + b"an older output")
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

    def test_files_are_told_apart_on_a_drive_that_gives_them_all_one_id(self):
        for file_id in (0, 7):
            poolc = self.build_with_file_id(file_id)
            for _ in range(2):
                with open(self.folder / "log", "wb") as log:
                    subprocess.run([*poolc, "compile", SOURCE, "-o", "a.bin", "--header", "a.h"],
                                   cwd=self.folder, stdout=log, check=True)
                self.assertEqual(self.files()["log"], b"")
            done = self.run_poolc(poolc, "compile", SOURCE, "-o", ".\\" + SOURCE.upper(), code=2)
            self.assertIn(b"would overwrite the input", done.stderr)
            done = self.run_poolc(poolc, "compile", SOURCE, "-o", "B", "--header", "b", code=2)
            self.assertIn(b"two outputs", done.stderr)

    def build_with_file_id(self, file_id):
        """The compiler, linked again with a system.c that sees such a drive."""
        here, build = Path(__file__).resolve().parent, Path(WINDOWS[-1]).parents[1]
        root, program = here.parents[1], build / "bin/one_file_id.exe"
        subprocess.run(["x86_64-w64-mingw32-gcc", "-municode", f"-DFILE_ID={file_id}",
                        "-include", here / "one_file_id.h", f"-I{root}/tools/poolc",
                        f"-I{root}/runtime/include", f"-I{root}/runtime/src",
                        root / "tools/poolc/cli/system.c",
                        *build.glob("tools/poolc/**/main.c.obj"),
                        build / "tools/poolc/libpoolc_compiler.a",
                        build / "tools/poolc/libpoolc_yaml.a",
                        build / "runtime/libpoolc_runtime_private.a", "-o", program], check=True)
        return ["wine", program]

    def test_two_outputs_that_differ_only_in_case_are_refused(self):
        before = self.files()
        for first, second in (("Out.h", "out.h"), ("é.h", ".\\É.H")):
            done = self.run_poolc(WINDOWS, "compile", SOURCE, "-o", first, "--header", second,
                                  code=2)
            self.assertIn(b"two outputs", done.stderr)
        self.assertEqual(self.files(), before)

    def test_expands_wildcards_and_overwrites_no_pool_file(self):
        (self.folder / "a.yaml").write_text("pools: [{name: Extra, prefab: a, maxCount: 1}]")
        self.assertEqual(self.run_poolc(WINDOWS, "compile", "*.yaml", "-o", "-").stdout,
                         self.run_poolc(HOST, "compile", "a.yaml", SOURCE, "-o", "-").stdout)
        before = self.files()
        self.run_poolc(WINDOWS, "check", "*.yaml")
        self.run_poolc(WINDOWS, "compile", "-o", "*.yaml", code=2)
        self.assertEqual(self.files(), before)

    def test_reads_utf16_as_the_host_does(self):
        text = "\ufeffpools: [{name: 弾🔥, prefab: a, maxCount: 1}]"
        for content, code in ((text.encode("utf-16-le"), 0), (text.encode("utf-16-be"), 0),
                              (text.encode("utf-16-le")[:-1], 1),
                              ((text + "#\ud83d.").encode("utf-16-le", "surrogatepass"), 1)):
            (self.folder / SOURCE).write_bytes(content)
            windows, host = (self.run_poolc(poolc, "compile", SOURCE, "-o", "-", code=code)
                             for poolc in (WINDOWS, HOST))
            self.assertEqual((windows.stdout, windows.stderr), (host.stdout, host.stderr))

    def test_tune_writes_utf16_back_as_it_was(self):
        trace = Path(__file__).resolve().parents[1] / "data/frozen/v1/play.trace"
        shutil.copy(trace, self.folder)
        text = "\ufeffpools: [{name: Coin, prefab: 弾🔥, maxCount: %d}]"
        for encoding in ("utf-16-le", "utf-16-be"):
            (self.folder / SOURCE).write_bytes((text % 1).encode(encoding))
            self.run_poolc(WINDOWS, "tune", SOURCE, "--trace", trace.name, "--write")
            self.assertEqual(self.files()[SOURCE], (text % 3).encode(encoding))

    def test_a_failed_replacement_leaves_the_blob_old_so_that_make_tries_again(self):
        command = ["compile", SOURCE, "-o", "a.bin", "--header", "a.h"]
        self.run_poolc(WINDOWS, *command)
        (self.folder / SOURCE).write_text("pools: [{name: New, prefab: a, maxCount: 1}]")
        before = self.files()
        with self.holding_open("a.h"):
            self.run_poolc(WINDOWS, *command, code=3)
        self.assertEqual(self.files(), before)

    def holding_open(self, name):
        """Another Windows program has the file open until the block ends."""
        program = os.path.join(os.path.dirname(WINDOWS[-1]), "hold.exe")
        subprocess.run(["x86_64-w64-mingw32-gcc", "-xc", "-", "-o", program], check=True, input=(
            b'#include <stdio.h>\nint main(int n, char **words) { fopen(words[1], "rb");'
            b'puts("ready"); fflush(stdout); return getchar(); }'))
        holder = subprocess.Popen(["wine", program, name], cwd=self.folder, stdin=subprocess.PIPE,
                                  stdout=subprocess.PIPE)
        self.assertIn(b"ready", holder.stdout.readline())
        return holder

    def test_an_unchanged_header_is_left_untouched(self):
        command = ["compile", SOURCE, "-o", "弾.bin", "--header", "弾.h"]
        self.run_poolc(WINDOWS, *command)
        os.utime(self.folder / "弾.h", (1, 1))
        self.run_poolc(WINDOWS, *command)
        self.assertEqual((self.folder / "弾.h").stat().st_mtime, 1)


if __name__ == "__main__":
    unittest.main()
