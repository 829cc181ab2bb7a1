// The life cycle of an instance:
//
//     vacant --create--> idle --begin_life--> live --end_life--> idle --destroy--> vacant
//
// An eviction goes from end_life straight to the next begin_life, in the same slot.
//
// Hooks run at each of the four steps, and may call back into the manager. While a hook runs for a
// slot that is neither idle nor live, that slot is held: it counts against the pool's limit.
//
// These steps serve every pool. poolc_inline.h has a shorter way through them for a plain pool.
// The ones that are here are inlined into both a release and an acquire.
#ifndef POOLC_LIFE_H
#define POOLC_LIFE_H

#include "pool/victims.h"

// ---- Running hooks ----

typedef void life_hook(const poolc_event *);

// A slot is held from one of these to the other, while a hook runs and it is neither live nor idle.
static inline void hold_slot(poolc_pool *pool) {
    pool->held++;
    if (POOLC_UNLIKELY(pool->cap)) {
        pool->cap->held++;
    }
}

static inline void unhold_slot(poolc_pool *pool) {
    POOLC_ASSERT(pool->held > 0);
    pool->held--;
    if (POOLC_UNLIKELY(pool->cap)) {
        pool->cap->held--;
    }
}

POOLC_ALWAYS_INLINE poolc_event event_for(poolc_pool *pool, void *instance, poolc_handle handle) {
    return (poolc_event){.manager = pool->manager,
                         .pool = pool,
                         .instance = instance,
                         .handle = handle,
                         .user = pool->prefab.user};
}

/// Runs a hook, and tells the trace which calls are the hook's.
POOLC_PRIVATE void poolc_run_recorded(life_hook *hook, const poolc_event *event, trace_kind kind);

POOLC_ALWAYS_INLINE void run_hook(life_hook *hook, const poolc_event *event, trace_kind kind) {
    if (POOLC_LIKELY(!event->manager->recorder)) {
        hook(event);
    } else {
        poolc_run_recorded(hook, event, kind);
    }
}

POOLC_ALWAYS_INLINE void run_on_acquire(life_hook *hook, poolc_pool *pool, void *instance,
                                        poolc_handle handle, void *arg) {
    poolc_event event = event_for(pool, instance, handle);
    event.arg = arg;
    run_hook(hook, &event, TRACE_LIFE_HOOK);
}

/// Runs on_create or on_destroy for memory that may be in no slot yet. False if on_create failed.
POOLC_PRIVATE bool poolc_run_create(poolc_pool *pool, void *instance);
POOLC_PRIVATE void poolc_run_destroy(poolc_pool *pool, void *instance);

/// Gives its first bytes to a life that a restore has brought back, and runs on_acquire.
POOLC_PRIVATE void poolc_run_acquire(slot_ref restored);

// ---- Creating and destroying instances ----

// The slot that a step has found for a newcomer, or why there is none. It fits in two registers.
typedef struct {
    slot_block *block;
    uint32_t slot;
    poolc_result result;
} found_slot;

static inline found_slot no_slot(poolc_result why) {
    return (found_slot){NULL, NO_SLOT, why};
}

/// The new instance is neither idle nor live yet.
POOLC_PRIVATE found_slot poolc_create_instance(poolc_pool *pool);

POOLC_PRIVATE poolc_result poolc_create_idle(poolc_pool *pool);
POOLC_PRIVATE void poolc_destroy_idle_slot(slot_ref idle);

// Unless its block is the one being reused, call poolc_impl_note_idle afterwards.
POOLC_ALWAYS_INLINE void take_idle(slot_ref idle) {
    POOLC_ASSERT(idle.block->idle & poolc_impl_bit(idle.slot));
    idle.block->idle ^= poolc_impl_bit(idle.slot);
    if (idle.pool->timers.idle_timeout > 0) {
        timers_stop_idle(&idle.pool->timers, &idle.pool->storage, idle.slot);
    }
}

// ---- Beginning and ending a life ----

POOLC_ALWAYS_INLINE void set_first_bytes(const poolc_pool *pool, void *instance) {
    if (pool->prefab.initial) {
        memcpy(instance, pool->prefab.initial, pool->prefab.size);
    } else {
        poolc_impl_zero(instance, pool->core.zeroed);
    }
}

/// For a new life in a pool that is watched.
POOLC_PRIVATE void poolc_watch_acquire(poolc_pool *pool, poolc_handle handle, int priority);

/// Tells a trace if the pool or its cap has become full, since the game may then hold back.
POOLC_PRIVATE void poolc_record_fullness(poolc_pool *pool);

/// Records an acquire, and first the lives that it had to spare.
POOLC_PRIVATE void poolc_record_acquire(poolc_pool *pool, int priority, trace_kind kind,
                                        uint32_t id);

