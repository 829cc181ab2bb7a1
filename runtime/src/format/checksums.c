#include "format/checksums.h"

#include "format/bytes.h"

void poolc_crc_init(crc_tables *tables) {
    // A CRC is linear, so only the entries for single bits need the polynomial.
    uint32_t remainder = 1;
    for (int slice = 0; slice < 8; slice++) {
        uint32_t *table = tables->slices[slice];
        table[0] = 0;
        for (uint32_t bit = 128; bit > 0; bit /= 2) {
            remainder = remainder >> 1 ^ (remainder & 1 ? 0xEDB88320u : 0);
            for (uint32_t rest = 0; rest < 256; rest += 2 * bit) {
                table[rest + bit] = table[rest] ^ remainder;
            }
        }
    }
}

uint32_t poolc_crc(const crc_tables *tables, uint32_t crc, const unsigned char *bytes,
                   size_t size) {
    const uint32_t(*t)[256] = tables->slices;
    crc = ~crc;
    for (; size >= 8; bytes += 8, size -= 8) {
        crc ^= read_u32(bytes);
        crc = t[3][bytes[4]] ^ t[2][bytes[5]] ^ t[1][bytes[6]] ^ t[0][bytes[7]] ^ t[7][crc & 255] ^
              t[6][crc >> 8 & 255] ^ t[5][crc >> 16 & 255] ^ t[4][crc >> 24];
    }
    for (; size > 0; bytes++, size--) {
        crc = crc >> 8 ^ t[0][(crc ^ *bytes) & 255];
    }
    return ~crc;
}

// ---- XXH64, from its specification ----

#define PRIME_1 UINT64_C(0x9E3779B185EBCA87)
#define PRIME_2 UINT64_C(0xC2B2AE3D27D4EB4F)
#define PRIME_3 UINT64_C(0x165667B19E3779F9)
#define PRIME_4 UINT64_C(0x85EBCA77C2B2AE63)
#define PRIME_5 UINT64_C(0x27D4EB2F165667C5)

static inline uint64_t rotate_left(uint64_t bits, int count) {
    return bits << count | bits >> (64 - count);
}

static inline uint64_t xxh_round(uint64_t lane, uint64_t word) {
    return rotate_left(lane + word * PRIME_2, 31) * PRIME_1;
}

// `size` is a multiple of 32.
static uint64_t xxh_stripes(const unsigned char *bytes, size_t size) {
    uint64_t lanes[4] = {PRIME_1 + PRIME_2, PRIME_2, 0, 0 - PRIME_1};
    for (; size > 0; bytes += 32, size -= 32) {
        lanes[0] = xxh_round(lanes[0], read_u64(bytes));
        lanes[1] = xxh_round(lanes[1], read_u64(bytes + 8));
        lanes[2] = xxh_round(lanes[2], read_u64(bytes + 16));
        lanes[3] = xxh_round(lanes[3], read_u64(bytes + 24));
    }
    uint64_t hash = rotate_left(lanes[0], 1) + rotate_left(lanes[1], 7) +
                    rotate_left(lanes[2], 12) + rotate_left(lanes[3], 18);
    for (int lane = 0; lane < 4; lane++) {
        hash = (hash ^ xxh_round(0, lanes[lane])) * PRIME_1 + PRIME_4;
    }
    return hash;
}

uint64_t poolc_xxh64(const unsigned char *bytes, size_t size) {
    size_t at = size - size % 32;
    uint64_t hash = (at > 0 ? xxh_stripes(bytes, at) : PRIME_5) + size;
    for (; size - at >= 8; at += 8) {
        hash = rotate_left(hash ^ xxh_round(0, read_u64(bytes + at)), 27) * PRIME_1 + PRIME_4;
    }
    for (; size - at >= 4; at += 4) {
        hash = rotate_left(hash ^ read_u32(bytes + at) * PRIME_1, 23) * PRIME_2 + PRIME_3;
    }
    for (; at < size; at++) {
        hash = rotate_left(hash ^ bytes[at] * PRIME_5, 11) * PRIME_1;
    }
    hash = (hash ^ hash >> 33) * PRIME_2;
    hash = (hash ^ hash >> 29) * PRIME_3;
    return hash ^ hash >> 32;
}

// ---- The checksum of version 1 ----

uint64_t poolc_version_1_hash(const unsigned char *bytes, size_t size) {
    uint64_t lanes[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    unsigned char last[64] = {0};
    size_t whole = size - size % sizeof last;
    memcpy(last, bytes + whole, size - whole);
    for (size_t at = 0; at < whole + sizeof last; at += 8) {
        uint64_t word = read_u64(at < whole ? bytes + at : last + (at - whole));
        lanes[at / 8 % 8] =
            rotate_left((lanes[at / 8 % 8] ^ word) * UINT64_C(0x9E3779B97F4A7C15), 29);
    }
    uint64_t hash = size;
    for (int lane = 0; lane < 8; lane++) {
        hash = mix_bits(hash ^ lanes[lane]);
    }
    return hash;
}
