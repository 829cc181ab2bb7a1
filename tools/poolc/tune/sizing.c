// Chooses the replays to run.
#include "tune/measure.h"

// ---- The pools and groups ----

static void add_pool(sizing *work, subject *pool, const poolc_definition *given,
                     const name_map *groups) {
    *pool = (subject){.name = given->name,
                      .definition = given,
                      .max_count = given->max_count,
                      .expect_full = given->expect_full,
                      .may_evict = given->eviction != POOLC_EVICT_NONE,
                      .group_count = given->max_count > 0 ? given->group_count : 0};
    name_map_add(&work->pools_by_name, pool->name)->value = pool;
    pool->groups = new_memory(pool->group_count * sizeof(subject *));
    for (size_t i = 0; i < pool->group_count; i++) {
        subject *group = pool->groups[i] = name_map_get(groups, given->groups[i]);
        if (is_bounded(group)) {
            pool->cap = group;
            name_map_add(&group->used_pools, pool->name)->value = pool;
        }
    }
}

static void add_subjects(sizing *work) {
    const pool_set *given = &work->given;
    name_map groups = groups_of(given);
    work->pools = new_memory((given->count + name_map_count(&groups)) * sizeof(subject));
    work->end = work->groups = work->pools + given->count;
    for (name_slot *slot = groups.first; slot; slot = slot->hh.next) {
        const poolc_definition *listed = slot->value;
        *work->end = (subject){.name = slot->name,
                               .max_count = listed ? listed->max_count : POOLC_UNLIMITED,
                               .expect_full = listed && listed->expect_full};
        work->has_caps |= is_bounded(work->end);
        slot->value = work->end++;
    }
    for (size_t i = 0; i < given->count; i++) {
        add_pool(work, &work->pools[i], &given->pools[i], &groups);
    }
}

static void replay_traces(sizing *work) {
    work->at = (trace_position){0, 0};
    for (size_t i = 0; i < work->trace_count; i++) {
        trace_position start = work->at;
        work->replay_trace(work, i);
        finish_trace(work, i, start);
    }
    work->total = work->at;
}

// ---- Demand ----

static void replay_without_limits(sizing *work) {
    for (subject *each = work->pools; each < work->end; each++) {
        each->demand = (demand){0};
        each->growth = (growth){0};
        each->labels = (label_table){0};
        each->current.size = POOLC_UNLIMITED;
        each->trial = each->definition ? &each->current : NULL;
    }
    work->finds_demand = true;
    replay_traces(work);
    work->finds_demand = false;
}

// The first replay shows how the game uses each pool, which may call for measuring again.
static void find_demand(sizing *work) {
    replay_without_limits(work);
    bool again = false;
    for (subject *pool = work->pools; pool < work->groups; pool++) {
        // A lost life has no id, so a restore could not undo it.
        pool->keeps_lost_lives = (pool->doubts & DOUBTS_OF_LOSS) && pool->had_instances &&
                                 !work->restored && (pool->expect_full || !pool->ended_by_game);
        again |= pool->keeps_lost_lives;
    }
    if (again) {
        replay_without_limits(work);
    }
    again = work->charts; // A timeline needs the length of the play.
    for (subject *each = work->pools; each < work->end; each++) {
        each->stays_bounded = each->cap && has_no_peak(each);
        again |= each->stays_bounded;
        if (work->charts && has_row(each)) {
            each->timeline = new_memory(TIMELINE_POINTS * sizeof(uint32_t));
            each->trace_peaks = new_memory(work->trace_count * sizeof(uint64_t));
        }
    }
    if (again) {
        replay_without_limits(work);
    }
}

// ---- Trials ----

static bool needs_replay(const sizing *work, const subject *sized) {
    bool needed = may_fill(sized, sized->trial->size) || wants_ages(work, sized);
    for (const name_slot *slot = sized->definition ? NULL : sized->used_pools.first; slot;
         slot = slot->hh.next) {
        const subject *member = slot->value;
        needed |= may_fill(member, member->max_count);
    }
    return needed && sized->trial->size > 0;
}

// Replays the trials that the subjects point to, but for those that cannot lose anything. A group's
// trial takes in its pools, at their given sizes.
static void replay_trials(sizing *work) {
    bool needed = false;
    for (subject *each = work->end; each > work->pools;) { // The groups come first this way.
        each--;
        if (!tried_cap(each)) {
            each->trial = each->trial && needs_replay(work, each) ? each->trial : NULL;
        } else if (!each->trial) {
            each->under_cap = (trial){.size = each->max_count};
            each->trial = &each->under_cap;
        }
        needed |= each->trial != NULL;
    }
    if (needed) {
        replay_traces(work);
    }
}

static void try_given_sizes(sizing *work) {
    for (subject *each = work->pools; each < work->end; each++) {
        each->current = (trial){.size = each->max_count};
        each->trial = &each->current;
    }
    replay_trials(work);
}

// It leaves out a size that is not above the last one.
static void add_trial(subject *sized, uint64_t count) {
    if (sized->trial_count == 0 ||
        sized->trials[sized->trial_count - 1].size < valid_count(count)) {
        sized->trials[sized->trial_count++] = (trial){.size = valid_count(count)};
    }
}

static void plan_trials(sizing *work, subject *sized) {
    bool has_ages = wants_ages(work, sized);
    bool has_curve = sized->timeline && sized->demand.acquires > 0 && !sized->grows;
    if (!has_ages && !has_curve) {
        return;
    }
    sized->trials = new_memory(MOST_TRIALS * sizeof *sized->trials);
    uint32_t given = is_bounded(sized) ? sized->max_count : 0; // It goes in at its place.
    for (uint64_t step = 0; step <= (has_ages ? 4 : 12); step++) {
        // A quarter of the given size to four times it, or else twelfths of the demand.
        uint64_t size =
            has_ages ? ((uint64_t)given << step) / 4 : (sized->demand.places * step + 11) / 12;
        add_trial(sized, min_of(size, given));
        add_trial(sized, size);
    }
    add_trial(sized, given);
}

// Each replay tries one size for every pool, or else for every group.
static void try_other_sizes(sizing *work, bool of_groups) {
    for (size_t round = 0; round < MOST_TRIALS; round++) {
        for (subject *each = work->pools; each < work->end; each++) {
            bool is_tried = (each >= work->groups) == of_groups && round < each->trial_count;
            each->trial = is_tried ? &each->trials[round] : NULL;
        }
        replay_trials(work);
    }
}

void size_pools(sizing *work) {
    work->trace_ends = new_memory(work->trace_count * sizeof *work->trace_ends);
    add_subjects(work);
    find_demand(work);
    try_given_sizes(work);
    advise(work);
    count_bytes(work);
    for (subject *each = work->pools; each < work->end; each++) {
        plan_trials(work, each);
    }
    try_other_sizes(work, false);
    try_other_sizes(work, true);
}
