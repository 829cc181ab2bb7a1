#include "pool/handles.h"

#include "base/allocation.h"
#include "base/error.h"
#include "format/checksums.h"

#include <string.h>
#include <time.h>

// The library's only global.
static shared_counter unseeded_managers;

// The low half is the counter. The high half is never 0, as it is in a game's seed, and differs
// between runs, so that a saved game does not bring back the seed of one of this run's managers.
static uint64_t default_seed(void) {
    uint64_t run = mix_bits(mix_bits((uint64_t)time(NULL)) ^ (uintptr_t)&unseeded_managers);
    return (run | 1) << 32 | INCREMENT_SHARED(&unseeded_managers);
}

void poolc_handles_init(handle_table *handles, struct poolc_impl_manager *table,
                        const poolc_options *options) {
    *handles = (handle_table){.table = table, .by_address.table = table, .options = options};
    handles->seed = options->handle_seed ? options->handle_seed : default_seed();
    table->generation_step = (poolc_handle)1 << 32;
}

// ---- The table's memory ----

static uint64_t table_size(uint64_t ranges) {
    return ranges * RANGE_BYTES;
}

static poolc_handle *handles_in(const handle_table *handles, uint32_t range) {
    return handles->table->handles + (size_t)range * BLOCK_SLOTS;
}

// Frees `count` ranges, as if they had used no generations.
static void set_free(handle_table *handles, uint32_t first, size_t count) {
    memset(&handles->table->ranges[first], 0, count * sizeof(struct poolc_impl_range));
    memset(&handles->used_generations[first], 0, count * sizeof(uint32_t));
    memset(handles_in(handles, first), 0, count * BLOCK_SLOTS * sizeof(poolc_handle));
    handles->first_free = first < handles->first_free ? first : handles->first_free;
}

void poolc_handles_free(handle_table *handles) {
    poolc_deallocate(handles->options, handles->table->ranges, table_size(handles->capacity));
}

// With some to spare, so that a small pool can grow beside a large one without copying it all.
static uint32_t capacity_for(const handle_table *handles, uint64_t ranges) {
    return grown_capacity(handles->capacity, ranges + ranges / 16 + 1);
}

uint64_t poolc_handles_growth(const handle_table *handles, uint64_t ranges) {
    return ranges < handles->capacity ? 0 : table_size(capacity_for(handles, ranges));
}

bool poolc_handles_reserve(handle_table *handles, uint64_t ranges, poolc_error *error) {
    struct poolc_impl_manager *table = handles->table;
    if (ranges < handles->capacity || ranges > MOST_BLOCKS) {
        return ranges <= MOST_BLOCKS ||
               (error && poolc_fail(error, POOLC_NO_MEMORY, "a manager holds at most 2^31 slots"));
    }
    uint32_t capacity = capacity_for(handles, ranges);
    struct poolc_impl_range *grown = poolc_allocate(handles->options, table_size(capacity), error);
    if (!grown) {
        return false;
    }
    poolc_handle *by_id = (poolc_handle *)(void *)(grown + capacity);
    uint32_t *by_address = (uint32_t *)(void *)(by_id + (size_t)capacity * BLOCK_SLOTS);
    uint32_t *used_generations = by_address + capacity;
    if (table->ranges) {
        memcpy(grown, table->ranges, range_count(handles) * sizeof *grown);
        memcpy(by_id, table->handles, table->id_count * sizeof *by_id);
        memcpy(by_address, handles->by_address.ranges,
               handles->by_address.count * sizeof *by_address);
        memcpy(used_generations, handles->used_generations,
               range_count(handles) * sizeof *used_generations);
        poolc_handles_free(handles);
    }
    table->ranges = grown;
    table->handles = by_id;
    handles->by_address.ranges = by_address;
    handles->used_generations = used_generations;
    handles->capacity = capacity;
    for (uint32_t range = 0; range < range_count(handles); range++) {
        if (grown[range].pool) {
            grown[range].block->handles = handles_in(handles, range);
        }
    }
    if (table->id_count == 0) {
        set_free(handles, 0, 1);
        by_id[0] = POOLC_IMPL_ENDED; // So that the handle 0 is stale too.
        table->id_count = BLOCK_SLOTS;
        handles->first_free = 1;
    }
    return true;
}

// ---- Owners and generations ----

