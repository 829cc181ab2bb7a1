// Prewarming, groups and clearing.
#include "fixture.h"

TEST(prewarm_creates_exactly_its_count_and_runs_no_acquire_hook) {
    poolc_pool *pool = load("{name: a, maxCount: 9, prewarm: 3}, {name: b, maxCount: 9}");
    assert_journal("CCC");
    assert_int_equal(poolc_prewarm(f.manager, 99), 0);
    poolc_discard(f.manager, take(pool));
    assert_int_equal(poolc_prewarm(f.manager, 99), 0);
    assert_journal("ArD");
    assert_stat(pool, peak, 1);
}

TEST(prewarm_in_slices_counts_what_play_has_created) {
    f.options.flags = POOLC_DEFER_PREWARM;
    load("{name: a, maxCount: 3, prewarm: all}, {name: b, maxCount: unlimited, prewarm: 4}");
    size_t allocations = f.allocations;
    assert_int_equal(poolc_prewarm(f.manager, 0), 7);
    assert_int_equal(poolc_prewarm(f.manager, 2), 5);
    take(find("b"));
    assert_int_equal(poolc_prewarm(f.manager, 3), 1);
    assert_int_equal(poolc_prewarm(f.manager, 3), 0);
    assert_journal("CCCACCCC");
    assert_stat(find("b"), idle, 3);
    assert_int_equal(f.allocations, allocations);
}

TEST(a_failed_prewarm_fails_the_load) {
    f.failing_create = 3;
    assert_null(try_load("{name: Coins, maxCount: 5, prewarm: all}"));
    assert_int_equal(f.error.code, POOLC_CREATE_FAILED);
    assert_contains(f.error.message, "'Coins'");
    assert_journal("CCCDD");
}

TEST(a_later_failure_ends_only_that_pools_prewarm) {
    f.options.flags = POOLC_DEFER_PREWARM;
    load("{name: a, maxCount: 5, prewarm: all}, {name: b, maxCount: 2, prewarm: all}");
    f.failing_create = 2;
    assert_int_equal(poolc_prewarm(f.manager, 99), 0);
    assert_int_equal(f.log_lines, 1);
    assert_stat(find("a"), idle, 1);
    assert_stat(find("b"), idle, 2);
}

static const char *const level = "{name: a, maxCount: 4, groups: [level, foes], lifetime: 1s},"
                                 "{name: hud, maxCount: 4, groups: ui},"
                                 "{name: b, maxCount: 4, groups: level}";

TEST(groups_list_their_pools_in_the_order_declared) {
    poolc_pool *a = load(level);
    poolc_pool *found[3] = {NULL, NULL, NULL};
    assert_int_equal(poolc_group_pools(f.manager, "level", found, 1), 2);
    assert_true(found[0] == a && !found[1]);
    assert_int_equal(poolc_group_pools(f.manager, "level", found, 3), 2);
    assert_true(found[1] == find("b") && !found[2]);
    assert_ptr_equal(poolc_pool_at(f.manager, "level", 1), find("b"));
    assert_ptr_equal(poolc_pool_at(f.manager, NULL, 1), find("hud"));
    assert_true(!poolc_pool_at(f.manager, "level", 2) && !poolc_pool_at(f.manager, NULL, 3));
    assert_true(!poolc_pool_at(f.manager, "Level", 0) && !poolc_pool_at(NULL, NULL, 0));
    assert_int_equal(poolc_group_pools(f.manager, "Level", found, 3), 0);
    assert_int_equal(poolc_release_group(f.manager, "Level"), POOLC_NOT_FOUND);
    assert_int_equal(poolc_release_group(f.manager, NULL), POOLC_BAD_ARGUMENT);
    assert_int_equal(poolc_group_pools(f.manager, NULL, found, 3), 0);
    assert_string_equal(poolc_pool_definition(a).groups[1], "foes");
}

TEST(clearing_a_level_disarms_its_timers_and_leaves_other_pools) {
    poolc_pool *a = load(level);
    poolc_pin(f.manager, take(a), true);
    poolc_release_after(f.manager, take(find("b")), 0.5);
    poolc_handle hud = take(find("hud"));
    assert_ok(poolc_release_group(f.manager, "level"));
    assert_journal("CACACAcc");
    poolc_handle next_level = take(find("b"));
    poolc_advance(f.manager, 5);
    assert_true(alive(hud) && alive(next_level));
    assert_journal("A");
}

static void try_to_refill(const poolc_event *event) {
    (void)event;
    assert_int_equal(poolc_acquire(find("a")).result, POOLC_BUSY);
    assert_int_equal(poolc_acquire(find("b")).result, POOLC_BUSY);
}

TEST(hooks_cannot_refill_a_group_or_manager_that_is_being_cleared) {
    poolc_pool *a = load(level);
    f.on_release = f.on_destroy = try_to_refill;
    take(a);
    take(find("b"));
    poolc_release_group(f.manager, "level");
    take(a);
    take(find("hud"));
    assert_journal("CACAccACA");
    poolc_unload(f.manager);
    f.manager = NULL;
    assert_journal("ccDDD");
}

RUN(CASE(prewarm_creates_exactly_its_count_and_runs_no_acquire_hook),
    CASE(prewarm_in_slices_counts_what_play_has_created), CASE(a_failed_prewarm_fails_the_load),
    CASE(a_later_failure_ends_only_that_pools_prewarm),
    CASE(groups_list_their_pools_in_the_order_declared),
    CASE(clearing_a_level_disarms_its_timers_and_leaves_other_pools),
    CASE(hooks_cannot_refill_a_group_or_manager_that_is_being_cleared))
