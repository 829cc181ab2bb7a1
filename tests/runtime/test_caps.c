// Groups whose pools share a cap.
#include "fixture.h"

#define MEMBER(name, settings) "{name: " #name ", groups: g, " settings "},"
#define GROWING(name) MEMBER(name, "maxCount: unlimited")

static poolc_pool *a, *b, *c;

static void cap_at(int most) {
    static char groups[40];
    snprintf(groups, sizeof groups, "{name: g, maxCount: %d}", most);
    f.groups = groups;
}

static void load_capped(int most, const char *pools) {
    cap_at(most);
    f.on_create = f.on_acquire = f.on_release = f.on_destroy = NULL;
    a = load(pools);
    b = poolc_pool_at(f.manager, NULL, 1);
    c = poolc_pool_at(f.manager, NULL, 2);
}

static poolc_stats group(void) {
    return poolc_group_stats(f.manager, "g");
}

static void assert_evicts(poolc_pool *pool, int priority, poolc_handle victim) {
    poolc_acquired got = poolc_acquire_with(pool, priority, NULL);
    assert_ok(got.result);
    assert_int_equal(got.evicted, victim);
    assert_false(alive(victim));
}

static void assert_refuses(poolc_pool *pool, int priority) {
    uint64_t evicted = group().evicted;
    assert_int_equal(poolc_acquire_with(pool, priority, NULL).result, POOLC_FULL);
    assert_int_equal(group().evicted, evicted);
}

// ---- Who gives way ----

TEST(a_full_group_evicts_its_oldest_which_counts_in_its_own_pool) {
    load_capped(3, GROWING(a) MEMBER(b, "maxCount: 9") "{name: c, maxCount: 9}");
    poolc_handle handles[] = {take(c), take(a), take(b), take(a)};
    f.journal[0] = '\0';
    assert_evicts(b, 0, handles[1]);
    assert_journal("CeA");
    assert_evicts(b, 0, handles[2]);
    assert_journal("eA");
    assert_evicts(c, 0, 0);
    assert_stat(a, evicted, 1);
    assert_stat(a, idle, 1);
    assert_stat(b, evicted, 1);
    assert_true(alive(handles[0]) && alive(handles[3]));
}

TEST(a_touch_or_an_unpin_renews_the_age_across_pools) {
    load_capped(3, GROWING(a) GROWING(b) GROWING(c));
    poolc_handle handles[] = {take(a), take(b), take(c)};
    poolc_pin(f.manager, handles[0], true);
    poolc_touch(f.manager, handles[1]);
    poolc_pin(f.manager, handles[0], false);
    for (int i = 2; i >= 0; i--) {
        assert_evicts(a, 0, handles[i]);
    }
}

TEST(a_full_pool_follows_its_own_policy_before_its_groups) {
    load_capped(3, GROWING(a) MEMBER(b, "maxCount: 1, priority: 7")
                       MEMBER(c, "maxCount: 1, priority: 7, eviction: none"));
    poolc_handle handles[] = {take(a), take(b), take(c)};
    assert_evicts(b, 0, handles[1]);
    assert_refuses(c, 0);
    assert_true(alive(handles[0]));
    assert_null(strstr(f.log, "group"));
}

TEST(the_victim_is_the_least_by_its_pools_priority_then_its_own_then_its_age) {
    load_capped(6, MEMBER(a, "maxCount: 9, priority: 1, eviction: priority")
                       MEMBER(b, "maxCount: 9, priority: 1")
                           MEMBER(c, "maxCount: 9, eviction: priority")
                               MEMBER(d, "maxCount: 9, priority: 7"));
    poolc_handle victims[6];
    victims[5] = take_with(a, 1);
    victims[2] = take_with(a, 0);
    victims[3] = take_with(b, 7); // Outside a priority pool this counts as 0.
    victims[4] = take_with(a, 0);
    victims[1] = take_with(c, 7);
    victims[0] = take_with(c, 6);
    for (size_t i = 0; i < COUNT(victims); i++) {
        assert_evicts(find("d"), 0, victims[i]);
    }
}

TEST(a_newcomer_that_ranks_below_the_victim_is_refused_and_counts_in_its_own_pool) {
    load_capped(1, MEMBER(a, "maxCount: 9, priority: 1, eviction: priority") MEMBER(
                       b, "maxCount: 9, priority: 1") MEMBER(c, "maxCount: 9, eviction: priority"));
    poolc_handle held = take_with(a, 3);
    f.journal[0] = '\0';
    assert_refuses(a, 2);
    assert_refuses(b, 7);
    assert_refuses(c, 7);
    assert_refuses(c, 0);
    assert_journal("");
    assert_stat(c, refused, 2);
    assert_int_equal(group().refused, 4);
    assert_evicts(a, 3, held);
}

