"""The predicted losses equal those of a real run that makes the same requests."""
import os
import random
import re
import unittest

from formats import trace_of
from recording import TuneTest, acquires, advance, fields, in_hook, releases

SEEDS = range(int(os.environ.get("SEEDS", 3)))
KINDS = {f"{policy}{index}": {"eviction": policy, **keys}
         for policy in ("oldest", "none", "priority")
         for index, keys in enumerate([{}, {"lifetime": "700ms"}, {"groups": ["level"]}])}
NAMES = list(KINDS)
SIZES = [1, 2, 3, 5, 8, 13, 30, 100]


class Game:
    """Random calls. `hooks` says which pools the hooks of each pool use."""

    def __init__(self, rng, hooks, updates=False):
        self.rng, self.hooks, self.calls, self.lives = rng, hooks, [], []
        self.visited = set()
        for _ in range(3000):
            self.add_call(NAMES, ())
            if updates and rng.random() < 0.2:
                self.add_update(())

    def add_update(self, hook):
        life = len(self.lives) - 1 - int(self.rng.expovariate(1 / 20))
        if life >= 0 and life not in self.visited:
            self.visited.add(life)
            self.calls.append(("update", life, 0) + hook)
            for _ in range(self.rng.randrange(6)):
                self.add_call([self.lives[life], self.rng.choice(NAMES)], ("visit", life))
            if self.rng.random() < 0.3:
                self.add_update(("visit", life))

    def add_call(self, pools, hook, depth=0):
        rng, pool = self.rng, self.rng.choice(pools)
        lives = [life for life in range(len(self.lives))[-int(rng.expovariate(1 / 60)) - 1:]
                 if self.lives[life] in pools]
        life = lives[0] if lives else 99999
        call = rng.choices([
            ("acquire", pool, rng.randrange(8)),
            ("release", life, rng.randrange(2)),
            ("touch", life, 0),
            ("pin", life, rng.randrange(2)),
            ("after", life, rng.choice([0, 1 / 3, 0.1, 0.7, 2, "inf"])),
            ("advance", 0, rng.choice([0, 1 / 60, 0.1, 1 / 3])),
            ("clear", pool, 0),
            ("group", "level", 0),
        ], [400, 300, 60, 80, 80] + ([0, 12, 0] if hook else [60, 4, 2]))[0]
        self.calls.append(call + hook)
        if call[0] == "acquire":
            own_hook = (rng.choice(["acquire", "end", "expiry", "expiry"]), len(self.lives))
            self.lives.append(pool)
            for _ in range(rng.randrange(4) if pool in self.hooks and depth < 3 else 0):
                self.add_call(self.hooks[pool], own_hook, depth + 1)


def sized(rng, roomy=(), capped=False):
    """The roomy pools lose nothing: their group can neither evict from them nor refuse them."""
    pools = {name: {"maxCount": 9999 if name in roomy else rng.choice(SIZES), **keys}
             for name, keys in KINDS.items()}
    for name in rng.sample(NAMES, 6) if capped else []:
        if name not in roomy:
            pools[name]["groups"] = pools[name].get("groups", []) + [rng.choice("xy")]
            pools[name]["priority"] = rng.randrange(3)
            pools[name]["maxCount"] = rng.choice([pools[name]["maxCount"], "unlimited"])
    for group in "xy":
        if any(group in pools[name].get("groups", []) for name in NAMES):
            pools["@" + group] = {"maxCount": rng.choice(SIZES[2:])}
    return pools


