// The life cycle of an instance:
//
//     vacant --create--> idle --begin_life--> live --end_life--> idle --destroy--> vacant
//
// Hooks run at each of the four steps, and may call back into the manager. While a hook runs for a
// slot that is neither idle nor live, that slot is held: it counts against the pool's limit.
//
// There are three paths. poolc_inline.h serves a plain pool. The steps in this file are compiled
// twice: `general` is a constant, which is false for a pool that has none of the rare features in
// poolc_choose_path. The compiler then leaves out the tests for those.
#include "pool/life.h"

#include "pool/messages.h"
#include "pool/updates.h"
#include "pool/victims.h"

#include <string.h>

// ---- Running hooks ----

POOLC_ALWAYS_INLINE poolc_event event_for(poolc_pool *pool, void *instance, poolc_handle handle) {
    return (poolc_event){.manager = pool->manager,
                         .pool = pool,
                         .instance = instance,
                         .handle = handle,
                         .user = pool->prefab.user};
}

// Tells a trace which calls are the hook's.
POOLC_ALWAYS_INLINE void run_hook(void (*hook)(const poolc_event *), const poolc_event *event,
                                  trace_kind kind, bool general) {
    trace_recorder *recorder = general ? event->manager->recorder : NULL;
    if (POOLC_LIKELY(!recorder)) {
        hook(event);
    } else {
        poolc_trace_hook(recorder, kind, event->pool->number);
        hook(event);
        poolc_trace_return(recorder);
    }
}

bool poolc_run_create(poolc_pool *pool, void *instance) {
    poolc_manager *manager = pool->manager;
    bool created = true;
    expose_instance(&pool->storage, instance, true);
    memset(instance, 0, pool->storage.layout.with_stamp);
    if (pool->prefab.on_create) {
        poolc_event event = event_for(pool, instance, 0);
        manager->hook_depth++;
        poolc_trace_hook(manager->recorder, TRACE_SLOT_HOOK, pool->number);
        created = pool->prefab.on_create(&event);
        poolc_trace_return(manager->recorder);
        manager->hook_depth--;
    }
    expose_instance(&pool->storage, instance, false);
    pool->created += created;
    return created;
}

void poolc_run_destroy(poolc_pool *pool, void *instance) {
    if (pool->prefab.on_destroy) {
        poolc_event event = event_for(pool, instance, 0);
        expose_instance(&pool->storage, instance, true);
        pool->manager->hook_depth++;
        run_hook(pool->prefab.on_destroy, &event, TRACE_SLOT_HOOK, true);
        pool->manager->hook_depth--;
        expose_instance(&pool->storage, instance, false);
    }
    pool->destroyed++;
}

POOLC_ALWAYS_INLINE void set_first_bytes(const poolc_pool *pool, void *instance) {
    if (pool->prefab.initial) {
        memcpy(instance, pool->prefab.initial, pool->prefab.size);
    } else {
        poolc_impl_zero(instance, pool->core.zeroed);
    }
}

POOLC_ALWAYS_INLINE void run_acquire(poolc_pool *pool, void *instance, poolc_handle handle,
                                     void *arg, bool general) {
    if (pool->prefab.on_acquire && arg != without_hook(pool)) {
        poolc_event event = event_for(pool, instance, handle);
        event.arg = arg;
        run_hook(pool->prefab.on_acquire, &event, TRACE_LIFE_HOOK, general);
    }
}

void poolc_run_acquire(slot_ref restored) {
    set_first_bytes(restored.pool, instance_of(restored));
    restored.pool->manager->hook_depth++;
    run_acquire(restored.pool, instance_of(restored), handle_of(restored), NULL, true);
    restored.pool->manager->hook_depth--;
}

// ---- Creating, keeping and destroying instances ----

// The slot that a step has found for a newcomer, or why there is none. It fits in two registers.
typedef struct {
    slot_block *block;
    uint32_t slot;
    poolc_result result;
} found_slot;

static found_slot no_slot(poolc_result why) {
    return (found_slot){NULL, NO_SLOT, why};
}

