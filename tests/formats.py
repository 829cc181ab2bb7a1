"""A second reader of blobs and a second writer of traces, written from docs/formats.md alone."""
import struct
import zlib

KINDS = ["end", "reload", "release", "shrink", "pin", "unpin", "touch", "no deadline", "advance",
         "refuse", "clear", "retire", "acquire", "recycle", "deadline", "pool"]
TRACE_HEADER = b"\x89POOLT\r\n" + struct.pack("<I", 1)


def read_blob(blob):
    """The pools, as `poolc inspect --json` gives them."""
    magic, version, checksum, pools, groups, memberships, size = struct.unpack_from("<8s6I", blob)
    assert (magic, version, checksum) == (b"\x89POOLC\r\n", 1, zlib.crc32(blob[16:]))
    numbers = struct.unpack_from(f"<{groups + memberships}I", blob, 32 + 48 * pools)
    strings = blob[32 + 48 * pools + 4 * len(numbers):]
    assert len(strings) == size

    def text(offset):
        return strings[offset:strings.index(0, offset)].decode()

    def pool(key, lifetime, idle, name, prefab, most, prewarm, first, count, eviction):
        return {"name": text(name), "key": f"0x{key:016x}", "prefab": text(prefab),
                "maxCount": {0: "disabled", 0xFFFFFFFF: "unlimited"}.get(most, most),
                "eviction": ["oldest", "none", "priority"][eviction], "prewarm": prewarm,
                "lifetime": lifetime / 1e9 or None, "idleTimeout": idle / 1e9 or None,
                "groups": [text(numbers[group]) for group in numbers[groups + first:][:count]]}

    return [pool(*fields) for fields in struct.iter_unpack("<3Q5I2H", blob[32:32 + 48 * pools])]


def encode(value):
    if isinstance(value, str):
        return value.encode() + b"\0"
    return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + encode(value >> 7)


def trace_of(chunks, end=True):
    """A chunk is a list of records, and a record is (kind, numbers and name...) or raw bytes."""
    trace, checksum, encoded = bytearray(TRACE_HEADER), 0, {}
    for chunk in chunks + [[("end",)]] * end:
        if id(chunk) not in encoded:
            encoded[id(chunk)] = b"".join(
                record if isinstance(record, bytes)
                else bytes([KINDS.index(record[0])]) + b"".join(map(encode, record[1:]))
                for record in chunk)
        records = encoded[id(chunk)]
        checksum = zlib.crc32(records, checksum)
        trace += struct.pack("<HHI", len(records), len(records) ^ 0xFFFF, checksum) + records
    return bytes(trace)
