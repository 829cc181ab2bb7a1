"""The C# binding under Mono, against the shared library that the manual's commands build."""
import json
import unittest
from pathlib import Path

from consumers.support import POOLC, ROOT, ProjectTest, write_examples

HERE = Path(__file__).resolve().parent


class CSharp(ProjectTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        write_examples(cls.folder)
        (cls.folder / "poolc").symlink_to(ROOT)
        cls.manual_output = cls.run_example("C# and Unity")
        cls.call(POOLC, "compile", HERE / "pools.yaml", "-o", "base.bin")
        cls.call(POOLC, "compile", HERE / "pools.yaml", "-o", "tight.bin", "--profile", "tight")
        cls.call("mcs", "-out:Tests.exe", *HERE.glob("*.cs"), ROOT / "runtime/bindings/Poolc.cs")

    def mono(self, *arguments):
        return self.call("mono", "Tests.exe", *arguments, LD_LIBRARY_PATH="shared/runtime")

    def test_the_manuals_example(self):
        self.assertEqual(self.manual_output.splitlines()[-3:], ["evicted", "Ok", "Ok"])

    def test_behaviours(self):
        self.assertIn("passed AcquireAndReleaseMakeNoGarbage", self.mono())

    def test_tune_reads_its_trace(self):
        self.mono("trace", "play.trace")
        report = self.call(POOLC, "tune", HERE / "pools.yaml", "--trace", "play.trace", "--json")
        self.assertEqual([pool["peak"] for pool in json.loads(report)["pools"]], [5, 0, 0])

    def test_structs_and_enums_match_the_c_compilers(self):
        claims = self.mono("layouts")
        self.assertIn("offsetof(poolc_prefab, on_destroy)", claims)
        (self.folder / "layouts.c").write_text(claims)
        self.call("cc", "-fsyntax-only", "-I", ROOT / "runtime/include", "layouts.c")


if __name__ == "__main__":
    unittest.main()
