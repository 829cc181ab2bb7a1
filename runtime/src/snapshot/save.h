// What saving and restoring share.
#ifndef POOLC_SAVE_H
#define POOLC_SAVE_H

#include "pool/pool.h"

static inline bool saves_lives(const poolc_pool *pool) {
    return (pool->prefab.flags & POOLC_SAVE_LIVES) != 0;
}

/// Fails from a hook, and if a prefab has hooks but does not say how it is saved.
POOLC_PRIVATE bool poolc_check_can_snapshot(const poolc_manager *manager, poolc_error *error);

#endif
