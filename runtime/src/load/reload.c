// A reload has three stages. Planning and reserving can fail, and change nothing that a game can
// see. Committing switches every pool to its new definition, and runs no hook, so hooks never see
// some pools changed and others not. Only then are instances cleared, evicted and prewarmed.
#include "load/reload.h"

#include "base/error.h"
#include "pool/acquire.h"
#include "pool/life.h"
#include "pool/updates.h"

// The slabs that one load or reload gave out follow this. With one allocation for each, malloc
// would touch most of their pages.
typedef struct slab_batch {
    struct slab_batch *older;
    _Alignas(8) uint64_t size; // With this header, which then takes 16 bytes on 32-bit x86 too.
} slab_batch;

typedef struct {
    poolc_manager *manager;
    catalog *catalog;
    size_t old_prefab_count;
    const slab_batch *old_slabs;
    uint64_t blocks; // That all the pools will have.
    uint64_t slab_bytes;
} load_plan;

// ---- Planning ----

static uint32_t planned_slots(const poolc_pool *pool) {
    const poolc_definition *next = &pool->plan.definition;
    return slots_to_reserve(next, limit_for(pool->manager, next->max_count));
}

static bool count_memory(load_plan *plan, const poolc_pool *pool, poolc_error *error) {
    if (pool->plan.bound && !pool->has_had_prefab) {
        plan->slab_bytes += poolc_memory_slab_size(pool->plan.bound->layout, planned_slots(pool));
    }
    block_extent open = poolc_memory_open_extent(&pool->storage, UINT32_MAX);
    plan->blocks += poolc_memory_extent(open, planned_slots(pool)).blocks;
    return plan->blocks <= MOST_BLOCKS ||
           poolc_fail(error, POOLC_NO_MEMORY,
                      "with pool '%s' the pools need more than the 2^31 slots that a manager "
                      "holds; lower the largest maxCount",
                      pool->definition.name);
}

static bool make_plan(load_plan *plan, poolc_manager *manager, const void *blob, size_t size,
                      poolc_error *error) {
    *plan = (load_plan){manager, .old_prefab_count = poolc_table_count(manager->prefabs),
                        manager->slabs};
    blob_view view;
    bool planned = poolc_blob_open(&view, blob, size, error) &&
                   poolc_catalog_create(&plan->catalog, manager, &view, error) &&
                   poolc_bind_plans(manager, plan->catalog, false, error);
    for (uint32_t i = 0; planned && i < plan->catalog->count; i++) {
        planned = count_memory(plan, plan->catalog->pools[i], error);
    }
    return planned;
}

static bool reserve(const load_plan *plan, poolc_error *error) {
    poolc_manager *manager = plan->manager;
    if (plan->slab_bytes > 0) {
        slab_batch added = {manager->slabs, sizeof added + plan->slab_bytes};
        slab_batch *batch = poolc_allocate(&manager->options, added.size, error);
        if (!batch) {
            return false;
        }
        *batch = added;
        manager->slabs = batch;
    }
    region slabs = {(unsigned char *)manager->slabs, sizeof(slab_batch)};
    for (uint32_t i = 0; i < plan->catalog->declared; i++) {
        poolc_pool *pool = plan->catalog->pools[i];
        const bound_prefab *bound = pool->plan.bound;
        if (bound && !pool->has_had_prefab) {
            poolc_memory_take_slab(&pool->storage, &slabs, bound->layout, planned_slots(pool));
        } else if (bound && !poolc_memory_reserve(&pool->storage, planned_slots(pool))) {
            return poolc_fail(error, POOLC_NO_MEMORY,
                              "out of memory for pool '%s'; lower its maxCount or prewarm",
                              pool->definition.name);
        }
    }
    return poolc_handles_reserve(&manager->handles, manager->handles.blocks, error);
}

void poolc_free_unneeded(poolc_manager *manager) {
    for (uint32_t i = 0; i < manager->pool_count; i++) {
        storage *store = &manager->pools[i]->storage;
        poolc_memory_set_limits(store, store->reserved_slots, store->grows);
    }
}

