#include "base/name_map.h"

#include "base/memory.h"
#include "base/words.h"

#include <stdlib.h>
#include <string.h>

// The name's slot, or the unused one where it belongs. The table is never full.
static name_slot *probe(const name_map *map, poolc_key key, const char *name) {
    for (size_t i = (size_t)(key ^ key >> 32);; i++) {
        name_slot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->name || (slot->key == key && (map->by_key || strcmp(slot->name, name) == 0))) {
            return slot;
        }
    }
}

static void grow(name_map *map) {
    name_map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 16;
    map->slots = allocated(calloc(map->capacity, sizeof *map->slots));
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].name) {
            *probe(map, old.slots[i].key, old.slots[i].name) = old.slots[i];
        }
    }
    free(old.slots);
}

name_slot *name_map_add(name_map *map, const char *name) {
    if (map->count >= map->capacity / 4 * 3) {
        grow(map);
    }
    poolc_key key = poolc_key_of(name);
    name_slot *slot = probe(map, key, name);
    if (!slot->name) {
        *slot = (name_slot){key, name, NULL};
        map->count++;
    }
    return slot;
}

void *name_map_get(const name_map *map, const char *name) {
    const name_slot *slot = map->count ? probe(map, poolc_key_of(name), name) : NULL;
    return slot && slot->name && strcmp(slot->name, name) == 0 ? slot->value : NULL;
}

const char *name_map_nearest(const name_map *map, const char *name) {
    suggestion nearest = {.typed = name};
    for (size_t i = 0; i < map->capacity; i++) {
        suggestion_offer(&nearest, map->slots[i].name);
    }
    return nearest.best;
}

void name_map_free(name_map *map) {
    free(map->slots);
    *map = (name_map){0};
}
