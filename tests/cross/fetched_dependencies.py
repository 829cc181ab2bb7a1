"""Without the system's libyaml and uthash, a game builds them from the sources in $SOURCES."""
import os
import unittest

from consumers.support import GAME_OUTPUT, ROOT, ProjectTest, write_examples

SOURCES = os.environ["SOURCES"]


class FetchedDependencies(ProjectTest):
    def test_they_build_and_add_no_tests_or_install_rules(self):
        write_examples(self.folder)
        lists = self.folder / "CMakeLists.txt"
        lists.write_text(lists.read_text().replace(
            "find_package(poolc REQUIRED)", f'enable_testing()\nadd_subdirectory("{ROOT}" poolc)'))
        said = self.call("cmake", "-B", "build", "-G", "Ninja", "-DBUILD_SHARED_LIBS=ON",
                         "-DCMAKE_IGNORE_PATH=/usr/include;/usr/local/include;/include",
                         "-DFETCHCONTENT_FULLY_DISCONNECTED=ON",
                         f"-DFETCHCONTENT_SOURCE_DIR_LIBYAML={SOURCES}/libyaml",
                         f"-DFETCHCONTENT_SOURCE_DIR_UTHASH={SOURCES}/uthash")
        self.assertRegex(said, "(?s)libyaml was not found.*uthash was not found")
        self.call("cmake", "--build", "build")
        self.assertEqual(self.call(self.folder / "build/game"), GAME_OUTPUT)
        self.assertNotIn("yaml", self.call("readelf", "-d", "build/poolc/bin/poolc"))
        self.assertIn("Total Tests: 0", self.call("ctest", "-N", cwd="build"))
        self.call("cmake", "--install", "build", "--prefix", "installed")
        self.assertFalse((self.folder / "installed").exists())


unittest.main()