void poolc_free_slabs(poolc_manager *manager, const slab_batch *kept) {
    while (manager->slabs != kept) {
        slab_batch *freed = manager->slabs;
        manager->slabs = freed->older;
        poolc_deallocate(&manager->options, freed, freed->size);
    }
}

static void cancel(const load_plan *plan) {
    poolc_manager *manager = plan->manager;
    for (uint32_t i = 0; plan->catalog && i < plan->catalog->count; i++) {
        poolc_pool *pool = plan->catalog->pools[i];
        if (!pool->has_had_prefab) { // Its next slab may be for another type.
            poolc_memory_free(&pool->storage);
            poolc_storage_init(&pool->storage, &manager->handles, pool);
        }
    }
    poolc_free_unneeded(manager);
    poolc_free_slabs(manager, plan->old_slabs);
    poolc_catalog_free(&manager->options, plan->catalog);
    poolc_table_shrink(&manager->options, &manager->by_key, manager->pool_count);
    poolc_table_shrink(&manager->options, &manager->prefabs, plan->old_prefab_count);
}

uint64_t poolc_measure_blob(poolc_manager *manager, const void *blob, size_t size,
                            poolc_error *error) {
    load_plan plan;
    make_plan(&plan, manager, blob, size, error);
    cancel(&plan);
    return allocation_size(poolc_handles_growth(&manager->handles, plan.blocks)) +
           (plan.slab_bytes > 0 ? sizeof(slab_batch) + plan.slab_bytes : 0);
}

// ---- Committing ----

// A pool that must be cleared keeps its old prefab, and stays closed, until its instances are gone.
static void commit_pool(poolc_pool *pool) {
    const pool_plan *plan = &pool->plan;
    pool->removed = !plan->is_declared;
    pool->max_count = plan->max_count;
    pool->groups = plan->groups;
    pool->core.lives.changes = OUT_OF_DATE; // It may be removed now, or need a longer list.
    if (must_clear(pool)) {
        poolc_begin_clear(pool);
    } else {
        poolc_take_prefab(pool);
    }
    poolc_redefine(pool, plan->definition, limit_for(pool->manager, plan->definition.max_count));
}

static void commit(poolc_manager *manager, catalog *next) {
    manager->pools = next->in_key_order;
    manager->pool_count = next->count;
    for (uint32_t i = 0; i < next->count; i++) {
        manager->pools[i]->cap = NULL;
        manager->pools[i]->timers.number = i;
    }
    manager->merge_memory = next->merge_memory;
    manager->clock.alarms = (tournament){next->alarms, next->count};
    tournament_clear(&manager->clock.alarms);
    poolc_attach_caps(next->groups, next->group_count);
    for (uint32_t i = 0; i < next->count; i++) {
        commit_pool(next->pools[i]);
    }
    poolc_catalog_free(&manager->options, manager->catalog);
    manager->catalog = next;
    manager->failed_find_count = 0;
}

static void record_pools(const poolc_manager *manager) {
    poolc_trace_load(manager->recorder);
    trace(manager->recorder, TRACE_PREFAB_BYTES, poolc_table_bytes(manager->prefabs), 0);
    for (uint32_t i = 0; i < manager->catalog->count; i++) {
        const poolc_pool *pool = manager->catalog->pools[i];
        if (!pool->removed) {
            poolc_trace_pool(manager->recorder, pool->number, &pool->definition);
        }
        if (!pool->removed && pool->has_had_prefab) {
            trace(manager->recorder, TRACE_BYTES, pool->number, pool->type.size);
            trace(manager->recorder, TRACE_STRIDE, pool->number, pool->storage.layout.stride);
            trace(manager->recorder, TRACE_ALIGN, pool->number, pool->storage.layout.align);
        }
        poolc_record_flags(pool);
        if (pool->clears > 0) {
            trace(manager->recorder, TRACE_RETIRE, pool->number, 0);
        }
    }
}

// ---- Clearing and evicting ----

static void finish_clear(poolc_pool *pool) {
    if (pool->clears > 0) {
        poolc_clear(pool);
        poolc_destroy_idle(pool, 0, 0);
        poolc_take_prefab(pool);
        poolc_record_flags(pool);
        poolc_end_clear(pool);
    }
    if (pool->limit == 0) {
        poolc_storage_close(&pool->storage);
    }
    poolc_shrink_lists(pool);
}

