"""With generator expressions in poolc_add_pools, each configuration gets its own pools."""
import json
import unittest

from consumers.support import POOLC, ROOT, ProjectTest, example

LISTS = f"""cmake_minimum_required(VERSION 3.21)
project(game C)
add_subdirectory("{ROOT}" poolc)
set(XCODE ${{as_in_xcode}})

{example("Pools for each configuration", "cmake")}
poolc_add_pools(by_name SOURCES pools.yaml PROFILE $<CONFIG> EMBED)
poolc_add_pools(placed SOURCES pools.yaml PROFILE $<CONFIG> OUTPUT data/placed.bin)
poolc_add_pools(named SOURCES pools.yaml PROFILE $<CONFIG> OUTPUT named-$<CONFIG>.bin)
poolc_add_pools(extra SOURCES pools.yaml $<$<CONFIG:Debug>:debug.yaml>
  PREFABS $<$<CONFIG:Release>:ids.txt>)
poolc_add_pools(fixed SOURCES pools.yaml PROFILE Release)

add_executable(game main.c)
target_link_libraries(game PRIVATE game_pools by_name placed named extra fixed)
target_compile_definitions(game PRIVATE
  "BLOB=\\"$<GENEX_EVAL:$<TARGET_PROPERTY:placed,POOLC_BLOB>>\\"")
"""
POOLS = """pools:
  - {name: Bullet, prefab: bullet, maxCount: 20}
profiles:
  Debug: {pools: [{name: Bullet, maxCount: 1}]}
  Release: {pools: [{name: Bullet, maxCount: 2}]}
  stress: {pools: [{name: Bullet, maxCount: 3}]}
"""
MAIN = """#include "by_name.h"
#include "game_pools.h"
#include <poolc/poolc.h>
#include <stdio.h>

static void show(poolc_manager *pools) {
    printf("%d ", (int)poolc_pool_definition(poolc_find_key(pools, POOL_Bullet, NULL)).max_count);
    poolc_unload(pools);
}

int main(void) {
    const poolc_prefab prefab = {.id = "bullet"};
    const poolc_options options = {.prefabs = &prefab, .prefab_count = 1};
    show(poolc_load(by_name_blob, by_name_blob_size, &options, NULL));
    show(poolc_load_file(BLOB, &options, NULL));
    show(poolc_load(game_pools_blob, game_pools_blob_size, &options, NULL));
}
"""
DEBUG_POOLS = "pools: [{name: Marker, prefab: marker, maxCount: 7}]\n"
# The optimiser would only slow the build.
NO_FLAGS = ["-DCMAKE_C_FLAGS_DEBUG=", "-DCMAKE_C_FLAGS_RELEASE="]


class Configurations(ProjectTest):
    def configure(self, generator, *arguments):
        self.game = self.folder / self.id()
        self.game.mkdir()
        for name, text in {"CMakeLists.txt": LISTS, "pools.yaml": POOLS, "main.c": MAIN,
                           "debug.yaml": DEBUG_POOLS, "ids.txt": "bullet\n"}.items():
            (self.game / name).write_text(text)
        self.call("cmake", "-B", "build", "-G", generator, *NO_FLAGS, *arguments, cwd=self.game)

    def build(self, *arguments, **options):
        return self.call("cmake", "--build", "build", *arguments, cwd=self.game, **options)

    def play(self, program):
        return [int(count) for count in self.call(self.game / "build" / program).split()]

    def max_counts(self, blob):
        pools = json.loads(self.call(POOLC, "inspect", "--json", self.game / "build" / blob))
        return [pool["maxCount"] for pool in pools["pools"]]

    def test_cross_configs_give_each_game_its_own_pools(self):
        self.configure("Ninja Multi-Config", "-DCMAKE_CONFIGURATION_TYPES=Debug;Release",
                       "-DCMAKE_CROSS_CONFIGS=all")
        both_with_debug_tools = ["--config", "Debug", "--target", "game:Debug", "game:Release"]
        self.build(*both_with_debug_tools)
        self.assertEqual(self.play("Debug/game"), [1, 1, 3])
        self.assertEqual(self.play("Release/game"), [2, 2, 20])
        expected = {"Debug/extra.bin": [20, 7], "Release/extra.bin": [20], "fixed.bin": [2],
                    "named-Debug.bin": [1], "named-Release.bin": [2],
                    "data/Debug/placed.bin": [1], "data/Release/placed.bin": [2]}
        self.assertEqual({blob: self.max_counts(blob) for blob in expected}, expected)
        self.assertIn("no work to do", self.build(*both_with_debug_tools))

    def test_the_rules_for_xcode_have_the_same_sources_in_each_configuration(self):
        query = self.folder / self.id() / "build/.cmake/api/v1/query"
        self.configure("Ninja Multi-Config", "-Das_in_xcode=ON", f"-DPOOLC_EXECUTABLE={POOLC}")
        query.mkdir(parents=True)
        (query / "codemodel-v2").touch()
        self.call("cmake", "build", cwd=self.game)
        sources = {}
        for reply in query.parent.glob("reply/target-*.json"):
            target = json.loads(reply.read_text())
            # A custom target has only the placeholder that the generator makes for it.
            paths = [source["path"] for source in target["sources"] if target["type"] != "UTILITY"]
            self.assertEqual(sources.setdefault(target["name"], paths), paths)
        self.assertIn("by_name", sources)
        for configuration, expected in (("Debug", [1, 1, 3]), ("Release", [2, 2, 20])):
            self.build("--config", configuration)
            self.assertEqual(self.play(f"{configuration}/game"), expected)

    def test_one_configuration_at_a_time_keeps_the_usual_paths(self):
        self.configure("Unix Makefiles", "-DCMAKE_BUILD_TYPE=Release",
                       f"-DPOOLC_EXECUTABLE={POOLC}")
        self.build()
        self.assertEqual(self.play("game"), [2, 2, 20])
        self.assertEqual(self.max_counts("data/placed.bin"), [2])
        self.assertEqual(self.max_counts("extra.bin"), [20])
        (self.game / "ids.txt").write_text("coin\n")
        self.assertIn("pools.yaml:2:28: error:", self.build(fails=True))


if __name__ == "__main__":
    unittest.main()