static found_slot create_instance(poolc_pool *pool) {
    uint32_t slot = poolc_storage_occupy(&pool->storage);
    if (slot == NO_SLOT) {
        return no_slot(POOLC_NO_MEMORY);
    }
    if (pool->timers.idle_timeout > 0) { // One more instance may let an idle one time out.
        wake_by(&pool->timers, poolc_timers_next_time(&pool->timers));
    }
    slot_ref created = slot_at(pool, slot);
    hold_slot(pool, true);
    bool succeeded = poolc_run_create(pool, instance_of(created));
    unhold_slot(pool, true);
    if (!succeeded) {
        poolc_storage_vacate(&pool->storage, slot);
        return no_slot(POOLC_CREATE_FAILED);
    }
    if (pool->prewarm_owed > 0) {
        pool->prewarm_owed--;
        pool->manager->prewarm_owed--;
    }
    return (found_slot){created.block, slot, POOLC_OK};
}

static NEVER_INLINE void destroy_instance(poolc_pool *pool, uint32_t slot) {
    hold_slot(pool, true);
    poolc_run_destroy(pool, instance_of(slot_at(pool, slot)));
    unhold_slot(pool, true);
    poolc_storage_vacate(&pool->storage, slot);
    poolc_shrink_lists(pool);
    poolc_choose_path(pool);
}

POOLC_ALWAYS_INLINE void take_idle(slot_ref idle) {
    POOLC_ASSERT(idle.block->idle & poolc_impl_bit(idle.slot));
    poolc_impl_remove_idle(&idle.pool->storage.core, idle.block, idle.slot);
    if (idle.pool->timers.idle_timeout > 0) {
        timers_stop_idle(&idle.pool->timers, &idle.pool->storage, idle.slot);
    }
}

// Makes a slot idle, unless its instance was discarded or the pool is over a lowered limit. A
// restore decides for itself which instances go.
POOLC_ALWAYS_INLINE void keep_or_destroy(slot_ref ended, bool discarded, bool general) {
    poolc_pool *pool = ended.pool;
    storage *store = &pool->storage;
    if (general) {
        expose_instance(store, instance_of(ended), false);
    }
    if (discarded || (general && !POOLC_LIKELY(store->occupied <= pool->limit) &&
                      pool->manager->phase != PHASE_RESTORING)) {
        destroy_instance(pool, ended.slot);
        return;
    }
    poolc_impl_add_idle(&store->core, ended.block, ended.slot);
    if (pool->timers.idle_timeout > 0) {
        timers_start_idle(&pool->timers, store, ended.block, ended.slot, pool->manager->clock.now);
    }
}

NEVER_INLINE void poolc_keep_or_destroy(slot_ref ended, bool discarded) {
    keep_or_destroy(ended, discarded, true);
}

poolc_result poolc_create_idle(poolc_pool *pool) {
    found_slot created = create_instance(pool);
    if (created.result == POOLC_OK) {
        poolc_keep_or_destroy((slot_ref){pool, created.block, created.slot}, false);
    }
    return created.result;
}

static void destroy_idle_slot(slot_ref idle) {
    take_idle(idle);
    if (idle.pool->timers.idle_timeout > 0) { // An older one in the other queue may be next now.
        wake_by(&idle.pool->timers, poolc_timers_next_time(&idle.pool->timers));
    }
    destroy_instance(idle.pool, idle.slot);
}

static bool has_surplus(const poolc_pool *pool, uint32_t kept, size_t kept_idle) {
    return pool->storage.occupied > kept && idle_count(pool) > kept_idle;
}

// The first round takes only blocks without a life, and starts with the highest, because their
// memory can then be freed.
size_t poolc_destroy_idle(poolc_pool *pool, uint32_t kept, size_t kept_idle) {
    size_t destroyed = 0;
    for (int round = 0; round < 2; round++) {
        for (uint32_t number = pool->storage.core.block_count;
             number-- > 0 && has_surplus(pool, kept, kept_idle);) {
            if (!pool->storage.core.with_idle.words[number / 64]) {
                number -= number % 64; // None of these 64 blocks has an idle slot.
                continue;
            }
            slot_block *block = pool->storage.core.blocks[number];
            for (uint64_t rest = round == 0 && block->live ? 0 : block->idle;
                 rest && has_surplus(pool, kept, kept_idle); rest &= (rest - 1) & block->idle) {
                destroy_idle_slot((slot_ref){pool, block, lowest_slot(block, rest)});
                destroyed++;
            }
        }
    }
    return destroyed;
}

// ---- Beginning and ending a life ----

