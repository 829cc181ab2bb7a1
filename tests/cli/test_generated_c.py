"""--header and --embed."""
import json
import subprocess
import unittest

from cli.support import CommandTest, key_of, pool_with

MACROS = {"Bullet": "Bullet", "bullet": "bullet", "Dummy Object": "Dummy_Object", "적": "uC801",
          "CBullet::sBulletInstance": "CBullet__sBulletInstance", "火花2": "u706Bu82B12",
          "🔥": "u1F525", "3d": "3d", '*/ "??/\\': "_" * 8}


def pools(names, count=1):
    return json.dumps({"pools": [{"name": name, "prefab": "a", "maxCount": count}
                                 for name in names]}, ensure_ascii=False)


class GeneratedC(CommandTest):
    def build(self, language, *arguments):
        compiler = {"c": ["cc", "-std=c11"], "c++": ["c++", "-std=c++17"]}[language]
        subprocess.run([*compiler, "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-x", language,
                        *arguments], cwd=self.folder, check=True)

    def test_headers_give_every_key_and_can_be_included_together(self):
        (self.folder / "other").mkdir()
        self.compile(pools(MACROS), "--header", "pools.h")
        self.compile(pools(["Bullet", "Extra"]), "--header", "other/pools.h")
        self.assertTrue(self.read("pools.h").isascii())
        self.write("keys.c", '#include "pools.h"\n#include "other/pools.h"\n#include <assert.h>\n'
                   + "".join(f'static_assert(POOL_{macro} == {key_of(name)}u, "");\n'
                             for name, macro in {**MACROS, "Extra": "Extra"}.items()))
        for language in ("c", "c++"):
            self.build(language, "-fsyntax-only", "keys.c")

    def test_the_header_changes_only_with_the_set_of_names(self):
        headers = []
        for text in (pools("ABC"), pools("CAB", count=9), pools("ABD")):
            self.compile(text, "--header", "pools.h", "--embed", "pools.c")
            headers.append(self.read("pools.h"))
        self.assertEqual(headers[0], headers[1])
        self.assertNotEqual(headers[0], headers[2])

    def test_two_pools_with_one_macro_name_cannot_have_a_header(self):
        for names in (["a b", "a_b"], ["a_b", "a b"], ["a b", "a-b"], ["uC801", "적"]):
            self.compile(pools(names))
            result = self.poolc("compile", "in.yaml", "-o", "new", "--header", "new.h", code=1)
            self.assertIn(f"'{names[0]}'", result.stderr)
            self.assertIn(f"'{names[1]}'", result.stderr)
        self.assertEqual(self.listing(), ["in.yaml", "out.bin"])

    def test_the_embedded_blob_links_across_c_and_cpp(self):
        blob = self.compile(pool_with(), "--header", "keys.h", "--embed", "./2d pools.v1.c")
        self.write("main.c", '#include "keys.h"\n#include <stdio.h>\nint main(void) {\n'
                   "return !fwrite(_2d_pools_v1_blob, _2d_pools_v1_blob_size, 1, stdout); }\n")
        for data, user in (("c", "c++"), ("c++", "c")):
            self.build(data, "-c", "2d pools.v1.c", "-o", "blob.o")
            self.build(user, "main.c", "-x", "none", "blob.o", "-o", "main")
            self.assertEqual(subprocess.check_output(self.folder / "main"), blob)


if __name__ == "__main__":
    unittest.main()
