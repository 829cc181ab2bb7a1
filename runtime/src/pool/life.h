// The steps of the life cycle that the public calls, loading and restoring need.
#ifndef POOLC_LIFE_H
#define POOLC_LIFE_H

#include "pool/pool.h"
#include "pool/replay.h"

// A slot is held from one of these to the other, while a hook runs and it is neither live nor idle.
static inline void hold_slot(poolc_pool *pool, bool general) {
    pool->held++;
    if (general && pool->cap) {
        pool->cap->held++;
    }
}

static inline void unhold_slot(poolc_pool *pool, bool general) {
    POOLC_ASSERT(pool->held > 0);
    pool->held--;
    if (general && pool->cap) {
        pool->cap->held--;
    }
}

static inline void enter_frame(poolc_pool *pool, acquire_frame *frame, bool general) {
    *frame = (acquire_frame){pool->acquiring, NULL, POOLC_IMPL_STILL_LIVE};
    pool->acquiring = frame;
    if (general && pool->cap) {
        pool->cap->busy++;
    }
}

static inline void leave_frame(poolc_pool *pool, const acquire_frame *frame, bool general) {
    POOLC_ASSERT(pool->acquiring == frame);
    pool->acquiring = frame->outer;
    if (general && pool->cap) {
        pool->cap->busy--;
    }
}

// As an acquire's `arg`, this skips on_acquire. No game has this address.
static inline void *without_hook(poolc_pool *pool) {
    return &pool->prefab;
}

/// Runs on_create or on_destroy for memory that may be in no slot yet. False if on_create failed.
POOLC_PRIVATE bool poolc_run_create(poolc_pool *pool, void *instance);
POOLC_PRIVATE void poolc_run_destroy(poolc_pool *pool, void *instance);

/// Gives its first bytes to a life that a restore has brought back, and runs on_acquire.
POOLC_PRIVATE void poolc_run_acquire(slot_ref restored);

POOLC_PRIVATE poolc_result poolc_create_idle(poolc_pool *pool);

/// Destroys idle instances until the pool is down to `kept` instances, or to `kept_idle` idle ones.
/// Returns how many it destroyed.
POOLC_PRIVATE size_t poolc_destroy_idle(poolc_pool *pool, uint32_t kept, size_t kept_idle);

/// Ends a life, and then keeps its instance idle or destroys it.
POOLC_PRIVATE void poolc_release_life(slot_ref ending, poolc_reason reason, bool discarded);

/// Two parts of that, for the C# binding, which runs on_release itself between them.
POOLC_PRIVATE void poolc_end_without_hook(slot_ref ending);
POOLC_PRIVATE void poolc_keep_or_destroy(slot_ref ended, bool discarded);

/// Evict down to a lowered limit, as far as policies and pins allow.
POOLC_PRIVATE void poolc_shrink_pool(poolc_pool *pool);
POOLC_PRIVATE void poolc_shrink_group(pool_group *cap);

/// Clears pools as one, so that the hooks of each cannot refill another.
POOLC_PRIVATE poolc_result poolc_clear_together(poolc_pool *const *pools, uint32_t count);

#endif
