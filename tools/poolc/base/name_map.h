// A hash table from names to pointers, which keeps their order. It borrows the names.
#ifndef POOLC_BASE_NAME_MAP_H
#define POOLC_BASE_NAME_MAP_H

#include "base/text.h"

#define uthash_malloc(size) resize_memory(NULL, size)
#define uthash_free(block, size) free_memory(block)
#include <uthash.h>

typedef struct {
    const char *name;
    void *value;
    UT_hash_handle hh; ///< `hh.next` is the slot that was added next, or NULL.
} name_slot;

/// Zero is empty.
typedef struct {
    name_slot *first;
} name_map;

static inline size_t name_map_count(const name_map *map) {
    return HASH_COUNT(map->first);
}

/// The name's slot, which is added with a NULL value if need be.
name_slot *name_map_add(name_map *map, const char *name);

/// The name's value, or NULL.
void *name_map_get(const name_map *map, const char *name);

/// did_you_mean with the name that is nearest to `typed`. It looks at every name.
const char *suggest_name(const name_map *map, const char *typed, const char *otherwise);

/// Empties a map that a loop fills again and again.
void name_map_clear(name_map *map);

#endif
