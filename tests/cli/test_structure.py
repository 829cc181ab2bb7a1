"""Documents, files, defaults, anchors and merges."""
import unittest

from cli.support import ONE_POOL, CommandTest, diagnostics, errors, key_of, pool_with


class Structure(CommandTest):
    def test_an_empty_list_is_valid_but_no_list_is_not(self):
        self.assertEqual(self.pools("pools: []"), [])
        self.assert_each_refused([("# nothing\n", 1, "no pools"), ("defaults: {}", 1, "no pools"),
                                  ("pools:\n", 1, "pools: []")])

    def test_files_add_up_in_order_and_keep_their_own_defaults(self):
        self.write("b.yaml", pool_with(name="B") + "---\n" + pool_with(name="C"))
        pools = self.pools("defaults: {eviction: none}\n" + ONE_POOL, "b.yaml")
        self.assertEqual([(pool["name"], pool["eviction"]) for pool in pools],
                         [("A", "none"), ("B", "oldest"), ("C", "oldest")])

    def test_a_name_repeated_in_another_file_shows_both_places(self):
        found = diagnostics(self.refusal(ONE_POOL, self.write("b.yaml", "\n" + ONE_POOL)))
        self.assertEqual([each[:4] for each in found],
                         [("b.yaml", 3, 11, "error"), ("in.yaml", 2, 11, "note")])

    def test_two_names_with_one_hash(self):
        first, second = "8yn0iYCKYHlIj4-BwPqk", "GReLUrM4wMqfg9yzV3KQ"
        self.assertEqual(key_of(first), key_of(second))
        self.assert_refused(pool_with(name=first) + "---\n" + pool_with(name=second), 7, "hash")

    def test_a_default_prewarm_is_capped(self):
        pools = "pools: [{name: A, maxCount: 5}, {name: B, maxCount: 50}, " \
                "{name: C, maxCount: unlimited}, {name: D, maxCount: disabled}]\n"
        for prewarm, expected in (("10", [5, 10, 10, 0]), ("all", [5, 50, 0, 0])):
            text = f"defaults: {{prefab: a, prewarm: {prewarm}}}\n" + pools
            self.assertEqual(self.column("prewarm", text), expected)

    def test_own_keys_beat_merges_and_merges_beat_defaults(self):
        text = """
            x-base: &base {prefab: base, maxCount: 1}
            x-big: &big {<<: *base, max_count: 100}
            x-other: &other {<<: *base, maxCount: 7, eviction: priority}
            defaults: {maxCount: 3, eviction: none}
            pools:
              - {<<: *big, name: A}
              - {name: B, <<: [*big, *other], MaxCount: 9}
              - {name: C, <<: [*other, *big]}"""
        self.assertEqual(
            [(pool["prefab"], pool["maxCount"], pool["eviction"]) for pool in self.pools(text)],
            [("base", 100, "none"), ("base", 9, "priority"), ("base", 7, "priority")])

    def test_anything_may_be_anchored(self):
        clean = self.compile("pools: [{name: A, prefab: a, maxCount: 2}, "
                             "{name: B, prefab: a, maxCount: 2}]")
        a = "{name: A, prefab: &p a, &k maxCount: 2}"
        for text in (f"pools: [&a {a}, {{<<: *a, name: B}}]",
                     f"pools: [{a}, {{name: B, prefab: *p, *k : 2}}]",
                     f"x-l: &l [{a}, {{name: B, prefab: a, maxCount: 2}}]\npools: *l",
                     f"pools: &l [{a}, {{name: B, prefab: a, maxCount: 2}}]\nx-l: *l",
                     f"x-p: &p wrong\n<<: {{pools: [{a}, {{name: B, prefab: *p, maxCount: 2}}]}}"):
            with self.subTest(text):
                self.assertEqual(self.compile(text), clean)

    def test_misplaced_and_repeated_keys(self):
        self.assert_each_refused([
            (ONE_POOL + "eviction: none\n", 5, "belongs to a pool"),
            (pool_with(defaults="{}"), 5, "top level"),
            (pool_with(size=5), 5, "name, prefab, maxCount"),
            (pool_with(prefabId="b"), 5, "repeated from line 3"),
            (pool_with(evictoinPolicy="none"), 5, "'evictionPolicy'"),
            (ONE_POOL + "version: 1\n", 5, "'x-'"),
            (ONE_POOL + "Pools: []\n", 5, "repeated"),
            (ONE_POOL + "x-a: 1\nx-a: 2\n", 6, "repeated"),
            (ONE_POOL + "    <<: {}\n    <<: {}\n", 6, "[*a, *b]"),
            (ONE_POOL + "defaults: {name: B}\n", 5, "cannot give a name")])

    def test_values_of_the_wrong_shape(self):
        self.assert_each_refused([
            ("- name: A\n", 1, "starts with 'pools:'"),
            ("pools: [A]\n", 1, "- name:"),
            (ONE_POOL + "  -\n", 5, "- name:"),
            (ONE_POOL + "defaults: [a]\n", 5, "'defaults' holds keys"),
            (ONE_POOL + "defaults:\n", 5, "no value"),
            (ONE_POOL + "    <<: base\n", 5, "*name"),
            (ONE_POOL + "    [a]: 1\n", 5, "a key must be"),
            ("pools: !list []\n", 1, "tag"),
            ("x-a: &size 1\n" + pool_with(maxCount="*sise"), 5, "did you mean 'size'"),
            ("x-a: &size 1\n---\n" + pool_with(maxCount="*size"), 6, "in this document")])

    def test_errors_do_not_cascade(self):
        self.assert_each_refused([
            ("default: {maxCount: 1}\npools: [{name: A, prefab: a}]", 1, "'defaults'"),
            ("defaults: {maxCount: x}\npools: [{name: A, prefab: a}]", 1, "'x'"),
            ("defaults: {maxCont: 1}\npools: [{name: A, prefab: a}]", 1, "'maxCont'"),
            ("pools: [{name: A, <<: *missing}]", 1, "'missing'"),
            ("pools:\n  - name:\n    A: {prefab: a}\n", 3, "unknown key 'A'"),
            (pool_with(maxCount=-1, prewarm=5), 4, "'-1'"),
            ("pool: []", 1, "'pools'")])

    def test_a_bad_anchor_is_reported_once_with_a_note(self):
        text = "x-a: &a {prefab: a, maxCount: 0}\npools:\n- {name: A, <<: *a}\n- {name: B, <<: *a}"
        found = self.assert_refused(text, 3, "'0'")
        self.assertEqual(found[1][1:4], (1, 31, "note"))

    def test_a_prewarm_above_a_default_points_at_the_default(self):
        text = "defaults: {maxCount: 2}\npools:\n- {name: A, prefab: a, prewarm: 3}"
        self.assertEqual(self.assert_refused(text, 3, "3", "2")[1][1:4], (1, 22, "note"))

    def test_a_syntax_error_does_not_hide_the_other_files(self):
        stderr = self.refusal("pools: [", self.write("b.yaml", pool_with(maxCount=0)))
        self.assertEqual([each.file for each in errors(stderr)], ["in.yaml", "b.yaml"])

    def test_defaults_need_pools_in_their_own_document(self):
        self.assert_refused("defaults: {eviction: none}\n---\n" + ONE_POOL, 1, "own document")

    def test_a_forgotten_dash_among_merges_is_one_error(self):
        start = "x-e: &e {maxCount: 1}\npools:\n- "
        self.assert_each_refused((start + "\n  ".join(keys), 6, "'-' is missing") for keys in (
            ("<<: *e", "name: A", "prefab: a", "<<: *e", "name: B", "prefab: b"),
            ("<<: *e", "name: A", "prefab: a", "name: B", "prefab: b"),
            ("name: A", "<<: *e", "prefab: a", "name: B", "<<: *e", "prefab: b")))

    def test_a_key_is_repeated_even_with_the_same_alias(self):
        self.assert_refused("x-n: &n 1\n" + pool_with(maxCount="*n", max_count="*n"), 6, "repeated")


if __name__ == "__main__":
    unittest.main()
