// Creating and destroying instances, and keeping the idle ones.
#ifndef POOLC_INSTANCES_H
#define POOLC_INSTANCES_H

#include "timers.h"

/// Works out what the inline calls may do. Call it when the settings or `occupied` have changed.
void poolc_review_detours(poolc_pool *pool);

/// Leaves the slot in no list. The pool must be under its limit.
poolc_result poolc_create_instance(poolc_pool *pool, uint32_t *slot);
poolc_result poolc_create_idle(poolc_pool *pool);

/// The slot must be in no list.
void poolc_destroy_instance(poolc_pool *pool, uint32_t slot);

/// Destroys idle instances until the pool has at most `kept` instances, or none idle.
void poolc_destroy_idle(poolc_pool *pool, uint32_t kept);

static inline void push_idle(poolc_pool *pool, uint32_t slot) {
    poolc_impl_push_idle(&pool->core, slot);
    if (pool->definition.idle_timeout_ns) {
        poolc_start_idling(pool, slot);
    }
}

static inline uint32_t pop_idle(poolc_pool *pool) {
    uint32_t slot = poolc_impl_pop_idle(&pool->core);
    if (pool->definition.idle_timeout_ns) {
        poolc_stop_idling(pool, slot);
    }
    return slot;
}

/// Keeps an instance whose life has ended, unless the pool is over a lowered limit.
static inline void put_away(poolc_pool *pool, uint32_t slot, bool destroy) {
    if (destroy || pool->occupied > pool->limit) {
        poolc_destroy_instance(pool, slot);
    } else {
        push_idle(pool, slot);
    }
}

#endif
