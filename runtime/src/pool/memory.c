#include "pool/memory.h"

#include <string.h>

enum { SMALLEST_GROWTH = 8, SMALL_ARRAYS = 1024 };

static const poolc_options *options_of(const storage *store) {
    return store->handles->options;
}

static void *allocate_for(storage *store, uint64_t size) {
    void *memory = poolc_allocate(options_of(store), size, NULL);
    store->bytes += memory ? allocation_size(size) : 0;
    return memory;
}

static void deallocate_for(storage *store, void *memory, uint64_t size) {
    store->bytes -= memory ? allocation_size(size) : 0;
    poolc_deallocate(options_of(store), memory, size);
}

// ---- The arrays, which have an entry for each slot or each block ----

static uint64_t point_at_arrays(storage *store, void *start, uint32_t capacity) {
    region from = {start, 0};
    uint64_t blocks = blocks_for(capacity);
    store->array_capacity = capacity;
    store->core.blocks = carve(&from, blocks * sizeof(slot_block *), 8);
    store->by_address.ranges = carve(&from, blocks * sizeof(uint32_t), 8);
    store->with_vacancy.words = carve(&from, blocks_for(blocks) * sizeof(uint64_t), 8);
    store->core.with_idle.words = carve(&from, blocks_for(blocks) * sizeof(uint64_t), 8);
    store->core.links = carve(&from, (uint64_t)capacity * sizeof(slot_link), 8);
    store->timer_places = carve(&from, (uint64_t)capacity * sizeof(timer_place), 8);
    store->timer_heap = carve(&from, (uint64_t)capacity * sizeof(uint32_t), 8);
    store->marks = carve(&from, blocks * sizeof(slot_marks), 8);
    return from.used;
}

static uint64_t arrays_size(uint32_t capacity) {
    storage measure;
    return point_at_arrays(&measure, NULL, capacity);
}

static void free_arrays(storage *store, const storage *of) {
    deallocate_for(store, of->own_arrays, arrays_size(of->array_capacity));
}

static bool grow_arrays(storage *store, uint32_t slot_count) {
    if (slot_count <= store->array_capacity) {
        return true;
    }
    // A short block takes 64 entries too, so a small pool has none to spare for growing by half.
    uint32_t capacity = slot_count <= SMALL_ARRAYS
                            ? blocks_for(slot_count) * BLOCK_SLOTS
                            : grown_capacity(store->array_capacity, slot_count);
    void *start = allocate_for(store, arrays_size(capacity));
    if (!start) {
        return false;
    }
    storage old = *store;
    store->own_arrays = start;
    point_at_arrays(store, start, capacity);
    if (old.made_blocks > 0) {
        size_t used = smaller(old.core.block_count * BLOCK_SLOTS, old.array_capacity);
        size_t set_size = blocks_for(old.core.block_count) * sizeof(uint64_t);
        memcpy(store->core.blocks, old.core.blocks, old.made_blocks * sizeof(slot_block *));
        memcpy(store->by_address.ranges, old.by_address.ranges,
               old.by_address.count * sizeof(uint32_t));
        memcpy(store->with_vacancy.words, old.with_vacancy.words, set_size);
        memcpy(store->core.with_idle.words, old.core.with_idle.words, set_size);
        memcpy(store->core.links, old.core.links, used * sizeof(slot_link));
        memcpy(store->timer_places, old.timer_places, old.has_timers * used * sizeof(timer_place));
        memcpy(store->timer_heap, old.timer_heap, old.has_timers * used * sizeof(uint32_t));
    }
    free_arrays(store, &old);
    return true;
}

// ---- A block's memory ----

static slot_memory carve_memory(region *from, instance_layout layout, uint64_t slot_count) {
    slot_memory memory;
    memory.timers = carve(from, slot_count * sizeof *memory.timers, 8);
    memory.ages = carve(from, slot_count * sizeof *memory.ages, 8);
    memory.instances = carve(from, slot_count * layout.stride, layout.align);
    return memory;
}

static uint64_t memory_size(const storage *store, uint32_t slot_count) {
    region measure = {NULL, 0};
    carve_memory(&measure, store->layout, slot_count);
    return measure.used;
}

static void free_memory(storage *store, void *start, uint32_t slot_count) {
    if (start) {
        set_accessible(start, (size_t)memory_size(store, slot_count), true);
        deallocate_for(store, start, memory_size(store, slot_count));
    }
}

