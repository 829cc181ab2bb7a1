// The shooter's rules. They know nothing of pixels or keyboards.
#ifndef SHOOTER_GAME_H
#define SHOOTER_GAME_H

#include "common/random.h"
#include "managers.h"

enum { FIELD_WIDTH = 560, FIELD_HEIGHT = 640, GROUND_SPEED = 40 };
enum { PLAYER_SPEED = 300, START_LIVES = 3, MAX_POWER = 3, MAX_BOMBS = 3 };

#define SHOT_DELAY 0.14f

typedef struct {
    Body body;
    int lives; ///< The game is over at 0.
    int score, power, bombs;
    float cooldown, shield, blast; ///< Seconds left until the next shot, of safety, of a bomb.
} Player;

typedef struct {
    Managers *managers;
    Random random;
    Random effects; ///< Apart, so that the size of an effect's pool never changes the play.
    Player player;
    float time, dt;
    float next_wave;
    int wave, best_score;
} Game;

/// Subscribes to the input, so the game must not move afterwards.
void game_start(Game *game, Managers *managers, uint64_t seed);

/// One frame of `dt` seconds with these keys down.
void game_update(Game *game, unsigned keys, float dt);

/// An instance from the pool of that kind, or NULL when the pool refuses.
void *game_spawn(Game *game, Kind kind, Vector position, Vector velocity);

/// Updates the pools of the kinds from `first` to `last`.
void game_update_each(Game *game, Kind first, Kind last, poolc_visit *visit, void *user);

/// Sends in the next wave when it is due, and lets armed enemies shoot.
void enemies_update(Game *game);

/// The keys that a passable player would hold now.
unsigned autopilot(const Game *game);

#endif
