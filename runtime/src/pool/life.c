#include "pool/life.h"

#include "pool/updates.h"

#include <string.h>

// ---- Running hooks ----

NEVER_INLINE void poolc_run_recorded(life_hook *hook, const poolc_event *event, trace_kind kind) {
    poolc_trace_hook(event->manager->recorder, kind, event->pool->number);
    hook(event);
    poolc_trace_return(event->manager->recorder);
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
        run_hook(pool->prefab.on_destroy, &event, TRACE_SLOT_HOOK);
        pool->manager->hook_depth--;
        expose_instance(&pool->storage, instance, false);
    }
    pool->destroyed++;
}

void poolc_run_acquire(slot_ref restored) {
    poolc_pool *pool = restored.pool;
    set_first_bytes(pool, instance_of(restored));
    if (pool->prefab.on_acquire) {
        pool->manager->hook_depth++;
        run_on_acquire(pool->prefab.on_acquire, pool, instance_of(restored), handle_of(restored),
                       NULL);
        pool->manager->hook_depth--;
    }
}

// ---- Creating, keeping and destroying instances ----

found_slot poolc_create_instance(poolc_pool *pool) {
    uint32_t slot = poolc_storage_occupy(&pool->storage);
    if (slot == NO_SLOT) {
        return no_slot(POOLC_NO_MEMORY);
    }
    if (pool->timers.idle_timeout > 0) { // One more instance may let an idle one time out.
        wake_by(&pool->timers, poolc_timers_next_time(&pool->timers));
    }
    if (pool->storage.occupied > pool->definition.max_count) {
        poolc_choose_path(pool);
    }
    slot_ref created = slot_at(pool, slot);
    hold_slot(pool);
    bool succeeded = poolc_run_create(pool, instance_of(created));
    unhold_slot(pool);
    if (!succeeded) {
        poolc_storage_vacate(&pool->storage, slot);
        poolc_choose_path(pool);
        return no_slot(POOLC_CREATE_FAILED);
    }
    if (pool->prewarm_owed > 0) {
        pool->prewarm_owed--;
        pool->manager->prewarm_owed--;
    }
    return (found_slot){created.block, slot, POOLC_OK};
}

static NEVER_INLINE void destroy_instance(poolc_pool *pool, uint32_t slot) {
    hold_slot(pool);
    poolc_run_destroy(pool, instance_of(slot_at(pool, slot)));
    unhold_slot(pool);
    poolc_storage_vacate(&pool->storage, slot);
    poolc_shrink_lists(pool);
    if (pool->storage.occupied >= pool->definition.max_count) { // It was above that until now.
        poolc_choose_path(pool);
    }
}

POOLC_ALWAYS_INLINE void make_idle(slot_ref ended) {
    poolc_pool *pool = ended.pool;
    poolc_impl_add_idle(&pool->storage.core, ended.block, poolc_impl_bit(ended.slot));
    if (pool->timers.idle_timeout > 0) {
        timers_start_idle(&pool->timers, &pool->storage, ended.block, ended.slot,
                          pool->manager->clock.now);
    }
}

// Makes a slot idle, unless its instance was discarded or the pool is above its limit. A restore
// decides for itself which instances go.
POOLC_ALWAYS_INLINE void keep_or_destroy(slot_ref ended, bool discarded) {
    poolc_pool *pool = ended.pool;
    if (POOLC_UNLIKELY(pool->is_watched)) {
        expose_instance(&pool->storage, instance_of(ended), false);
    }
    if (discarded || (POOLC_UNLIKELY(pool->storage.occupied > pool->limit) &&
                      pool->manager->phase != PHASE_RESTORING)) {
        destroy_instance(pool, ended.slot);
    } else {
        make_idle(ended);
    }
}

NEVER_INLINE void poolc_keep_or_destroy(slot_ref ended, bool discarded) {
    keep_or_destroy(ended, discarded);
}

poolc_result poolc_create_idle(poolc_pool *pool) {
    found_slot created = poolc_create_instance(pool);
    if (created.result == POOLC_OK) {
        poolc_keep_or_destroy((slot_ref){pool, created.block, created.slot}, false);
    }
    return created.result;
}

void poolc_destroy_idle_slot(slot_ref idle) {
    take_idle(idle);
    poolc_impl_note_idle(&idle.pool->storage.core, idle.block);
    if (idle.pool->timers.idle_timeout > 0) { // An older one in the other queue may be next now.
        wake_by(&idle.pool->timers, poolc_timers_next_time(&idle.pool->timers));
    }
    destroy_instance(idle.pool, idle.slot);
}

// ---- Beginning a life ----