static void set_memory(storage *store, slot_block *block, slot_memory memory, uint32_t slot_count,
                       bool owned) {
    set_accessible(block->instances, (size_t)block->allocated_slots * block->stride, true);
    free_memory(store, block->owns_memory ? block->timers : NULL, block->allocated_slots);
    block->timers = memory.timers;
    block->ages = memory.ages;
    block->instances = memory.instances;
    block->allocated_slots = (uint8_t)slot_count;
    block->owns_memory = owned;
}

static uint32_t slots_in_slab(const storage *store, uint32_t first_slot) {
    uint32_t all = store->slab.slot_count;
    return smaller(all - smaller(first_slot, all), BLOCK_SLOTS);
}

// Leaves a block with its part of the slab, if it has one, and no other memory.
static void reset_memory(storage *store, slot_block *block) {
    size_t first = block->first_slot;
    uint32_t count = slots_in_slab(store, block->first_slot);
    slot_memory slab = store->slab.memory;
    slot_memory part = count > 0 ? (slot_memory){slab.timers + first, slab.ages + first,
                                                 slab.instances + first * block->stride}
                                 : (slot_memory){NULL, NULL, NULL};
    set_memory(store, block, part, count, false);
}

static slot_memory spare_memory_of(const storage *store, const slot_block *block) {
    return carve_memory(&(region){block->spare_memory, 0}, store->layout, block->spare_slots);
}

void poolc_memory_use_spare(storage *store, slot_block *block) {
    POOLC_ASSERT(!block->occupied);
    if (block->spare_memory) {
        set_memory(store, block, spare_memory_of(store, block), block->spare_slots, true);
        block->spare_memory = NULL;
    }
}

void *poolc_memory_future_instance(const storage *store, uint32_t slot) {
    const slot_block *block = store->core.blocks[slot / BLOCK_SLOTS];
    unsigned char *instances =
        block->spare_memory ? spare_memory_of(store, block).instances : block->instances;
    return instances + (size_t)(slot % BLOCK_SLOTS) * block->stride;
}

bool poolc_memory_reserve_block(storage *store, slot_block *block, uint32_t capacity) {
    if (block->allocated_slots >= capacity) {
        return true;
    }
    POOLC_ASSERT(!block->spare_memory);
    // Doubling keeps a maxCount that is raised one step at a time from filling an arena.
    block->spare_slots =
        (uint8_t)smaller(larger(capacity, 2u * block->allocated_slots), BLOCK_SLOTS);
    block->spare_memory = allocate_for(store, memory_size(store, block->spare_slots));
    bool allocated = block->spare_memory != NULL;
    if (!block->occupied) {
        poolc_memory_use_spare(store, block);
    }
    return allocated;
}

// An arena cannot take memory back, so there the block keeps it for the next time.
void poolc_memory_give_back(storage *store, slot_block *block) {
    if (block->owns_memory && !block->occupied && can_deallocate(options_of(store)) &&
        block->first_slot / BLOCK_SLOTS >= store->reserved_blocks) {
        reset_memory(store, block);
    }
}

// ---- Making blocks ----

static bool make_blocks(storage *store, uint32_t count) {
    handle_table *handles = store->handles;
    for (; store->made_blocks < count; store->made_blocks++) {
        uint32_t first_slot = store->made_blocks * BLOCK_SLOTS;
        slot_block *block = NULL;
        if (slots_in_slab(store, first_slot) > 0) {
            block = &store->slab.blocks[store->made_blocks];
        } else if (poolc_handles_reserve(handles, (uint64_t)handles->blocks + 1, NULL)) {
            block = allocate_for(store, sizeof *block);
            handles->blocks += block != NULL;
        }
        if (!block) {
            return false;
        }
        *block = (slot_block){.stride = (uint32_t)store->layout.stride,
                              .first_slot = first_slot,
                              .bit = poolc_impl_bit(store->made_blocks)};
        reset_memory(store, block);
        store->core.blocks[store->made_blocks] = block;
    }
    return true;
}

// A pool's last reserved block is cut to fit. After a short block, as when a pool grows or its
// maxCount has been raised, the next at least doubles the pool, so that there are few short ones.
static uint32_t capacity_after(uint32_t open_slots, uint32_t reserved) {
    uint32_t missing = reserved > open_slots ? reserved - open_slots : 0;
    uint32_t least = missing == 0                    ? larger(open_slots, SMALLEST_GROWTH)
                     : open_slots % BLOCK_SLOTS != 0 ? open_slots
                                                     : 0;
    return smaller(larger(missing, least), BLOCK_SLOTS);
}

