// Finds the lists in a Unity text asset.
#ifndef POOLC_UNITY_ASSET_H
#define POOLC_UNITY_ASSET_H

#include "syntax/tree.h"

typedef void list_visitor(void *user, const node *key, const node *list);

/// Visits every list that has a key, at any depth, in the scripts of the diagnostics' one source.
/// False, with an error, if that could not be read.
bool visit_unity_lists(diagnostics *found, list_visitor *visit, void *user);

/// The value of `key`, or NULL if `map` is not a map or lacks it.
const node *unity_field(const node *map, const char *key);

#endif