class RandomPlay(TuneTest):
    def compare(self, pools, calls, seed):
        """Returns (exact, real losses, predicted losses) for each pool and listed group."""
        real = [lost for _, *lost in self.play(pools, calls, 0, "real.trace")]
        found = [(entry["exact"], lost, fields(entry, "evicted refused"))
                 for entry, lost in zip(self.advice(pools), real)]
        for name, (exact, lost, predicted) in zip(pools, found):
            self.assertTrue(not exact or lost == predicted, (seed, name, lost, predicted))
        return found

    def test_a_lifted_recording_predicts_pools_and_capped_groups_at_any_size(self):
        seen = []
        for seed in SEEDS:
            rng = random.Random(seed)
            calls = Game(rng, {}).calls
            peaks = [peak for peak, *_ in self.play(sized(rng), calls)]
            self.assertEqual([pool["peak"] for pool in self.advice(sized(rng))], peaks)
            for capped in (False, True, True):
                seen += self.compare(sized(rng, capped=capped), calls, seed)
        self.assertTrue(all(exact for exact, *_ in seen))
        self.assertTrue(any(lost == [0, 0] for _, lost, _ in seen))
        self.assertTrue(any(all(lost) for _, lost, _ in seen))

    def test_pools_that_hooks_use_are_exact_while_the_hooks_own_pools_lose_nothing(self):
        seen = []
        for seed in SEEDS:
            rng = random.Random(seed)
            callers = ["oldest1", "none1", rng.choice(NAMES)]
            calls = Game(rng, {name: NAMES for name in callers}).calls
            self.play(sized(rng), calls)
            for capped in (False, True, True):
                seen += self.compare(sized(rng, callers, capped), calls, seed)
        self.assertTrue(all(exact for exact, *_ in seen))
        self.assertTrue(any(all(lost) for _, lost, _ in seen))

    def test_whatever_is_called_exact_is_right_when_pools_with_hooks_lose(self):
        seen = []
        for seed in SEEDS:
            rng = random.Random(seed)
            calls = Game(rng, {name: rng.sample(NAMES, 2) for name in rng.sample(NAMES, 3)}).calls
            self.play(sized(rng), calls)
            for capped in (False, True, True):
                seen += self.compare(sized(rng, capped=capped), calls, seed)
        self.assertTrue(any(exact and any(lost) for exact, lost, _ in seen))
        self.assertTrue(any(lost != predicted for _, lost, predicted in seen))

    def test_acquires_inside_updates_are_exact(self):
        seen = []
        for seed in SEEDS:
            rng = random.Random(seed)
            game = Game(rng, {}, updates=True)
            self.play(sized(rng), game.calls)
            for capped in (False, True, True):
                seen += self.compare(sized(rng, capped=capped), game.calls, seed)
        self.assertTrue(all(exact for exact, *_ in seen))

    def test_pools_that_go_above_their_limits_are_exact(self):
        went_above = 0
        for seed in SEEDS:
            rng = random.Random(seed)
            game = Game(rng, {}, updates=True)
            for capped in (False, True, True):
                pools = sized(rng, capped=capped)
                for name in NAMES:
                    pools[name].update(prefab="sure", eviction="oldest", priority=0)
                self.play(pools, game.calls)
                self.assertTrue(all(exact for exact, *_ in self.compare(pools, game.calls, seed)))
                real = self.play(pools, game.calls, 0, "real.trace")
                self.assertFalse(any(refused for *_, refused in real))
                went_above += sum(keys["maxCount"] != "unlimited" and peak > keys["maxCount"]
                                  for keys, (peak, *_) in zip(pools.values(), real))
        self.assertGreater(went_above, 0)

    def test_the_check_counts_the_evictions_of_a_surplus(self):
        calls = (acquires("a", 1) + [("update", 0, 0)] + in_hook("visit", 0, acquires("a", 3))
                 + acquires("a", 1))
        for pools, who in (({"a": {"maxCount": 1}}, "pool 'a'"),
                           ({"a": {"maxCount": 9, "groups": "g"}, "@g": {"maxCount": 1}},
                            "group 'g'")):
            pools["a"]["prefab"] = "sure"
            self.assertEqual(self.play(pools, calls, 0)[0], [2, 4, 0])
            self.play(pools, calls)
            self.assertIn(f"{who} would lose 4", self.tune(pools, "--check", code=1).stderr)

    def test_the_instance_that_an_update_is_visiting_is_spared_at_any_size(self):
        calls = acquires("a", 1) + [("update", 0, 0)] + in_hook("visit", 0, acquires("a", 2))
        self.play({"a": {"maxCount": 9}}, calls + acquires("a", 1))
        self.assertEqual(fields(self.advice({"a": {"maxCount": 1}})[0], "evicted refused"), [1, 2])

    def test_suggestions_lose_nothing_even_with_no_headroom(self):
        for seed in SEEDS:
            rng = random.Random(seed)
            calls = Game(rng, {name: NAMES for name in NAMES}).calls
            pools = sized(rng, capped=True)
            lifted = self.play(pools, calls)
            for keys, entry in zip(pools.values(), self.advice(pools, "--headroom=0")):
                keys["maxCount"] = entry["suggested"] or keys["maxCount"]
            self.assertEqual(self.play(pools, calls, 0, "real.trace"), lifted, seed)
            predicted = [fields(entry, "peak evicted refused") for entry in self.advice(pools)]
            self.assertEqual(predicted, lifted)
            self.tune(pools, "--check")

    def test_after_every_suggestion_only_what_got_none_loses(self):
        checked = 0
        for seed in range(8 * len(SEEDS)):
            rng = random.Random(seed)
            calls = Game(rng, {}, updates=seed % 2).calls
            pools = sized(rng, capped=True)
            for name in rng.sample(list(pools), 2):
                pools[name]["expectFull"] = True
            self.play(pools, calls)
            settled = set()
            for name, entry in zip(pools, self.advice(pools, f"--headroom={seed % 3 * 10}")):
                pools[name]["maxCount"] = entry["suggested"] or pools[name]["maxCount"]
                if entry["suggested"] or pools[name]["maxCount"] == "unlimited":
                    settled.add(name)
            for name, (_, *lost) in zip(NAMES, self.play(pools, calls, 0, "real.trace")):
                caps = {"@" + group for group in pools[name].get("groups", [])} & set(pools)
                if settled >= caps | {name}:
                    self.assertEqual(lost, [0, 0], (seed, name))
                    checked += 1
            self.tune(pools, "--check")
        self.assertGreater(checked, 30 * len(SEEDS))

    def test_a_capped_recording_repeats_its_own_losses_and_bounds_the_peak_from_below(self):
        for seed in SEEDS:
            rng = random.Random(seed)
            calls, pools = Game(rng, {}).calls, sized(rng, capped=seed % 2)
            true_peaks = [peak for peak, *_ in self.play(pools, calls)]
            real = self.play(pools, calls, 0)
            estimated = re.findall(r"^(\w+) +\w+ +~", self.tune(pools).stdout, re.MULTILINE)
            for entry, true_peak, (peak, *lost) in zip(self.advice(pools), true_peaks, real):
                self.assertEqual(fields(entry, "evicted refused"), lost, seed)
                self.assertFalse(entry["exact"] and any(lost))
                self.assertTrue(peak <= entry["peak"] <= true_peak or entry["name"] in estimated)


