// From a slot's id in the recording to the same life in the replay. The recording reuses ids, so
// this grows with its most instances at once, not with its length.
#ifndef POOLC_TUNE_LIFE_MAP_H
#define POOLC_TUNE_LIFE_MAP_H

#include "base/memory.h"

#include <poolc/poolc.h>
#include <stdlib.h>

typedef struct {
    uint32_t id; ///< 0: a free cell.
    uint32_t pool;
    poolc_handle handle;
} replayed_life;

typedef struct {
    replayed_life *cells;
    unsigned bits;
    size_t count;
} life_map;

static inline life_map life_map_create(unsigned bits) {
    return (life_map){allocated(calloc((size_t)1 << bits, sizeof(replayed_life))), bits, 0};
}

/// The id's cell, or the free one where it would go.
static inline replayed_life *life_map_find(const life_map *map, uint32_t id) {
    size_t at = (size_t)(id * UINT64_C(0x9E3779B97F4A7C15) >> (64 - map->bits));
    while (map->cells[at].id != id && map->cells[at].id != 0) {
        at = (at + 1) & (((size_t)1 << map->bits) - 1);
    }
    return &map->cells[at];
}

static inline replayed_life *life_map_add(life_map *map, uint32_t id) {
    // At most a quarter full: each collision is a mispredicted branch in the replay.
    if (map->count >> (map->bits - 2)) {
        life_map larger = life_map_create(map->bits + 1);
        for (size_t i = 0; i < (size_t)1 << map->bits; i++) {
            if (map->cells[i].id) {
                *life_map_find(&larger, map->cells[i].id) = map->cells[i];
            }
        }
        larger.count = map->count;
        free(map->cells);
        *map = larger;
    }
    replayed_life *cell = life_map_find(map, id);
    map->count += cell->id == 0;
    cell->id = id;
    return cell;
}

#endif
