// One YAML value to the setting of one key.
#ifndef POOLC_POOLS_VALUES_H
#define POOLC_POOLS_VALUES_H

#include "pools/keys.h"
#include "syntax/tree.h"

typedef struct {
    const node *written; ///< NULL if the key is not given.
    setting value;       ///< Set if it is valid.
    bool valid;
    bool aliased, defaulted; ///< It is written at an anchor, or in the defaults.
} entry_key;

/// It is not valid, with an error, if the key does not take this value.
entry_key read_key(diagnostics *found, const key_spec *key, yaml_value value);

/// NULL if `text` may be a name, a prefab or a group, whatever its length.
const char *why_unclean(span text);

#endif
