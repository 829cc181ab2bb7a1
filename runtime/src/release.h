// Ending lives.
#ifndef POOLC_RELEASE_H
#define POOLC_RELEASE_H

#include "instances.h"
#include "order.h"

/// Takes a life that is about to end out of eviction order and off the clock.
POOLC_ALWAYS_INLINE void withdraw(life ending) {
    leave_order(ending);
    if (has_deadline(ending)) {
        poolc_cancel_deadline(ending);
    }
}

/// Counts an eviction in `counter`, and logs the pool's first.
void poolc_count_eviction(poolc_pool *pool, uint64_t *counter);

void poolc_end_life(life ending, poolc_reason reason, bool destroy);

/// Brings a pool down to a lowered limit, as far as its policy and pins allow, evicting nothing
/// that ranks above `priority`.
void poolc_shrink(poolc_pool *pool, int priority);

#endif
