// The manager's clock, which counts nanoseconds of the game's own time.
#ifndef POOLC_CLOCK_H
#define POOLC_CLOCK_H

#include "base/tournament.h"

#define NEVER NO_KEY

// In nanoseconds, about 146 years. With the clock and each delay below it, no deadline overflows.
#define CLOCK_END (UINT64_C(1) << 62)

// The clock's `fraction` counts this many parts of a nanosecond.
#define CLOCK_FRACTIONS (UINT32_C(1) << 31)

typedef struct {
    uint64_t now;
    uint32_t fraction; // What the steps so far have left over.
    uint64_t sequence; // Of the next deadline to be set.

    bool has_advanced;

    // The rest belongs to timers.c.
    tournament alarms; // One for each pool, in the order of their keys.
    // During an advance, the deadlines from this sequence number on wait for the next one.
    uint64_t first_waiting;
    uint64_t most_time_outs;     // For each pool in this advance. The rest wait too.
    struct pool_timers *waiting; // The pools whose alarms may have been put off.
} game_clock;

/// Turns a step into whole nanoseconds, and keeps the rest for the next step. False if it is
/// negative, is not a number, or would pass the clock's end.
POOLC_PRIVATE bool poolc_clock_step(game_clock *clock, double seconds, uint64_t *step);

/// A delay in nanoseconds: 0 if it is negative, and NEVER if it outlasts the clock. False if it is
/// not a number.
POOLC_PRIVATE bool poolc_clock_delay(double seconds, uint64_t *delay);

/// INFINITY for NEVER, and 0 for a time that has passed.
POOLC_PRIVATE double poolc_clock_seconds_until(const game_clock *clock, uint64_t time);

#endif
