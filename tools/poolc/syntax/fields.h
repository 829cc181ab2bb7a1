// Walking YAML values as their author means them: through aliases and `<<` merges.
#ifndef POOLC_SYNTAX_FIELDS_H
#define POOLC_SYNTAX_FIELDS_H

#include "syntax/tree.h"

/// A node that is not an alias, and the first alias on the way to it, if any.
typedef struct {
    const node *node, *alias;
} yaml_value;

/// `alias` is that of the value which holds `child`.
static inline yaml_value follow(const node *child, const node *alias) {
    return child->kind == NODE_ALIAS ? (yaml_value){child->target, alias ? alias : child}
                                     : (yaml_value){child, alias};
}

static inline site site_of(yaml_value value) {
    return value.alias ? (site){value.alias->at, value.node->at} : here(value.node->at);
}

typedef struct {
    yaml_value key, value; ///< The key has text.
    const node *map;       ///< Where it is written: the map visited, or one merged into it.
    const node *written;   ///< The key as it stands in `map`, which may be an alias.
} field;

/// Visits a map's own fields and then the merged ones, so the first of each key is the one that
/// counts. False, with an error, if some could not be read.
bool visit_fields(diagnostics *found, yaml_value map, void (*visit)(void *user, const field *),
                  void *user);

/// For two fields with one key: true if that is a mistake, and not the work of a merge.
static inline bool is_repeat(const field *first, const field *again) {
    return first->map == again->map && first->written != again->written;
}

#endif
