// Restoring a snapshot, in stages:
//
//   match, check, reserve, migrate, create    can fail, and then leave every life as it was
//   end, install, begin                       cannot fail
//
// The storage, the order and the timers each check and restore a part of a pool's record.
#include "base/error.h"
#include "load/reload.h"
#include "pool/life.h"
#include "pool/merge.h"
#include "pool/updates.h"
#include "pool/victims.h"
#include "snapshot/stages.h"

#include <string.h>

typedef struct {
    poolc_manager *manager;
    snapshot_view view;
    bool edited; // The pools or their limits are not those that were saved.
} restore_plan;

// ---- Matching pools by name ----

// The declared pool of this name, or NULL.
static poolc_pool *pool_named(const poolc_manager *manager, const char *name) {
    poolc_pool *pool = poolc_table_find(manager->by_key, poolc_key_of(name));
    return pool && !pool->removed && strcmp(pool->definition.name, name) == 0 ? pool : NULL;
}

// A record that no pool takes is dropped. That may lose idle instances, but live ones only if the
// pool file says so, and the game's code allows it.
static bool may_drop(const poolc_pool *pool, const saved_pool *saved, poolc_error *error) {
    if (saved->live_count == 0) {
        return true;
    }
    if (!pool) {
        return poolc_fail(error, POOLC_NOT_FOUND,
                          "the snapshot has live instances of pool '%.255s', which the pool file "
                          "lacks; if it was renamed, give it its name back, or to drop them, "
                          "declare it with 'maxCount: disabled'",
                          saved->name);
    }
    if (pool->limit > 0) {
        return poolc_fail(
            error, POOLC_BAD_PREFAB,
            "pool '%s' was saved %s POOLC_SAVE_LIVES, but prefab '%.100s' %s that flag",
            saved->name, saves_lives(pool) ? "without" : "with", pool->prefab.id,
            saves_lives(pool) ? "has" : "lacks");
    }
    return !(pool->never_flags & POOLC_NEVER_EVICT) ||
           poolc_fail(
               error, POOLC_BAD_PREFAB,
               "pool '%s' has POOLC_NEVER_EVICT in the game's code, so a restore cannot drop "
               "its %lu saved instances; give it a maxCount in place of 'disabled'",
               saved->name, (unsigned long)saved->live_count);
}

static bool match_pool(restore_plan *plan, const saved_pool *saved, poolc_error *error) {
    poolc_pool *pool = pool_named(plan->manager, saved->name);
    if (!pool || pool->limit == 0 || saves_lives(pool) != (saved->bytes == SAVED_NO_BYTES)) {
        plan->edited = true;
        return may_drop(pool, saved, error);
    }
    pool->restore.saved = *saved;
    pool->restore.saved.instance_bytes = saved->record + saved->instances;
    return saves_lives(pool) || poolc_check_saved_bytes(pool, error);
}

static bool match_pools(restore_plan *plan, poolc_error *error) {
    const snapshot_view *view = &plan->view;
    if (view->now >= CLOCK_END || view->fraction >= CLOCK_FRACTIONS || view->sequence >= NEVER ||
        view->latest_age >= AGE_LIMIT / 2 || view->latest_age % AGE_STEP != 0 ||
        view->range_count > MOST_BLOCKS) {
        return poolc_snapshot_damaged(error, "a number in its header is out of range");
    }
    plan->edited = view->limits != poolc_hash_limits(plan->manager);
    for (uint32_t i = 0; i < plan->manager->pool_count; i++) {
        // A pool that was not saved has empty lists, and even those need an address.
        plan->manager->pools[i]->restore = (pool_restore){.saved.record = view->pools};
    }
    saved_pool saved = {.record = view->pools};
    for (uint32_t i = 0; i < view->pool_count; i++) {
        poolc_snapshot_read_pool(&saved, saved.record + saved.size, view->version);
        if (!match_pool(plan, &saved, error)) {
            return false;
        }
    }
    return true;
}

// ---- Checking, reserving and migrating ----

static bool no_memory_to_restore(poolc_error *error) {
    return poolc_fail(error, POOLC_NO_MEMORY, "out of memory for the pools that were saved");
}

static bool check_pool(poolc_pool *pool, const snapshot_view *view, poolc_error *error) {
    if (!poolc_storage_begin_check(&pool->storage, &pool->restore.saved)) {
        return no_memory_to_restore(error);
    }
    return (poolc_order_check(&pool->storage, &pool->restore.saved, view->latest_age) &&
            poolc_timers_check(&pool->timers, &pool->restore.saved, view) &&
            poolc_storage_check(&pool->storage, &pool->restore.saved)) ||
           poolc_snapshot_damaged(error, "a pool's lists of slots are malformed");
}

