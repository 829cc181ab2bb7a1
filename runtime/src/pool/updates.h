// Updates: visiting the lives of a pool or a group by age, while the visits begin and end others.
#ifndef POOLC_UPDATES_H
#define POOLC_UPDATES_H

#include "pool/pool.h"

/// Visits the lives of these pools, of which there is at least one. `list` is theirs alone.
POOLC_PRIVATE poolc_result poolc_run_update(poolc_pool *const *pools, uint32_t pool_count,
                                            life_list *list, unsigned flags, poolc_visit *visit,
                                            void *user);

/// The next age, for a life of this pool that is touched or unpinned. Running updates keep that
/// life where it is.
POOLC_PRIVATE uint64_t poolc_age_for_touch(poolc_pool *pool);

/// Makes the next update list every life anew.
static inline void forget_lives(life_list *list) {
    *list = (life_list){.lives = list->lives, .capacity = list->capacity};
}

static inline void free_life_list(const poolc_options *options, const life_list *list) {
    poolc_deallocate(options, list->lives, (uint64_t)list->capacity * sizeof *list->lives);
}

#endif
