#include "pool/storage.h"

#include <string.h>

void poolc_storage_init(storage *store, handle_table *handles, poolc_pool *pool) {
    *store = (storage){.core.reused = &handles->empty,
                       .by_address.table = handles->table,
                       .handles = handles,
                       .pool = pool};
}

// ---- The blocks that have instances: a list for loops, and an index by address ----

static bool is_recording(const storage *store) {
    return store->handles->options->trace.write != NULL;
}

static void list_block(storage *store, slot_block *block, slot_block *previous) {
    slot_block **link = previous ? &previous->next : &store->core.first;
    block->previous = previous;
    block->next = *link;
    *link = block;
    if (block->next) {
        block->next->previous = block;
    }
    poolc_addresses_add(&store->by_address, block);
    if (is_recording(store)) {
        poolc_addresses_add(&store->handles->by_address, block);
    }
    set_accessible(block->instances, (size_t)block->allocated_slots * block->stride, false);
}

// The block keeps its `next`, so that a loop that is in it can go on.
static void unlist_block(storage *store, const slot_block *block) {
    *(block->previous ? &block->previous->next : &store->core.first) = block->next;
    if (block->next) {
        block->next->previous = block->previous;
    }
    poolc_addresses_remove(&store->by_address, block);
    if (is_recording(store)) {
        poolc_addresses_remove(&store->handles->by_address, block);
    }
}

// ---- Occupying slots ----

static slot_block *open_block(storage *store, uint32_t capacity) {
    uint32_t number = store->core.block_count++;
    if (number % 64 == 0) {
        store->with_vacancy.words[number / 64] = store->core.with_idle.words[number / 64] = 0;
    }
    store->open_slots += capacity;
    store->core.blocks[number]->capacity = (uint8_t)capacity;
    return store->core.blocks[number];
}

static void set_occupied(storage *store, slot_block *block, uint64_t occupied) {
    block->occupied = occupied;
    poolc_impl_set_member(&store->with_vacancy, block, occupied != slots_mask(block->capacity));
}

uint32_t poolc_storage_occupy(storage *store) {
    uint32_t number = seek_lowest_block(store, &store->with_vacancy);
    bool opens = number == store->core.block_count;
    uint32_t capacity =
        opens ? poolc_memory_next_capacity(store) : store->core.blocks[number]->capacity;
    block_extent extent = extent_with((block_extent){.blocks = number}, capacity);
    if ((opens && !poolc_memory_reserve_after(store, extent, 0)) ||
        !poolc_memory_reserve_block(store, store->core.blocks[number], capacity)) {
        return NO_SLOT;
    }
    slot_block *block = opens ? open_block(store, capacity) : store->core.blocks[number];
    if (!block->occupied) {
        poolc_handles_assign(store->handles, block, store->pool);
        // Every block before this one is full, and so is in the list.
        list_block(store, block, number > 0 ? store->core.blocks[number - 1] : NULL);
    }
    uint32_t slot = lowest_slot(block, ~block->occupied);
    set_occupied(store, block, block->occupied | poolc_impl_bit(slot));
    block->ages[slot % BLOCK_SLOTS] = UINT64_MAX; // No walk may take it for a released life.
    store->occupied++;
    return slot;
}

void poolc_storage_vacate(storage *store, uint32_t slot) {
    slot_block *block = block_of(store, slot);
    POOLC_ASSERT(block->occupied & ~block->live & ~block->idle & poolc_impl_bit(slot));
    set_occupied(store, block, block->occupied ^ poolc_impl_bit(slot));
    store->occupied--;
    if (!block->occupied) {
        unlist_block(store, block);
        poolc_handles_unassign(store->handles, block);
        poolc_memory_give_back(store, block);
    }
}

void poolc_storage_close(storage *store) {
    for (slot_block *block = store->core.first; block; block = block->next) {
        block->live = block->idle = block->timed = block->occupied = block->range = 0;
        set_accessible(block->instances, (size_t)block->allocated_slots * block->stride, false);
    }
    store->core.first = NULL;
    store->core.reused = &store->handles->empty;
    store->core.block_count = store->open_slots = store->occupied = store->by_address.count = 0;
}

// ---- Saving ----

// Sets what AddressSanitizer lets the game use in a block: all its instances, or the live ones.
static void expose_block(const storage *store, const slot_block *block, bool all) {
    for (uint64_t rest = SANITIZER_PRESENT ? block->occupied : 0; rest; rest &= rest - 1) {
        uint32_t slot = lowest_slot(block, rest);
        expose_instance(store, poolc_impl_instance(block, slot), all || is_live(block, slot));
    }
}

