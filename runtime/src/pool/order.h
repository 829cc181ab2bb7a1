// The order of a pool's live slots: which is the oldest, and which is evicted next.
//
// All of them are in one ring. A slot only ever joins it at the newest end, so ages rise along it.
// Pinned slots stay there, so that a walk finds them by age.
//
// A slot's class is its pin and, if its pool heeds priorities, its priority. A pool with several
// classes is ranked. It knows the first unpinned slot of each priority, and when that one leaves,
// it looks along the ring for the next of that class. So it passes each slot once for each
// priority.
#ifndef POOLC_ORDER_H
#define POOLC_ORDER_H

#include "pool/storage.h"

typedef struct poolc_impl_order slot_order;
typedef struct poolc_impl_gaps class_gaps;

#define AGE_STEP POOLC_IMPL_AGE_STEP
#define PINNED 8u
#define GAPS POOLC_IMPL_GAPS

// Age words stay below this: at one acquire in each nanosecond, for more than four years.
#define AGE_LIMIT (UINT64_C(1) << 61)

static inline uint64_t age_word(const storage *store, uint32_t slot) {
    return block_of(store, slot)->ages[slot % BLOCK_SLOTS];
}

/// True if an age word is beyond this age, whatever its pin and priority.
static inline bool is_newer(uint64_t word, uint64_t age) {
    return word >= age + AGE_STEP;
}

static inline bool is_pinned(const storage *store, uint32_t slot) {
    return (age_word(store, slot) & PINNED) != 0;
}

/// The priority that counts, which is 0 in a pool that does not heed priorities.
static inline uint32_t priority_in(const slot_order *order, uint64_t word_or_priority) {
    return (uint32_t)word_or_priority & order->priority_mask;
}

static inline bool is_ranked(const slot_order *order) {
    return (order->pins | order->priority_mask) != 0;
}

// ---- By age. Each of these gives NO_SLOT if there is no such slot. ----

static inline uint32_t newest_slot(const slot_order *order, const storage *store) {
    return order->oldest == NO_SLOT ? NO_SLOT : store->core.links[order->oldest].prev;
}

static inline uint32_t newer_slot(const slot_order *order, const storage *store, uint32_t slot) {
    return next_in_ring(store->core.links, order->oldest, slot);
}

// ---- Victims ----

static inline uint32_t first_of_priorities(const slot_order *order, uint32_t lowest, int highest) {
    uint32_t slot = NO_SLOT;
    for (uint32_t priority = lowest; slot == NO_SLOT && priority <= (uint32_t)highest; priority++) {
        slot = order->first_unpinned[priority];
    }
    return slot;
}

/// The oldest unpinned slot of the lowest priority that has one, if that priority is at most
/// `priority`, and otherwise NO_SLOT.
static inline uint32_t order_victim(const slot_order *order, int priority) {
    return is_ranked(order) ? first_of_priorities(order, 0, priority) : order->oldest;
}

/// The victim after this one, by the same rule. It keeps the slots between the two as the `nth`
/// gap, so that the next search from the same slot can jump over them.
POOLC_PRIVATE uint32_t poolc_order_next_victim(const slot_order *order, const storage *store,
                                               uint32_t slot, int priority, class_gaps *gaps,
                                               size_t nth);

// ---- Changes ----

/// Makes a ranked pool release the slot in the library. Returns the slot, which may be NO_SLOT.
static inline uint32_t mark_indexed(const storage *store, uint32_t slot) {
    if (slot != NO_SLOT) {
        block_of(store, slot)->indexed |= poolc_impl_bit(slot);
    }
    return slot;
}

/// Call this for a slot that has joined the ring, and is not pinned.
POOLC_ALWAYS_INLINE void join_class(slot_order *order, const storage *store, uint32_t slot,
                                    uint64_t word_or_priority) {
    uint32_t *first = &order->first_unpinned[priority_in(order, word_or_priority)];
    if (POOLC_UNLIKELY(*first == NO_SLOT)) {
        *first = mark_indexed(store, slot);
    }
}

/// For a slot of a ranked pool, before it leaves the ring or is pinned.
POOLC_PRIVATE void poolc_leave_class(slot_order *order, const storage *store, uint32_t slot);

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