// Besides its ring, a pool may keep track of a life by priority, in its timers, in its cap or in a
// trace. One test of `tracks_lives` skips all of those.
POOLC_ALWAYS_INLINE void start_tracking(slot_ref newest, int priority, poolc_handle handle) {
    poolc_pool *pool = newest.pool;
    if (POOLC_UNLIKELY(is_ranked(&pool->core.order))) {
        join_class(&pool->core.order, &pool->storage, newest.slot, (uint64_t)priority);
    }
    if (pool->timers.lifetime > 0) {
        timers_enqueue(&pool->timers, &pool->storage, newest.block, newest.slot,
                       deadline_in(&pool->manager->clock, pool->timers.lifetime));
    }
    if (POOLC_UNLIKELY(pool->cap)) {
        pool->cap->live++;
        pool->cap->peak = pool->cap->live > pool->cap->peak ? pool->cap->live : pool->cap->peak;
        offer_victim(pool, newest.block->ages[newest.slot % BLOCK_SLOTS]);
    }
    if (POOLC_UNLIKELY(pool->is_watched)) {
        poolc_watch_acquire(pool, handle, priority);
    }
}

POOLC_ALWAYS_INLINE void stop_tracking(slot_ref ending) {
    poolc_pool *pool = ending.pool;
    if (POOLC_UNLIKELY(is_ranked(&pool->core.order))) {
        poolc_leave_class(&pool->core.order, &pool->storage, ending.slot);
        if (is_pinned(&pool->storage, ending.slot)) {
            note_pins(pool);
        }
    }
    if (has_deadline(ending.block, ending.slot)) {
        timers_cancel(&pool->timers, &pool->storage, ending.block, ending.slot);
        if (POOLC_UNLIKELY(pool->timers.lifetime == 0) && pool->timers.heap_count == 0) {
            poolc_choose_path(pool);
        }
    }
    if (POOLC_UNLIKELY(pool->cap)) {
        pool->cap->live--;
    }
}

/// Fills all of `out` but `evicted`.
POOLC_ALWAYS_INLINE void begin_life(slot_ref newest, int priority, poolc_acquired *out) {
    poolc_pool *pool = newest.pool;
    poolc_acquired got =
        poolc_impl_make_live(pool, newest.block, newest.slot, newest.slot % BLOCK_SLOTS,
                             poolc_impl_bit(newest.slot), priority);
    out->instance = got.instance;
    out->result = POOLC_OK;
    out->handle = got.handle;
    if (pool->tracks_lives) {
        start_tracking(newest, priority, got.handle);
    }
    set_first_bytes(pool, out->instance);
}

POOLC_ALWAYS_INLINE void end_without_hook(slot_ref ending) {
    poolc_pool *pool = ending.pool;
    if (pool->tracks_lives) {
        stop_tracking(ending);
    }
    poolc_impl_order_remove(&pool->core.order, pool->storage.core.links, ending.slot);
    poolc_impl_make_stale(ending.block, poolc_impl_bit(ending.slot),
                          &ending.block->handles[ending.slot % BLOCK_SLOTS]);
}

// The handle is stale before the hook runs, so the hook cannot release it again. Within an acquire,
// is_in_hook is already true, so `hook_depth` need not change.
POOLC_ALWAYS_INLINE void end_life(slot_ref ending, poolc_reason reason, bool is_in_acquire) {
    poolc_pool *pool = ending.pool;
    poolc_handle handle = handle_of(ending);
    end_without_hook(ending);
    if (pool->prefab.on_release) {
        poolc_event event = event_for(pool, instance_of(ending), handle);
        event.reason = reason;
        hold_slot(pool);
        pool->manager->hook_depth += !is_in_acquire;
        run_hook(pool->prefab.on_release, &event, TRACE_LIFE_HOOK);
        pool->manager->hook_depth -= !is_in_acquire;
        unhold_slot(pool);
    }
}

/// Ends a life, and then keeps its instance idle or destroys it.
POOLC_PRIVATE void poolc_release_life(slot_ref ending, poolc_reason reason, bool discarded);

/// The second part of that, for a slot that is neither idle, live nor held.
POOLC_PRIVATE void poolc_keep_or_destroy(slot_ref ended, bool discarded);

// ---- clears.c and advance.c. `poolc tune` replays a clear or an advance in these steps. ----

/// Between the first and the last of these, an acquire is POOLC_BUSY, so hooks cannot refill the
/// pool. poolc_clear ends every life with POOLC_CLEARED.
POOLC_PRIVATE void poolc_begin_clear(poolc_pool *pool);
POOLC_PRIVATE void poolc_clear(poolc_pool *pool);
POOLC_PRIVATE void poolc_end_clear(poolc_pool *pool);

/// Moves the clock by `step` nanoseconds. False if that would pass its end.
POOLC_PRIVATE bool poolc_begin_advance(poolc_manager *manager, uint64_t step);

/// Runs the timers that are due.
POOLC_PRIVATE void poolc_finish_advance(poolc_manager *manager);

/// Clears pools as one, so that the hooks of each cannot refill another.
POOLC_PRIVATE poolc_result poolc_clear_together(poolc_pool *const *pools, uint32_t count);

/// Destroys idle instances until the pool is down to `kept` instances, or to `kept_idle` idle ones.
/// Returns how many it destroyed.
POOLC_PRIVATE size_t poolc_destroy_idle(poolc_pool *pool, uint32_t kept, size_t kept_idle);

#endif
