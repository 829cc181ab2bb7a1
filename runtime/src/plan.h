// The half of a load or reload that can fail. It resolves, checks and allocates, and changes no
// pool.
#ifndef POOLC_PLAN_H
#define POOLC_PLAN_H

#include "catalog.h"
#include "storage.h"

// The pools and slabs that one load or reload added. It lasts until the unload.
typedef struct batch {
    struct batch *next;
    _Alignas(8) uint64_t size; // A region follows it, and 32-bit x86 would align this to 4.
} batch;

typedef struct {
    blob_view view;
    catalog *catalog;
    size_t old_bindings;
    // The batch has two regions. What is written at once lies together in `records`, so that a load
    // touches few pages.
    batch *batch;
    region records, reserve;
    uint64_t blocks, slots; // In the whole manager, once it is done.
    void *tables;
    uint64_t batch_size, tables_size; // 0: none is needed.
} load_plan;

// What a pool takes from the batch. Each is NULL if it needs none.
typedef struct {
    poolc_pool *pool;
    char *name;
    void *links;
    slab *slab;
} batch_share;

/// Checks the blob, binds prefabs and works out the sizes. Nothing needs cancelling if it fails.
bool poolc_plan(poolc_manager *manager, load_plan *plan, const void *blob, size_t size,
                poolc_error *error);

/// Allocates what poolc_plan measured. It cancels the plan if it fails.
bool poolc_reserve(poolc_manager *manager, load_plan *plan, poolc_error *error);
void poolc_cancel_plan(poolc_manager *manager, load_plan *plan);

/// Measures or takes a pool's share. Call it once for each declared pool, in order.
batch_share poolc_carve_share(load_plan *plan, const catalog_entry *entry, const char *name);

/// maxCount as it applies.
static inline uint32_t limit_for(const poolc_manager *manager, const poolc_definition *definition) {
    bool lifted = (manager->options.flags & POOLC_LIFT_LIMITS) && definition->max_count > 0;
    return lifted ? POOLC_UNLIMITED : definition->max_count;
}

#endif
