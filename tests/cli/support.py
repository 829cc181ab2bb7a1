"""Runs the real command, named by $POOLC, in a scratch folder."""
import collections
import json
import os
import pathlib
import re
import subprocess
import tempfile
import unittest

POOLC = os.path.abspath(os.environ["POOLC"])
ROOT = pathlib.Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"

# A sanitizer's default exit code is 1, which would pass for a refusal.
ENVIRONMENT = {**os.environ, "ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99"}

ONE_POOL = "pools:\n  - name: A\n    prefab: a\n    maxCount: 20\n"

Diagnostic = collections.namedtuple("Diagnostic", "file line column severity text")


def key_of(name):
    key = 0xCBF29CE484222325
    for byte in name.encode():
        key = (key ^ byte) * 0x100000001B3 % 2**64
    return key


def diagnostics(stderr):
    """Those that have a location."""
    found = re.findall(r"^(\S+):(\d+):(\d+): (error|warning|note): (.*)$", stderr, re.MULTILINE)
    return [Diagnostic(file, int(line), int(column), *rest) for file, line, column, *rest in found]


def errors(stderr):
    return [each for each in diagnostics(stderr) if each.severity == "error"]


def pool_with(**keys):
    """One pool, with each value written as given. Line 5 has the first key that is not required."""
    keys = {"name": "A", "prefab": "a", "maxCount": 20, **keys}
    return "pools:\n  - " + "    ".join(f"{key}: {value}\n" for key, value in keys.items())


class CommandTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = pathlib.Path(scratch.name)

    def write(self, name, content):
        """Returns the name, for use as an argument."""
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def read(self, name):
        return (self.folder / name).read_bytes()

    def listing(self):
        return sorted(os.listdir(self.folder))

    def poolc(self, *arguments, code=0, **options):
        """Asserts the exit code, where None is 0 or 1. stdout and stderr are text, and UTF-8."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": ENVIRONMENT,
                   "encoding": "utf-8", **options}
        result = subprocess.run([POOLC, *arguments], cwd=self.folder, **options)
        self.assertIn(result.returncode, (0, 1) if code is None else (code,), result.stderr)
        return result

    def compile(self, text, *arguments):
        """The blob, which is also left in out.bin."""
        result = self.poolc("compile", self.write("in.yaml", text), *arguments, "-o", "out.bin")
        self.assertEqual(result.stdout + result.stderr, "")
        return self.read("out.bin")

    def pools(self, text, *arguments):
        """The pools as `inspect --json` gives them."""
        self.compile(text, *arguments)
        return json.loads(self.poolc("inspect", "out.bin", "--json").stdout)["pools"]

    def column(self, key, text, *arguments):
        return [pool[key] for pool in self.pools(text, *arguments)]

    def refusal(self, text, *arguments):
        """What `check` prints on stderr."""
        result = self.poolc("check", self.write("in.yaml", text), *arguments, code=1)
        self.assertEqual(result.stdout, "")
        return result.stderr

    def assert_refused(self, text, line, *words, arguments=()):
        """There is one error, on this line, and it has these words."""
        stderr = self.refusal(text, *arguments)
        self.assertEqual([each.line for each in errors(stderr)], [line], stderr)
        for word in words:
            self.assertIn(word, errors(stderr)[0].text)
        return diagnostics(stderr)

    def assert_each_refused(self, cases):
        for text, *expected in cases:
            with self.subTest(text=text[:200]):
                self.assert_refused(text, *expected)
