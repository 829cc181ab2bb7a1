// The pools and groups that one blob declares. A reload builds a new catalog beside the old one,
// and then swaps them. Each keeps a copy of its blob.
#ifndef POOLC_CATALOG_H
#define POOLC_CATALOG_H

#include "base/table.h"
#include "format/blob.h"
#include "pool/pool.h"

typedef struct catalog {
    uint64_t size;
    blob_view blob;
    // The declared pools in order, then the removed ones, whose pointers the game may still hold.
    poolc_pool **pools;
    uint32_t declared, count;
    pool_group *groups; // In the order of strcmp.
    uint32_t group_count;
    poolc_pool **members;
    const char **group_names;     // One for each membership, for poolc_definition.groups.
    pool_group **groups_of_pools; // The same for poolc_pool.groups.
    poolc_pool **in_key_order;    // Room for the manager's list.
    contender *alarms;            // Room for the clock's tournament,
    contender *victims;           // for those of the groups,
    merge_memory merge_memory;    // and for a merge.
} catalog;

/// Makes a blob's catalog, adds its new pools to the manager's table, and gives every pool its
/// `plan`, all but the prefab. If it fails, the caller must still free what it has made.
POOLC_PRIVATE bool poolc_catalog_create(catalog **out, poolc_manager *manager,
                                        const blob_view *view, poolc_error *error);
POOLC_PRIVATE void poolc_catalog_free(const poolc_options *options, catalog *freed);

POOLC_PRIVATE pool_group *poolc_catalog_group(const catalog *in, const char *name);
POOLC_PRIVATE poolc_stats poolc_catalog_group_stats(const pool_group *group);

/// A maxCount as it applies.
static inline uint32_t limit_for(const poolc_manager *manager, uint32_t max_count) {
    bool lifted = (manager->options.flags & POOLC_LIFT_LIMITS) && max_count > 0;
    return lifted ? POOLC_UNLIMITED : max_count;
}

#endif
