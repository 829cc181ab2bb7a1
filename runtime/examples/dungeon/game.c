#include "game.h"

#include <stdlib.h>

static void enter_level(Game *game, int level) {
    game->level = level;
    game->x = game->y = 1;
    game->turn = 0;
    board_lay(&game->board, game->managers->pools, &game->random, level);
}

static bool is_a(const Tile *tile, Kind kind) {
    return tile && tile->variant->kind == kind;
}

static bool move_enemy(Board *board, Tile *enemy, int x, int y) {
    Tile **cell = &board->things[x][y];
    if (*cell) {
        return false;
    }
    *enemy->cell = NULL;
    enemy->cell = cell;
    *cell = enemy;
    return true;
}

static void chase_player(Game *game, Tile *enemy, int x, int y) {
    int dx = game->x - x, dy = game->y - y;
    if (abs(dx) + abs(dy) == 1) {
        game->food -= enemy->variant->food;
        game->news = "An enemy takes some of your food.";
    } else if (!move_enemy(&game->board, enemy, x + (dx > 0) - (dx < 0), y)) {
        move_enemy(&game->board, enemy, x, y + (dy > 0) - (dy < 0));
    }
}

static void run_enemies(Game *game) {
    for (int x = 1; x <= game->board.settings.columns; x++) {
        for (int y = 1; y <= game->board.settings.rows; y++) {
            Tile *tile = game->board.things[x][y];
            if (is_a(tile, ENEMY) && tile->last_moved != game->turn) {
                tile->last_moved = game->turn;
                chase_player(game, tile, x, y);
            }
        }
    }
}

static void take_turn(void *user, Keys keys) {
    Game *game = user;
    int dx = input_axis(keys, KEY_LEFT, KEY_RIGHT);
    int dy = dx ? 0 : input_axis(keys, KEY_DOWN, KEY_UP);
    if (!dx && !dy) {
        return;
    }
    int x = game->x + dx, y = game->y + dy;
    int columns = game->board.settings.columns, rows = game->board.settings.rows;
    const Tile *ahead = game->board.things[x][y];
    if (x < 1 || x > columns || y < 1 || y > rows || is_a(ahead, WALL)) {
        game->news = "A wall is in the way.";
        return;
    }

    // Pushing against an enemy takes a turn too, or a cornered player could never lose.
    game->food--;
    game->turn++;
    game->news = "An enemy is in the way.";
    if (!is_a(ahead, ENEMY)) {
        game->x = x;
        game->y = y;
        game->news = "";
    }
    if (is_a(ahead, FOOD)) {
        game->food += ahead->variant->food;
        game->news = "You eat.";
        poolc_release(game->managers->pools, ahead->handle);
    }
    if (game->food > 0 && game->x == columns && game->y == rows) {
        enter_level(game, game->level + 1);
        game->news = "You go down a level.";
    } else if (game->turn % 2 == 0) { // At half the player's pace, enemies can be outrun.
        run_enemies(game);
    }
    if (game->food <= 0) {
        game->food = 0;
        game->news = "You have starved. Game over.";
        input_unsubscribe(&game->managers->input, take_turn, game);
    }
}

void game_start(Game *game, Managers *managers, BoardSettings settings, uint64_t seed, int level) {
    *game = (Game){.managers = managers,
                   .random = {seed},
                   .board.settings = settings,
                   .food = START_FOOD,
                   .news = "Reach the exit at the top right."};
    enter_level(game, level);
    input_subscribe(&managers->input, take_turn, game);
}
