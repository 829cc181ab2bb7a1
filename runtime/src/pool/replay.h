// What `poolc tune` needs to replay a trace: flags, clears and advances in steps, and sparing
// lives.
#ifndef POOLC_REPLAY_H
#define POOLC_REPLAY_H

#include "base/platform.h"

/// Gives a pool the NEVER flags among these, whatever its definition says.
POOLC_PRIVATE void poolc_keep_flags(poolc_pool *pool, uint32_t prefab_flags);

/// Between the first and the last of these, an acquire is POOLC_BUSY, so hooks cannot refill the
/// pool. poolc_clear ends every life with POOLC_CLEARED.
POOLC_PRIVATE void poolc_begin_clear(poolc_pool *pool);
POOLC_PRIVATE void poolc_clear(poolc_pool *pool);
POOLC_PRIVATE void poolc_end_clear(poolc_pool *pool);

/// Moves the clock by `step` nanoseconds. False if that would pass its end.
POOLC_PRIVATE bool poolc_begin_advance(poolc_manager *manager, uint64_t step);

/// Runs the timers that are due.
POOLC_PRIVATE void poolc_finish_advance(poolc_manager *manager);

/// Spares the lives of these guards, as if the game were using them. NULL spares none.
static inline void poolc_spare(poolc_manager *manager, struct poolc_impl_emplace *guards) {
    ((struct poolc_impl_manager *)(void *)manager)->guards[POOLC_IMPL_EMPLACES] =
        guards ? &guards->guard : NULL;
}

#endif
