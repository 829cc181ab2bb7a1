// Creating each pool's `prewarm` instances, at once or a few at a time.
#ifndef POOLC_PREWARM_H
#define POOLC_PREWARM_H

#include "base/platform.h"

/// Works out how many instances each pool is short of its prewarm.
POOLC_PRIVATE void poolc_plan_prewarm(poolc_manager *manager);

/// Creates those instances, unless the game has deferred that. With `error`, it stops at the first
/// create that fails. Without, it logs the failure and goes on to the next pool.
POOLC_PRIVATE bool poolc_prewarm_unless_deferred(poolc_manager *manager, poolc_error *error);

#endif
