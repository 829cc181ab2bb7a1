#include "fixture.h"

#include <stdio.h>

TEST(evicts_by_acquire_order_not_creation_order) {
    poolc_pool *pool = load("{name: a, maxCount: 2}");
    poolc_handle a = take(pool);
    poolc_acquired b = poolc_acquire(pool);
    poolc_release(f.manager, a);
    poolc_handle c = take(pool);
    assert_journal("CACArA");
    assert_int_equal(poolc_next_victim(pool), b.handle);
    poolc_acquired d = poolc_acquire(pool);
    assert_int_equal(d.evicted, b.handle);
    assert_ptr_equal(d.instance, b.instance);
    assert_journal("eA");
    assert_true(alive(c));
}

TEST(holds_exactly_max_count_and_evicts_only_when_full) {
    const unsigned sizes[] = {1, 2, 63, 64, 65, 65535, 65536, 70001};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        char text[80];
        snprintf(text, sizeof text, "{name: a, prefab: plain, maxCount: %u}", sizes[i]);
        poolc_pool *pool = load(text);
        poolc_handle first = take(pool);
        fill(pool, NULL, sizes[i] - 1);
        assert_stat(pool, evicted, 0);
        assert_int_equal(poolc_acquire(pool).evicted, first);
        poolc_release(f.manager, take(pool));
        assert_int_equal(poolc_acquire(pool).evicted, 0);
        assert_stat(pool, live, sizes[i]);
        assert_stat(pool, peak, sizes[i]);
        assert_stat(pool, created, sizes[i]);
        assert_stat(pool, acquired, sizes[i] + 3);
        assert_stat(pool, evicted, 2);
    }
}

TEST(a_full_none_pool_refuses_and_leaves_the_live_alone) {
    poolc_pool *pool = load("{name: a, maxCount: 1, eviction: none}");
    poolc_handle kept = take(pool);
    poolc_acquired got = poolc_acquire(pool);
    assert_int_equal(got.result, POOLC_FULL);
    assert_true(!got.instance && !got.handle && !got.evicted && alive(kept));
    assert_journal("CA");
    assert_stat(pool, refused, 1);
    assert_int_equal(poolc_next_victim(pool), 0);
}

TEST(logs_only_the_first_eviction_and_the_first_refusal) {
    poolc_pool *pool = load("{name: Sparks, maxCount: 3, prefab: plain}");
    poolc_handle handles[9];
    fill(pool, handles, COUNT(handles));
    assert_int_equal(f.log_lines, 1);
    assert_contains(f.log, "'Sparks' is full at maxCount 3");
    for (size_t i = 6; i < 9; i++) {
        poolc_pin(f.manager, handles[i], true);
    }
    assert_int_equal(poolc_acquire(pool).result, POOLC_FULL);
    assert_int_equal(poolc_acquire(pool).result, POOLC_FULL);
    assert_int_equal(f.log_lines, 2);
    assert_contains(f.log, "refused");
}

TEST(background_particles_do_not_crowd_out_the_players) {
    poolc_pool *pool = load("{name: a, maxCount: 3, eviction: priority}");
    poolc_handle players = take_with(pool, 7);
    poolc_handle enemies = take_with(pool, 3);
    fill(pool, NULL, 50);
    assert_true(alive(players) && alive(enemies));
    poolc_handle later = take_with(pool, 3);
    assert_int_equal(poolc_acquire_with(pool, 2, NULL).result, POOLC_FULL);
    assert_int_equal(poolc_acquire_with(pool, 3, NULL).evicted, enemies);
    assert_int_equal(poolc_acquire_with(pool, 7, NULL).evicted, later);
    assert_int_equal(poolc_acquire_with(pool, 8, NULL).result, POOLC_BAD_ARGUMENT);
    assert_int_equal(poolc_acquire_with(pool, -1, NULL).result, POOLC_BAD_ARGUMENT);
}

TEST(other_policies_ignore_priority) {
    poolc_pool *pool = load("{name: a, maxCount: 1}");
    poolc_handle high = take_with(pool, 7);
    assert_int_equal(poolc_acquire(pool).evicted, high);
}

TEST(a_pinned_instance_stays_and_is_the_newest_once_unpinned) {
    poolc_pool *pool = load("{name: a, maxCount: 2, prefab: plain}");
    poolc_handle boss = take(pool);
    assert_ok(poolc_pin(f.manager, boss, true));
    assert_ok(poolc_pin(f.manager, boss, true));
    fill(pool, NULL, 20);
    poolc_handle last = take(pool);
    assert_ok(poolc_pin(f.manager, boss, false));
    assert_int_equal(poolc_acquire(pool).evicted, last);
    assert_int_equal(poolc_acquire(pool).evicted, boss);
}

