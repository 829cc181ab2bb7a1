#include "base/name_map.h"

#include "base/words.h"

#include <stdlib.h>
#include <string.h>

// The name's cell, or the empty one where it belongs. The index is at most half full.
static uint32_t *probe(const name_map *map, poolc_key key, const char *name) {
    for (size_t i = (size_t)(key ^ key >> 32);; i++) {
        uint32_t *cell = &map->index[i & (2 * map->capacity - 1)];
        const name_slot *slot = *cell ? &map->slots[*cell - 1] : NULL;
        if (!slot || (slot->key == key && (map->by_key || strcmp(slot->name, name) == 0))) {
            return cell;
        }
    }
}

void name_map_reserve(name_map *map, size_t count) {
    if (count <= map->capacity) {
        return;
    }
    while (map->capacity < count) {
        map->capacity = map->capacity ? map->capacity * 2 : 8;
    }
    free(map->index);
    map->slots = allocated(realloc(map->slots, map->capacity * sizeof *map->slots));
    map->index = allocated(calloc(2 * map->capacity, sizeof *map->index));
    for (size_t i = 0; i < map->count; i++) {
        *probe(map, map->slots[i].key, map->slots[i].name) = (uint32_t)i + 1;
    }
}

name_slot *name_map_add(name_map *map, const char *name) {
    name_map_reserve(map, map->count + 1);
    poolc_key key = poolc_key_of(name);
    uint32_t *cell = probe(map, key, name);
    if (!*cell) {
        map->slots[map->count++] = (name_slot){key, name, NULL};
        *cell = (uint32_t)map->count;
    }
    return &map->slots[*cell - 1];
}

const char *name_map_intern(name_map *map, arena *memory, const char *name) {
    name_slot *slot = name_map_add(map, name);
    if (!slot->value) {
        slot->name = slot->value = arena_text(memory, name, strlen(name));
    }
    return slot->name;
}

void *name_map_get(const name_map *map, const char *name) {
    uint32_t cell = map->count ? *probe(map, poolc_key_of(name), name) : 0;
    return cell && strcmp(map->slots[cell - 1].name, name) == 0 ? map->slots[cell - 1].value : NULL;
}

const char *name_map_nearest(const name_map *map, const char *name) {
    suggestion nearest = {.typed = name};
    for (size_t i = 0; i < map->count; i++) {
        suggestion_offer(&nearest, map->slots[i].name);
    }
    return nearest.best;
}

void name_map_free(name_map *map) {
    free(map->slots);
    free(map->index);
    *map = (name_map){0};
}
