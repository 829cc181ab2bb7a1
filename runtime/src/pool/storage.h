// Which of a pool's slots hold an instance, and which of those are idle.
//
// A new instance always takes the lowest vacant slot, so the high blocks are the first to empty
// again. A block's `occupied` mask has the slots with an instance, and `idle` those that wait to be
// reused.
#ifndef POOLC_STORAGE_H
#define POOLC_STORAGE_H

#include "pool/memory.h"

static inline slot_block *block_of(const storage *store, uint32_t slot) {
    return store->core.blocks[slot / BLOCK_SLOTS];
}

static inline bool is_live(const slot_block *block, uint32_t slot) {
    return (block->live & poolc_impl_bit(slot)) != 0;
}

static inline uint32_t lowest_slot(const slot_block *block, uint64_t mask) {
    return block->first_slot + poolc_impl_lowest_bit(mask);
}

/// The slot after this one in the ring that starts at `head`, or NO_SLOT at its end.
static inline uint32_t next_in_ring(const slot_link *links, uint32_t head, uint32_t slot) {
    return links[slot].next == head ? NO_SLOT : links[slot].next;
}

static inline uint32_t count_bits(uint64_t bits) {
    bits -= bits >> 1 & UINT64_C(0x5555555555555555);
    bits = (bits & UINT64_C(0x3333333333333333)) + (bits >> 2 & UINT64_C(0x3333333333333333));
    bits = (bits + (bits >> 4)) & UINT64_C(0x0F0F0F0F0F0F0F0F);
    return (uint32_t)(bits * UINT64_C(0x0101010101010101) >> 56);
}

static inline uint64_t slots_mask(uint32_t capacity) {
    return UINT64_MAX >> (BLOCK_SLOTS - capacity);
}

/// Lets the game use an instance, or has AddressSanitizer report it if the game does.
static inline void expose_instance(const storage *store, const void *instance, bool exposed) {
    set_accessible(instance, exposed ? store->layout.with_stamp : store->layout.stride, exposed);
}

/// The lowest block in a set, or `block_count` if it is empty. The next search starts from there.
/// A word covers 4,096 slots, so the search is short even in the largest bounded pool.
static inline uint32_t seek_lowest_block(const storage *store, struct poolc_impl_block_set *set) {
    for (; set->first_word * 64 < store->core.block_count; set->first_word++) {
        if (set->words[set->first_word]) {
            return set->first_word * 64 + poolc_impl_lowest_bit(set->words[set->first_word]);
        }
    }
    return store->core.block_count;
}

/// The lowest block that has an idle slot, which is then reused first. NULL if there is none.
static inline slot_block *reuse_lowest_block(storage *store) {
    if (store->core.block_count > 0) {
        poolc_impl_note_idle(&store->core, store->core.reused);
    }
    uint32_t number = seek_lowest_block(store, &store->core.with_idle);
    return number < store->core.block_count ? store->core.reused = store->core.blocks[number]
                                            : NULL;
}

POOLC_PRIVATE void poolc_storage_init(storage *store, handle_table *handles, poolc_pool *pool);

/// Takes the lowest vacant slot. NO_SLOT if a growing pool is out of memory.
POOLC_PRIVATE uint32_t poolc_storage_occupy(storage *store);
POOLC_PRIVATE void poolc_storage_vacate(storage *store, uint32_t slot);

/// Closes every block. Any instances are forgotten, so the table of handles must have been reset.
POOLC_PRIVATE void poolc_storage_close(storage *store);

// ---- Snapshots ----

static inline slot_marks *marks_of(const storage *store, uint32_t slot) {
    return &store->marks[slot / BLOCK_SLOTS];
}

/// The slots that will have an instance.
static inline uint64_t kept_slots(const slot_marks *marks) {
    return (marks->live | marks->idle) & ~marks->dropped;
}

/// The instances that a block has now and will still have. None survives a move to new memory.
static inline uint64_t surviving_slots(const storage *store, const slot_block *block) {
    return block->spare_memory ? 0
                               : block->occupied & kept_slots(marks_of(store, block->first_slot));
}

/// Fills in the counts of blocks and generations.
POOLC_PRIVATE void poolc_storage_describe(const storage *store, saved_pool *saved);

/// Writes the blocks, generations and instances, and the idle slots unless they are timed. Each
/// block's entry in `ranges` gets its number among those of all the pools, which `numbered` counts.
POOLC_PRIVATE void poolc_storage_save(const storage *store, const saved_pool *saved,
                                      unsigned char *record, unsigned char *ranges,
                                      uint32_t *numbered);

/// Makes the saved blocks, and clears their marks. False if out of memory.
POOLC_PRIVATE bool poolc_storage_begin_check(storage *store, const saved_pool *saved);

/// Marks the idle slots. True if the marks then have each listed slot once, and only slots that
/// exist.
POOLC_PRIVATE bool poolc_storage_check(const storage *store, const saved_pool *saved);

/// Gives memory to the saved blocks that need it. False if out of memory.
POOLC_PRIVATE bool poolc_storage_reserve_saved(storage *store, const saved_pool *saved);

/// Replaces the blocks with the saved ones. The slots that are marked get their instances. If the
/// next life will see an idle instance's bytes, `zeroes_idle` clears those that were not saved.
POOLC_PRIVATE void poolc_storage_restore(storage *store, const saved_pool *saved, bool zeroes_idle);

#endif
