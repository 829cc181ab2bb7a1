#include "validate.h"

#include "pool/victims.h"

// Each function here returns NULL, or the text of the condition that failed.
#define EXPECT(condition)                                                                          \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            return #condition;                                                                     \
        }                                                                                          \
    } while (0)

// What the blocks' masks say, for the lists and counters to agree with.
typedef struct {
    uint32_t occupied, live, timed, idle, pinned;
} slot_counts;

static bool is_slot(const storage *store, uint32_t slot) {
    return slot / BLOCK_SLOTS < store->core.block_count &&
           (block_of(store, slot)->occupied & poolc_impl_bit(slot));
}

static bool is_member(const struct poolc_impl_block_set *set, uint32_t number) {
    return number / 64 >= set->first_word && (set->words[number / 64] & poolc_impl_bit(number));
}

static bool needs_memory(const storage *store, const slot_block *block) {
    return block->occupied || block->first_slot / BLOCK_SLOTS < store->reserved_blocks;
}

static bool has_unneeded_memory(const storage *store, const slot_block *block) {
    bool is_unneeded = block->spare_memory || (block->owns_memory && !needs_memory(store, block) &&
                                               can_deallocate(store->handles->options));
    return is_unneeded && store->pool->manager->phase != PHASE_RESTORING;
}

static const char *check_ids(const storage *store, const slot_block *block) {
    const struct poolc_impl_manager *table = store->handles->table;
    EXPECT((block->range != 0) == (block->occupied != 0) &&
           block->range < range_count(store->handles));
    if (block->range == 0) {
        return NULL;
    }
    const struct poolc_impl_range *range = &table->ranges[block->range];
    EXPECT(range->block == block && range->pool == store->pool);
    EXPECT(range->first_slot == block->first_slot);
    EXPECT(block->handles == table->handles + (size_t)block->range * BLOCK_SLOTS);
    EXPECT(range->instances == block->instances && range->stride == block->stride);
    for (uint32_t place = 0; place < BLOCK_SLOTS; place++) {
        bool matches = (uint32_t)block->handles[place] == block->range * BLOCK_SLOTS + place;
        EXPECT(matches == is_live(block, place));
    }
    return NULL;
}

static const char *check_block(const storage *store, uint32_t number, slot_counts *counts) {
    const slot_block *block = store->core.blocks[number];
    EXPECT(block->first_slot == number * BLOCK_SLOTS);
    EXPECT(block->capacity > 0 && block->capacity <= BLOCK_SLOTS);
    EXPECT(block->first_slot + block->capacity <= store->array_capacity);
    EXPECT((block->occupied & ~slots_mask(block->capacity)) == 0);
    EXPECT((block->live & ~block->occupied) == 0 && (block->timed & ~block->live) == 0);
    EXPECT((block->idle & ~(block->occupied & ~block->live)) == 0);
    EXPECT(is_member(&store->with_vacancy, number) ==
           (block->occupied != slots_mask(block->capacity)));
    EXPECT(block == store->core.reused ||
           is_member(&store->core.with_idle, number) == (block->idle != 0));

    EXPECT(!needs_memory(store, block) || block->allocated_slots >= block->capacity);
    EXPECT(!has_unneeded_memory(store, block));
    for (uint32_t place = 0; place < block->capacity; place++) {
        counts->pinned += is_live(block, place) && (block->ages[place] & PINNED);
    }
    counts->occupied += count_bits(block->occupied);
    counts->live += count_bits(block->live);
    counts->timed += count_bits(block->timed);
    counts->idle += count_bits(block->idle);
    return check_ids(store, block);
}

