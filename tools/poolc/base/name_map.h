// A hash table from names to pointers, which keeps their order. It borrows the names.
#ifndef POOLC_BASE_NAME_MAP_H
#define POOLC_BASE_NAME_MAP_H

#include "base/memory.h"

#include <poolc/poolc.h>

typedef struct {
    poolc_key key;
    const char *name;
    void *value;
} name_slot;

/// Zero is empty.
typedef struct {
    name_slot *slots; ///< `count` of them, in the order added.
    uint32_t *index;  ///< Twice `capacity` cells, each 0 or a slot's number counting from 1.
    size_t count, capacity;
    bool by_key; ///< Names with one hash share a slot, as they would in the runtime.
} name_map;

/// Makes room for `count` names in all.
void name_map_reserve(name_map *map, size_t count);

/// The name's slot, which is added with a NULL value if need be. Valid until the next addition.
name_slot *name_map_add(name_map *map, const char *name);

/// The map's own copy of the name, which is also its value. It is made in `memory` if need be.
const char *name_map_intern(name_map *map, arena *memory, const char *name);

/// The name's value, or NULL.
void *name_map_get(const name_map *map, const char *name);

/// The name in the map that `name` is most likely a misspelling of, or NULL. O(count).
const char *name_map_nearest(const name_map *map, const char *name);

void name_map_free(name_map *map);

#endif