POOLC_ALWAYS_INLINE poolc_acquired begin_life(slot_ref newest, int priority, bool general) {
    poolc_pool *pool = newest.pool;
    poolc_acquired got = poolc_impl_make_live(pool, newest.block, newest.slot, priority);
    order_by_priority(&pool->core.order, &pool->storage, newest.slot, (uint64_t)priority);
    if (pool->timers.lifetime > 0) {
        timers_enqueue(&pool->timers, &pool->storage, newest.block, newest.slot,
                       deadline_in(&pool->manager->clock, pool->timers.lifetime));
    }
    if (general && pool->cap) {
        pool->cap->live++;
        pool->cap->peak = pool->cap->live > pool->cap->peak ? pool->cap->live : pool->cap->peak;
        offer_victim(pool, newest.block->ages[newest.slot % BLOCK_SLOTS]);
    }
    if (general) {
        expose_instance(&pool->storage, got.instance, true);
    }
    set_first_bytes(pool, got.instance);
    return got;
}

POOLC_ALWAYS_INLINE void end_without_hook(slot_ref ending, bool general) {
    poolc_pool *pool = ending.pool;
    bool had_pins_or_heap = (pool->core.order.pins | pool->timers.heap_count) != 0;
    order_remove(&pool->core.order, &pool->storage, ending.block, ending.slot);
    if (has_deadline(ending.block, ending.slot)) {
        timers_cancel(&pool->timers, &pool->storage, ending.block, ending.slot);
    }
    if (POOLC_UNLIKELY(had_pins_or_heap) &&
        (pool->core.order.pins | pool->timers.heap_count) == 0) {
        poolc_choose_path(pool); // Without pins or delays, it may be plain again.
    }
    if (general && pool->cap) {
        pool->cap->live--;
    }
    poolc_impl_make_stale(ending.block, ending.slot);
}

void poolc_end_without_hook(slot_ref ending) {
    end_without_hook(ending, true);
}

// The handle goes stale before the hook, which may try to release it again.
POOLC_ALWAYS_INLINE void end_life(slot_ref ending, poolc_reason reason, bool general) {
    poolc_pool *pool = ending.pool;
    poolc_handle handle = handle_of(ending);
    end_without_hook(ending, general);
    if (pool->prefab.on_release) {
        poolc_event event = event_for(pool, instance_of(ending), handle);
        event.reason = reason;
        hold_slot(pool, general);
        pool->manager->hook_depth++;
        run_hook(pool->prefab.on_release, &event, TRACE_LIFE_HOOK, general);
        pool->manager->hook_depth--;
        unhold_slot(pool, general);
    }
}

// ---- Releasing ----

static acquire_frame *frame_of(acquire_frame *frame, const void *instance) {
    while (frame && frame->instance != instance) {
        frame = frame->outer;
    }
    return frame;
}

// If an instance's on_acquire or constructor is still running, holds its slot until that returns.
static NEVER_INLINE bool defer_release(poolc_pool *pool, const void *instance, bool discarded) {
    acquire_frame *frame = frame_of(pool->acquiring, instance);
    frame = frame ? frame : frame_of(pool->core.constructing, instance);
    if (frame) {
        frame->life = discarded ? POOLC_IMPL_DISCARDED : POOLC_IMPL_RELEASED;
        hold_slot(pool, true);
    }
    return frame != NULL;
}

void poolc_impl_finish_release(poolc_pool *pool, void *instance, enum poolc_impl_life how) {
    unhold_slot(pool, true);
    uint32_t slot = NO_SLOT;
    poolc_addresses_find(&pool->storage.by_address, instance, &slot);
    poolc_keep_or_destroy(slot_at(pool, slot), how == POOLC_IMPL_DISCARDED);
}

POOLC_ALWAYS_INLINE void release_life(slot_ref ending, poolc_reason reason, bool discarded,
                                      bool general) {
    end_life(ending, reason, general);
    if (POOLC_LIKELY(!ending.pool->acquiring && !ending.pool->core.constructing) ||
        !defer_release(ending.pool, instance_of(ending), discarded)) {
        keep_or_destroy(ending, discarded, general);
    }
}

NEVER_INLINE void poolc_release_life(slot_ref ending, poolc_reason reason, bool discarded) {
    release_life(ending, reason, discarded, true);
}

