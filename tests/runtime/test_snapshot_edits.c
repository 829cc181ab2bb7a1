// A snapshot outlives an edit of the pool file.
#include "fixture.h"

static poolc_handle handles[100];

static poolc_pool *load_for_saving(const char *pools) {
    prefab_named("thing")->flags = prefab_named("twin")->flags = POOLC_SAVE_LIVES;
    prefab_named("lively")->flags = POOLC_SAVE_BYTES;
    return load(pools);
}

// The first pool gets `count` instances, which hold their numbers and have them as priorities.
static blob save_numbered(const char *pools, int count) {
    poolc_pool *pool = load_for_saving(pools);
    for (int i = 0; i < count; i++) {
        handles[i] = take_with(pool, 7 - i % 8);
        thing_of(handles[i])->value = i;
    }
    return take_snapshot();
}

static poolc_pool *restore_under(const char *pools, blob saved) {
    poolc_pool *pool = load_for_saving(pools);
    f.journal[0] = '\0';
    assert_ok(restore_snapshot(saved));
    return pool;
}

static void assert_live_range(int first, int end, int count) {
    for (int i = 0; i < count; i++) {
        assert_int_equal(alive(handles[i]), i >= first && i < end);
        assert_true(!alive(handles[i]) || thing_of(handles[i])->value == i);
    }
}

TEST(pools_match_by_name_in_any_order) {
    blob saved = save_numbered(
        "{name: a, maxCount: 9, prefab: plain}, {name: b, maxCount: 9, prefab: plain}", 3);
    restore_under("{name: b, maxCount: 9, prefab: plain}, {name: a, maxCount: 9, prefab: plain}",
                  saved);
    assert_live_range(0, 3, 3);
    assert_ptr_equal(poolc_pool_of(f.manager, handles[0]), find("a"));
    assert_saves(saved);
}

TEST(a_new_pool_holds_only_its_prewarm) {
    blob saved = save_numbered("{name: a, maxCount: 9, prefab: plain}", 3);
    poolc_pool *added = load_for_saving("{name: new, maxCount: 200, prewarm: 2},"
                                        "{name: a, maxCount: 9, prefab: plain}");
    fill(added, NULL, 100);
    assert_ok(restore_snapshot(saved));
    assert_stat(added, live, 0);
    assert_stat(added, idle, 2);
    fill(added, NULL, 300);
    assert_live_range(0, 3, 3);
}

TEST(a_lower_limit_evicts_the_oldest_without_hooks_and_a_higher_one_makes_room) {
    blob saved = save_numbered("{name: a, maxCount: 100, prefab: lively}", 100);
    poolc_pool *pool = restore_under("{name: a, maxCount: 10, prefab: lively}", saved);
    assert_journal("");
    assert_live_range(90, 100, 100);
    assert_int_equal(poolc_acquire(pool).evicted, handles[90]);

    pool = restore_under("{name: a, maxCount: 300, prefab: lively}", saved);
    size_t allocations = f.allocations;
    fill(pool, NULL, 200);
    assert_live_range(0, 100, 100);
    assert_int_equal(f.allocations, allocations);
    assert_true(poolc_is_full(pool));
}

TEST(a_life_that_a_lower_limit_evicts_neither_begins_nor_ends) {
    blob saved = save_numbered("{name: a, maxCount: 9}", 3);
    restore_under("{name: a, maxCount: 1}", saved);
    assert_null(strpbrk(f.journal, "rexc"));
    assert_ptr_equal(strchr(f.journal, 'A'), strrchr(f.journal, 'A'));
    assert_true(alive(handles[2]));
    assert_int_equal(f.creates - f.destroys, 1);
}

TEST(what_pins_or_the_policy_keep_above_a_lower_limit_drains) {
    blob saved = save_numbered("{name: a, maxCount: unlimited, prefab: plain}", 100);
    poolc_pool *pool =
        restore_under("{name: a, maxCount: 2, prefab: plain, eviction: none}", saved);
    assert_live_range(0, 100, 100);
    for (int i = 0; i < 99; i++) {
        assert_int_equal(poolc_acquire(pool).result, POOLC_FULL);
        assert_ok(poolc_release(f.manager, handles[i]));
    }
    assert_stat(pool, idle, 1);
}

