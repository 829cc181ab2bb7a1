// The memory that a game would allocate for pools of given sizes. The runtime's code measures it.
#include "emit/blob_writer.h"
#include "pool/pool.h"
#include "tune/sizing.h"

static uint64_t handle_table_bytes(uint64_t blocks) {
    return poolc_handles_growth(&(handle_table){0}, blocks);
}

// A trace may hold any number, but no runtime accepts one above this.
static uint32_t within_limits(uint64_t number) {
    return (uint32_t)min_of(number, UINT32_C(1) << 31);
}

// A bounded pool reserves its maxCount. An unlimited one grows to its peak, as far as its cap lets.
static uint64_t slots_as_given(const subject *pool) {
    if (pool->max_count != POOLC_UNLIMITED) {
        return pool->max_count;
    }
    uint64_t peak = min_of(pool->demand.peak, pool->cap ? pool->cap->max_count : POOLC_UNLIMITED);
    return max_of(peak, pool->definition->prewarm);
}

static double slab_bytes(const subject *pool, uint32_t slots) {
    instance_layout layout = {.align = within_limits(pool->align),
                              .stride =
                                  within_limits(pool->stride ? pool->stride : pool->instance_size)};
    return (double)poolc_memory_slab_size(layout, slots);
}

// Gives each subject its bytes. Returns what the pools' slots add to a manager that has none.
static double count_slots(sizing *work, int which) {
    double slabs = 0;
    uint64_t all_blocks = 0;
    for (subject *pool = work->pools; pool < work->groups; pool++) {
        if (!pool->has_bytes) {
            continue;
        }
        uint64_t suggested = which == AS_SUGGESTED ? pool->suggested + pool->suggested_prewarm : 0;
        uint32_t slots = within_limits(suggested ? suggested : slots_as_given(pool));
        uint64_t blocks = blocks_for(slots);
        double slab = slab_bytes(pool, slots);
        pool->bytes[which] = slab + (double)(sizeof(poolc_pool) + blocks * RANGE_BYTES);
        for (size_t i = 0; i < pool->group_count; i++) {
            pool->groups[i]->bytes[which] += pool->bytes[which];
        }
        work->has_bytes = true;
        slabs += slab;
        all_blocks += blocks;
    }
    return slabs + (double)handle_table_bytes(all_blocks) - (double)handle_table_bytes(0);
}

// Disabled pools need no prefabs, and reserve nothing.
static size_t load_size_if_disabled(pool_set set) {
    set.pools = copy_of(set.pools, set.count * sizeof *set.pools);
    for (size_t i = 0; i < set.count; i++) {
        set.pools[i].max_count = set.pools[i].prewarm = 0;
    }
    span blob = blob_write(&set);
    return poolc_load_size(blob.at, span_size(blob), NULL, NULL);
}

void count_bytes(sizing *work) {
    double manager = (double)load_size_if_disabled(work->given) + (double)work->prefab_bytes;
    work->bytes[AS_GIVEN] = manager + count_slots(work, AS_GIVEN);
    work->bytes[AS_SUGGESTED] = manager + count_slots(work, AS_SUGGESTED);
}