// Takes out of `mask` its lowest slots whose instances lie back to back, both in memory and where
// each takes `size` bytes, and returns them.
static uint64_t take_span(const storage *store, size_t size, uint64_t *mask) {
    uint64_t lowest = *mask & (0 - *mask);
    bool has_gaps = store->layout.stride != store->layout.size || size != store->layout.size;
    // Adding the lowest bit carries through all the set bits next to it.
    uint64_t span = has_gaps ? lowest : *mask & ~(*mask + lowest);
    *mask ^= span;
    return span;
}

void poolc_storage_describe(const storage *store, saved_pool *saved) {
    saved->block_count = store->core.block_count;
    for (const slot_block *block = store->core.first; block; block = block->next) {
        saved->generation_count += block->capacity;
    }
}

static unsigned char *save_instances(const storage *store, const slot_block *block, uint64_t mask,
                                     unsigned char *at) {
    expose_block(store, block, true);
    while (mask) {
        uint64_t span = take_span(store, store->layout.size, &mask);
        size_t size = count_bits(span) * store->layout.size;
        memcpy(at, poolc_impl_instance(block, poolc_impl_lowest_bit(span)), size);
        at += size;
    }
    expose_block(store, block, false);
    return at;
}

static unsigned char *save_idle_slots(const slot_block *block, unsigned char *at) {
    for (uint64_t rest = block->idle; rest; rest &= rest - 1, at += SAVED_IDLE_SIZE) {
        write_u32(at, lowest_slot(block, rest));
    }
    return at;
}

// The block that will be reused first comes first.
static void save_idle(const storage *store, unsigned char *at) {
    const slot_block *first = store->core.reused;
    at = save_idle_slots(first, at);
    for (const slot_block *block = store->core.first; block; block = block->next) {
        at = block == first ? at : save_idle_slots(block, at);
    }
}

void poolc_storage_save(const storage *store, const saved_pool *saved, unsigned char *record,
                        unsigned char *ranges, uint32_t *numbered) {
    unsigned char *generations = record + saved->generations;
    unsigned char *instances = record + saved->instances;
    for (size_t number = 0; number < saved->block_count; number++) {
        const slot_block *block = store->core.blocks[number];
        unsigned char *entry = record + saved->blocks + number * SAVED_BLOCK_SIZE;
        write_u32(entry, block->range);
        entry[4] = block->capacity;
        if (block->range == 0) {
            continue;
        }
        write_u32(ranges + (size_t)(block->range - 1) * SAVED_RANGE_SIZE, ++*numbered);
        for (size_t place = 0, capacity = block->capacity; place < capacity; place++) {
            write_u32(generations, (uint32_t)(block->handles[place] >> 32));
            generations += SAVED_GENERATION_SIZE;
        }
        instances = save_instances(store, block, slots_with_bytes(saved, block->live, block->idle),
                                   instances);
    }
    if (!saved->timed_idle) {
        save_idle(store, record + saved->idle);
    }
}

// ---- Restoring ----

bool poolc_storage_begin_check(storage *store, const saved_pool *saved) {
    block_extent open = {0, 0, 0};
    while (open.blocks < saved->block_count) {
        open = extent_with(open, saved_capacity(saved, open.blocks));
    }
    if (!poolc_memory_reserve_after(store, open, store->reserved_slots)) {
        return false;
    }
    for (uint32_t number = 0; number < open.blocks || number < store->core.block_count; number++) {
        store->marks[number] = (slot_marks){0};
    }
    return true;
}

// A slot that is listed twice, or lies beyond its block's capacity, leaves a count short.
bool poolc_storage_check(const storage *store, const saved_pool *saved) {
    for (size_t i = 0; i < saved->idle_count; i++) {
        uint32_t slot = read_u32(saved_idle_at(saved, i));
        if (slot / BLOCK_SLOTS >= saved->block_count) {
            return false;
        }
        marks_of(store, slot)->idle |= poolc_impl_bit(slot);
    }
    uint64_t occupied = 0;
    uint64_t timed = 0;
    for (uint32_t number = 0; number < saved->block_count; number++) {
        const slot_marks *marks = &store->marks[number];
        uint64_t exist = saved_range(saved, number) ? slots_mask(saved_capacity(saved, number)) : 0;
        occupied += count_bits((marks->live | marks->idle) & exist);
        timed += count_bits(marks->timed & marks->live);
    }
    return occupied == (uint64_t)saved->live_count + saved->idle_count &&
           timed == (uint64_t)saved->queued_count + saved->heap_count;
}