def rockets(frames):
    """One a frame, and each spawns a boom when it expires."""
    return [call for frame in range(frames) for call in acquires("Rocket", 1)
            + in_hook("expiry", 2 * frame, acquires("Boom", 1)) + advance(1 / 60)]


class Hooks(TuneTest):
    POOLS = {"Rocket": {"maxCount": 100, "lifetime": "1s"},
             "Boom": {"maxCount": 30, "lifetime": "500ms"}, "Other": {"maxCount": 1}}

    def assert_predicted(self, pools, calls, losses):
        self.play(pools, calls)
        self.assertEqual([lost for _, *lost in self.play(pools, calls, 0, "real.trace")], losses)
        self.assertEqual([fields(entry, "exact evicted refused") for entry in self.advice(pools)],
                         [[True, *lost] for lost in losses])

    def test_an_expiry_hook_spawns_into_a_pool_whose_own_expiry_comes_later(self):
        self.assert_predicted(self.POOLS, rockets(600), [[0, 0], [511, 0], [0, 0]])

    def test_a_loss_makes_the_pools_that_its_hooks_reached_inexact(self):
        self.play(self.POOLS, rockets(100))
        for rocket in (10, "disabled"):
            pools = {**self.POOLS, "Rocket": {"maxCount": rocket, "lifetime": "1s"}}
            self.assertEqual([pool["exact"] for pool in self.advice(pools)], [True, False, True])
            self.assertRegex(self.tune(pools).stdout, "Not exact.*hooks.*: Boom\n")
        self.assertFalse(self.advice({"Boom": self.POOLS["Boom"]})[0]["exact"])

    def test_doubt_spreads_to_a_pool_that_shares_a_cap(self):
        self.play(self.POOLS, rockets(100) + acquires("Other", 1))
        pools = {"Rocket": {"maxCount": 10, "lifetime": "1s"},
                 "Boom": {**self.POOLS["Boom"], "groups": "g"},
                 "Other": {"maxCount": 1, "groups": "g"}, "@g": {"maxCount": 9}}
        self.assertEqual([entry["exact"] for entry in self.advice(pools)], [True] + [False] * 3)
        self.assertRegex(self.tune(pools).stdout, "share a cap.*: Other\n")

    def test_an_expiry_hook_clears_one_pool_and_extends_a_deadline_in_another(self):
        pools = {"fuse": {"maxCount": 1, "lifetime": "1s"}, "wall": {"maxCount": 1},
                 "shield": {"maxCount": 1, "lifetime": "2s", "eviction": "none"}}
        self.assert_predicted(
            pools, acquires("fuse", 1) + acquires("wall", 1) + acquires("shield", 1)
            + in_hook("expiry", 0, [("clear", "wall", 0), ("after", 2, 5)]) + advance(3)
            + acquires("wall", 1) + acquires("shield", 1), [[0, 0], [0, 0], [0, 1]])

    def test_an_instance_keeps_its_place_while_its_hook_runs(self):
        pools = {"a": {"maxCount": 2}}
        self.play(pools, acquires("a", 2) + in_hook("end", 0, acquires("a", 1)) + releases([0]))
        pool, = self.advice(pools, "--headroom=0")
        self.assertEqual(fields(pool, "peak evicted suggested"), [2, 1, 3])

    def test_an_acquire_during_a_clear_is_refused_at_any_size_and_fails_no_check(self):
        pools = {"a": {"maxCount": 2}}
        calls = acquires("a", 1) + in_hook("end", 0, acquires("a", 1)) + [("clear", "a", 0)]
        self.assert_predicted(pools, calls, [[0, 1]])
        self.assertIn("No size would allow", self.tune(pools, "--check").stderr)

    def test_a_cycle_of_acquires_stops_where_the_runtime_stops_it(self):
        calls = acquires("a", 1) + [call for life in range(1100)
                                    for call in in_hook("acquire", life, acquires("a", 1))]
        self.assert_predicted({"a": {"maxCount": 2000}}, calls, [[0, 1]])

    def test_hooks_of_any_depth_are_replayed(self):
        chain = [[("release", id_), ("life hook", 0)] for id_ in range(64, 30064)]
        self.write("a.trace", trace_of(
            [[("pool", 0, 0, "a")]] + [[("acquire", 0, id_)] for id_ in range(64, 30064)] + chain
            + [[("return",)] * 3000] * 10 + [[("acquire", 0, 64)]]))
        self.assertEqual(fields(self.advice({"a": {"maxCount": 1}})[0], "peak exact"),
                         [30000, False])

    def test_too_many_spared_lives_are_not_blamed_on_hooks(self):
        ids = range(64, 1100)
        self.write("a.trace", trace_of([[("pool", 0, 0, "a")], [("acquire", 0, i) for i in ids],
                                        [("spare", i) for i in ids]]))
        notes = self.tune({"a": {"maxCount": 2000}}).stdout
        self.assertRegex(notes, "sparing over 1,024 instances: a\n")
        self.assertNotIn("on_create", notes)

    def test_calls_from_on_create_are_not_exact(self):
        pools = {"tank": {"maxCount": 9, "prefab": "made"}, "gun": {"maxCount": 9}}
        self.play(pools, acquires("tank", 3) + in_hook("create", 0, acquires("gun", 1)))
        self.assertEqual([fields(pool, "peak exact") for pool in self.advice(pools)],
                         [[3, True], [3, False]])
        self.assertRegex(self.tune(pools).stdout, "on_create.*: gun\n")

    def test_version_1_cannot_tell_what_an_expiry_hook_did(self):
        self.write("a.trace", trace_of([[
            ("pool", 0, 10, "a"), ("pool", 1, 0, "b"), ("acquire", 1, 128), ("acquire", 0, 64),
            ("acquire", 0, 65), ("advance", 10), ("deadline", 65, 0), ("acquire", 0, 64),
            ("acquire", 0, 66), ("advance", 0), ("acquire", 0, 65)]], version=1))
        pools = {"a": {"maxCount": 2, "eviction": "none", "lifetime": "0.00001ms"},
                 "b": {"maxCount": 1}}
        self.assertEqual([fields(pool, "peak refused exact") for pool in self.advice(pools)],
                         [[3, 1, False], [1, 0, True]])
        self.assertRegex(self.tune(pools).stdout, "version 1.*: a\n")


