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

static bool damaged(poolc_error *error, const char *how) {
    return poolc_fail(error, POOLC_BAD_BLOB, "the blob is damaged: %s; compile it again", how);
}

static bool check_header(const unsigned char *bytes, size_t available, poolc_error *error) {
    size_t magic = available < BLOB_AT_VERSION ? available : BLOB_AT_VERSION;
    if (magic > 0 && memcmp(bytes, BLOB_MAGIC, magic) != 0) {
        return poolc_fail(error, POOLC_BAD_BLOB,
                          "this is not a poolc blob; use the file that 'poolc compile' writes");
    }
    uint32_t version = available >= BLOB_AT_CHECKSUM ? read_u32(bytes + BLOB_AT_VERSION) : 0;
    if (version > BLOB_VERSION) {
        return poolc_fail(
            error, POOLC_BAD_VERSION,
            "the blob has format version %lu, but poolc " POOLC_VERSION
            " reads versions up to %d; upgrade poolc here, or compile the blob again with "
            "the matching compiler",
            (unsigned long)version, BLOB_VERSION);
    }
    if (available < BLOB_HEADER_SIZE) {
        return damaged(error, "it is truncated within its header");
    }
    uint64_t pools = read_u32(bytes + BLOB_AT_POOL_COUNT);
    uint64_t groups = read_u32(bytes + BLOB_AT_GROUP_COUNT);
    uint64_t memberships = read_u32(bytes + BLOB_AT_MEMBERSHIP_COUNT);
    uint64_t most_text =
        (pools + groups) * (BLOB_LONGEST_NAME + 1) + pools * (BLOB_LONGEST_PREFAB + 1);
    if (version == 0 || pools > BLOB_MOST_POOLS || memberships > pools * BLOB_MOST_GROUPS_A_POOL ||
        groups > memberships || read_u32(bytes + BLOB_AT_STRINGS_SIZE) > most_text) {
        return damaged(error, "a number in its header is out of range");
    }
    return true;
}

uint64_t poolc_blob_size(const unsigned char *bytes, size_t available, poolc_error *error) {
    if (!check_header(bytes, available, error)) {
        return 0;
    }
    uint32_t version = read_u32(bytes + BLOB_AT_VERSION);
    return BLOB_HEADER_SIZE +
           (uint64_t)read_u32(bytes + BLOB_AT_POOL_COUNT) * record_sizes[version].pool +
           (uint64_t)read_u32(bytes + BLOB_AT_GROUP_COUNT) * record_sizes[version].group +
           (uint64_t)read_u32(bytes + BLOB_AT_MEMBERSHIP_COUNT) * 4 +
           read_u32(bytes + BLOB_AT_STRINGS_SIZE);
}

uint32_t poolc_blob_checksum(const unsigned char *bytes, size_t size) {
    crc_tables tables;
    poolc_crc_init(&tables);
    return poolc_crc(&tables, 0, bytes + BLOB_AT_POOL_COUNT, size - BLOB_AT_POOL_COUNT);
}

static const unsigned char *record_of(const blob_view *view, uint32_t pool) {
    return view->records + pool * record_sizes[view->version].pool;
}

static const unsigned char *group_record_of(const blob_view *view, uint32_t group) {
    return view->groups + group * record_sizes[view->version].group;
}

// A field of two bytes, or 0 if the blob's version does not have it.
static uint32_t pool_field(const blob_view *view, uint32_t pool, size_t offset) {
    return offset < record_sizes[view->version].pool ? read_u16(record_of(view, pool) + offset) : 0;
}

// The same for a group, whose fields have four bytes.
static uint32_t group_field(const blob_view *view, uint32_t group, size_t offset) {
    return offset < record_sizes[view->version].group
               ? read_u32(group_record_of(view, group) + offset)
               : 0;
}

poolc_definition poolc_blob_pool(const blob_view *view, uint32_t pool) {
    const unsigned char *record = record_of(view, pool);
    return (poolc_definition){
        .name = view->strings + read_u32(record + RECORD_AT_NAME),
        .prefab = view->strings + read_u32(record + RECORD_AT_PREFAB),
        .key = read_u64(record + RECORD_AT_KEY),
        .lifetime_ns = read_u64(record + RECORD_AT_LIFETIME),
        .idle_timeout_ns = read_u64(record + RECORD_AT_IDLE_TIMEOUT),
        .max_count = read_u32(record + RECORD_AT_MAX_COUNT),
        .prewarm = read_u32(record + RECORD_AT_PREWARM),
        .group_count = pool_field(view, pool, RECORD_AT_GROUP_COUNT),
        .eviction = (poolc_eviction)pool_field(view, pool, RECORD_AT_EVICTION),
        .priority = pool_field(view, pool, RECORD_AT_PRIORITY),
        .expect_full = pool_field(view, pool, RECORD_AT_EXPECT_FULL) != 0,
    };
}

