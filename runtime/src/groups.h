// Groups, and clearing pools alone or together.
#ifndef POOLC_GROUPS_H
#define POOLC_GROUPS_H

#include "catalog.h"

/// Fills in the catalog's groups and each declared pool's `definition.groups`.
void poolc_index_groups(catalog *to, const blob_view *view);

// Between these two, an acquire gives POOLC_BUSY, so hooks cannot refill what is being cleared.
static inline void begin_clear(poolc_pool *pool) {
    pool->clears++;
    pool->core.detours += DETOUR;
}

static inline void end_clear(poolc_pool *pool) {
    pool->clears--;
    pool->core.detours -= DETOUR;
}

/// Releases every live instance with POOLC_CLEARED.
void poolc_clear(poolc_pool *pool);

#endif
