"""The specification is enough to read the frozen snapshot."""
import unittest

from cli.support import DATA, CommandTest
from formats import first_generation, limits_hash, read_blob, read_snapshot

SAMPLE = DATA / "frozen" / "snapshot-v1"
SEED = 2026
SECOND = 10 ** 9


def life(slot_id, nth_life, age, priority=0, pinned=False, **rest):
    generation = (first_generation(SEED, slot_id) + nth_life) % 2 ** 32
    return {"handle": generation << 32 | slot_id, "age": age, "priority": priority,
            "pinned": pinned, **rest}


class Version1(CommandTest):
    def setUp(self):
        super().setUp()
        self.snapshot = read_snapshot((SAMPLE / "game.snapshot").read_bytes())
        self.pools = self.snapshot.pop("pools")

    def test_the_header_and_the_ids(self):
        blob = read_blob(self.compile((SAMPLE / "pools.yaml").read_bytes()))
        self.assertEqual(self.snapshot, {
            "seed": SEED, "limits": limits_hash(blob), "now": 1333333373, "fraction": 149815170,
            "sequence": 6, "latestAge": 922 * 16, "freeRanges": {3: 6}})
        self.assertEqual(list(self.pools), ["Spark", "Bullet", "소리"])

    def test_a_pool_with_all_its_bytes_and_both_kinds_of_deadline(self):
        self.assertEqual(self.pools["Bullet"], {
            "prewarmOwed": 0, "blocks": [(2, 5)], "idle": {4: {"bytes": b"b4\0"}}, "lives": {
                1: life(129, 8, 918, pinned=True, bytes=b"b1\0",
                        deadline=3 * SECOND, sequence=1, queued=True),
                2: life(130, 8, 919, 5, bytes=b"b2\0",
                        deadline=3 * SECOND // 2, sequence=3, queued=False),
                3: life(131, 8, 920, 1, bytes=b"b3\0"),
                0: life(128, 8, 922, 2, bytes=b"b0\0",
                        deadline=3 * SECOND, sequence=0, queued=True)}})
        self.assertEqual(list(self.pools["Bullet"]["lives"]), [1, 2, 3, 0])

    def test_a_grown_pool_with_initial_and_an_idle_timeout(self):
        self.assertEqual(self.pools["Spark"], {
            "prewarmOwed": 0, "blocks": [(4, 8), (5, 8)],
            "idle": {3: {"since": SECOND}, 1: {"since": 3 * SECOND // 4}},
            "lives": {slot: life(256 + slot, 2, 911 + slot, bytes=b"s%d\0" % slot)
                      for slot in (0, 2, 4)}})
        self.assertEqual(list(self.pools["Spark"]["idle"]), [3, 1])

    def test_a_pool_that_saves_only_its_lives(self):
        self.assertEqual(self.pools["소리"], {
            "prewarmOwed": 2, "blocks": [(1, 4)], "idle": {}, "lives": {0: life(64, 8, 916)}})


class Version2(CommandTest):
    def test_it_adds_each_prefab_and_version_and_frees_the_ids_of_an_empty_block(self):
        old = read_snapshot((SAMPLE / "game.snapshot").read_bytes())
        old["pools"]["Bullet"].update(prefab="bytes", version=0)
        old["pools"]["소리"].update(prefab="lives", version=0)
        old["pools"]["Spark"].update(prefab="initial", version=7, blocks=[(4, 8), (0, 8)])
        old["freeRanges"][5] = 1
        new = read_snapshot((DATA / "frozen" / "snapshot-v2" / "game.snapshot").read_bytes())
        self.assertEqual(new, old)


unittest.main()
