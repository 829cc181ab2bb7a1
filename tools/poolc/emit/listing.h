// A blob read back, and its pools and groups as a table, as JSON or as a pool file.
#ifndef POOLC_EMIT_LISTING_H
#define POOLC_EMIT_LISTING_H

#include "pools/compile.h"

/// Gives NULL, or why the blob is refused. Beyond what the runtime checks, this refuses names and
/// prefabs that no pool file could hold, so that they are safe to print. `out` points into the
/// blob.
const char *decompile_blob(const void *blob, size_t size, pool_set *out);

void emit_pool_table(buffer *out, const pool_set *set);
void emit_pool_json(buffer *out, const pool_set *set);

/// A file that compiles to the same blob.
void emit_pool_file(buffer *out, const pool_set *set);

#endif
