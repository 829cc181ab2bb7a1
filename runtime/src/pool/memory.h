// A pool's blocks, and where their memory comes from.
//
// Slots come in blocks of up to 64, which open one at a time. A block's `capacity` follows from the
// slots that are open before it and from the pool's settings. It never depends on what memory the
// pool happens to have, so a restored pool has the same future.
//
// A block has memory for `allocated_slots`: either part of the slab that the load reserved, or an
// allocation of its own, which it gives back once it is empty and beyond the reserved blocks.
// Reserving only ever adds memory, so a reload or a restore that fails only has to free that.
#ifndef POOLC_MEMORY_H
#define POOLC_MEMORY_H

#include "base/allocation.h"
#include "pool/handles.h"

typedef struct poolc_impl_link slot_link;

// A deadline, or the time at which a slot fell idle. Storage holds them for timers.c.
typedef struct poolc_impl_timer {
    uint64_t time, sequence;
} slot_timer;

// Where a slot's timer waits: in a queue, or in the heap. Then `no_link` is NO_SLOT.
typedef union {
    slot_link link;
    struct {
        uint32_t position, no_link;
    } heap;
} timer_place;

typedef struct {
    size_t size, align, stride;
    size_t with_stamp; // The size, and the stamp that some C++ types have after it.
} instance_layout;

// The memory for some slots. A plain pool never touches `timers`.
typedef struct {
    slot_timer *timers;
    uint64_t *ages;
    unsigned char *instances;
} slot_memory;

// A block's slots in a snapshot that is being restored.
typedef struct {
    uint64_t live, idle, timed;
    uint64_t dropped; // Those for which the present limits have no room.
} slot_marks;

typedef struct {
    // storage.c owns these, except that memory.c allocates the arrays.
    struct poolc_impl_storage core;
    uint32_t occupied;   // Slots that hold an instance, as in each block's `occupied` mask.
    uint32_t open_slots; // The capacities of the open blocks, added up.
    struct poolc_impl_block_set with_vacancy;
    address_index by_address; // The blocks that have instances.
    slot_marks *marks;        // For each block, during a restore.
    poolc_pool *pool;         // Only to name the owner of its ids.

    // These are for timers.c. A pool that has never had a timer does not copy them as it grows.
    timer_place *timer_places;
    uint32_t *timer_heap;
    bool has_timers;

    // memory.c owns these.
    uint64_t bytes; // Of the slab and all that it has allocated.
    bool grows;
    uint32_t reserved_slots;  // Those that must need no allocation: the maxCount, or the prewarm.
    uint32_t reserved_blocks; // The blocks that those slots take, open or not.
    uint32_t made_blocks;    // The valid entries of `core.blocks`, open or not. They last for good.
    uint32_t array_capacity; // In slots.
    void *own_arrays;        // NULL while the arrays are in the slab.
    instance_layout layout;
    struct {
        slot_block *blocks;
        slot_memory memory;
        uint32_t slot_count;
    } slab;
    handle_table *handles;
} storage;

// The size of a pool's first few blocks.
typedef struct {
    uint32_t blocks;
    uint32_t slot_count; // Their capacities, added up.
    uint32_t end;        // One more than their highest slot.
} block_extent;

static inline uint32_t smaller(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static inline uint32_t larger(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

static inline block_extent extent_with(block_extent before, uint32_t capacity) {
    return (block_extent){before.blocks + 1, before.slot_count + capacity,
                          before.blocks * BLOCK_SLOTS + capacity};
}

static inline uint32_t blocks_for(uint64_t slot_count) {
    return (uint32_t)((slot_count + BLOCK_SLOTS - 1) / BLOCK_SLOTS);
}

/// Gives a pool that has no memory its slots and arrays, from the next poolc_memory_slab_size
/// bytes, and touches none of them. The table of handles must then be given room for its blocks.
POOLC_PRIVATE void poolc_memory_take_slab(storage *store, region *from, instance_layout layout,
                                          uint32_t slot_count);
POOLC_PRIVATE uint64_t poolc_memory_slab_size(instance_layout layout, uint32_t slot_count);

/// Frees all but the slab.
POOLC_PRIVATE void poolc_memory_free(storage *store);

/// The capacity of the block that opens next.
POOLC_PRIVATE uint32_t poolc_memory_next_capacity(const storage *store);

/// The blocks that a pool with these open ones needs, if `reserved` slots are reserved.
POOLC_PRIVATE block_extent poolc_memory_extent(block_extent open, uint32_t reserved);

/// The open blocks, as far as it takes to have this many slots.
POOLC_PRIVATE block_extent poolc_memory_open_extent(const storage *store, uint32_t slot_count);

// The next three are false if out of memory.

/// Makes the blocks in `open` without their memory, and those that follow them with it, until there
/// are `reserved` slots.
POOLC_PRIVATE bool poolc_memory_reserve_after(storage *store, block_extent open, uint32_t reserved);

/// Gives a block memory for `capacity` slots. If it has instances, the new memory waits as
/// `spare_memory` for poolc_memory_use_spare.
POOLC_PRIVATE bool poolc_memory_reserve_block(storage *store, slot_block *block, uint32_t capacity);

/// All that a pool needs in order to fill `reserved` slots without allocating.
POOLC_PRIVATE bool poolc_memory_reserve(storage *store, uint32_t reserved);

POOLC_PRIVATE void poolc_memory_use_spare(storage *store, slot_block *block);

/// Where a slot's instance will be once its block uses any spare memory.
POOLC_PRIVATE void *poolc_memory_future_instance(const storage *store, uint32_t slot);

/// Frees the memory of a block that is empty and not reserved.
POOLC_PRIVATE void poolc_memory_give_back(storage *store, slot_block *block);

/// Takes these settings, and frees all that they do not need.
POOLC_PRIVATE void poolc_memory_set_limits(storage *store, uint32_t reserved, bool grows);

#endif