static bool prepare_pools(const restore_plan *plan, poolc_error *error) {
    poolc_manager *manager = plan->manager;
    for (uint32_t i = 0; i < manager->pool_count; i++) {
        if (!check_pool(manager->pools[i], &plan->view, error)) {
            return false;
        }
    }
    if (plan->edited) {
        poolc_drop_surplus_lives(manager);
    }
    for (uint32_t i = 0; i < manager->pool_count; i++) {
        poolc_drop_surplus_idle(manager->pools[i]);
        if (!poolc_storage_reserve_saved(&manager->pools[i]->storage,
                                         &manager->pools[i]->restore.saved)) {
            return no_memory_to_restore(error);
        }
    }
    bool is_ready = poolc_handles_reserve(&manager->handles, plan->view.range_count, error);
    for (uint32_t i = 0; is_ready && i < manager->pool_count; i++) {
        is_ready = poolc_migrate(manager->pools[i], error);
    }
    return is_ready;
}

// ---- Creating and destroying instances, for POOLC_SAVE_LIVES ----

// Goes through the instances that the snapshot has and the pools lack.
typedef struct {
    poolc_pool **pool, **end;
    uint32_t next_block;
    uint64_t rest; // Of the block before that one.
} missing_cursor;

// The memory for the next one, which belongs to `*cursor->pool`, or NULL.
static void *next_missing(missing_cursor *cursor) {
    while (!cursor->rest && cursor->pool < cursor->end) {
        const poolc_pool *pool = *cursor->pool;
        if (saves_lives(pool) && cursor->next_block < pool->restore.saved.block_count) {
            const slot_block *block = pool->storage.core.blocks[cursor->next_block];
            cursor->rest = kept_slots(&pool->storage.marks[cursor->next_block++]) &
                           ~surviving_slots(&pool->storage, block);
        } else {
            cursor->pool++;
            cursor->next_block = 0;
        }
    }
    if (!cursor->rest) {
        return NULL;
    }
    uint32_t slot = (cursor->next_block - 1) * BLOCK_SLOTS + poolc_impl_lowest_bit(cursor->rest);
    cursor->rest &= cursor->rest - 1;
    return poolc_memory_future_instance(&(*cursor->pool)->storage, slot);
}

static bool create_missing(const poolc_manager *manager, poolc_error *error) {
    missing_cursor cursor = {.pool = manager->pools, .end = manager->pools + manager->pool_count};
    missing_cursor undo = cursor;
    void *instance = next_missing(&cursor);
    while (instance && poolc_run_create(*cursor.pool, instance)) {
        instance = next_missing(&cursor);
    }
    if (!instance) {
        return true;
    }
    for (void *created; (created = next_missing(&undo)) != instance;) {
        poolc_run_destroy(*undo.pool, created);
    }
    return poolc_fail(error, POOLC_CREATE_FAILED,
                      "pool '%s' could not be restored: on_create of '%.150s' failed",
                      (*cursor.pool)->definition.name, (*cursor.pool)->prefab.id);
}

static void clear_and_destroy_surplus(const poolc_manager *manager) {
    for (uint32_t i = 0; i < manager->pool_count; i++) {
        if (saves_lives(manager->pools[i])) {
            poolc_clear(manager->pools[i]);
        }
    }
    for (uint32_t i = 0; i < manager->pool_count; i++) {
        poolc_pool *pool = manager->pools[i];
        for (const slot_block *block = pool->storage.core.first; block && saves_lives(pool);
             block = block->next) {
            uint64_t rest = block->occupied & ~surviving_slots(&pool->storage, block);
            for (; rest; rest &= rest - 1) {
                poolc_run_destroy(pool, poolc_impl_instance(block, poolc_impl_lowest_bit(rest)));
            }
        }
    }
}

// ---- Installing ----

static void install_pool(poolc_pool *pool) {
    const saved_pool *saved = &pool->restore.saved;
    storage *store = &pool->storage;
    uint32_t had = store->occupied;
    poolc_storage_restore(store, saved, keeps_bytes(&pool->prefab));
    poolc_order_restore(&pool->core.order, store, saved);
    poolc_timers_restore(&pool->timers, saved);
    forget_lives(&pool->core.lives);
    poolc_shrink_lists(pool);
    pool->latest_touch = 0;

    // Statistics are not saved, but they must still add up.
    if (!saves_lives(pool)) {
        pool->created += store->occupied > had ? store->occupied - had : 0;
        pool->destroyed += had > store->occupied ? had - store->occupied : 0;
    }
    uint32_t live = live_count(pool);
    pool->evicted += pool->restore.dropped;
    pool->core.peak = live > pool->core.peak ? live : pool->core.peak;
    uint32_t shortfall = prewarm_shortfall(pool);
    pool->prewarm_owed = saved->prewarm_owed < shortfall ? saved->prewarm_owed : shortfall;
    pool->manager->prewarm_owed += pool->prewarm_owed;
}

