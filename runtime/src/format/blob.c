#include "format/blob.h"

#include "base/error.h"
#include "format/bytes.h"
#include "format/checksums.h"

#include <string.h>

// By version. The last row is RECORD_SIZE and GROUP_SIZE.
static const struct {
    size_t pool, group;
} record_sizes[BLOB_VERSION + 1] = {[1] = {48, 4}, [2] = {52, 12}};

// FNV-1a, 64 bits.
poolc_key poolc_key_of(const char *name) {
    uint64_t hash = UINT64_C(0xCBF29CE484222325);
    for (const char *at = name; at && *at; at++) {
        hash = (hash ^ (unsigned char)*at) * UINT64_C(0x100000001B3);
    }
    return hash;
}

bool poolc_blob_damaged(poolc_error *error, const char *how) {
    return poolc_fail(error, POOLC_BAD_BLOB, "the blob is damaged: %s; compile it again", how);
}

bool poolc_blob_header(blob_view *view, const unsigned char *bytes, size_t available,
                       poolc_error *error) {
    *view = (blob_view){.bytes = bytes};
    if (!bytes && available > 0) {
        return poolc_fail(error, POOLC_BAD_ARGUMENT, "the blob is NULL");
    }
    size_t magic = available < BLOB_AT_VERSION ? available : BLOB_AT_VERSION;
    if (magic > 0 && memcmp(bytes, BLOB_MAGIC, magic) != 0) {
        return poolc_fail(error, POOLC_BAD_BLOB,
                          "this is not a poolc blob; use the file that 'poolc compile' writes");
    }
    view->version = available >= BLOB_AT_CHECKSUM ? read_u32(bytes + BLOB_AT_VERSION) : 0;
    if (view->version > BLOB_VERSION) {
        return poolc_fail(
            error, POOLC_BAD_VERSION,
            "the blob has format version %lu, but poolc " POOLC_VERSION
            " reads versions up to %d; upgrade poolc here, or compile the blob again with "
            "the matching compiler",
            (unsigned long)view->version, BLOB_VERSION);
    }
    if (available < BLOB_HEADER_SIZE) {
        return poolc_blob_damaged(error, "it is truncated within its header");
    }
    uint64_t pools = view->pool_count = read_u32(bytes + BLOB_AT_POOL_COUNT);
    uint64_t groups = view->group_count = read_u32(bytes + BLOB_AT_GROUP_COUNT);
    uint64_t memberships = view->membership_count = read_u32(bytes + BLOB_AT_MEMBERSHIP_COUNT);
    uint64_t strings = read_u32(bytes + BLOB_AT_STRINGS_SIZE);
    view->groups_at = BLOB_HEADER_SIZE + pools * record_sizes[view->version].pool;
    view->memberships_at = view->groups_at + groups * record_sizes[view->version].group;
    view->strings_at = view->memberships_at + memberships * 4;
    view->size = view->strings_at + strings;
    return (view->version > 0 && pools <= BLOB_MOST_POOLS &&
            memberships <= pools * BLOB_MOST_GROUPS_A_POOL && groups <= memberships &&
            strings <=
                (pools + groups) * (BLOB_LONGEST_NAME + 1) + pools * (BLOB_LONGEST_PREFAB + 1)) ||
           poolc_blob_damaged(error, "a number in its header is out of range");
}

uint32_t poolc_blob_checksum(const unsigned char *bytes, size_t size) {
    crc_tables tables;
    poolc_crc_init(&tables);
    return poolc_crc(&tables, 0, bytes + BLOB_AT_POOL_COUNT, size - BLOB_AT_POOL_COUNT);
}

// ---- Records. A field is 0 if the blob's version does not have it. ----

static const unsigned char *pool_record(const blob_view *view, uint32_t pool) {
    return view->bytes + BLOB_HEADER_SIZE + pool * record_sizes[view->version].pool;
}

static uint32_t short_field(const blob_view *view, uint32_t pool, size_t offset) {
    return offset < record_sizes[view->version].pool ? read_u16(pool_record(view, pool) + offset)
                                                     : 0;
}

static uint32_t group_field(const blob_view *view, uint32_t group, size_t offset) {
    size_t size = record_sizes[view->version].group;
    return offset < size ? read_u32(view->bytes + view->groups_at + group * size + offset) : 0;
}

static const char *string_at(const blob_view *view, uint32_t offset) {
    return (const char *)view->bytes + view->strings_at + offset;
}

poolc_definition poolc_blob_pool(const blob_view *view, uint32_t pool) {
    const unsigned char *record = pool_record(view, pool);
    return (poolc_definition){
        .name = string_at(view, read_u32(record + RECORD_AT_NAME)),
        .prefab = string_at(view, read_u32(record + RECORD_AT_PREFAB)),
        .key = read_u64(record + RECORD_AT_KEY),
        .lifetime_ns = read_u64(record + RECORD_AT_LIFETIME),
        .idle_timeout_ns = read_u64(record + RECORD_AT_IDLE_TIMEOUT),
        .max_count = read_u32(record + RECORD_AT_MAX_COUNT),
        .prewarm = read_u32(record + RECORD_AT_PREWARM),
        .group_count = short_field(view, pool, RECORD_AT_GROUP_COUNT),
        .eviction = (poolc_eviction)short_field(view, pool, RECORD_AT_EVICTION),
        .priority = short_field(view, pool, RECORD_AT_PRIORITY),
        .expect_full = short_field(view, pool, RECORD_AT_EXPECT_FULL) != 0,
    };
}

