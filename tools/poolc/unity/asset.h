// Finds the lists in a Unity text asset.
#ifndef POOLC_UNITY_ASSET_H
#define POOLC_UNITY_ASSET_H

#include "syntax/tree.h"

typedef struct {
    /// Every list that has a key, at any depth, in the scripts.
    void (*list)(void *user, const node *key, const node *list);
    /// Every field that a prefab variant or instance overrides. `base` refers to the prefab that
    /// has the field, and may be NULL.
    void (*override)(void *user, const node *path, const node *base);
    void *user;
} unity_visitor;

/// Reads the diagnostics' one source. False, with an error, if that could not be read.
bool visit_unity_asset(diagnostics *found, unity_visitor visitor);

/// The value of `key`, or NULL if `map` is NULL, is not a map, or lacks it.
const node *unity_field(const node *map, const char *key);

#endif
