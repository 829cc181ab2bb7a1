// Edits the shooter's pool file in mid-play, and has the real compiler pick it up.
#include "../ignore.h"
#include "shooter/history.h"
#include "shooter/watch.h"
#include "testing.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>

#define PATH "-pools; with $(spaces).yaml"

static Managers managers;
static Game game;
static Watch watch;

static void write_pools(const char *prefab, const char *max_count) {
    FILE *file = fopen(PATH "~", "w");
    assert_non_null(file);
    fprintf(file, "pools:\n  - name: EnemyS\n    prefab: %s\n    maxCount: %s\n", prefab,
            max_count);
    assert_int_equal(fclose(file), 0);
    assert_int_equal(rename(PATH "~", PATH), 0);
}

static void save(const char *max_count) {
    write_pools("enemies/small", max_count);
}

// Waits for the compiler, for as long as that takes.
#define POLL_UNTIL(condition)                                                                      \
    do {                                                                                           \
        poll(&(struct pollfd){.fd = watch.messages, .events = POLLIN}, 1, -1);                     \
        watch_poll(&watch, &managers);                                                             \
    } while (!(condition))

static void play(int frames) {
    while (frames-- > 0) {
        game_update(&game, autopilot(&game), 1.0f / 60);
    }
}

static poolc_stats enemies(void) {
    return poolc_pool_stats(managers.pool[ENEMY_S]);
}

static uint32_t max_count(void) {
    return poolc_pool_definition(managers.pool[ENEMY_S]).max_count;
}

static int start_playing(void **state) {
    (void)state;
    save("20");
    watch = (Watch){.compiler = POOLC_PATH, .path = PATH};
    assert_true(watch_open(&watch, &managers, (poolc_options){.log.write = ignore_log}));
    assert_true(watch_start(&watch));
    POLL_UNTIL(true);
    game_start(&game, &managers, 1);
    play(240);
    assert_true(enemies().live > 2);
    return 0;
}

static int stop_playing(void **state) {
    (void)state;
    watch_close(&watch);
    managers_close(&managers);
    remove(PATH);
    return 0;
}

static void a_new_size_applies_and_survivors_fly_on(void **state) {
    (void)state;
    assert_false(watch_poll(&watch, &managers));
    poolc_handle oldest = poolc_next_victim(managers.pool[ENEMY_S]);
    const Enemy *enemy = poolc_get(managers.pools, oldest);
    save("50");
    POLL_UNTIL(max_count() == 50);
    assert_ptr_equal(poolc_get(managers.pools, oldest), enemy);

    save("2");
    POLL_UNTIL(max_count() == 2);
    assert_null(poolc_get(managers.pools, oldest));
    for (int i = 0; i < 300; i++) {
        assert_in_range(enemies().live, 0, 2);
        play(1);
    }
    assert_int_equal(watch.reloads, 2);
}

static void check_refused_then_repaired(const char *clue) {
    poolc_stats before = enemies();
    POLL_UNTIL(strstr(watch.problem, clue));
    assert_int_equal(max_count(), 20);
    assert_int_equal(enemies().live, before.live);
    play(200);
    assert_true(enemies().acquired > before.acquired);

    save("20");
    POLL_UNTIL(!watch.problem[0]);
}

static void a_bad_file_shows_its_error_and_play_goes_on(void **state) {
    (void)state;
    save("lots");
    check_refused_then_repaired(PATH ":4:15: error:");
    write_pools("items/coin", "5");
    check_refused_then_repaired("EnemyS");
    remove(PATH);
    check_refused_then_repaired(PATH);
}

static void a_missing_compiler_is_reported(void **state) {
    (void)state;
    Watch broken = {.compiler = "./no-such-compiler", .path = PATH};
    assert_false(watch_open(&broken, &(Managers){0}, (poolc_options){0}));
    assert_true(broken.problem[0]);
    watch_close(&broken);
}

static void a_pool_added_in_mid_play_comes_into_use(void **state) {
    (void)state;
    save("20\n  - {name: BulletPlayerA, prefab: bullets/player_a, maxCount: 9}");
    POLL_UNTIL(managers.pool[BULLET_PLAYER_A]);
    play(20);
    assert_true(poolc_pool_stats(managers.pool[BULLET_PLAYER_A]).acquired > 0);
}

static void save_with_cap(const char *cap) {
    char text[80];
    snprintf(text, sizeof text, "20\n    groups: all\ngroups:\n  - {name: all, maxCount: %s}", cap);
    int reloads = watch.reloads;
    save(text);
    POLL_UNTIL(watch.reloads > reloads);
}

static void a_new_cap_applies_at_once_and_to_a_rewind(void **state) {
    (void)state;
    static History history;
    history_play(&history, &game, 0, 1.0f / 60);
    assert_int_equal(poolc_group_max_count(managers.pools, "all"), 0);
    save_with_cap("2");
    assert_int_equal(poolc_group_max_count(managers.pools, "all"), 2);
    assert_int_equal(enemies().live, 2);
    assert_true(history_rewind(&history, &game));
    assert_int_equal(enemies().live, 2);

    save_with_cap("unlimited");
    assert_int_equal(poolc_group_max_count(managers.pools, "all"), POOLC_UNLIMITED);
    play(120);
    assert_true(enemies().live > 2);
    history_free(&history);
}

#define IN_MID_PLAY(test) cmocka_unit_test_setup_teardown(test, start_playing, stop_playing)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_MID_PLAY(a_new_size_applies_and_survivors_fly_on),
        IN_MID_PLAY(a_bad_file_shows_its_error_and_play_goes_on),
        IN_MID_PLAY(a_missing_compiler_is_reported),
        IN_MID_PLAY(a_pool_added_in_mid_play_comes_into_use),
        IN_MID_PLAY(a_new_cap_applies_at_once_and_to_a_rewind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
