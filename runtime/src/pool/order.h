// The order of a pool's live slots: which is the oldest, and which is evicted next.
//
// All of them are in one ring. A slot only ever joins it at the newest end, so ages rise along it.
// Pinned slots stay there, so that a walk finds them by age. `last_pinned` is the last of those at
// the ring's start, so the victim is the slot after it. It passes each pinned slot once, since
// unpinning moves a slot.
//
// A priority pool finds its victims in a second ring for each priority, which has no pinned slots.
#ifndef POOLC_ORDER_H
#define POOLC_ORDER_H

#include "pool/storage.h"

typedef struct poolc_impl_order slot_order;
typedef struct poolc_impl_pinned_run pinned_run;

#define AGE_STEP POOLC_IMPL_AGE_STEP
#define PINNED POOLC_IMPL_PINNED
#define PINNED_RUNS POOLC_IMPL_PINNED_RUNS

// Age words stay below this: at one acquire in each nanosecond, for more than four years.
#define AGE_LIMIT (UINT64_C(1) << 61)

static inline uint64_t age_word(const storage *store, uint32_t slot) {
    return block_of(store, slot)->ages[slot % BLOCK_SLOTS];
}

static inline bool is_pinned(const storage *store, uint32_t slot) {
    return (age_word(store, slot) & PINNED) != 0;
}

/// The priority that counts, which is 0 in a pool that does not heed priorities.
static inline uint32_t priority_in(const slot_order *order, uint64_t word_or_priority) {
    return (uint32_t)word_or_priority & order->priority_mask;
}

// ---- By age. Each of these gives NO_SLOT if there is no such slot. ----

static inline uint32_t newest_slot(const slot_order *order, const storage *store) {
    return order->oldest == NO_SLOT ? NO_SLOT : store->core.links[order->oldest].prev;
}

static inline uint32_t newer_slot(const slot_order *order, const storage *store, uint32_t slot) {
    return next_in_ring(store->core.links, order->oldest, slot);
}

static inline uint32_t older_slot(const slot_order *order, const storage *store, uint32_t slot) {
    return slot == order->oldest ? NO_SLOT : store->core.links[slot].prev;
}

static inline uint32_t first_unpinned(const slot_order *order, const storage *store) {
    return order->last_pinned == NO_SLOT ? order->oldest
                                         : newer_slot(order, store, order->last_pinned);
}

// ---- Victims ----

static inline uint32_t first_of_priorities(const slot_order *order, uint32_t lowest, int highest) {
    uint32_t slot = NO_SLOT;
    for (uint32_t priority = lowest; slot == NO_SLOT && priority <= (uint32_t)highest; priority++) {
        slot = order->by_priority[priority];
    }
    return slot;
}

/// The oldest unpinned slot of the lowest priority that has one, if that priority is at most
/// `priority`, and otherwise NO_SLOT.
static inline uint32_t order_victim(const slot_order *order, const storage *store, int priority) {
    return order->priority_mask ? first_of_priorities(order, 0, priority)
                                : first_unpinned(order, store);
}

/// The victim after this one, by the same rule. Pinned slots between the two are a run, which it
/// keeps in `runs` so that the next search can jump over it. `*passed` counts the runs of one
/// search, and starts at 0.
POOLC_PRIVATE uint32_t poolc_order_next_victim(const slot_order *order, const storage *store,
                                               uint32_t slot, int priority,
                                               pinned_run runs[PINNED_RUNS], size_t *passed);

/// True if a live slot, pinned or not, has this as the priority that counts.
static inline bool has_priority(const slot_order *order, uint32_t priority) {
    return order->priority_mask
               ? order->by_priority[priority] != NO_SLOT || order->pins_by_priority[priority] > 0
               : order->oldest != NO_SLOT;
}

// ---- Changes ----

/// Call this for a slot that has joined the ring by age, and is not pinned.
POOLC_ALWAYS_INLINE void order_by_priority(slot_order *order, const storage *store, uint32_t slot,
                                           uint64_t word_or_priority) {
    if (order->priority_mask) {
        poolc_impl_ring_append(store->priority_links,
                               &order->by_priority[priority_in(order, word_or_priority)], slot);
    }
}

POOLC_ALWAYS_INLINE void unorder_by_priority(slot_order *order, const storage *store,
                                             const slot_block *block, uint32_t slot) {
    if (order->priority_mask) {
        uint32_t priority = priority_in(order, block->ages[slot % BLOCK_SLOTS]);
        poolc_impl_ring_remove(store->priority_links, &order->by_priority[priority], slot);
    }
}

POOLC_PRIVATE void poolc_order_remove(slot_order *order, const storage *store, uint32_t slot);

/// The same, and quicker in a pool without pins.
POOLC_ALWAYS_INLINE void order_remove(slot_order *order, const storage *store,
                                      const slot_block *block, uint32_t slot) {
    if (POOLC_LIKELY(order->pins == 0)) {
        unorder_by_priority(order, store, block, slot);
        poolc_impl_order_remove(order, store->core.links, slot);
    } else {
        poolc_order_remove(order, store, slot);
    }
}

POOLC_PRIVATE void poolc_order_init(slot_order *order);

/// Gives a slot the newest age, and makes it pinned or not.
POOLC_PRIVATE void poolc_order_renew(slot_order *order, const storage *store, uint32_t slot,
                                     uint64_t age, bool pinned);

/// Pins a slot that is not pinned. It keeps its age.
POOLC_PRIVATE void poolc_order_pin(slot_order *order, const storage *store, uint32_t slot);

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
                                       const saved_pool *saved);

#endif
