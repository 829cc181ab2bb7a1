#include "lives.h"

#include "error.h"
#include "order.h"
#include "storage.h"
#include "timers.h"
#include "trace.h"

#include <string.h>

// Stops a hook that acquires without end, in a pool large enough to exhaust the stack.
enum { DEEPEST_HOOKS = 1000 };

// A running hook. If on_acquire ends its own life, the slot stays held until the hook returns.
struct hook_frame {
    struct hook_frame *outer;
    uint32_t acquiring; // The slot whose on_acquire this is, or POOLC_NO_SLOT.
    enum { STILL_LIVE, RELEASED_ITSELF, DISCARDED_ITSELF } fate;
};

static inline void enter_hook(poolc_pool *pool, struct hook_frame *frame, uint32_t acquiring) {
    *frame = (struct hook_frame){pool->frame, acquiring, STILL_LIVE};
    pool->frame = frame;
    pool->manager->hook_depth++;
}

static inline void leave_hook(poolc_pool *pool, const struct hook_frame *frame) {
    pool->frame = frame->outer;
    pool->manager->hook_depth--;
}

static inline poolc_event event_for(life of, poolc_handle handle) {
    return (poolc_event){.manager = of.pool->manager,
                         .pool = of.pool,
                         .instance = poolc_impl_instance(&of.block->core, of.slot),
                         .handle = handle,
                         .user = of.pool->binding->prefab.user};
}

void poolc_review_detours(poolc_pool *pool) {
    const poolc_prefab *prefab = pool->binding ? &pool->binding->prefab : NULL;
    const poolc_definition *definition = &pool->definition;
    bool hooks = prefab && (prefab->initial || prefab->on_acquire || prefab->on_release);
    bool settings = heeds_priority(pool) || definition->lifetime_ns ||
                    definition->idle_timeout_ns || pool->manager->recorder ||
                    pool->occupied > pool->limit;
    pool->core.detours = pool->core.detours % DETOUR_SETTINGS | (hooks ? DETOUR_HOOKS : 0) |
                         (settings ? DETOUR_SETTINGS : 0);
    // The first eviction is logged, so it takes the long way.
    pool->core.recycles = definition->eviction == POOLC_EVICT_OLDEST && pool->evicted > 0 &&
                          pool->limit > 0 && pool->occupied == pool->limit;
}

// ---- Creating and destroying ----

static bool run_create_or_destroy(poolc_pool *pool, uint32_t slot, bool create) {
    const poolc_prefab *prefab = &pool->binding->prefab;
    poolc_event event = event_for(life_at(pool, slot), 0);
    struct hook_frame frame;
    bool done = true;
    pool->held++;
    pool->core.detours++;
    enter_hook(pool, &frame, POOLC_NO_SLOT);
    if (create) {
        memset(event.instance, 0, prefab->size);
        done = !prefab->on_create || prefab->on_create(&event);
    } else if (prefab->on_destroy) {
        prefab->on_destroy(&event);
    }
    leave_hook(pool, &frame);
    pool->core.detours--;
    pool->held--;
    return done;
}

static poolc_result create_instance(poolc_pool *pool, uint32_t *slot) {
    *slot = poolc_occupy_slot(pool);
    if (*slot == POOLC_NO_SLOT) {
        return POOLC_NO_MEMORY;
    }
    bool created = run_create_or_destroy(pool, *slot, true);
    if (created) {
        pool->created++;
        if (pool->prewarm_owed > 0) {
            pool->prewarm_owed--;
            pool->manager->prewarm_owed--;
        }
    } else {
        poolc_vacate_slot(pool, *slot);
    }
    poolc_review_detours(pool);
    return created ? POOLC_OK : POOLC_CREATE_FAILED;
}

void poolc_destroy_instance(poolc_pool *pool, uint32_t slot) {
    (void)run_create_or_destroy(pool, slot, false);
    pool->destroyed++;
    poolc_vacate_slot(pool, slot);
    poolc_review_detours(pool);
}

// ---- The idle stack ----

static inline void push_idle(poolc_pool *pool, uint32_t slot) {
    pool->core.next[slot] = pool->core.idle;
    pool->core.idle = slot;
    if (pool->definition.idle_timeout_ns) {
        poolc_start_idling(pool, slot);
    }
}

