// Ending lives.
#ifndef POOLC_RELEASE_H
#define POOLC_RELEASE_H

#include "error.h"
#include "instances.h"
#include "order.h"

/// Takes a life that is about to end out of eviction order and off the clock, and counts it.
POOLC_ALWAYS_INLINE void withdraw(poolc_pool *pool, life ending, poolc_reason reason) {
    leave_order(ending);
    if (has_deadline(ending)) {
        poolc_cancel_deadline(ending);
    }
    if (reason == POOLC_EXPIRED) {
        pool->expired++;
    } else if (reason == POOLC_EVICTED && pool->evicted++ == 0) {
        poolc_log(&pool->manager->options,
                  "pool '%s' is full at maxCount %lu and has begun to evict; if that is not "
                  "intended, raise its maxCount",
                  pool->definition.name, (unsigned long)pool->limit);
        poolc_review_detours(pool);
    }
}

void poolc_end_life(life ending, poolc_reason reason, bool destroy);

/// Brings a pool down to a lowered limit, as far as its policy and pins allow.
void poolc_shrink(poolc_pool *pool);

#endif
