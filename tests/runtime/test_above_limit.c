// POOLC_NEVER_REFUSE: when nothing can be evicted, an acquire goes above the limit.
#include "fixture.h"

static poolc_pool *a;

static void load_flagged(const char *pools) {
    prefab_named("thing")->flags = prefab_named("lively")->flags = POOLC_NEVER_REFUSE;
    prefab_named("plain")->flags = POOLC_NEVER_REFUSE;
    a = load(pools);
}

static void split(void *instance, poolc_handle handle, void *user) {
    (void)instance, (void)user;
    assert_int_equal(poolc_acquire(a).evicted, 0);
    assert_true(alive(handle));
}

TEST(a_visit_spawns_at_a_limit_or_a_cap_of_one_and_the_next_acquire_evicts_the_surplus) {
    const char *const files[] = {"{name: a, maxCount: 1, prefab: plain, expectFull: true}",
                                 "{name: a, maxCount: 9, prefab: plain, groups: g}"};
    for (size_t i = 0; i < COUNT(files); i++) {
        f.groups = i == 1 ? "{name: g, maxCount: 1, expectFull: true}" : NULL;
        f.log_lines = 0;
        load_flagged(files[i]);
        for (int frame = 0; frame < 3; frame++) {
            take(a);
            assert_stat(a, live, 1);
            assert_ok(poolc_update(a, 0, split, NULL));
            assert_stat(a, live, 2);
            assert_valid();
        }
        assert_stat(a, refused, 0);
        assert_int_equal(f.log_lines, 1);
        assert_contains(f.log, i == 1 ? "group 'g' went above maxCount 1" : "above maxCount 1");
    }
}

TEST(pins_do_not_refuse_and_a_release_gives_the_memory_back) {
    load_flagged("{name: a, maxCount: 2}");
    poolc_handle handles[200];
    for (size_t i = 0; i < COUNT(handles); i++) {
        assert_ok(poolc_pin(f.manager, handles[i] = take(a), true));
        f.journal[0] = '\0';
    }
    size_t most_bytes = f.held_bytes;
    for (size_t i = COUNT(handles); i-- > 0;) {
        assert_ok(poolc_release(f.manager, handles[i]));
        assert_journal(i >= 2 ? "rD" : "r");
    }
    assert_true(f.held_bytes < most_bytes - 198 * sizeof(Thing));
}

TEST(above_its_own_limit_it_still_evicts_for_the_cap) {
    f.groups = "{name: g, maxCount: 2}";
    load_flagged("{name: a, maxCount: 1, groups: g}, {name: b, maxCount: 1, groups: g}");
    assert_ok(poolc_pin(f.manager, take(a), true));
    poolc_handle other = take(find("b"));
    assert_int_equal(poolc_acquire(a).evicted, other);
    assert_stat(a, live, 2);
    assert_int_equal(poolc_group_stats(f.manager, "g").live, 2);
}

TEST(it_fails_only_without_memory_or_an_instance) {
    load_flagged("{name: a, maxCount: 1}");
    assert_ok(poolc_pin(f.manager, take(a), true));
    f.failing_allocation = 1;
    assert_int_equal(poolc_acquire(a).result, POOLC_NO_MEMORY);
    f.failing_create = 1;
    assert_int_equal(poolc_acquire(a).result, POOLC_CREATE_FAILED);
    assert_valid();
    take(a);
}

// Each victim spawns two, in the last pool of the file if it is in the first, and the other way.
static void spawn_two(const poolc_event *event) {
    poolc_pool *last = poolc_pool_at(f.manager, NULL, poolc_pools(f.manager, NULL, 0) - 1);
    if (event->reason == POOLC_EVICTED) {
        fill(event->pool == a ? last : a, NULL, 2);
    }
    f.journal[0] = '\0';
}

TEST(victims_that_spawn_add_only_a_few_lives_for_each_acquire) {
    const char *const files[] = {"{name: a, maxCount: 1}", "{name: a, maxCount: 99, groups: g}",
                                 "{name: a, maxCount: 1}, {name: b, maxCount: 1}"};
    for (size_t i = 0; i < COUNT(files); i++) {
        f.groups = i == 1 ? "{name: g, maxCount: 1}" : NULL;
        load_flagged(files[i]);
        f.on_release = spawn_two;
        for (size_t nth = 0; nth < 20; nth++) {
            take(poolc_pool_at(f.manager, NULL, nth % poolc_pools(f.manager, NULL, 0)));
        }
        assert_in_range(poolc_pool_stats(a).acquired, 20, 20 * 20);
        assert_ok(reload(files[i]));
        f.on_release = NULL;
    }
}

RUN(CASE(a_visit_spawns_at_a_limit_or_a_cap_of_one_and_the_next_acquire_evicts_the_surplus),
    CASE(pins_do_not_refuse_and_a_release_gives_the_memory_back),
    CASE(above_its_own_limit_it_still_evicts_for_the_cap),
    CASE(it_fails_only_without_memory_or_an_instance),
    CASE(victims_that_spawn_add_only_a_few_lives_for_each_acquire))
