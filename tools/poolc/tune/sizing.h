// What traces say about the sizes of pools and groups: which replays to run, and their conclusions.
#ifndef POOLC_TUNE_SIZING_H
#define POOLC_TUNE_SIZING_H

#include "pools/compile.h"
#include "tune/replay.h"

enum { MOST_TRIALS = 16 };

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

/// The conclusions for one pool or group.
typedef struct {
    subject *subject;
    size_verdict verdict;
    bool exact;
    trial current;                         ///< With every size as given.
    uint64_t suggested, suggested_prewarm; ///< 0: none.
    double bytes_now, bytes_suggested;     ///< If the subject has_bytes.
    bool may_evict;
    bool
        grows; ///< Its demand rises with the length of play, or that of a pool under this cap does.
    bool shows_ages; ///< No peak can size it, so its trials say how long instances last.
    label_list labels;
    uint64_t sum_of_peaks; ///< Of a group's pools.
    /// By rising size. A pool is tried without its group's cap, and a group with its pools as
    /// given.
    trial *trials;
    size_t trial_count;
} advice;

typedef struct {
    const char *const *trace_names;
    size_t trace_count;
    /// Calls replay() on the trace that the setup names. False stops the work.
    bool (*replay_trace)(void *user, replay_setup *setup);
    void *user;
    uint32_t headroom; ///< In hundredths of a percent.
    bool charts;       ///< Also find timelines, and the losses at a range of sizes.
    bool ages;         ///< Also find how long instances last, where `shows_ages` is set.
} sizing_request;

typedef struct {
    sizing_request request;
    replay_setup setup;
    advice *advice; ///< One for each of the setup's subjects.
    trace_position *trace_ends;
    double bytes_now, bytes_suggested; ///< Of the whole manager.
    bool has_bytes;                    ///< Of any pool.
} sizing;

/// False if a replay failed. Free `out` either way. It borrows the pools.
bool size_pools(const pool_set *given, sizing_request request, sizing *out);
void sizing_free(sizing *freed);

/// It reserves more than twice its suggestion.
bool is_oversized(const advice *sized);

/// What its own size loses. That includes what a pool loses to a cap, if it would still be too
/// small once the cap is raised.
uint64_t blamed_losses(const advice *sized);

static inline bool is_bounded(const subject *sized) {
    return sized->max_count != 0 && sized->max_count != POOLC_UNLIMITED;
}

/// Every pool has a row, and so has a capped group.
static inline bool has_row(const advice *sized) {
    return sized->subject->definition || is_bounded(sized->subject);
}

/// The game may have wanted more than the recording shows.
static inline bool is_demand_unknown(const subject *sized) {
    return (sized->doubts & DOUBTS_OF_DEMAND) != 0;
}

#endif