TEST(pins_and_eviction_none_protect_but_such_a_pool_may_evict_others) {
    load_capped(3, MEMBER(a, "maxCount: 9, eviction: none") GROWING(b));
    take(a);
    poolc_pin(f.manager, take(b), true);
    assert_evicts(a, 0, take(b));
    assert_refuses(a, 0);
    assert_refuses(b, 0);
}

TEST(a_failed_create_or_allocation_evicts_nothing) {
    load_capped(1, GROWING(a) GROWING(b));
    poolc_handle handle = take(a);
    f.failing_allocation = 1;
    assert_int_equal(poolc_acquire(b).result, POOLC_NO_MEMORY);
    f.failing_create = 1;
    assert_int_equal(poolc_acquire(b).result, POOLC_CREATE_FAILED);
    assert_int_equal(group().evicted, 0);
    assert_evicts(b, 0, handle);
}

TEST(idle_instances_take_no_place_and_every_end_of_a_life_frees_one) {
    load_capped(2, MEMBER(a, "maxCount: 9, prewarm: all, lifetime: 1s")
                       MEMBER(b, "maxCount: 9, prewarm: all"));
    for (int way = 0; way < 5; way++) {
        poolc_handle handles[] = {take(a), take(a)};
        assert_true(poolc_is_full(b));
        poolc_release(f.manager, way == 0 ? handles[0] : 0);
        poolc_discard(f.manager, way == 1 ? handles[0] : 0);
        poolc_evict(f.manager, way == 2 ? handles[0] : 0);
        poolc_release_all(way == 3 ? a : NULL);
        pass_time(way == 4);
        assert_false(poolc_is_full(b));
        assert_evicts(b, 0, 0);
        assert_ok(poolc_release_group(f.manager, "g"));
    }
}

// ---- What the game can see ----

TEST(a_group_logs_its_first_eviction_and_refusal_unless_it_expects_to_be_full) {
    const char *pools = GROWING(a) MEMBER(b, "maxCount: 9, priority: 1");
    load_capped(2, pools);
    for (int round = 0; round < 3; round++) {
        fill(a, NULL, round == 1 ? 0 : 4);
        fill(b, NULL, 4);
        assert_refuses(a, 0);
        assert_int_equal(f.log_lines, 2);
        if (round == 0) {
            assert_ok(reload(pools));
        } else {
            f.groups = "{name: g, maxCount: 2, expectFull: true}";
            a = load(pools);
            b = find("b");
        }
    }
    assert_contains(f.log, "group 'g' is full at maxCount 2 and has begun to evict");
    assert_contains(f.log, "group 'g' is full at maxCount 2 and refused");
}

TEST(a_full_group_makes_its_pools_full_but_the_next_victim_is_each_pools_own) {
    load_capped(2,
                MEMBER(a, "maxCount: 9") MEMBER(b, "maxCount: 9") MEMBER(c, "maxCount: disabled"));
    poolc_handle first = take(a);
    assert_false(poolc_is_full(a));
    poolc_handle second = take(b);
    assert_true(poolc_is_full(a) && poolc_is_full(b) && !poolc_is_full(c));
    assert_true(poolc_next_victim(a) == first && poolc_next_victim(b) == second);
    assert_int_equal(poolc_acquire(c).result, POOLC_DISABLED);
}

TEST(group_statistics_add_up_and_only_a_capped_group_has_a_peak) {
    load_capped(4, "{name: a, maxCount: 2, groups: [g, h], lifetime: 1s}, {name: b, maxCount: 9, "
                   "groups: [h, g]}");
    fill(a, NULL, 3);
    pass_time(1);
    fill(b, NULL, 2);
    poolc_discard(f.manager, take(b));
    poolc_stats expected = {.live = 2,
                            .idle = 2,
                            .peak = 3,
                            .acquired = 6,
                            .evicted = 1,
                            .expired = 2,
                            .created = 5,
                            .destroyed = 1,
                            .bytes = poolc_pool_stats(a).bytes + poolc_pool_stats(b).bytes};
    poolc_stats capped = group();
    assert_memory_equal(&capped, &expected, sizeof expected);
    poolc_stats uncapped = poolc_group_stats(f.manager, "h");
    expected.peak = 0;
    assert_memory_equal(&uncapped, &expected, sizeof expected);
    assert_int_equal(poolc_group_stats(NULL, "g").acquired, 0);
}

