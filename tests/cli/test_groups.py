"""Listed groups, priority and expectFull."""
import json
import unittest

from cli.support import ONE_POOL, CommandTest, diagnostics, errors, pool_with

POOLS = """\
defaults: {prefab: a, maxCount: 9}
pools:
  - {name: A, groups: effects}
  - {name: B, groups: [level, voices]}
"""
EFFECTS = "groups:\n  - {name: effects, maxCount: 64}\n"  # After POOLS, its entry is on line 6.
BOTH = EFFECTS + "  - {name: voices, maxCount: unlimited, expectFull: true}\n"


def mobile(key, *changes):
    return f"profiles:\n  mobile:\n    {key}:\n" + "".join(f"      - {c}\n" for c in changes)


class Groups(CommandTest):
    def groups(self, text, *arguments):
        self.compile(text, *arguments)
        listed = json.loads(self.poolc("inspect", "out.bin", "--json").stdout)["groups"]
        return [(group["name"], group["maxCount"], group["expectFull"]) for group in listed]

    def test_only_listed_groups_are_shown_and_defaults_do_not_reach_them(self):
        text = POOLS.replace("9}", "9, expectFull: true}") + BOTH
        self.assertEqual(self.groups(text), [("effects", 64, False), ("voices", "unlimited", True)])
        self.assertEqual(self.column("expectFull", text), [True, True])

    def test_lists_add_up_across_files_in_any_order(self):
        self.write("b.yaml", EFFECTS)
        self.write("c.yaml", POOLS)
        voices = "Groups: [{expect_full: TRUE, name: voices, max_count: Unlimited}]"
        self.assertEqual(self.compile(voices, "b.yaml", "c.yaml"), self.compile(POOLS + BOTH))

    def test_priority_and_expect_full(self):
        pool, = self.pools(pool_with(priority=7, expectFull="true"))
        self.assertEqual((pool["priority"], pool["expectFull"]), (7, True))
        self.assertEqual(self.compile(pool_with(priority=0, expectFull=False)),
                         self.compile(ONE_POOL))
        self.assert_each_refused([(pool_with(priority=8), 5, "0 to 7"),
                                  (pool_with(priority="high"), 5, "0 to 7"),
                                  (pool_with(expectFull="yes"), 5, "'true' or 'false'"),
                                  (pool_with(expectFul="true"), 5, "mean 'expectFull'")])

    def test_a_name_may_hold_the_word_priority(self):
        names = ["ui priority 1", "low priority", "sfx priority=high"]
        text = pool_with(name="High priority", groups=f"[{', '.join(names)}]")
        pool, = self.pools(text)
        self.assertEqual((pool["name"], pool["groups"]), ("High priority", names))

    def test_text_that_the_first_release_took_only_warns_of_a_later_key(self):
        for key, written, text, cause in (
                ("groups", "[fx priority=5]", ["fx priority=5"], "another key"),
                ("groups", "[fx priority:5]", ["fx priority:5"], "another key"),
                ("groups", "[fx expect_ful=true]", ["fx expect_ful=true"], "another key"),
                ("prefab", "a\n      priority 5", "a priority 5", "next line"),
                ("prefab", "a\n      expectFull true", "a expectFull true", "next line"),
                ("prefab", "'a\n      priority: 5'", "a priority: 5", "next line")):
            with self.subTest(written):
                self.write("old.yaml", pool_with(**{key: written}))
                warning, = diagnostics(self.poolc("compile", "old.yaml", "-o", "old.bin").stderr)
                self.assertEqual(warning.severity, "warning")
                self.assertIn(cause, warning.text)
                self.assertEqual(self.read("old.bin"),
                                 self.compile(pool_with(**{key: json.dumps(text)})))

    def test_mistakes_in_the_list(self):
        self.assert_each_refused((POOLS + f"groups:\n  - {entry}\n", 6, *words)
                                 for entry, *words in (
            ("{name: efects, maxCount: 1}", "no pool is in", "mean 'effects'"),
            ("{name: music, maxCount: 1}", "no pool is in", "add it"),
            ("{name: effects}", "'effects' has no maxCount"),
            ("{maxCount: 1}", "this group has no name"),
            ("{name: effects, maxCount: 0}", "from 1 to 16,777,216 or 'unlimited'"),
            ("{name: effects, maxCount: disabled}", "or 'unlimited'"),
            ("{name: effects, maxCuont: 1}", "mean 'maxCount'"),
            ("{name: effects, maxCount: 1, priority: 1}", "belongs to a pool"),
            ("{name: effects, maxCount: 1, pools: [A]}", "each pool's 'groups'"),
            ("effects", "maxCount: 64", "one pool's groups")))

    def test_a_list_at_the_wrong_depth(self):
        self.assert_refused(ONE_POOL + "groups: level\n", 5, "one pool's groups")
        self.assert_refused(pool_with(groups="[{name: a, maxCount: 1}]"), 5, "top-level 'groups'")

    def test_a_group_is_listed_once(self):
        found = self.assert_refused(POOLS + EFFECTS + "---\n" + EFFECTS, 9, "repeated from line 6")
        self.assertEqual(found[1].line, 6)

    def test_a_pool_is_in_at_most_one_listed_group(self):
        found = self.assert_refused(POOLS + BOTH.replace("effects", "level"), 4,
                                    "'level' and 'voices'", "only one")
        self.assertEqual(found[1].line, 7)

    def test_a_mistake_in_a_pool_does_not_make_its_group_look_empty(self):
        self.assert_refused(POOLS.replace("groups: e", "grups: e") + EFFECTS, 3, "grups")

    def test_a_profile_gives_the_blob_of_the_edited_file(self):
        text = (POOLS + BOTH + mobile("groups", "{name: effects, maxCount: 24}")
                + "    pools: [{name: A, groups: voices, priority: 2}, {name: B, groups: effects}]")
        edited = (POOLS.replace("effects", "voices, priority: 2")
                  .replace("[level, voices]", "effects") + BOTH.replace("64", "24"))
        self.assertEqual(self.compile(text, "--profile", "mobile"), self.compile(edited))
        self.assertEqual(self.compile(text), self.compile(POOLS + BOTH))

    def test_mistakes_in_a_profile(self):
        for arguments in ((), ("--profile", "mobile")):
            for changes, line, *words in (
                    (mobile("groups", "{name: level, maxCount: 1}"), 11, "top-level 'groups'"),
                    (mobile("groups", "{name: efects, maxCount: 1}"), 11, "mean 'effects'"),
                    (mobile("groups", "{name: voices}", "{name: voices}"), 12, "twice"),
                    (mobile("groups", "{maxCount: 1}"), 11, "name of the group"),
                    (mobile("pools", "{name: A, groups: []}"), 11, "leaves no pool", "'effects'"),
                    (mobile("pools", "{name: A, groups: [effects, voices]}"), 11, "only one")):
                with self.subTest(changes):
                    self.assert_refused(POOLS + BOTH + changes, line, *words, arguments=arguments)

    def test_each_profile_is_checked_against_the_base_alone(self):
        text = (POOLS + "  - {name: C, groups: effects}\n" + EFFECTS
                + mobile("pools", "{name: A, groups: []}")
                + "  pc: {pools: [{name: C, groups: []}]}\n")
        self.poolc("check", self.write("in.yaml", text))
        emptied = text + "  web: {pools: [{name: C, groups: []},\n    {name: A, groups: []}]}"
        self.assertEqual([each.line for each in errors(self.refusal(emptied))], [13])

    def test_inspect_shows_them_in_the_table_and_the_pool_file(self):
        blob = self.compile(POOLS.replace("A,", "A, priority: 5,").replace("level, ", "") + BOTH)
        self.assertEqual(self.poolc("inspect", "out.bin").stdout.splitlines(), [
            "name  prefab  maxCount  eviction  prewarm  lifetime  idleTimeout  groups   priority",
            "A     a              9  oldest          0  never     never        effects         5",
            "B     a              9  oldest          0  never     never        voices          0",
            "",
            "group     maxCount  expectFull",
            "effects         64  false",
            "voices   unlimited  true"])
        self.assertEqual(self.compile(self.poolc("inspect", "out.bin", "--yaml").stdout), blob)

    def test_a_blob_with_many_groups_opens(self):
        text = "defaults: {prefab: a, maxCount: 1}\npools:\n" + "".join(
            f"- {{name: P{i}, groups: {[64 * i + n for n in range(64)]}}}\n" for i in range(520))
        self.assertEqual(self.groups(text + "groups: [{name: 9999, maxCount: 2}]"),
                         [("9999", 2, False)])


if __name__ == "__main__":
    unittest.main()
