"""Runs the examples in the manual. The consumer tests run those of docs/integration.md, and
the binding's tests run the C#.

A `yaml` block starts with a comment that names its file. In a `console` block, each command is
followed by all that it prints. A page's `c` blocks add up to one program, which must exit with 0.
A `c` or `cpp` block that starts with a comment such as `// game.c` begins a file of its own, which
the page runs as `./game`.
"""
import os
import re
import shlex
import shutil
import subprocess
import unittest
from pathlib import Path

from cli.support import ENVIRONMENT, ONE_POOL, POOLC, ROOT, CommandTest

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def source_files(blocks):
    files, name = {}, None
    for kind, body in blocks:
        if kind in ("c", "cpp"):
            if named := re.match(r"// (\w+\.(?:c|cpp|h))\n", body):
                name = named[1]
            elif not (name and name.endswith(f".{kind}")):
                name = f"page_{kind}.{kind}"
            files[name] = files.get(name, "") + body
    return files


def for_this_build(command):
    """The pages name what `tools/dev` builds, and the tests use their own build instead."""
    command = command.replace("tools/dev ", '"$GAMES"/').replace("build/release/bin/", "")
    library = '"$RUNTIME" -Wl,-rpath,"$(dirname "$RUNTIME")"'
    command = command.replace("build/release/runtime/libpoolc.a", library)
    command = command.replace("$(pkg-config --cflags --libs poolc)",
                              shlex.quote(f"-I{ROOT}/runtime/include") + " " + library)
    command = re.sub(r"^c\+\+ ", os.environ["COMPILE_CPP"] + " ", command)
    return re.sub(r"^cc ", os.environ["COMPILE_C"] + " ", command)


def without_sizes(output):
    """The bytes in poolc's tables depend on the platform, and on AddressSanitizer."""
    return re.sub(r"(?m) +[\d.]+ KiB| {5,}\d{3,}$", " bytes", output)


class Manual(CommandTest):
    maxDiff = None

    def shell(self, command):
        path = os.path.dirname(POOLC) + os.pathsep + os.environ["PATH"]
        return subprocess.run(command, shell=True, cwd=self.folder, encoding="utf-8",
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              env={**ENVIRONMENT, "PATH": path})

    def build(self, source):
        runtime = os.environ["RUNTIME"]
        compiler = os.environ["COMPILE_C" if source.suffix == ".c" else "COMPILE_CPP"]
        arguments = ["-Wall", "-Wpedantic", "-Werror", source.name, "-o", source.stem,
                     f"-I{ROOT}/runtime/include", runtime, f"-Wl,-rpath,{os.path.dirname(runtime)}"]
        result = self.shell(f"{compiler} {shlex.join(arguments)}")
        self.assertEqual(result.returncode, 0, result.stdout)

    def run_page(self, name):
        page = (ROOT / name).read_text(encoding="utf-8")
        # The tests of the C# binding use the files of the Unity project.
        blocks = [(kind, body) for kind, body in re.findall(FENCED, page)
                  if not re.match(r"(#|//) Assets/", body)]
        commands = "".join(body for kind, body in blocks if kind == "console")
        self.assertIn("$ ", commands)
        sources = source_files(blocks)
        unbuilt = {f"./{Path(file).stem}": self.folder / self.write(file, text)
                   for file, text in sources.items()}
        for kind, body in blocks:
            self.assertIn(kind, ("yaml", "console", "c", "cpp", "sh", "make"))
            if kind == "yaml":
                self.assertIn(self.write(re.match(r"# (\S+)\n", body)[1], body), commands)
            for command, expected in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", body, re.M):
                if source := unbuilt.pop(command.split()[0], None):
                    self.build(source)
                result = self.shell(for_this_build(command))
                self.assertEqual(without_sizes(result.stdout), without_sizes(expected), command)
                fails = ": error: " in expected or (command.startswith("diff ") and bool(expected))
                self.assertEqual(result.returncode, int(fails), command)
        for program, source in unbuilt.items():
            if source.suffix != ".h":
                self.build(source)
                result = self.shell(program)
                self.assertEqual(result.returncode, 0, result.stdout)

    def test_readme(self):
        (self.folder / "runtime").symlink_to(ROOT / "runtime")
        shutil.copytree(ROOT / "config", self.folder / "config")
        self.run_page("README.md")

    def test_pool_files(self):
        self.run_page("docs/pool-files.md")

    def test_commands(self):
        self.run_page("docs/commands.md")

    def test_unity(self):
        (self.folder / "Assets").mkdir()
        self.run_page("docs/unity.md")

    def test_runtime(self):
        self.run_page("docs/runtime.md")

    def test_live(self):
        """tests/inspector runs the page's C++."""
        self.run_page("docs/live.md")

    def test_cpp(self):
        self.run_page("docs/cpp.md")

    def test_replace_your_pool(self):
        self.run_page("docs/replace-your-pool.md")

    def test_saving(self):
        self.run_page("docs/saving.md")

    def test_sizing(self):
        shutil.copytree(ROOT / "config", self.folder / "config")
        self.write("pools.bin", self.compile(ONE_POOL.replace("20", "disabled")))
        self.run_page("docs/sizing.md")
        self.assertEqual(self.poolc("tune", "in.yaml", "--trace", "game.trace").stderr, "")

    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            prose = re.sub(FENCED, "", page.read_text("utf-8"))
            for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", prose):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name} links to {path}")
                if anchor:
                    headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
                    self.assertIn(anchor, [re.sub(r"[^\w -]", "", heading).replace(" ", "-")
                                           for heading in headings], page.name)


if __name__ == "__main__":
    unittest.main()
