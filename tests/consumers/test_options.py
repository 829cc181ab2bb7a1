"""The runtime built alone, as a shared library and in a cross build; and mistakes in CMake."""
import unittest

from consumers.support import GAME_OUTPUT, POOLC, ROOT, ProjectTest, example, write_examples

FIND = "find_package(poolc REQUIRED)"
HOST_POOLC = f"-DPOOLC_EXECUTABLE={POOLC}"
# Naming any system makes CMake cross-compile.
CROSS = "-DCMAKE_SYSTEM_NAME=Linux"


class Options(ProjectTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.call("cmake", "-S", ROOT, "-B", "shared", "-G", "Ninja", "-DBUILD_SHARED_LIBS=ON",
                 "-DPOOLC_BUILD_TOOL=OFF", "-DCMAKE_INSTALL_LIBDIR=lib")
        cls.call("cmake", "--build", "shared")
        cls.call("cmake", "--install", "shared", "--prefix", "prefix")
        cls.version = cls.call(POOLC, "--version").split()[1].split(".")

    def configure(self, *arguments, edit=("", ""), **options):
        """The manual's project, with one edit. CMake's line wrapping is undone in the result."""
        self.game = self.folder / self.id()
        write_examples(self.game)
        lists = self.game / "CMakeLists.txt"
        lists.write_text(lists.read_text().replace(*edit))
        return " ".join(self.call("cmake", "-B", "build", "-G", "Ninja", *arguments, cwd=self.game,
                                  CMAKE_PREFIX_PATH=str(self.folder / "prefix"), **options).split())

    def assert_plays(self):
        self.call("cmake", "--build", "build", cwd=self.game)
        self.assertEqual(self.call(self.game / "build/game"), GAME_OUTPUT)

    def test_the_shared_library_exports_only_the_header(self):
        self.assert_exports_only_the_header("prefix/lib/libpoolc.so", "--dynamic")

    def test_the_manuals_load_test_finds_a_prefab_that_is_not_bound(self):
        self.configure(HOST_POOLC, edit=(FIND, FIND + "\n" + example("Test the load", "cmake")))
        self.assert_plays()
        self.assertIn("100% tests passed", self.call("ctest", cwd=self.game / "build"))
        pools = self.game / "pools.yaml"
        pools.write_text(pools.read_text().replace("prefab: bullet", "prefab: bulet"))
        self.call("cmake", "--build", "build", "--clean-first", cwd=self.game)
        self.assertIn("'bulet'", self.call("ctest", "-V", cwd=self.game / "build", fails=True))

    def test_a_game_links_the_shared_library_of_its_minor_version(self):
        minor = ".".join(self.version[:2])
        self.configure(HOST_POOLC, edit=("poolc REQUIRED", f"poolc {minor} REQUIRED"))
        self.assert_plays()
        needed = self.call("readelf", "-d", self.game / "build/game")
        self.assertIn(f"[libpoolc.so.{minor}]", needed)

    def test_an_earlier_minor_version_is_not_compatible(self):
        said = self.configure(HOST_POOLC, edit=("poolc REQUIRED", "poolc 0.0 REQUIRED"), fails=True)
        self.assertIn("compatible with requested version", said)

    def test_the_runtime_alone_does_not_look_for_libyaml(self):
        self.assertNotIn("POOLC_YAML", (self.folder / "shared/CMakeCache.txt").read_text())

    def test_without_a_compiler_it_says_what_to_do(self):
        self.assertIn("-DPOOLC_EXECUTABLE=", self.configure(fails=True))
        self.assertIn("is not a file", self.configure("-DPOOLC_EXECUTABLE=missing", fails=True))

    def test_a_cross_build_asks_for_the_host_compiler_and_then_uses_it(self):
        edit = (FIND, f'add_subdirectory("{ROOT}" poolc)')
        self.assertIn("-DPOOLC_EXECUTABLE=", self.configure(CROSS, edit=edit, fails=True))
        self.configure(CROSS, HOST_POOLC, edit=edit)
        self.assert_plays()
        self.assertNotIn("POOLC_YAML", (self.game / "build/CMakeCache.txt").read_text())

    def test_a_compiler_that_is_given_later_is_not_built_any_more(self):
        edit = (FIND, f'add_subdirectory("{ROOT}" poolc)')
        self.configure(edit=edit)
        self.assertIn("poolc_compiler", (self.game / "build/build.ninja").read_text())
        self.configure(HOST_POOLC, edit=edit)
        self.assertNotIn("poolc_compiler", (self.game / "build/build.ninja").read_text())

    def test_msvc_gets_errors_in_its_own_form(self):
        self.configure(HOST_POOLC, edit=(FIND, FIND + "\nset(MSVC ON)"))
        self.assertIn("--diagnostics-format=msvc", (self.game / "build/build.ninja").read_text())

    def test_a_malformed_call_shows_the_usage(self):
        for edit in (("SOURCES ", ""), ("EMBED", "EMBED OUTPUT"), ("EMBED", "EMBED extra")):
            self.assertIn("Expected poolc_add_pools(<name> SOURCES",
                          self.configure(HOST_POOLC, edit=edit, fails=True))


if __name__ == "__main__":
    unittest.main()
