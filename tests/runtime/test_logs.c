// No failure is silent, and none fills the log.
#include "fixture.h"

#include <math.h>

static const char *const two_pools =
    "{name: a, maxCount: unlimited}, {name: b, maxCount: unlimited}";

static void assert_logged(int lines, const char *part) {
    assert_int_equal(f.log_lines, lines);
    assert_contains(f.log, part);
    f.log_lines = 0;
    f.log[0] = '\0';
}

static void assert_logs_once_for_each_pool(void (*fail_in)(poolc_pool *), const char *part) {
    load(two_pools);
    for (size_t i = 0; i < 6; i++) {
        fail_in(poolc_pool_at(f.manager, NULL, i % 2));
    }
    assert_contains(f.log, "pool 'a'");
    assert_contains(f.log, "pool 'b'");
    assert_logged(2, part);
}

static void expect_busy(const poolc_event *event) {
    assert_int_equal(poolc_acquire(event->pool).result, POOLC_BUSY);
}

static void acquire_during_a_clear(poolc_pool *pool) {
    take(pool);
    f.on_release = expect_busy;
    poolc_release_all(pool);
}

TEST(a_busy_acquire_is_counted_each_time_and_logged_once) {
    assert_logs_once_for_each_pool(acquire_during_a_clear, "being cleared");
    assert_stat(find("a"), refused, 3);
}

static void fail_a_create(poolc_pool *pool) {
    f.failing_create = 1;
    assert_int_equal(poolc_acquire(pool).result, POOLC_CREATE_FAILED);
}

TEST(a_failed_create_is_logged_once) {
    assert_logs_once_for_each_pool(fail_a_create, "on_create of 'thing' failed");
}

static void fail_an_allocation(poolc_pool *pool) {
    f.failing_allocation = 1;
    assert_int_equal(poolc_acquire(pool).result, POOLC_NO_MEMORY);
}

TEST(a_failed_allocation_is_logged_once) {
    assert_logs_once_for_each_pool(fail_an_allocation, "out of memory");
}

static void use_bad_priorities(poolc_pool *pool) {
    assert_int_equal(poolc_acquire_with(pool, 8, NULL).result, POOLC_BAD_ARGUMENT);
    assert_int_equal(poolc_acquire_handle(pool, -1, NULL), 0);
}

TEST(a_refused_priority_is_logged_once) {
    assert_logs_once_for_each_pool(use_bad_priorities, "priority 8");
}

TEST(an_unknown_group_a_refused_step_and_a_refused_delay_are_logged_once_for_a_manager) {
    for (int manager = 0; manager < 2; manager++) {
        poolc_handle handle = take(load(two_pools));
        assert_int_equal(poolc_release_group(f.manager, "levle"), POOLC_NOT_FOUND);
        assert_int_equal(poolc_group_pools(f.manager, "levle", NULL, 0), 0);
        assert_int_equal(poolc_group_stats(f.manager, "other").live, 0);
        assert_null(poolc_pool_at(f.manager, "levle", 0));
        assert_logged(1, "'levle'");
        assert_int_equal(poolc_advance(f.manager, -1), POOLC_BAD_ARGUMENT);
        assert_int_equal(poolc_advance(f.manager, NAN), POOLC_BAD_ARGUMENT);
        assert_logged(1, "poolc_advance");
        assert_int_equal(poolc_release_after(f.manager, handle, NAN), POOLC_BAD_ARGUMENT);
        assert_int_equal(poolc_release_after(f.manager, take(find("b")), -NAN), POOLC_BAD_ARGUMENT);
        assert_logged(1, "poolc_release_after");
    }
}

TEST(a_stale_handle_and_a_disabled_pool_stay_silent) {
    poolc_pool *pool = load("{name: a, maxCount: disabled}");
    assert_int_equal(poolc_acquire(pool).result, POOLC_DISABLED);
    assert_int_equal(poolc_release(f.manager, 1), POOLC_STALE);
    assert_int_equal(poolc_evict(f.manager, 1), POOLC_STALE);
    assert_int_equal(poolc_release_after(f.manager, 1, 1), POOLC_STALE);
    assert_int_equal(f.log_lines, 0);
    assert_stat(pool, refused, 0);
}

TEST(finding_a_removed_pool_in_every_frame_is_logged_once_and_blames_the_reload) {
    load(two_pools);
    assert_ok(reload("{name: b, maxCount: 1}"));
    for (int frame = 0; frame < 100; frame++) {
        assert_null(POOLC_FIND(f.manager, poolc_key_of("a"), Thing));
        assert_null(find("a"));
    }
    assert_null(strstr(f.log, "header"));
    assert_logged(1, "pool 'a' was removed by a reload");
}

TEST(each_other_failed_find_is_logged_once) {
    load(two_pools);
    for (int frame = 0; frame < 100; frame++) {
        assert_null(find("c"));
        assert_null(poolc_find_key(f.manager, 7, NULL));
        assert_null(POOLC_FIND(f.manager, poolc_key_of("a"), int));
    }
    assert_logged(3, "no pool is named 'c'");
}

TEST(a_pool_that_expects_to_be_full_evicts_and_refuses_silently) {
    poolc_pool *pool = load("{name: a, maxCount: 1, eviction: priority, expectFull: true}");
    fill(pool, NULL, 3);
    take_with(pool, 1);
    assert_int_equal(poolc_acquire(pool).result, POOLC_FULL);
    assert_stat(pool, evicted, 3);
    assert_stat(pool, refused, 1);
    assert_int_equal(f.log_lines, 0);
}