static uint32_t first_membership(const blob_view *view, uint32_t pool) {
    return read_u32(record_of(view, pool) + RECORD_AT_FIRST_MEMBERSHIP);
}

uint32_t poolc_blob_membership(const blob_view *view, uint32_t membership) {
    return read_u32(view->memberships + (size_t)membership * 4);
}

blob_group poolc_blob_group(const blob_view *view, uint32_t group) {
    return (blob_group){.name = view->strings + group_field(view, group, GROUP_AT_NAME),
                        .max_count = group_field(view, group, GROUP_AT_MAX_COUNT),
                        .expect_full = group_field(view, group, GROUP_AT_EXPECT_FULL) != 0};
}

// Strings and memberships lie back to back in the order of their use. So each has one right
// offset, nothing overlaps, and no byte goes unchecked.
typedef struct {
    uint32_t string, membership;
    const char *last_group;
} blob_cursor;

static bool take_string(const blob_view *view, blob_cursor *cursor, const unsigned char *offset,
                        uint32_t longest) {
    uint32_t start = cursor->string;
    uint32_t end = start;
    while (end < view->strings_size && (unsigned char)view->strings[end] >= 0x20) {
        end++;
    }
    cursor->string = end + 1;
    return read_u32(offset) == start && end < view->strings_size && view->strings[end] == '\0' &&
           end > start && end - start <= longest;
}

static bool take_memberships(const blob_view *view, blob_cursor *cursor, uint32_t pool,
                             uint32_t count) {
    if (first_membership(view, pool) != cursor->membership || count > BLOB_MOST_GROUPS_A_POOL ||
        count > view->membership_count - cursor->membership) {
        return false;
    }
    cursor->membership += count;
    uint32_t groups[BLOB_MOST_GROUPS_A_POOL];
    bool valid = true;
    for (uint32_t i = 0; i < count; i++) {
        groups[i] = poolc_blob_membership(view, first_membership(view, pool) + i);
        valid &= groups[i] < view->group_count;
        for (uint32_t earlier = 0; earlier < i; earlier++) {
            valid &= groups[earlier] != groups[i];
        }
    }
    return valid;
}

static uint32_t listed_groups_of(const blob_view *view, uint32_t pool, uint32_t count) {
    uint32_t listed = 0;
    for (uint32_t i = 0; i < count; i++) {
        listed += group_field(view, poolc_blob_membership(view, first_membership(view, pool) + i),
                              GROUP_AT_MAX_COUNT) != 0;
    }
    return listed;
}

static bool is_max_count(uint32_t count) {
    return count <= BLOB_LARGEST_COUNT || count == POOLC_UNLIMITED;
}

// What is wrong with a pool's record, or NULL.
static const char *record_fault(const blob_view *view, blob_cursor *cursor, uint32_t index) {
    const unsigned char *record = record_of(view, index);
    if (!take_string(view, cursor, record + RECORD_AT_NAME, BLOB_LONGEST_NAME) ||
        !take_string(view, cursor, record + RECORD_AT_PREFAB, BLOB_LONGEST_PREFAB)) {
        return "a pool's name or prefab is malformed";
    }
    poolc_definition pool = poolc_blob_pool(view, index);
    if (pool.key != poolc_key_of(pool.name)) {
        return "a pool's key is not the hash of its name";
    }
    if (!is_max_count(pool.max_count) || pool.prewarm > pool.max_count ||
        pool.prewarm > BLOB_LARGEST_COUNT) {
        return "a pool's maxCount or prewarm is out of range";
    }
    if (pool_field(view, index, RECORD_AT_EVICTION) > BLOB_LAST_EVICTION) {
        return "a pool's eviction policy is unknown";
    }
    if (pool.lifetime_ns > BLOB_LONGEST_TIME_NS || pool.idle_timeout_ns > BLOB_LONGEST_TIME_NS) {
        return "a pool's lifetime or idleTimeout is out of range";
    }
    if (pool.priority > POOLC_MAX_PRIORITY || pool_field(view, index, RECORD_AT_EXPECT_FULL) > 1) {
        return "a pool's priority or expectFull is out of range";
    }
    if (!take_memberships(view, cursor, index, pool.group_count)) {
        return "a pool's list of groups is malformed";
    }
    return listed_groups_of(view, index, pool.group_count) > 1 ? "a pool is in two listed groups"
                                                               : NULL;
}

