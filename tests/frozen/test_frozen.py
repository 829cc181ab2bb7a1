"""Files saved by each format version give the same values in every later release."""
import json
import unittest

from cli.support import DATA, CommandTest
from formats import read_blob

V1 = DATA / "frozen" / "v1"


def table(keys, *rows):
    return [dict(zip(keys.split(), row)) for row in rows]


V1_POOLS = table(
    "name key prefab maxCount eviction prewarm lifetime idleTimeout groups",
    ("Bullet", "0x66e9ea3562430819", "bullets/player", 2, "oldest", 2, 2.5, None,
     ["level", "bullets"]),
    ("Spark", "0x02f9e3f12431edaa", "1001", 3, "priority", 1, None, 0.5, ["level"]),
    ("Coin", "0x3668f19d1adc44ec", "아이템/동전", 1, "none", 0, None, None, []),
    ("Tile", "0x48de9afb300c4089", "tile", "unlimited", "oldest", 4, None, None, []),
    ("Rain", "0x984afe2bd363c533", "rain", "disabled", "oldest", 0, None, None, []))


class Version1(CommandTest):
    def test_the_pool_file(self):
        text = (V1 / "pools.yaml").read_bytes()
        self.assertEqual(self.pools(text), V1_POOLS)
        self.assertEqual(self.column("maxCount", text, "--profile", "mobile"),
                         [1, 3, 1, "disabled", "disabled"])

    def test_the_blob(self):
        self.assertEqual(json.loads(self.poolc("inspect", V1 / "pools.bin", "--json").stdout),
                         {"formatVersion": 1, "pools": V1_POOLS})

    def test_the_specification_is_enough_to_read_the_blob(self):
        self.assertEqual(read_blob((V1 / "pools.bin").read_bytes()), V1_POOLS)

    def test_the_trace_which_has_every_kind_of_record(self):
        result = self.poolc("tune", V1 / "pools.yaml", "--trace", V1 / "play.trace", "--json")
        self.assertNotIn("cut short", result.stderr)
        self.assertEqual(json.loads(result.stdout)["pools"], table(
            "name maxCount peak exact evicted refused suggested",
            ("Bullet", 2, 3, False, 1, 0, 4),
            ("Spark", 3, 3, True, 0, 0, 4),
            ("Coin", 1, 2, False, 0, 1, 3),
            ("Tile", "unlimited", 2, True, 0, 0, 3),
            ("Rain", "disabled", 0, True, 0, 0, None)))


unittest.main()
