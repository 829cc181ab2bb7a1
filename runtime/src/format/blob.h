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

typedef struct {
    const char *name;
    uint32_t max_count; ///< 0: the group is not listed. POOLC_UNLIMITED: listed, without a cap.
    bool expect_full;
} blob_group;

// It borrows the blob's bytes.
typedef struct {
    const unsigned char *bytes;
    size_t size;
    const unsigned char *records, *groups, *memberships;
    const char *strings;
    uint32_t version, pool_count, group_count, membership_count, strings_size;
} blob_view;

/// The size that a blob's header gives for the whole, or 0 and an error.
POOLC_PRIVATE uint64_t poolc_blob_size(const unsigned char *bytes, size_t available,
                                       poolc_error *error);

/// The checksum that belongs in the header.
POOLC_PRIVATE uint32_t poolc_blob_checksum(const unsigned char *bytes, size_t size);

/// Checks the checksum and every offset, count and value, that every group has a pool, and that no
/// pool is in two listed groups. Allocates nothing, so it leaves one check to whoever indexes the
/// pools: that their keys differ.
POOLC_PRIVATE bool poolc_blob_open(blob_view *view, const void *blob, size_t size,
                                   poolc_error *error);

/// For a copy of a blob that has been opened.
POOLC_PRIVATE blob_view poolc_blob_view(const unsigned char *bytes, size_t size);

/// `groups` is left NULL: see poolc_blob_membership.
POOLC_PRIVATE poolc_definition poolc_blob_pool(const blob_view *view, uint32_t pool);

/// A group's number. The memberships of each pool follow those of the one before it.
POOLC_PRIVATE uint32_t poolc_blob_membership(const blob_view *view, uint32_t membership);

/// Groups are numbered in the order of strcmp.
POOLC_PRIVATE blob_group poolc_blob_group(const blob_view *view, uint32_t group);

#endif
