#include "timers.h"

#include "advance.h"
#include "release.h"
#include "trace.h"

#include <math.h>

// About 146 years. With the clock and each delay below it, no `due` overflows.
#define CLOCK_END (UINT64_C(1) << 62)

// A timer's `due` is twice its nanoseconds. The odd value after that is for a timer that is set
// during an advance with no delay: it sorts after all that the advance may run.
static uint64_t due_at(uint64_t ns) {
    return ns * 2;
}

// Rounds to nearest in integers: a floating-point product would differ where the processor fuses
// operations or keeps extra precision.
static uint64_t nanoseconds(double seconds) {
    if (seconds > 5e9) {
        return CLOCK_END;
    }
    uint64_t whole = (uint64_t)(int64_t)seconds;
    uint64_t fraction = (uint64_t)(int64_t)((seconds - (double)(int64_t)whole) * 0x1p62);
    uint64_t billion = 1000000000;
    uint64_t scaled = (fraction >> 31) * billion + ((fraction & 0x7FFFFFFF) * billion >> 31);
    return whole * billion + ((scaled + 0x40000000) >> 31);
}

static slot_timer *timer_of(const poolc_pool *pool, uint32_t slot) {
    return &block_of(pool, slot)->timers[slot % POOLC_BLOCK_SLOTS];
}

static void link_timers(poolc_pool *pool, timer_queue *queue, uint32_t earlier, uint32_t later) {
    *(earlier == POOLC_NO_SLOT ? &queue->first : &timer_of(pool, earlier)->later) = later;
    *(later == POOLC_NO_SLOT ? &queue->last : &timer_of(pool, later)->earlier) = earlier;
}

static void enqueue(poolc_pool *pool, timer_queue *queue, uint32_t slot, uint64_t due) {
    slot_timer *timer = timer_of(pool, slot);
    uint32_t last = queue->last;
    timer->due = due;
    timer->earlier = last;
    timer->later = POOLC_NO_SLOT;
    *(last == POOLC_NO_SLOT ? &queue->first : &timer_of(pool, last)->later) = slot;
    queue->last = slot;
}

static void dequeue(poolc_pool *pool, timer_queue *queue, uint32_t slot) {
    const slot_timer *timer = timer_of(pool, slot);
    link_timers(pool, queue, timer->earlier, timer->later);
}

static void set_alarm(poolc_pool *pool, uint64_t due) {
    timer_heap *heap = &pool->manager->alarms;
    bool was_set = pool->alarm.due != NEVER;
    pool->alarm.due = due;
    if (!was_set) {
        poolc_heap_add(heap, &pool->alarm);
    } else if (due == NEVER) {
        poolc_heap_remove(heap, &pool->alarm);
    } else {
        poolc_heap_update(heap, &pool->alarm);
    }
}

static void wake_by(poolc_pool *pool, uint64_t due) {
    if (due < pool->alarm.due) {
        set_alarm(pool, due);
    }
}

// The slot with the soonest deadline, or POOLC_NO_SLOT.
static uint32_t next_to_expire(const poolc_pool *pool) {
    uint32_t queued = pool->lives.first;
    if (pool->deadlines.count == 0) {
        return queued;
    }
    const slot_timer *top = pool->deadlines.items[0];
    return queued != POOLC_NO_SLOT && timer_of(pool, queued)->due <= top->due ? queued : top->slot;
}

// An idle slot's `due` is when it fell idle, so that a reload may change the timeout.
static uint64_t next_trim(const poolc_pool *pool) {
    if (pool->idles.first == POOLC_NO_SLOT || pool->occupied <= pool->definition.prewarm) {
        return NEVER;
    }
    return timer_of(pool, pool->idles.first)->due + due_at(pool->definition.idle_timeout_ns);
}

void poolc_review_alarm(poolc_pool *pool) {
    wake_by(pool, next_trim(pool));
}

static void schedule(life of, uint64_t due) {
    slot_timer *timer = timer_of(pool_of(of), of.slot);
    timer->due = due;
    timer->slot = of.slot;
    poolc_heap_add(&pool_of(of)->deadlines, timer);
    wake_by(pool_of(of), due);
    of.block->scheduled |= poolc_impl_bit(of.slot);
    pool_of(of)->core.detours += DETOUR;
}

void poolc_start_lifetime(life begun) {
    poolc_pool *pool = pool_of(begun);
    uint64_t due = due_at(pool->manager->now + pool->definition.lifetime_ns);
    // After a reload shortens the lifetime, new lives overtake the old ones in the queue.
    if (pool->lives.last != POOLC_NO_SLOT && due < timer_of(pool, pool->lives.last)->due) {
        schedule(begun, due);
        return;
    }
    enqueue(pool, &pool->lives, begun.slot, due);
    begun.block->queued |= poolc_impl_bit(begun.slot);
    pool->core.detours += DETOUR;
    wake_by(pool, due);
}

void poolc_cancel_deadline(life of) {
    uint64_t bit = poolc_impl_bit(of.slot);
    if (of.block->queued & bit) {
        of.block->queued &= ~bit;
        dequeue(pool_of(of), &pool_of(of)->lives, of.slot);
    } else {
        of.block->scheduled &= ~bit;
        poolc_heap_remove(&pool_of(of)->deadlines, timer_of(pool_of(of), of.slot));
    }
    pool_of(of)->core.detours -= DETOUR;
}

