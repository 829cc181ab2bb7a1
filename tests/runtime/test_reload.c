#include "fixture.h"

TEST(survivors_keep_their_handles_addresses_and_deadlines) {
    poolc_pool *pool = load("{name: a, maxCount: 1, lifetime: 5s}");
    poolc_acquired old = poolc_acquire(pool);
    assert_ok(reload("{name: new, maxCount: 1}, {name: a, maxCount: 200, lifetime: 1s}"));
    assert_ptr_equal(find("a"), pool);
    fill(pool, NULL, 199);
    assert_ptr_equal(poolc_get(f.manager, old.handle), old.instance);
    poolc_advance(f.manager, 1);
    assert_stat(pool, live, 1);
    assert_true(poolc_time_left(f.manager, old.handle) == 4);
}

TEST(raising_max_count_in_odd_steps_keeps_every_slot_usable) {
    poolc_pool *pool = load("{name: a, maxCount: 128}");
    assert_ok(reload("{name: a, maxCount: 129}"));
    assert_ok(reload("{name: a, maxCount: 131}"));
    fill(pool, NULL, 140);
    assert_stat(pool, live, 131);
}

TEST(a_lower_max_count_destroys_idle_then_evicts_the_oldest) {
    poolc_pool *pool = load("{name: a, maxCount: 5, prewarm: all}");
    poolc_handle h[4];
    fill(pool, h, 4);
    poolc_pin(f.manager, h[0], true);
    assert_journal("CCCCCAAAA");
    assert_ok(reload("{name: a, maxCount: 2}"));
    assert_journal("DeDeD");
    assert_true(alive(h[0]) && alive(h[3]));
}

TEST(a_pool_that_may_not_evict_drains) {
    poolc_pool *pool = load("{name: a, maxCount: 3, prefab: plain}");
    poolc_handle h[3];
    fill(pool, h, 3);
    assert_ok(reload("{name: a, maxCount: 1, prefab: plain, eviction: none}"));
    for (int i = 0; i < 3; i++) {
        assert_int_equal(poolc_acquire(pool).result, POOLC_FULL);
        assert_ok(poolc_release(f.manager, h[i]));
    }
    assert_stat(pool, idle, 1);
    take(pool);
}

TEST(what_pins_kept_above_max_count_goes_once_unpinned) {
    poolc_pool *pool = load("{name: a, maxCount: 3}");
    poolc_handle h[3];
    for (int i = 0; i < 3; i++) {
        poolc_pin(f.manager, h[i] = take(pool), true);
    }
    assert_ok(reload("{name: a, maxCount: 1}"));
    for (int i = 0; i < 3; i++) {
        assert_ok(poolc_pin(f.manager, h[i], false));
    }
    assert_int_equal(poolc_acquire(pool).evicted, h[2]);
    assert_stat(pool, live, 1);
}

static void expect_old_prefab(const poolc_event *event) {
    assert_string_equal(event->user, "thing");
    assert_string_equal(poolc_pool_definition(event->pool).prefab, "thing");
    assert_int_equal(poolc_acquire(event->pool).result, POOLC_BUSY);
}

TEST(a_removed_disabled_or_rebound_pool_is_cleared_by_its_old_hooks) {
    const struct {
        const char *pools;
        poolc_result then;
    } cases[] = {{"", POOLC_NOT_FOUND},
                 {"{name: a, maxCount: disabled}", POOLC_DISABLED},
                 {"{name: a, maxCount: 2, prefab: plain}", POOLC_OK}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        poolc_pool *pool = load("{name: a, maxCount: 2, prewarm: all}");
        poolc_handle old = take(pool);
        f.journal[0] = '\0';
        f.on_release = f.on_destroy = expect_old_prefab;
        assert_ok(reload(cases[i].pools));
        f.on_release = f.on_destroy = NULL;
        assert_journal("cDD");
        assert_int_equal(poolc_acquire(pool).result, cases[i].then);
        assert_int_equal(find("a") != NULL, cases[i].then != POOLC_NOT_FOUND);
        assert_ptr_equal(poolc_find_key(f.manager, poolc_key_of("a"), NULL), find("a"));
        assert_ok(reload("{name: a, maxCount: 2}"));
        assert_ptr_equal(find("a"), pool);
        fill(pool, NULL, 2);
        assert_false(alive(old));
    }
}

