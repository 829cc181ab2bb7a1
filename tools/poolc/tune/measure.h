// What replays measure of each pool and group.
#ifndef POOLC_TUNE_MEASURE_H
#define POOLC_TUNE_MEASURE_H

#include "tune/bytes.h"
#include "tune/growth.h"
#include "tune/labels.h"

#include <poolc/poolc.h>

enum { TIMELINE_POINTS = 300 };

/// What happened to a pool or a group at one size. Each replay adds to it.
typedef struct {
    uint32_t size;
    uint64_t evicted, refused; ///< As statistics count them. A group has those of its pools.
    uint64_t lost;        ///< The evictions and refusals that this size caused, in whichever pool.
    uint64_t lost_to_cap; ///< Those of a pool's that its cap caused.
    // The lives that were evicted or expired, and their lengths in seconds.
    uint64_t timed;
    double total_age, least_age;
} trial;

static inline uint64_t losses_of(const trial *run) {
    return run->evicted + run->refused;
}

/// What the game wanted of a pool or a group.
typedef struct {
    uint64_t acquires;
    uint64_t ends; ///< Lives that the game released or cleared, or that expired.
    uint64_t busy; ///< Acquires that a pool of any size refuses, such as during its clear.
    uint64_t peak;
    uint64_t places; ///< The peak when an instance still counts while its on_release runs.
} demand;

/// Reasons why a pool's losses may differ from a real run's.
enum {
    DOUBT_LOST = 1,        ///< The recording evicted or refused.
    DOUBT_GAME_EVICTS = 2, ///< The game called poolc_evict, perhaps to make room.
    DOUBT_FULL = 4,        ///< It was full while recording, so the game may have held back.
    DOUBT_COUNTED = 8,     ///< The game evicted, and stayed at the maxCount that it ran with.
    DOUBT_LIFETIME = 16,   ///< It was recorded with another lifetime.
    DOUBT_VERSION_1 = 32,  ///< A hook may have used it before an expiry in the same frame.
    DOUBT_SLOT_HOOKS = 64, ///< It was used by on_create or on_destroy.
    DOUBT_NESTING = 128,   ///< Its hooks or its spared lives were more than the replay follows.
    DOUBT_HOOKS = 256,     ///< It was used by the hooks of a pool that loses, or is in doubt.
    DOUBT_CAP = 512,       ///< It shares a cap with a pool that is in doubt.

    DOUBTS_OF_LOSS = DOUBT_LOST | DOUBT_GAME_EVICTS,
    DOUBTS_OF_DEMAND = DOUBTS_OF_LOSS | DOUBT_FULL | DOUBT_COUNTED
};

/// A pool or a group.
typedef struct subject {
    const char *name;
    const poolc_definition *definition; ///< NULL for a group, and a pool that only traces know.
    uint32_t max_count;
    bool expect_full;
    struct subject **groups; ///< A pool's groups, and the capped one. A disabled pool has none.
    size_t group_count;
    struct subject *cap;

    // The caller sets these for the next replay.
    trial *trial;          ///< NULL leaves a pool out, and lifts a group's cap.
    uint32_t *timeline;    ///< Optional: gets the most that were live at each point.
    uint64_t *trace_peaks; ///< Optional: gets the peak of each trace.
    bool wants_ages;
    /// A trace cannot say how long the game wanted a life that the recording lost. With this, it
    /// goes on until it expires or is cleared. Without, it ends at once, which gives a lower bound.
    bool keeps_lost_lives;
    bool stays_bounded; ///< It has no peak, so its cap needs room for only its maxCount.

    // Replays find these.
    demand demand;
    growth growth;
    label_table labels;
    unsigned doubts;
    name_map used_pools;      ///< The pools that its hooks used. For a capped group: its members.
    bool may_want_more;       ///< Than the replay shows, so it is not safe to lower it.
    bool declared;            ///< A trace names it.
    bool had_instances;       ///< In a recording, whatever the replay gave it.
    bool has_bytes;           ///< A trace gives its `layout`.
    bool ended_by_game;       ///< The game released an instance, or set a deadline.
    bool had_several_limits;  ///< Its maxCount changed within a recording.
    bool peaked_at_max_count; ///< In a trace, its peak was the maxCount that the game ran with.
    recorded_layout layout;

    struct {
        uint64_t peak, max_count;
        bool game_evicted;
    } in_trace;

    // Within one recording.
    poolc_pool *real;
    bool has_max_count;
    bool has_other_lifetime, had_other_lifetime; ///< Now, and at any acquire so far.
    uint64_t live, places, clears;
    uint64_t expired_in; ///< The latest frame in which an expiry made room in it.
    size_t point;        ///< The timeline is written up to here.
} subject;

/// An instance in a replay.
typedef struct {
    trace_position born;
    life_label label;
    bool in_on_acquire;
    bool had_deadline; ///< A restore has taken it away.
} replayed_life;

typedef struct {
    subject *subjects; ///< The pools in the order declared, and then the groups.
    size_t pool_count, count;
    name_map pools; ///< By name, with those that only traces know.
    arena memory;
    bool finds_demand; ///< No trial has a limit, and the replay adds to each `demand`.
    size_t trace;      ///< Which of them is being replayed.
    bool was_cut, restored, has_version_1; ///< Of any recording.
    uint64_t prefab_bytes;
    trace_position at, total; ///< `total` is where the last trace ends. Timelines need it.
    void (*progress)(void *user, uint64_t offset);
    void *user;
} replay_setup;

static inline uint64_t larger(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static inline uint64_t smaller(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline double seconds_of(trace_position length) {
    return (double)length.nanoseconds / 1e9;
}

/// From 0 at the start of the first trace to 1 at the end of the last.
double position_within(trace_position at, trace_position total);

/// False if a size is above the demand, so that it is as good as unlimited.
static inline bool may_fill(const subject *sized, uint32_t size) {
    return size <= sized->demand.places;
}

void count_birth(const replay_setup *setup, subject *pool, replayed_life *life);
void count_death(const replay_setup *setup, subject *pool, const replayed_life *life);

/// A life takes or gives up its place. `change` is 1 or -1.
void count_place(const replay_setup *setup, subject *pool, int change);

/// A life is live after a restore. The trace does not say what its deadline or its label is now.
void count_restored(subject *pool, replayed_life *life, poolc_handle handle);

/// Call this before a pool is cleared, and at the end of a recording.
void count_never_ended(const replay_setup *setup, subject *pool);

/// Call this before the recorded maxCount changes.
void compare_peak_with_limit(subject *pool);

/// Draws the conclusions that concern one trace, so that their order does not matter.
void finish_trace(replay_setup *setup, trace_position start);

/// Adds a life's length to the subject's trial, if there is one. The subject may be NULL.
void add_age(const subject *timed, double age);

static inline bool has_own_room(const subject *pool) {
    return pool->places < pool->trial->size;
}

/// Counts one of the pool's evictions or refusals against its cap, if that is being tried.
void blame_cap(const subject *pool);

#endif