static inline uint32_t pop_idle(poolc_pool *pool) {
    uint32_t slot = pool->core.idle;
    pool->core.idle = pool->core.next[slot];
    if (pool->definition.idle_timeout_ns) {
        poolc_stop_idling(pool, slot);
    }
    return slot;
}

poolc_result poolc_create_idle(poolc_pool *pool) {
    uint32_t slot = POOLC_NO_SLOT;
    poolc_result result = create_instance(pool, &slot);
    if (result == POOLC_OK) {
        push_idle(pool, slot);
    }
    return result;
}

void poolc_destroy_idle(poolc_pool *pool, uint32_t kept) {
    while (pool->occupied > kept && pool->core.idle != POOLC_NO_SLOT) {
        poolc_destroy_instance(pool, pop_idle(pool));
    }
}

// ---- Ending a life ----

static inline void run_release_hook(life ended, poolc_handle handle, poolc_reason reason) {
    poolc_pool *pool = ended.pool;
    if (pool->binding->prefab.on_release) {
        poolc_event event = event_for(ended, handle);
        struct hook_frame frame;
        event.reason = reason;
        pool->held++;
        enter_hook(pool, &frame, POOLC_NO_SLOT);
        pool->binding->prefab.on_release(&event);
        leave_hook(pool, &frame);
        pool->held--;
    }
}

// Leaves the slot in no list, and returns the handle that it had.
static inline poolc_handle stop_living(life ending, poolc_reason reason) {
    poolc_pool *pool = ending.pool;
    poolc_handle handle = poolc_impl_handle(&ending.block->core, ending.slot);
    // Stale the handle first: the hook may try to release it again.
    ending.block->core.live &= ~poolc_impl_bit(ending.slot);
    pool->core.ended++;
    leave_order(ending);
    if (has_deadline(ending)) {
        poolc_cancel_deadline(ending);
    }
    if (reason == POOLC_EXPIRED) {
        pool->expired++;
    } else if (reason == POOLC_EVICTED && pool->evicted++ == 0) {
        poolc_log(&pool->manager->options,
                  "pool '%s' is full at maxCount %lu and has begun to evict; if that is not "
                  "intended, raise its maxCount",
                  pool->definition.name, (unsigned long)pool->limit);
        poolc_review_detours(pool);
    }
    run_release_hook(ending, handle, reason);
    return handle;
}

static inline void put_away(poolc_pool *pool, uint32_t slot, bool destroy) {
    if (destroy || pool->occupied > pool->limit) {
        poolc_destroy_instance(pool, slot);
    } else {
        push_idle(pool, slot);
    }
}

POOLC_ALWAYS_INLINE void end_life(life ending, poolc_reason reason, bool destroy) {
    (void)stop_living(ending, reason);
    for (struct hook_frame *frame = ending.pool->frame; frame; frame = frame->outer) {
        if (frame->acquiring == ending.slot) {
            frame->fate = destroy ? DISCARDED_ITSELF : RELEASED_ITSELF;
            ending.pool->held++;
            return;
        }
    }
    put_away(ending.pool, ending.slot, destroy);
}

void poolc_end_life(life ending, poolc_reason reason, bool destroy) {
    end_life(ending, reason, destroy);
}

poolc_result poolc_impl_release(struct poolc_block *block, uint32_t slot) {
    life ending = {block->pool, (slot_block *)block, slot};
    trace(ending.pool->manager, TRACE_RELEASE, id_of(ending.block, slot), 0);
    end_life(ending, POOLC_RELEASED, false);
    return POOLC_OK;
}

poolc_result poolc_discard(poolc_manager *manager, poolc_handle handle) {
    life ending;
    if (!find_life(manager, handle, &ending)) {
        return POOLC_STALE;
    }
    trace(manager, TRACE_RELEASE, (uint32_t)handle, 0);
    poolc_end_life(ending, POOLC_RELEASED, true);
    return POOLC_OK;
}

void poolc_shrink(poolc_pool *pool) {
    poolc_destroy_idle(pool, pool->limit);
    while (live_count(pool) > pool->limit) {
        uint32_t slot = choose_victim(pool, POOLC_MAX_PRIORITY);
        if (slot == POOLC_NO_SLOT) {
            return;
        }
        trace(pool->manager, TRACE_SHRINK, id_of(block_of(pool, slot), slot), 0);
        poolc_end_life(life_at(pool, slot), POOLC_EVICTED, true);
    }
}

