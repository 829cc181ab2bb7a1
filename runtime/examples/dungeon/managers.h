// The dungeon's input and pools, and the tiles that the pools hold.
#ifndef DUNGEON_MANAGERS_H
#define DUNGEON_MANAGERS_H

#include "common/input.h"

#include <poolc/poolc.h>

typedef enum { FLOOR, OUTER_WALL, WALL, FOOD, ENEMY, EXIT } Kind;

typedef struct {
    const char *prefab;
    const char *glyph; ///< Two columns, so that a cell looks square.
    Kind kind;
    int food; ///< What eating it gives, or what its bite takes.
} Variant;

/// Acquire one with the cell to stand in as the argument: `poolc_acquire_with(pool, 0, &cell)`.
/// The hooks keep that cell pointing at the tile for exactly as long as it lives.
typedef struct Tile {
    const Variant *variant;
    struct Tile **cell;
    poolc_handle handle;
    int lives;      ///< How often this instance was acquired. It outlasts a release.
    int last_moved; ///< The turn on which an enemy last acted.
} Tile;

typedef struct {
    Input input;
    poolc_manager *pools;
} Managers;

bool managers_open(Managers *managers, poolc_error *error);

/// Close before the cells go away: unloading releases the tiles that stand in them.
void managers_close(Managers *managers);

#endif
