// A pool's settings, and what they mean for the path that serves it.
#include "pool/pool.h"

_Static_assert(offsetof(poolc_pool, storage.core) == sizeof(struct poolc_impl_pool),
               "poolc_impl_storage_of expects the storage to follow the core");

void poolc_init_pool(poolc_pool *pool, poolc_manager *manager, uint32_t number) {
    *pool = (poolc_pool){.core.manager = &manager->core, .manager = manager, .number = number};
    poolc_storage_init(&pool->storage, &manager->handles, pool);
    pool->core.lives = new_life_list(&pool->storage.pool, 1);
    poolc_order_init(&pool->core.order);
    poolc_timers_init(&pool->timers, &manager->clock, &pool->storage);
}

void poolc_choose_path(poolc_pool *pool) {
    const poolc_prefab *prefab = &pool->prefab;
    const pool_timers *timers = &pool->timers;
    bool has_deadlines = timers->lifetime > 0 || timers->heap_count > 0;
    bool has_work_for_a_life = prefab->initial || prefab->on_acquire || timers->idle_timeout > 0;
    pool->is_watched = pool->manager->recorder || SANITIZER_PRESENT || may_pass_max_count(pool);
    pool->is_open = pool->limit > 0 && pool->clears == 0 && pool->manager->phase == PHASE_OPEN;
    pool->manager->pools_with_surplus -= pool->has_surplus;
    pool->has_surplus = pool->storage.occupied > pool->limit;
    pool->manager->pools_with_surplus += pool->has_surplus;
    pool->is_ordinary = pool->is_open && !pool->is_watched && !pool->has_surplus;
    bool library_tracks_lives = !pool->is_ordinary || pool->cap || has_deadlines;
    pool->tracks_lives = library_tracks_lives || is_ranked(&pool->core.order);
    pool->core.acquire_path = library_tracks_lives || has_work_for_a_life ? POOLC_IMPL_IN_LIBRARY
                              : is_ranked(&pool->core.order)              ? POOLC_IMPL_RANKED
                                                                          : POOLC_IMPL_PLAIN;
    pool->core.release_path = prefab->on_release ? POOLC_IMPL_IN_LIBRARY : pool->core.acquire_path;
    // The first eviction is logged, which the inline calls cannot do.
    bool evicts = pool->core.release_path == POOLC_IMPL_PLAIN &&
                  pool->definition.eviction == POOLC_EVICT_OLDEST &&
                  (pool->logged & LOGGED_EVICTION);
    pool->core.evicts_at = evicts ? pool->limit : POOLC_UNLIMITED;
}

void poolc_set_phase(poolc_manager *manager, manager_phase phase) {
    manager->phase = phase;
    for (uint32_t i = 0; i < manager->pool_count; i++) {
        poolc_choose_path(manager->pools[i]);
        manager->pools[i]->core.lives.changes = OUT_OF_DATE; // Only the library checks the phase.
    }
}

void poolc_redefine(poolc_pool *pool, poolc_definition definition, uint32_t limit) {
    if (pool->definition.expect_full) { // Whatever it marked as logged, it did not log.
        pool->logged &= ~(uint32_t)(LOGGED_EVICTION | LOGGED_FULL);
    }
    pool->recorded_full = 0;
    pool->definition = definition;
    pool->limit = limit;
    poolc_order_set_policy(&pool->core.order, &pool->storage, definition.eviction);
    poolc_memory_set_limits(&pool->storage, slots_to_reserve(&definition, limit),
                            limit == POOLC_UNLIMITED);
    poolc_timers_redefine(&pool->timers, &definition);
    poolc_choose_path(pool);
}