// ---- Beginning a life ----

// Makes a slot live, once it is in its ring, and runs on_acquire.
POOLC_ALWAYS_INLINE poolc_acquired begin_life(life begun, poolc_handle evicted, void *arg) {
    poolc_pool *pool = begun.pool;
    const poolc_prefab *prefab = &pool->binding->prefab;
    poolc_impl_count_life(&pool->core);
    begun.block->core.live |= poolc_impl_bit(begun.slot);
    begun.block->core.generations[begun.slot % POOLC_BLOCK_SLOTS]++;
    poolc_event event = event_for(begun, poolc_impl_handle(&begun.block->core, begun.slot));
    if (prefab->initial) {
        memcpy(event.instance, prefab->initial, prefab->size);
    }
    if (prefab->on_acquire) {
        struct hook_frame frame;
        event.arg = arg;
        enter_hook(pool, &frame, begun.slot);
        prefab->on_acquire(&event);
        leave_hook(pool, &frame);
        if (frame.fate != STILL_LIVE) {
            pool->held--;
            put_away(pool, begun.slot, frame.fate == DISCARDED_ITSELF);
            return (poolc_acquired){.evicted = evicted, .result = POOLC_STALE};
        }
    }
    return (poolc_acquired){event.instance, event.handle, evicted, POOLC_OK};
}

static poolc_result refuse(poolc_pool *pool) {
    if (pool->refused++ == 0) {
        poolc_log(&pool->manager->options,
                  "pool '%s' is full at maxCount %lu and refused an acquire; raise its maxCount%s",
                  pool->definition.name, (unsigned long)pool->limit,
                  pool->definition.eviction == POOLC_EVICT_NONE
                      ? ", or set 'eviction: oldest'"
                      : ", or pin fewer and check priorities");
    }
    return POOLC_FULL;
}

// A slot for a new life: one in no list, or a victim that is still live.
static inline poolc_result find_place(poolc_pool *pool, int priority, uint32_t *slot) {
    if (pool->limit == 0) {
        return POOLC_DISABLED;
    }
    // What pins kept above a lowered maxCount goes as soon as it may.
    if (live_count(pool) > pool->limit && !pool->frame) {
        poolc_shrink(pool);
    }
    if (live_count(pool) + pool->held < pool->limit) {
        if (pool->core.idle != POOLC_NO_SLOT) {
            *slot = pop_idle(pool);
            return POOLC_OK;
        }
        return create_instance(pool, slot);
    }
    if (live_count(pool) < pool->limit) {
        return POOLC_BUSY;
    }
    *slot = choose_victim(pool, priority);
    return *slot == POOLC_NO_SLOT ? refuse(pool) : pool->frame ? POOLC_BUSY : POOLC_OK;
}

poolc_acquired poolc_impl_acquire(poolc_pool *pool, int priority, void *arg) {
    if (!pool || (pool->removed && pool->clears == 0)) {
        return (poolc_acquired){.result = POOLC_NOT_FOUND};
    }
    if (priority < 0 || priority > POOLC_MAX_PRIORITY) {
        return (poolc_acquired){.result = POOLC_BAD_ARGUMENT};
    }
    if (pool->clears > 0 || pool->manager->hook_depth >= DEEPEST_HOOKS) {
        return (poolc_acquired){.result = POOLC_BUSY};
    }
    unsigned request = (unsigned)priority << TRACE_PRIORITY_SHIFT;
    uint32_t slot = POOLC_NO_SLOT;
    poolc_result result = find_place(pool, priority, &slot);
    if (result != POOLC_OK) {
        trace(pool->manager, request | TRACE_REFUSE, pool->number, 0);
        return (poolc_acquired){.result = result};
    }
    life begun = life_at(pool, slot);
    bool evicts = (begun.block->core.live & poolc_impl_bit(slot)) != 0;
    trace(pool->manager, request | (evicts ? TRACE_RECYCLE : TRACE_ACQUIRE), pool->number,
          id_of(begun.block, slot));
    poolc_handle evicted = evicts ? stop_living(begun, POOLC_EVICTED) : 0;
    if (heeds_priority(pool)) {
        *rank_of(begun) = (uint8_t)priority;
    }
    join_order(begun);
    if (pool->definition.lifetime_ns) {
        poolc_start_lifetime(begun);
    }
    return begin_life(begun, evicted, arg);
}
