// Ending all of a pool's lives, and destroying many idle instances at once.
#include "pool/life.h"

// ---- Clearing ----

void poolc_begin_clear(poolc_pool *pool) {
    pool->clears++;
    if (pool->cap) {
        pool->cap->busy++;
    }
    poolc_choose_path(pool);
}

// By age, so that the order of the hooks does not depend on the pool's size.
void poolc_clear(poolc_pool *pool) {
    POOLC_ASSERT(!pool->is_open); // Or its hooks could refill it without end.
    while (live_count(pool) > 0) {
        slot_ref ending = slot_at(pool, pool->core.order.oldest);
        if (pool->manager->phase != PHASE_RESTORING) { // A restore records only its result.
            trace_life(ending, TRACE_CLEARED);
        }
        poolc_release_life(ending, POOLC_CLEARED, false);
    }
}

void poolc_end_clear(poolc_pool *pool) {
    POOLC_ASSERT(pool->clears > 0);
    trace(pool->manager->recorder, TRACE_END_OF_CLEAR, pool->number, 0);
    pool->clears--;
    if (pool->cap) {
        pool->cap->busy--;
    }
    poolc_choose_path(pool);
}

poolc_result poolc_clear_together(poolc_pool *const *pools, uint32_t count) {
    POOLC_ASSERT(count > 0);
    if (pools[0]->manager->phase == PHASE_RESTORING) {
        return POOLC_BUSY;
    }
    for (uint32_t i = 0; i < count; i++) {
        trace(pools[i]->manager->recorder, TRACE_CLEAR, pools[i]->number, 0);
        poolc_begin_clear(pools[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        poolc_clear(pools[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        poolc_end_clear(pools[i]);
    }
    return POOLC_OK;
}

// ---- Destroying idle instances ----

static bool has_too_many(const poolc_pool *pool, uint32_t kept, size_t kept_idle) {
    return pool->storage.occupied > kept && idle_count(pool) > kept_idle;
}

// The first round takes only blocks without a life, and starts with the highest, because their
// memory can then be freed.
size_t poolc_destroy_idle(poolc_pool *pool, uint32_t kept, size_t kept_idle) {
    size_t destroyed = 0;
    for (int round = 0; round < 2; round++) {
        for (uint32_t number = pool->storage.core.block_count;
             number-- > 0 && has_too_many(pool, kept, kept_idle);) {
            poolc_impl_note_idle(&pool->storage.core, pool->storage.core.reused);
            if (!pool->storage.core.with_idle.words[number / 64]) {
                number -= number % 64; // None of these 64 blocks has an idle slot.
                continue;
            }
            slot_block *block = pool->storage.core.blocks[number];
            for (uint64_t rest = round == 0 && block->live ? 0 : block->idle;
                 rest && has_too_many(pool, kept, kept_idle); rest &= (rest - 1) & block->idle) {
                poolc_destroy_idle_slot((slot_ref){pool, block, lowest_slot(block, rest)});
                destroyed++;
            }
        }
    }
    return destroyed;
}
