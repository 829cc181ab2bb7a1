"""Groups, bytes and --check."""
import itertools
import json
import random
import unittest

from formats import trace_of
from recording import TuneTest, acquires, advance, fields, pool_file, releases, rows, sizes_of


def members(cap, **keys):
    return {"a": {"maxCount": "unlimited", "groups": "fx", "prefab": "100", **keys},
            "b": {"maxCount": 20, "groups": ["fx", "level"], "prefab": "1024"},
            "@fx": {"maxCount": cap}}


# Ten of b, and ten of a while four of those are left.
OVERLAP = acquires("b", 10) + releases(range(6)) + acquires("a", 10) + releases(range(20))


class Groups(TuneTest):
    def test_json_has_every_group_with_the_peak_of_its_pools_together(self):
        self.play(members(12), OVERLAP)
        same = {"exact": True, "evicted": 2, "refused": 0, "suggestedPrewarm": None,
                "instanceBytes": None}
        groups = json.loads(self.tune(members(12), "--json").stdout)["groups"]
        self.assertEqual(list(map(sizes_of, groups)), [
            {"name": "fx", "maxCount": 12, "peak": 14, "suggested": 18, **same},
            {"name": "level", "maxCount": "unlimited", "peak": 10, "suggested": None, **same}])

    def test_the_table_shows_capped_groups_and_blames_them_for_their_losses(self):
        self.play(members(12), OVERLAP)
        self.assertEqual(self.row(members(12), "fx"), ["14", "18", "too small"])
        self.assertEqual(self.row(members(12), "b"), ["10", "13", "loses to its group fx"])
        self.assertEqual(self.row(members(20), "fx"), ["14", "18", "fine"])
        self.assertNotIn("level", self.tune(members(12)).stdout)
        self.assertNotIn("fx", self.tune(members("unlimited")).stdout)

    def test_a_pool_that_its_cap_hides_is_too_small_all_the_same(self):
        pools = {"a": {"maxCount": 100, "groups": "fx"}, "@fx": {"maxCount": 90}}
        self.play(pools, acquires("a", 150) + releases(range(150)))
        self.assertEqual(self.row(pools, "a"), ["150", "188", "too small"])
        said = self.tune(pools, "--check", code=1).stderr
        self.assertRegex(said, "pool 'a' would lose 60 .* to 188.*\n.*group 'fx' would lose 60")
        pools["a"]["maxCount"] = 150
        self.assertEqual(self.row(pools, "a")[2], "loses to its group fx")

    def test_a_cap_that_its_pools_hide_is_too_small_all_the_same(self):
        pools = {"a": {"maxCount": 20, "groups": "fx"}, "@fx": {"maxCount": 35}}
        self.play(pools, acquires("a", 36) + releases(range(36)))
        self.assertEqual(self.row(pools, "fx"), ["36", "45", "too small"])
        pools["@fx"]["maxCount"] = 36
        self.assertEqual(self.row(pools, "fx")[2], "little headroom")

    def test_an_uncapped_group_is_pointed_out_if_its_pools_peak_apart(self):
        for names, expected in ("ab", False), ("abc", True):
            pools = {name: {"maxCount": 13, "groups": "fx"} for name in names}
            self.play(pools, [call for name in names
                              for call in acquires(name, 10) + [("clear", name, 0)]])
            self.assertEqual("fx (10 together, 30 apart)" in self.tune(pools).stdout, expected)
            self.assertEqual("fx" in self.tune(pools).stdout, expected)

    def test_a_disabled_pool_takes_no_room_in_its_group(self):
        self.play(members(12), OVERLAP)
        group = self.advice(members(12, maxCount="disabled"))[2]
        self.assertEqual(fields(group, "peak evicted suggested"), [10, 0, 13])

    def test_a_cap_needs_room_for_only_the_maxcount_of_a_pool_that_is_always_full(self):
        pools = members(12, maxCount=6, expectFull=True)
        self.play(pools, acquires("a", 1000) + acquires("b", 10) + releases([1000]))
        self.assertEqual(fields(self.advice(pools)[2], "peak suggested"), [1010, 20])

    def test_a_group_that_is_expected_to_be_full_shows_how_long_instances_last(self):
        pools = {**members(8), "@fx": {"maxCount": 8, "expectFull": True}}
        self.play(pools, (acquires("a", 1) + acquires("b", 1) + advance(1)) * 10)
        self.assertEqual(self.row(pools, "fx"), ["20", "-", "may be full, as expected"])
        self.assertEqual(self.advice(pools)[0]["suggestedPrewarm"], 8)
        self.assertIn(["8", "12", "4.0 s", "4.0 s"], rows(self.tune(pools, "--check").stdout))

    def test_a_groups_table_and_chart_count_the_losses_of_its_row(self):
        pools = {"a": {"maxCount": 100, "groups": "fx"}, "@fx": {"maxCount": 120}}
        self.play(pools, acquires("a", 200) + advance(1))
        for cap in 120, 500:
            pools["@fx"]["maxCount"] = cap
            table = rows(self.tune(pools, "--report", "out.html").stdout)
            self.assertEqual(next(row[3] for row in table if row[0] == "fx"), "100")
            self.assertEqual([row[1] for row in table if row[0] == str(cap)], ["100"])
            self.assertIn(f"100 lost at {cap}", self.read("out.html").decode())


