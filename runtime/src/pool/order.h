// The order of a pool's live slots: which is the oldest, and which is evicted next.
//
// A priority pool has a ring for each priority, and any other pool uses only the first. A slot only
// ever joins a ring at the newest end, so ages rise along it. Pinned slots stay in their ring, so
// that a walk finds them by age. `last_pinned` is the last of those at the ring's start, so the
// victim is the slot after it. It passes each pinned slot once, since unpinning moves a slot.
#ifndef POOLC_ORDER_H
#define POOLC_ORDER_H

#include "pool/storage.h"

typedef struct poolc_impl_order slot_order;

#define AGE_STEP POOLC_IMPL_AGE_STEP
#define PINNED 8u

// Age words stay below this: at one acquire in each nanosecond, for more than four years.
#define AGE_LIMIT (UINT64_C(1) << 61)

static inline uint64_t age_word(const storage *store, uint32_t slot) {
    return block_of(store, slot)->ages[slot % BLOCK_SLOTS];
}

static inline bool is_pinned(const storage *store, uint32_t slot) {
    return (age_word(store, slot) & PINNED) != 0;
}

/// Also the priority that counts: a pool that does not heed priorities has only ring 0.
static inline uint32_t ring_for(const slot_order *order, uint64_t word_or_priority) {
    return (uint32_t)word_or_priority & order->ring_mask;
}

// A slot's neighbours in the ring that starts at `head`, or NO_SLOT at either end.
static inline uint32_t newer_slot(const storage *store, uint32_t head, uint32_t slot) {
    return store->core.links[slot].next == head ? NO_SLOT : store->core.links[slot].next;
}

static inline uint32_t older_slot(const storage *store, uint32_t head, uint32_t slot) {
    return slot == head ? NO_SLOT : store->core.links[slot].prev;
}

static inline uint32_t first_unpinned(const slot_order *order, const storage *store,
                                      uint32_t ring) {
    uint32_t last = order->last_pinned[ring];
    return last == NO_SLOT ? order->rings[ring] : newer_slot(store, order->rings[ring], last);
}

/// The oldest unpinned slot of the lowest priority that has one, if that priority is at most
/// `priority`, and otherwise NO_SLOT.
static inline uint32_t order_victim(const slot_order *order, const storage *store, int priority) {
    uint32_t slot = first_unpinned(order, store, 0);
    for (uint32_t ring = 1; slot == NO_SLOT && ring <= ring_for(order, (uint64_t)priority);
         ring++) {
        slot = first_unpinned(order, store, ring);
    }
    return slot;
}

/// The victim after this one, by the same rule.
POOLC_PRIVATE uint32_t poolc_order_next_victim(const slot_order *order, const storage *store,
                                               uint32_t slot, int priority);

POOLC_PRIVATE void poolc_order_remove(slot_order *order, const storage *store, uint32_t slot);

/// The same, and quicker in a pool without pins.
POOLC_ALWAYS_INLINE void order_remove(slot_order *order, const storage *store,
                                      const slot_block *block, uint32_t slot) {
    if (POOLC_LIKELY(order->pins == 0)) {
        uint32_t ring = order->ring_mask ? ring_for(order, block->ages[slot % BLOCK_SLOTS]) : 0;
        poolc_impl_ring_remove(store->core.links, &order->rings[ring], slot);
    } else {
        poolc_order_remove(order, store, slot);
    }
}

/// Empties the rings.
POOLC_PRIVATE void poolc_order_reset(slot_order *order, poolc_eviction policy);

/// Gives a slot the newest age, and makes it pinned or not.
POOLC_PRIVATE void poolc_order_renew(slot_order *order, const storage *store, uint32_t slot,
                                     uint64_t age, bool pinned);

/// Pins a slot that is not pinned. It keeps its age.
POOLC_PRIVATE void poolc_order_pin(slot_order *order, const storage *store, uint32_t slot);

/// Goes through the slots by age. `rest` starts as a copy of the rings. NO_SLOT at the end.
POOLC_PRIVATE uint32_t poolc_order_take_oldest(const slot_order *order, const storage *store,
                                               uint32_t rest[POOLC_MAX_PRIORITY + 1]);

/// Sets `rest` to go through only the slots that are newer than `age`.
POOLC_PRIVATE void poolc_order_find_newer(const slot_order *order, const storage *store,
                                          uint64_t age, uint32_t rest[POOLC_MAX_PRIORITY + 1]);

/// Moves the slots to the rings of another policy.
POOLC_PRIVATE void poolc_order_set_policy(slot_order *order, const storage *store,
                                          poolc_eviction policy);

// ---- Snapshots ----

POOLC_PRIVATE void poolc_order_save(const slot_order *order, const storage *store,
                                    const saved_pool *saved, unsigned char *record);

/// Checks the list of lives, and marks their slots.
POOLC_PRIVATE bool poolc_order_check(const storage *store, const saved_pool *saved,
                                     uint64_t latest_age);

/// Follows poolc_storage_restore.
POOLC_PRIVATE void poolc_order_restore(slot_order *order, const storage *store,
                                       const saved_pool *saved, poolc_eviction policy);

#endif
