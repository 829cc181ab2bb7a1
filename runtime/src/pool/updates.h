// The lists that updates go through. poolc_inline.h has the loop itself.
#ifndef POOLC_UPDATES_H
#define POOLC_UPDATES_H

#include "pool/pool.h"

/// The next age, for a life of this pool that is touched or unpinned. Running updates keep that
/// life where it is.
POOLC_PRIVATE uint64_t poolc_age_for_touch(poolc_pool *pool);

/// Makes the next update list every life anew.
static inline void forget_lives(life_list *list) {
    list->end = list->lives;
    list->listed_age = list->ordered_age = 0;
    list->changes = OUT_OF_DATE;
    list->is_short = false;
}

/// The same, and frees the list's memory.
POOLC_PRIVATE void poolc_free_list(const poolc_options *options, life_list *list);

/// Frees the lists of a pool and of its groups, if it has lost most of the instances that they
/// have room for and no update is running.
POOLC_PRIVATE void poolc_shrink_lists(poolc_pool *pool);

#endif
