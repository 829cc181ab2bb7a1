"""Broken YAML is reported once, on the line at fault, with its cause."""
import unittest

from cli.support import ONE_POOL, CommandTest, pool_with


class Syntax(CommandTest):
    def test_slips_on_a_line_of_their_own(self):
        self.assert_each_refused((ONE_POOL + line + "\n\n    prewarm: 1\n", 5, cause)
                                 for line, cause in (
            ("  -name: B", "after the '-'"), ("     eviction: none", "indented too far"),
            ("   eviction: none", "indentation"), ("    eviction none", "no ': '"),
            ("    eviction = none", "not '='"), ("    groups:[a]", "after the ':'"),
            ("    // note", "'#'"), ("    // note: this", "'#'"), ("```", "fence"),
            ("\u00a0", "no-break space"), ("    \ufeffeviction: none", "invisible"),
            ("    groups: [a, b", "']'"), ("    groups: 'a", "never closed"),
            ("\x1a", "control character"), ("    # a\u2028b", "line separator")))

    def test_slips_that_libyaml_notices_a_line_late(self):
        self.assert_each_refused([
            (ONE_POOL.replace("name: ", "name:"), 2, "after the ':'"),
            (ONE_POOL.replace("name: ", "name："), 2, "full-width colon"),
            (ONE_POOL.replace("name: ", "name "), 2, "no ': '"),
            (ONE_POOL.replace("- ", "– "), 2, "dash"),
            (ONE_POOL.replace("pools:", "pools"), 1, "no ': '"),
            ("My pools\n\n" + ONE_POOL, 1, "'#'"),
            ("<<<<<<< HEAD\n" + ONE_POOL, 1, "conflict")])

    def test_text_that_needs_quotes(self):
        self.assert_each_refused(
            (pool_with(name=name), 2, "quotes") for name in
            ("Boss: Final", "@A", "* A", "[UI] Toast", "'Bob's'", "- A", ">A", '"C:\\Users"'))

    def test_json(self):
        self.assert_each_refused([
            ('{\n\t"pools": [\n\t\t{"name": "A" "prefab": "a"}]}', 3, "','"),
            ('{"pools": [{"name": "\\ud83d\\udd25"}]}', 1, "the character itself")])

    def test_anything_else_is_in_the_words_of_libyaml(self):
        self.assert_refused("%YAML 2.0\n---\n" + ONE_POOL, 1, "not valid YAML")

    def test_other_encodings(self):
        self.assert_refused(ONE_POOL.encode("utf-16-le"), 1, "UTF-8")
        self.assert_refused(ONE_POOL.replace("\n", "\r\n").encode() + b"# caf\xe9\r\n", 5, "UTF-8")
        self.assert_refused(pool_with(maxCount=0).encode("utf-16"), 4, "unlimited")
        self.assert_refused((ONE_POOL + "    prewarm\n").encode("utf-16"), 5, "no ': '")
        self.assertIn("UTF-8", self.refusal(ONE_POOL.encode("utf-16")[:-1]))


if __name__ == "__main__":
    unittest.main()
