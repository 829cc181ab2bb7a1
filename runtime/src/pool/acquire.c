// An acquire in the library goes through these steps, from the end of this file:
//
//   acquire             refuses a pool that is closed, and reuses an idle slot if that runs no hook
//   acquire_in_frame    marks the pool busy, takes a slot, begins the life and runs on_acquire
//   take_slot           reuses, creates, evicts, goes above a limit, or refuses
#include "pool/acquire.h"

#include "pool/life.h"
#include "pool/messages.h"

// ---- Evicting ----

// `full_group` is the group that has no room, or NULL if it is the victim's own pool.
POOLC_ALWAYS_INLINE void count_eviction(poolc_pool *pool, pool_group *full_group) {
    pool->evicted++;
    if (!POOLC_LIKELY((full_group ? full_group->logged : pool->logged) & LOGGED_EVICTION)) {
        poolc_log_eviction(pool, full_group);
        poolc_choose_path(pool); // From now on, the inline calls may evict.
    }
}

// For a victim whose slot no newcomer takes.
static void evict(slot_ref victim, pool_group *full_group) {
    count_eviction(victim.pool, full_group);
    trace_life(victim, TRACE_VICTIM);
    poolc_release_life(victim, POOLC_EVICTED, false);
}

// False if evicting more could go on without end, because the victim's hook has taken a pool above
// its limit. Only a pool with POOLC_NEVER_REFUSE can gain such victims as fast as it loses them.
static bool evict_from_surplus(slot_ref victim, pool_group *full_group) {
    uint32_t before = victim.pool->manager->acquires_above_limits;
    evict(victim, full_group);
    return !never_refuses(victim.pool) || victim.pool->manager->acquires_above_limits == before;
}

NEVER_INLINE void poolc_shrink_pool(poolc_pool *pool, int priority) {
    acquire_frame frame;
    enter_frame(pool, &frame);
    poolc_destroy_idle(pool, pool->limit, 0);
    for (bool goes_on = true; goes_on && live_count(pool) > pool->limit;) {
        uint32_t slot = choose_victim(pool, priority);
        goes_on = slot != NO_SLOT && evict_from_surplus(slot_at(pool, slot), NULL);
    }
    leave_frame(pool, &frame);
}

NEVER_INLINE void poolc_shrink_group(pool_group *cap, uint32_t rank) {
    cap->busy++;
    for (bool goes_on = true; goes_on && cap->live > cap->limit;) {
        slot_ref victim = poolc_group_victim(cap, rank);
        goes_on = victim.pool && evict_from_surplus(victim, cap);
    }
    cap->busy--;
}

// The acquire has entered its own frame, so its pool or its cap is busy only if there is another.
static inline bool is_pool_busy(const poolc_pool *pool) {
    return pool->acquiring->outer != NULL;
}

static inline bool is_cap_busy(const pool_group *cap) {
    return cap->busy > 1;
}

// ---- Taking a slot ----

// The block whose lowest idle slot is to be reused, or NULL if an instance is to be created.
//
// A pool with an idleTimeout reuses its lowest block, and creates an instance although one is idle
// if the new one would be in a lower block still. That lets the high blocks empty after a spike. A
// bounded pool does this only to empty the blocks beyond its limit.
POOLC_ALWAYS_INLINE slot_block *block_to_reuse(poolc_pool *pool) {
    storage *store = &pool->storage;
    if (pool->timers.idle_timeout == 0) {
        POOLC_ASSERT(store->core.reused);
        return store->core.reused->idle ? store->core.reused : reuse_lowest_block(store);
    }
    slot_block *block = reuse_lowest_block(store);
    uint32_t number = block ? block->first_slot / BLOCK_SLOTS : 0;
    bool creates = (store->grows || number >= store->reserved_blocks) &&
                   store->occupied < pool->limit &&
                   seek_lowest_block(store, &store->with_vacancy) < number;
    return creates ? NULL : block;
}

POOLC_ALWAYS_INLINE found_slot take_lowest_idle(poolc_pool *pool, slot_block *block) {
    uint32_t slot = lowest_slot(block, block->idle);
    take_idle((slot_ref){pool, block, slot});
    return (found_slot){block, slot, POOLC_OK};
}

// If on_create fails, there may still be an idle one.
static NEVER_INLINE found_slot create_or_find_idle(poolc_pool *pool) {
    found_slot created = poolc_create_instance(pool);
    poolc_log_failure(pool, created.result);
    slot_block *block = created.result == POOLC_OK ? NULL : reuse_lowest_block(&pool->storage);
    return block ? take_lowest_idle(pool, block) : created;
}

