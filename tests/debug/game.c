// A game for test_gdb.py to stop in.
#include "debug_pools.h"

#include <poolc/poolc.h>

typedef struct {
    int speed;
    poolc_handle target;
} Bullet;

typedef struct {
    poolc_manager *pools;
} Game;

static void stop_here(poolc_pool *bullets, poolc_handle live, poolc_handle stale) {
    (void)bullets, (void)live, (void)stale;
}

int main(void) {
    const poolc_prefab prefabs[] = {{.id = "bullet", POOLC_TYPE(Bullet)}, {.id = "effect"}};
    const poolc_options options = {.prefabs = prefabs, .prefab_count = 2};
    Game game = {poolc_load(debug_pools_blob, debug_pools_blob_size, &options, NULL)};
    poolc_pool *bullets = POOLC_FIND(game.pools, POOL_Bullet, Bullet);
    poolc_acquired got[3];
    for (int i = 0; i < 3; i++) {
        got[i] = poolc_acquire(bullets);
        *(Bullet *)got[i].instance = (Bullet){10 + i, got[i].handle};
    }
    poolc_release(game.pools, got[1].handle);
    poolc_touch(game.pools, got[0].handle);
    stop_here(bullets, got[0].handle, got[1].handle);
    poolc_unload(game.pools);
    return 0;
}
