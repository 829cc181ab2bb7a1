// Changing numbers in pool files, and nothing else. It does no I/O.
#ifndef POOLC_POOLS_RESIZE_H
#define POOLC_POOLS_RESIZE_H

#include "base/diagnostics.h"
#include "pools/keys.h"

/// New numbers for one pool or listed group.
typedef struct {
    section list;
    const char *name;
    uint32_t from[KEY_COUNT], to[KEY_COUNT]; ///< By key. A `to` of 0 changes nothing.
} resize;

/// Edits the first `count` sources of `found`, or with `profile` that profile in them. A prewarm
/// that would not fit is lowered, and added to its resize. `out` has a buffer for each source,
/// which stays empty if that is unchanged. False, with errors, unless the result compiles to what
/// was asked.
bool resize_pools(diagnostics *found, size_t count, const char *profile, resize *resizes,
                  size_t resize_count, buffer *out);

#endif
