// Beginning lives, where the inline call cannot.
#include "hooks.h"
#include "release.h"
#include "trace.h"

#include <string.h>

static poolc_acquired end_at_once(poolc_pool *pool, hook_frame *frame, poolc_handle evicted) {
    bool destroy = frame->fate == DISCARDED_ITSELF;
    frame->fate = STILL_LIVE;
    pool->held--;
    put_away(pool, life_with_id(pool->manager, (uint32_t)frame->event.handle).slot, destroy);
    return (poolc_acquired){.evicted = evicted, .result = POOLC_STALE};
}

// Makes a slot live, once it is in its ring and counted, runs on_acquire, and leaves the frame.
POOLC_ALWAYS_INLINE poolc_acquired begin_life(poolc_pool *pool, hook_frame *frame, life begun,
                                              poolc_handle evicted, void *arg) {
    frame->event.handle = poolc_impl_renew(&begun.block->core, begun.slot);
    begun.block->core.live |= poolc_impl_bit(begun.slot);
    if (pool->binding->prefab.initial) {
        memcpy(frame->event.instance, pool->binding->prefab.initial, pool->binding->prefab.size);
    }
    if (pool->binding->prefab.on_acquire) {
        frame->event.arg = arg;
        pool->binding->prefab.on_acquire(&frame->event);
        frame->event.arg = NULL;
    }
    leave_hook(pool, frame);
    if (!POOLC_LIKELY(frame->fate == STILL_LIVE)) {
        return end_at_once(pool, frame, evicted);
    }
    return (poolc_acquired){frame->event.instance, frame->event.handle, evicted, POOLC_OK};
}

static poolc_result refuse(poolc_pool *pool) {
    if (pool->refused++ == 0) {
        poolc_log(&pool->manager->options,
                  "pool '%s' is full at maxCount %lu and refused an acquire; raise its maxCount%s",
                  pool->definition.name, (unsigned long)pool->limit,
                  pool->definition.eviction == POOLC_EVICT_NONE
                      ? ", or set 'eviction: oldest'"
                      : ", or pin fewer and check priorities");
    }
    return POOLC_FULL;
}

// A slot for a new life: one in no list, or a victim that is still live.
static inline poolc_result find_place(poolc_pool *pool, int priority, uint32_t *slot) {
    if (pool->limit == 0) {
        return POOLC_DISABLED;
    }
    // What pins kept above a lowered maxCount goes as soon as it may.
    if (live_count(pool) > pool->limit && !pool->frame) {
        poolc_shrink(pool);
    }
    if (live_count(pool) + pool->held < pool->limit) {
        if (pool->core.idle != POOLC_NO_SLOT) {
            *slot = pop_idle(pool);
            return POOLC_OK;
        }
        return poolc_create_instance(pool, slot);
    }
    if (live_count(pool) < pool->limit) {
        return POOLC_BUSY;
    }
    *slot = choose_victim(pool, priority);
    return *slot == POOLC_NO_SLOT ? refuse(pool) : pool->frame ? POOLC_BUSY : POOLC_OK;
}

poolc_acquired poolc_impl_acquire(poolc_pool *pool, int priority, void *arg) {
    if (!pool || (pool->removed && pool->clears == 0)) {
        return (poolc_acquired){.result = POOLC_NOT_FOUND};
    }
    if (priority < 0 || priority > POOLC_MAX_PRIORITY) {
        return (poolc_acquired){.result = POOLC_BAD_ARGUMENT};
    }
    if (pool->clears > 0 || pool->manager->hook_depth >= DEEPEST_HOOKS) {
        return (poolc_acquired){.result = POOLC_BUSY};
    }
    unsigned request = (unsigned)priority << TRACE_PRIORITY_SHIFT;
    uint32_t slot = POOLC_NO_SLOT;
    poolc_result result = find_place(pool, priority, &slot);
    if (result != POOLC_OK) {
        trace(pool->manager, request | TRACE_REFUSE, pool->number, 0);
        return (poolc_acquired){.result = result};
    }
    life begun = life_at(pool, slot);
    trace(pool->manager, request | (is_live(begun) ? TRACE_RECYCLE : TRACE_ACQUIRE), pool->number,
          id_of(begun));
    hook_frame spare;
    hook_frame *frame = choose_frame(pool, &spare);
    poolc_handle evicted = 0;
    enter_hook(pool, frame, begun);
    if (is_live(begun)) {
        withdraw(pool, begun, POOLC_EVICTED);
        run_release_hook(pool, frame, begun, POOLC_EVICTED);
        evicted = frame->event.handle;
    }
    if (heeds_priority(pool)) {
        *rank_of(begun) = (uint8_t)priority;
    }
    join_order(begun);
    if (pool->definition.lifetime_ns) {
        poolc_start_lifetime(begun);
    }
    poolc_impl_count_life(&pool->core);
    return begin_life(pool, frame, begun, evicted, arg);
}

// ---- The inline call's two cases, for a pool that has only hooks. Most games' pools do. ----

static inline bool may_run_hooks(const poolc_pool *pool) {
    return !pool->frame && pool->manager->hook_depth < DEEPEST_HOOKS;
}

poolc_acquired poolc_impl_reuse_hooked(poolc_pool *pool, int priority, void *arg) {
    struct poolc_pool_core *core = &pool->core;
    if (!POOLC_LIKELY(may_run_hooks(pool))) {
        return poolc_impl_acquire(pool, priority, arg);
    }
    life begun = life_at(pool, poolc_impl_pop_idle(core));
    poolc_impl_ring_append(core->next, core->prev, &core->oldest, begun.slot);
    poolc_impl_count_life(core);
    enter_hook(pool, &pool->ready_frame, begun);
    return begin_life(pool, &pool->ready_frame, begun, 0, arg);
}

poolc_acquired poolc_impl_recycle_hooked(poolc_pool *pool, int priority, void *arg) {
    struct poolc_pool_core *core = &pool->core;
    hook_frame *frame = &pool->ready_frame;
    if (!POOLC_LIKELY(core->recycles && may_run_hooks(pool))) {
        return poolc_impl_acquire(pool, priority, arg);
    }
    life victim = life_at(pool, core->oldest);
    core->oldest = core->next[victim.slot];
    pool->evicted++;
    enter_hook(pool, frame, victim);
    run_release_hook(pool, frame, victim, POOLC_EVICTED);
    // Finding the slot again costs less than saving all that is known of it across the call.
    life begun = life_with_id(pool->manager, (uint32_t)frame->event.handle);
    // It is already last in the ring, unless the hook put another behind it.
    if (!POOLC_LIKELY(core->next[begun.slot] == core->oldest)) {
        leave_order(begun);
        join_order(begun);
    }
    core->begun++;
    return begin_life(pool, frame, begun, frame->event.handle, arg);
}
