// Calling a hook, with the bookkeeping that lets it call back into the manager.
#ifndef POOLC_HOOKS_H
#define POOLC_HOOKS_H

#include "state.h"

// Stops a hook that acquires without end, in a pool large enough to exhaust the stack.
enum { DEEPEST_HOOKS = 1000 };

// A running hook. If on_acquire ends its own life, the slot stays held until the hook returns.
struct hook_frame {
    struct hook_frame *outer;
    uint32_t acquiring; // The slot whose on_acquire this is, or POOLC_NO_SLOT.
    enum { STILL_LIVE, RELEASED_ITSELF, DISCARDED_ITSELF } fate;
    poolc_event event;
};

POOLC_ALWAYS_INLINE void enter_hook(poolc_pool *pool, struct hook_frame *frame, life about) {
    frame->outer = pool->frame;
    frame->acquiring = POOLC_NO_SLOT;
    frame->fate = STILL_LIVE;
    frame->event.manager = pool->manager;
    frame->event.pool = pool;
    frame->event.instance = poolc_impl_instance(&about.block->core, about.slot);
    frame->event.handle = 0;
    frame->event.reason = POOLC_RELEASED;
    frame->event.arg = NULL;
    frame->event.user = pool->binding->prefab.user;
    pool->frame = frame;
    pool->manager->hook_depth++;
}

POOLC_ALWAYS_INLINE void leave_hook(poolc_pool *pool, const struct hook_frame *frame) {
    pool->frame = frame->outer;
    pool->manager->hook_depth--;
}

/// Ends a life in a frame that has been entered, and returns the handle that it had.
POOLC_ALWAYS_INLINE poolc_handle run_release_hook(poolc_pool *pool, struct hook_frame *frame,
                                                  life ending, poolc_reason reason) {
    poolc_handle handle = handle_of(ending);
    // Stale the handle first: the hook may try to release it again.
    ending.block->core.live &= ~poolc_impl_bit(ending.slot);
    pool->core.ended++;
    if (pool->binding->prefab.on_release) {
        frame->event.handle = handle;
        frame->event.reason = reason;
        pool->held++;
        pool->binding->prefab.on_release(&frame->event);
        pool->held--;
    }
    return handle;
}

/// True if hooks are all that keeps the inline calls from serving this pool.
static inline bool has_only_hooks(const poolc_pool *pool) {
    return pool->core.detours == POOLC_DETOUR_HOOKS && !pool->frame;
}

#endif