TEST(lifted_limits_and_an_unlimited_group_cap_nothing) {
    for (int lifted = 0; lifted < 2; lifted++) {
        f.options.flags = lifted ? POOLC_LIFT_LIMITS : 0;
        f.groups = lifted ? "{name: g, maxCount: 2}" : "{name: g, maxCount: unlimited}";
        fill(load(GROWING(a) GROWING(b)), NULL, 100);
        assert_false(poolc_is_full(find("b")));
        assert_int_equal(group().live, 100);
        assert_true(lifted || group().peak == 0);
    }
}

TEST(two_capped_groups_do_not_affect_each_other) {
    f.groups = "{name: g, maxCount: 2}, {name: h, maxCount: 3}";
    fill(load(GROWING(a) "{name: b, maxCount: unlimited, groups: h}"), NULL, 5);
    fill(find("b"), NULL, 5);
    assert_stat(find("a"), live, 2);
    assert_stat(find("b"), live, 3);
}

// ---- Hooks ----

static poolc_result inner;
static poolc_handle marked;

static void acquire_in_c(const poolc_event *event) {
    if (event->pool != c) {
        inner = poolc_acquire(c).result;
        assert_in_range(group().live, 0, 3);
        assert_valid();
    }
}

TEST(no_hook_of_an_acquire_can_evict_in_its_group) {
    reaction *hooks[] = {&f.on_create, &f.on_release, &f.on_acquire};
    for (size_t i = 0; i < COUNT(hooks); i++) {
        load_capped(3, GROWING(a) GROWING(b) GROWING(c));
        fill(a, NULL, 3);
        *hooks[i] = acquire_in_c;
        inner = POOLC_OK;
        take(b);
        assert_int_equal(inner, POOLC_BUSY);
        assert_stat(c, refused, 1);
        assert_true(group().evicted == 1 && group().peak == 3);
    }
}

TEST(the_hook_of_a_release_may_evict_in_its_group_and_keeps_its_own_place) {
    for (int most = 1; most <= 3; most += 2) {
        load_capped(most, GROWING(a) GROWING(b) MEMBER(c, "maxCount: 9, prefab: plain"));
        fill(b, NULL, (size_t)most - 1);
        poolc_handle dying = take(a);
        // The victim's own hook comes inside an acquire, so it is busy and takes no place.
        f.on_release = acquire_in_c;
        assert_ok(poolc_release(f.manager, dying));
        assert_int_equal(inner, most == 1 ? POOLC_BUSY : POOLC_OK);
        assert_stat(b, evicted, most == 3);
        assert_int_equal(group().live, most - 1);
    }
}

TEST(the_hooks_of_a_clear_or_a_reload_cannot_evict_in_their_group) {
    for (int clears = 0; clears < 2; clears++) {
        load_capped(3, GROWING(a) GROWING(b) GROWING(c));
        take(a);
        fill(b, NULL, 2);
        f.on_release = acquire_in_c;
        poolc_release_all(clears ? a : NULL);
        cap_at(2);
        assert_ok(reload(GROWING(a) GROWING(b) GROWING(c)));
        assert_int_equal(inner, POOLC_BUSY);
        assert_stat(b, live, 2);
        assert_stat(c, acquired, 0);
    }
}

static void pin_the_marked(const poolc_event *event) {
    assert_ok(poolc_pin(event->manager, marked, true));
}

static void release_the_marked(const poolc_event *event) {
    assert_ok(poolc_release(event->manager, marked));
}

TEST(on_create_may_pin_or_release_the_victim) {
    load_capped(2, GROWING(a) GROWING(b) GROWING(c));
    marked = take(a);
    poolc_handle other = take(a);
    f.on_create = pin_the_marked;
    assert_evicts(b, 0, other);
    f.on_create = release_the_marked;
    assert_evicts(c, 0, 0);

    load_capped(1, GROWING(a) GROWING(b));
    marked = take(a);
    f.on_create = pin_the_marked;
    assert_refuses(b, 0);
    assert_stat(b, idle, 1);
}

// ---- Reloads ----

