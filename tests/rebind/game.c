// A game that gives poolc every kind of function and constant that it has.
#include "game.h"

#include "rebind_pools.h"

#include <poolc/poolc.h>

typedef struct {
    int health;
} Enemy;

static void on_acquire(const poolc_event *event) {
    ((game_state *)event->user)->begun++;
}

static void on_release(const poolc_event *event) {
    ((game_state *)event->user)->ended++;
}

static bool resolve(void *state, const char *id, poolc_prefab *out) {
    (void)id;
    *out = (poolc_prefab){POOLC_TYPE(int), .on_acquire = on_acquire, .on_release = on_release,
                          .user = state};
    return true;
}

static void *allocate(void *state, size_t size) {
    ((game_state *)state)->blocks++;
    return malloc(size);
}

static void deallocate(void *state, void *block, size_t size) {
    (void)size;
    ((game_state *)state)->blocks--;
    free(block);
}

static void write_log(void *state, const char *message) {
    (void)message;
    ((game_state *)state)->log_lines++;
}

static bool write_trace(void *state, const void *bytes, size_t size) {
    (void)bytes;
    ((game_state *)state)->trace_bytes += (long)size;
    return true;
}

static void count(void *instance, poolc_handle handle, void *visits) {
    (void)instance, (void)handle;
    ++*(int *)visits;
}

void play_round(game_state *state) {
    const Enemy initial = {10 + state->round};
    const poolc_prefab enemy = {.id = "enemy",
                                POOLC_TYPE(Enemy),
                                .initial = &initial,
                                .on_acquire = on_acquire,
                                .on_release = on_release,
                                .user = state};
    const poolc_options options = {.prefabs = &enemy,
                                   .prefab_count = 1,
                                   .resolver = {resolve, state},
                                   .allocator = {allocate, deallocate, state},
                                   .log = {write_log, state},
                                   .trace = {write_trace, state}};
    if (state->round == 0) {
        state->manager = poolc_load(rebind_pools_blob, rebind_pools_blob_size, &options, NULL);
    } else {
        REQUIRE(poolc_rebind(state->manager, &options, NULL) == POOLC_OK);
        REQUIRE(((Enemy *)poolc_get(state->manager, state->handles[0]))->health ==
                9 + state->round);
    }
    poolc_manager *manager = state->manager;
    const game_state before = *state;
    REQUIRE(poolc_advance(manager, 1) == POOLC_OK && !poolc_get(manager, state->handles[0]));
    state->handles[0] = poolc_acquire(POOLC_FIND(manager, POOL_Enemy, Enemy)).handle;
    for (int i = 0; i < 50; i++) {
        REQUIRE(poolc_acquire(POOLC_FIND(manager, POOL_Crate, int)).handle);
    }
    int visits = 0;
    REQUIRE(poolc_update_group(manager, "all", 0, count, &visits) == POOLC_OK);
    REQUIRE(visits == 51 + 50 * state->round && state->begun == before.begun + 51);
    REQUIRE(!poolc_find_key(manager, (poolc_key)state->round, NULL));
    REQUIRE(state->log_lines == before.log_lines + 1 && state->trace_bytes > before.trace_bytes);
    if (state->round == ROUNDS - 1) {
        poolc_unload(manager);
    }
}
