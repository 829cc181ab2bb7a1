// What traces say about the sizes of some pools: replays at several sizes, and their conclusions.
#ifndef POOLC_TUNE_SIZING_H
#define POOLC_TUNE_SIZING_H

#include "tune/replay.h"

enum { MOST_TRIALS = 16 };

// From the most urgent to the least.
typedef enum {
    SIZE_TOO_SMALL,
    SIZE_UNKNOWN, ///< Enough for what was recorded, but the recording lost instances.
    SIZE_TIGHT,
    SIZE_OVERSIZED,
    SIZE_BY_EVICTION,
    SIZE_DISABLED,
    SIZE_UNUSED,
    SIZE_UNRECORDED,
    SIZE_FINE,
    SIZE_VERDICTS
} size_verdict;

extern const char *const verdict_names[SIZE_VERDICTS];

typedef struct {
    const replayed_pool *facts;
    trial demand;       ///< With no limit.
    trial current;      ///< At the given maxCount.
    uint64_t suggested; ///< 0: none.
    size_verdict verdict;
    trial *trials; ///< By rising size.
    size_t trial_count;
} pool_sizing;

typedef struct {
    size_t trace_count;
    /// Calls replay() on one of the traces. False stops the work.
    bool (*replay_trace)(void *user, size_t index, replay_setup *setup);
    void *user;
    uint32_t headroom; ///< In hundredths of a percent.
    bool charts;       ///< Also find timelines, and the losses at a range of sizes.
    bool ages;         ///< Also find how long instances last in pools that live by eviction.
} sizing_request;

typedef struct {
    pool_sizing *pools; ///< In the order declared.
    size_t count;
    replay_setup setup;
    trace_position *trace_ends;
    size_t trace_count;
    uint32_t headroom;
} sizing;

/// False if a replay failed. Free `out` either way. It borrows the definitions.
bool size_pools(const poolc_definition *pools, size_t count, sizing_request request, sizing *out);
void sizing_free(sizing *freed);

#endif
