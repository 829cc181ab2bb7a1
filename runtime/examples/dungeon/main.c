// A turn-based dungeon whose every level is laid from the same pooled tiles.
#include "common/console.h"
#include "terminal.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

int main(int argc, char **argv) {
    (void)argc;
    BoardSettings board = default_board;
    const char *keys = NULL;
    int seed = -1, level = 1;
    const Option options[] = {
        {"--seed", "N", "which boards to play", .number = &seed, 0, INT_MAX},
        {"--level", "N", "the level to start on", .number = &level, 1, 1000000},
        {"--columns", "N", "the board's width", .number = &board.columns, MIN_SIDE, MAX_SIDE},
        {"--rows", "N", "the board's height", .number = &board.rows, MIN_SIDE, MAX_SIDE},
        {"--keys", "WASD", "play these moves, print the board and stop", .text = &keys},
        {0},
    };
    parse_options("dungeon", options, argv);
    if (keys && keys[strspn(keys, "wasdWASD")]) {
        complain("dungeon: --keys takes only the letters w, a, s and d, not '%s'", keys);
        return EXIT_USAGE;
    }
    if (seed < 0) {
        seed = keys ? 1 : (int)(time(NULL) % INT_MAX);
    }

    Managers managers;
    poolc_error error;
    if (!managers_open(&managers, &error)) {
        complain("dungeon: %s", error.message);
        return EXIT_FAILURE;
    }
    Game game;
    game_start(&game, &managers, board, (uint64_t)seed, level);
    for (const char *key = keys; key && *key; key++) {
        input_update(&managers.input, key_of(*key));
    }
    bool in_terminal = !keys && play_in_terminal(&game);
    print_game(&game, in_terminal);
    managers_close(&managers);
    return EXIT_SUCCESS;
}
