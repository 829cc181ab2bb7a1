#include "managers.h"

#include "shooter_pools.h"

// Each life starts as a copy of `initial`, so the shooter needs no hooks. Without hooks, a
// snapshot simply holds the instances' bytes.
#define PREFAB(prefab_id, T, ...)                                                                  \
    {                                                                                              \
        .id = (prefab_id), POOLC_TYPE(T), .initial = &(const T) {                                  \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }
#define BODY(its_kind, its_radius) .body = {.kind = (its_kind), .radius = (its_radius)}

static const poolc_prefab prefabs[] = {
    PREFAB("enemies/large", Enemy, BODY(ENEMY_L, 44), .health = 70, .score = 500, .reload = 1.1f),
    PREFAB("enemies/medium", Enemy, BODY(ENEMY_M, 24), .health = 8, .score = 150, .reload = 1.3f),
    PREFAB("enemies/small", Enemy, BODY(ENEMY_S, 16), .health = 1, .score = 50),
    PREFAB("items/coin", Item, BODY(ITEM_COIN, 22), .score = 100),
    PREFAB("items/power", Item, BODY(ITEM_POWER, 22), .score = 50, .power = 1),
    PREFAB("items/boom", Item, BODY(ITEM_BOOM, 22), .score = 50, .bombs = 1),
    PREFAB("bullets/player_a", Bullet, BODY(BULLET_PLAYER_A, 5), .damage = 1),
    PREFAB("bullets/player_b", Bullet, BODY(BULLET_PLAYER_B, 8), .damage = 2),
    PREFAB("bullets/enemy_a", Bullet, BODY(BULLET_ENEMY_A, 5), .damage = 1),
    PREFAB("bullets/enemy_b", Bullet, BODY(BULLET_ENEMY_B, 6), .damage = 1),
    PREFAB("effects/spark", Effect, BODY(SPARK, 3)),
    PREFAB("effects/scorch", Effect, BODY(SCORCH, 0)),
};

void managers_find_pools(Managers *managers) {
    poolc_manager *pools = managers->pools;
    managers->pool[ENEMY_L] = POOLC_FIND(pools, POOL_EnemyL, Enemy);
    managers->pool[ENEMY_M] = POOLC_FIND(pools, POOL_EnemyM, Enemy);
    managers->pool[ENEMY_S] = POOLC_FIND(pools, POOL_EnemyS, Enemy);
    managers->pool[ITEM_COIN] = POOLC_FIND(pools, POOL_ItemCoin, Item);
    managers->pool[ITEM_POWER] = POOLC_FIND(pools, POOL_ItemPower, Item);
    managers->pool[ITEM_BOOM] = POOLC_FIND(pools, POOL_ItemBoom, Item);
    managers->pool[BULLET_PLAYER_A] = POOLC_FIND(pools, POOL_BulletPlayerA, Bullet);
    managers->pool[BULLET_PLAYER_B] = POOLC_FIND(pools, POOL_BulletPlayerB, Bullet);
    managers->pool[BULLET_ENEMY_A] = POOLC_FIND(pools, POOL_BulletEnemyA, Bullet);
    managers->pool[BULLET_ENEMY_B] = POOLC_FIND(pools, POOL_BulletEnemyB, Bullet);
    managers->pool[SPARK] = POOLC_FIND(pools, POOL_Spark, Effect);
    managers->pool[SCORCH] = POOLC_FIND(pools, POOL_Scorch, Effect);
}

bool managers_open(Managers *managers, const char *blob_path, poolc_options options,
                   poolc_error *error) {
    options.prefabs = prefabs;
    options.prefab_count = sizeof prefabs / sizeof *prefabs;
    options.handle_seed = 1; // So that a frame that is played again gives the same handles.
    *managers = (Managers){0};
    managers->pools =
        blob_path ? poolc_load_file(blob_path, &options, error)
                  : poolc_load(shooter_pools_blob, shooter_pools_blob_size, &options, error);
    managers_find_pools(managers);
    return managers->pools != NULL;
}

void managers_close(Managers *managers) {
    poolc_unload(managers->pools);
    *managers = (Managers){0};
}
