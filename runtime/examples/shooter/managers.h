// The shooter's input and pools, and the types that the pools hold.
#ifndef SHOOTER_MANAGERS_H
#define SHOOTER_MANAGERS_H

#include "common/input.h"

#include <poolc/poolc.h>

/// One for each prefab and for the pool that usually holds it, and then the player.
typedef enum {
    ENEMY_L,
    ENEMY_M,
    ENEMY_S,
    ITEM_COIN,
    ITEM_POWER,
    ITEM_BOOM,
    BULLET_PLAYER_A,
    BULLET_PLAYER_B,
    BULLET_ENEMY_A,
    BULLET_ENEMY_B,
    SPARK,
    SCORCH,
    PLAYER
} Kind;

enum { POOL_COUNT = PLAYER };

/// In pixels, or pixels a second. Y grows downward.
typedef struct {
    float x, y;
} Vector;

/// Every pooled type starts with a Body, so any instance can be moved and drawn as one.
typedef struct {
    Kind kind;
    float radius;
    Vector position, velocity;
} Body;

typedef struct {
    Body body;
    int health, score;
    float reload, cooldown; ///< Seconds between volleys (0: unarmed), and until the next.
    float flinch;           ///< Seconds left of showing a hit.
} Enemy;

typedef struct {
    Body body;
    int score, power, bombs;
} Item;

typedef struct {
    Body body;
    int damage;
} Bullet;

typedef struct {
    Body body;
    Kind source; ///< What it came from, which gives it its colour.
    float born;  ///< The game's time then.
} Effect;

typedef struct {
    Input input;
    poolc_manager *pools;
    poolc_pool *pool[POOL_COUNT]; ///< NULL where the pool file has none, which poolc accepts.
} Managers;

/// Loads a blob file, or with NULL the blob that was built in. Adds the prefabs to `options`.
bool managers_open(Managers *managers, const char *blob_path, poolc_options options,
                   poolc_error *error);

/// Pool pointers survive a reload, but it may bring a pool that was missing until now.
void managers_find_pools(Managers *managers);

void managers_close(Managers *managers);

#endif
