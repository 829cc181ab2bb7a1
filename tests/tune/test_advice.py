"""What `poolc tune` concludes and prints."""
import os
import pty
import re
import subprocess
import unittest

from cli.support import POOLC
from formats import trace_of
from recording import TuneTest, acquires, pool_file, releases

WAVE = acquires("a", 10) + releases(range(10))


def rows(table):
    return [re.split(r"\s{2,}", line.strip()) for line in table.splitlines()]


class Advice(TuneTest):
    def test_json_has_the_peak_the_losses_and_a_suggestion(self):
        self.play({"a": {"maxCount": 1}, "b": {"maxCount": 1}}, WAVE)
        self.assertEqual(self.advice({"b": {"maxCount": "unlimited"}, "a": {"maxCount": 4}}), [
            {"name": "b", "maxCount": "unlimited", "peak": 0, "exact": True, "evicted": 0,
             "refused": 0, "suggested": None},
            {"name": "a", "maxCount": 4, "peak": 10, "exact": True, "evicted": 6, "refused": 0,
             "suggested": 13}])

    def test_headroom_rounds_up(self):
        pools = {"a": {"maxCount": 1}}
        self.play(pools, WAVE)
        for headroom, suggested in [("0", 10), ("10", 11), ("10.01", 12), ("150%", 25)]:
            self.assertEqual(self.advice(pools, "--headroom", headroom)[0]["suggested"], suggested)
        for headroom in ["-1", "x", "1e2", "nan", "10001", "12,5", "."]:
            self.assertIn("--headroom", self.tune(pools, f"--headroom={headroom}", code=2).stderr)

    def test_each_verdict(self):
        self.play({"a": {"maxCount": 1}}, WAVE)
        for size, verdict in [(9, "too small"), (10, "little headroom"), (13, "fine"), (26, "fine"),
                              (27, "oversized"), ("unlimited", "fine"),
                              ("disabled", "disabled, but asked for")]:
            row = rows(self.tune({"a": {"maxCount": size}}).stdout)[1]
            self.assertEqual([row[1], row[2], row[5], row[6]], [str(size), "10", "13", verdict])

    def test_peaks_take_the_maximum_and_losses_add_up(self):
        pools = {"a": {"maxCount": 4, "eviction": "none"}}
        self.play(pools, WAVE)
        self.play(pools, acquires("a", 7), trace="b.trace")
        pool, = self.advice(pools, "--trace", "b.trace")
        self.assertEqual((pool["peak"], pool["refused"]), (10, 9))

    def test_a_profile_applies(self):
        self.play({"a": {"maxCount": 1}}, WAVE)
        self.write("low.yaml", "profiles: {low: {pools: [{name: a, maxCount: 3}]}}")
        pool, = self.advice({"a": {"maxCount": 50}}, "low.yaml", "--profile", "low")
        self.assertEqual((pool["maxCount"], pool["evicted"]), (3, 7))

    def test_a_recorded_reload_does_not_change_the_given_sizes(self):
        self.write("next.bin", self.compile(pool_file({"new": {"maxCount": 1},
                                                       "a": {"maxCount": 1}})))
        self.play({"a": {"maxCount": 99}, "gone": {"maxCount": 9}},
                  acquires("gone", 2) + acquires("a", 5) + [("reload", "next.bin", 0)]
                  + acquires("a", 5) + acquires("new", 3) + releases([2]))
        advice = self.advice({name: {"maxCount": 8} for name in ("a", "new", "gone")})
        self.assertEqual([(pool["peak"], pool["evicted"], pool["suggested"]) for pool in advice],
                         [(10, 2, 13), (3, 0, None), (2, 0, None)])

    def test_pools_that_only_one_side_knows_are_listed(self):
        self.play({"a": {"maxCount": 1}, "idle": {"maxCount": 1}, "old": {"maxCount": 1}},
                  WAVE + acquires("old", 1) + releases([10]) + [("clear", "old", 0)])
        pools = {name: {"maxCount": 13} for name in ("a", "idle", "new")}
        table = self.tune(pools).stdout
        self.assertEqual([row[6] for row in rows(table)[1:4]], ["fine", "unused",
                                                                "not in the traces"])
        for text in (table, self.tune(pools, "--json").stderr):
            self.assertIn("Only in the pool files: new\n", text)
            self.assertIn("Only in the traces: old\n", text)

    def test_a_capped_recording_is_shown_as_a_lower_bound(self):
        for recorded in ({"maxCount": 4}, {"maxCount": 4, "eviction": "none"}):
            self.play({"a": recorded}, WAVE, flags=0)
            table = self.tune({"a": {"maxCount": 99}}).stdout
            self.assertEqual(rows(table)[1], ["a", "99", ">=5", "0", "0", ">=7", "demand unknown"])
            self.assertIn("POOLC_LIFT_LIMITS", table)

    def test_a_pool_that_was_disabled_while_recording_is_not_exact(self):
        self.play({"a": {"maxCount": "disabled"}}, WAVE)
        self.assertFalse(self.advice({"a": {"maxCount": 5}})[0]["exact"])
        table = self.tune({"a": {"maxCount": 5}}, "--report", "out.html").stdout
        self.assertEqual(rows(table)[1][5:], ["-", "demand unknown"])

    def test_another_lifetime_is_used_and_noted(self):
        self.play({"a": {"maxCount": 1, "lifetime": "1s"}},
                  (acquires("a", 1) + [("advance", 0, 1)]) * 9)
        table = self.tune({"a": {"maxCount": 9, "lifetime": "3s"}}).stdout
        self.assertEqual(rows(table)[1][2], "3")
        self.assertIn("another lifetime", table)

    def test_a_pool_that_lives_by_eviction_shows_how_long_instances_last(self):
        pools = {"decal": {"maxCount": 8}}
        for flags in (0, 2):
            self.play(pools, (acquires("decal", 1) + [("advance", 0, 0.25)]) * 30, flags)
            table = rows(self.tune(pools).stdout)
            self.assertEqual(table[1][5:], ["-", "lives by eviction"])
            self.assertEqual(table[5:10], [
                ["2", "28", "500 ms", "500 ms"], ["4", "26", "1.0 s", "1.0 s"],
                ["8", "22", "2.0 s", "2.0 s"], ["16", "14", "4.0 s", "4.0 s"],
                ["32", "0", "to the end", "to the end"]])
        self.play(pools, acquires("decal", 30))
        self.assertIn("call poolc_advance", self.tune(pools).stdout)

    def test_decals_that_a_level_clears_still_live_by_eviction(self):
        pools = {"a": {"maxCount": 4}}
        self.play(pools, (acquires("a", 8) + [("clear", "a", 0)]) * 2)
        pool, = self.advice(pools)
        self.assertEqual((pool["peak"], pool["evicted"], pool["suggested"]), (8, 8, None))

    def test_a_hook_may_move_a_deadline_that_the_same_advance_reaches(self):
        self.write("a.trace", trace_of([[
            ("pool", 0, 10, "a"), ("acquire", 0, 64), ("acquire", 0, 65), ("advance", 10),
            ("deadline", 65, 0), ("acquire", 0, 64), ("acquire", 0, 66), ("advance", 0),
            ("acquire", 0, 65)]]))
        pool, = self.advice({"a": {"maxCount": 2, "eviction": "none", "lifetime": "0.00001ms"}})
        self.assertEqual((pool["peak"], pool["refused"]), (3, 1))

    def test_what_a_recorded_reload_evicted_or_removed_is_not_exact(self):
        self.write("next.bin", self.compile(pool_file({
            "lowered": {"maxCount": 1}, "rebound": {"maxCount": 9, "prefab": "q"}})))
        pools = {name: {"maxCount": 9} for name in ("removed", "lowered", "rebound")}
        self.play(pools, acquires("removed", 1) + acquires("lowered", 3) + acquires("rebound", 3)
                  + [("reload", "next.bin", 0)] + acquires("removed", 1) + acquires("rebound", 2),
                  flags=0)
        self.assertEqual([(pool["exact"], pool["peak"]) for pool in self.advice(pools)],
                         [(False, 1), (False, 3), (True, 3)])

    def test_a_slow_replay_shows_a_bar_on_a_terminal_and_erases_it(self):
        # The bar waits for half a second of processor time, so lengthen the work until it is slow.
        self.write("a.trace", trace_of([[("pool", 0, 0, "a")]] + [[("touch", 64)] * 4000] * 250))
        self.write("given.yaml", pool_file({"a": {"maxCount": 1}}))
        for copies in (16, 128, 1024):
            ours, theirs = pty.openpty()
            child = subprocess.Popen([POOLC, "tune", "given.yaml"] + ["--trace=a.trace"] * copies,
                                     cwd=self.folder, stdout=subprocess.DEVNULL, stderr=theirs)
            os.close(theirs)
            shown = b""
            with self.assertRaises(OSError):
                while True:
                    shown += os.read(ours, 4096)
            os.close(ours)
            self.assertEqual(child.wait(), 0)
            if shown:
                break
        self.assertRegex(shown, rb"(?s)^\rreplay 1 \[#* *\].*\r\x1b\[K$")


unittest.main()
