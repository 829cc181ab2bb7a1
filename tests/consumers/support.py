"""Scratch projects outside the checkout, made from the examples in docs/integration.md."""
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
POOLC = Path(os.environ["POOLC"])
GAME_OUTPUT = "fired\nfired\nevicted\n"

# The type "None" has no flags, which builds fastest.
ENVIRONMENT = {**os.environ, "CMAKE_BUILD_TYPE": "None", "LC_ALL": "C.UTF-8",
               "PATH": f"{POOLC.parent}{os.pathsep}{os.environ['PATH']}"}


def read_page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


PAGE = read_page("integration.md")


def example(heading, language, page=PAGE):
    """The first block in this language after the heading."""
    pattern = rf"^#+ {re.escape(heading)}$.*?^```{language}\n(.*?)^```$"
    return re.search(pattern, page, re.MULTILINE | re.DOTALL)[1]


def write_examples(folder, page=PAGE):
    """Writes the blocks that start with a comment naming their file."""
    folder.mkdir(parents=True, exist_ok=True)
    for text, name in re.findall(r"^```\w+\n((?:#|//) (\S+)\n.*?)^```$", page, re.M | re.DOTALL):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def copy_poolc(to):
    """The checkout as it stands, uncommitted edits included."""
    shutil.copytree(ROOT, to, ignore=lambda folder, names: [
        name for name in names if name == ".git" or Path(folder, name) == ROOT / "build"
        or Path(folder, name, "CMakeCache.txt").exists()])


def write_old_uthash(folder):
    """Like uthash before 2.1, this one knows nothing of HASH_NONFATAL_OOM."""
    folder.mkdir(exist_ok=True)
    text = Path("/usr/include/uthash.h").read_text()
    (folder / "uthash.h").write_text(text.replace("HASH_NONFATAL_OOM", "HASH_NEVER_SET"))


class ProjectTest(unittest.TestCase):
    """The tests of a class share `folder`, since building is slow."""

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp()).resolve()
        cls.addClassCleanup(shutil.rmtree, cls.folder)

    @classmethod
    def call(cls, *command, cwd=".", fails=False, **variables):
        """Asserts success, or failure. Returns stdout, and on failure stderr too."""
        done = subprocess.run(command, cwd=cls.folder / cwd, env={**ENVIRONMENT, **variables},
                              capture_output=True, encoding="utf-8")
        if (done.returncode != 0) != fails:
            raise AssertionError(f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout + done.stderr if fails else done.stdout

    @classmethod
    def run_example(cls, heading, **options):
        return cls.call("sh", "-ec", example(heading, "sh"), **options)

    def assert_exports_only_the_header(self, library, *nm_options):
        listing = self.call("nm", "--defined-only", "--extern-only", *nm_options, library)
        symbols = set(re.findall(r"^\w+ \w (\S+)$", listing, re.MULTILINE))
        header = (ROOT / "runtime/include/poolc/poolc.h").read_text()
        declared = set(re.findall(r"^POOLC_(?:API|IMPL_INLINE) [^(]*?(\w+)\(", header, re.M))
        self.assertIn("poolc_acquire", declared)
        self.assertEqual(declared - symbols, set())
        others = [name for name in symbols - declared if not name.startswith("poolc_impl_")]
        self.assertEqual(others, [])