class Bytes(TuneTest):
    def test_sizes_come_from_the_trace(self):
        self.play(members(99), OVERLAP)
        pools = {**members(99, prefab="another"), "new": {"maxCount": 5}}
        self.assertEqual([pool["instanceBytes"] for pool in self.advice(pools)[:3]],
                         [100, 1024, None])
        table = rows(self.tune(pools).stdout)
        self.assertEqual(table[3][6:8], ["-", "-"])
        result = json.loads(self.tune(pools, "--json").stdout)
        self.assertEqual(table[4][:2], ["total", f"{result['totalBytes'] / 1024:.1f} KiB"])
        a, b, new = result["pools"]
        self.assertEqual(fields(new, "bytes suggestedBytes"), [None, None])
        # A slot takes up to 60 bytes beside its instance, and an allocation is rounded up to 16.
        self.assertIn(a["suggestedBytes"] - a["bytes"], range(3 * 100, 3 * 160 + 16))
        self.assertIn(b["bytes"] - b["suggestedBytes"], range(7 * 1024, 7 * 1084))
        self.assertIn("updated adds up to 48 bytes a slot", self.tune(pools).stdout)

    def test_the_total_is_within_2_percent_of_what_a_load_takes(self):
        for seed in range(12):
            rng = random.Random(seed)
            pools = {f"pool {i}": {"prefab": rng.choice(["4", "52", "4000/4096", "60000/8"]),
                                   "eviction": rng.choice(["oldest", "priority"]),
                                   "groups": rng.sample("xyz", rng.randrange(3)), "maxCount": 1}
                     for i in range([1, 2, 5, 90][seed % 4])}
            self.play(pools, [])
            for keys in pools.values():
                keys["maxCount"] = rng.choice([1, 3, 64, 65, 1000][:2 + seed // 3])
            (real,), *_ = self.play(pools, [("size", "out.bin", 0)], trace="b.trace")
            result = json.loads(self.tune(pools, "--json").stdout)
            self.assertAlmostEqual(result["totalBytes"], real, delta=real / 50, msg=seed)
            self.assertLess(sum(pool["bytes"] for pool in result["pools"]), real)


class Check(TuneTest):
    def failures(self, pools, *arguments):
        said = self.tune(pools, "--check", *arguments, code=1).stderr
        return [line for line in said.splitlines() if ": error: " in line]

    def test_a_pool_that_would_lose_fails_and_the_table_is_still_printed(self):
        self.play(members(99), OVERLAP)
        self.assertEqual(self.tune(members(14, maxCount=10), "--check").stderr, "")
        for policy in ("oldest", "none"):
            result = self.tune(members(99, maxCount=7, eviction=policy), "--check", code=1)
            self.assertIn("too small", result.stdout)
            self.assertEqual(result.stderr, "poolc: error: pool 'a' would lose 3 instances at "
                             "maxCount 7; raise it to 13, or set 'expectFull: true' if that is "
                             "intended\n")

    def test_a_loss_to_a_cap_counts_against_the_group_alone(self):
        self.play(members(99), OVERLAP)
        for pools in members(13), {**members(13), "b": {**members(13)["b"], "expectFull": True}}:
            failure, = self.failures(pools)
            self.assertIn("group 'fx' would lose 1 instance at maxCount 13", failure)
        self.tune({**members(5), "@fx": {"maxCount": 5, "expectFull": True}}, "--check")

    def test_a_pool_in_a_group_that_may_be_full_answers_for_its_own_maxcount(self):
        self.play(members(99), OVERLAP)
        failure, = self.failures({**members(9, maxCount=2),
                                  "@fx": {"maxCount": 9, "expectFull": True}})
        self.assertIn("pool 'a' would lose 8", failure)

    def test_expected_and_disabled_pools_pass(self):
        self.play(members(99), OVERLAP)
        self.tune(members(99, maxCount=1, expectFull=True), "--check")
        self.tune(members(10, maxCount="disabled"), "--check")

    def test_a_profile_can_fail_it(self):
        self.play(members(99), OVERLAP)
        self.write("low.yaml", "profiles: {low: {groups: [{name: fx, maxCount: 3}]}}")
        self.tune(members(99), "low.yaml", "--check", "--json")
        self.assertIn("group 'fx'", self.failures(members(99), "low.yaml", "--profile=low")[0])

    def test_a_renamed_pool_fails_until_it_is_recorded_again_or_disabled(self):
        old, new = {"a": {"maxCount": 9}}, {"b": {"maxCount": 1}, "c": {"maxCount": 1}}
        self.play({**old, **new, "unused": {"maxCount": 1}}, acquires("a", 5) + acquires("c", 1))
        failure, = self.failures(new)
        self.assertIn("pool 'a', which these files lack", failure)
        self.tune({**new, "a": {"maxCount": "disabled"}}, "--check")

    def test_a_recording_that_lost_instances_fails_unless_that_is_expected(self):
        make_room = (acquires("a", 1) + [("make room", "a", 0)]) * 5
        for recorded, calls in (({"a": {"maxCount": 2}}, acquires("a", 5)),
                                ({"a": {"maxCount": 2, "eviction": "none"}}, acquires("a", 5)),
                                ({"a": {"maxCount": 2}}, make_room),
                                ({"a": {"maxCount": 9, "groups": "fx"}, "@fx": {"maxCount": 2}},
                                 acquires("a", 5))):
            self.play(recorded, calls + releases(range(5)), flags=0)
            failure, = self.failures({"a": {"maxCount": 99}})
            self.assertIn("pool 'a' lost instances while the game was recorded", failure)
            passed = self.tune({"a": {"maxCount": 99, "expectFull": True}}, "--check")
            self.assertIn("warning: Not exact", passed.stderr)
            self.assertNotIn("Not exact", passed.stdout)

    def test_a_game_that_skips_spawns_when_full_fails_unless_that_is_expected(self):
        calls = ([("if room", "a", 0)] + acquires("a", 1)) * 9 + releases(range(9))
        capped = {"a": {"maxCount": 99, "groups": "fx"}, "@fx": {"maxCount": 3}}
        for recorded in {"a": {"maxCount": 3}}, capped:
            self.assertEqual(self.play(recorded, calls, flags=0)[0], [3, 0, 0])
            for given in recorded, {"a": {"maxCount": 99}}:
                failure, = self.failures(given)
                self.assertIn("pool 'a' or its cap was full", failure)
                self.assertEqual(self.row(given, "a"), [">=3", ">=4", "demand unknown"])
            self.tune({"a": {"maxCount": 3, "expectFull": True}}, "--check")
        self.tune({**capped, "@fx": {"maxCount": 3, "expectFull": True}}, "--check")

    def test_a_full_cap_makes_even_a_pool_unknown_that_never_got_to_acquire(self):
        self.play(members(2), acquires("b", 2) + [("if room", "a", 0)] + acquires("a", 1), flags=0)
        self.assertIn("pool 'a' or its cap was full", self.failures(members(99))[0])
        self.assertEqual(self.row(members(99), "a")[2], "demand unknown")

    def test_a_reload_or_a_restore_can_make_a_pool_full(self):
        roomy = {"a": {"maxCount": 9}}
        self.write("low.bin", self.compile(pool_file({"a": {"maxCount": 3}})))
        for calls in [("reload", "low.bin", 0)], [("save", 0, 0), ("load", "low.bin", 0),
                                                  ("restore", 0, 0)]:
            self.play(roomy, acquires("a", 3) + calls + releases([0]), flags=0)
            self.assertIn("was full", self.failures(roomy)[0])

    def test_making_room_under_a_cap_fails_after_the_cap_is_removed(self):
        calls = ([("make room", "a", 0)] + acquires("a", 1)) * 30 + releases(range(30))
        self.play({"a": {"maxCount": 20, "groups": "fx"}, "@fx": {"maxCount": 5}}, calls, flags=0)
        self.assertIn("demand is unknown", self.failures({"a": {"maxCount": 20}})[0])

    def test_an_eviction_with_room_is_a_release_unless_the_game_may_count_for_itself(self):
        def culls(most):
            return [call for life in range(40) for call in
                    [("evict", life - most, 0)] * (life >= most) + acquires("b", 1)]
        self.play(members(99), culls(5))
        self.assertEqual(self.tune(members(99), "--check").stderr, "")
        self.assertEqual(fields(self.advice(members(99))[1], "peak exact evicted"), [5, True, 0])
        self.play(members(99), culls(20) + [("limit", "b", 40)], trace="b.trace")
        self.play(members(99), acquires("b", 30) + releases(range(30)), trace="c.trace")
        roomy = {**members(99), "b": {"maxCount": 99}}
        for order in itertools.permutations(["a.trace", "b.trace", "c.trace"]):
            said = self.tune(roomy, "--check", *order[1:], trace=order[0], code=1).stderr
            self.assertRegex(said, "error: pool 'b' peaked at exactly the maxCount")

    def test_an_older_trace_does_not_say_what_was_full(self):
        self.write("a.trace", trace_of([[("pool", 0, 0, "a"), ("max count", 0, 1),
                                         ("acquire", 0, 64), ("release", 64)]], version=3))
        self.tune({"a": {"maxCount": 1}}, "--check")

    def test_another_lifetime_fails_in_a_game_that_restores(self):
        short, long = ({"a": {"maxCount": 9, "lifetime": time}} for time in ("1s", "10s"))
        frame = acquires("a", 1) + advance(0.5)
        self.play(short, (frame + [("save", 0, 0), ("restore", 0, 0)]) * 4)
        self.tune(short, "--check")
        self.assertIn("another lifetime", self.failures(long)[0])
        self.play(short, frame * 4)
        self.tune(long, "--check")

    def test_traces_with_no_acquire_for_these_pools_fail(self):
        self.play(members(99), advance(1))
        self.assertIn("no acquire", self.failures(members(99))[0])
        self.play({"other": {"maxCount": 1}}, acquires("other", 1))
        self.assertIn("no acquire", self.failures(members(99))[-1])


unittest.main()
