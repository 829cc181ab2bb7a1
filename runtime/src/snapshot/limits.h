// Fitting a snapshot to the present limits, which may be lower than those that it was saved under.
#ifndef POOLC_LIMITS_H
#define POOLC_LIMITS_H

#include "load/catalog.h"

/// A hash of the settings that decide how many instances the pools may hold. If it is the same at a
/// restore, the lives are taken exactly as they are.
POOLC_PRIVATE uint64_t poolc_hash_limits(const poolc_manager *manager);

/// Marks as dropped the saved lives that a reload would evict.
POOLC_PRIVATE void poolc_drop_surplus_lives(const poolc_manager *manager);

/// Marks as dropped the saved idle instances for which a pool has no room beside its lives.
POOLC_PRIVATE void poolc_drop_surplus_idle(const poolc_pool *pool);

#endif
