// Creating each pool's `prewarm` instances, at once or a few at a time.
#include "load/reload.h"
#include "pool/life.h"

void poolc_plan_prewarm(poolc_manager *manager) {
    manager->prewarm_owed = 0;
    manager->prewarm_cursor = 0;
    for (uint32_t i = 0; i < manager->catalog->count; i++) {
        poolc_pool *pool = manager->catalog->pools[i];
        pool->prewarm_owed = prewarm_shortfall(pool);
        manager->prewarm_owed += pool->prewarm_owed;
    }
}

// A create that fails ends its pool's prewarm.
static bool prewarm(poolc_manager *manager, size_t most_creates, poolc_error *error) {
    while (manager->prewarm_owed > 0 && most_creates > 0) {
        poolc_pool *pool = manager->catalog->pools[manager->prewarm_cursor];
        if (pool->prewarm_owed == 0) {
            manager->prewarm_cursor++;
            continue;
        }
        most_creates--;
        poolc_result result = poolc_create_idle(pool);
        if (result == POOLC_OK) {
            continue;
        }
        manager->prewarm_owed -= pool->prewarm_owed;
        pool->prewarm_owed = 0;
        poolc_error failure;
        poolc_fail(&failure, result,
                   "pool '%s' stopped prewarming at %lu of %lu: prefab '%.120s' could not be "
                   "created (%s)",
                   pool->definition.name, (unsigned long)pool->storage.occupied,
                   (unsigned long)pool->definition.prewarm, pool->definition.prefab,
                   poolc_result_name(result));
        poolc_report(&manager->options, &failure, error);
        if (error) {
            return false;
        }
    }
    return true;
}

bool poolc_prewarm_unless_deferred(poolc_manager *manager, poolc_error *error) {
    return prewarm(manager, manager->options.flags & POOLC_DEFER_PREWARM ? 0 : SIZE_MAX, error);
}

size_t poolc_prewarm(poolc_manager *manager, size_t most_creates) {
    if (manager && !is_in_hook(manager)) {
        prewarm(manager, most_creates, NULL);
    }
    return manager ? manager->prewarm_owed : 0;
}
