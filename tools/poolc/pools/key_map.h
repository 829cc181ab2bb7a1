// Sorts the fields of a YAML map by a table of keys, and explains the unknown and repeated ones.
#ifndef POOLC_POOLS_KEY_MAP_H
#define POOLC_POOLS_KEY_MAP_H

#include "base/name_map.h"
#include "pools/keys.h"
#include "syntax/fields.h"

typedef struct {
    field fields[POOL_KEY_COUNT];
    unsigned present; ///< A bit for each of `fields` that is set.
    /// A key was not understood. It may be the one that seems to be missing, or the value that
    /// seems to be empty, so neither is reported.
    bool doubtful;
} key_map;

/// With `document_keys`, those that start with `x-` are free. Fields with no value are reported
/// and left out, which also makes the map doubtful.
void read_key_map(diagnostics *found, yaml_value map, const key_spec *keys, int count,
                  key_map *out);

/// For maps whose keys are the author's own: true if this field is the first with its key.
/// A repeat is reported. `seen` points into `memory` and into the tree.
bool is_first_field(diagnostics *found, name_map *seen, arena *memory, const field *next);

/// Reports that a value should be `wanted` instead, unless it has been reported already.
void report_shape(diagnostics *found, yaml_value value, const char *wanted);

#endif
