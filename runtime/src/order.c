#include "order.h"

#include "trace.h"

poolc_handle poolc_next_victim(const poolc_pool *pool) {
    bool evicts = pool && pool->limit != POOLC_UNLIMITED;
    uint32_t slot = evicts ? choose_victim(pool, POOLC_MAX_PRIORITY) : POOLC_NO_SLOT;
    if (slot == POOLC_NO_SLOT) {
        return 0;
    }
    // A slot that is being recycled stays in its ring while its on_release runs.
    life victim = life_at(pool, is_live(life_at(pool, slot)) ? slot : pool->core.links[slot].next);
    return is_live(victim) ? handle_of(victim) : 0;
}

void poolc_requeue(life newest) {
    leave_order(newest);
    join_order(newest);
}

poolc_result poolc_touch(poolc_manager *manager, poolc_handle handle) {
    life touched;
    if (!find_life(manager, handle, &touched)) {
        return POOLC_STALE;
    }
    trace(manager, TRACE_TOUCH, (uint32_t)handle, 0);
    if (!is_pinned(touched)) {
        poolc_requeue(touched);
    }
    return POOLC_OK;
}

poolc_result poolc_pin(poolc_manager *manager, poolc_handle handle, bool pinned) {
    life target;
    if (!find_life(manager, handle, &target)) {
        return POOLC_STALE;
    }
    if (is_pinned(target) == pinned) {
        return POOLC_OK;
    }
    trace(manager, pinned ? TRACE_PIN : TRACE_UNPIN, (uint32_t)handle, 0);
    leave_order(target);
    if (pinned) {
        target.block->pinned |= poolc_impl_bit(target.slot);
        pool_of(target)->core.detours += DETOUR;
    } else {
        join_order(target);
    }
    return POOLC_OK;
}

void poolc_reorder(poolc_pool *pool, poolc_eviction policy) {
    struct poolc_pool_core *core = &pool->core;
    if (heeds_priority(pool) == (policy == POOLC_EVICT_PRIORITY)) {
        return;
    }
    for (int rank = 1; rank <= POOLC_MAX_PRIORITY; rank++) {
        for (uint32_t *ring = &pool->ranked[rank - 1]; *ring != POOLC_NO_SLOT;) {
            uint32_t slot = *ring;
            poolc_impl_ring_remove(core->links, ring, slot);
            poolc_impl_ring_append(core->links, &core->oldest, slot);
        }
    }
    for (poolc_iter it = poolc_each(pool); poolc_next(&it);) {
        *rank_of(life_in_hand(&it)) = 0;
    }
}