static const char *check_storage(const storage *store, slot_counts *counts) {
    const slot_block *listed = store->core.first;
    const slot_block *previous = NULL;
    uint32_t listed_count = 0;
    EXPECT(store->core.block_count <= store->made_blocks);
    for (uint32_t number = 0; number < store->core.block_count; number++) {
        const slot_block *block = store->core.blocks[number];
        const char *fault = check_block(store, number, counts);
        if (fault) {
            return fault;
        }
        if (block->occupied) {
            EXPECT(block == listed && block->previous == previous);
            uint32_t slot = lowest_slot(block, block->occupied);
            const void *instance = poolc_impl_instance(block, slot);
            uint32_t found = NO_SLOT;
            EXPECT(poolc_addresses_find(&store->by_address, instance, &found) == block &&
                   found == slot);
            EXPECT(!store->handles->options->trace.write ||
                   poolc_addresses_find(&store->handles->by_address, instance, &found) == block);
            previous = block;
            listed = block->next;
            listed_count++;
        }
    }
    for (uint32_t number = store->core.block_count; number < store->made_blocks; number++) {
        EXPECT(!has_unneeded_memory(store, store->core.blocks[number]));
    }
    EXPECT(listed == NULL && listed_count == store->by_address.count);
    EXPECT(store->open_slots == poolc_memory_open_extent(store, UINT32_MAX).slot_count);
    EXPECT(store->occupied == counts->occupied);
    const slot_block *reused = store->core.reused;
    EXPECT(reused == &store->handles->empty || reused == block_of(store, reused->first_slot));
    return NULL;
}

// Follows a ring that has at most `most` slots, and adds them to `count`.
static const char *check_ring(const storage *store, const slot_link *links, uint32_t head,
                              uint32_t most, uint32_t *count) {
    for (uint32_t slot = head; slot != NO_SLOT;) {
        uint32_t next = links[slot].next;
        EXPECT(is_slot(store, slot) && is_slot(store, next) && links[next].prev == slot);
        EXPECT(++*count <= most);
        slot = next == head ? NO_SLOT : next;
    }
    return NULL;
}

static bool is_indexed(const storage *store, uint32_t slot) {
    return (block_of(store, slot)->indexed & poolc_impl_bit(slot)) != 0;
}

// A gap whose start is still there must reach its end, and have no slot of that class.
static const char *check_gap(const slot_order *order, const storage *store, uint64_t start,
                             uint32_t end) {
    bool is_inside = false;
    for (uint32_t slot = order->oldest; slot != NO_SLOT; slot = newer_slot(order, store, slot)) {
        uint64_t word = age_word(store, slot);
        EXPECT(!is_inside || (word & PINNED) ||
               priority_in(order, word) != priority_in(order, start));
        EXPECT(!(is_inside || word == start) || slot != end || is_indexed(store, slot));
        is_inside = (is_inside || word == start) && slot != end;
    }
    EXPECT(!is_inside);
    return NULL;
}

static const char *check_ages(const poolc_pool *pool) {
    const slot_order *order = &pool->core.order;
    const storage *store = &pool->storage;
    slot_order rest = *order;
    bool was_met[POOLC_MAX_PRIORITY + 1] = {false};
    for (uint32_t slot = order->oldest, newer; slot != NO_SLOT; slot = newer) {
        newer = newer_slot(order, store, slot);
        uint64_t age = age_word(store, slot) / AGE_STEP;
        uint32_t priority = priority_in(order, age_word(store, slot));
        EXPECT(is_live(block_of(store, slot), slot));
        EXPECT(age > 0 && age <= pool->manager->core.latest_age / AGE_STEP);
        EXPECT(newer == NO_SLOT || age < age_word(store, newer) / AGE_STEP);
        if (is_pinned(store, slot)) {
            EXPECT(is_indexed(store, slot));
            rest.pins_by_priority[priority]--;
        } else {
            EXPECT(was_met[priority] || !is_ranked(order) ||
                   (order->first_unpinned[priority] == slot && is_indexed(store, slot)));
            was_met[priority] = true;
        }
    }
    for (int priority = 0; priority <= POOLC_MAX_PRIORITY; priority++) {
        EXPECT(rest.pins_by_priority[priority] == 0);
        EXPECT(was_met[priority] || order->first_unpinned[priority] == NO_SLOT ||
               (priority == 0 && !is_ranked(order)));
    }
    return NULL;
}

