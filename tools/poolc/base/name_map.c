#include "base/name_map.h"

name_slot *name_map_add(name_map *map, const char *name) {
    name_slot *slot;
    HASH_FIND_STR(map->first, name, slot);
    if (!slot) {
        slot = new_memory(sizeof *slot);
        slot->name = name;
        HASH_ADD_KEYPTR(hh, map->first, name, (unsigned)strlen(name), slot);
    }
    return slot;
}

void *name_map_get(const name_map *map, const char *name) {
    name_slot *slot;
    HASH_FIND_STR(map->first, name, slot);
    return slot ? slot->value : NULL;
}

const char *suggest_name(const name_map *map, const char *typed, const char *otherwise) {
    suggestion nearest = {.typed = typed};
    for (const name_slot *slot = map->first; slot; slot = slot->hh.next) {
        suggestion_offer(&nearest, slot->name);
    }
    return did_you_mean(nearest.best, otherwise);
}

void name_map_clear(name_map *map) {
    HASH_CLEAR(hh, map->first);
}