TEST(another_policy_uses_the_saved_ages_and_priorities) {
    blob saved = save_numbered("{name: a, maxCount: 8, prefab: plain}", 8);
    restore_under("{name: a, maxCount: 3, prefab: plain, eviction: priority}", saved);
    assert_live_range(0, 3, 8);
    saved = save_numbered("{name: a, maxCount: 8, prefab: plain, eviction: priority}", 8);
    restore_under("{name: a, maxCount: 3, prefab: plain}", saved);
    assert_live_range(5, 8, 8);
}

TEST(a_new_cap_evicts_across_its_pools_without_hooks) {
    const char *pools = "{name: a, maxCount: 9, prefab: lively, groups: g},"
                        "{name: b, maxCount: 9, prefab: lively, groups: g}";
    save_numbered(pools, 4);
    poolc_handle newest = take(find("b"));
    blob saved = take_snapshot();
    f.groups = "{name: g, maxCount: 2}";
    restore_under(pools, saved);
    assert_journal("");
    assert_live_range(3, 4, 4);
    assert_true(alive(newest) && poolc_is_full(find("b")));
}

TEST(saved_deadlines_stay_and_new_lives_get_the_new_lifetime) {
    blob saved = save_numbered("{name: a, maxCount: 9, prefab: plain, lifetime: 5s}", 2);
    poolc_handle later =
        take(restore_under("{name: a, maxCount: 9, prefab: plain, lifetime: 1s}", saved));
    pass_time(1);
    assert_true(!alive(later) && poolc_time_left(f.manager, handles[0]) == 4);
    restore_under("{name: a, maxCount: 9, prefab: plain}", saved);
    pass_time(5);
    assert_live_range(0, 0, 2);
}

TEST(an_idle_timeout_may_be_added_or_removed) {
    const char *const pools[] = {"{name: a, maxCount: 9, prefab: plain}",
                                 "{name: a, maxCount: 9, prefab: plain, idleTimeout: 1s}"};
    for (int timed = 0; timed < 2; timed++) {
        save_numbered(pools[!timed], 4);
        poolc_release_all(find("a"));
        pass_time(0.5);
        poolc_pool *pool = restore_under(pools[timed], take_snapshot());
        pass_time(0.75);
        assert_stat(pool, idle, 4);
        pass_time(0.25);
        assert_stat(pool, idle, timed ? 0 : 4);
    }
}

TEST(a_disabled_pool_drops_what_was_saved_and_its_handles_stay_stale) {
    blob saved = save_numbered("{name: a, maxCount: 100, prefab: plain}", 100);
    restore_under("{name: a, maxCount: disabled, prefab: unknown}, {name: b, maxCount: 200}",
                  saved);
    for (int i = 0; i < 5; i++) {
        assert_live_range(0, 0, 100);
        fill(find("b"), NULL, 200);
    }
}

TEST(another_prefab_id_keeps_what_was_saved) {
    blob saved = save_numbered("{name: a, maxCount: 9, prefab: plain}", 3);
    restore_under("{name: a, maxCount: 9, prefab: lively}", saved);
    assert_live_range(0, 3, 3);
}

TEST(a_missing_pool_fails_the_restore_only_if_it_had_live_instances) {
    blob saved = save_numbered("{name: Old, maxCount: 9, prefab: plain}", 3);
    poolc_release_all(find("Old"));
    blob emptied = take_snapshot();
    for (int removed = 1; removed >= 0; removed--) {
        if (removed) {
            assert_ok(reload("{name: New, maxCount: 9, prefab: plain}"));
        } else {
            load("{name: New, maxCount: 9, prefab: plain}");
        }
        assert_int_equal(restore_snapshot(saved), POOLC_NOT_FOUND);
        assert_contains(f.error.message, "'Old'");
        assert_contains(f.error.message, "disabled");
        assert_ok(restore_snapshot(emptied));
    }
}