uint32_t poolc_blob_membership(const blob_view *view, uint32_t membership) {
    return read_u32(view->bytes + view->memberships_at + (size_t)membership * 4);
}

poolc_definition poolc_blob_group(const blob_view *view, uint32_t group) {
    return (poolc_definition){.name = string_at(view, group_field(view, group, GROUP_AT_NAME)),
                              .max_count = group_field(view, group, GROUP_AT_MAX_COUNT),
                              .expect_full = group_field(view, group, GROUP_AT_EXPECT_FULL) != 0};
}

// ---- Checking ----

// Strings and memberships lie back to back in the order of their use. So each has one right
// offset, nothing overlaps, and no byte goes unchecked.
typedef struct {
    uint64_t string, membership;
} blob_cursor;

static bool take_string(const blob_view *view, blob_cursor *cursor, uint32_t offset,
                        uint32_t longest) {
    uint64_t start = cursor->string, end = start;
    while (end < view->size && view->bytes[end] >= 0x20) {
        end++;
    }
    cursor->string = end + 1;
    return view->strings_at + offset == start && end < view->size && view->bytes[end] == 0 &&
           end > start && end - start <= longest;
}

static bool is_max_count(uint32_t count) {
    return count <= BLOB_LARGEST_COUNT || count == POOLC_UNLIMITED;
}

static bool take_pool(const blob_view *view, blob_cursor *cursor, uint32_t index) {
    const unsigned char *record = pool_record(view, index);
    if (!take_string(view, cursor, read_u32(record + RECORD_AT_NAME), BLOB_LONGEST_NAME) ||
        !take_string(view, cursor, read_u32(record + RECORD_AT_PREFAB), BLOB_LONGEST_PREFAB) ||
        read_u32(record + RECORD_AT_FIRST_MEMBERSHIP) != cursor->membership) {
        return false;
    }
    poolc_definition pool = poolc_blob_pool(view, index);
    cursor->membership += pool.group_count;
    return pool.key == poolc_key_of(pool.name) && is_max_count(pool.max_count) &&
           pool.prewarm <= pool.max_count && pool.prewarm <= BLOB_LARGEST_COUNT &&
           pool.lifetime_ns <= BLOB_LONGEST_TIME_NS &&
           pool.idle_timeout_ns <= BLOB_LONGEST_TIME_NS && pool.priority <= POOLC_MAX_PRIORITY &&
           pool.group_count <= BLOB_MOST_GROUPS_A_POOL &&
           short_field(view, index, RECORD_AT_EVICTION) <= BLOB_LAST_EVICTION &&
           short_field(view, index, RECORD_AT_EXPECT_FULL) <= 1;
}

static bool take_group(const blob_view *view, blob_cursor *cursor, uint32_t index) {
    uint32_t max_count = group_field(view, index, GROUP_AT_MAX_COUNT);
    return take_string(view, cursor, group_field(view, index, GROUP_AT_NAME), BLOB_LONGEST_NAME) &&
           is_max_count(max_count) &&
           group_field(view, index, GROUP_AT_EXPECT_FULL) <= (max_count != 0) &&
           (index == 0 ||
            strcmp(poolc_blob_group(view, index - 1).name, poolc_blob_group(view, index).name) < 0);
}

static bool has_valid_records(const blob_view *view) {
    blob_cursor cursor = {view->strings_at, 0};
    bool valid = true;
    for (uint32_t i = 0; valid && i < view->pool_count; i++) {
        valid = take_pool(view, &cursor, i);
    }
    for (uint32_t i = 0; valid && i < view->group_count; i++) {
        valid = take_group(view, &cursor, i);
    }
    for (uint32_t i = 0; valid && i < view->membership_count; i++) {
        valid = poolc_blob_membership(view, i) < view->group_count;
    }
    return valid && cursor.string == view->size && cursor.membership == view->membership_count;
}

bool poolc_blob_open(blob_view *view, const void *blob, size_t size, poolc_error *error) {
    if (!poolc_blob_header(view, blob, size, error)) {
        return false;
    }
    if (view->size != size) {
        return poolc_blob_damaged(error,
                                  size < view->size ? "it is truncated" : "bytes follow its end");
    }
    if (read_u32(view->bytes + BLOB_AT_CHECKSUM) != poolc_blob_checksum(view->bytes, size)) {
        return poolc_blob_damaged(error, "its checksum does not match");
    }
    return has_valid_records(view) ||
           poolc_blob_damaged(error, "a record has a value that is out of range");
}