TEST(a_change_of_type_is_refused_even_after_removal) {
    poolc_handle handle = take(load("{name: a, maxCount: 1}"));
    assert_int_equal(reload("{name: a, maxCount: 1, prefab: wide}"), POOLC_BAD_PREFAB);
    assert_int_equal(poolc_reload(f.manager, "junk", 4, &f.error), POOLC_BAD_BLOB);
    assert_true(alive(handle));
    assert_ok(reload(""));
    assert_int_equal(reload("{name: a, maxCount: 1, prefab: wide}"), POOLC_BAD_PREFAB);
}

TEST(a_new_name_with_an_old_names_key_is_refused) {
    load("{name: 8yn0iYCKYHlIj4-BwPqk, maxCount: 1}");
    assert_int_equal(reload("{name: GReLUrM4wMqfg9yzV3KQ, maxCount: 1}"), POOLC_BAD_BLOB);
}

TEST(a_growing_pool_that_becomes_bounded_stops_allocating) {
    poolc_pool *pool = load("{name: a, maxCount: unlimited, idleTimeout: 1s}");
    fill(pool, NULL, 300);
    poolc_release_all(pool);
    poolc_advance(f.manager, 1);
    fill(pool, NULL, 70);
    assert_ok(reload("{name: a, maxCount: 250, idleTimeout: 1s}"));
    size_t allocations = f.allocations;
    for (int round = 0; round < 2; round++) {
        fill(pool, NULL, 300);
        assert_stat(pool, live, 250);
        poolc_release_all(pool);
        poolc_advance(f.manager, 1);
    }
    assert_int_equal(f.allocations, allocations);
}

TEST(reloading_over_and_over_takes_no_more_memory) {
    poolc_pool *pool = load("{name: a, maxCount: 1}");
    size_t settled = 0;
    for (int i = 0; i < 200; i++) {
        assert_ok(reload(i % 2 ? "{name: a, maxCount: 90, groups: g}, {name: b, maxCount: 9}"
                               : "{name: a, maxCount: unlimited, prefab: twin}"));
        fill(pool, NULL, 200);
        settled = i == 9 ? f.held_bytes : settled;
    }
    assert_int_equal(f.held_bytes, settled);
}

TEST(a_change_of_size_alignment_or_type_name_alone_is_refused) {
    f.options.prefabs = (poolc_prefab[]){{"thing", "T", .size = 16, .align = 8},
                                         {"larger", "T", .size = 24, .align = 8},
                                         {"stricter", "T", .size = 16, .align = 16},
                                         {"other", "U", .size = 16, .align = 8}};
    f.options.prefab_count = 4;
    load("{name: a, maxCount: 1}");
    assert_int_equal(reload("{name: a, maxCount: 1, prefab: larger}"), POOLC_BAD_PREFAB);
    assert_int_equal(reload("{name: a, maxCount: 1, prefab: stricter}"), POOLC_BAD_PREFAB);
    assert_int_equal(reload("{name: a, maxCount: 1, prefab: other}"), POOLC_BAD_PREFAB);
}

static void fail_the_next_allocation(const poolc_event *event) {
    (void)event;
    f.failing_allocation = 1;
}

TEST(a_grown_pool_is_rebound_without_allocating_and_freed_when_removed) {
    poolc_pool *pool = load("{name: a, maxCount: unlimited}");
    fill(pool, NULL, 1000);
    f.on_release = fail_the_next_allocation;
    assert_ok(reload("{name: a, maxCount: unlimited, prefab: twin, prewarm: 1000}"));
    assert_int_equal(f.failing_allocation, 1);
    assert_stat(pool, idle, 1000);
    size_t held = f.held_bytes;
    f.failing_allocation = 0;
    assert_ok(reload(""));
    assert_true(f.held_bytes < held - 1000 * sizeof(Thing));
}

TEST(an_acquire_sheds_no_surplus_that_outranks_it) {
    poolc_pool *pool = load("{name: a, maxCount: 2, eviction: priority}");
    poolc_handle high = take_with(pool, 7);
    poolc_pin(f.manager, high, true);
    poolc_pin(f.manager, take_with(pool, 7), true);
    assert_ok(reload("{name: a, maxCount: 1, eviction: priority}"));
    poolc_pin(f.manager, high, false);
    assert_int_equal(poolc_acquire(pool).result, POOLC_FULL);
    assert_true(alive(high));
}

