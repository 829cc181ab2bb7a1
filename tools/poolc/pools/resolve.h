// Checks pools against each other, applies a profile, and gives the definitions.
#ifndef POOLC_POOLS_RESOLVE_H
#define POOLC_POOLS_RESOLVE_H

#include "pools/compile.h"
#include "pools/project.h"

/// `prefabs` holds the known ids, or is NULL. `out` is filled only if there has been no error.
void resolve_pools(project *all, compile_options options, const name_map *prefabs, pool_set *out);

#endif
