#include "format/snapshot.h"

#include "base/error.h"
#include "format/checksums.h"

#include <string.h>

// Byte offsets in a pool's record. Its name and its prefab id follow, each with a zero byte, and
// then its lists. In version 1 the name starts in place of the prefab's version, and there is no
// id.
enum {
    SAVED_AT_INSTANCE_SIZE = 0,
    SAVED_AT_PREWARM_OWED = 4,
    SAVED_AT_BLOCK_COUNT = 8,
    SAVED_AT_GENERATION_COUNT = 12,
    SAVED_AT_LIVE_COUNT = 16,
    SAVED_AT_IDLE_COUNT = 20,
    SAVED_AT_QUEUED_COUNT = 24,
    SAVED_AT_HEAP_COUNT = 28,
    SAVED_AT_BYTES = 32,
    SAVED_AT_TIMED_IDLE = 33,
    SAVED_AT_VERSION = 34,
    SAVED_AT_NAME = 38
};

void poolc_snapshot_lay_out(saved_pool *pool) {
    uint64_t with_bytes = (pool->bytes != SAVED_NO_BYTES ? (uint64_t)pool->live_count : 0) +
                          (pool->bytes == SAVED_ALL_BYTES ? pool->idle_count : 0);
    uint64_t deadlines = (uint64_t)pool->queued_count + pool->heap_count;
    pool->blocks = strlen(pool->name) + 1 +
                   (pool->prefab ? SAVED_AT_NAME + strlen(pool->prefab) + 1 : SAVED_AT_VERSION);
    pool->generations = pool->blocks + (uint64_t)pool->block_count * SAVED_BLOCK_SIZE;
    pool->lives = pool->generations + (uint64_t)pool->generation_count * SAVED_GENERATION_SIZE;
    pool->idle = pool->lives + (uint64_t)pool->live_count * SAVED_LIFE_SIZE;
    pool->deadlines = pool->idle + (uint64_t)pool->idle_count * saved_idle_size(pool);
    pool->instances = pool->deadlines + deadlines * SAVED_DEADLINE_SIZE;
    pool->size = pool->instances + with_bytes * pool->instance_size;
}

void poolc_snapshot_write_pool(unsigned char *record, const saved_pool *pool) {
    write_u32(record + SAVED_AT_INSTANCE_SIZE, pool->instance_size);
    write_u32(record + SAVED_AT_PREWARM_OWED, pool->prewarm_owed);
    write_u32(record + SAVED_AT_BLOCK_COUNT, pool->block_count);
    write_u32(record + SAVED_AT_GENERATION_COUNT, pool->generation_count);
    write_u32(record + SAVED_AT_LIVE_COUNT, pool->live_count);
    write_u32(record + SAVED_AT_IDLE_COUNT, pool->idle_count);
    write_u32(record + SAVED_AT_QUEUED_COUNT, pool->queued_count);
    write_u32(record + SAVED_AT_HEAP_COUNT, pool->heap_count);
    record[SAVED_AT_BYTES] = (unsigned char)pool->bytes;
    record[SAVED_AT_TIMED_IDLE] = pool->timed_idle;
    write_u32(record + SAVED_AT_VERSION, pool->version);
    size_t name_size = strlen(pool->name) + 1;
    memcpy(record + SAVED_AT_NAME, pool->name, name_size);
    memcpy(record + SAVED_AT_NAME + name_size, pool->prefab, strlen(pool->prefab) + 1);
}

