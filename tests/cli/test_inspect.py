"""inspect, and the way back from a blob to a pool file."""
import json
import random
import unittest
import zlib

from cli.support import ONE_POOL, CommandTest, key_of, pool_with

PIECES = ["a", "Z", "0", "020", "1e3", "null", "~", "true", "<<", "---", "...", "- ", ": ", " #",
          " //", ",", "，", "'", '"', "\\", "\\n", "%s", "*", "&", "!", "|", ">", "?", "@", "`", "[",
          "]", "{", "}", "  ", "적", "火", "🔥", "e\u0301", "a\u00a0b", "a\ufeffb", "a\u202eb", "=",
          "\ufffd", "\\ud83d\\udd25", "\\x64", "\\_",
          "long " * 12, "none", "、", "a\u3000#", "/*", "//", " prewarm 5", " name="]


def random_pools(seed):
    chance = random.Random(seed)

    def text():
        return "".join(chance.choices(PIECES, k=chance.randint(1, 4))).strip(" ") or "blank"

    def time():
        return chance.choice([None, 30, chance.randint(10**5, 10**14) / 10**9])

    for name in dict.fromkeys(text() for _ in range(400)):
        most = chance.choice([1, 20, 2**24, "unlimited", "disabled"])
        yield {"name": name, "prefab": text(), "maxCount": most,
               "eviction": chance.choice(["oldest", "none", "priority"]),
               "prewarm": chance.randint(0, {"unlimited": 99, "disabled": 0}.get(most, most)),
               "lifetime": time(), "idleTimeout": time(),
               "priority": chance.randint(0, 7), "expectFull": chance.random() < 0.5,
               "groups": list(dict.fromkeys(text() for _ in range(chance.randint(0, 3))))}


def as_written(pool):
    return {**pool, **{key: f"{pool[key]}s" if pool[key] else "never"
                       for key in ("lifetime", "idleTimeout")}}


class Inspect(CommandTest):
    def test_awkward_pools_survive_json_and_yaml(self):
        for seed in range(5):
            with self.subTest(seed=seed):
                pools = list(random_pools(seed))
                text = json.dumps({"pools": list(map(as_written, pools))},
                                  ensure_ascii=seed % 2)
                self.assertEqual(self.pools(text), [
                    {**pool, "key": f"0x{key_of(pool['name']):016x}"} for pool in pools])
                blob = self.read("out.bin")
                self.assertEqual(self.compile(self.poolc("inspect", "out.bin", "--yaml").stdout),
                                 blob)

    def test_a_blob_with_no_pools(self):
        self.compile("pools: []")
        self.assertEqual(json.loads(self.poolc("inspect", "--json", "out.bin").stdout),
                         {"formatVersion": 2, "pools": [], "groups": []})
        self.assertEqual(self.poolc("inspect", "--yaml", "out.bin").stdout, "pools: []\n")

    def test_the_table_lines_up_after_wide_names(self):
        self.compile(pool_with(name="적기火花", groups="[a, b]") + "---\n"
                     + pool_with(maxCount="unlimited", lifetime="500ms"))
        self.assertEqual(self.poolc("inspect", "out.bin").stdout.splitlines(), [
            "name      prefab   maxCount  eviction  prewarm  lifetime  idleTimeout  groups",
            "적기火花  a              20  oldest          0  never     never        a, b",
            "A         a       unlimited  oldest          0  0.5s      never"])

    def assert_bad_blob(self, blob, cause):
        result = self.poolc("inspect", self.write("bad.bin", blob), "--json", code=1)
        self.assertEqual(result.stdout, "")
        self.assertRegex(result.stderr, "^bad.bin: error: .*" + cause)

    def test_what_is_not_a_whole_blob(self):
        blob = self.compile(ONE_POOL)
        for bad, cause in ((ONE_POOL, "not a poolc blob"), (b"", "truncated"),
                           (blob[:-1], "truncated"), (blob + b"\0", "follow its end"),
                           (blob[:-2] + b"b\0", "checksum")):
            self.assert_bad_blob(bad, cause)

    def test_text_that_no_pool_file_could_hold_is_refused_despite_its_checksum(self):
        blob = self.compile(pool_with(name="One", prefab="pppp", groups="gggg") + "---\n"
                            + pool_with(name="Two"))

        def altered(*changes):
            body = blob[16:]
            for old, new in changes:
                body = body.replace(old, new)
            return blob[:12] + zlib.crc32(body).to_bytes(4, "little") + body

        for text in (b"\xff\xff..", b"\xc0\xaf..", b"\xed\xa0\x80.", b"\xf4\x90\x80\x80"):
            self.assert_bad_blob(altered((b"pppp", text)), "not UTF-8")
        self.assert_bad_blob(altered((b"gggg", b"\xc2\x9b2J")), "control character")

    def test_a_pool_that_is_in_one_group_twice_is_refused_as_a_load_refuses_it(self):
        blob = self.compile(pool_with(groups="[g, h]"))
        at = blob.rindex(b"\0\0\0\0\1\0\0\0")  # The two memberships.
        body = blob[16:at] + b"\1" + blob[at + 1:]
        self.assert_bad_blob(blob[:12] + zlib.crc32(body).to_bytes(4, "little") + body, "twice")


if __name__ == "__main__":
    unittest.main()
