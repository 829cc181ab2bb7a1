// Putting a blob's definitions into effect. A load is a reload of an empty manager.
#ifndef POOLC_RELOAD_H
#define POOLC_RELOAD_H

#include "load/prefabs.h"

/// Does all but prewarm. A failure changes nothing.
POOLC_PRIVATE bool poolc_apply_blob(poolc_manager *manager, const void *blob, size_t size,
                                    poolc_error *error);

/// Checks a blob for a manager that has no pools yet, and gives the bytes that poolc_apply_blob
/// would allocate beyond those that this call does.
POOLC_PRIVATE uint64_t poolc_measure_blob(poolc_manager *manager, const void *blob, size_t size,
                                          poolc_error *error);

/// Frees what a reload or a restore had reserved before it failed.
POOLC_PRIVATE void poolc_free_unneeded(poolc_manager *manager);

/// Frees the slabs that came after `kept`, or with NULL all of them.
POOLC_PRIVATE void poolc_free_slabs(poolc_manager *manager, const struct slab_batch *kept);

// ---- prewarm.c ----

/// Works out how many instances each pool is short of its prewarm.
POOLC_PRIVATE void poolc_plan_prewarm(poolc_manager *manager);

/// Creates those instances, unless the game has deferred that. With `error`, it stops at the first
/// create that fails. Without, it logs the failure and goes on to the next pool.
POOLC_PRIVATE bool poolc_prewarm_unless_deferred(poolc_manager *manager, poolc_error *error);

#endif
