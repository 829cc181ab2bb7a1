#include "pool/messages.h"

#include "pool/victims.h"

bool poolc_log_missing_advance(poolc_pool *pool) {
    bool starves = pool->timers.lifetime > 0 && !pool->manager->clock.has_advanced &&
                   pool->core.order.added > 0;
    if (starves) {
        log_once_for(pool, LOGGED_NO_ADVANCE,
                     "pool '%s' has a lifetime, but nothing has expired because the game has not "
                     "called poolc_advance; call it once in each frame, or raise the maxCount if "
                     "the pool filled in the first frame",
                     pool->definition.name);
    }
    return starves;
}

// Fills a "%s '%s'" and then a "%lu" with the pool or the group that is full, and its limit.
#define FULL_ONE(pool, group)                                                                      \
    (group) ? "group" : "pool", (group) ? (group)->name : (pool)->definition.name,                 \
        (unsigned long)((group) ? (group)->limit : (pool)->limit)

static void log_full(poolc_pool *pool, pool_group *full_group, uint32_t bit, const char *what) {
    if (first_time(full_group ? &full_group->logged : &pool->logged, bit) &&
        !(full_group ? full_group->expect_full : pool->definition.expect_full)) {
        poolc_log(&pool->manager->options, "%s '%s' is full at maxCount %lu and %s",
                  FULL_ONE(pool, full_group), what);
    }
}

void poolc_log_eviction(poolc_pool *pool, pool_group *full_group) {
    if (!poolc_log_missing_advance(pool)) {
        log_full(pool, full_group, LOGGED_EVICTION,
                 "has begun to evict; raise its maxCount, or set 'expectFull: true' if that is "
                 "intended");
    }
}

void poolc_log_refusal(poolc_pool *pool, pool_group *full_group, int priority) {
    bool never_expires = poolc_log_missing_advance(pool);
    if (poolc_has_protected_victim(pool, full_group, priority)) {
        log_once_for(
            pool, LOGGED_PINNED,
            "pool '%.150s' refused an acquire: %s '%.150s' is full at maxCount %lu, and every "
            "instance that it could evict is pinned or being visited; pin fewer, or raise the "
            "maxCount",
            pool->definition.name, FULL_ONE(pool, full_group));
    } else if (!never_expires) {
        log_full(
            pool, full_group, LOGGED_FULL,
            !full_group && pool->definition.eviction == POOLC_EVICT_NONE
                ? "refused an acquire; raise its maxCount, or set 'eviction: oldest'"
                : "refused an acquire; raise its maxCount, or check the priorities and 'eviction'");
    }
}

void poolc_log_above_limit(poolc_pool *pool, const pool_group *full_group) {
    log_once_for(pool, LOGGED_ABOVE_LIMIT,
                 "pool '%.150s' has POOLC_NEVER_REFUSE and nothing could be evicted, so %s "
                 "'%.150s' went above maxCount %lu; raise the maxCount",
                 pool->definition.name, FULL_ONE(pool, full_group));
}

static const char *reason_for_busy(const poolc_pool *pool) {
    const poolc_manager *manager = pool->manager;
    if (manager->acquire_depth >= DEEPEST_ACQUIRES) {
        return "it was inside 1,000 other acquires; check for hooks that acquire in a cycle";
    }
    if (manager->phase == PHASE_RESTORING) {
        return "a restore is under way";
    }
    if (pool->clears > 0 || manager->phase == PHASE_CLOSED) {
        return "the pool is being cleared; check the reason in on_release before acquiring there";
    }
    return "it is full, and a hook cannot evict during an acquire or a reload, or take a slot "
           "whose hook is running; raise the maxCount, or acquire after the hook has returned";
}

void poolc_log_failure(poolc_pool *pool, poolc_result result) {
    const char *name = pool->definition.name;
    if (result == POOLC_BUSY) {
        log_once_for(pool, LOGGED_BUSY, "pool '%s' refused an acquire from a hook: %s", name,
                     reason_for_busy(pool));
    } else if (result == POOLC_CREATE_FAILED) {
        log_once_for(pool, LOGGED_CREATE,
                     "pool '%s' could not create an instance: on_create of '%.200s' failed", name,
                     pool->prefab.id);
    } else if (result == POOLC_NO_MEMORY) {
        log_once_for(pool, LOGGED_MEMORY,
                     "pool '%s' could not grow past %lu instances: out of memory", name,
                     (unsigned long)pool->storage.occupied);
    }
}
