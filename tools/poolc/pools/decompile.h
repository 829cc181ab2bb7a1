// A blob back to definitions.
#ifndef POOLC_POOLS_DECOMPILE_H
#define POOLC_POOLS_DECOMPILE_H

#include "pools/compile.h"

/// `out` points into the blob. Beyond what the runtime checks, this refuses names and prefabs that
/// no pool file could hold, so that they are safe to print.
bool decompile_blob(const void *blob, size_t size, pool_set *out, poolc_error *error);

#endif
