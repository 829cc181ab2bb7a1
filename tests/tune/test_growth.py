"""A leak is told from a small pool, and a harmless game is not called a leak."""
import random
import unittest

from formats import trace_of
from recording import TuneTest, acquires, advance, fields, releases

POOLS = {"a": {"maxCount": 50}}


class Game:
    """One pool, in steps of half a second. `step` makes each step's spawns and releases."""

    def __init__(self, step, seconds=120, clock=True):
        self.rng, self.calls, self.count, self.due, self.kept = random.Random(1), [], 0, {}, []
        self.steps = 2 * seconds
        for self.now in range(self.steps):
            step(self)
            self.calls += releases(self.due.pop(self.now, [])) + advance(0.5) * clock

    def spawn(self, lasts=None, count=1):
        """With no length in steps, it is kept."""
        for _ in range(count):
            (self.kept if lasts is None else self.due.setdefault(self.now + lasts, [])).append(
                self.count)
            self.calls += acquires("a", 1)
            self.count += 1

    def kill_one(self):
        self.calls += releases([self.kept.pop(self.rng.randrange(len(self.kept)))])


def forgets_one_in_ten(game):
    for _ in range(2):
        game.spawn(None if game.count % 10 == 9 else 3)


def leaks_beside_a_level(game):
    game.spawn(count=300 * (game.now == 0))
    forgets_one_in_ten(game)


def leaks_in_bursts(game):
    game.spawn(2)
    game.spawn(count=8 * (game.now % 30 == 29))


def makes_its_items_at_the_start(game):
    game.spawn(count=50 * (game.now < 4))
    if game.now % 3 == 0:
        game.kill_one()


def fills_to_a_steady_number(game):
    game.spawn(140, 2)


def fills_slowly_and_stops(game):
    game.spawn(None if game.now < 150 else 1)


