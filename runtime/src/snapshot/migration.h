// Saved bytes that are out of date, because the game's type has changed since the save.
#ifndef POOLC_MIGRATION_H
#define POOLC_MIGRATION_H

#include "load/prefabs.h"

/// Decides whether a pool's saved bytes can be taken as they are, or must be migrated. It fails if
/// there are lives for which neither will do.
POOLC_PRIVATE bool poolc_check_saved_bytes(poolc_pool *pool, poolc_error *error);

/// If the bytes must be migrated, puts the results in new memory and points the record at that. The
/// record's slots must have been checked and marked.
POOLC_PRIVATE bool poolc_migrate(poolc_pool *pool, poolc_error *error);

POOLC_PRIVATE void poolc_free_migrated(poolc_pool *pool);

#endif
