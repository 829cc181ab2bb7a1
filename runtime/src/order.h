// Eviction order: one ring of live slots for each rank, oldest first. Pinned slots are in none.
#ifndef POOLC_ORDER_H
#define POOLC_ORDER_H

#include "state.h"

static inline bool heeds_priority(const poolc_pool *pool) {
    return pool->definition.eviction == POOLC_EVICT_PRIORITY;
}

static inline uint8_t *rank_of(life of) {
    return (uint8_t *)(of.block->timers + of.block->capacity) + of.slot % POOLC_BLOCK_SLOTS;
}

static inline uint32_t *ring_of(life of) {
    uint8_t rank = heeds_priority(pool_of(of)) ? *rank_of(of) : 0;
    return rank > 0 ? &pool_of(of)->ranked[rank - 1] : &pool_of(of)->core.oldest;
}

static inline void join_order(life newest) {
    struct poolc_pool_core *core = &pool_of(newest)->core;
    poolc_impl_ring_append(core->links, ring_of(newest), newest.slot);
}

static inline bool is_pinned(life of) {
    return (of.block->pinned & poolc_impl_bit(of.slot)) != 0;
}

/// Takes a slot out of its ring, or drops its pin.
static inline void leave_order(life leaving) {
    struct poolc_pool_core *core = &pool_of(leaving)->core;
    if (is_pinned(leaving)) {
        leaving.block->pinned &= ~poolc_impl_bit(leaving.slot);
        core->detours -= DETOUR;
    } else {
        poolc_impl_ring_remove(core->links, ring_of(leaving), leaving.slot);
    }
}

/// The slot that a newcomer of this priority may evict, or POOLC_NO_SLOT.
static inline uint32_t choose_victim(const poolc_pool *pool, int priority) {
    uint32_t victim = pool->core.oldest;
    for (int rank = 1; victim == POOLC_NO_SLOT && rank <= priority; rank++) {
        victim = pool->ranked[rank - 1];
    }
    return pool->definition.eviction == POOLC_EVICT_NONE ? POOLC_NO_SLOT : victim;
}

/// Moves a slot that is not pinned to the back of its ring.
void poolc_requeue(life newest);

/// Carries the live instances over to another policy, which the caller then sets.
void poolc_reorder(poolc_pool *pool, poolc_eviction policy);

#endif
