// What traces say about the sizes of pools and groups.
#ifndef POOLC_TUNE_SIZING_H
#define POOLC_TUNE_SIZING_H

#include "pools/compile.h"
#include "tune/growth.h"
#include "tune/labels.h"
#include "tune/trace_reader.h"

#include <poolc/poolc.h>

enum { MOST_TRIALS = 16, TIMELINE_POINTS = 300 };

/// What happened to a pool, or to a group's pools, at one size. Each replay adds to it.
typedef struct {
    uint32_t size;
    uint64_t evicted, refused; ///< Without the `busy` acquires, which no size changes.
    uint64_t lost_to_cap;      ///< Those of them that a cap caused.
    // The lives that were evicted or expired, and their lengths in seconds.
    uint64_t timed;
    double total_age, least_age;
} trial;

/// What the game wanted of a pool or a group.
typedef struct {
    uint64_t acquires;
    uint64_t ends; ///< Lives that the game released or cleared, or that expired.
    uint64_t busy; ///< Acquires that a pool of any size refuses, such as during its clear.
    uint64_t peak;
    uint64_t places; ///< The peak when an instance still counts while its on_release runs.
} demand;

/// Reasons why a pool's losses may differ from a real run's. A group has those of its pools.
enum {
    DOUBT_LOST = 1,          ///< The recording evicted or refused.
    DOUBT_GAME_EVICTS = 2,   ///< The game called poolc_evict, perhaps to make room.
    DOUBT_FULL = 4,          ///< It was full while recording, so the game may have held back.
    DOUBT_COUNTED = 8,       ///< The game evicted, and stayed at the maxCount that it ran with.
    DOUBT_LIFETIME = 16,     ///< It was recorded with another lifetime.
    DOUBT_VERSION_1 = 32,    ///< It had an expiry, and a hook may have used it before that.
    DOUBT_SLOT_HOOKS = 64,   ///< It was used by on_create or on_destroy.
    DOUBT_NESTING = 128,     ///< Its hooks or its spared lives were more than the replay follows.
    DOUBT_HOOKS = 256,       ///< It was used by the hooks of a pool that loses, or is in doubt.
    DOUBT_CAP = 512,         ///< It shares a cap with a pool that is in doubt.
    DOUBT_WANTS_MORE = 1024, ///< It may want more than the replay shows, so do not lower it.

    DOUBTS_OF_LOSS = DOUBT_LOST | DOUBT_GAME_EVICTS,
    DOUBTS_OF_DEMAND = DOUBTS_OF_LOSS | DOUBT_FULL | DOUBT_COUNTED
};

// From the most urgent to the least.
typedef enum {
    SIZE_GROWING,
    SIZE_TOO_SMALL,
    SIZE_LOSES_TO_GROUP,
    SIZE_UNKNOWN, ///< Enough for what was recorded, but the game may have wanted more.
    SIZE_TIGHT,
    SIZE_OVERSIZED,
    SIZE_BY_EVICTION,
    SIZE_NEVER_RELEASED,
    SIZE_EXPECT_FULL,
    SIZE_DISABLED,
    SIZE_UNUSED,
    SIZE_UNRECORDED,
    SIZE_FINE,
    SIZE_VERDICTS
} size_verdict;

enum { AS_GIVEN, AS_SUGGESTED };

/// A pool or a group.
typedef struct subject {
    // From the pool files.
    const char *name;
    const poolc_definition *definition; ///< NULL for a group, and a pool that only traces know.
    uint32_t max_count;
    bool expect_full, may_evict;
    struct subject **groups; ///< A pool's groups, and the capped one. A disabled pool has none.
    size_t group_count;
    struct subject *cap;

    // sizing.c sets these for the next replay.
    trial *trial;          ///< NULL leaves a pool out, and lifts a group's cap.
    uint32_t *timeline;    ///< For charts: gets the most that were live at each point.
    uint64_t *trace_peaks; ///< For charts: gets the peak of each trace.
    /// A trace cannot say how long the game wanted a life that the recording lost. With this, it
    /// goes on until it expires or is cleared. Without, it ends at once, which gives a lower bound.
    bool keeps_lost_lives;
    bool stays_bounded; ///< It has no peak, so its cap needs room for only its maxCount.

    // Replays find these.
    demand demand;
    growth growth;
    label_table labels;
    trial current; ///< With every size as given.
    /// By rising size. A pool is tried without its cap, and a group with its pools as given.
    trial *trials;
    size_t trial_count;
    unsigned doubts;
    name_map used_pools;      ///< The pools that its hooks used. For a capped group: its members.
    bool declared;            ///< A trace names it.
    bool had_instances;       ///< In a recording, whatever the replay gave it.
    bool ended_by_game;       ///< The game released an instance, or set a deadline.
    bool had_several_limits;  ///< Its maxCount changed within a recording.
    bool peaked_at_max_count; ///< In a trace, its peak was the maxCount that the game ran with.
    bool has_bytes;           ///< A trace gives the size of an instance.
    uint64_t instance_size, stride, align; ///< The last two are 0 before version 4.

    // The present replay's own.
    poolc_pool *real;
    trial under_cap; ///< Its trial while only its group is being tried.
    uint64_t live, places;
    size_t point; ///< The timeline is written up to here.
    struct {
        uint64_t peak, max_count;
        bool game_evicted;
    } in_trace;
    struct {
        bool has_max_count;
        bool has_other_lifetime, had_other_lifetime; ///< Now, and at any acquire so far.
        uint64_t clears;
    } in_recording;

    // advice.c and bytes.c conclude these.
    size_verdict verdict;
    uint64_t suggested, suggested_prewarm; ///< 0: none.
    double bytes[2];                       ///< AS_GIVEN and AS_SUGGESTED, if it has_bytes.
    bool grows;      ///< Its demand rises with the length of play, or that of a pool under it does.
    bool shows_ages; ///< No peak can size it, so its trials say how long instances last.
    uint64_t sum_of_peaks; ///< Of a group's pools.
} subject;

