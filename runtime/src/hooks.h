// Calling a hook, with the bookkeeping that lets it call back into the manager.
#ifndef POOLC_HOOKS_H
#define POOLC_HOOKS_H

#include "state.h"

// Stops a hook that acquires without end, in a pool large enough to exhaust the stack.
enum { DEEPEST_HOOKS = 1000 };

/// A frame as each hook finds it, and as each must leave it but for the instance and the handle.
static inline hook_frame blank_frame(poolc_pool *pool) {
    hook_frame *outer = pool->core.frame;
    hook_frame frame = {.event = {.manager = pool->manager, .pool = pool}, .outer = outer};
    frame.event.user = pool->binding ? pool->binding->prefab.user : NULL;
    if (outer) {
        // Only an on_acquire has a live handle in its event.
        frame.acquiring = poolc_get(pool->manager, outer->event.handle) ? outer : outer->acquiring;
        frame.depth = outer->depth + 1;
    }
    return frame;
}

/// The frame for the pool's next hook: its ready one if that is free, or else `spare`.
POOLC_ALWAYS_INLINE hook_frame *choose_frame(poolc_pool *pool, hook_frame *spare) {
    if (POOLC_LIKELY(!pool->core.frame)) {
        return &pool->ready_frame;
    }
    *spare = blank_frame(pool);
    return spare;
}

POOLC_ALWAYS_INLINE void enter_hook(poolc_pool *pool, hook_frame *frame, life about) {
    frame->event.instance = poolc_impl_instance_in(&pool->core, &about.block->core, about.slot);
    pool->core.frame = frame;
    pool->manager->hook_depth++;
}

POOLC_ALWAYS_INLINE void leave_hook(poolc_pool *pool, const hook_frame *frame) {
    pool->core.frame = frame->outer;
    pool->manager->hook_depth--;
}

/// Stales a handle and runs on_release, in a frame that has been entered. The handle is then in
/// the frame's event.
POOLC_ALWAYS_INLINE void run_release_hook(poolc_pool *pool, hook_frame *frame, life ending,
                                          poolc_reason reason) {
    frame->event.handle = handle_of(ending);
    // Stale the handle first: the hook may try to release it again.
    ending.block->core.live &= ~poolc_impl_bit(ending.slot);
    if (pool->on_release) {
        frame->event.reason = reason;
        pool->on_release(&frame->event);
        frame->event.reason = POOLC_RELEASED;
    }
}

#endif