static const char *check_order(const poolc_pool *pool, slot_counts counts) {
    const slot_order *order = &pool->core.order;
    const storage *store = &pool->storage;
    uint32_t count = 0;
    const char *fault = check_ring(store, store->core.links, order->oldest, counts.live, &count);
    fault = fault ? fault : check_ages(pool);
    for (int gap = 0; gap < GAPS; gap++) {
        fault =
            fault ? fault : check_gap(order, store, order->gaps.starts[gap], order->gaps.ends[gap]);
    }
    if (fault) {
        return fault;
    }
    EXPECT(count == counts.live && live_count(pool) == counts.live);
    EXPECT(order->pins == counts.pinned);
    return NULL;
}

static const char *check_queue(const storage *store, uint32_t head, bool live, uint32_t *count) {
    const slot_link *links = timer_links(store);
    const char *fault = check_ring(store, links, head, store->occupied, count);
    for (uint32_t slot = head, next; !fault && slot != NO_SLOT; slot = next) {
        const slot_block *block = block_of(store, slot);
        next = links[slot].next == head ? NO_SLOT : links[slot].next;
        EXPECT((live ? block->timed : block->idle) & poolc_impl_bit(slot));
        EXPECT(next == NO_SLOT || timer_before(timer_of(store, slot), timer_of(store, next)));
    }
    return fault;
}

static const char *check_deadlines(const pool_timers *timers, uint64_t lifetime,
                                   slot_counts counts) {
    const storage *store = timers->store;
    uint32_t queued = 0;
    const char *fault = check_queue(store, timers->lifetimes, true, &queued);
    if (fault) {
        return fault;
    }
    EXPECT(queued == 0 ||
           (lifetime > 0 && timer_of(store, timer_links(store)[timers->lifetimes].prev)->time <=
                                timers->clock->now + lifetime));
    for (uint32_t at = 0; at < timers->heap_count; at++) {
        uint32_t slot = store->timer_heap[at];
        EXPECT(is_slot(store, slot) && has_deadline(block_of(store, slot), slot));
        EXPECT(is_in_heap(store, slot) && store->timer_places[slot].heap.position == at);
        EXPECT(at == 0 || !timer_before(timer_of(store, slot),
                                        timer_of(store, store->timer_heap[(at - 1) / 2])));
    }
    EXPECT(queued + timers->heap_count == counts.timed);
    EXPECT(store->has_timers || counts.timed == 0);
    EXPECT(timers->alarm == tournament_key(&timers->clock->alarms, timers->number));
    EXPECT(timers->alarm >= tournament_winner(&timers->clock->alarms).key);
    EXPECT(timers->waits || timers->alarm <= poolc_timers_next_time(timers) ||
           timers->alarm <= timers->clock->now);
    return NULL;
}

static const char *check_idle(const poolc_pool *pool, slot_counts counts) {
    const storage *store = &pool->storage;
    uint32_t count = 0;
    for (int queue = 0; queue < IDLE_QUEUES; queue++) {
        const char *fault = check_queue(store, pool->timers.idle[queue], false, &count);
        if (fault) {
            return fault;
        }
    }
    EXPECT(count == (pool->definition.idle_timeout_ns > 0 ? counts.idle : 0));
    EXPECT(counts.idle + counts.live + pool->held == counts.occupied);
    EXPECT(is_in_hook(pool->manager) || (pool->held == 0 && pool->clears == 0 && !pool->acquiring));
    EXPECT(is_in_hook(pool->manager) || counts.idle == 0 || counts.occupied <= pool->limit);
    return NULL;
}

