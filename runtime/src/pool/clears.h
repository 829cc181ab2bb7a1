// Ending all of a pool's lives, and destroying many idle instances at once.
#ifndef POOLC_CLEARS_H
#define POOLC_CLEARS_H

#include "pool/pool.h"
#include "pool/replay.h"

/// Clears pools as one, so that the hooks of each cannot refill another.
POOLC_PRIVATE poolc_result poolc_clear_together(poolc_pool *const *pools, uint32_t count);

/// Destroys idle instances until the pool is down to `kept` instances, or to `kept_idle` idle ones.
/// Returns how many it destroyed.
POOLC_PRIVATE size_t poolc_destroy_idle(poolc_pool *pool, uint32_t kept, size_t kept_idle);

#endif
