// Walks by age. A walk writes nothing to its pool, so the pool cannot tell it of changes. Instead
// it remembers the age that it has reached, and the next instance is the one with the nearest age
// beyond that. Three slots in each ring are hints for finding it in O(1), and are checked first.
#include "pool/pool.h"

// A position is an age XORed with `direction_`, so that positions rise in either direction.
#define OLDEST_FIRST UINT64_C(0)
#define NEWEST_FIRST UINT64_MAX

typedef struct poolc_impl_walk_hints walk_hints;

static uint64_t age_of(const storage *store, uint32_t slot) {
    return age_word(store, slot) / AGE_STEP;
}

static uint64_t latest_age(const poolc_pool *pool) {
    return pool->manager->core.latest_age / AGE_STEP;
}

static void forget_hints(poolc_walk *walk) {
    walk->ring_mask_ = walk->pool_->core.order.ring_mask;
    for (uint32_t ring = 0; ring <= walk->ring_mask_; ring++) {
        walk->rings_[ring] = (walk_hints){NO_SLOT, NO_SLOT, NO_SLOT};
    }
}

static poolc_walk start_walk(const poolc_pool *pool, uint64_t direction) {
    poolc_walk walk = {.pool_ = pool, .direction_ = direction};
    if (pool) {
        walk.latest_ = latest_age(pool);
        walk.position_ = direction == OLDEST_FIRST ? 0 : ~(walk.latest_ + 1);
        forget_hints(&walk);
    }
    return walk;
}

poolc_walk poolc_oldest_first(const poolc_pool *pool) {
    return start_walk(pool, OLDEST_FIRST);
}

poolc_walk poolc_newest_first(const poolc_pool *pool) {
    return start_walk(pool, NEWEST_FIRST);
}

static inline walk_hints hints_at(const poolc_walk *walk, uint32_t ring, uint32_t slot) {
    uint32_t head = walk->pool_->core.order.rings[ring];
    uint32_t older = older_slot(&walk->pool_->storage, head, slot);
    uint32_t newer = newer_slot(&walk->pool_->storage, head, slot);
    return walk->direction_ == OLDEST_FIRST ? (walk_hints){older, slot, newer}
                                            : (walk_hints){newer, slot, older};
}

// True for a live slot that has kept its age since the walk began. Nothing can have come between
// such a slot and the walk, since slots join a ring only at its newest end.
static inline bool is_unchanged(const poolc_walk *walk, uint32_t slot) {
    const storage *store = &walk->pool_->storage;
    return slot != NO_SLOT && is_live(block_of(store, slot), slot) &&
           age_of(store, slot) <= walk->latest_;
}

// A slot's position if it is live in this ring and the walk has passed it, and otherwise 0.
static uint64_t passed_position(const poolc_walk *walk, uint32_t ring, uint32_t slot) {
    const storage *store = &walk->pool_->storage;
    if (slot == NO_SLOT || !is_live(block_of(store, slot), slot) ||
        ring_for(&walk->pool_->core.order, age_word(store, slot)) != ring) {
        return 0;
    }
    uint64_t position = age_of(store, slot) ^ walk->direction_;
    return position <= walk->position_ ? position : 0;
}

// A slot that was released and not reused keeps its age, and its link to the slot that came next.
// This follows such links to a live slot, or gives NO_SLOT.
static uint32_t pass_released(const poolc_walk *walk, uint32_t slot) {
    const storage *store = &walk->pool_->storage;
    for (uint64_t position = walk->position_; slot != NO_SLOT;) {
        const slot_block *block = block_of(store, slot);
        if (!(block->occupied & poolc_impl_bit(slot)) || age_of(store, slot) > walk->latest_ ||
            (age_of(store, slot) ^ walk->direction_) <= position) {
            return NO_SLOT;
        }
        if (is_live(block, slot)) {
            break;
        }
        position = age_of(store, slot) ^ walk->direction_;
        slot_link link = store->core.links[slot];
        slot = walk->direction_ == OLDEST_FIRST ? link.next : link.prev;
    }
    return slot;
}

// Finds the ring's first slot beyond the walk, from the nearest hint that still holds or else from
// the ring's start. A ring that the walk has finished needs no search.
static void search_ring(poolc_walk *walk, uint32_t ring) {
    walk_hints *hints = &walk->rings_[ring];
    hints->ahead = pass_released(walk, hints->ahead);
    if (hints->ahead != NO_SLOT) {
        return;
    }
    uint64_t current = passed_position(walk, ring, hints->current);
    uint64_t behind = passed_position(walk, ring, hints->behind);
    uint32_t head = walk->pool_->core.order.rings[ring];
    uint32_t tail = head == NO_SLOT ? head : walk->pool_->storage.core.links[head].prev;
    uint32_t last = walk->direction_ == OLDEST_FIRST ? tail : head;
    if (passed_position(walk, ring, last) > 0) {
        hints->ahead = last;
    } else if (current > 0 || behind > 0) {
        hints->ahead = current > behind ? hints->current : hints->behind;
    } else {
        hints->ahead = walk->direction_ == OLDEST_FIRST ? head : tail;
    }
    while (passed_position(walk, ring, hints->ahead) > 0) {
        *hints = hints_at(walk, ring, hints->ahead);
    }
}

static inline bool step_to_hint(poolc_walk *walk, uint32_t ring) {
    uint32_t slot = walk->rings_[ring].ahead;
    const slot_block *block = block_of(&walk->pool_->storage, slot);
    walk->position_ = age_of(&walk->pool_->storage, slot) ^ walk->direction_;
    walk->instance = poolc_impl_instance(block, slot);
    walk->handle = block->handles[slot % BLOCK_SLOTS];
    walk->rings_[ring] = hints_at(walk, ring, slot);
    return true;
}

static NEVER_INLINE bool step_across_rings(poolc_walk *walk) {
    const poolc_pool *pool = walk->pool_;
    if (walk->ring_mask_ != pool->core.order.ring_mask) {
        forget_hints(walk);
    }
    if (walk->ended_ && walk->direction_ == OLDEST_FIRST) {
        walk->latest_ = latest_age(pool);
    }
    uint32_t nearest_ring = 0;
    uint64_t nearest = UINT64_MAX;
    for (uint32_t ring = 0; ring <= walk->ring_mask_; ring++) {
        const walk_hints *hints = &walk->rings_[ring];
        if (!is_unchanged(walk, hints->ahead)) {
            search_ring(walk, ring);
        }
        uint64_t position = is_unchanged(walk, hints->ahead)
                                ? age_of(&pool->storage, hints->ahead) ^ walk->direction_
                                : UINT64_MAX;
        nearest_ring = position < nearest ? ring : nearest_ring;
        nearest = position < nearest ? position : nearest;
    }
    walk->ended_ = nearest == UINT64_MAX;
    if (!walk->ended_) {
        return step_to_hint(walk, nearest_ring);
    }
    // These are arrivals, and may have moved by the time that the walk goes on.
    for (uint32_t ring = 0; ring <= walk->ring_mask_; ring++) {
        walk->rings_[ring].ahead = NO_SLOT;
    }
    walk->instance = NULL;
    walk->handle = 0;
    return false;
}

bool poolc_step(poolc_walk *walk) {
    if (!walk->pool_) {
        return false;
    }
    bool one_ring = (walk->ring_mask_ | walk->pool_->core.order.ring_mask) == 0;
    if (POOLC_LIKELY(one_ring && is_unchanged(walk, walk->rings_[0].ahead))) {
        return step_to_hint(walk, 0);
    }
    return step_across_rings(walk);
}
