// Creating instances ahead of play, all at once or in slices.
#ifndef POOLC_PREWARM_H
#define POOLC_PREWARM_H

#include "state.h"

/// Works out what each pool is owed, after a load or reload.
void poolc_plan_prewarm(poolc_manager *manager);

/// Creates up to `*budget` instances and counts them off. A create that fails ends its pool's
/// prewarm, and stops this call with an error.
bool poolc_try_prewarm(poolc_manager *manager, size_t *budget, poolc_error *error);

#endif