TEST(ages_survive_a_reload_from_priority_to_oldest) {
    poolc_pool *pool = load("{name: a, maxCount: 24, eviction: priority}");
    poolc_handle handles[24];
    for (int i = 0; i < 24; i++) {
        handles[i] = take_with(pool, 7 - i % 8);
    }
    assert_ok(reload("{name: a, maxCount: 24}"));
    for (int i = 0; i < 24; i++) {
        assert_int_equal(poolc_acquire(pool).evicted, handles[i]);
    }
}

TEST(priorities_survive_reloads_through_policies_that_ignore_them) {
    const char *const starts[] = {"{name: a, maxCount: 8, prefab: plain, eviction: priority}",
                                  "{name: a, maxCount: 8, prefab: plain}",
                                  "{name: a, maxCount: 8, prefab: plain, lifetime: 1s}"};
    for (size_t start = 0; start < COUNT(starts); start++) {
        poolc_pool *pool = load(starts[start]);
        poolc_handle handles[8];
        fill(pool, NULL, 11); // So that the lives below begin by evicting.
        for (int priority = 7; priority >= 0; priority--) {
            handles[priority] = take_with(pool, priority);
        }
        assert_ok(reload("{name: a, maxCount: 8, prefab: plain, eviction: none}"));
        assert_ok(poolc_touch(f.manager, handles[6]));
        assert_ok(reload(starts[0]));
        for (int priority = 0; priority < 8; priority++) {
            assert_int_equal(poolc_acquire_with(pool, 7, NULL).evicted, handles[priority]);
            assert_int_equal(poolc_acquire(pool).result, POOLC_FULL);
        }
    }
}

TEST(pins_survive_a_change_of_policy) {
    poolc_pool *pool = load("{name: a, maxCount: 6, eviction: priority}");
    poolc_handle handles[6];
    for (int i = 0; i < 6; i++) {
        handles[i] = take_with(pool, i % 2);
        poolc_pin(f.manager, handles[i], i != 3 && i != 4);
    }
    assert_int_equal(poolc_next_victim(pool), handles[4]);
    assert_ok(reload("{name: a, maxCount: 6}"));
    assert_int_equal(poolc_next_victim(pool), handles[3]);
    assert_ok(reload("{name: a, maxCount: 5, eviction: priority}"));
    assert_true(alive(handles[3]) && !alive(handles[4]));
}

TEST(a_reload_may_disable_a_pool_and_give_it_priorities_at_once) {
    fill(load("{name: a, maxCount: 3}"), NULL, 3);
    assert_ok(reload("{name: a, maxCount: disabled, eviction: priority, prefab: unbound}"));
    assert_stat(find("a"), live, 0);
    assert_ok(reload("{name: a, maxCount: 2, eviction: priority}"));
    take_with(find("a"), 5);
    poolc_handle lowest = take_with(find("a"), 1);
    assert_int_equal(poolc_acquire_with(find("a"), 1, NULL).evicted, lowest);
}

RUN(CASE(a_reload_may_disable_a_pool_and_give_it_priorities_at_once),
    CASE(survivors_keep_their_handles_addresses_and_deadlines),
    CASE(raising_max_count_in_odd_steps_keeps_every_slot_usable),
    CASE(a_lower_max_count_destroys_idle_then_evicts_the_oldest),
    CASE(a_pool_that_may_not_evict_drains), CASE(what_pins_kept_above_max_count_goes_once_unpinned),
    CASE(a_removed_disabled_or_rebound_pool_is_cleared_by_its_old_hooks),
    CASE(a_change_of_type_is_refused_even_after_removal),
    CASE(a_new_name_with_an_old_names_key_is_refused),
    CASE(a_growing_pool_that_becomes_bounded_stops_allocating),
    CASE(reloading_over_and_over_takes_no_more_memory),
    CASE(a_change_of_size_alignment_or_type_name_alone_is_refused),
    CASE(a_grown_pool_is_rebound_without_allocating_and_freed_when_removed),
    CASE(an_acquire_sheds_no_surplus_that_outranks_it),
    CASE(ages_survive_a_reload_from_priority_to_oldest),
    CASE(priorities_survive_reloads_through_policies_that_ignore_them),
    CASE(pins_survive_a_change_of_policy))