static void apply_limits(poolc_manager *manager) {
    const catalog *in = manager->catalog;
    for (uint32_t i = 0; i < in->declared; i++) {
        if (in->pools[i]->storage.occupied > in->pools[i]->limit) {
            poolc_shrink_pool(in->pools[i], POOLC_MAX_PRIORITY);
        }
    }
    for (uint32_t i = 0; i < in->group_count; i++) {
        poolc_shrink_group(&in->groups[i], ANY_RANK);
    }
}

bool poolc_apply_blob(poolc_manager *manager, const void *blob, size_t size, poolc_error *error) {
    load_plan plan;
    if (!make_plan(&plan, manager, blob, size, error) || !reserve(&plan, error)) {
        cancel(&plan);
        return false;
    }
    commit(manager, plan.catalog);
    const catalog *in = manager->catalog;
    if (manager->recorder) {
        record_pools(manager);
    }
    for (uint32_t i = 0; i < in->count; i++) {
        finish_clear(in->pools[i]);
    }
    apply_limits(manager);
    for (uint32_t i = 0; manager->recorder && i < in->declared; i++) {
        poolc_record_fullness(in->pools[i]);
    }
    poolc_plan_prewarm(manager);
    (void)poolc_flush_trace(manager);
    return true;
}

// ---- The public calls ----

poolc_result poolc_reload(poolc_manager *manager, const void *blob, size_t size,
                          poolc_error *error) {
    poolc_error outcome = {POOLC_OK, ""};
    if (is_between_frames(manager, "reload", &outcome) &&
        poolc_apply_blob(manager, blob, size, &outcome)) {
        poolc_prewarm_unless_deferred(manager, NULL);
    }
    return poolc_report(manager ? &manager->options : NULL, &outcome, error);
}

// Changes the number in force, and a reload of the same blob carries that over.
static void set_limit(poolc_manager *manager, const char *name, uint32_t *limit, uint32_t max_count,
                      bool of_group, poolc_error *error) {
    uint32_t before = *limit;
    if ((max_count > BLOB_LARGEST_COUNT && max_count != POOLC_UNLIMITED) ||
        (of_group && max_count == 0)) {
        poolc_fail(
            error, POOLC_BAD_ARGUMENT,
            "%s '%s' cannot have maxCount %lu; give a number from %d to 16,777,216, or unlimited",
            of_group ? "group" : "pool", name, (unsigned long)max_count, of_group);
    } else if (is_between_frames(manager, "set a limit", error)) {
        *limit = max_count;
        const blob_view *blob = &manager->catalog->blob;
        if (poolc_reload(manager, blob->bytes, (size_t)blob->size, error) != POOLC_OK) {
            *limit = before;
        }
    }
}

poolc_result poolc_set_max_count(poolc_pool *pool, uint32_t max_count, poolc_error *error) {
    poolc_error outcome = {POOLC_OK, ""};
    if (pool && !pool->removed) {
        set_limit(pool->manager, pool->definition.name, &pool->max_count.in_force, max_count, false,
                  &outcome);
    } else {
        poolc_fail(&outcome, POOLC_NOT_FOUND,
                   "cannot set the maxCount of a pool that is NULL or that a reload has removed");
    }
    return poolc_report(pool ? &pool->manager->options : NULL, &outcome, error);
}

poolc_result poolc_set_group_max_count(poolc_manager *manager, const char *group,
                                       uint32_t max_count, poolc_error *error) {
    poolc_error outcome = {POOLC_OK, ""};
    pool_group *found = manager && group ? poolc_catalog_group(manager->catalog, group) : NULL;
    if (found && found->max_count.in_blob > 0) {
        set_limit(manager, found->name, &found->max_count.in_force, max_count, true, &outcome);
    } else {
        poolc_fail(&outcome, manager && group ? POOLC_NOT_FOUND : POOLC_BAD_ARGUMENT,
                   "cannot set the maxCount of group '%.255s'; list it under the pool file's "
                   "top-level 'groups', with 'maxCount: unlimited' if it has no cap at first",
                   group ? group : "");
    }
    return poolc_report(manager ? &manager->options : NULL, &outcome, error);
}
