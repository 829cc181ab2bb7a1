// Deadlines and idle timeouts. Lifetimes end in the order they began, and so do idle spells, so
// each pool keeps them in two queues at O(1). Only its other deadlines need a heap.
#ifndef POOLC_TIMERS_H
#define POOLC_TIMERS_H

#include "state.h"

#define NEVER UINT64_MAX

/// Starts the pool's lifetime for a new life.
void poolc_start_lifetime(life begun);

/// Cancels a deadline that `has_deadline` found.
void poolc_cancel_deadline(life of);

static inline bool has_deadline(life of) {
    return ((of.block->queued | of.block->scheduled) & poolc_impl_bit(of.slot)) != 0;
}

// For a pool with an idleTimeout, these follow each push and pop of its idle stack.
void poolc_start_idling(poolc_pool *pool, uint32_t slot);
void poolc_stop_idling(poolc_pool *pool, uint32_t slot);

/// Sets the pool's alarm, after something other than a new timer may have made one due sooner.
void poolc_review_alarm(poolc_pool *pool);

/// Carries the idle instances over to another idleTimeout, which the caller then sets.
void poolc_retime(poolc_pool *pool, uint64_t idle_timeout_ns);

#endif