static uint32_t first_generation(const handle_table *handles, uint32_t id) {
    return (uint32_t)(mix_bits(mix_bits(handles->seed) + id) >> 32);
}

static void set_owner(handle_table *handles, uint32_t range, slot_block *block, poolc_pool *pool) {
    block->range = range;
    block->handles = handles_in(handles, range);
    handles->table->ranges[range] =
        (struct poolc_impl_range){pool, block, block->instances, block->stride, block->first_slot};
}

void poolc_handles_assign(handle_table *handles, slot_block *block, poolc_pool *pool) {
    struct poolc_impl_manager *table = handles->table;
    uint32_t range = handles->first_free;
    while (range < range_count(handles) && table->ranges[range].pool) {
        range++;
    }
    POOLC_ASSERT(range < handles->capacity && block->range == 0);
    if (range == range_count(handles)) {
        table->id_count += BLOCK_SLOTS;
        set_free(handles, range, 1);
    }
    handles->random = mix_bits(handles->random);
    uint32_t used = handles->used_generations[range] + (uint32_t)handles->random;
    handles->first_free = range + 1;
    set_owner(handles, range, block, pool);
    for (uint32_t place = 0; place < block->capacity; place++) {
        uint32_t id = range * BLOCK_SLOTS + place;
        block->handles[place] =
            (poolc_handle)(first_generation(handles, id) + used) << 32 | (id ^ POOLC_IMPL_ENDED);
    }
}

void poolc_handles_unassign(handle_table *handles, slot_block *block) {
    POOLC_ASSERT(block->range != 0 && !block->live);
    uint32_t most = 0;
    for (uint32_t place = 0; place < block->capacity; place++) {
        uint32_t used = (uint32_t)(block->handles[place] >> 32) -
                        first_generation(handles, block->range * BLOCK_SLOTS + place);
        most = used > most ? used : most;
    }
    set_free(handles, block->range, 1);
    handles->used_generations[block->range] = most;
    block->range = 0;
}

// ---- Snapshots ----

void poolc_handles_save(const handle_table *handles, unsigned char *ranges) {
    for (uint32_t i = 1; i < range_count(handles); i++, ranges += SAVED_RANGE_SIZE) {
        write_u32(ranges, 0);
        write_u32(ranges + 4, handles->table->ranges[i].pool ? 0 : handles->used_generations[i]);
    }
}

void poolc_handles_restore(handle_table *handles, const snapshot_view *view) {
    handles->seed = view->seed;
    handles->random = view->seed > UINT32_MAX ? mix_bits(handles->random + default_seed()) : 0;
    handles->table->generation_step = (handles->random | 1) << 32;
    handles->by_address.count = 0;
    handles->table->id_count = ((size_t)view->range_count + 1) * BLOCK_SLOTS;
    set_free(handles, 1, view->range_count);
    for (uint32_t i = 0; i < view->range_count; i++) {
        handles->used_generations[i + 1] =
            read_u32(view->ranges + (size_t)i * SAVED_RANGE_SIZE + 4);
    }
}

void poolc_handles_restore_block(handle_table *handles, slot_block *block, poolc_pool *pool,
                                 uint32_t range, const unsigned char *generations) {
    POOLC_ASSERT(range > 0 && range < range_count(handles) && !handles->table->ranges[range].pool);
    set_owner(handles, range, block, pool);
    uint64_t ended = ~block->live;
    for (uint32_t place = 0, capacity = block->capacity; place < capacity; place++, ended >>= 1) {
        poolc_handle generation = read_u32(generations + (size_t)place * SAVED_GENERATION_SIZE);
        block->handles[place] =
            (generation << 32 | (range * BLOCK_SLOTS + place)) ^ (ended & POOLC_IMPL_ENDED);
    }
}

void poolc_handles_drop(handle_table *handles, const saved_pool *saved) {
    const unsigned char *generations = saved->record + saved->generations;
    for (uint32_t number = 0; number < saved->block_count; number++) {
        slot_block block = {.capacity = saved_capacity(saved, number)};
        if (saved_range(saved, number) != 0) {
            poolc_handles_restore_block(handles, &block, NULL, saved_range(saved, number),
                                        generations);
            poolc_handles_unassign(handles, &block);
            generations += (size_t)block.capacity * SAVED_GENERATION_SIZE;
        }
    }
}