class Restores(TuneTest):
    def test_a_game_that_rolls_back_in_every_frame_has_the_peaks_of_one_that_does_not(self):
        pools = {"shot": {"maxCount": 99, "lifetime": "500ms"}, "decal": {"maxCount": 500}}
        frame = acquires("shot", 2) + acquires("decal", 1) + advance(1 / 60)
        calls = []
        for now in range(120):
            first = max(0, now - 7)
            calls += [("restore", first, 0)] * (now > 0)
            for past in range(first, now + 1):
                calls += [("save", past, 0)] + frame
        self.assertEqual([peak for peak, *_ in self.play(pools, frame * 120)], [60, 120])
        self.play(pools, calls)
        self.assertEqual([fields(pool, "peak exact evicted suggested")
                          for pool in self.advice(pools)],
                         [[60, False, 0, 75], [120, False, 0, None]])
        self.assertIn("restored a snapshot", self.tune(pools).stdout)

    def test_another_lifetime_is_said_not_to_reach_restored_instances(self):
        pools = {"shot": {"maxCount": 99, "lifetime": "1s"}}
        frame = acquires("shot", 1) + advance(1 / 60) + [("save", 0, 0), ("restore", 0, 0)]
        self.play(pools, frame * 200)
        note = "keep the lifetime that was recorded"
        self.assertNotIn(note, self.tune(pools).stdout)
        pools["shot"]["lifetime"] = "3s"
        self.assertEqual(self.advice(pools)[0]["peak"], 60)
        self.assertIn(note, self.tune(pools).stdout)

    def test_a_saved_game_brings_its_lives_into_a_new_manager(self):
        pools = {"a": {"maxCount": 999}}
        self.play(pools, acquires("a", 100) + [("save", 0, 0), ("load", "out.bin", 0),
                                               ("restore", 0, 0)]
                  + releases(range(10)) + acquires("a", 30))
        self.assertEqual(self.advice(pools)[0]["peak"], 120)


unittest.main()
