"""A second reader of blobs and a second writer of traces, written from docs/formats.md alone."""
import io
import struct
import zlib

import xxhash

KINDS = ["end", "reload", "release", "victim", "pin", "unpin", "touch", "no deadline", "advance",
         "refuse", "clear", "retire", "acquire", "recycle", "deadline", "pool", "max count",
         "bytes", "lives", "expire", "cleared", "evict", "end of clear", "busy", "life hook",
         "slot hook", "return", "restore", "spare none", "spare", "flags", "evict with room"]
KIND_BYTES = {**{kind: number for number, kind in enumerate(KINDS)}, "full": 0x3E,
              "stride": 0x5E, "align": 0x7E, "label": 0x3F, "prefab bytes": 0x5F}
TRACE_MAGIC = b"\x89POOLT\r\n"
TRACE_HEADER_SIZE = 12
TRACE_ENDS = {1: b"\x00", 2: b"\xE0", 3: b"\xE0", 4: b"\xE0"}


def read_blob(blob):
    """What `poolc inspect --json` gives."""
    magic, version, checksum, *counts, size = struct.unpack_from("<8s6I", blob)
    assert (magic, checksum) == (b"\x89POOLC\r\n", zlib.crc32(blob[16:]))
    pool_size, group_size = {1: (48, 4), 2: (52, 12)}[version]
    rest = io.BytesIO(blob[32:])

    def records(count, stored_size, layout):
        return [struct.unpack(layout, rest.read(stored_size).ljust(struct.calcsize(layout), b"\0"))
                for _ in range(count)]

    pools = records(counts[0], pool_size, "<3Q5I4H")
    groups = records(counts[1], group_size, "<3I")
    memberships = records(counts[2], 4, "<I")
    strings = rest.read()
    assert len(strings) == size

    def text(offset):
        return strings[offset:strings.index(0, offset)].decode()

    def limit(most):
        return {0: "disabled", 0xFFFFFFFF: "unlimited"}.get(most, most)

    def pool(key, lifetime, idle, name, prefab, most, prewarm, first, count, eviction, rank, full):
        return {"name": text(name), "key": f"0x{key:016x}", "prefab": text(prefab),
                "maxCount": limit(most), "eviction": ["oldest", "none", "priority"][eviction],
                "prewarm": prewarm, "lifetime": lifetime / 1e9 or None,
                "idleTimeout": idle / 1e9 or None,
                "groups": [text(groups[group][0]) for group, in memberships[first:][:count]],
                "priority": rank, "expectFull": bool(full)}

    return {"formatVersion": version, "pools": [pool(*fields) for fields in pools],
            "groups": [{"name": text(name), "maxCount": limit(most), "expectFull": bool(full)}
                       for name, most, full in groups if most]}


def encode(value):
    if isinstance(value, str):
        return value.encode() + b"\0"
    return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + encode(value >> 7)


def trace_of(chunks, end=True, version=4):
    """A chunk is a list of records, and a record is (kind, numbers and name...) or raw bytes."""
    trace, checksum, encoded = bytearray(TRACE_MAGIC + struct.pack("<I", version)), 0, {}
    for chunk in chunks + [[TRACE_ENDS[version]]] * end:
        if id(chunk) not in encoded:
            encoded[id(chunk)] = b"".join(
                record if isinstance(record, bytes)
                else bytes([KIND_BYTES[record[0]]]) + b"".join(map(encode, record[1:]))
                for record in chunk)
        records = encoded[id(chunk)]
        checksum = zlib.crc32(records, checksum)
        trace += struct.pack("<HHI", len(records), len(records) ^ 0xFFFF, checksum) + records
    return bytes(trace)


# ---- The snapshot ----

WORD = 2 ** 64 - 1


def mix(word):
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9 & WORD
    word = (word ^ word >> 27) * 0x94D049BB133111EB & WORD
    return word ^ word >> 31


def fnv_1a(text):
    key = 0xCBF29CE484222325
    for byte in text.encode():
        key = (key ^ byte) * 0x100000001B3 & WORD
    return key


def version_1_checksum(data):
    lanes = [1, 2, 3, 4, 5, 6, 7, 8]
    for index, (word,) in enumerate(struct.iter_unpack("<Q", data + bytes(64 - len(data) % 64))):
        product = (lanes[index % 8] ^ word) * 0x9E3779B97F4A7C15 & WORD
        lanes[index % 8] = (product << 29 | product >> 35) & WORD
    checksum = len(data)
    for lane in lanes:
        checksum = mix(checksum ^ lane)
    return checksum


