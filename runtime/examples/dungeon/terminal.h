// Shows the dungeon as text and reads its keys.
#ifndef DUNGEON_TERMINAL_H
#define DUNGEON_TERMINAL_H

#include "game.h"

/// The KEY_ bit for one of "wasd" in either case, or 0.
unsigned key_of(int letter);

void print_game(const Game *game, bool colour);

/// Plays until the player quits or starves. False, having done nothing, without a terminal.
bool play_in_terminal(Game *game);

#endif
