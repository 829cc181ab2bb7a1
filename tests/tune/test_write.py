"""`poolc tune --write` changes the numbers, and nothing else."""
import json
import os
import random
import re
import unittest

from cli.support import DATA, errors
from formats import read_blob, trace_of
from recording import TuneTest


def waves(peaks, end=True):
    """A trace in which all the pools reach their peaks together."""
    lives = [number for number, peak in enumerate(peaks.values()) for _ in range(peak)]
    records = ([("pool", number, 0, name) for number, name in enumerate(peaks)]
               + [("acquire", number, 64 + life) for life, number in enumerate(lives)]
               + [("release", 64 + life) for life in range(len(lives))])
    return trace_of([records[at:at + 200] for at in range(0, len(records), 200)], end)


def before_and_after(marked):
    """In the text, «old|new» is a change."""
    return [re.sub(r"(?s)«(.*?)\|(.*?)»", rf"\{side}", marked) for side in (1, 2)]


class WriteTest(TuneTest):
    def setUp(self):
        super().setUp()
        self.write("a.trace", waves({"a": 8, "b": 4}))  # The suggestions are 10, 5 and 15.

    def run_write(self, *arguments, code=0):
        if not any(argument.startswith("--write") for argument in arguments):
            arguments += ("--write",)
        return self.poolc("tune", *arguments, "--trace", "a.trace", code=code)

    def assert_edit(self, marked, *arguments, encode=str.encode):
        before, after = map(encode, before_and_after(marked))
        printed = self.run_write(self.write("p.yaml", before), *arguments).stdout
        self.assertEqual(self.read("p.yaml"), after)
        self.assertEqual(self.run_write("p.yaml", *arguments).stdout,
                         "There is nothing to change.\n")
        self.assertEqual(self.listing(), ["a.trace", "p.yaml"])
        return printed

    def assert_left_alone(self, text, line, words, *arguments):
        result = self.run_write(self.write("p.yaml", text), *arguments, code=1)
        self.assertEqual((self.read("p.yaml").decode(), result.stdout), (text, ""))
        self.assertEqual([error.line for error in errors(result.stderr)], [line])
        self.assertIn(words, errors(result.stderr)[0].text)


def pools(*entries):
    return "defaults: {prefab: p}\npools:\n" + "".join(f"  - {{{entry}}}\n" for entry in entries)


class Numbers(WriteTest):
    def test_it_raises_pools_and_caps_and_lowers_nothing(self):
        printed = self.assert_edit(
            pools("name: a, maxCount: «9|10», groups: g", "name: b, maxCount: 99, groups: g")
            + "groups: [{name: g, maxCount: «3|15»}]\n")
        self.assertEqual(printed, "a: maxCount 9 -> 10\ng: maxCount 3 -> 15\n")

    def test_all_lowers_the_oversized_even_where_a_cap_was_too_small(self):
        self.assert_edit(
            pools("name: a, maxCount: 20, groups: g", "name: b, maxCount: «11|5», groups: g")
            + "groups: [{name: g, maxCount: «3|15»}]\n", "--write=all")

    def test_only_a_prewarm_that_would_not_fit_is_lowered(self):
        printed = self.assert_edit(pools("name: a, maxCount: «99|10», prewarm: «11|10»",
                                         "name: b, maxCount: «99|5», prewarm: 5"), "--write=all")
        self.assertIn("a: prewarm 11 -> 10\n", printed)
        self.assert_edit("defaults: {prefab: p, prewarm: 50}\npools: [{name: a, maxCount: «99|10»},"
                         " {name: b, maxCount: «99|5», prewarm: all}]", "--write=all")

    def test_all_sets_the_prewarm_of_an_unlimited_pool_without_an_idle_timeout(self):
        text = pools("name: a, maxCount: unlimited«|, prewarm: 10»",
                     "name: b, maxCount: unlimited, idleTimeout: 1s")
        self.assert_edit(text, "--write=all")
        self.assert_edit(before_and_after(text)[0])

    def test_what_is_disabled_or_has_no_suggestion_is_left_alone(self):
        self.assert_edit(pools("name: a, maxCount: 1, expectFull: true",
                               "name: b, maxCount: disabled", "name: c, maxCount: 99"),
                         "--write=all")

    def test_it_lowers_nothing_from_a_cut_trace_or_an_unknown_demand(self):
        text = pools("name: a, maxCount: «1|10»", "name: b, maxCount: 99")
        self.write("a.trace", waves({"a": 8, "b": 4}, end=False))
        self.assert_edit(text, "--write=all")
        self.write("a.trace", waves({"a": 8, "b": 4})
                   + trace_of([[("pool", 0, 0, "b"), ("full", 0, 1)]]))
        self.assert_edit(text, "--write=all")

    def test_it_lowers_nothing_that_the_hooks_of_a_full_pool_use_or_a_restore_hides(self):
        declared = [("pool", 0, 0, "a"), ("pool", 1, 0, "b")]
        self.write("a.trace", trace_of([declared + [
            ("full", 0, 1), ("acquire", 0, 64), ("life hook", 0), ("acquire", 1, 65), ("return",),
            ("release", 64), ("release", 65)]]))
        self.assert_edit(pools("name: a, maxCount: «1|2»", "name: b, maxCount: 99, groups: g")
                         + "groups: [{name: g, maxCount: 99}]", "--write=all")
        self.write("a.trace", trace_of([declared + [("acquire", 0, 64), ("release", 64),
                                                    ("restore",)]]))
        self.assert_edit(pools("name: a, maxCount: 99, lifetime: 9s"), "--write=all")

    def test_it_raises_no_pool_that_a_cap_with_expectfull_holds_down(self):
        self.assert_edit(
            pools("name: a, maxCount: 4, groups: g", "name: b, maxCount: «3|5», groups: g")
            + "groups: [{name: g, maxCount: 3, expectFull: true}]")

    def test_usage_errors(self):
        self.write("p.yaml", pools("name: a, maxCount: 1"))
        for arguments in (["p.yaml", "--check"], ["p.yaml", "--json"], ["-"],
                          ["p.yaml", "--write=some"], ["p.yaml", "--write="], ["p.yaml", "all"]):
            self.assertIn("--write", self.run_write(*arguments, code=2).stderr)