bool poolc_storage_reserve_saved(storage *store, const saved_pool *saved) {
    for (uint32_t number = 0, before = 0; number < saved->block_count; number++) {
        uint32_t capacity = saved_capacity(saved, number);
        if ((before < store->reserved_slots || kept_slots(&store->marks[number])) &&
            !poolc_memory_reserve_block(store, store->core.blocks[number], capacity)) {
            return false;
        }
        before += capacity;
    }
    return true;
}

// `bytes` has `saved_size` for each slot in `with_bytes`. Returns those of the next block.
static const unsigned char *restore_instances(const storage *store, const slot_block *block,
                                              uint64_t with_bytes, const unsigned char *bytes,
                                              size_t saved_size) {
    for (uint64_t mask = block->occupied & with_bytes; mask;) {
        uint64_t span = take_span(store, saved_size, &mask);
        memcpy(poolc_impl_instance(block, poolc_impl_lowest_bit(span)),
               bytes + count_bits(with_bytes & ~span & (span - 1)) * saved_size,
               count_bits(span) * store->layout.size);
    }
    return bytes + count_bits(with_bytes) * saved_size;
}

static void stamp_instances(const storage *store, const slot_block *block, uint64_t mask) {
    for (; mask; mask &= mask - 1) {
        uint32_t place = poolc_impl_lowest_bit(mask);
        memcpy((char *)poolc_impl_instance(block, place) + store->layout.size,
               &block->handles[place], sizeof(poolc_handle));
    }
}

static void zero_instances(const storage *store, const slot_block *block, uint64_t mask) {
    for (; mask; mask &= mask - 1) {
        memset(poolc_impl_instance(block, poolc_impl_lowest_bit(mask)), 0,
               store->layout.with_stamp);
    }
}

// The slot that is reused first is added last.
static void restore_idle(storage *store, const saved_pool *saved) {
    for (size_t i = saved->idle_count; i-- > 0;) {
        uint32_t slot = read_u32(saved_idle_at(saved, i));
        slot_block *block = block_of(store, slot);
        if (block->occupied & poolc_impl_bit(slot)) {
            poolc_impl_add_idle(&store->core, block, poolc_impl_bit(slot));
        }
    }
}

void poolc_storage_restore(storage *store, const saved_pool *saved, bool zeroes_idle) {
    poolc_storage_close(store);
    for (uint32_t number = 0; number < store->made_blocks; number++) {
        poolc_memory_use_spare(store, store->core.blocks[number]);
    }
    uint64_t generations = saved->generations;
    const unsigned char *bytes = saved->instance_bytes;
    bool is_stamped = store->layout.with_stamp > store->layout.size;
    slot_block *previous = NULL;
    for (uint32_t number = 0; number < saved->block_count; number++) {
        const slot_marks *marks = &store->marks[number];
        slot_block *block = open_block(store, saved_capacity(saved, number));
        set_occupied(store, block, kept_slots(marks));
        store->occupied += count_bits(block->occupied);
        block->live = marks->live & block->occupied;
        if (saved_range(saved, number) == 0) {
            continue;
        }
        poolc_handles_restore_block(store->handles, block, store->pool, saved_range(saved, number),
                                    saved->record + generations);
        generations += (size_t)block->capacity * SAVED_GENERATION_SIZE;
        if (block->occupied) {
            list_block(store, block, previous);
            previous = block;
        } else {
            poolc_handles_unassign(store->handles, block);
        }
        if (saved->bytes != SAVED_NO_BYTES) {
            uint64_t with_bytes = slots_with_bytes(saved, marks->live, marks->idle);
            expose_block(store, block, true);
            bytes = restore_instances(store, block, with_bytes, bytes, saved->instance_size);
            zero_instances(store, block,
                           zeroes_idle || is_stamped ? block->occupied & ~with_bytes : 0);
            stamp_instances(store, block, is_stamped ? block->live : 0);
        }
        expose_block(store, block, false);
    }
    restore_idle(store, saved);
    // The limits are the same, but this counts the reserved blocks again and frees unused memory.
    poolc_memory_set_limits(store, store->reserved_slots, store->grows);
}