POOLC_ALWAYS_INLINE found_slot take_free_slot(poolc_pool *pool) {
    slot_block *block = block_to_reuse(pool);
    return block ? take_lowest_idle(pool, block) : create_or_find_idle(pool);
}

POOLC_ALWAYS_INLINE found_slot take_victims_slot(slot_ref victim, pool_group *full_group,
                                                 poolc_handle *evicted) {
    count_eviction(victim.pool, full_group);
    trace_life(victim, TRACE_VICTIM);
    *evicted = handle_of(victim);
    // Without `volatile`, the compiler saves each value derived from the slot across the hook.
    volatile uint32_t slot = victim.slot;
    end_life(victim, POOLC_EVICTED, true);
    return (found_slot){victim.block, slot, POOLC_OK};
}

// It is POOLC_BUSY if waiting for the running hooks would give the newcomer a place.
static NEVER_INLINE found_slot refuse(poolc_pool *pool, pool_group *full_group, int priority,
                                      bool has_victim) {
    bool has_held_places =
        full_group ? full_group->live < full_group->limit : live_count(pool) < pool->limit;
    poolc_result result = has_victim || has_held_places ? POOLC_BUSY : POOLC_FULL;
    pool->refused++;
    if (result == POOLC_FULL) {
        poolc_log_refusal(pool, full_group, priority);
    } else {
        poolc_log_failure(pool, result);
    }
    return no_slot(result);
}

static void note_above_limit(poolc_pool *pool, const pool_group *full_group) {
    pool->manager->acquires_above_limits++;
    poolc_log_above_limit(pool, full_group);
}

// A victim in another pool ends only once the newcomer has an instance, so a failed create costs
// nothing. on_create may pin or release the victim, so the choice is then made again.
static NEVER_INLINE found_slot evict_in_group(poolc_pool *pool, int priority,
                                              poolc_handle *evicted) {
    pool_group *cap = pool->cap;
    uint32_t rank = rank_in_group(pool, (uint64_t)priority);
    slot_ref victim = poolc_group_victim(cap, rank);
    bool may_evict = victim.pool && !is_cap_busy(cap);
    if (!may_evict && !never_refuses(pool)) {
        return refuse(pool, cap, priority, victim.pool != NULL);
    }
    if (may_evict && victim.pool == pool) {
        return take_victims_slot(victim, cap, evicted);
    }
    found_slot found = take_free_slot(pool);
    if (found.result != POOLC_OK || !is_group_full(cap)) {
        return found;
    }
    victim = pool->prefab.on_create ? poolc_group_victim(cap, rank) : victim;
    if (never_refuses(pool) && (!may_evict || !victim.pool)) {
        note_above_limit(pool, cap);
        return found;
    }
    if (!victim.pool) {
        poolc_keep_or_destroy((slot_ref){pool, found.block, found.slot}, false);
        return refuse(pool, cap, priority, false);
    }
    *evicted = handle_of(victim);
    hold_slot(pool); // The new life's, while the victim's hook runs.
    evict(victim, cap);
    unhold_slot(pool);
    return found;
}

// What is above a limit goes as soon as it may.
static NEVER_INLINE void evict_surplus(poolc_pool *pool, int priority) {
    if (live_count(pool) > pool->limit && !is_pool_busy(pool)) {
        poolc_shrink_pool(pool, priority);
    }
    if (pool->cap && pool->cap->live > pool->cap->limit && !is_cap_busy(pool->cap)) {
        poolc_shrink_group(pool->cap, rank_in_group(pool, (uint64_t)priority));
    }
}

// For a pool that is within its own maxCount, or may go above it.
POOLC_ALWAYS_INLINE found_slot take_slot_with_room(poolc_pool *pool, int priority,
                                                   poolc_handle *evicted) {
    return is_group_full(pool->cap) ? evict_in_group(pool, priority, evicted)
                                    : take_free_slot(pool);
}

static NEVER_INLINE found_slot go_above_limit(poolc_pool *pool, int priority,
                                              poolc_handle *evicted) {
    found_slot found = take_slot_with_room(pool, priority, evicted);
    if (found.result == POOLC_OK && is_pool_full(pool)) {
        note_above_limit(pool, NULL);
    }
    return found;
}

POOLC_ALWAYS_INLINE found_slot take_slot(poolc_pool *pool, int priority, poolc_handle *evicted) {
    const pool_group *cap = pool->cap;
    if (POOLC_UNLIKELY(pool->storage.occupied > pool->limit || (cap && cap->live > cap->limit))) {
        evict_surplus(pool, priority);
    }
    if (!is_pool_full(pool)) {
        return take_slot_with_room(pool, priority, evicted);
    }
    uint32_t slot = choose_victim(pool, priority);
    if (POOLC_UNLIKELY(slot == NO_SLOT) || POOLC_UNLIKELY(is_pool_busy(pool))) {
        return never_refuses(pool) ? go_above_limit(pool, priority, evicted)
                                   : refuse(pool, NULL, priority, slot != NO_SLOT);
    }
    return take_victims_slot(slot_at(pool, slot), NULL, evicted);
}

