#include "instances.h"

#include "hooks.h"
#include "order.h"
#include "storage.h"

#include <string.h>

void poolc_review_detours(poolc_pool *pool) {
    const poolc_definition *definition = &pool->definition;
    bool hooks = pool->initial || pool->on_acquire || pool->on_release;
    bool settings = heeds_priority(pool) || definition->lifetime_ns ||
                    definition->idle_timeout_ns || pool->manager->recorder ||
                    pool->occupied > pool->limit;
    pool->core.detours = pool->core.detours / DETOUR * DETOUR | (hooks ? POOLC_DETOUR_HOOKS : 0) |
                         (settings ? DETOUR_SETTINGS : 0);
    // The first eviction is logged, so it takes the long way.
    pool->core.recycles = definition->eviction == POOLC_EVICT_OLDEST && eviction_count(pool) > 0 &&
                          pool->limit > 0 && pool->occupied == pool->limit;
}

static bool run_create_or_destroy(poolc_pool *pool, uint32_t slot, bool create) {
    const poolc_prefab *prefab = &pool->binding->prefab;
    hook_frame frame = blank_frame(pool);
    bool done = true;
    pool->held++;
    pool->core.detours += DETOUR;
    enter_hook(pool, &frame, life_at(pool, slot));
    if (create) {
        memset(frame.event.instance, 0, prefab->size);
        done = !prefab->on_create || prefab->on_create(&frame.event);
    } else if (prefab->on_destroy) {
        prefab->on_destroy(&frame.event);
    }
    leave_hook(pool, &frame);
    pool->core.detours -= DETOUR;
    pool->held--;
    return done;
}

poolc_result poolc_create_instance(poolc_pool *pool, uint32_t *slot) {
    *slot = poolc_occupy_slot(pool);
    if (*slot == POOLC_NO_SLOT) {
        return POOLC_NO_MEMORY;
    }
    bool created = run_create_or_destroy(pool, *slot, true);
    if (created) {
        pool->created++;
        if (pool->prewarm_owed > 0) {
            pool->prewarm_owed--;
            pool->manager->prewarm_owed--;
        }
    } else {
        poolc_vacate_slot(pool, *slot);
    }
    poolc_review_detours(pool);
    return created ? POOLC_OK : POOLC_CREATE_FAILED;
}

void poolc_destroy_instance(poolc_pool *pool, uint32_t slot) {
    (void)run_create_or_destroy(pool, slot, false);
    pool->destroyed++;
    poolc_vacate_slot(pool, slot);
    poolc_review_detours(pool);
}

poolc_result poolc_create_idle(poolc_pool *pool) {
    uint32_t slot = POOLC_NO_SLOT;
    poolc_result result = poolc_create_instance(pool, &slot);
    if (result == POOLC_OK) {
        push_idle(pool, slot);
    }
    return result;
}

void poolc_destroy_idle(poolc_pool *pool, uint32_t kept) {
    while (pool->occupied > kept && pool->core.idle != POOLC_NO_SLOT) {
        poolc_destroy_instance(pool, pop_idle(pool));
    }
}
