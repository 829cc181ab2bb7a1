// Checksums and hashes. Blobs and traces use CRC-32 as in zlib and PNG.
#ifndef POOLC_CHECKSUMS_H
#define POOLC_CHECKSUMS_H

#include "base/platform.h"

// The caller holds the tables, so that no thread has to fill shared ones.
typedef struct {
    uint32_t slices[8][256];
} crc_tables;

POOLC_PRIVATE void poolc_crc_init(crc_tables *tables);

/// Continues `crc`, which is 0 at the start.
POOLC_PRIVATE uint32_t poolc_crc(const crc_tables *tables, uint32_t crc, const unsigned char *bytes,
                                 size_t size);

/// XXH64 with the seed 0, for snapshots, which games take in every frame. It is several times as
/// fast as CRC-32.
POOLC_PRIVATE uint64_t poolc_xxh64(const unsigned char *bytes, size_t size);

/// The checksum in snapshots of version 1.
POOLC_PRIVATE uint64_t poolc_version_1_hash(const unsigned char *bytes, size_t size);

/// Spreads each bit over the whole word. No two words give the same result, and 0 gives 0.
static inline uint64_t mix_bits(uint64_t bits) {
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

#endif