BLOCK = """\
# 총알 🚀
defaults:
  prefab: p
  maxCount: 2 # For all.
pools:
  - name: a   # 첫째
    lifetime: never  # Last.«|
    maxCount: 10»

  # About b.
  - {prefab: "탄🚀", name: b, MAX_count:   '«1|5»'}  # Was 1.
"""

JSON = """\
{
    "defaults": {"maxCount": 1},
    "pools": [
        {
            "name": "a",
            "prefab": "\\ud83d\\ude80 \\ud83d\\ude80"«|,
            "maxCount": 10»
        },
        {"name": "b", "prefab": "p"«|, "maxCount": 5»}
    ]
}""".replace("    ", "\t")


class Styles(WriteTest):
    def test_encodings_and_line_ends(self):
        for text in BLOCK, BLOCK.rstrip("\n"), JSON:
            for line_end in "\n", "\r\n", "\r":
                for mark, name in (("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"),
                                   ("\ufeff", "utf-16-be")):
                    with self.subTest(text=text, line_end=line_end, name=name):
                        self.assert_edit(mark + text.replace("\n", line_end),
                                         encode=lambda text, name=name: text.encode(name))
        json.loads(before_and_after(JSON)[1])

    def test_each_way_to_write_a_pool(self):
        for text in [
            "pools:\n- name: a\n  prefab: p\n  max_count: \"«1|10»\"",
            "pools:\n- name: a\n  prefab: p\n  maxCount:\n    «1.0|10»\n",
            "defaults: {maxCount: 1}\npools:\n- name: a\n  prefab: p«|\n  maxCount: 10»",
            "defaults: {maxCount: 1, prefab: p}\npools:\n-\n    name: a\n    groups:\n    - x\n"
            "    - y # z«|\n    maxCount: 10»\n",
            "defaults: {maxCount: 1}\npools:\n- name: a\n  prefab: >-\n    p«|\n  maxCount: 10»\n",
            "defaults: {maxCount: 1}\npools:\n- {name: a,\n   prefab: p«|, maxCount: 10», # c\n  }",
            "x-n: &n 1\npools: [{name: a, prefab: p, maxCount: «*n|10»}]",
            "pools: [{name: a, prefab: p, maxCount: &unused «1|10»}]",
            "x-p: &p {prefab: p, maxCount: 1}\npools:\n- <<: *p\n  name: a«|\n  maxCount: 10»\n"
            "- {<<: *p, name: c}\n",
            "x-p: &p {name: a, prefab: p, maxCount: 1}\npools:\n- «*p|{<<: *p, maxCount: 10}»\n",
            "pools:\n- &p {name: a, prefab: p, maxCount: «1|10»}\n"
            "- {<<: *p, name: b«|, maxCount: 5»}\n",
            "pools: [{name: b, prefab: p, maxCount: «1|5»}]\n---\ndefaults: {maxCount: 1}\n"
            "pools:\n  - name: a\n    prefab: p«|\n    maxCount: 10»\n...\n",
        ]:
            with self.subTest(text=text):
                self.assert_edit(text)

    def test_a_merged_prewarm_that_would_not_fit_gets_a_key_of_its_own(self):
        self.assert_edit("x-p: &p {prefab: p, maxCount: 50, prewarm: 50}\npools:\n"
                         "- {<<: *p, name: a«|, maxCount: 10, prewarm: 10»}", "--write=all")

    def test_every_spelling_of_the_sample_file_gives_the_same_result(self):
        samples = [DATA / "pool-files/clean.yaml", *(DATA / "pool-files/same").iterdir()]
        names = [pool["name"] for pool in read_blob(self.compile(samples[0].read_bytes()))["pools"]]
        self.write("a.trace", waves({name: 400 + i for i, name in enumerate(names)}))
        blobs = set()
        for sample in samples:
            self.run_write(self.write("p.yaml", sample.read_bytes()))
            blobs.add(self.compile(self.read("p.yaml")))
        blob, = blobs
        self.assertEqual(read_blob(blob)["pools"][0]["maxCount"], 500)

    def test_an_anchor_that_others_use_is_left_to_be_edited_by_hand(self):
        self.assert_left_alone("pools:\n- {name: b, prefab: p, maxCount: 1}\n"
                               "- &p {name: a, prefab: p, maxCount: 1}\n- {<<: *p, name: c}\n",
                               3, "give 'a' 'maxCount: 10' here by hand")
        self.assert_left_alone(pools("name: a, maxCount: &n 1", "name: c, maxCount: *n"), 3,
                               "anchor")

    def test_a_symlink_is_followed_and_the_permissions_stay(self):
        before, after = before_and_after(BLOCK)
        os.chmod(self.folder / self.write("real.yaml", before), 0o640)
        (self.folder / "link.yaml").symlink_to("real.yaml")
        self.run_write("link.yaml")
        self.assertTrue((self.folder / "link.yaml").is_symlink())
        self.assertEqual(self.read("real.yaml").decode(), after)
        self.assertEqual((self.folder / "real.yaml").stat().st_mode & 0o777, 0o640)

    def test_a_read_only_file_stops_every_change_unless_it_needs_none(self):
        first = pools("name: a, maxCount: 1")
        self.write("a.yaml", first)
        for name, size in ("b.yaml", 1), ("fine.yaml", 5):
            os.chmod(self.folder / self.write(name, pools(f"name: b, maxCount: {size}")), 0o444)
        self.assertIn("b.yaml: error: the file is read-only",
                      self.run_write("a.yaml", "b.yaml", code=1).stderr)
        self.assertEqual(self.read("a.yaml").decode(), first)
        self.assertEqual(self.run_write("a.yaml", "fine.yaml").stdout, "a: maxCount 1 -> 10\n")


