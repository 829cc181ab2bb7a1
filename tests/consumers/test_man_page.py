"""docs/poolc.1 keeps up with --help."""
import re
import unittest

from consumers.support import POOLC, ROOT, ProjectTest

PAGE = ROOT / "docs/poolc.1"


def flags(text):
    plain = text.replace("\\-", "-").replace("\\fB", "")
    return set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", plain))


class ManPage(ProjectTest):
    def test_describes_each_command_with_exactly_its_flags(self):
        parts = re.split(r"^\.S[HS] ", PAGE.read_text(), flags=re.MULTILINE)
        sections = dict(part.split("\n", 1) for part in parts)
        commands = re.findall(r"^  ([a-z]+)  ", self.call(POOLC, "--help"), re.MULTILINE)
        self.assertIn("compile", commands)
        self.assertEqual({name for name in sections if name.islower()}, set(commands))
        for command in commands:
            self.assertEqual(flags(sections[command] + sections["OPTIONS"]),
                             flags(self.call(POOLC, command, "--help")), command)

    def test_renders_without_warnings(self):
        self.assertEqual(self.call("sh", "-c", 'groff -man -ww -z "$0" 2>&1', PAGE), "")


if __name__ == "__main__":
    unittest.main()