uint32_t poolc_memory_next_capacity(const storage *store) {
    return capacity_after(store->open_slots, store->reserved_slots);
}

block_extent poolc_memory_extent(block_extent open, uint32_t reserved) {
    if (open.slot_count >= reserved) {
        return open;
    }
    uint32_t full = (reserved - open.slot_count - 1) / BLOCK_SLOTS;
    open.blocks += full;
    open.slot_count += full * BLOCK_SLOTS;
    return extent_with(open, capacity_after(open.slot_count, reserved));
}

block_extent poolc_memory_open_extent(const storage *store, uint32_t slot_count) {
    block_extent open = {0, 0, 0};
    while (open.blocks < store->core.block_count && open.slot_count < slot_count) {
        open = extent_with(open, store->core.blocks[open.blocks]->capacity);
    }
    return open;
}

// ---- The whole pool ----

static uint64_t carve_slab(storage *store, void *start, instance_layout layout, uint32_t count) {
    region from = {start, point_at_arrays(store, start, count)};
    store->layout = layout;
    layout.align = layout.align > CACHE_LINE ? layout.align : CACHE_LINE;
    store->slab.blocks = carve(&from, (uint64_t)blocks_for(count) * sizeof(slot_block), CACHE_LINE);
    store->slab.memory = carve_memory(&from, layout, count);
    store->slab.slot_count = count;
    return allocation_size(from.used);
}

uint64_t poolc_memory_slab_size(instance_layout layout, uint32_t slot_count) {
    storage measure;
    return carve_slab(&measure, NULL, layout, slot_count);
}

void poolc_memory_take_slab(storage *store, region *from, instance_layout layout,
                            uint32_t slot_count) {
    store->bytes = carve_slab(store, from->base + from->used, layout, slot_count);
    from->used += store->bytes;
    store->handles->blocks += blocks_for(slot_count);
}

void poolc_memory_free(storage *store) {
    POOLC_ASSERT(store->occupied == 0);
    for (uint32_t number = 0; number < store->made_blocks; number++) {
        reset_memory(store, store->core.blocks[number]);
        if (number >= blocks_for(store->slab.slot_count)) {
            deallocate_for(store, store->core.blocks[number], sizeof(slot_block));
        }
    }
    free_arrays(store, store);
    store->handles->blocks -= blocks_for(store->slab.slot_count);
}

bool poolc_memory_reserve_after(storage *store, block_extent open, uint32_t reserved) {
    block_extent extent = poolc_memory_extent(open, reserved);
    if (extent.end <= store->slab.slot_count) {
        return make_blocks(store, open.blocks); // The rest of the slab stays untouched.
    }
    bool allocated = grow_arrays(store, extent.end) && make_blocks(store, extent.blocks);
    while (allocated && open.blocks < extent.blocks) {
        uint32_t capacity = capacity_after(open.slot_count, reserved);
        allocated = poolc_memory_reserve_block(store, store->core.blocks[open.blocks], capacity);
        open = extent_with(open, capacity);
    }
    return allocated;
}

bool poolc_memory_reserve(storage *store, uint32_t reserved) {
    bool allocated =
        poolc_memory_reserve_after(store, poolc_memory_open_extent(store, UINT32_MAX), reserved);
    uint32_t count = poolc_memory_open_extent(store, reserved).blocks;
    for (uint32_t number = 0; allocated && number < count; number++) {
        slot_block *block = store->core.blocks[number];
        allocated = poolc_memory_reserve_block(store, block, block->capacity);
    }
    return allocated;
}

void poolc_memory_set_limits(storage *store, uint32_t reserved, bool grows) {
    store->reserved_slots = reserved;
    store->reserved_blocks =
        poolc_memory_extent(poolc_memory_open_extent(store, reserved), reserved).blocks;
    store->grows = grows;
    for (uint32_t number = 0; number < store->made_blocks; number++) {
        slot_block *block = store->core.blocks[number];
        free_memory(store, block->spare_memory, block->spare_slots);
        block->spare_memory = NULL;
        poolc_memory_give_back(store, block);
    }
}
