"""Input at a limit compiles, and input past it is refused by name."""
import os
import unittest

from cli.support import ONE_POOL, CommandTest


def pools(count):
    return "defaults: {prefab: a, maxCount: 1}\npools:\n" + "".join(
        f"- name: P{i}\n" for i in range(count))


def bomb(first, next_level):
    return f"x-0: &a0 {first}\n" + "".join(
        f"x-{i}: &a{i} " + next_level % ", ".join([f"*a{i - 1}"] * 10) + "\n" for i in range(1, 30))


class Limits(CommandTest):
    def test_pools(self):
        self.assertEqual(self.compile(pools(65535))[16:20], (65535).to_bytes(4, "little"))
        self.assert_refused(pools(70000), 65538, "65,535")

    def test_pools_across_files(self):
        self.assertIn("b.yaml:2:5: error: there are more than 65,535",
                      self.refusal(pools(65535), self.write("b.yaml", ONE_POOL)))

    def test_nesting(self):
        self.compile(ONE_POOL + "x-a: " + "[" * 31 + "]" * 31)
        for deep in ("[" * 32 + "]" * 32, "[" * 1000000, "\n" + "- " * 100000):
            self.assertIn("32 levels", self.refusal(ONE_POOL + "x-a: " + deep))

    def test_file_size(self):
        self.write("big", "# A hole follows, which takes no room on disk.\n")
        os.truncate(self.folder / "big", 2**26 + 1)
        self.assertIn("64 MiB", self.poolc("check", "big", code=1).stderr)
        self.assertIn("64 MiB", self.poolc("import", "big", code=1).stderr)
        self.assertIn("64 MiB", self.refusal(ONE_POOL, "--prefabs", "/dev/zero"))

    def test_alias_and_merge_bombs(self):
        for text in (bomb("[a]", "[%s]"), bomb("{prewarm: 1}", "{<<: [%s]}")):
            self.assertIn("6,000,000", self.refusal(text + ONE_POOL))
        self.assert_refused(bomb("1" + "_" * 640000, "[%s]") + ONE_POOL, 4, "6,000,000")

    def test_a_mistake_that_aliases_multiply_is_reported_once(self):
        text = ("x-a: &a {oops: 1}\nx-b: &b {<<: [" + "*a, " * 1000 + "]}\n"
                "pools: [{<<: [" + "*b, " * 500 + "]}]\nprofiles: {pc: {pools: [{name: A}]}}")
        self.assert_refused(text, 3, "'oops'")

    def test_changes_in_profiles(self):
        text = ONE_POOL + "x-l: &l [" + "{name: A}, " * 1000 + "]\nprofiles:\n" + "".join(
            f"  p{i}: {{pools: *l}}\n" for i in range(1001))
        stderr = self.poolc("compile", self.write("in.yaml", text), "-o", "out", code=1).stderr
        self.assertIn("1,000,000 changes", stderr)

    def test_a_long_chain_of_merges(self):
        text = "x-0: &a0 {prefab: a, maxCount: 7}\n" + "".join(
            f"x-{i}: &a{i} {{<<: *a{i - 1}}}\n" for i in range(1, 1501))
        self.assertEqual(self.column("maxCount", text + "pools: [{name: A, <<: *a1500}]"), [7])

    def test_keys_in_one_mapping(self):
        keys = [f"x-{i}: 1\n" for i in range(200000)]
        self.compile(ONE_POOL + "".join(keys[1:]))
        self.assert_refused(ONE_POOL + "".join(keys), 200004, "200,000 keys")
        self.assert_refused("x-a: 1\n<<:\n  " + "  ".join(keys), 200002, "200,000 keys")

    def test_profiles(self):
        text = ONE_POOL + "profiles:\n" + "".join(f"  p{i}: {{}}\n" for i in range(10000))
        self.compile(text)
        self.assert_refused(text + "---\nprofiles: {q: {}}", 10007, "10,000 profiles")

    def test_tag_directives(self):
        text = "".join(f"%TAG !t{i}! a\n" for i in range(100)) + "---\n" + ONE_POOL
        self.compile(text)
        for encoding in ("utf-8", "utf-16-le", "utf-16-be"):
            more = ("\ufeff\n%TAG !u! a\n" + text).encode(encoding)
            self.assertIn("100 %TAG", self.refusal(more))


if __name__ == "__main__":
    unittest.main()