TEST(touching_makes_it_a_least_recently_used_cache) {
    poolc_pool *pool = load("{name: a, maxCount: 3, prefab: plain}");
    poolc_handle handles[3];
    fill(pool, handles, 3);
    assert_ok(poolc_touch(f.manager, handles[0]));
    assert_int_equal(poolc_acquire(pool).evicted, handles[1]);
    assert_int_equal(poolc_acquire(pool).evicted, handles[2]);
    assert_int_equal(poolc_acquire(pool).evicted, handles[0]);
}

TEST(a_disabled_pool_needs_no_binding_and_logs_nothing) {
    poolc_pool *pool = load("{name: a, maxCount: disabled, prefab: unbound}");
    assert_int_equal(poolc_acquire(pool).result, POOLC_DISABLED);
    assert_int_equal(f.log_lines, 0);
}

TEST(a_pool_is_full_when_the_next_acquire_would_evict_or_refuse) {
    const char *const pools[] = {"{name: a, maxCount: 2, prewarm: all, prefab: plain}",
                                 "{name: a, maxCount: 2, eviction: none}",
                                 "{name: a, maxCount: 2, eviction: priority}"};
    for (size_t i = 0; i < COUNT(pools); i++) {
        poolc_pool *pool = load(pools[i]);
        for (int n = 0; n < 5; n++) {
            assert_int_equal(poolc_is_full(pool), n >= 2);
            poolc_acquired got = poolc_acquire(pool);
            assert_int_equal(got.evicted || got.result == POOLC_FULL, n >= 2);
        }
        poolc_release_all(pool);
        assert_false(poolc_is_full(pool));
    }
}

TEST(a_pool_without_a_limit_or_without_instances_is_never_full) {
    for (int lifted = 0; lifted < 2; lifted++) {
        f.options.flags = lifted ? POOLC_LIFT_LIMITS : 0;
        poolc_pool *pool = load("{name: a, maxCount: 1}, {name: b, maxCount: unlimited},"
                                "{name: c, maxCount: disabled}");
        take(pool);
        fill(find("b"), NULL, 64);
        assert_int_equal(poolc_is_full(pool), !lifted);
        assert_false(poolc_is_full(find("b")) || poolc_is_full(find("c")) || poolc_is_full(NULL));
        assert_ok(reload(""));
        assert_false(poolc_is_full(pool));
    }
}

TEST(the_game_may_evict_any_instance_pinned_or_not_under_any_policy) {
    const char *const pools[] = {"{name: a, maxCount: 3}", "{name: a, maxCount: unlimited}",
                                 "{name: a, maxCount: 3, eviction: none, lifetime: 1s}",
                                 "{name: a, maxCount: 3, eviction: priority, prefab: plain}"};
    for (size_t i = 0; i < COUNT(pools); i++) {
        poolc_pool *pool = load(pools[i]);
        poolc_handle handles[3];
        pass_time(0);
        fill(pool, handles, 3);
        f.journal[0] = '\0';
        assert_ok(poolc_evict(f.manager, handles[2]));
        assert_ok(poolc_pin(f.manager, handles[1], true));
        assert_ok(poolc_evict(f.manager, handles[1]));
        assert_int_equal(poolc_evict(f.manager, handles[1]), POOLC_STALE);
        assert_journal(i < 3 ? "ee" : "");
        assert_true(alive(handles[0]) && !alive(handles[1]) && !alive(handles[2]));
        assert_stat(pool, evicted, 2);
        assert_stat(pool, idle, 2);
        assert_int_equal(f.log_lines, 0);
    }
}

RUN(CASE(evicts_by_acquire_order_not_creation_order),
    CASE(holds_exactly_max_count_and_evicts_only_when_full),
    CASE(a_full_none_pool_refuses_and_leaves_the_live_alone),
    CASE(logs_only_the_first_eviction_and_the_first_refusal),
    CASE(background_particles_do_not_crowd_out_the_players), CASE(other_policies_ignore_priority),
    CASE(a_pinned_instance_stays_and_is_the_newest_once_unpinned),
    CASE(touching_makes_it_a_least_recently_used_cache),
    CASE(a_disabled_pool_needs_no_binding_and_logs_nothing),
    CASE(a_pool_is_full_when_the_next_acquire_would_evict_or_refuse),
    CASE(a_pool_without_a_limit_or_without_instances_is_never_full),
    CASE(the_game_may_evict_any_instance_pinned_or_not_under_any_policy))