TEST(saved_bytes_of_another_size_or_kind_fail_the_restore) {
    blob bytes = save_numbered("{name: a, maxCount: 9, prefab: plain}", 3);
    blob lives = save_numbered("{name: a, maxCount: 9}", 3);
    assert_int_equal(restore_snapshot(bytes), POOLC_BAD_PREFAB);
    assert_contains(f.error.message, "POOLC_SAVE_LIVES");
    load("{name: a, maxCount: 9, prefab: wide}");
    assert_int_equal(restore_snapshot(lives), POOLC_BAD_PREFAB);
    assert_int_equal(restore_snapshot(bytes), POOLC_BAD_PREFAB);
    assert_contains(f.error.message, "pool 'a' was saved with prefab 'plain' (size 8");

    prefab_named("thing")->size = 100; // Lives alone have no size.
    assert_stat(restore_under("{name: a, maxCount: 9}", lives), live, 3);
}

TEST(a_snapshot_taken_with_lifted_limits_is_cut_to_the_real_ones) {
    f.options.flags = POOLC_LIFT_LIMITS;
    blob saved = save_numbered("{name: a, maxCount: 9, prefab: plain}", 100);
    f.options.flags = 0;
    restore_under("{name: a, maxCount: 9, prefab: plain}", saved);
    assert_live_range(91, 100, 100);
}

TEST(lives_that_a_restore_leaves_out_count_in_no_peak) {
    fill(load("{name: a, maxCount: 9, prefab: plain}"), NULL, 9);
    unsigned char saved[1024];
    size_t size = poolc_save(f.manager, saved, sizeof saved, NULL);
    f.groups = "{name: g, maxCount: 3}";
    poolc_pool *pool = load("{name: a, maxCount: 5, prefab: plain, groups: g}");
    assert_ok(poolc_restore(f.manager, saved, size, NULL));
    assert_stat(pool, peak, 3);
    assert_int_equal(poolc_group_stats(f.manager, "g").peak, 3);
}

TEST(what_a_restore_drops_is_logged_each_time_and_never_created) {
    prefab_named("thing")->flags = POOLC_SAVE_LIVES;
    fill(load("{name: a, maxCount: 1000}, {name: b, maxCount: 9}"), NULL, 1000);
    fill(find("b"), NULL, 3);
    blob saved = take_snapshot();
    load("{name: a, maxCount: 10, expectFull: true}, {name: b, maxCount: disabled}");
    long creates = f.creates;
    for (int round = 1; round <= 2; round++) {
        assert_ok(restore_snapshot(saved));
        assert_int_equal(f.log_lines, 2 * round);
    }
    assert_int_equal(f.creates - creates, 10);
    assert_contains(f.log, "dropped 990 of the 1000 saved instances of pool 'a'");
    assert_contains(f.log, "dropped 3 of the 3 saved instances of pool 'b': it is disabled");
}

TEST(a_disabled_pool_that_may_never_evict_fails_the_restore) {
    prefab_named("plain")->flags = POOLC_NEVER_EVICT;
    take(load("{name: a, maxCount: unlimited, prefab: plain}"));
    blob saved = take_snapshot();
    load("{name: a, maxCount: disabled, prefab: plain}");
    assert_int_equal(restore_snapshot(saved), POOLC_BAD_PREFAB);
    assert_contains(f.error.message, "POOLC_NEVER_EVICT");
}

RUN(CASE(what_a_restore_drops_is_logged_each_time_and_never_created),
    CASE(a_disabled_pool_that_may_never_evict_fails_the_restore),
    CASE(pools_match_by_name_in_any_order), CASE(a_new_pool_holds_only_its_prewarm),
    CASE(a_lower_limit_evicts_the_oldest_without_hooks_and_a_higher_one_makes_room),
    CASE(a_life_that_a_lower_limit_evicts_neither_begins_nor_ends),
    CASE(what_pins_or_the_policy_keep_above_a_lower_limit_drains),
    CASE(another_policy_uses_the_saved_ages_and_priorities),
    CASE(a_new_cap_evicts_across_its_pools_without_hooks),
    CASE(saved_deadlines_stay_and_new_lives_get_the_new_lifetime),
    CASE(an_idle_timeout_may_be_added_or_removed),
    CASE(a_disabled_pool_drops_what_was_saved_and_its_handles_stay_stale),
    CASE(another_prefab_id_keeps_what_was_saved),
    CASE(a_missing_pool_fails_the_restore_only_if_it_had_live_instances),
    CASE(saved_bytes_of_another_size_or_kind_fail_the_restore),
    CASE(a_snapshot_taken_with_lifted_limits_is_cut_to_the_real_ones),
    CASE(lives_that_a_restore_leaves_out_count_in_no_peak))