static const char *group_fault(const blob_view *view, blob_cursor *cursor, uint32_t index) {
    if (!take_string(view, cursor, group_record_of(view, index) + GROUP_AT_NAME,
                     BLOB_LONGEST_NAME)) {
        return "a group's name is malformed";
    }
    blob_group group = poolc_blob_group(view, index);
    if (strcmp(cursor->last_group, group.name) >= 0) {
        return "its groups are out of order";
    }
    cursor->last_group = group.name;
    uint32_t most_expect_full = group.max_count != 0;
    if (!is_max_count(group.max_count) ||
        group_field(view, index, GROUP_AT_EXPECT_FULL) > most_expect_full) {
        return "a group's maxCount or expectFull is out of range";
    }
    return NULL;
}

// Marks the groups in batches that fit on the stack. Any real blob takes one pass.
static bool every_group_has_a_pool(const blob_view *view) {
    enum { BATCH = 32768 };
    uint32_t used = 0;
    for (uint32_t first = 0; first < view->group_count; first += BATCH) {
        uint32_t marks[BATCH / 32] = {0};
        for (size_t i = 0; i < view->membership_count; i++) {
            uint32_t mark = read_u32(view->memberships + i * 4) - first;
            if (mark < BATCH && !(marks[mark / 32] >> mark % 32 & 1)) {
                marks[mark / 32] |= UINT32_C(1) << mark % 32;
                used++;
            }
        }
    }
    return used == view->group_count;
}

static const char *content_fault(const blob_view *view) {
    POOLC_ASSERT(view->strings);
    blob_cursor cursor = {0, 0, ""};
    for (uint32_t pool = 0; pool < view->pool_count; pool++) {
        const char *fault = record_fault(view, &cursor, pool);
        if (fault) {
            return fault;
        }
    }
    for (uint32_t group = 0; group < view->group_count; group++) {
        const char *fault = group_fault(view, &cursor, group);
        if (fault) {
            return fault;
        }
    }
    return cursor.string == view->strings_size && cursor.membership == view->membership_count &&
                   every_group_has_a_pool(view)
               ? NULL
               : "it holds strings, groups or memberships that no pool uses";
}

blob_view poolc_blob_view(const unsigned char *bytes, size_t size) {
    blob_view view = {.bytes = bytes, .size = size};
    view.version = read_u32(bytes + BLOB_AT_VERSION);
    view.pool_count = read_u32(bytes + BLOB_AT_POOL_COUNT);
    view.group_count = read_u32(bytes + BLOB_AT_GROUP_COUNT);
    view.membership_count = read_u32(bytes + BLOB_AT_MEMBERSHIP_COUNT);
    view.strings_size = read_u32(bytes + BLOB_AT_STRINGS_SIZE);
    view.records = bytes + BLOB_HEADER_SIZE;
    view.groups = record_of(&view, view.pool_count);
    view.memberships = group_record_of(&view, view.group_count);
    view.strings = (const char *)view.memberships + (size_t)view.membership_count * 4;
    return view;
}

bool poolc_blob_open(blob_view *view, const void *blob, size_t size, poolc_error *error) {
    const unsigned char *bytes = blob;
    if (!blob && size > 0) {
        return poolc_fail(error, POOLC_BAD_ARGUMENT, "the blob is NULL");
    }
    uint64_t expected = poolc_blob_size(bytes, size, error);
    if (expected == 0) {
        return false;
    }
    if (expected != size) {
        return damaged(error, size < expected ? "it is truncated" : "bytes follow its end");
    }
    if (read_u32(bytes + BLOB_AT_CHECKSUM) != poolc_blob_checksum(bytes, size)) {
        return damaged(error, "its checksum does not match");
    }
    *view = poolc_blob_view(bytes, size);
    const char *fault = content_fault(view);
    return !fault || damaged(error, fault);
}
