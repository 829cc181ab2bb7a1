"""Runs the examples in the compiler's pages of the manual.

A `yaml` block starts with a comment that names its file. In a `console` block, each command is
followed by all that it prints.
"""
import os
import re
import subprocess
import unittest

from cli.support import ENVIRONMENT, POOLC, ROOT, CommandTest


class Manual(CommandTest):
    def run_page(self, name):
        page = (ROOT / "docs" / name).read_text(encoding="utf-8")
        blocks = re.findall(r"^```(\w*)\n(.*?)^```$", page, re.MULTILINE | re.DOTALL)
        commands = "".join(body for kind, body in blocks if kind == "console")
        self.assertIn("$ poolc", commands)
        path = os.path.dirname(POOLC) + os.pathsep + os.environ["PATH"]
        for kind, body in blocks:
            self.assertIn(kind, ("yaml", "console"))
            if kind == "yaml":
                self.assertIn(self.write(re.match(r"# (\S+)\n", body)[1], body), commands)
            for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", body, re.M):
                result = subprocess.run(command, shell=True, cwd=self.folder, encoding="utf-8",
                                        stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                        env={**ENVIRONMENT, "PATH": path})
                self.assertEqual(result.stdout, expected, command)
                self.assertEqual(result.returncode, int(": error: " in expected), command)

    def test_pool_files(self):
        self.run_page("pool-files.md")

    def test_commands(self):
        self.run_page("commands.md")

    def test_unity(self):
        self.run_page("unity.md")


if __name__ == "__main__":
    unittest.main()
