"""Labels say what fills a pool."""
import unittest

from formats import trace_of
from recording import TuneTest, acquires, advance, in_hook, labels, releases, rows

POOLS = {"a": {"maxCount": 9999}}
DECLARE = [("pool", 0, 0, "a")]


class Labels(TuneTest):
    def counts(self, pools=POOLS):
        return [(entry["label"], entry["atPeak"], entry["neverEnded"])
                for entry in self.advice(pools)[0]["labels"]]

    def test_a_pool_without_labels_has_none(self):
        self.play(POOLS, acquires("a", 3))
        self.assertEqual(self.counts(), [])
        self.assertNotIn("label", self.tune(POOLS).stdout)

    def test_the_latest_label_of_each_life_at_the_peak_counts(self):
        self.play(POOLS, acquires("a", 3) + labels(range(3), "early") + releases(range(3))
                  + acquires("a", 6) + labels(range(3, 8), "smoke") + releases([3])
                  + labels([4], "fire") + acquires("a", 1) + labels([9], "late") + releases([5]))
        self.assertEqual(self.counts(), [("smoke", 4, 2), ("", 1, 1), ("fire", 1, 1),
                                         ("late", 0, 1)])
        table = rows(self.tune(POOLS).stdout)
        self.assertEqual(table[table.index(["What a held at its peak of 6:"]) + 2:],
                         [["4", "smoke"], ["1", "(no label)"], ["1", "fire"]])

    def test_a_label_from_a_hook_casts_no_doubt(self):
        pools = {"a": {"maxCount": 1}}
        self.play(pools, acquires("a", 2) + in_hook("acquire", 1, labels([1], "second")))
        self.assertEqual(self.counts(pools), [("", 1, 1), ("second", 1, 1)])
        self.assertTrue(self.advice(pools)[0]["exact"])

    def test_a_restored_life_has_no_label_but_an_earlier_peak_keeps_it(self):
        start = (acquires("a", 3) + labels(range(3), "x") + releases([0])
                 + [("save", 0, 0), ("restore", 0, 0)])
        self.play(POOLS, start)
        self.assertEqual(self.counts(), [("x", 3, 0), ("", 0, 2)])
        self.play(POOLS, start + acquires("a", 2) + labels([3, 4], "y"))
        self.assertEqual(self.counts(), [("", 2, 2), ("y", 2, 2)])

    def test_a_growing_pool_shows_the_five_that_leak_most(self):
        calls = acquires("a", 500) + labels(range(500), "burst") + releases(range(500))
        for second in range(70):
            calls += acquires("a", 1) + labels([500 + second], f"k{min(second // 4, 6)}")
            calls += advance(1)
        self.play(POOLS, calls)
        table = rows(self.tune(POOLS, "--report", "out.html").stdout)
        self.assertEqual(table[table.index(["What a never ended, 70 in all:"]) + 2:][:6],
                         [["46", "k6"], ["4", "k0"], ["4", "k1"], ["4", "k2"], ["4", "k3"], [""]])
        self.assertRegex(self.read("out.html").decode(), "(?s)never ended.*k6.*its peak.*burst")

    def test_a_long_label_is_cut_at_a_whole_character(self):
        texts = ["x" * 70, "x" + "탄" * 25, "🚀" * 20]
        self.play(POOLS, acquires("a", 3) + [call for life, text in enumerate(texts)
                                             for call in labels([life], text)])
        self.assertEqual({label for label, *_ in self.counts()},
                         {"x" * 63, "x" + "탄" * 20, "🚀" * 15})

    def test_any_bytes_stay_text(self):
        self.write("a.trace", trace_of([DECLARE + [("acquire", 0, 64),
                                                   b"\x3f\x40<img>\x1b[2J\"\xff\0"]]))
        self.assertEqual(self.counts(), [('<img>\x1b[2J"\ufffd', 1, 1)])
        self.assertIn('<img><U+001B>[2J"<0xFF>', self.tune(POOLS, "--report", "out.html").stdout)
        self.assertNotIn(b"<img", self.read("out.html"))

    def test_past_1000_the_rest_are_one_entry_and_a_late_label_is_not_lost(self):
        levels = [[record for life in range(300) for record in
                   (("acquire", 0, 64 + life), ("label", 64 + life, f"{level}.{life}"))]
                  + [("clear", 0), ("end of clear", 0)] for level in range(20)]
        last = [record for life in range(400) for record in
                (("acquire", 0, 64 + life), ("label", 64 + life, "late"))]
        self.write("a.trace", trace_of([DECLARE] + levels + [last]))
        counts = self.counts()
        self.assertEqual((len(counts), counts[0], counts[-1]),
                         (1001, ("late", 400, 400), ("(other labels)", 0, 5001)))

    def test_memory_is_bounded_however_many_differ(self):
        def kib(chunks):
            self.write("a.trace", trace_of([DECLARE] + [
                [record for life in range(300) for record in
                 (("acquire", 0, 64), ("label", 64, f"{chunk}.{life}"), ("clear", 0),
                  ("end of clear", 0))] for chunk in range(chunks)]))
            return self.peak_kib(POOLS)
        self.assertLess(kib(400), kib(1) + 8192)


unittest.main()
