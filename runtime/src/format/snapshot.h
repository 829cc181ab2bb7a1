// The snapshot's layout, and a view of one whose parts are known to lie within it. Whether its
// slots make sense is for the restore to check. docs/formats.md specifies it.
#ifndef POOLC_SNAPSHOT_H
#define POOLC_SNAPSHOT_H

#include "base/platform.h"
#include "format/bytes.h"

#define SNAPSHOT_MAGIC "\x89POOLS\r\n"

enum { SNAPSHOT_VERSION = 2 };

// Byte offsets in the header. After it come the ranges of ids, and then the pools in key order.
enum {
    SNAPSHOT_AT_VERSION = 8,
    SNAPSHOT_AT_CHECKSUM = 12,
    SNAPSHOT_AT_POOL_COUNT = 20, // The checksum covers everything from here on.
    SNAPSHOT_AT_RANGE_COUNT = 24,
    SNAPSHOT_AT_FRACTION = 28,
    SNAPSHOT_AT_SEED = 32,
    SNAPSHOT_AT_LIMITS = 40,
    SNAPSHOT_AT_NOW = 48,
    SNAPSHOT_AT_SEQUENCE = 56,
    SNAPSHOT_AT_LATEST_AGE = 64,
    SNAPSHOT_HEADER_SIZE = 72
};

// The sizes of the entries in each list. All but a range and a generation start with a 4-byte slot,
// or with a block's range.
enum {
    SAVED_RANGE_SIZE = 8, // Its block's number from 1, or 0 and its used generations.
    SAVED_BLOCK_SIZE = 5, // Its range or 0, and its capacity.
    SAVED_GENERATION_SIZE = 4,
    SAVED_LIFE_SIZE = 12,       // Its slot, and its age word.
    SAVED_IDLE_SIZE = 4,        // Its slot.
    SAVED_TIMED_IDLE_SIZE = 12, // Its slot, and when it fell idle.
    SAVED_DEADLINE_SIZE = 20    // Its slot, its time and its sequence number.
};

// Which instances' bytes a pool's record holds.
typedef enum { SAVED_NO_BYTES, SAVED_LIVE_BYTES, SAVED_ALL_BYTES } saved_bytes;

// A pool's record: first what its header says, and then where its lists are.
typedef struct {
    const unsigned char *record;
    const char *name;
    const char *prefab; // NULL in version 1.
    uint32_t version;   // The prefab's.
    uint32_t instance_size, prewarm_owed;
    uint32_t block_count, generation_count, live_count, idle_count, queued_count, heap_count;
    saved_bytes bytes;
    bool timed_idle;

    // Offsets from the start of the record.
    uint64_t blocks, generations, lives, idle, deadlines, instances, size;
    // For a restore: the record's instances, or what a migration made of them.
    const unsigned char *instance_bytes;
} saved_pool;

typedef struct {
    const unsigned char *ranges, *pools;
    uint32_t version, pool_count, range_count, fraction;
    uint64_t seed, limits, now, sequence, latest_age;
} snapshot_view;

static inline size_t saved_idle_size(const saved_pool *pool) {
    return pool->timed_idle ? SAVED_TIMED_IDLE_SIZE : SAVED_IDLE_SIZE;
}

static inline uint32_t saved_range(const saved_pool *pool, size_t block) {
    return read_u32(pool->record + pool->blocks + block * SAVED_BLOCK_SIZE);
}

static inline uint8_t saved_capacity(const saved_pool *pool, size_t block) {
    return pool->record[pool->blocks + block * SAVED_BLOCK_SIZE + 4];
}

typedef struct {
    uint32_t slot;
    uint64_t word;
} saved_life;

/// `lives` is where a record's list of lives starts.
static inline saved_life saved_life_at(const unsigned char *lives, size_t index) {
    const unsigned char *at = lives + index * SAVED_LIFE_SIZE;
    return (saved_life){read_u32(at), read_u64(at + 4)};
}

/// An entry of the list of idle slots, which starts with the one that is reused first.
static inline const unsigned char *saved_idle_at(const saved_pool *pool, size_t index) {
    return pool->record + pool->idle + index * saved_idle_size(pool);
}

/// The slots of a block whose bytes are in the record.
static inline uint64_t slots_with_bytes(const saved_pool *pool, uint64_t live, uint64_t idle) {
    return pool->bytes == SAVED_ALL_BYTES    ? live | idle
           : pool->bytes == SAVED_LIVE_BYTES ? live
                                             : 0;
}

/// Fills in the offsets from the rest.
POOLC_PRIVATE void poolc_snapshot_lay_out(saved_pool *pool);
POOLC_PRIVATE void poolc_snapshot_write_pool(unsigned char *record, const saved_pool *pool);

/// The record must be one of an open snapshot. The next one starts `size` bytes after it.
POOLC_PRIVATE void poolc_snapshot_read_pool(saved_pool *pool, const unsigned char *record,
                                            uint32_t format_version);

/// The checksum that belongs in the header, by the version that the header has.
POOLC_PRIVATE uint64_t poolc_snapshot_checksum(const unsigned char *bytes, size_t size);

/// Writes the header, once everything after it has been written.
POOLC_PRIVATE void poolc_snapshot_finish(unsigned char *bytes, size_t size,
                                         const snapshot_view *header);

/// Checks the checksum, that the records fill the snapshot exactly and are in key order, and that
/// their blocks and the ranges of ids name each other.
POOLC_PRIVATE bool poolc_snapshot_open(snapshot_view *view, const void *snapshot, size_t size,
                                       poolc_error *error);

/// Fills `error` with POOLC_BAD_SNAPSHOT, and returns false.
POOLC_PRIVATE bool poolc_snapshot_damaged(poolc_error *error, const char *how);

#endif
