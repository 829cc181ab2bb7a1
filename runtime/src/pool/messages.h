// What a pool or a group says when it first evicts, or first fails an acquire in some way.
#ifndef POOLC_MESSAGES_H
#define POOLC_MESSAGES_H

#include "pool/pool.h"

// In these three, `full_group` is the group that had no room, or NULL if it was the pool itself.
POOLC_PRIVATE void poolc_log_eviction(poolc_pool *pool, pool_group *full_group);
POOLC_PRIVATE void poolc_log_refusal(poolc_pool *pool, pool_group *full_group, int priority);
POOLC_PRIVATE void poolc_log_above_limit(poolc_pool *pool, const pool_group *full_group);

/// For any other result of an acquire or a create.
POOLC_PRIVATE void poolc_log_failure(poolc_pool *pool, poolc_result result);

/// True, and logged, if the pool's lives cannot expire because the clock has never been advanced.
POOLC_PRIVATE bool poolc_log_missing_advance(poolc_pool *pool);

#endif