BASE = pools("name: a, maxCount: 1, groups: g", "name: b, maxCount: 1")
CAPPED = BASE + "groups: [{name: g, maxCount: 1}]\n"
A, B, G = "{name: a, maxCount: 10}", "{name: b, maxCount: 5}", "{name: g, maxCount: 10}"


class Profiles(WriteTest):
    def test_a_profile_gains_keys_entries_and_lists(self):
        for base, profile in [
            (BASE, f"\n    pools:\n     - name: a\n       maxCount: «2|10» # c«|\n     - {B}»\n"),
            (BASE, f"\n    pools:\n    - name: a\n      eviction: none«|\n      maxCount: 10\n"
                   f"    - {B}»"),
            (BASE, f" {{pools: [{{name: a«|, maxCount: 10»}}«|, {B}»]}}"),
            (BASE, f"\n    pools: [«|\n      {A},\n      {B}»]"),
            (BASE, f" {{«|pools: [\n    {A},\n    {B}]»}}"),
            (CAPPED, f"\n    pools:\n      - {A}«|\n      - {B}\n    groups:\n      - {G}»\n"),
            (CAPPED, f" {{«|\n    pools: [\n      {A},\n      {B}],\n    groups: [{G}]»}}"),
        ]:
            with self.subTest(profile=profile):
                self.assert_edit(f"{base}profiles:\n  high: {{}}\n  low:{profile}", "--profile=low")

    def test_json_stays_json(self):
        for low in {}, {"pools": []}, {"pools": [{"name": "a"}]}, {"groups": []}:
            for indent in None, 2, "\t":
                self.write("p.json", json.dumps({
                    "pools": [{"name": name, "prefab": "p", "maxCount": 1} for name in "ab"],
                    "profiles": {"low": low}}, indent=indent))
                self.run_write("p.json", "--profile=low")
                self.assertEqual(json.loads(self.read("p.json"))["profiles"]["low"]["pools"],
                                 [{"name": "a", "maxCount": 10}, {"name": "b", "maxCount": 5}])

    def test_a_profile_may_be_spread_over_files(self):
        texts = [before_and_after(text) for text in (
            BASE + "profiles: {low: {pools: [{name: a, maxCount: «2|10»}]}}",
            f"profiles: {{low: {{pools: [«|{B}»]}}}}", "profiles: {low: {}}")]
        names = [self.write(f"{i}.yaml", before) for i, (before, _) in enumerate(texts)]
        self.run_write(*names, "--profile=low")
        self.assertEqual([self.read(name).decode() for name in names],
                         [after for _, after in texts])

    def test_a_name_stays_text(self):
        for name in "null", "a, b}", "탄 #1", '"\\':
            self.write("a.trace", waves({name: 8}))
            self.write("p.yaml", pools(f"name: {json.dumps(name)}, maxCount: 1")
                       + "profiles: {low: {}}")
            self.run_write("p.yaml", "--profile=low")
            self.assertEqual(self.column("maxCount", self.read("p.yaml"), "--profile=low"), [10])

    def test_it_breaks_no_other_profile(self):
        self.assert_left_alone(
            pools("name: a, maxCount: 99") + "profiles:\n  low: {pools: [{name: a, prewarm: 50}]}",
            5, "prewarm 50 is more than maxCount 10", "--write=all")
        for profile in "low", "same":
            self.assert_left_alone(
                pools("name: a, maxCount: 1") + "profiles:\n  low: &p {pools: []}\n  same: *p",
                5 + (profile == "same"), "by hand", "--profile", profile)