// ---- Acquiring ----

// For an acquire that may not look for a slot at all.
static NEVER_INLINE void reject_acquire(poolc_pool *pool, int priority, poolc_acquired *out) {
    *out = (poolc_acquired){.result = POOLC_BUSY};
    if (priority < 0 || priority > POOLC_MAX_PRIORITY) {
        log_once_for(pool, LOGGED_PRIORITY,
                     "pool '%s' refused an acquire with priority %d; priorities are 0 to 7",
                     pool->definition.name, priority);
        out->result = POOLC_BAD_ARGUMENT;
    } else if (pool->limit == 0 && pool->storage.occupied == 0) {
        poolc_record_acquire(pool, priority, TRACE_REFUSE, 0);
        out->result = pool->removed ? POOLC_NOT_FOUND : POOLC_DISABLED;
    } else {
        poolc_record_acquire(pool, priority, TRACE_BUSY, 0);
        pool->refused++;
        poolc_log_failure(pool, POOLC_BUSY);
    }
}

// Keep this function's stack frame small: nested hooks repeat it up to DEEPEST_ACQUIRES times.
static NEVER_INLINE void acquire_in_frame(poolc_pool *pool, int priority, void *arg,
                                          poolc_acquired *out, life_hook *on_acquire) {
    if (!POOLC_LIKELY(++pool->manager->acquire_depth < DEEPEST_ACQUIRES)) {
        poolc_set_phase(pool->manager, PHASE_CLOSED);
    }
    acquire_frame frame;
    enter_frame(pool, &frame);
    out->evicted = 0;
    found_slot found = take_slot(pool, priority, &out->evicted);
    if (POOLC_LIKELY(found.result == POOLC_OK)) {
        begin_life((slot_ref){pool, found.block, found.slot}, priority, out);
        frame.newcomer.instance = out->instance;
        if (on_acquire) {
            run_on_acquire(on_acquire, pool, out->instance, out->handle, arg);
        }
    } else {
        *out = (poolc_acquired){.result = found.result};
        poolc_record_acquire(pool, priority, TRACE_REFUSE, 0);
    }
    if (!POOLC_LIKELY(frame.newcomer.life == POOLC_IMPL_STILL_LIVE)) {
        poolc_impl_finish_release(pool, frame.newcomer);
        *out = (poolc_acquired){.evicted = out->evicted, .result = POOLC_STALE};
    }
    leave_frame(pool, &frame);
    if (!POOLC_LIKELY(pool->manager->acquire_depth-- < DEEPEST_ACQUIRES)) {
        poolc_set_phase(pool->manager, PHASE_OPEN);
    }
}

// Reusing an idle instance runs no hook but on_acquire, so without that it needs no frame.
static NEVER_INLINE void acquire_with_room(poolc_pool *pool, int priority, poolc_acquired *out) {
    slot_block *block = block_to_reuse(pool);
    if (!POOLC_LIKELY(block)) {
        acquire_in_frame(pool, priority, NULL, out, NULL);
        return;
    }
    out->evicted = 0;
    begin_life((slot_ref){pool, block, take_lowest_idle(pool, block).slot}, priority, out);
}

POOLC_ALWAYS_INLINE void acquire(poolc_pool *pool, int priority, void *arg, poolc_acquired *out,
                                 life_hook *on_acquire) {
    if (!POOLC_LIKELY((unsigned)priority <= POOLC_MAX_PRIORITY && pool->is_open)) {
        reject_acquire(pool, priority, out);
    } else if (on_acquire || is_pool_full(pool) || is_group_full(pool->cap)) {
        acquire_in_frame(pool, priority, arg, out, on_acquire);
    } else {
        acquire_with_room(pool, priority, out);
    }
}

void poolc_acquire_without_hook(poolc_pool *pool, int priority, poolc_acquired *out) {
    acquire(pool, priority, NULL, out, NULL);
}

void poolc_impl_acquire(poolc_pool *pool, int priority, void *arg, poolc_acquired *out) {
    if (POOLC_LIKELY(pool)) {
        acquire(pool, priority, arg, out, pool->prefab.on_acquire);
    } else {
        *out = (poolc_acquired){.result = POOLC_NOT_FOUND};
    }
}
