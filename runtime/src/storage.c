#include "storage.h"

#include <string.h>

enum { SMALLEST_GROWTH = 8 };

static uint64_t timers_size(uint64_t slots) {
    return (slots * (sizeof(slot_timer) + sizeof(uint8_t)) + 7) / 8 * 8;
}

static void carve_storage(region *from, slab *into, const binding *bound) {
    into->timers = carve(from, timers_size(into->slots), 8);
    into->instances = carve(from, (uint64_t)into->slots * bound->stride, bound->prefab.align);
}

slab poolc_carve_slab(region *from, uint32_t slots, const binding *bound) {
    slab carved = {.slots = slots};
    carved.blocks = carve(from, (uint64_t)blocks_for(slots) * sizeof(slot_block), 8);
    carve_storage(from, &carved, bound);
    return carved;
}

// `instances` is NULL if the slots have no storage yet.
static void plan_slots(poolc_pool *pool, uint32_t slots, unsigned char *instances) {
    pool->core.array = pool->planned_blocks == 0 ? instances : NULL;
    pool->planned_blocks += blocks_for(slots);
    pool->manager->planned_blocks += blocks_for(slots);
    pool->manager->planned_slots += slots;
}

void poolc_add_slab(poolc_pool *pool, slab *added) {
    added->next = pool->slabs;
    pool->slabs = added;
    pool->backed += added->slots;
    plan_slots(pool, added->slots, added->instances);
}

uint64_t poolc_links_size(uint32_t capacity) {
    return blocks_for(capacity) * (uint64_t)sizeof(void *) +
           (sizeof(void *) + sizeof(struct poolc_link)) * (uint64_t)capacity;
}

static void free_links(poolc_pool *pool) {
    if (pool->owns_links) {
        poolc_deallocate(&pool->manager->options, pool->core.blocks,
                         poolc_links_size(pool->link_capacity));
    }
}

void poolc_move_links(poolc_pool *pool, void *to, uint32_t capacity, bool owned) {
    struct poolc_pool_core *core = &pool->core;
    struct poolc_block **blocks = to;
    slot_timer **heap = (slot_timer **)(blocks + blocks_for(capacity));
    struct poolc_link *links = (struct poolc_link *)(heap + capacity);
    if (core->block_count > 0) {
        const slot_block *last = (const slot_block *)core->blocks[core->block_count - 1];
        size_t used = (size_t)last->core.first_slot + last->capacity;
        memcpy(blocks, core->blocks, core->block_count * sizeof *blocks);
        memcpy(heap, pool->deadlines.items, pool->deadlines.count * sizeof *heap);
        memcpy(links, core->links, used * sizeof *links);
    }
    free_links(pool);
    core->blocks = blocks;
    core->links = links;
    pool->deadlines.items = heap;
    pool->link_capacity = capacity;
    pool->owns_links = owned;
}

uint64_t poolc_tables_size(uint64_t blocks, uint64_t pools) {
    return blocks * sizeof(struct poolc_listed_block) + pools * sizeof(void *);
}

void poolc_move_tables(poolc_manager *manager, void *to, size_t blocks, size_t pools) {
    struct poolc_listed_block *table = to;
    slot_timer **heap = (slot_timer **)(table + blocks);
    if (manager->core.blocks) {
        memcpy(table, manager->core.blocks, manager->core.block_count * sizeof *table);
        memcpy(heap, manager->alarms.items, manager->alarms.count * sizeof *heap);
        poolc_deallocate(&manager->options, manager->core.blocks,
                         poolc_tables_size(manager->block_capacity, manager->alarm_capacity));
    }
    table[0].block = &manager->empty_block.core;
    manager->core.blocks = table;
    manager->alarms.items = heap;
    manager->block_capacity = blocks;
    manager->alarm_capacity = pools;
}

static void make_first_vacancy(poolc_pool *pool, uint32_t slot) {
    poolc_impl_ring_append(pool->core.links, &pool->vacant, slot);
    pool->vacant = slot;
}

// Ids are handed out in the order that blocks open, so they do not depend on the platform.
static void open_block(poolc_pool *pool, slot_block *block, uint32_t capacity) {
    struct poolc_manager_core *ids = &pool->manager->core;
    pool->core.stride = pool->layout->stride;
    *block = (slot_block){
        .core = {.stride = pool->core.stride,
                 .pool = pool,
                 .first_id = ids->block_count * POOLC_BLOCK_SLOTS,
                 .first_slot = pool->core.block_count * POOLC_BLOCK_SLOTS},
        .capacity = (uint8_t)capacity,
    };
    ids->blocks[ids->block_count++] =
        (struct poolc_listed_block){&block->core, pool, block->core.first_slot};
    pool->core.blocks[pool->core.block_count++] = &block->core;
    for (uint32_t place = capacity; place-- > 0;) {
        make_first_vacancy(pool, block->core.first_slot + place);
    }
}

static void open_from_slab(poolc_pool *pool) {
    slab *from = pool->slabs;
    uint32_t capacity = from->slots < POOLC_BLOCK_SLOTS ? from->slots : POOLC_BLOCK_SLOTS;
    slot_block *block = from->blocks++;
    open_block(pool, block, capacity);
    block->timers = (slot_timer *)(void *)from->timers;
    block->core.instances = from->instances;
    from->timers += timers_size(capacity);
    from->instances += capacity * block->core.stride;
    from->slots -= capacity;
    if (from->slots == 0) {
        pool->slabs = from->next;
    }
}

