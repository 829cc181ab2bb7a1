"""The files in tests/data/pool-files, saved and typed as people do."""
import csv
import unittest

from cli.support import DATA, CommandTest, diagnostics, key_of

SAMPLES = DATA / "pool-files"


class Samples(CommandTest):
    def test_the_clean_file_has_these_values(self):
        rest = {"prewarm": 0, "lifetime": None, "idleTimeout": None, "groups": [],
                "priority": 0, "expectFull": False}
        self.assertEqual(self.pools((SAMPLES / "clean.yaml").read_bytes()), [
            {"name": "EnemyL", "key": f"0x{key_of('EnemyL'):016x}", "prefab": "enemies/large",
             "maxCount": 20, "eviction": "oldest", **rest},
            {"name": "Coin", "key": f"0x{key_of('Coin'):016x}", "prefab": "1001",
             "maxCount": 1000, "eviction": "none", **rest}])

    def test_ordinary_files_give_the_clean_blob(self):
        text = (SAMPLES / "clean.yaml").read_text()
        files = {path.name: path.read_bytes() for path in (SAMPLES / "same").iterdir()}
        self.assertTrue(files)
        files["CR only"] = text.replace("\n", "\r\t\r")
        files["UTF-16BE"] = ("\ufeff" + text).encode("utf-16-be")
        files["BOM, then a tab"] = "\ufeff\t# pools\n" + text
        files["trailing blanks"] = text.replace("\n", " \t\n")
        clean = self.compile(text)
        for name, content in files.items():
            with self.subTest(name):
                self.assertEqual(self.compile(content), clean)

    def test_what_other_tools_write_gives_the_blob_of_the_plain_file(self):
        plain_files = list((SAMPLES / "pairs").glob("*.plain.yaml"))
        self.assertTrue(plain_files)
        for plain in plain_files:
            with self.subTest(plain.name):
                other = plain.with_name(plain.name.replace(".plain", ""))
                self.assertEqual(self.compile(other.read_bytes()), self.compile(plain.read_bytes()))

    def test_mistakes_are_reported_on_their_own_line(self):
        for name, code, line, word in (("comment-above-json.json", 1, 1, "comments start"),
                                       ("joined-key-after-long-path.yaml", 0, 3, "next line")):
            self.write(name, (SAMPLES / "reported" / name).read_bytes())
            found, = diagnostics(self.poolc("check", name, code=code).stderr)
            self.assertEqual(found.line, line)
            self.assertIn(word, found.text)

    def test_every_encoding_gives_the_same_messages(self):
        for path in (SAMPLES / "refused").iterdir():
            if not path.name.startswith(("utf16", "not-utf8")):
                with self.subTest(path.name):
                    self.assertEqual(self.refusal(path.read_bytes().decode().encode("utf-16")),
                                     self.refusal(path.read_bytes()))

    def test_each_mistake_gives_one_error_that_names_its_cause(self):
        with open(SAMPLES / "refused.tsv", newline="") as table:
            rows = list(csv.reader(table, delimiter="\t"))[1:]
        self.assertEqual(sorted(row[0] for row in rows),
                         sorted(path.name for path in (SAMPLES / "refused").iterdir()))
        for name, line, *words in rows:
            with self.subTest(name):
                self.assert_refused((SAMPLES / "refused" / name).read_bytes(), int(line), *words)


if __name__ == "__main__":
    unittest.main()