TEST(a_reload_that_adds_or_lowers_a_cap_evicts_in_the_same_order) {
    const char *pools = MEMBER(a, "maxCount: 9, priority: 1") GROWING(b) GROWING(c);
    a = load(pools);
    poolc_handle kept = take(a);
    poolc_handle victims[] = {take(find("c")), take(find("b")), take(find("c"))};
    for (int i = 0; i < 3; i++) {
        cap_at(3 - i);
        f.journal[0] = '\0';
        assert_true(alive(victims[i]));
        assert_ok(reload(pools));
        assert_journal("e");
        assert_false(alive(victims[i]));
    }
    assert_true(alive(kept));
    f.groups = NULL;
    assert_ok(reload(pools));
    fill(a, NULL, 8);
    assert_true(group().live == 9 && group().peak == 0);
}

TEST(what_pins_keep_above_a_lowered_cap_drains) {
    load_capped(5, GROWING(a) GROWING(b));
    poolc_handle handles[5];
    for (size_t i = 0; i < COUNT(handles); i++) {
        poolc_pin(f.manager, handles[i] = take(a), true);
    }
    cap_at(2);
    assert_ok(reload(GROWING(a) GROWING(b)));
    poolc_release(f.manager, handles[0]);
    assert_refuses(b, 0);
    poolc_pin(f.manager, handles[1], false);
    assert_int_equal(poolc_acquire(b).result, POOLC_FULL);
    assert_int_equal(group().live, 3);
    poolc_pin(f.manager, handles[3], false);
    poolc_pin(f.manager, handles[2], false);
    assert_evicts(b, 0, handles[2]);
    assert_int_equal(group().live, 2);
}

TEST(a_pool_brings_its_instances_into_a_group_and_takes_them_out_again) {
    const char *apart = GROWING(a) "{name: b, maxCount: 9}";
    load_capped(3, apart);
    fill(a, NULL, 2);
    fill(b, NULL, 2);
    assert_ok(reload(GROWING(a) GROWING(b)));
    assert_stat(a, live, 1);
    assert_ok(reload(apart));
    fill(a, NULL, 2);
    assert_stat(a, evicted, 1);
    assert_ok(reload(MEMBER(a, "maxCount: disabled") GROWING(b)));
    assert_evicts(b, 0, 0);
    assert_true(poolc_is_full(b));
}

TEST(a_reload_clears_a_member_before_it_evicts_for_a_lower_cap) {
    load_capped(4, GROWING(a) GROWING(b));
    fill(a, NULL, 2);
    fill(b, NULL, 2);
    cap_at(2);
    assert_ok(reload(GROWING(a) MEMBER(b, "maxCount: 9, prefab: twin")));
    assert_stat(a, live, 2);
}

RUN(CASE(a_full_group_evicts_its_oldest_which_counts_in_its_own_pool),
    CASE(a_touch_or_an_unpin_renews_the_age_across_pools),
    CASE(a_full_pool_follows_its_own_policy_before_its_groups),
    CASE(the_victim_is_the_least_by_its_pools_priority_then_its_own_then_its_age),
    CASE(a_newcomer_that_ranks_below_the_victim_is_refused_and_counts_in_its_own_pool),
    CASE(pins_and_eviction_none_protect_but_such_a_pool_may_evict_others),
    CASE(a_failed_create_or_allocation_evicts_nothing),
    CASE(idle_instances_take_no_place_and_every_end_of_a_life_frees_one),
    CASE(a_group_logs_its_first_eviction_and_refusal_unless_it_expects_to_be_full),
    CASE(a_full_group_makes_its_pools_full_but_the_next_victim_is_each_pools_own),
    CASE(group_statistics_add_up_and_only_a_capped_group_has_a_peak),
    CASE(lifted_limits_and_an_unlimited_group_cap_nothing),
    CASE(two_capped_groups_do_not_affect_each_other),
    CASE(no_hook_of_an_acquire_can_evict_in_its_group),
    CASE(the_hook_of_a_release_may_evict_in_its_group_and_keeps_its_own_place),
    CASE(the_hooks_of_a_clear_or_a_reload_cannot_evict_in_their_group),
    CASE(on_create_may_pin_or_release_the_victim),
    CASE(a_reload_that_adds_or_lowers_a_cap_evicts_in_the_same_order),
    CASE(what_pins_keep_above_a_lowered_cap_drains),
    CASE(a_pool_brings_its_instances_into_a_group_and_takes_them_out_again),
    CASE(a_reload_clears_a_member_before_it_evicts_for_a_lower_cap))