def first_generation(seed, slot_id):
    return mix(mix(seed) + slot_id & WORD) >> 32


def limits_hash(blob):
    """For a blob as read_blob gives it, loaded without POOLC_LIFT_LIMITS."""
    caps = {group["name"]: group["maxCount"] for group in blob["groups"]
            if group["maxCount"] != "unlimited"}
    result = 0
    for pool in sorted(blob["pools"], key=lambda pool: fnv_1a(pool["name"])):
        if pool["maxCount"] != "disabled":
            most = 0xFFFFFFFF if pool["maxCount"] == "unlimited" else pool["maxCount"]
            eviction = ["oldest", "none", "priority"].index(pool["eviction"])
            cap = sum(fnv_1a(name) + caps[name] for name in pool["groups"] if name in caps)
            for word in (fnv_1a(pool["name"]), most << 32 | pool["prewarm"],
                         eviction << 32 | pool["priority"], cap & WORD):
                result = mix(result ^ word)
    return result


def read_entries(rest, count, layout):
    return list(struct.iter_unpack(layout, rest.read(count * struct.calcsize(layout))))


def read_text(rest):
    return b"".join(iter(lambda: rest.read(1), b"\0")).decode()


def read_saved_pool(rest, version):
    size, owed, block_count, slot_count, live_count, idle_count, queued, others, kind, timed = (
        struct.unpack("<8I2B", rest.read(34)))
    added = {"version": read_entries(rest, 1, "<I")[0][0]} if version > 1 else {}
    name = read_text(rest)
    added |= {"prefab": read_text(rest)} if version > 1 else {}
    blocks = read_entries(rest, block_count, "<IB")
    ids = {64 * number + place: 64 * id_range + place
           for number, (id_range, capacity) in enumerate(blocks) if id_range
           for place in range(capacity)}
    assert len(ids) == slot_count
    handles = {slot: generation << 32 | ids[slot]
               for slot, (generation,) in zip(ids, read_entries(rest, slot_count, "<I"))}
    lives = {slot: {"handle": handles[slot], "age": word >> 4, "pinned": bool(word & 8),
                    "priority": word & 7} for slot, word in read_entries(rest, live_count, "<IQ")}
    idle = {slot: {"since": since[0]} if timed else {}
            for slot, *since in read_entries(rest, idle_count, "<IQ" if timed else "<I")}
    for index, (slot, time, sequence) in enumerate(read_entries(rest, queued + others, "<IQQ")):
        lives[slot].update(deadline=time, sequence=sequence, queued=index < queued)
    for slot, instance in sorted([{}, lives, {**lives, **idle}][kind].items()):
        instance["bytes"] = rest.read(size)
    return {"name": name, "prewarmOwed": owed, "blocks": blocks, "lives": lives, "idle": idle,
            **added}


def read_snapshot(snapshot):
    """Each pool has its live slots from the oldest, and its idle ones from the latest."""
    rest = io.BytesIO(snapshot)
    magic, version, checksum, pool_count, range_count, fraction, *numbers = struct.unpack(
        "<8sIQ3I5Q", rest.read(72))
    expected = {1: version_1_checksum, 2: xxhash.xxh64_intdigest}[version](snapshot[20:])
    assert (magic, checksum) == (b"\x89POOLS\r\n", expected)
    ranges = dict(enumerate(read_entries(rest, range_count, "<II"), 1))
    pools = [read_saved_pool(rest, version) for _ in range(pool_count)]
    assert not rest.read() and pools == sorted(pools, key=lambda pool: fnv_1a(pool["name"]))
    owned = [id_range for pool in pools for id_range, _ in pool["blocks"] if id_range]
    assert [ranges.pop(id_range) for id_range in owned] == [(n + 1, 0) for n in range(len(owned))]
    assert all(owner == 0 for owner, _ in ranges.values())
    return {**dict(zip(["seed", "limits", "now", "sequence", "latestAge"], numbers)),
            "fraction": fraction, "pools": {pool.pop("name"): pool for pool in pools},
            "freeRanges": {id_range: used for id_range, (_, used) in ranges.items()}}
