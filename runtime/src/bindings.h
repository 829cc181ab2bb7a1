// Prefab ids, and what the game's code says about each.
#ifndef POOLC_BINDINGS_H
#define POOLC_BINDINGS_H

#include "state.h"

/// Checks and copies the options' table of prefabs.
bool poolc_bind_table(poolc_manager *manager, const poolc_options *options, poolc_error *error);

/// The binding for a pool's prefab, from the table or else the resolver. A disabled pool needs
/// none, so it is never resolved and `*out` may be NULL.
bool poolc_bind_pool(poolc_manager *manager, const poolc_definition *pool, const binding **out,
                     poolc_error *error);

/// Fails if the game could hold a pointer to `pool` as a type other than that of `to`.
bool poolc_check_same_type(const poolc_pool *pool, const binding *to, poolc_error *error);

/// Frees the newest bindings until `kept` are left.
void poolc_unbind(poolc_manager *manager, size_t kept);

static inline const char *type_name(const binding *bound) {
    return bound->prefab.type ? bound->prefab.type : "(no type)";
}

#endif
