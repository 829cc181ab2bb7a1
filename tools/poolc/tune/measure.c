#include "tune/measure.h"

#include <float.h>

// ---- Demand ----

// Each point of a timeline keeps the most that was live in it, so a spike of one frame still shows.
static void add_live(const sizing *work, subject *counted, int change) {
    uint64_t live = counted->live + (uint64_t)change;
    uint32_t *timeline = counted->timeline;
    if (timeline) {
        double position = position_within(work->at, work->total);
        size_t now =
            position < 1 ? (size_t)(position * (double)TIMELINE_POINTS) : TIMELINE_POINTS - 1;
        for (; counted->live > 0 && counted->point < now; counted->point++) {
            timeline[counted->point + 1] = (uint32_t)counted->live;
        }
        counted->point = now;
        timeline[now] = (uint32_t)max_of(timeline[now], live);
    }
    counted->live = live;
    counted->demand.peak = max_of(counted->demand.peak, live);
    counted->in_trace.peak = max_of(counted->in_trace.peak, live);
}

static void count_live(const sizing *work, subject *pool, int change) {
    add_live(work, pool, change);
    for (size_t i = 0; i < pool->group_count; i++) {
        add_live(work, pool->groups[i], change);
    }
}

// A life takes or gives up its place. `change` is 1 or -1.
static void count_place(const sizing *work, subject *pool, int change) {
    uint64_t place = pool->places + (change > 0);
    pool->places += (uint64_t)change;
    if (work->finds_demand) {
        pool->demand.places = max_of(pool->demand.places, pool->places);
        if (pool->cap && !(pool->stays_bounded && place > pool->max_count)) {
            pool->cap->places += (uint64_t)change;
            pool->cap->demand.places = max_of(pool->cap->demand.places, pool->cap->places);
        }
    }
}

// ---- Lives ----

void count_birth(const sizing *work, subject *pool, replayed_life *life) {
    *life = (replayed_life){.pool = pool, .born = work->at};
    if (work->finds_demand) {
        growth_begin_life(&pool->growth, work->at);
        life->label = labels_begin_life(&pool->labels, pool->live == pool->demand.peak);
        count_live(work, pool, 1);
    }
    count_place(work, pool, 1);
}

void count_death(const sizing *work, const replayed_life *life, poolc_reason reason) {
    subject *pool = life->pool;
    if (work->finds_demand) {
        pool->demand.ends += reason == POOLC_EXPIRED;
        growth_end_life(&pool->growth, life->born, work->at);
        labels_end_life(&pool->labels, life->label);
        count_live(work, pool, -1);
    } else if (reason == POOLC_EXPIRED || reason == POOLC_EVICTED) {
        double age = seconds_of(distance_between(life->born, work->at));
        for (const subject *timed = pool; timed; timed = tried_cap(timed)) {
            trial *run = timed->trial;
            run->least_age = run->timed++ == 0 || age < run->least_age ? age : run->least_age;
            run->total_age += age;
        }
    }
}

// A life keeps its place until both hooks have returned. Its own on_acquire may have ended it.
void count_return(const sizing *work, replayed_life *life) {
    if (life->has_hook_returned) {
        count_place(work, life->pool, -1);
    }
    life->has_hook_returned = true;
}

void count_loss(const subject *pool, const subject *acquirer) {
    if (tried_cap(pool) && (pool != acquirer || pool->places < pool->trial->size)) {
        pool->trial->lost_to_cap++;
        pool->cap->trial->lost_to_cap++;
    }
}

static bool has_deadline(const subject *pool, poolc_handle handle) {
    return poolc_time_left(poolc_manager_of(pool->real), handle) < DBL_MAX;
}

void count_restored(replayed_life *life, poolc_handle handle) {
    life->had_deadline |= has_deadline(life->pool, handle);
    labels_end_life(&life->pool->labels, life->label);
    life->label = labels_begin_life(&life->pool->labels, false);
}

void count_never_ended(const sizing *work, subject *pool) {
    if (!work->finds_demand || pool->in_recording.clears > 0) {
        return;
    }
    for (poolc_iter it = poolc_each(pool->real); poolc_next(&it);) {
        const replayed_life *life = it.instance;
        if (!life->had_deadline && !has_deadline(pool, poolc_iter_handle(&it))) {
            growth_add_never_ended(&pool->growth, life->born, work->at);
            life->label.counts->never_ended++;
        }
    }
    growth_end_stretch(&pool->growth, work->at);
}

// ---- Recordings and traces ----

static void compare_peak_with_limit(subject *pool) {
    if (pool->in_trace.peak > 0 && pool->in_trace.peak == pool->in_trace.max_count) {
        pool->peaked_at_max_count = true;
        pool->doubts |= pool->in_trace.game_evicted ? DOUBT_COUNTED : 0;
    }
}

void note_description(subject *pool, const trace_record *record) {
    switch (record->kind) {
    case TRACE_MAX_COUNT:
        if (pool->in_trace.max_count != record->b) {
            pool->had_several_limits |= pool->in_recording.has_max_count;
            compare_peak_with_limit(pool);
        }
        pool->in_recording.has_max_count = true;
        pool->in_trace.max_count = record->b;
        break;
    case TRACE_FULL:
        if (!pool->expect_full && !(record->b == FULL_CAP && pool->cap && pool->cap->expect_full)) {
            pool->doubts |= DOUBT_FULL;
        }
        break;
    case TRACE_BYTES:
        pool->has_bytes = true;
        pool->instance_size = max_of(pool->instance_size, record->b);
        break;
    case TRACE_STRIDE:
        pool->stride = max_of(pool->stride, record->b);
        break;
    default:
        pool->align = max_of(pool->align, record->b);
    }
}

void finish_recording(const sizing *work, bool counts_as_clear) {
    for (subject *each = work->pools; each < work->end; each++) {
        if (each->real) {
            each->demand.ends += counts_as_clear ? each->live : 0;
            count_never_ended(work, each);
            poolc_stats stats = poolc_pool_stats(each->real);
            for (const subject *loser = each; loser; loser = tried_cap(loser)) {
                loser->trial->evicted += stats.evicted;
                loser->trial->refused += stats.refused;
            }
        }
        memset(&each->in_recording, 0, sizeof each->in_recording);
    }
}

void finish_trace(sizing *work, size_t index, trace_position start) {
    work->trace_ends[index] = work->at;
    for (subject *each = work->pools; each < work->end; each++) {
        compare_peak_with_limit(each);
        if (each->trace_peaks && work->finds_demand) {
            each->trace_peaks[index] = each->in_trace.peak;
        }
        growth_end_trace(&each->growth, distance_between(start, work->at));
        memset(&each->in_trace, 0, sizeof each->in_trace);
    }
}