static NEVER_INLINE poolc_result release_in_general(poolc_pool *pool, slot_block *block,
                                                    uint32_t slot) {
    if (pool->manager->phase == PHASE_RESTORING) {
        return POOLC_BUSY;
    }
    slot_ref ending = {pool, block, slot};
    trace_life(ending, TRACE_RELEASE);
    release_life(ending, POOLC_RELEASED, false, true);
    return POOLC_OK;
}

poolc_result poolc_impl_release(poolc_pool *pool, slot_block *block, uint32_t slot) {
    if (!pool->is_common) {
        return release_in_general(pool, block, slot);
    }
    release_life((slot_ref){pool, block, slot}, POOLC_RELEASED, false, false);
    return POOLC_OK;
}

// ---- Evicting ----

// `full_group` is the group that has no room, or NULL if it is the victim's own pool.
POOLC_ALWAYS_INLINE void count_eviction(poolc_pool *pool, pool_group *full_group) {
    pool->evicted++;
    if (!POOLC_LIKELY((full_group ? full_group->logged : pool->logged) & LOGGED_EVICTION)) {
        poolc_log_eviction(pool, full_group);
        poolc_choose_path(pool);
    }
}

// For a victim whose slot no newcomer takes.
static void evict(slot_ref victim, pool_group *full_group) {
    count_eviction(victim.pool, full_group);
    trace_life(victim, TRACE_VICTIM);
    poolc_release_life(victim, POOLC_EVICTED, false);
}

// These two evict what is over a lowered limit, but nothing that ranks above a newcomer.
static NEVER_INLINE void shrink_pool(poolc_pool *pool, int priority) {
    poolc_destroy_idle(pool, pool->limit, 0);
    for (uint32_t slot;
         live_count(pool) > pool->limit && (slot = choose_victim(pool, priority)) != NO_SLOT;) {
        evict(slot_at(pool, slot), NULL);
    }
}

static NEVER_INLINE void shrink_group(pool_group *cap, uint32_t rank) {
    for (slot_ref victim;
         cap->live > cap->limit && (victim = poolc_group_victim(cap, rank)).pool;) {
        evict(victim, cap);
    }
}

void poolc_shrink_pool(poolc_pool *pool) {
    acquire_frame frame;
    enter_frame(pool, &frame, true);
    shrink_pool(pool, POOLC_MAX_PRIORITY);
    leave_frame(pool, &frame, true);
}

void poolc_shrink_group(pool_group *cap) {
    cap->busy++;
    shrink_group(cap, ANY_RANK);
    cap->busy--;
}

// ---- Acquiring ----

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
    found_slot created = create_instance(pool);
    poolc_log_failure(pool, created.result);
    slot_block *block = created.result == POOLC_OK ? NULL : reuse_lowest_block(&pool->storage);
    return block ? take_lowest_idle(pool, block) : created;
}

POOLC_ALWAYS_INLINE found_slot take_free_slot(poolc_pool *pool) {
    slot_block *block = block_to_reuse(pool);
    return block ? take_lowest_idle(pool, block) : create_or_find_idle(pool);
}

