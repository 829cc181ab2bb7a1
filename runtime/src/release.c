#include "release.h"

#include "hooks.h"
#include "trace.h"

void poolc_end_life(life ending, poolc_reason reason, bool destroy) {
    poolc_pool *pool = pool_of(ending);
    hook_frame spare;
    hook_frame *frame = choose_frame(pool, &spare);
    withdraw(pool, ending, reason);
    enter_hook(pool, frame, ending);
    run_release_hook(pool, frame, ending, reason);
    leave_hook(pool, frame);
    // Only an on_acquire can have had this handle in its event while it was live.
    for (hook_frame *outer = pool->frame; outer; outer = outer->outer) {
        if (outer->event.handle == frame->event.handle) {
            outer->fate = destroy ? DISCARDED_ITSELF : RELEASED_ITSELF;
            pool->held++;
            return;
        }
    }
    put_away(pool, ending.slot, destroy);
}

void poolc_impl_release(struct poolc_block *block, uint32_t slot) {
    life ending = {(slot_block *)block, slot};
    poolc_pool *pool = block->pool;
    if (!POOLC_LIKELY(has_only_hooks(pool))) {
        trace(pool->manager, TRACE_RELEASE, id_of(ending), 0);
        poolc_end_life(ending, POOLC_RELEASED, false);
        return;
    }
    hook_frame *frame = &pool->ready_frame;
    poolc_impl_ring_remove(pool->core.next, pool->core.prev, &pool->core.oldest, slot);
    enter_hook(pool, frame, ending);
    run_release_hook(pool, frame, ending, POOLC_RELEASED);
    leave_hook(pool, frame);
    poolc_impl_push_idle(&pool->core, slot);
}

poolc_result poolc_discard(poolc_manager *manager, poolc_handle handle) {
    life ending;
    if (!find_life(manager, handle, &ending)) {
        return POOLC_STALE;
    }
    trace(manager, TRACE_RELEASE, (uint32_t)handle, 0);
    poolc_end_life(ending, POOLC_RELEASED, true);
    return POOLC_OK;
}

void poolc_shrink(poolc_pool *pool) {
    poolc_destroy_idle(pool, pool->limit);
    while (live_count(pool) > pool->limit) {
        uint32_t slot = choose_victim(pool, POOLC_MAX_PRIORITY);
        if (slot == POOLC_NO_SLOT) {
            return;
        }
        trace(pool->manager, TRACE_SHRINK, id_of(life_at(pool, slot)), 0);
        poolc_end_life(life_at(pool, slot), POOLC_EVICTED, true);
    }
}