// A pool must be on the fastest path that can serve it. The facts come from its blocks, and not
// from the counters that poolc_choose_path reads.
static const char *check_path(const poolc_pool *pool, slot_counts counts) {
    const poolc_definition *definition = &pool->definition;
    const poolc_prefab *prefab = &pool->prefab;
    EXPECT(pool->is_open ==
           (pool->limit > 0 && pool->clears == 0 && pool->manager->phase == PHASE_OPEN));
    EXPECT(pool->has_surplus == (counts.occupied > pool->limit) ||
           pool->manager->phase == PHASE_RESTORING);
    EXPECT(pool->is_ordinary ==
           (pool->is_open && counts.occupied <= pool->limit && !pool->manager->recorder &&
            !SANITIZER_PRESENT && !may_pass_max_count(pool)));
    bool is_tracked =
        !pool->is_ordinary || pool->cap || counts.timed > 0 || definition->lifetime_ns > 0;
    bool needs_library =
        is_tracked || definition->idle_timeout_ns > 0 || prefab->initial || prefab->on_acquire;
    bool has_classes = counts.pinned > 0 || definition->eviction == POOLC_EVICT_PRIORITY;
    EXPECT(pool->tracks_lives == (is_tracked || has_classes));
    EXPECT(pool->core.acquire_path == (needs_library ? POOLC_IMPL_IN_LIBRARY
                                       : has_classes ? POOLC_IMPL_RANKED
                                                     : POOLC_IMPL_PLAIN));
    EXPECT(pool->core.release_path ==
           (prefab->on_release ? POOLC_IMPL_IN_LIBRARY : pool->core.acquire_path));
    bool evicts = pool->core.release_path == POOLC_IMPL_PLAIN &&
                  definition->eviction == POOLC_EVICT_OLDEST && (pool->logged & LOGGED_EVICTION);
    EXPECT(pool->core.evicts_at == (evicts ? pool->limit : POOLC_UNLIMITED));
    return NULL;
}

static const char *check_cap(const pool_group *cap) {
    uint32_t live = 0;
    uint32_t held = 0;
    for (uint32_t i = 0; i < cap->count; i++) {
        const poolc_pool *pool = cap->pools[i];
        EXPECT(pool->cap == cap && pool->number_in_cap == i);
        live += live_count(pool);
        held += pool->held;
        uint32_t victim = first_candidate(pool, POOLC_MAX_PRIORITY);
        uint64_t word = victim == NO_SLOT ? 0 : age_word(&pool->storage, victim);
        EXPECT(victim == NO_SLOT ||
               tournament_key(&cap->victims, i) <= eviction_key(rank_in_group(pool, word), word));
    }
    EXPECT(cap->live == live && cap->held == held && cap->peak >= live);
    EXPECT(is_in_hook(cap->pools[0]->manager) || cap->busy == 0);
    return NULL;
}

static const char *check_pool(const poolc_pool *pool) {
    slot_counts counts = {0};
    const char *fault = check_storage(&pool->storage, &counts);
    fault = fault ? fault : check_order(pool, counts);
    fault = fault ? fault : check_deadlines(&pool->timers, pool->definition.lifetime_ns, counts);
    fault = fault ? fault : check_idle(pool, counts);
    fault = fault ? fault : check_path(pool, counts);
    return fault || !pool->cap || pool->cap->pools[0] != pool ? fault : check_cap(pool->cap);
}

const char *poolc_validate(const poolc_manager *manager) {
    const handle_table *handles = &manager->handles;
    uint32_t with_instances = 0;
    uint32_t blocks = 0;
    size_t owed = 0;
    for (uint32_t i = 0; i < manager->pool_count; i++) {
        const poolc_pool *pool = manager->pools[i];
        const char *fault = check_pool(pool);
        if (fault) {
            return fault;
        }
        EXPECT(pool->timers.number == i);
        EXPECT(i == 0 || manager->pools[i - 1]->definition.key < pool->definition.key);
        uint32_t in_slab = blocks_for(pool->storage.slab.slot_count);
        blocks += pool->storage.made_blocks > in_slab ? pool->storage.made_blocks : in_slab;
        with_instances += pool->storage.by_address.count;
        owed += pool->prewarm_owed;
    }
    uint32_t owned = 0;
    for (uint32_t range = 0; range < range_count(handles); range++) {
        bool is_free = manager->core.ranges[range].pool == NULL;
        for (uint32_t id = range * BLOCK_SLOTS; is_free && id < (range + 1) * BLOCK_SLOTS; id++) {
            EXPECT((uint32_t)manager->core.handles[id] != id);
        }
        EXPECT(!is_free || range == 0 || range >= handles->first_free);
        owned += !is_free;
    }
    EXPECT(owned == with_instances && handles->empty.live == 0 && handles->empty.idle == 0);
    EXPECT(handles->by_address.count == (manager->options.trace.write ? owned : 0));
    EXPECT(handles->blocks == blocks && blocks < handles->capacity);
    EXPECT(manager->prewarm_owed == owed);
    return NULL;
}
