// What saving and the stages of a restore share.
#ifndef POOLC_STAGES_H
#define POOLC_STAGES_H

#include "load/prefabs.h"

static inline bool saves_lives(const poolc_pool *pool) {
    return (pool->prefab.flags & POOLC_SAVE_LIVES) != 0;
}

/// Fails from a hook, and if a prefab has hooks but does not say how it is saved.
POOLC_PRIVATE bool poolc_check_can_snapshot(const poolc_manager *manager, poolc_error *error);

// ---- limits.c ----

/// A hash of the settings that decide how many instances the pools may hold. If it is the same at a
/// restore, the lives are taken exactly as they are.
POOLC_PRIVATE uint64_t poolc_hash_limits(const poolc_manager *manager);

/// Marks as dropped the saved lives that a reload would evict.
POOLC_PRIVATE void poolc_drop_surplus_lives(const poolc_manager *manager);

/// Marks as dropped the saved idle instances for which a pool has no room beside its lives.
POOLC_PRIVATE void poolc_drop_surplus_idle(const poolc_pool *pool);

// ---- migration.c ----

/// Decides whether a pool's saved bytes can be taken as they are, or must be migrated. It fails if
/// there are lives for which neither will do.
POOLC_PRIVATE bool poolc_check_saved_bytes(poolc_pool *pool, poolc_error *error);

/// If the bytes must be migrated, puts the results in new memory and points the record at that. The
/// record's slots must have been checked and marked.
POOLC_PRIVATE bool poolc_migrate(poolc_pool *pool, poolc_error *error);

POOLC_PRIVATE void poolc_free_migrated(poolc_pool *pool);

#endif
