// Fitting a snapshot to the present limits, which may be lower than those that it was saved under.
#include "format/checksums.h"
#include "pool/victims.h"
#include "snapshot/stages.h"

uint64_t poolc_hash_limits(const poolc_manager *manager) {
    uint64_t hash = 0;
    for (uint32_t i = 0; i < manager->pool_count; i++) {
        const poolc_pool *pool = manager->pools[i];
        const poolc_definition *definition = &pool->definition;
        if (pool->limit == 0) {
            continue;
        }
        uint64_t cap = pool->cap ? poolc_key_of(pool->cap->name) + pool->cap->limit : 0;
        hash = mix_bits(hash ^ definition->key);
        hash = mix_bits(hash ^ ((uint64_t)pool->limit << 32 | definition->prewarm));
        hash = mix_bits(hash ^ ((uint64_t)definition->eviction << 32 | definition->priority));
        hash = mix_bits(hash ^ cap);
    }
    return hash;
}

// Counts the saved lives that may still be evicted and whose eviction keys are below `bound`. With
// `drops`, it also drops them.
static uint64_t victims_below(poolc_pool *pool, uint64_t bound, bool drops) {
    uint32_t count = 0;
    const unsigned char *lives = pool->restore.saved.record + pool->restore.saved.lives;
    bool evicts = pool->definition.eviction != POOLC_EVICT_NONE;
    for (uint32_t i = 0; evicts && i < pool->restore.saved.live_count; i++) {
        saved_life victim = saved_life_at(lives, i);
        uint64_t *dropped = &marks_of(&pool->storage, victim.slot)->dropped;
        if (!(victim.word & PINNED) && !(*dropped & poolc_impl_bit(victim.slot)) &&
            eviction_key(rank_in_group(pool, victim.word), victim.word) < bound) {
            *dropped |= drops ? poolc_impl_bit(victim.slot) : 0;
            count++;
        }
    }
    pool->restore.dropped += drops ? count : 0;
    return count;
}

// There is no memory in which to sort the lives, so a binary search finds the highest bound that
// drops no more than the surplus.
static void drop_down_to(poolc_pool *const *pools, uint32_t count, uint32_t limit) {
    uint64_t lives = 0;
    for (uint32_t i = 0; i < count; i++) {
        lives += pools[i]->restore.saved.live_count - pools[i]->restore.dropped;
    }
    if (lives <= limit) {
        return;
    }
    uint64_t bound = 0;
    for (uint64_t bit = NO_KEY; bit > 0; bit /= 2) {
        uint64_t victims = 0;
        for (uint32_t i = 0; i < count; i++) {
            victims += victims_below(pools[i], bound | bit, false);
        }
        bound |= victims <= lives - limit ? bit : 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        victims_below(pools[i], bound, true);
    }
}

void poolc_drop_surplus_lives(const poolc_manager *manager) {
    for (uint32_t i = 0; i < manager->pool_count; i++) {
        drop_down_to(&manager->pools[i], 1, manager->pools[i]->limit);
    }
    for (uint32_t i = 0; i < manager->catalog->group_count; i++) {
        const pool_group *group = &manager->catalog->groups[i];
        if (group->limit > 0) {
            drop_down_to(group->pools, group->count, group->limit);
        }
    }
}

// The highest slots go first, so that their blocks need no memory.
void poolc_drop_surplus_idle(const poolc_pool *pool) {
    const saved_pool *saved = &pool->restore.saved;
    uint32_t instances = saved->live_count - pool->restore.dropped + saved->idle_count;
    for (uint32_t slot = saved->block_count * BLOCK_SLOTS; instances > pool->limit && slot-- > 0;) {
        slot_marks *marks = marks_of(&pool->storage, slot);
        if (marks->idle & poolc_impl_bit(slot)) {
            marks->dropped |= poolc_impl_bit(slot);
            instances--;
        }
    }
}
