#include "pool/order.h"

// ---- Classes ----

// The next slot after `*last` that has the class of this age word, or NO_SLOT. `*last` becomes the
// slot before that.
static inline uint32_t next_of_class(const slot_order *order, const storage *store, uint64_t word,
                                     uint32_t *last) {
    uint32_t next;
    while ((next = newer_slot(order, store, *last)) != NO_SLOT &&
           ((age_word(store, next) ^ word) & (PINNED | order->priority_mask))) {
        *last = next;
    }
    return next;
}

// A slot joins the ring only at its end, so none can come into a gap.
uint32_t poolc_order_next_victim(const slot_order *order, const storage *store, uint32_t slot,
                                 int priority, class_gaps *gaps, size_t nth) {
    uint64_t word = age_word(store, slot);
    POOLC_ASSERT(!(word & PINNED) && nth < GAPS);
    if (gaps->starts[nth] != word) {
        gaps->starts[nth] = word;
        gaps->ends[nth] = slot;
    }
    uint32_t next = next_of_class(order, store, word, &gaps->ends[nth]);
    if (gaps == &order->gaps) { // poolc_next_victim passes a copy, since it must not write.
        mark_indexed(store, gaps->ends[nth]);
    }
    return next != NO_SLOT ? next
                           : first_of_priorities(order, priority_in(order, word) + 1, priority);
}

// For a slot that is in the ring.
static inline void index_slot(slot_order *order, const storage *store, uint32_t slot,
                              uint64_t word) {
    if (POOLC_UNLIKELY(word & PINNED)) {
        mark_indexed(store, slot);
        order->pins++;
        order->pins_by_priority[priority_in(order, word)]++;
    } else {
        join_class(order, store, slot, word);
    }
}

NEVER_INLINE void poolc_leave_class(slot_order *order, const storage *store, uint32_t slot) {
    uint64_t word = age_word(store, slot);
    uint32_t *first = &order->first_unpinned[priority_in(order, word)];
    block_of(store, slot)->indexed &= ~poolc_impl_bit(slot);
    for (uint32_t *end = order->gaps.ends; end < order->gaps.ends + GAPS; end++) {
        *end = *end == slot ? mark_indexed(store, store->core.links[slot].prev) : *end;
    }
    if (word & PINNED) {
        order->pins--;
        order->pins_by_priority[priority_in(order, word)]--;
    } else if (*first == slot) {
        *first = mark_indexed(store, next_of_class(order, store, word, &slot));
    }
}

void poolc_order_pin(slot_order *order, const storage *store, uint32_t slot) {
    POOLC_ASSERT(!is_pinned(store, slot));
    if (!is_ranked(order)) { // Until now, nothing kept it up to date.
        order->first_unpinned[0] = mark_indexed(store, order->oldest);
    }
    poolc_leave_class(order, store, slot);
    index_slot(order, store, slot, block_of(store, slot)->ages[slot % BLOCK_SLOTS] |= PINNED);
}

// ---- Adding and removing ----

static void count_added_again(slot_order *order, uint64_t count) {
    order->added += count;
    order->added_again += count;
}

void poolc_order_renew(slot_order *order, const storage *store, uint32_t slot, uint64_t age,
                       bool pinned) {
    POOLC_ASSERT(age_word(store, newest_slot(order, store)) < age);
    uint64_t *word = &block_of(store, slot)->ages[slot % BLOCK_SLOTS];
    if (is_ranked(order)) {
        poolc_leave_class(order, store, slot);
    }
    poolc_impl_order_remove(order, store->core.links, slot);
    *word = age | (pinned ? PINNED : 0) | (*word & POOLC_MAX_PRIORITY);
    poolc_impl_ring_append(store->core.links, &order->oldest, slot);
    index_slot(order, store, slot, *word);
    count_added_again(order, 1);
}

// ---- Whole pools ----

static void clear_indexes(slot_order *order) {
    order->pins = 0;
    order->gaps = (class_gaps){.ends = {NO_SLOT, NO_SLOT, NO_SLOT, NO_SLOT}};
    for (int priority = 0; priority <= POOLC_MAX_PRIORITY; priority++) {
        order->first_unpinned[priority] = NO_SLOT;
        order->pins_by_priority[priority] = 0;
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
    const unsigned char *lives = saved->record + saved->lives;
    for (size_t i = 0, count = saved->live_count; i < count; i++) {
        saved_life life = saved_life_at(lives, i);
        if (life.slot >= slot_count || life.word <= previous) {
            return false;
        }
        previous = life.word | (AGE_STEP - 1);
        marks_of(store, life.slot)->live |= poolc_impl_bit(life.slot);
    }
    return !is_newer(previous, latest_age);
}

// It links each slot only to the one before, and closes the ring at the end.
void poolc_order_restore(slot_order *order, const storage *store, const saved_pool *saved) {
    order->removed = order->added;
    clear_indexes(order);
    slot_link *links = store->core.links;
    uint32_t newest = NO_SLOT, *after_newest = &order->oldest, kept = 0;
    const unsigned char *lives = saved->record + saved->lives;
    for (size_t i = 0, count = saved->live_count; i < count; i++) {
        saved_life life = saved_life_at(lives, i);
        const slot_block *block = block_of(store, life.slot);
        if (POOLC_LIKELY(is_live(block, life.slot))) {
            index_slot(order, store, life.slot, life.word);
            block->ages[life.slot % BLOCK_SLOTS] = life.word;
            links[life.slot].prev = newest;
            *after_newest = newest = life.slot;
            after_newest = &links[newest].next;
            kept++;
        }
    }
    *after_newest = kept > 0 ? order->oldest : NO_SLOT;
    if (kept > 0) {
        links[order->oldest].prev = newest;
    }
    count_added_again(order, kept);
}
