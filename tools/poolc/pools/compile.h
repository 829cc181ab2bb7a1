// Pool files in memory to checked definitions, with no I/O.
#ifndef POOLC_POOLS_COMPILE_H
#define POOLC_POOLS_COMPILE_H

#include "base/diagnostics.h"
#include "base/name_map.h"
#include "format/blob.h"

typedef struct {
    const char *profile;  ///< Optional: the profile to apply.
    bool every_profile;   ///< If there is none to apply, check them all.
    bool has_prefab_list; ///< The source after the pool files has the known prefab ids, one a line.
    bool macro_names;     ///< Check that no two pools have one name in a C header.
} compile_options;

typedef struct {
    poolc_definition *pools; ///< In the order declared. The `groups` of each end in a NULL.
    size_t count;
    poolc_definition *groups; ///< The listed ones. They have only the keys of a group.
    size_t group_count;
    uint32_t format_version; ///< Of the blob that it was read from, if any.
} pool_set;

/// Compiles the first `count` sources of `found`, which are 1 to MOST_SOURCES. False, with `out`
/// empty, if there were errors.
bool compile_pools(diagnostics *found, size_t count, compile_options options, pool_set *out);

/// Each group that a pool is in, in the order in which they first appear. A value is the group's
/// definition, or NULL if it is not listed.
name_map groups_of(const pool_set *set);

#endif
