#include "pool/order.h"

static void pass_pinned(slot_order *order, const storage *store, uint32_t ring) {
    for (uint32_t slot;
         (slot = first_unpinned(order, store, ring)) != NO_SLOT && is_pinned(store, slot);) {
        order->last_pinned[ring] = slot;
    }
}

void poolc_order_pin(slot_order *order, const storage *store, uint32_t slot) {
    block_of(store, slot)->ages[slot % BLOCK_SLOTS] |= PINNED;
    order->pins++;
    pass_pinned(order, store, ring_for(order, age_word(store, slot)));
}

// The age word must be newer than all the others.
static inline void add_newest(slot_order *order, const storage *store, uint32_t slot,
                              uint64_t word) {
    block_of(store, slot)->ages[slot % BLOCK_SLOTS] = word;
    poolc_impl_ring_append(store->core.links, &order->rings[ring_for(order, word)], slot);
    if (word & PINNED) {
        poolc_order_pin(order, store, slot);
    }
}

void poolc_order_remove(slot_order *order, const storage *store, uint32_t slot) {
    uint64_t word = age_word(store, slot);
    uint32_t ring = ring_for(order, word);
    bool was_victim = slot == first_unpinned(order, store, ring);
    if (slot == order->last_pinned[ring]) {
        order->last_pinned[ring] = older_slot(store, order->rings[ring], slot);
    }
    order->pins -= (word & PINNED) != 0;
    poolc_impl_ring_remove(store->core.links, &order->rings[ring], slot);
    if (was_victim) {
        pass_pinned(order, store, ring);
    }
}

void poolc_order_renew(slot_order *order, const storage *store, uint32_t slot, uint64_t age,
                       bool pinned) {
    uint64_t priority = age_word(store, slot) & POOLC_MAX_PRIORITY;
    poolc_order_remove(order, store, slot);
    add_newest(order, store, slot, age | (pinned ? PINNED : 0) | priority);
}

uint32_t poolc_order_next_victim(const slot_order *order, const storage *store, uint32_t slot,
                                 int priority) {
    uint32_t ring = ring_for(order, age_word(store, slot));
    do {
        slot = newer_slot(store, order->rings[ring], slot);
    } while (slot != NO_SLOT && is_pinned(store, slot));
    while (slot == NO_SLOT && ring < ring_for(order, (uint64_t)priority)) {
        slot = first_unpinned(order, store, ++ring);
    }
    return slot;
}

// ---- Whole pools ----

static uint32_t ring_mask_for(poolc_eviction policy) {
    return policy == POOLC_EVICT_PRIORITY ? POOLC_MAX_PRIORITY : 0;
}

void poolc_order_reset(slot_order *order, poolc_eviction policy) {
    order->ring_mask = ring_mask_for(policy);
    order->pins = 0;
    for (int ring = 0; ring <= POOLC_MAX_PRIORITY; ring++) {
        order->rings[ring] = order->last_pinned[ring] = NO_SLOT;
    }
}

uint32_t poolc_order_take_oldest(const slot_order *order, const storage *store,
                                 uint32_t rest[POOLC_MAX_PRIORITY + 1]) {
    uint32_t oldest = 0;
    for (uint32_t ring = 1; ring <= order->ring_mask; ring++) {
        if (rest[ring] != NO_SLOT &&
            (rest[oldest] == NO_SLOT ||
             age_word(store, rest[ring]) < age_word(store, rest[oldest]))) {
            oldest = ring;
        }
    }
    uint32_t slot = rest[oldest];
    rest[oldest] = slot == NO_SLOT ? slot : newer_slot(store, order->rings[oldest], slot);
    return slot;
}

void poolc_order_find_newer(const slot_order *order, const storage *store, uint64_t age,
                            uint32_t rest[POOLC_MAX_PRIORITY + 1]) {
    for (uint32_t ring = 0; ring <= order->ring_mask; ring++) {
        uint32_t head = order->rings[ring];
        uint32_t slot = head == NO_SLOT ? head : store->core.links[head].prev;
        for (rest[ring] = NO_SLOT; slot != NO_SLOT && age_word(store, slot) >= age + AGE_STEP;
             slot = older_slot(store, head, slot)) {
            rest[ring] = slot;
        }
    }
}

void poolc_order_set_policy(slot_order *order, const storage *store, poolc_eviction policy) {
    if (order->ring_mask == ring_mask_for(policy)) {
        return;
    }
    const slot_order old = *order;
    slot_order rest = old;
    poolc_order_reset(order, policy);
    for (uint32_t slot; (slot = poolc_order_take_oldest(&old, store, rest.rings)) != NO_SLOT;) {
        add_newest(order, store, slot, age_word(store, slot));
    }
}

// ---- Snapshots ----

static inline void save_life(const storage *store, uint32_t slot, unsigned char *at) {
    uint64_t word = age_word(store, slot);
    write_u32(at, slot);
    write_u64(at + 4, word);
}

// From the oldest. Each link has to arrive before the next can be asked for, so a single ring is
// followed from both ends at once.
void poolc_order_save(const slot_order *order, const storage *store, const saved_pool *saved,
                      unsigned char *record) {
    unsigned char *at = record + saved->lives;
    unsigned char *end = record + saved->idle;
    for (slot_order rest = *order; order->ring_mask != 0 && at < end; at += SAVED_LIFE_SIZE) {
        save_life(store, poolc_order_take_oldest(order, store, rest.rings), at);
    }
    const slot_link *links = store->core.links;
    for (uint32_t older = order->rings[0], newer = older; at < end; at += SAVED_LIFE_SIZE) {
        newer = links[newer].prev;
        end -= SAVED_LIFE_SIZE;
        save_life(store, older, at);
        save_life(store, newer, end);
        older = links[older].next;
    }
}

bool poolc_order_check(const storage *store, const saved_pool *saved, uint64_t latest_age) {
    uint32_t slot_count = saved->block_count * BLOCK_SLOTS;
    uint64_t previous = AGE_STEP - 1;
    for (size_t i = 0, count = saved->live_count; i < count; i++) {
        saved_life life = saved_life_at(saved, i);
        if (life.slot >= slot_count || life.word <= previous) {
            return false;
        }
        previous = life.word | (AGE_STEP - 1);
        marks_of(store, life.slot)->live |= poolc_impl_bit(life.slot);
    }
    return previous < latest_age + AGE_STEP;
}

void poolc_order_restore(slot_order *order, const storage *store, const saved_pool *saved,
                         poolc_eviction policy) {
    poolc_order_reset(order, policy);
    for (size_t i = 0, count = saved->live_count; i < count; i++) {
        saved_life life = saved_life_at(saved, i);
        if (is_live(block_of(store, life.slot), life.slot)) {
            add_newest(order, store, life.slot, life.word);
        }
    }
}