/// The caller sets the first part, and leaves the rest zero.
typedef struct sizing {
    pool_set given;
    const char **trace_names;
    size_t trace_count;
    /// Calls replay() on one of the traces. After a fault, it need not return.
    void (*replay_trace)(struct sizing *work, size_t index);
    void (*progress)(void *user, uint64_t offset); ///< May be NULL.
    void *user;
    uint32_t headroom; ///< In hundredths of a percent.
    bool charts;       ///< Also find timelines, and the losses at a range of sizes.
    bool ages;         ///< Also find how long instances last, where `shows_ages` is set.

    subject *pools, *groups, *end; ///< One array: the pools as declared, and then the groups.
    name_map pools_by_name;        ///< With those that only traces know.
    bool finds_demand;             ///< No trial has a limit, and the replay adds to each `demand`.
    trace_position at, *trace_ends, total; ///< `total` is where the last trace ends.
    bool was_cut, restored, has_version_1; ///< Of any recording.
    bool has_caps, has_bytes;              ///< Of any pool.
    uint64_t prefab_bytes;
    double bytes[2]; ///< Of the whole manager.
} sizing;

void size_pools(sizing *work);

/// Replays each recording in a new manager, up to the end or to a fault that `reader` then holds.
void replay(sizing *work, trace_reader *reader);

/// Gives each subject its verdict and suggestion, once its demand and its `current` are known.
void advise(sizing *work);

/// Finds the memory that the game would allocate, now and with those suggestions.
void count_bytes(sizing *work);

/// Its demand rises for as long as the game is played, or the designer has said that it may.
bool has_no_peak(const subject *sized);

/// It reserves more than twice its suggestion.
bool is_oversized(const subject *sized);

/// What its own size loses. That includes what a pool loses to a cap, if it would still be too
/// small once the cap is raised.
uint64_t blamed_losses(const subject *sized);

static inline bool is_bounded(const subject *sized) {
    return sized->max_count != 0 && sized->max_count != POOLC_UNLIMITED;
}

/// Every pool has a row, and so has a capped group.
static inline bool has_row(const subject *sized) {
    return sized->definition || is_bounded(sized);
}

/// The game may have wanted more than the recording shows.
static inline bool is_demand_unknown(const subject *sized) {
    return (sized->doubts & DOUBTS_OF_DEMAND) != 0;
}

static inline bool wants_ages(const sizing *work, const subject *sized) {
    return work->ages && sized->shows_ages;
}

/// As statistics count them.
static inline uint64_t refusals_of(const subject *sized, const trial *run) {
    return run->refused + (run->size > 0 ? sized->demand.busy : 0);
}

static inline uint64_t losses_of(const subject *sized, const trial *run) {
    return run->evicted + refusals_of(sized, run);
}

static inline double seconds_of(trace_position length) {
    return (double)length.nanoseconds / 1e9;
}

/// From 0 at the start of the first trace to 1 at the end of the last.
static inline double position_within(trace_position at, trace_position total) {
    return total.nanoseconds > 0 ? seconds_of(at) / seconds_of(total)
                                 : (double)at.records / (double)(total.records + 1);
}

static inline uint64_t max_of(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static inline uint64_t min_of(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

/// The nearest count that a pool file can hold.
static inline uint32_t valid_count(uint64_t count) {
    return (uint32_t)max_of(1, min_of(count, BLOB_LARGEST_COUNT));
}

#endif