POOLC_ALWAYS_INLINE found_slot take_victims_slot(slot_ref victim, pool_group *full_group,
                                                 poolc_handle *evicted, bool general) {
    *evicted = handle_of(victim);
    count_eviction(victim.pool, full_group);
    if (general) {
        trace_life(victim, TRACE_VICTIM);
    }
    end_life(victim, POOLC_EVICTED, general);
    return (found_slot){victim.block, victim.slot, POOLC_OK};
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

// A victim in another pool ends only once the newcomer has an instance, so a failed create costs
// nothing. on_create may pin or release the victim, so the choice is then made again.
static NEVER_INLINE found_slot evict_in_group(poolc_pool *pool, int priority,
                                              poolc_handle *evicted) {
    pool_group *cap = pool->cap;
    uint32_t rank = rank_in_group(pool, (uint64_t)priority);
    slot_ref victim = poolc_group_victim(cap, rank);
    if (!victim.pool || cap->busy > 1) {
        return refuse(pool, cap, priority, victim.pool != NULL);
    }
    if (victim.pool == pool) {
        return take_victims_slot(victim, cap, evicted, true);
    }
    found_slot found = take_free_slot(pool);
    if (found.result != POOLC_OK || !is_group_full(cap)) {
        return found;
    }
    victim = pool->prefab.on_create ? poolc_group_victim(cap, rank) : victim;
    if (!victim.pool) {
        poolc_keep_or_destroy((slot_ref){pool, found.block, found.slot}, false);
        return refuse(pool, cap, priority, false);
    }
    *evicted = handle_of(victim);
    hold_slot(pool, true);
    evict(victim, cap);
    unhold_slot(pool, true);
    return found;
}

// The acquire has entered its own frame, so the pool is busy only if it has another.
static inline bool is_nested_acquire(const poolc_pool *pool) {
    return pool->acquiring->outer != NULL;
}

POOLC_ALWAYS_INLINE found_slot find_slot(poolc_pool *pool, int priority, poolc_handle *evicted,
                                         bool general) {
    pool_group *cap = general ? pool->cap : NULL;
    if (!is_pool_full(pool) && !is_group_full(cap)) {
        return take_free_slot(pool);
    }
    // What pins kept above a lowered limit goes as soon as it may.
    if (general && live_count(pool) > pool->limit && !is_nested_acquire(pool)) {
        shrink_pool(pool, priority);
    }
    if (cap && cap->live > cap->limit && cap->busy == 1) {
        shrink_group(cap, rank_in_group(pool, (uint64_t)priority));
    }
    if (general && !is_pool_full(pool)) {
        return is_group_full(cap) ? evict_in_group(pool, priority, evicted) : take_free_slot(pool);
    }
    uint32_t slot = choose_victim(pool, priority);
    if (!POOLC_LIKELY(slot != NO_SLOT && !is_nested_acquire(pool))) {
        return refuse(pool, NULL, priority, slot != NO_SLOT);
    }
    return take_victims_slot(slot_at(pool, slot), NULL, evicted, general);
}

static inline void trace_acquire(const poolc_pool *pool, int priority, trace_kind kind,
                                 uint32_t id) {
    if (POOLC_UNLIKELY(pool->manager->recorder)) {
        poolc_record_spared(pool->manager);
        poolc_trace_record(pool->manager->recorder,
                           (unsigned)priority << TRACE_PRIORITY_SHIFT | kind, pool->number, id);
    }
}

// For an acquire that may not look for a slot at all.
static NEVER_INLINE poolc_result reject_acquire(poolc_pool *pool, int priority) {
    if (!pool || priority < 0 || priority > POOLC_MAX_PRIORITY) {
        poolc_log_priority(pool, priority);
        return pool ? POOLC_BAD_ARGUMENT : POOLC_NOT_FOUND;
    }
    if (pool->limit == 0 && pool->storage.occupied == 0) {
        trace_acquire(pool, priority, TRACE_REFUSE, 0);
        return pool->removed ? POOLC_NOT_FOUND : POOLC_DISABLED;
    }
    trace_acquire(pool, priority, TRACE_BUSY, 0);
    pool->refused++;
    poolc_log_failure(pool, POOLC_BUSY);
    return POOLC_BUSY;
}

// Keep this function's stack frame small: nested hooks repeat it up to DEEPEST_ACQUIRES times.
POOLC_ALWAYS_INLINE poolc_acquired acquire(poolc_pool *pool, int priority, void *arg,
                                           bool general) {
    poolc_manager *manager = pool->manager;
    if (!POOLC_LIKELY(++manager->acquire_depth < DEEPEST_ACQUIRES)) {
        poolc_set_phase(manager, PHASE_CLOSED);
    }
    acquire_frame frame;
    enter_frame(pool, &frame, general);
    poolc_handle evicted = 0;
    found_slot found = find_slot(pool, priority, &evicted, general);
    poolc_acquired got = {.result = found.result};
    if (POOLC_LIKELY(found.result == POOLC_OK)) {
        got = begin_life((slot_ref){pool, found.block, found.slot}, priority, general);
        if (general) {
            trace_acquire(pool, priority, TRACE_ACQUIRE, (uint32_t)got.handle);
        }
        frame.instance = got.instance;
        run_acquire(pool, got.instance, got.handle, arg, general);
    } else {
        trace_acquire(pool, priority, TRACE_REFUSE, 0);
    }
    if (!POOLC_LIKELY(frame.life == POOLC_IMPL_STILL_LIVE)) {
        poolc_impl_finish_release(pool, frame.instance, frame.life);
        got = (poolc_acquired){.result = POOLC_STALE};
    }
    leave_frame(pool, &frame, general);
    if (!POOLC_LIKELY(manager->acquire_depth-- < DEEPEST_ACQUIRES)) {
        poolc_set_phase(manager, PHASE_OPEN);
    }
    return (poolc_acquired){got.instance, got.handle, evicted, got.result};
}

static NEVER_INLINE poolc_acquired acquire_in_common(poolc_pool *pool, int priority, void *arg) {
    return acquire(pool, priority, arg, false);
}

static NEVER_INLINE poolc_acquired acquire_in_general(poolc_pool *pool, int priority, void *arg) {
    if (!pool || (unsigned)priority > POOLC_MAX_PRIORITY || !pool->is_open) {
        return (poolc_acquired){.result = reject_acquire(pool, priority)};
    }
    return acquire(pool, priority, arg, true);
}

// If no hook can run, an acquire needs no frame.
poolc_acquired poolc_impl_acquire(poolc_pool *pool, int priority, void *arg) {
    if (!pool || (unsigned)priority > POOLC_MAX_PRIORITY || !pool->is_common) {
        return acquire_in_general(pool, priority, arg);
    }
    slot_block *block = pool->prefab.on_acquire || is_pool_full(pool) ? NULL : block_to_reuse(pool);
    if (!block) {
        return acquire_in_common(pool, priority, arg);
    }
    return begin_life((slot_ref){pool, block, take_lowest_idle(pool, block).slot}, priority, false);
}

// ---- Clearing ----

void poolc_begin_clear(poolc_pool *pool) {
    pool->clears++;
    if (pool->cap) {
        pool->cap->busy++;
    }
    poolc_choose_path(pool);
}

// By age, so that the order of the hooks does not depend on the pool's size.
void poolc_clear(poolc_pool *pool) {
    while (live_count(pool) > 0) {
        slot_ref ending = slot_at(pool, pool->core.order.oldest);
        if (pool->manager->phase != PHASE_RESTORING) { // A restore records only its result.
            trace_life(ending, TRACE_CLEARED);
        }
        poolc_release_life(ending, POOLC_CLEARED, false);
    }
}

void poolc_end_clear(poolc_pool *pool) {
    POOLC_ASSERT(pool->clears > 0);
    trace(pool->manager->recorder, TRACE_END_OF_CLEAR, pool->number, 0);
    pool->clears--;
    if (pool->cap) {
        pool->cap->busy--;
    }
    poolc_choose_path(pool);
}

poolc_result poolc_clear_together(poolc_pool *const *pools, uint32_t count) {
    if (pools[0]->manager->phase == PHASE_RESTORING) {
        return POOLC_BUSY;
    }
    for (uint32_t i = 0; i < count; i++) {
        trace(pools[i]->manager->recorder, TRACE_CLEAR, pools[i]->number, 0);
        poolc_begin_clear(pools[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        poolc_clear(pools[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        poolc_end_clear(pools[i]);
    }
    return POOLC_OK;
}

// ---- Expiring ----

// A growing pool that is down to its prewarm trades this instance for one in a prewarmed slot, so
// that its block can be given back.
static NEVER_INLINE void time_out(poolc_pool *pool, uint32_t slot) {
    poolc_timers_count_time_out(&pool->timers);
    destroy_idle_slot(slot_at(pool, slot));
    if (pool->storage.grows && pool->storage.occupied < pool->definition.prewarm) {
        poolc_log_failure(pool, poolc_create_idle(pool));
    }
}

bool poolc_begin_advance(poolc_manager *manager, uint64_t step) {
    game_clock *clock = &manager->clock;
    if (step >= CLOCK_END - clock->now) {
        return false;
    }
    poolc_trace_advance(manager->recorder, step);
    poolc_timers_begin_advance(clock, step);
    return true;
}

void poolc_finish_advance(poolc_manager *manager) {
    game_clock *clock = &manager->clock;
    for (contender alarm; (alarm = tournament_winner(&clock->alarms)).key <= clock->now;) {
        poolc_pool *pool = manager->pools[alarm.player];
        uint32_t slot = poolc_timers_next_due(&pool->timers);
        if (slot == NO_SLOT) {
            continue;
        }
        slot_ref due = slot_at(pool, slot);
        if (POOLC_LIKELY(is_live(due.block, slot))) {
            pool->expired++;
            trace_life(due, TRACE_EXPIRE);
            poolc_release_life(due, POOLC_EXPIRED, false);
        } else {
            time_out(pool, slot);
        }
    }
    poolc_timers_end_advance(clock);
}