class RandomFiles(WriteTest):
    def random_file(self, rng, names):
        def entry(name, indent, keys, anchor=""):
            keys = [f"name: {name}", *(key for key in keys if rng.random() < 0.6)]
            rng.shuffle(keys)
            note = rng.choice(["", "", " # 메모 [1]"])
            body = rng.choice(["{" + ", ".join(keys) + "}",
                               "{" + f",{note}\n{indent}   ".join(keys) + "}",
                               f"{note}\n{indent}  ".join([""] * bool(anchor) + keys)])
            return f"{indent}- {anchor}{body}{note}\n"

        def size():
            return "maxCount: " + rng.choice(["2", "'3'", "60", "*n", "unlimited"])
        indent = rng.choice(["", "  "])
        text = ("x-n: &n 40\nx-p: &p {maxCount: 30, prewarm: 2}\n"
                "defaults: {prefab: p, maxCount: 9, prewarm: 7}\n"
                "groups: [{name: g, maxCount: 12}]\npools:\n"
                f"{indent}- {{name: member, groups: g}}\n")
        for name in names:
            anchor = "&p " * (rng.random() < 0.3)
            keys = [size(), "groups: [g]", "prewarm: 2"] + ["<<: *p"] * (not anchor)
            text += entry(name, indent, keys, anchor)
        text += f"{indent}- {{<<: *p, name: unused}}\n"
        text += "profiles:\n"
        for profile in "low", "high":
            changes = "".join(entry(name, "    " + indent, [size(), "eviction: none"])
                              for name in names if rng.random() < 0.4)
            text += f"  {profile}:\n    pools:\n{changes}" if changes else f"  {profile}: {{}}\n"
        return text.replace("\n", rng.choice(["\n", "\r\n"]))[:rng.choice([None, -1])]

    def compiled(self, profile):
        return read_blob(self.compile(self.read("p.yaml"), *profile))

    def test_it_writes_exactly_the_advice_or_nothing(self):
        outcomes = []
        for seed in range(60 * int(os.environ.get("SEEDS", 1))):
            rng, names = random.Random(seed), ["a", "b", "c", "d"]
            text = self.random_file(rng, names)
            self.write("a.trace", waves({name: rng.choice([1, 1, 9, 50]) for name in names}))
            profile = rng.choice([[], ["--profile=low"]])
            self.write("p.yaml", text)
            expected, high = self.compiled(profile), self.compiled(["--profile=high"])
            advice = json.loads(self.poolc("tune", "p.yaml", "a.trace", "--json", *profile).stdout)
            result = self.poolc("tune", "p.yaml", "a.trace", "--write=all", *profile, code=None)
            outcomes.append(result.returncode)
            if result.returncode:
                self.assertEqual(self.read("p.yaml").decode(), text, seed)
                self.assertIn("anchor", result.stderr, seed)
                continue
            written = self.compiled(profile)
            for was, entry, now in zip(*(each["pools"] + each["groups"]
                                         for each in (expected, advice, written))):
                size = entry["suggested"]
                if size and not size <= was["maxCount"] <= 2 * size:
                    was["maxCount"] = size
                    if "prewarm" in was and now["prewarm"] in (min(2, size), min(7, size)):
                        was["prewarm"] = now["prewarm"]
                if entry["suggestedPrewarm"]:
                    was["prewarm"] = entry["suggestedPrewarm"]
            self.assertEqual(written, expected, seed)
            self.assertTrue(self.compiled(["--profile=high"]) == high or not profile, seed)
            self.assertNotIn("->", self.run_write("p.yaml", "--write=all", *profile).stdout, seed)
        self.assertEqual(set(outcomes), {0, 1})


unittest.main()