// Only this pool's links are copied, and the manager's one entry for each block. So growth takes
// little time or memory for what other pools hold.
static bool make_room_for_block(poolc_pool *pool) {
    poolc_manager *manager = pool->manager;
    if (manager->planned_blocks == manager->block_capacity) {
        size_t blocks = manager->block_capacity + manager->block_capacity / 4 + 1;
        void *tables =
            poolc_allocate(&manager->options, poolc_tables_size(blocks, manager->alarm_capacity));
        if (!tables) {
            return false;
        }
        poolc_move_tables(manager, tables, blocks, manager->alarm_capacity);
    }
    uint64_t slots = ((uint64_t)pool->planned_blocks + 1) * POOLC_BLOCK_SLOTS;
    if (slots > pool->link_capacity) {
        slots += slots / 2;
        uint32_t capacity = slots < UINT32_MAX ? (uint32_t)slots : UINT32_MAX;
        void *links = poolc_allocate(&manager->options, poolc_links_size(capacity));
        if (!links) {
            return false;
        }
        poolc_move_links(pool, links, capacity, true);
    }
    return true;
}

// The first blocks are short, since a project may have hundreds of pools that stay small.
static bool grow(poolc_pool *pool) {
    poolc_manager *manager = pool->manager;
    uint32_t capacity = pool->backed < SMALLEST_GROWTH     ? SMALLEST_GROWTH
                        : pool->backed > POOLC_BLOCK_SLOTS ? POOLC_BLOCK_SLOTS
                                                           : pool->backed;
    bool fits =
        manager->planned_slots + capacity <= MOST_SLOTS && manager->planned_blocks < MOST_BLOCKS;
    slot_block *block =
        fits && make_room_for_block(pool) ? poolc_allocate(&manager->options, sizeof *block) : NULL;
    if (!block) {
        return false;
    }
    plan_slots(pool, capacity, NULL);
    open_block(pool, block, capacity);
    block->core.grown = 1;
    return true;
}

static uint64_t storage_size(const slot_block *block) {
    region measure = {NULL, 0};
    carve_storage(&measure, &(slab){.slots = block->capacity}, block->core.pool->layout);
    return measure.used;
}

static bool give_storage(poolc_pool *pool, slot_block *block) {
    region memory = {poolc_allocate(&pool->manager->options, storage_size(block)), 0};
    if (!memory.base) {
        return false;
    }
    slab storage = {.slots = block->capacity};
    carve_storage(&memory, &storage, pool->layout);
    block->timers = (slot_timer *)(void *)storage.timers;
    block->core.instances = storage.instances;
    pool->backed += block->capacity;
    return true;
}

// A bounded pool never allocates, so it keeps what it has.
static void take_back_storage(poolc_pool *pool, slot_block *block) {
    bool bounded = pool->limit != 0 && pool->limit != POOLC_UNLIMITED;
    if (bounded || !block->core.grown || !block->timers || block->occupied > 0) {
        return;
    }
    poolc_deallocate(&pool->manager->options, block->timers, storage_size(block));
    block->timers = NULL;
    block->core.instances = NULL;
    pool->backed -= block->capacity;
    for (uint32_t place = 0; place < block->capacity; place++) {
        uint32_t slot = block->core.first_slot + place;
        poolc_impl_ring_remove(pool->core.links, &pool->vacant, slot);
        poolc_impl_ring_append(pool->core.links, &pool->vacant, slot);
    }
}

uint32_t poolc_occupy_slot(poolc_pool *pool) {
    if (pool->vacant == POOLC_NO_SLOT || !block_of(pool, pool->vacant)->timers) {
        if (pool->slabs) {
            open_from_slab(pool);
        } else if ((pool->vacant == POOLC_NO_SLOT && !grow(pool)) ||
                   !give_storage(pool, block_of(pool, pool->vacant))) {
            return POOLC_NO_SLOT;
        }
    }
    uint32_t slot = pool->vacant;
    poolc_impl_ring_remove(pool->core.links, &pool->vacant, slot);
    block_of(pool, slot)->occupied++;
    pool->occupied++;
    return slot;
}

void poolc_vacate_slot(poolc_pool *pool, uint32_t slot) {
    slot_block *block = block_of(pool, slot);
    make_first_vacancy(pool, slot);
    block->occupied--;
    pool->occupied--;
    // A reload counts on the storage that it found, so that its prewarm needs no allocation.
    if (!pool->manager->reloading) {
        take_back_storage(pool, block);
    }
}

void poolc_trim_storage(poolc_pool *pool) {
    for (uint32_t i = 0; i < pool->core.block_count; i++) {
        take_back_storage(pool, (slot_block *)pool->core.blocks[i]);
    }
}

void poolc_free_storage(poolc_pool *pool) {
    const poolc_options *options = &pool->manager->options;
    for (uint32_t i = 0; i < pool->core.block_count; i++) {
        slot_block *block = (slot_block *)pool->core.blocks[i];
        if (block->core.grown) {
            poolc_deallocate(options, block->timers, storage_size(block));
            poolc_deallocate(options, block, sizeof *block);
        }
    }
    free_links(pool);
}
