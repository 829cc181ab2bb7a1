// The dungeon's rules. One input update with a direction held is one turn.
#ifndef DUNGEON_GAME_H
#define DUNGEON_GAME_H

#include "board.h"

enum { START_FOOD = 100 };

typedef struct {
    Managers *managers;
    Random random;
    Board board;
    int level, turn;
    int x, y;
    int food; ///< The game is over at 0.
    const char *news;
} Game;

/// Lays the first board and subscribes to the input. Once for each Managers.
void game_start(Game *game, Managers *managers, BoardSettings settings, uint64_t seed, int level);

#endif
