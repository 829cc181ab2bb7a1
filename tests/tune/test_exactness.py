"""The predicted losses equal those of a real run that makes the same requests."""
import random
import unittest

from recording import TuneTest

KINDS = {f"{policy}{index}": {"eviction": policy, **keys}
         for policy in ("oldest", "none", "priority")
         for index, keys in enumerate([{}, {"lifetime": "700ms"}, {"groups": "level"}])}


def random_calls(rng):
    calls, made = [], 0
    for _ in range(6000):
        recent = max(0, made - 1 - int(rng.expovariate(1 / 60)))
        call = rng.choices([
            ("acquire", rng.choice(list(KINDS)), rng.randrange(8)),
            ("release", recent, rng.randrange(2)),
            ("touch", recent, 0),
            ("pin", recent, rng.randrange(2)),
            ("after", recent, rng.choice([0, 1 / 3, 0.1, 2, "inf"])),
            ("advance", 0, rng.choice([0, 1 / 60, 0.1, 1 / 3])),
            ("clear", rng.choice(list(KINDS)), 0),
            ("group", "level", 0),
        ], [400, 300, 60, 80, 80, 40, 4, 2])[0]
        made += call[0] == "acquire"
        calls.append(call)
    return calls


def sized(rng):
    return {name: {"maxCount": rng.choice([1, 2, 3, 5, 8, 13, 30, 100]), **keys}
            for name, keys in KINDS.items()}


def losses(advice):
    return [[pool["evicted"], pool["refused"]] for pool in advice]


class Exactness(TuneTest):
    def test_a_lifted_recording_predicts_the_losses_at_any_size(self):
        seen = []
        for seed in range(6):
            rng = random.Random(seed)
            calls = random_calls(rng)
            peaks = [peak for peak, *_ in self.play(sized(rng), calls)]
            for _ in range(4):
                pools = sized(rng)
                real = [lost for _, *lost in self.play(pools, calls, 0, "real.trace")]
                advice = self.advice(pools)
                self.assertEqual(losses(advice), real, f"seed {seed}")
                self.assertEqual([pool["peak"] for pool in advice], peaks)
                self.assertTrue(all(pool["exact"] for pool in advice))
                seen += real
        self.assertTrue([0, 0] in seen and any(evicted and refused for evicted, refused in seen))

    def test_a_capped_recording_repeats_its_own_losses_and_bounds_the_peak_from_below(self):
        for seed in range(6):
            rng = random.Random(seed)
            calls, pools = random_calls(rng), sized(rng)
            true_peaks = [peak for peak, *_ in self.play(pools, calls)]
            real = self.play(pools, calls, 0)
            for pool, true_peak, (peak, *lost) in zip(self.advice(pools), true_peaks, real):
                self.assertEqual(losses([pool]), [lost])
                self.assertEqual(pool["exact"], lost == [0, 0])
                self.assertTrue(peak <= pool["peak"] <= true_peak)


unittest.main()