def gets_harder(game):
    game.spawn(game.rng.randrange(4, 30), 1 + game.now // 20)


def replaces_the_units_of_an_army(game):
    game.spawn(count=200 if game.now == 0 else 2)
    game.kill_one()
    game.kill_one()


def ends_with_a_burst(game):
    game.spawn(3)
    game.spawn(count=100 * (game.now > game.steps - 5))


def gives_every_life_a_long_deadline(game):
    game.spawn(2)
    game.spawn()
    game.calls.append(("after", game.count - 1, 999))


def clears_each_level(game):
    forgets_one_in_ten(game)
    game.calls += [("clear", "a", 0)] * (game.now % 80 == 79)


def rolls_back(step):
    def with_rollback(game):
        step(game)
        game.calls.append(("save", 0, 0))
        game.spawn(1, count=10)
        game.calls.append(("restore", 0, 0))
    return with_rollback


HARMLESS = [makes_its_items_at_the_start, fills_to_a_steady_number, fills_slowly_and_stops,
            gets_harder, replaces_the_units_of_an_army, ends_with_a_burst,
            gives_every_life_a_long_deadline, clears_each_level]
LEAKS = [forgets_one_in_ten, leaks_beside_a_level, leaks_in_bursts]


class Growth(TuneTest):
    def grows(self, game, pools=POOLS):
        self.play(pools, game.calls)
        return self.advice(pools)[0]["growing"]

    def test_leaks_are_found_and_harmless_games_are_not(self):
        for step in LEAKS + HARMLESS:
            with self.subTest(step.__name__):
                self.assertEqual(self.grows(Game(step)), step in LEAKS)
                self.assertEqual(self.grows(Game(rolls_back(step))), step in LEAKS)

    def test_without_a_clock_calls_stand_in_for_time_and_most_lives_must_end(self):
        for step in [forgets_one_in_ten] + HARMLESS:
            with self.subTest(step.__name__):
                self.assertEqual(self.grows(Game(step, clock=False)), step in LEAKS)
        builds_a_world = Game(lambda game: (game.spawn(count=2), game.spawn(1)), clock=False)
        self.assertFalse(self.grows(builds_a_world))

    def test_it_takes_30_seconds_and_over_half_of_a_trace(self):
        def leaks_fast(game):
            game.spawn(1)
            game.spawn()
        self.assertFalse(self.grows(Game(leaks_fast, 29)))
        game = Game(leaks_fast, 30)
        self.assertTrue(self.grows(game))
        for seconds in 29, 31:
            self.play(POOLS, game.calls + [("clear", "a", 0)] + advance(seconds))
            self.assertEqual(self.advice(POOLS)[0]["growing"], seconds == 29)

    def test_one_trace_is_enough_in_any_order(self):
        self.play(POOLS, Game(forgets_one_in_ten).calls)
        self.play(POOLS, Game(gets_harder, 300).calls, trace="b.trace")
        for first, second in ("a.trace", "b.trace"), ("b.trace", "a.trace"):
            self.assertTrue(self.advice(POOLS, second, trace=first)[0]["growing"])

    def test_it_gets_no_suggestion_at_any_size_and_a_note(self):
        self.play(POOLS, Game(forgets_one_in_ten).calls)
        for size in 8, 999, "unlimited":
            pools = {"a": {"maxCount": size}}
            self.assertEqual(self.row(pools, "a")[1:], ["-", "keeps growing"])
            self.assertIn("a keeps growing: 53 of its 480 lives were never ended",
                          self.tune(pools).stdout)

    def test_its_cap_keeps_growing_too(self):
        pools = {"a": {"maxCount": "unlimited", "groups": "g"}, "@g": {"maxCount": 20}}
        self.play(pools, Game(forgets_one_in_ten).calls)
        self.assertEqual(self.row(pools, "g")[1:], ["-", "keeps growing"])
        self.assertRegex(self.tune(pools, "--check", code=1).stderr, "group 'g' .*look for a leak")

    def test_a_pool_that_ends_nothing_does_not_hide_under_a_cap(self):
        pools = {"a": {"maxCount": "unlimited", "groups": "g"}, "b": {"maxCount": 1, "groups": "g"},
                 "@g": {"maxCount": 20}}
        self.play(pools, Game(Game.spawn).calls + acquires("b", 1) + releases([240]))
        self.assertEqual([entry["growing"] for entry in self.advice(pools)], [True, False, True])
        pools["@g"]["expectFull"] = True
        self.assertFalse(any(entry["growing"] for entry in self.advice(pools)))

    def test_the_check_warns_and_fails_only_for_losses(self):
        self.play(POOLS, Game(forgets_one_in_ten).calls)
        self.assertIn("warning: a keeps growing",
                      self.tune({"a": {"maxCount": 999}}, "--check").stderr)
        said = self.tune({"a": {"maxCount": 8}}, "--check", code=1).stderr
        self.assertRegex(said, "error: pool 'a' would lose .* look for a leak")
        self.assertNotIn("raise", said)

    def test_expectfull_a_lifetime_or_eviction_alone_explain_it(self):
        self.play(POOLS, Game(forgets_one_in_ten).calls)
        for keys in {"expectFull": True}, {"lifetime": "5s"}:
            self.assertFalse(self.advice({"a": {"maxCount": 50, **keys}})[0]["growing"])
        self.play(POOLS, Game(Game.spawn).calls)
        self.assertEqual(self.row(POOLS, "a")[2], "lives by eviction")
        self.assertEqual(self.row({"a": {"maxCount": 50, "eviction": "none"}}, "a")[2],
                         "keeps growing")

    def test_older_traces_are_judged_too(self):
        seconds = [[("acquire", 0, 64), ("release", 64), ("acquire", 0, 65 + second),
                    ("advance", 10**9)] for second in range(60)]
        for version in 1, 2, 3:
            self.write("a.trace", trace_of([[("pool", 0, 0, "a")]] + seconds, version=version))
            self.assertEqual(fields(self.advice(POOLS)[0], "growing suggested"), [True, None])


unittest.main()