void poolc_start_idling(poolc_pool *pool, uint32_t slot) {
    enqueue(pool, &pool->idles, slot, due_at(pool->manager->now));
    poolc_review_alarm(pool);
}

void poolc_stop_idling(poolc_pool *pool, uint32_t slot) {
    dequeue(pool, &pool->idles, slot);
}

void poolc_retime(poolc_pool *pool, uint64_t idle_timeout_ns) {
    if (idle_timeout_ns == 0) {
        pool->idles = (timer_queue){POOLC_NO_SLOT, POOLC_NO_SLOT};
    } else if (pool->definition.idle_timeout_ns == 0) {
        uint32_t above = POOLC_NO_SLOT;
        for (uint32_t slot = pool->core.idle; slot != POOLC_NO_SLOT;
             slot = pool->core.links[slot].next) {
            timer_of(pool, slot)->due = due_at(pool->manager->now);
            link_timers(pool, &pool->idles, slot, above);
            above = slot;
        }
        link_timers(pool, &pool->idles, POOLC_NO_SLOT, above);
    }
}

poolc_result poolc_release_after(poolc_manager *manager, poolc_handle handle, double seconds) {
    life target;
    if (!(seconds >= 0)) {
        return POOLC_BAD_ARGUMENT;
    }
    if (!find_life(manager, handle, &target)) {
        return POOLC_STALE;
    }
    if (has_deadline(target)) {
        poolc_cancel_deadline(target);
    }
    uint64_t delay = nanoseconds(seconds);
    if (delay < CLOCK_END) {
        schedule(target, due_at(manager->now + delay) + (delay == 0 && manager->advancing));
    }
    trace(manager, delay < CLOCK_END ? TRACE_DEADLINE : TRACE_NO_DEADLINE, (uint32_t)handle, delay);
    return POOLC_OK;
}

double poolc_time_left(const poolc_manager *manager, poolc_handle handle) {
    life target;
    if (!find_life(manager, handle, &target)) {
        return -1;
    }
    if (!has_deadline(target)) {
        return INFINITY;
    }
    uint64_t deadline = timer_of(pool_of(target), target.slot)->due / 2;
    return deadline > manager->now ? (double)(deadline - manager->now) / 1e9 : 0;
}

static void destroy_longest_idle(poolc_pool *pool) {
    uint32_t bottom = pool->idles.first;
    uint32_t above = timer_of(pool, bottom)->later;
    *(above == POOLC_NO_SLOT ? &pool->core.idle : &pool->core.links[above].next) = POOLC_NO_SLOT;
    poolc_stop_idling(pool, bottom);
    poolc_destroy_instance(pool, bottom);
}

// One step for each time that the alarm is at the top, which keeps all pools in deadline order.
static void answer_alarm(poolc_pool *pool) {
    uint32_t slot = next_to_expire(pool);
    uint64_t expiry = slot == POOLC_NO_SLOT ? NEVER : timer_of(pool, slot)->due;
    uint64_t trim = next_trim(pool);
    uint64_t due = expiry <= trim ? expiry : trim;
    if (due > pool->alarm.due) {
        set_alarm(pool, due);
    } else if (due == expiry) {
        poolc_end_life(life_at(pool, slot), POOLC_EXPIRED, false);
    } else {
        destroy_longest_idle(pool);
    }
}

static poolc_pool *owner_of(slot_timer *alarm) {
    return (poolc_pool *)(void *)((char *)alarm - offsetof(poolc_pool, alarm));
}

// The timers that had to wait are all at the top of their heaps, so the order holds.
static void end_waiting(poolc_manager *manager, timer_heap *heap, size_t position) {
    if (position < heap->count && heap->items[position]->due == due_at(manager->now) + 1) {
        heap->items[position]->due--;
        if (heap == &manager->alarms) {
            end_waiting(manager, &owner_of(heap->items[position])->deadlines, 0);
        }
        end_waiting(manager, heap, 2 * position + 1);
        end_waiting(manager, heap, 2 * position + 2);
    }
}

bool poolc_begin_advance(poolc_manager *manager, uint64_t step) {
    if (step >= CLOCK_END - manager->now) {
        return false;
    }
    trace(manager, TRACE_ADVANCE, step, 0);
    manager->now += step;
    manager->advancing = true;
    return true;
}

void poolc_finish_advance(poolc_manager *manager) {
    timer_heap *alarms = &manager->alarms;
    while (alarms->count > 0 && alarms->items[0]->due <= due_at(manager->now)) {
        answer_alarm(owner_of(alarms->items[0]));
    }
    manager->advancing = false;
    end_waiting(manager, alarms, 0);
}

poolc_result poolc_advance(poolc_manager *manager, double dt) {
    if (manager && manager->hook_depth > 0) {
        return POOLC_BUSY;
    }
    if (!manager || !(dt >= 0) || !poolc_begin_advance(manager, nanoseconds(dt))) {
        return POOLC_BAD_ARGUMENT;
    }
    poolc_finish_advance(manager);
    return POOLC_OK;
}
