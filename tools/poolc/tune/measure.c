#include "tune/measure.h"

double position_within(trace_position at, trace_position total) {
    return total.seconds > 0 ? at.seconds / total.seconds
                             : (double)at.records / (double)(total.records + 1);
}

// Each point of a timeline keeps the most that was live in it, so a spike of one frame still shows.
static void set_live(const replay_setup *setup, subject *counted, uint64_t live) {
    uint32_t *timeline = counted->timeline;
    if (timeline) {
        double position = position_within(setup->at, setup->total);
        size_t now = position < 1 ? (size_t)(position * TIMELINE_POINTS) : TIMELINE_POINTS - 1;
        for (; counted->live > 0 && counted->point < now; counted->point++) {
            timeline[counted->point + 1] = (uint32_t)counted->live;
        }
        counted->point = now;
        timeline[now] = (uint32_t)larger(timeline[now], live);
    }
    counted->live = live;
    counted->demand.peak = larger(counted->demand.peak, live);
    counted->in_trace.peak = larger(counted->in_trace.peak, live);
}

void count_live(const replay_setup *setup, subject *pool, int change) {
    if (setup->finds_demand) {
        set_live(setup, pool, pool->live + (uint64_t)change);
        for (size_t i = 0; i < pool->group_count; i++) {
            set_live(setup, pool->groups[i], pool->groups[i]->live + (uint64_t)change);
        }
    }
}

void count_place(const replay_setup *setup, subject *pool, int change) {
    uint64_t place = pool->places + (change > 0);
    pool->places += (uint64_t)change;
    if (setup->finds_demand) {
        pool->demand.places = larger(pool->demand.places, pool->places);
        if (pool->cap && !(pool->stays_bounded && place > pool->max_count)) {
            pool->cap->places += (uint64_t)change;
            pool->cap->demand.places = larger(pool->cap->demand.places, pool->cap->places);
        }
    }
}

void finish_trace(replay_setup *setup) {
    for (subject *each = setup->subjects; each < setup->subjects + setup->count; each++) {
        if (each->in_trace.peak > 0 && each->in_trace.peak == each->in_trace.max_count) {
            each->peaked_at_max_count = true;
            each->doubts |= each->in_trace.game_evicted ? DOUBT_COUNTED : 0;
        }
        if (each->trace_peaks && setup->finds_demand) {
            each->trace_peaks[setup->trace] = each->in_trace.peak;
        }
        memset(&each->in_trace, 0, sizeof each->in_trace);
    }
}

void add_age(const subject *timed, double age) {
    if (timed && timed->trial) {
        trial *run = timed->trial;
        run->least_age = run->timed++ == 0 || age < run->least_age ? age : run->least_age;
        run->total_age += age;
    }
}

void blame_cap(const subject *pool) {
    if (pool->cap && pool->cap->trial) {
        pool->cap->trial->lost++;
        pool->trial->lost_to_cap++;
    }
}
