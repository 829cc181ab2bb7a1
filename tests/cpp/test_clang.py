"""The tests that depend most on the compiler, built by clang with and without its optimiser."""
import os
import subprocess
import unittest

from cli.support import ROOT, CommandTest

HERE = ROOT / "tests/cpp"


class Clang(CommandTest):
    def call(self, *command):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_zeros_and_base_classes(self):
        names = {"cpp_pools": "pools.yaml", "cpp_edited": "pools.yaml", "cpp_bases": "bases.yaml"}
        for name, pools in names.items():
            self.poolc("compile", HERE / pools, "-o", f"{name}.bin", "--header", f"{name}.h",
                       "--embed", f"{name}.c")
        includes = ["-I.", f"-I{ROOT}/runtime/include"]
        self.call("clang", "-c", *includes, f"-I{ROOT}/runtime/src", f"-I{os.environ['UTHASH']}",
                  ROOT / "runtime/src/poolc.c", *(f"{name}.c" for name in names))
        for source in "test_zeros.cpp", "test_bases.cpp":
            for level in "-O0", "-O2":
                self.call("clang++", "-std=c++17", level, *includes, HERE / source, "poolc.o",
                          *(f"{name}.o" for name in names), "-lcmocka", "-o", "test")
                self.call("./test")


unittest.main()
