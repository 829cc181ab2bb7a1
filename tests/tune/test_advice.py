"""What `poolc tune` concludes and prints."""
import os
import pty
import subprocess
import unittest

from cli.support import POOLC
from formats import trace_of
from recording import TuneTest, acquires, advance, fields, pool_file, releases, rows, sizes_of

WAVE = acquires("a", 10) + releases(range(10))


class Advice(TuneTest):
    def test_json_has_the_peak_the_losses_and_a_suggestion(self):
        self.play({"a": {"maxCount": 1}, "b": {"maxCount": 1}}, WAVE)
        advice = self.advice({"b": {"maxCount": "unlimited"}, "a": {"maxCount": 4}})
        self.assertEqual(list(map(sizes_of, advice)), [
            {"name": "b", "maxCount": "unlimited", "peak": 0, "exact": True, "evicted": 0,
             "refused": 0, "suggested": None, "suggestedPrewarm": None, "instanceBytes": 4},
            {"name": "a", "maxCount": 4, "peak": 10, "exact": True, "evicted": 6, "refused": 0,
             "suggested": 13, "suggestedPrewarm": None, "instanceBytes": 4}])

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
                              (27, "oversized"), ("disabled", "disabled, but asked for")]:
            self.assertEqual(self.row({"a": {"maxCount": size}}, "a"), ["10", "13", verdict])

    def test_an_unlimited_pool_gets_a_prewarm_and_never_a_maxcount(self):
        pools = {"a": {"maxCount": "unlimited"}}
        self.play(pools, WAVE)
        self.assertEqual(fields(self.advice(pools)[0], "suggested suggestedPrewarm"), [None, 13])
        self.assertEqual(self.row(pools, "a"), ["10", "prewarm 13", "fine"])
        for prewarm, verdict in (26, "fine"), (27, "oversized"):
            self.assertEqual(self.row({"a": {**pools["a"], "prewarm": prewarm}}, "a")[2], verdict)

    def test_peaks_take_the_maximum_and_losses_add_up(self):
        pools = {"a": {"maxCount": 4, "eviction": "none"}}
        self.play(pools, WAVE)
        self.play(pools, acquires("a", 7), trace="b.trace")
        pool, = self.advice(pools, "--trace", "b.trace")
        self.assertEqual((pool["peak"], pool["refused"]), (10, 9))

    def test_any_file_that_starts_as_a_trace_is_one(self):
        pools = {"a": {"maxCount": 4}}
        self.play(pools, WAVE)
        self.play(pools, acquires("a", 7), trace="b.trace")
        both = self.tune(pools, "--trace", "b.trace").stdout
        self.assertEqual(self.tune(pools, "b.trace").stdout, both)
        self.assertEqual(self.poolc("tune", "a.trace", "given.yaml", "b.trace").stdout, both)
        self.assertIn("needs a pool file", self.poolc("tune", "a.trace", code=2).stderr)
        self.assertIn("needs --trace", self.poolc("tune", "given.yaml", code=2).stderr)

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

    def test_a_note_names_the_pools_whose_limit_changed_while_recording(self):
        pools = {"a": {"maxCount": 20}, "b": {"maxCount": 20}}
        self.write("next.bin", self.compile(pool_file({"b": {"maxCount": 30}})))
        self.play(pools, [("limit", "a", 50)] + WAVE + [("load", "next.bin", 0)])
        self.assertEqual(self.advice(pools)[0]["maxCount"], 20)
        self.assertRegex(self.tune(pools, "--check").stderr, "maxCount changed.*: a\n")

    def test_pools_that_only_one_side_knows_are_listed(self):
        self.play({"a": {"maxCount": 1}, "idle": {"maxCount": 1}, "old": {"maxCount": 1}},
                  WAVE + acquires("old", 1) + releases([10]) + [("clear", "old", 0)])
        pools = {name: {"maxCount": 13} for name in ("a", "idle", "new")}
        table = self.tune(pools).stdout
        self.assertEqual([row[8] for row in rows(table)[1:4]], ["fine", "unused",
                                                                "not in the traces"])
        for text in (table, self.tune(pools, "--json").stderr):
            self.assertIn("Only in the pool files: new\n", text)
            self.assertIn("Only in the traces: old\n", text)

    def test_a_capped_recording_is_shown_as_a_lower_bound(self):
        for recorded in ({"maxCount": 4}, {"maxCount": 4, "eviction": "none"}):
            self.play({"a": recorded}, WAVE, flags=0)
            pools = {"a": {"maxCount": 99}}
            self.assertEqual(self.row(pools, "a"), [">=5", ">=7", "demand unknown"])
            self.assertIn("POOLC_LIFT_LIMITS", self.tune(pools).stdout)

    def test_a_pool_that_was_disabled_while_recording_is_not_exact(self):
        self.play({"a": {"maxCount": "disabled"}}, WAVE)
        self.assertFalse(self.advice({"a": {"maxCount": 5}})[0]["exact"])
        table = self.tune({"a": {"maxCount": 5}}, "--report", "out.html").stdout
        self.assertEqual(rows(table)[1][5:], ["-", "-", "-", "demand unknown"])

    def test_another_lifetime_is_used_and_is_not_exact(self):
        self.play({"a": {"maxCount": 1, "lifetime": "2s"}}, (acquires("a", 1) + advance(1)) * 9)
        for lifetime, peak in ("1s", 1), ("2s", 2), ("3s", 3), ("never", 9):
            pools = {"a": {"maxCount": 9, "lifetime": lifetime}}
            self.assertEqual(fields(self.advice(pools)[0], "peak exact"), [peak, peak == 2])
            self.assertEqual("another lifetime" in self.tune(pools).stdout, peak != 2)

    def test_another_lifetime_in_a_pool_that_was_not_used_changes_nothing(self):
        self.play({"a": {"maxCount": 1}, "b": {"maxCount": 1}}, WAVE)
        pools = {"a": {"maxCount": 1}, "b": {"maxCount": 1, "lifetime": "1s"}}
        self.assertNotIn("exact", self.tune(pools, "--report", "out.html").stdout)

    def test_a_pool_that_only_eviction_empties_shows_how_long_instances_last(self):
        pools = {"decal": {"maxCount": 8}}
        for flags, peak in (0, "~30"), (2, "30"):
            self.play(pools, [("clear", "decal", 0)] + (acquires("decal", 1) + advance(0.25)) * 30,
                      flags)
            self.assertEqual(self.row(pools, "decal"), [peak, "-", "lives by eviction"])
            self.assertEqual(self.ages(pools), [
                ["2", "28", "500 ms", "500 ms"], ["4", "26", "1.0 s", "1.0 s"],
                ["8", "22", "2.0 s", "2.0 s"], ["16", "14", "4.0 s", "4.0 s"],
                ["32", "0", "to the end", "to the end"]])
            self.assertRegex(self.tune(pools).stdout, "set 'expectFull: true': decal\n")
        self.assertEqual(self.row({"decal": {"maxCount": 99}}, "decal"),
                         ["30", "-", "never released"])
        self.play(pools, acquires("decal", 30))
        self.assertIn("call poolc_advance", self.tune(pools).stdout)

    def test_a_pool_that_is_only_ever_cleared_is_sized_by_its_peak(self):
        pools = {"wall": {"maxCount": 40}}
        for flags in (0, 2):
            self.play(pools, (acquires("wall", 50) + [("clear", "wall", 0)]) * 100, flags)
            self.assertEqual(fields(self.advice(pools)[0], "peak evicted suggested"),
                             [50, 1000, 63])
            self.assertEqual(self.row(pools, "wall")[2], "too small")

    def test_a_new_manager_for_each_level_clears_the_pools_but_a_crash_does_not(self):
        pools = {"wall": {"maxCount": 40, "groups": "board"}, "@board": {"maxCount": 45}}
        level = acquires("wall", 50) + advance(1)
        self.play(pools, (level + [("load", "out.bin", 0)]) * 4 + level)
        self.assertEqual(self.row(pools, "wall"), ["50", "63", "too small"])
        self.assertEqual(self.row(pools, "board")[:2], ["50", "63"])
        self.assertNotIn("expectFull", self.tune(pools).stdout)

        self.play(pools, level + [("exit", 0, 0)])
        self.write("a.trace", (self.folder / "a.trace").read_bytes() * 2)
        self.assertEqual(self.row(pools, "wall"), ["50", "-", "lives by eviction"])

    def test_decals_of_which_one_was_released_are_told_to_expect_being_full(self):
        pools = {"decal": {"maxCount": 200}}
        calls = acquires("decal", 1) + releases([0]) + (acquires("decal", 10) + advance(1)) * 500
        self.play(pools, calls[:1000])
        self.assertRegex(self.tune(pools).stdout, "decal keeps growing.*'expectFull: true'")
        self.play(pools, calls[:2] + acquires("decal", 1000))
        self.assertRegex(self.tune(pools).stdout, "never released.*'expectFull: true': decal\n")
        pools["decal"]["expectFull"] = True
        for flags in (0, 2):
            self.play(pools, calls, flags)
            self.assertEqual(self.row(pools, "decal")[1:], ["-", "may be full, as expected"])
            self.assertEqual(self.ages(pools)[3], ["400", "4600", "40.0 s", "40.0 s"])
            self.assertNotIn("expectFull", self.tune(pools, "--check").stderr)

    def test_lifetimes_count_although_the_recording_evicted_every_instance_first(self):
        pools = {"a": {"maxCount": 500, "lifetime": "2s"}}
        self.play(pools, (acquires("a", 5) + advance(1 / 60)) * 600, flags=0)
        self.assertEqual(self.row(pools, "a"), ["~600", "~750", "too small"])
        pools["a"]["expectFull"] = True
        self.assertEqual(self.ages(pools)[2:4], [["500", "2500", "1.7 s", "1.7 s"],
                                                 ["1000", "0", "2.0 s", "2.0 s"]])

    def test_a_game_that_makes_room_itself_shows_its_demand_with_limits_lifted(self):
        pools = {"a": {"maxCount": 32}}
        calls = [call for life in range(300) for call in
                 releases([life - 60] * (life >= 60)) + [("make room", "a", 0)] + acquires("a", 1)]
        calls += releases(range(300))
        self.assertEqual(self.play(pools, calls, flags=0), [[32, 268, 0]])
        self.assertEqual(fields(self.advice(pools)[0], "exact evicted"), [False, 268])
        self.assertRegex(self.tune(pools, "--check", code=1).stderr, "poolc_evict.*: a\n")
        self.assertEqual(self.row({"a": {"maxCount": 99}}, "a"), [">=32", ">=40", "demand unknown"])
        self.play(pools, calls)
        self.assertEqual(fields(self.advice(pools)[0], "exact peak"), [True, 60])

    def test_a_peak_that_equals_the_recorded_maxcount_is_pointed_out(self):
        for size in (10, 11):
            self.play({"a": {"maxCount": size}}, WAVE)
            self.assertEqual("makes room" in self.tune({"a": {"maxCount": 10}}).stdout, size == 10)

    def test_memory_follows_the_peak_and_not_the_length_of_the_trace(self):
        def kib(repeats):
            frame = [("acquire", 0, 64), ("life hook", 0), ("acquire", 0, 65), ("return",),
                     ("advance", 10**6), ("release", 64), ("release", 65)]
            self.write("a.trace", trace_of([[("pool", 0, 0, "a")]] + [frame * 400] * repeats))
            return self.peak_kib({"a": {"maxCount": 1}})
        self.assertLess(kib(600), kib(1) + 8192)

    def test_memory_does_not_grow_by_a_chunk_for_each_recording(self):
        def kib(recordings):
            self.write("a.trace", b"".join(trace_of([[("pool", 0, 0, f"pool {i}")]])
                                           for i in range(recordings)))
            return self.peak_kib({"a": {"maxCount": 1}})
        self.assertLess(kib(3000), kib(1) + 12288)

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
        self.assertRegex(shown, rb"^((\rreplay 1 \[[# ]{30}\])+\r {41,}\r)+$")


unittest.main()