static void log_dropped(const poolc_pool *pool, const saved_pool *saved) {
    uint32_t dropped = pool && pool->limit > 0 ? pool->restore.dropped : saved->live_count;
    if (pool && dropped > 0) {
        poolc_log(&pool->manager->options,
                  "the restore dropped %lu of the %lu saved instances of pool '%s': %s",
                  (unsigned long)dropped, (unsigned long)saved->live_count, saved->name,
                  pool->limit == 0 ? "it is disabled"
                                   : "its maxCount or its group's has no room for them");
    }
}

static void install(const restore_plan *plan) {
    poolc_manager *manager = plan->manager;
    const snapshot_view *view = &plan->view;
    manager->core.latest_age = view->latest_age;
    manager->clock.now = view->now;
    manager->clock.fraction = view->fraction;
    manager->clock.sequence = view->sequence;
    manager->prewarm_owed = manager->prewarm_cursor = 0;
    poolc_handles_restore(&manager->handles, view);
    // Every saved block frees its ids first, in case no pool takes it.
    saved_pool saved = {.record = view->pools};
    for (uint32_t i = 0; plan->edited && i < view->pool_count; i++) {
        poolc_snapshot_read_pool(&saved, saved.record + saved.size, view->version);
        poolc_handles_drop(&manager->handles, &saved);
        log_dropped(pool_named(manager, saved.name), &saved);
    }
    for (uint32_t i = 0; i < manager->pool_count; i++) {
        install_pool(manager->pools[i]);
    }
    for (uint32_t i = 0; i < manager->catalog->group_count; i++) {
        forget_lives(&manager->catalog->groups[i].lives);
    }
    poolc_attach_caps(manager->catalog->groups, manager->catalog->group_count);
    if (plan->edited) {
        poolc_plan_prewarm(manager);
    }
}

static void record_lives(const poolc_manager *manager) {
    poolc_record_spared(manager); // The same handles may now come back as other lives.
    trace(manager->recorder, TRACE_RESTORE, 0, 0);
    for (uint32_t i = 0; i < manager->pool_count; i++) {
        const poolc_pool *pool = manager->pools[i];
        for (const slot_block *block = pool->storage.core.first; block; block = block->next) {
            poolc_trace_lives(manager->recorder, pool->number, block->range * BLOCK_SLOTS,
                              block->live);
        }
    }
    for (uint32_t i = 0; i < manager->pool_count; i++) {
        poolc_record_fullness(manager->pools[i]);
    }
}

// Oldest first, across the pools.
static void begin_saved_lives(const poolc_manager *manager) {
    if (manager->pool_count == 0) {
        return;
    }
    life_merge merge = begin_merge(manager->pools, manager->pool_count);
    for (uint32_t i = 0; i < manager->pool_count; i++) {
        if (saves_lives(manager->pools[i])) {
            merge_newer_lives(&merge, i, 0);
        }
    }
    for (slot_ref restored; next_merged(&merge, &restored);) {
        poolc_run_acquire(restored);
    }
}

// ---- The whole ----

static void restore(poolc_manager *manager, const void *bytes, size_t size, poolc_error *error) {
    restore_plan plan = {.manager = manager};
    if (!poolc_snapshot_open(&plan.view, bytes, size, error) || !match_pools(&plan, error)) {
        return;
    }
    poolc_set_phase(manager, PHASE_RESTORING);
    bool ready = prepare_pools(&plan, error) && create_missing(manager, error);
    if (ready) {
        clear_and_destroy_surplus(manager);
        install(&plan);
        if (manager->recorder) {
            record_lives(manager);
        }
        begin_saved_lives(manager);
    } else {
        poolc_free_unneeded(manager);
    }
    for (uint32_t i = 0; i < manager->pool_count; i++) {
        poolc_free_migrated(manager->pools[i]);
    }
    poolc_set_phase(manager, PHASE_OPEN);
    if (ready) {
        poolc_prewarm_unless_deferred(manager, NULL);
    }
}

poolc_result poolc_restore(poolc_manager *manager, const void *bytes, size_t size,
                           poolc_error *error) {
    poolc_error outcome = {POOLC_OK, ""};
    if (!bytes && size > 0) {
        poolc_fail(&outcome, POOLC_BAD_ARGUMENT, "the snapshot is NULL");
    } else if (poolc_check_can_snapshot(manager, &outcome)) {
        restore(manager, bytes, size, &outcome);
    }
    return poolc_report(manager ? &manager->options : NULL, &outcome, error);
}
