#include "pool/order.h"

// ---- Pins ----

static void pass_pinned(slot_order *order, const storage *store) {
    for (uint32_t slot;
         (slot = first_unpinned(order, store)) != NO_SLOT && is_pinned(store, slot);) {
        order->last_pinned = slot;
    }
}

static void add_pin(slot_order *order, const storage *store, uint64_t word) {
    order->pins++;
    order->pins_by_priority[priority_in(order, word)]++;
    pass_pinned(order, store);
}

// The slot is still in the ring.
static void remove_pin(slot_order *order, const storage *store, uint32_t slot) {
    uint32_t older = older_slot(order, store, slot);
    order->pins--;
    order->pins_by_priority[priority_in(order, age_word(store, slot))]--;
    if (order->last_pinned == slot) {
        order->last_pinned = older;
    }
    for (pinned_run *run = order->runs; run < order->runs + PINNED_RUNS; run++) {
        if (run->last == slot) {
            bool has_more = older != NO_SLOT && age_word(store, older) >= run->first_word;
            run->last = has_more ? older : NO_SLOT;
        }
    }
}

void poolc_order_pin(slot_order *order, const storage *store, uint32_t slot) {
    POOLC_ASSERT(!is_pinned(store, slot));
    slot_block *block = block_of(store, slot);
    unorder_by_priority(order, store, block, slot);
    add_pin(order, store, block->ages[slot % BLOCK_SLOTS] |= PINNED);
}

// No slot can come into the middle of a run, so every slot whose age is within it is pinned.
static uint32_t pass_run(const slot_order *order, const storage *store, uint32_t slot,
                         pinned_run *run) {
    uint64_t word = age_word(store, slot);
    if (run->last == NO_SLOT || word < run->first_word || word > age_word(store, run->last)) {
        *run = (pinned_run){word, slot};
    }
    while ((slot = newer_slot(order, store, run->last)) != NO_SLOT && is_pinned(store, slot)) {
        run->last = slot;
    }
    return slot;
}

uint32_t poolc_order_next_victim(const slot_order *order, const storage *store, uint32_t slot,
                                 int priority, pinned_run runs[PINNED_RUNS], size_t *passed) {
    POOLC_ASSERT(!is_pinned(store, slot));
    if (order->priority_mask) {
        uint32_t own = priority_in(order, age_word(store, slot));
        slot = next_in_ring(store->priority_links, order->by_priority[own], slot);
        return slot != NO_SLOT ? slot : first_of_priorities(order, own + 1, priority);
    }
    slot = newer_slot(order, store, slot);
    return slot != NO_SLOT && is_pinned(store, slot)
               ? pass_run(order, store, slot, &runs[(*passed)++ % PINNED_RUNS])
               : slot;
}

// ---- Adding and removing ----

// For a slot that is in the ring by age.
static inline void index_slot(slot_order *order, const storage *store, uint32_t slot,
                              uint64_t word) {
    if (POOLC_UNLIKELY(word & PINNED)) {
        add_pin(order, store, word);
    } else {
        order_by_priority(order, store, slot, word);
    }
}

// The caller counts it.
static inline void add_newest(slot_order *order, const storage *store, uint32_t slot,
                              uint64_t word) {
    POOLC_ASSERT(order->oldest == NO_SLOT || age_word(store, newest_slot(order, store)) < word);
    block_of(store, slot)->ages[slot % BLOCK_SLOTS] = word;
    poolc_impl_ring_append(store->core.links, &order->oldest, slot);
    index_slot(order, store, slot, word);
}

static void count_added_again(slot_order *order, uint64_t count) {
    order->added += count;
    order->added_again += count;
}

void poolc_order_remove(slot_order *order, const storage *store, uint32_t slot) {
    if (is_pinned(store, slot)) {
        remove_pin(order, store, slot);
    } else {
        unorder_by_priority(order, store, block_of(store, slot), slot);
    }
    poolc_impl_order_remove(order, store->core.links, slot);
    pass_pinned(order, store);
}

void poolc_order_renew(slot_order *order, const storage *store, uint32_t slot, uint64_t age,
                       bool pinned) {
    uint64_t priority = age_word(store, slot) & POOLC_MAX_PRIORITY;
    order_remove(order, store, block_of(store, slot), slot);
    add_newest(order, store, slot, age | (pinned ? PINNED : 0) | priority);
    count_added_again(order, 1);
}

// ---- Whole pools ----

static void clear_indexes(slot_order *order) {
    order->pins = 0;
    order->last_pinned = NO_SLOT;
    for (int priority = 0; priority <= POOLC_MAX_PRIORITY; priority++) {
        order->by_priority[priority] = NO_SLOT;
        order->pins_by_priority[priority] = 0;
    }
    for (int run = 0; run < PINNED_RUNS; run++) {
        order->runs[run].last = NO_SLOT;
    }
}

void poolc_order_init(slot_order *order) {
    *order = (slot_order){.oldest = NO_SLOT};
    clear_indexes(order);
}

void poolc_order_set_policy(slot_order *order, const storage *store, poolc_eviction policy) {
    uint32_t mask = policy == POOLC_EVICT_PRIORITY ? POOLC_MAX_PRIORITY : 0;
    if (order->priority_mask == mask) {
        return;
    }
    POOLC_ASSERT(mask == 0 || store->has_priorities || order->oldest == NO_SLOT);
    order->priority_mask = mask;
    clear_indexes(order);
    for (uint32_t slot = order->oldest; slot != NO_SLOT; slot = newer_slot(order, store, slot)) {
        index_slot(order, store, slot, age_word(store, slot));
    }
}

// ---- Snapshots ----

static inline void save_life(const storage *store, uint32_t slot, unsigned char *at) {
    uint64_t word = age_word(store, slot);
    write_u32(at, slot);
    write_u64(at + 4, word);
}

// From the oldest. Each link has to arrive before the next can be asked for, so the ring is
// followed from both ends at once.
void poolc_order_save(const slot_order *order, const storage *store, const saved_pool *saved,
                      unsigned char *record) {
    unsigned char *at = record + saved->lives;
    unsigned char *end = record + saved->idle;
    const slot_link *links = store->core.links;
    for (uint32_t older = order->oldest, newer = older; at < end; at += SAVED_LIFE_SIZE) {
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

void poolc_order_restore(slot_order *order, const storage *store, const saved_pool *saved) {
    order->oldest = NO_SLOT;
    order->removed = order->added;
    clear_indexes(order);
    uint64_t kept = 0;
    for (size_t i = 0, count = saved->live_count; i < count; i++) {
        saved_life life = saved_life_at(saved, i);
        if (is_live(block_of(store, life.slot), life.slot)) {
            add_newest(order, store, life.slot, life.word);
            kept++;
        }
    }
    count_added_again(order, kept);
}
