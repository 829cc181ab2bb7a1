"""What each key takes."""
import json
import unittest

import yaml

from cli.support import CommandTest, diagnostics, pool_with


def many(key, values):
    return "defaults: {prefab: a, maxCount: 20}\npools:\n" + "".join(
        f"  - name: P{i}\n    {key}: {value}\n" for i, value in enumerate(values))


class Values(CommandTest):
    def assert_read_as(self, key, cases):
        self.assertEqual(dict(zip(cases, self.column(key, many(key, cases)))), cases)

    def assert_values_refused(self, key, line, cases):
        self.assert_each_refused(
            (pool_with(**{key: value}), line, word) for value, word in cases.items())

    def assert_warned_of(self, text, line, word):
        warning, = diagnostics(self.poolc("check", self.write("in.yaml", text)).stderr)
        self.assertEqual((warning.severity, warning.line), ("warning", line), text)
        self.assertIn(word, warning.text)

    def test_counts(self):
        self.assert_read_as("maxCount", {
            "1": 1, "+20": 20, "'20'": 20, "' 20 '": 20, "20.0": 20, "20.": 20, "20.00": 20,
            "0x14": 20, "0XfF": 255, "1_000": 1000, "1000.000": 1000, "16777216": 16777216,
            "UNLIMITED": "unlimited", "Disabled": "disabled", "un_limited": "unlimited"})

    def test_counts_that_are_wrong_or_ambiguous(self):
        self.assert_values_refused("maxCount", 4, {
            "16777217": "16,777,216", str(2**64 + 20): "16,777,216", "0x" + "1" * 17: "16,777,216",
            "0x0": "disabled", "0.0": "disabled", "'020'": "16 or 20", "09": "leading zero",
            "1.000": "thousands", "1,000": "comma", "1 000": "whole number", "1e3": "whole number",
            "0x": "whole number", "_1": "whole number", "２０": "full-width", "all": "whole number",
            "20# note": "space before its '#'", "unlimted": "did you mean 'unlimited'",
            "~": "missing", "[20]": "a list", "{a: 1}": "keys of its own"})

    def test_eviction(self):
        self.assert_read_as("eviction", {"Oldest": "oldest", "'none'": "none",
                                         "PRIORITY": "priority"})
        self.assert_values_refused("eviction", 5, {"0": "'oldest'", "false": "'none'"})

    def test_prewarm(self):
        self.assert_read_as("prewarm", {"0": 0, "20": 20, "All": 20})
        self.assertEqual(self.column("prewarm", pool_with(maxCount="unlimited", prewarm=2**24)),
                         [2**24])
        self.assert_refused(pool_with(maxCount="unlimited", prewarm=2**24 + 1), 5, "16,777,216")
        self.assert_refused(pool_with(maxCount="unlimited", prewarm="all"), 5, "'all'", "unlimited")

    def test_one_word_disables_a_pool_whatever_its_prewarm(self):
        for prewarm in (30, "all"):
            text = pool_with(maxCount="disabled", prewarm=prewarm)
            self.assertEqual(self.column("prewarm", text), [0])

    def test_times(self):
        for key in ("lifetime", "idleTimeout"):
            self.assert_read_as(key, {
                "2.5s": 2.5, "2.5 s": 2.5, "500ms": 0.5, "500 MS": 0.5, ".25s": 0.25, "+3S": 3,
                "1_500ms": 1.5, "0.000_001ms": 1e-9, "1.0000000000s": 1, "1000000000s": 1e9,
                "Never": None})

    def test_times_keep_every_nanosecond(self):
        self.compile(pool_with(lifetime="999999999.999999999s"))
        self.assertIn('"lifetime": 999999999.999999999,',
                      self.poolc("inspect", "out.bin", "--json").stdout)

    def test_times_that_are_wrong(self):
        self.assert_values_refused("lifetime", 5, {
            "2.5": "unit", "0": "unit", "0s": "never", "-1s": "s or ms", "2min": "s or ms",
            "2m": "s or ms", "s": "s or ms", "2,5s": "comma", "1.0000000001s": "nanoseconds",
            "1000000000.000000001s": "at most 1000000000s", "9" * 30 + "s": "at most"})

    def test_text_is_kept_as_written(self):
        written = ["1001", "007", "0x14", "1e3", "true", "Dummy Object", "CBullet::sBulletInstance",
                   "Assets\\Prefabs\\a.prefab", "res://a.tscn", "a,b", "적", "火花", "x" * 1024]
        self.assert_read_as("prefab", {**dict(zip(written, written)), "'null'": "null",
                                       "'a // b'": "a // b", "long\n      text": "long text"})

    def test_a_quoted_path_into_an_underscored_folder_is_not_misread(self):
        for start in ("", "\ufeff# 적\r\n"):
            self.assert_refused(start + pool_with(name='"a\u00a0b"', prefab='"Assets\\_Coin"'),
                                3 + bool(start), "backslash", "single quotes")
        self.assertEqual(self.column("prefab", pool_with(name="a\\_", prefab='"a\\\\_\u00a0b"')),
                         ["a\\_\u00a0b"])

    def test_the_escapes_of_yaml_and_json_writers(self):
        self.assert_read_as("prefab", {
            r'"caf\xE9"': "café", r'"caf\xe9"': "café", r'"a\u003cb\u0027"': "a<b'",
            r'"a\/b\\x64"': "a/b\\x64", r'"\uD83D\uDD25\U0001F525\ud83d\udd25"': "🔥🔥🔥",
            r'"a\u00a0b"': "a\u00a0b", r'"\\ud83d\\udd25"': r"\ud83d\udd25",
            r"a\ud83d\udd25": r"a\ud83d\udd25", r"""'"\ud83d\udd25"'""": r'"\ud83d\udd25"'})

    def test_a_surrogate_pair_does_not_move_the_errors_after_it(self):
        text = r'{"pools": [{"name": "\ud83d\udd25", "prefab": "a", "maxCount": 0}]}'
        self.assertEqual(self.assert_refused(text, 1, "'0'")[0].column, text.index("0}") + 1)

    def test_pyyaml_may_wrap_a_list_anywhere(self):
        groups = ["world effects", "boss fight", "enemy bullets", "short lived", "café two"] * 2
        groups = [f"{name} {i}" for i, name in enumerate(groups)]
        pools = [{"name": "P" * length, "prefab": "a", "maxCount": 1, "groups": groups}
                 for length in range(1, 30)]
        for flow in (True, None, False):
            text = yaml.safe_dump({"pools": pools}, default_flow_style=flow, sort_keys=False)
            self.poolc("compile", self.write("in.yaml", text), "-o", "folded.bin")
            self.assertEqual(self.read("folded.bin"), self.compile(json.dumps({"pools": pools})))

    def test_names_differ_by_any_byte(self):
        names = ["Coin", "coin", "é", "e\u0301", "가" * 85, "a\u00a0b", "❤\ufe0f"]
        text = json.dumps({"pools": [{"name": name, "prefab": 1, "maxCount": 1} for name in names]})
        self.assertEqual(self.column("name", text), names)

    def test_text_that_hides_a_mistake(self):
        self.assert_values_refused("name", 2, {
            "''": "0 bytes", "가" * 86: "258 bytes", "' A'": "starts with a space",
            "A\u00a0": "no-break space", "\u3000A": "full-width space", "A\tB": "a tab",
            '"A\\nB"': "line break", '"A\\x9b"': "control character", '"A\\LB"': "line separator",
            "A // boss": "comments start", "Null": "missing", "!!str A": "tag", "{A}": "quotes"})
        self.assert_refused(pool_with(prefab="x" * 1025), 3, "1,024")
        self.assert_refused(pool_with(prefab="a\n      prewarm:5"), 3, "next line")

    def test_groups(self):
        most = [f"g{i}" for i in range(64)]
        self.assert_read_as("groups", {
            "level": ["level"], "[z, a]": ["z", "a"], "[]": [], "[a, b, a]": ["a", "b"],
            "'a, b'": ["a, b"], "\n      - 1\n      - 2": ["1", "2"], json.dumps(most): most})
        self.assert_values_refused("groups", 5, {
            "a, b": "[a, b]", "[a，b]": "[a, b]", "a\n      b": "[a, b]", "[[a]]": "a list",
            "[a, null]": "missing", "['a ']": "ends with", json.dumps(most + ["x", "y"]): "64"})

    def test_a_line_that_is_indented_too_far_is_not_joined_to_the_text_above(self):
        sure = ["eviction：none", "eviction=none", "eviction = none", "eviction none", "lifetme:2s",
                "prewarm 5", "idle-timeout:2s"]
        lines = [f"{'a' * length}\n      {line}" for line in sure for length in (1, 90)]
        lines += ['"a\n  - name: B\n    prefab: b"', ">-\n      a\n      eviction: none"]
        self.assert_values_refused("prefab", 3, dict.fromkeys(lines, "next line"))

    def test_a_line_that_may_have_been_meant_apart_gets_a_warning_whatever_the_length(self):
        for first in ("a", "a" * 90):
            for line in ("- b", "; old", "size=5", "groups ui", "gruops ui", "b\n      name c"):
                self.assert_warned_of(pool_with(prefab=f"{first}\n      {line}"), 3, "next line")
            self.assert_warned_of(pool_with(groups=f"[b, {first}\n      c]"), 5, "[a, b]")

    def test_keys_in_braces_are_not_joined_to_the_text_before(self):
        self.assert_each_refused(
            (f"pools: [{{prefab: a, maxCount: 1, name: {name}}}]", 1, "another key")
            for name in ("A eviction:none", "A， eviction：none", "A，prewarm=1"))

    def test_long_text_may_be_folded_anywhere(self):
        text = "Assets/The name of the game/Boss - Final prefab 2/Enemy groups ; CBoss::sOne a=b"
        folded = text.replace(" ", "\n      ")
        self.assert_read_as("prefab", dict.fromkeys(
            [text.replace(" F", "\n      F"), f"'{folded}'", f'"{folded}"',
             f">-\n      {folded}"], text))

    def test_a_comment_does_not_become_part_of_the_text(self):
        texts = ["a\u3000#x", "A\u00a0# x", "// todo", "A /* x */", "/* x */", "a\u3000// x"]
        self.assert_values_refused("prefab", 3, dict.fromkeys(texts, "comments start"))
        self.assert_read_as("prefab", {f"'{text}'": text for text in texts})
        self.assert_read_as("prefab", {text: text for text in ("//host/a", "a#1", "fx/*")})

    def test_groups_that_were_not_meant_as_one_name(self):
        self.assert_values_refused("groups", 5, {
            "-level": "space after", "[关卡、子弹]": "[a, b]", "none": "[]", "[None]": "[]"})
        self.assert_read_as("groups", {"['-a', 'a、b', 'none']": ["-a", "a、b", "none"]})


if __name__ == "__main__":
    unittest.main()