static void record_full(poolc_pool *pool, uint32_t which) {
    if (pool->limit > 0 && first_time(&pool->recorded_full, which)) {
        trace(pool->manager->recorder, TRACE_FULL, pool->number, which);
    }
}

void poolc_record_fullness(poolc_pool *pool) {
    if (is_pool_full(pool)) {
        record_full(pool, FULL_POOL);
    }
    if (is_group_full(pool->cap) && pool->limit > 0 && !(pool->recorded_full & FULL_CAP)) {
        for (uint32_t i = 0; i < pool->cap->count; i++) {
            record_full(pool->cap->pools[i], FULL_CAP);
        }
    }
}

void poolc_record_acquire(poolc_pool *pool, int priority, trace_kind kind, uint32_t id) {
    if (pool->manager->recorder) {
        poolc_record_fullness(pool);
        poolc_record_spared(pool->manager);
        poolc_trace_record(pool->manager->recorder,
                           (unsigned)priority << TRACE_PRIORITY_SHIFT | kind, pool->number, id);
    }
}

NEVER_INLINE void poolc_watch_acquire(poolc_pool *pool, poolc_handle handle, int priority) {
    expose_instance(&pool->storage, poolc_get(pool->manager, handle), true);
    poolc_record_acquire(pool, priority, TRACE_ACQUIRE, (uint32_t)handle);
    if (live_count(pool) > pool->definition.max_count && may_pass_max_count(pool)) {
        log_once_for(pool, LOGGED_LIFTED,
                     "pool '%s' has gone above maxCount %lu, as POOLC_LIFT_LIMITS allows",
                     pool->definition.name, (unsigned long)pool->definition.max_count);
        poolc_choose_path(pool);
    }
}

// ---- Releasing ----

static inline bool has_newcomers(const poolc_pool *pool) {
    return pool->acquiring || pool->manager->core.guards[POOLC_IMPL_EMPLACES];
}

static struct poolc_impl_newcomer *find_newcomer(const poolc_pool *pool, const void *instance) {
    for (acquire_frame *frame = pool->acquiring; frame; frame = frame->outer) {
        if (frame->newcomer.instance == instance) {
            return &frame->newcomer;
        }
    }
    struct poolc_impl_emplace *emplace =
        emplace_of(pool->manager->core.guards[POOLC_IMPL_EMPLACES]);
    while (emplace && emplace->newcomer.instance != instance) {
        emplace = emplace_of(emplace->guard.next);
    }
    return emplace ? &emplace->newcomer : NULL;
}

// If an instance's on_acquire or constructor is still running, holds its slot until that returns.
static NEVER_INLINE bool defer_release(poolc_pool *pool, const void *instance, bool discarded) {
    struct poolc_impl_newcomer *newcomer = find_newcomer(pool, instance);
    if (newcomer) {
        newcomer->life = discarded ? POOLC_IMPL_DISCARDED : POOLC_IMPL_RELEASED;
        hold_slot(pool);
    }
    return newcomer != NULL;
}

void poolc_impl_finish_release(poolc_pool *pool, struct poolc_impl_newcomer ended) {
    unhold_slot(pool);
    uint32_t slot = NO_SLOT;
    poolc_addresses_find(&pool->storage.by_address, ended.instance, &slot);
    poolc_keep_or_destroy(slot_at(pool, slot), ended.life == POOLC_IMPL_DISCARDED);
}

POOLC_ALWAYS_INLINE void release_life(slot_ref ending, poolc_reason reason, bool discarded) {
    end_life(ending, reason, false);
    if (POOLC_LIKELY(!has_newcomers(ending.pool)) ||
        !defer_release(ending.pool, instance_of(ending), discarded)) {
        keep_or_destroy(ending, discarded);
    }
}

NEVER_INLINE void poolc_release_life(slot_ref ending, poolc_reason reason, bool discarded) {
    release_life(ending, reason, discarded);
}

static NEVER_INLINE poolc_result release_with_checks(poolc_pool *pool, slot_block *block,
                                                     uint32_t slot) {
    if (pool->manager->phase == PHASE_RESTORING) {
        return POOLC_BUSY;
    }
    trace_life((slot_ref){pool, block, slot}, TRACE_RELEASE);
    release_life((slot_ref){pool, block, slot}, POOLC_RELEASED, false);
    return POOLC_OK;
}

poolc_result poolc_impl_release(poolc_pool *pool, slot_block *block, uint32_t slot) {
    slot_ref ending = {pool, block, slot};
    POOLC_ASSERT(is_live(block, slot));
    if (!pool->is_ordinary || pool->prefab.on_release || has_newcomers(pool)) {
        return release_with_checks(pool, block, slot);
    }
    end_without_hook(ending);
    make_idle(ending);
    return POOLC_OK;
}