void poolc_snapshot_read_pool(saved_pool *pool, const unsigned char *record,
                              uint32_t format_version) {
    *pool = (saved_pool){.record = record,
                         .name = (const char *)record + SAVED_AT_VERSION,
                         .instance_size = read_u32(record + SAVED_AT_INSTANCE_SIZE),
                         .prewarm_owed = read_u32(record + SAVED_AT_PREWARM_OWED),
                         .block_count = read_u32(record + SAVED_AT_BLOCK_COUNT),
                         .generation_count = read_u32(record + SAVED_AT_GENERATION_COUNT),
                         .live_count = read_u32(record + SAVED_AT_LIVE_COUNT),
                         .idle_count = read_u32(record + SAVED_AT_IDLE_COUNT),
                         .queued_count = read_u32(record + SAVED_AT_QUEUED_COUNT),
                         .heap_count = read_u32(record + SAVED_AT_HEAP_COUNT),
                         .bytes = (saved_bytes)record[SAVED_AT_BYTES],
                         .timed_idle = record[SAVED_AT_TIMED_IDLE] != 0};
    if (format_version > 1) {
        pool->version = read_u32(record + SAVED_AT_VERSION);
        pool->name = (const char *)record + SAVED_AT_NAME;
        pool->prefab = strchr(pool->name, 0) + 1;
    }
    poolc_snapshot_lay_out(pool);
}

uint64_t poolc_snapshot_checksum(const unsigned char *bytes, size_t size) {
    return (read_u32(bytes + SNAPSHOT_AT_VERSION) == 1 ? poolc_version_1_hash : poolc_xxh64)(
        bytes + SNAPSHOT_AT_POOL_COUNT, size - SNAPSHOT_AT_POOL_COUNT);
}

void poolc_snapshot_finish(unsigned char *bytes, size_t size, const snapshot_view *header) {
    memcpy(bytes, SNAPSHOT_MAGIC, SNAPSHOT_AT_VERSION);
    write_u32(bytes + SNAPSHOT_AT_VERSION, SNAPSHOT_VERSION);
    write_u32(bytes + SNAPSHOT_AT_POOL_COUNT, header->pool_count);
    write_u32(bytes + SNAPSHOT_AT_RANGE_COUNT, header->range_count);
    write_u32(bytes + SNAPSHOT_AT_FRACTION, header->fraction);
    write_u64(bytes + SNAPSHOT_AT_SEED, header->seed);
    write_u64(bytes + SNAPSHOT_AT_LIMITS, header->limits);
    write_u64(bytes + SNAPSHOT_AT_NOW, header->now);
    write_u64(bytes + SNAPSHOT_AT_SEQUENCE, header->sequence);
    write_u64(bytes + SNAPSHOT_AT_LATEST_AGE, header->latest_age);
    write_u64(bytes + SNAPSHOT_AT_CHECKSUM, poolc_snapshot_checksum(bytes, size));
}

// ---- Checking ----

bool poolc_snapshot_damaged(poolc_error *error, const char *how) {
    return poolc_fail(error, POOLC_BAD_SNAPSHOT, "the snapshot is damaged: %s", how);
}

static bool check_snapshot_header(const unsigned char *bytes, size_t size, poolc_error *error) {
    size_t magic = size < SNAPSHOT_AT_VERSION ? size : SNAPSHOT_AT_VERSION;
    if (magic > 0 && memcmp(bytes, SNAPSHOT_MAGIC, magic) != 0) {
        return poolc_fail(error, POOLC_BAD_SNAPSHOT,
                          "this is not a poolc snapshot; use the bytes that poolc_save wrote");
    }
    uint32_t version = size >= SNAPSHOT_AT_CHECKSUM ? read_u32(bytes + SNAPSHOT_AT_VERSION) : 0;
    if (version > SNAPSHOT_VERSION) {
        return poolc_fail(error, POOLC_BAD_VERSION,
                          "the snapshot has format version %lu, but poolc " POOLC_VERSION
                          " reads version %d; it was saved by a later build",
                          (unsigned long)version, SNAPSHOT_VERSION);
    }
    if (size < SNAPSHOT_HEADER_SIZE || version == 0) {
        return poolc_snapshot_damaged(error, "its header is cut short or malformed");
    }
    return read_u64(bytes + SNAPSHOT_AT_CHECKSUM) == poolc_snapshot_checksum(bytes, size) ||
           poolc_snapshot_damaged(error, "its checksum does not match; it has been changed or cut "
                                         "short, or the size is not the one that poolc_save gave");
}

