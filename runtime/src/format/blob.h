// The blob's layout and limits, and a validated view of one. docs/formats.md specifies it.
#ifndef POOLC_BLOB_H
#define POOLC_BLOB_H

#include "base/platform.h"

#define BLOB_MAGIC "\x89POOLC\r\n"
#define BLOB_LONGEST_TIME_NS UINT64_C(1000000000000000000) // 10^9 seconds

enum {
    BLOB_VERSION = 2,
    BLOB_MOST_POOLS = 65535,
    BLOB_LARGEST_COUNT = 16777216,
    BLOB_LONGEST_NAME = 255, // Of a pool or a group, in bytes.
    BLOB_LONGEST_PREFAB = 1024,
    BLOB_MOST_GROUPS_A_POOL = 64,
    BLOB_LAST_EVICTION = POOLC_EVICT_PRIORITY
};

// Byte offsets in the header. After it come pools, groups, memberships and strings, in that order.
enum {
    BLOB_AT_VERSION = 8,
    BLOB_AT_CHECKSUM = 12,
    BLOB_AT_POOL_COUNT = 16, // The checksum covers everything from here on.
    BLOB_AT_GROUP_COUNT = 20,
    BLOB_AT_MEMBERSHIP_COUNT = 24,
    BLOB_AT_STRINGS_SIZE = 28,
    BLOB_HEADER_SIZE = 32
};

// Byte offsets in a pool's record. A new version adds fields at the end, which are 0 in older ones.
enum {
    RECORD_AT_KEY = 0,
    RECORD_AT_LIFETIME = 8,
    RECORD_AT_IDLE_TIMEOUT = 16,
    RECORD_AT_NAME = 24,
    RECORD_AT_PREFAB = 28,
    RECORD_AT_MAX_COUNT = 32,
    RECORD_AT_PREWARM = 36,
    RECORD_AT_FIRST_MEMBERSHIP = 40,
    RECORD_AT_GROUP_COUNT = 44,
    RECORD_AT_EVICTION = 46,
    RECORD_AT_PRIORITY = 48,
    RECORD_AT_EXPECT_FULL = 50,
    RECORD_SIZE = 52
};

// Byte offsets in a group's record, which grows in the same way.
enum { GROUP_AT_NAME = 0, GROUP_AT_MAX_COUNT = 4, GROUP_AT_EXPECT_FULL = 8, GROUP_SIZE = 12 };

// It borrows the blob's bytes. A copy of the blob needs only another `bytes`.
typedef struct {
    const unsigned char *bytes;
    uint32_t version, pool_count, group_count, membership_count;
    uint64_t groups_at, memberships_at, strings_at, size;
} blob_view;

/// Reads and checks only the header, which gives the size of the whole.
POOLC_PRIVATE bool poolc_blob_header(blob_view *view, const unsigned char *bytes, size_t available,
                                     poolc_error *error);

/// The checksum that belongs in the header.
POOLC_PRIVATE uint32_t poolc_blob_checksum(const unsigned char *bytes, size_t size);

/// Checks the checksum and every offset, count and value. It allocates nothing, so it leaves the
/// rules between records to whoever indexes them: see catalog.c.
POOLC_PRIVATE bool poolc_blob_open(blob_view *view, const void *blob, size_t size,
                                   poolc_error *error);

/// Fills `error` with POOLC_BAD_BLOB, and returns false.
POOLC_PRIVATE bool poolc_blob_damaged(poolc_error *error, const char *how);

/// `groups` is left NULL: see poolc_blob_membership.
POOLC_PRIVATE poolc_definition poolc_blob_pool(const blob_view *view, uint32_t pool);

/// A group's number. The memberships of each pool follow those of the one before it.
POOLC_PRIVATE uint32_t poolc_blob_membership(const blob_view *view, uint32_t membership);

/// Groups are numbered in the order of strcmp. One has only `name`, `expect_full` and `max_count`,
/// which is 0 if it is not listed, and POOLC_UNLIMITED if it is listed without a cap.
POOLC_PRIVATE poolc_definition poolc_blob_group(const blob_view *view, uint32_t group);

#endif
