// Records what the game asks for, for `poolc tune`. A NULL recorder records nothing.
#ifndef POOLC_RECORDER_H
#define POOLC_RECORDER_H

#include "base/platform.h"
#include "format/trace.h"

typedef struct trace_recorder trace_recorder;

/// Allocates a recorder, if the options have a trace writer. The options must outlive it.
POOLC_PRIVATE bool poolc_trace_open(trace_recorder **out, const poolc_options *options,
                                    poolc_error *error);

/// Ends and flushes a trace that has begun, and frees the recorder.
POOLC_PRIVATE void poolc_trace_close(trace_recorder *recorder);

/// False once a write has failed.
POOLC_PRIVATE bool poolc_trace_flush(trace_recorder *recorder);

/// Records a load or reload. Follow it with each of the catalog's pools, in order.
POOLC_PRIVATE void poolc_trace_load(trace_recorder *recorder);
POOLC_PRIVATE void poolc_trace_pool(trace_recorder *recorder, uint32_t number,
                                    const poolc_definition *definition);

/// Cuts the label to TRACE_LONGEST_LABEL bytes, at a whole character.
POOLC_PRIVATE void poolc_trace_label(trace_recorder *recorder, uint32_t id, const char *label);

/// After TRACE_RESTORE: `live` has a bit for each of the 64 ids from `first_id` on.
POOLC_PRIVATE void poolc_trace_lives(trace_recorder *recorder, uint32_t pool, uint32_t first_id,
                                     uint64_t live);

/// Takes a hash of the lives that are spared, which is 0 for none. If that has changed, it ends the
/// earlier ones and returns true. Then follow it with TRACE_SPARE for each.
POOLC_PRIVATE bool poolc_trace_new_spared(trace_recorder *recorder, uint64_t hash);

/// Also flushes, once in each second of game time.
POOLC_PRIVATE void poolc_trace_advance(trace_recorder *recorder, uint64_t step);

/// Put these two around a hook. They record nothing unless the hook makes a recorded call.
POOLC_PRIVATE void poolc_trace_hook(trace_recorder *recorder, trace_kind kind, uint64_t number);
POOLC_PRIVATE void poolc_trace_return(trace_recorder *recorder);

POOLC_PRIVATE void poolc_trace_record(trace_recorder *recorder, unsigned first_byte, uint64_t a,
                                      uint64_t b);

/// The kind decides whether `a` and `b` are written.
static inline void trace(trace_recorder *recorder, unsigned first_byte, uint64_t a, uint64_t b) {
    if (POOLC_UNLIKELY(recorder)) {
        poolc_trace_record(recorder, first_byte, a, b);
    }
}

#endif