TEST(a_reload_that_drops_expect_full_makes_the_next_eviction_log) {
    poolc_pool *pool = load("{name: a, maxCount: 1, expectFull: true, prefab: plain}");
    fill(pool, NULL, 3);
    assert_ok(reload("{name: a, maxCount: 1, prefab: plain}"));
    fill(pool, NULL, 3);
    assert_int_equal(f.log_lines, 1);
}

TEST(a_failed_create_is_logged_even_if_an_idle_instance_serves_the_acquire) {
    poolc_pool *pool = load("{name: a, maxCount: unlimited, idleTimeout: 1s}");
    poolc_handle handles[100];
    fill(pool, handles, COUNT(handles));
    assert_ok(poolc_discard(f.manager, handles[0]));
    assert_ok(poolc_release(f.manager, handles[99]));
    f.failing_create = 1;
    take(pool);
    assert_int_equal(f.failing_create, 0);
    assert_logged(1, "on_create of 'thing' failed");
}

TEST(a_lifetime_without_any_advance_is_named_as_the_cause) {
    const char *const pools[] = {"{name: a, maxCount: 1, lifetime: 2s}",
                                 "{name: a, maxCount: 1, lifetime: 2s, eviction: none}",
                                 "{name: a, maxCount: 1, lifetime: 2s, expectFull: true}",
                                 "{name: a, maxCount: 9, lifetime: 2s}"};
    for (size_t i = 0; i < COUNT(pools); i++) {
        poolc_pool *pool = load(pools[i]);
        f.log[0] = '\0';
        f.log_lines = 0;
        for (int acquires = 0; acquires < 3; acquires++) {
            poolc_acquire(pool);
        }
        assert_int_equal(f.log_lines, i < 3);
        load(pools[i]); // This one has no life, so its own unload says nothing.
        load(pools[i]);
        assert_int_equal(f.log_lines, 1);
        assert_contains(f.log, "has not called poolc_advance");
        assert_contains(f.log, "raise the maxCount if the pool filled in the first frame");
    }
    take(find("a"));
    pass_time(0);
    load(pools[0]);
    assert_int_equal(f.log_lines, 1);
}

static void acquire_in_a_visit(void *instance, poolc_handle handle, void *pool) {
    (void)instance, (void)handle;
    assert_int_equal(poolc_acquire(pool).result, POOLC_FULL);
}

TEST(a_refusal_for_pins_or_visits_is_logged_once_even_with_expect_full) {
    f.groups = "{name: g, maxCount: 1, expectFull: true}";
    load("{name: a, maxCount: 1, expectFull: true}, {name: b, maxCount: 1, expectFull: true},"
         "{name: c, maxCount: 9, groups: g}, {name: d, maxCount: 9, groups: g},"
         "{name: e, maxCount: 1, eviction: priority, expectFull: true}");
    poolc_pin(f.manager, take(find("a")), true);
    take(find("b"));
    poolc_pin(f.manager, take(find("c")), true);
    poolc_pin(f.manager, take_with(find("e"), 1), true);
    for (int round = 0; round < 2; round++) {
        assert_int_equal(poolc_acquire(find("a")).result, POOLC_FULL);
        assert_ok(poolc_update(find("b"), 0, acquire_in_a_visit, find("b")));
        assert_int_equal(poolc_acquire(find("d")).result, POOLC_FULL);
        assert_int_equal(poolc_acquire(find("e")).result, POOLC_FULL); // For its low priority.
        assert_int_equal(f.log_lines, 3);
    }
    assert_contains(f.log,
                    "pool 'd' refused an acquire: group 'g' is full at maxCount 1, and every "
                    "instance that it could evict is pinned or being visited");
}

TEST(going_above_a_lifted_max_count_is_logged_once_unless_that_is_expected) {
    f.options.flags = POOLC_LIFT_LIMITS;
    poolc_pool *pool = load("{name: a, maxCount: 9, prefab: plain, prewarm: 9},"
                            "{name: b, maxCount: 1, prefab: plain},"
                            "{name: c, maxCount: 1, prefab: plain, expectFull: true}");
    assert_ok(poolc_set_max_count(pool, 2, NULL));
    fill(pool, NULL, 2);
    fill(find("c"), NULL, 5);
    take(find("b"));
    assert_int_equal(f.log_lines, 0);
    take(pool);
    assert_contains(f.log, "pool 'a' has gone above maxCount 2");
    take(find("b"));
    assert_contains(f.log, "pool 'b' has gone above maxCount 1");
    fill(pool, NULL, 50);
    assert_int_equal(f.log_lines, 2);
}

RUN(CASE(going_above_a_lifted_max_count_is_logged_once_unless_that_is_expected),
    CASE(a_lifetime_without_any_advance_is_named_as_the_cause),
    CASE(a_refusal_for_pins_or_visits_is_logged_once_even_with_expect_full),
    CASE(a_busy_acquire_is_counted_each_time_and_logged_once), CASE(a_failed_create_is_logged_once),
    CASE(a_failed_allocation_is_logged_once), CASE(a_refused_priority_is_logged_once),
    CASE(an_unknown_group_a_refused_step_and_a_refused_delay_are_logged_once_for_a_manager),
    CASE(a_stale_handle_and_a_disabled_pool_stay_silent),
    CASE(finding_a_removed_pool_in_every_frame_is_logged_once_and_blames_the_reload),
    CASE(each_other_failed_find_is_logged_once),
    CASE(a_pool_that_expects_to_be_full_evicts_and_refuses_silently),
    CASE(a_reload_that_drops_expect_full_makes_the_next_eviction_log),
    CASE(a_failed_create_is_logged_even_if_an_idle_instance_serves_the_acquire))
