// Beginning lives, where the inline call cannot.
#include "hooks.h"
#include "release.h"
#include "trace.h"

#include <string.h>

// Makes a slot live, once it is in its ring and counted, runs on_acquire, and leaves the frame.
POOLC_ALWAYS_INLINE poolc_acquired begin_life(poolc_pool *pool, struct hook_frame *frame,
                                              life begun, poolc_handle evicted, void *arg) {
    const poolc_prefab *prefab = &pool->binding->prefab;
    poolc_handle handle = poolc_impl_renew(&begun.block->core, begun.slot);
    begun.block->core.live |= poolc_impl_bit(begun.slot);
    frame->acquiring = begun.slot;
    frame->event.handle = handle;
    frame->event.reason = POOLC_RELEASED;
    frame->event.arg = arg;
    if (prefab->initial) {
        memcpy(frame->event.instance, prefab->initial, prefab->size);
    }
    if (prefab->on_acquire) {
        prefab->on_acquire(&frame->event);
    }
    leave_hook(pool, frame);
    if (POOLC_LIKELY(frame->fate == STILL_LIVE)) {
        return (poolc_acquired){frame->event.instance, handle, evicted, POOLC_OK};
    }
    pool->held--;
    put_away(pool, begun.slot, frame->fate == DISCARDED_ITSELF);
    return (poolc_acquired){.evicted = evicted, .result = POOLC_STALE};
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
    struct hook_frame frame;
    poolc_handle evicted = 0;
    enter_hook(pool, &frame, begun);
    if (is_live(begun)) {
        withdraw(pool, begun, POOLC_EVICTED);
        evicted = run_release_hook(pool, &frame, begun, POOLC_EVICTED);
    }
    if (heeds_priority(pool)) {
        *rank_of(begun) = (uint8_t)priority;
    }
    join_order(begun);
    if (pool->definition.lifetime_ns) {
        poolc_start_lifetime(begun);
    }
    poolc_impl_count_life(&pool->core);
    return begin_life(pool, &frame, begun, evicted, arg);
}

// The inline call's two cases, with hooks. Most games have pools like this.
poolc_acquired poolc_impl_acquire_hooked(poolc_pool *pool, int priority, void *arg) {
    struct poolc_pool_core *core = &pool->core;
    struct hook_frame frame;
    if (!POOLC_LIKELY(!pool->frame && pool->manager->hook_depth < DEEPEST_HOOKS)) {
        return poolc_impl_acquire(pool, priority, arg);
    }
    if (core->idle != POOLC_NO_SLOT) {
        life begun = life_at(pool, poolc_impl_pop_idle(core));
        poolc_impl_ring_append(core->next, core->prev, &core->oldest, begun.slot);
        poolc_impl_count_life(core);
        enter_hook(pool, &frame, begun);
        return begin_life(pool, &frame, begun, 0, arg);
    }
    if (!POOLC_LIKELY(core->recycles)) {
        return poolc_impl_acquire(pool, priority, arg);
    }
    life begun = life_at(pool, core->oldest);
    core->oldest = core->next[begun.slot];
    pool->evicted++;
    enter_hook(pool, &frame, begun);
    poolc_handle evicted = run_release_hook(pool, &frame, begun, POOLC_EVICTED);
    // The slot is already last in the ring, unless the hook put another behind it.
    if (!POOLC_LIKELY(core->next[begun.slot] == core->oldest)) {
        leave_order(begun);
        join_order(begun);
    }
    core->begun++;
    return begin_life(pool, &frame, begun, evicted, arg);
}
