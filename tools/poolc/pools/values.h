// One YAML value to the setting of one key.
#ifndef POOLC_POOLS_VALUES_H
#define POOLC_POOLS_VALUES_H

#include "base/name_map.h"
#include "pools/keys.h"
#include "syntax/fields.h"

typedef struct {
    diagnostics *found;
    arena *memory;   ///< Settings point into this.
    name_map groups; ///< Holds each group's name once.
    /// Neighbouring pools with equal groups share the list, which saves the blob writer sorting it.
    const char *const *last_list;
    size_t last_list_size;
} value_reader;

/// False, with an error, if the key does not take this value.
bool read_setting(value_reader *reader, const key_spec *key, yaml_value value, setting *out);

/// True if `text` may be a name, a prefab or a group, whatever its length. Otherwise sets `why`.
bool is_clean_text(span text, phrase *why);

/// True if read_setting would take this text only in quotes.
bool needs_quotes(span text);

#endif