// The bound on instance_size keeps the record's size from overflowing.
static bool has_valid_header(const unsigned char *record, size_t available, uint32_t version) {
    size_t end = version > 1 ? SAVED_AT_NAME : SAVED_AT_VERSION;
    for (int strings = version > 1 ? 2 : 1; strings > 0; end++) {
        if (end >= available) {
            return false;
        }
        strings -= record[end] == 0;
    }
    return record[SAVED_AT_BYTES] <= SAVED_ALL_BYTES && record[SAVED_AT_TIMED_IDLE] <= 1 &&
           read_u32(record + SAVED_AT_INSTANCE_SIZE) <= UINT32_C(1) << 30;
}

// `owners` counts the blocks with a range, in all the pools so far.
static bool blocks_match_ranges(const snapshot_view *view, const saved_pool *pool,
                                uint32_t *owners) {
    uint64_t generations = 0;
    for (uint32_t number = 0; number < pool->block_count; number++) {
        size_t range = saved_range(pool, number);
        uint32_t capacity = saved_capacity(pool, number);
        if (range > view->range_count || capacity == 0 || capacity > POOLC_IMPL_BLOCK_SLOTS ||
            (range > 0 && read_u64(view->ranges + (range - 1) * SAVED_RANGE_SIZE) != ++*owners)) {
            return false;
        }
        generations += range > 0 ? capacity : 0;
    }
    return generations == pool->generation_count;
}

static const char *records_fault(const snapshot_view *view, const unsigned char *end) {
    const unsigned char *record = view->pools;
    uint32_t owners = 0;
    poolc_key previous = 0;
    for (uint32_t i = 0; i < view->pool_count; i++) {
        if (!has_valid_header(record, (size_t)(end - record), view->version)) {
            return "a pool's record is malformed";
        }
        saved_pool pool;
        poolc_snapshot_read_pool(&pool, record, view->version);
        if (pool.size > (size_t)(end - record)) {
            return "a pool's record runs past its end";
        }
        poolc_key key = poolc_key_of(pool.name);
        if (i > 0 && key <= previous) {
            return "its pools are out of order";
        }
        if (!blocks_match_ranges(view, &pool, &owners)) {
            return "a pool's blocks are malformed";
        }
        previous = key;
        record += pool.size;
    }
    for (const unsigned char *range = view->ranges; range < view->pools;
         range += SAVED_RANGE_SIZE) {
        owners -= read_u32(range) != 0;
    }
    return record == end && owners == 0 ? NULL : "it holds bytes or ids that no pool uses";
}

bool poolc_snapshot_open(snapshot_view *view, const void *snapshot, size_t size,
                         poolc_error *error) {
    const unsigned char *bytes = snapshot;
    if (!check_snapshot_header(bytes, size, error)) {
        return false;
    }
    *view = (snapshot_view){.ranges = bytes + SNAPSHOT_HEADER_SIZE,
                            .version = read_u32(bytes + SNAPSHOT_AT_VERSION),
                            .pool_count = read_u32(bytes + SNAPSHOT_AT_POOL_COUNT),
                            .range_count = read_u32(bytes + SNAPSHOT_AT_RANGE_COUNT),
                            .fraction = read_u32(bytes + SNAPSHOT_AT_FRACTION),
                            .seed = read_u64(bytes + SNAPSHOT_AT_SEED),
                            .limits = read_u64(bytes + SNAPSHOT_AT_LIMITS),
                            .now = read_u64(bytes + SNAPSHOT_AT_NOW),
                            .sequence = read_u64(bytes + SNAPSHOT_AT_SEQUENCE),
                            .latest_age = read_u64(bytes + SNAPSHOT_AT_LATEST_AGE)};
    if (view->range_count > (size - SNAPSHOT_HEADER_SIZE) / SAVED_RANGE_SIZE) {
        return poolc_snapshot_damaged(error, "it is too short for its ranges of ids");
    }
    view->pools = view->ranges + (size_t)view->range_count * SAVED_RANGE_SIZE;
    const char *fault = records_fault(view, bytes + size);
    return !fault || poolc_snapshot_damaged(error, fault);
}
