// Prefab ids, what the game's code says about each, and whether a pool file honours it.
#ifndef POOLC_PREFABS_H
#define POOLC_PREFABS_H

#include "load/catalog.h"

// A prefab as the game bound it, with copies of its strings and of `initial`. It lasts until the
// unload or a rebind.
typedef struct bound_prefab {
    poolc_prefab prefab;
    instance_layout layout;
} bound_prefab;

POOLC_PRIVATE bool poolc_check_options(const poolc_options *options, poolc_error *error);

/// Checks and copies the options' table of prefabs.
POOLC_PRIVATE bool poolc_bind_table(poolc_manager *manager, const poolc_options *options,
                                    poolc_error *error);

/// NULL if the id is not bound.
POOLC_PRIVATE const bound_prefab *poolc_find_prefab(const poolc_manager *manager, const char *id);

/// Puts each pool's prefab in its plan, and asks the resolver for any that is missing. It fails if
/// a plan changes a pool's type, or breaks POOLC_NEVER_EVICT or POOLC_NEVER_REFUSE. In new code, a
/// C++ type is known only by its name.
POOLC_PRIVATE bool poolc_bind_plans(poolc_manager *manager, const catalog *in, bool is_new_code,
                                    poolc_error *error);

/// Gives a pool the prefab in its plan, or none. The first one fixes its type.
POOLC_PRIVATE void poolc_take_prefab(poolc_pool *pool);

/// Tells a trace of the flags that a pool's prefabs have given it.
POOLC_PRIVATE void poolc_record_flags(const poolc_pool *pool);

static inline const char *type_name(const poolc_prefab *prefab) {
    return prefab->type ? prefab->type : "(no type)";
}

/// True if a reload has to end the pool's lives and destroy its instances.
static inline bool must_clear(const poolc_pool *pool) {
    const poolc_definition *next = &pool->plan.definition;
    return pool->storage.occupied > 0 &&
           (next->max_count == 0 || strcmp(pool->prefab.id, next->prefab) != 0);
}

#endif
