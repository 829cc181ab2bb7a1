// Limits that the game sets from code.
#include "fixture.h"

#define assert_max_count(pool, expected)                                                           \
    assert_int_equal(poolc_pool_definition(pool).max_count, expected)

TEST(it_evicts_disables_and_prewarms_as_a_reload_does) {
    poolc_pool *pool = load("{name: a, maxCount: 3, prewarm: 3}");
    poolc_handle handles[2];
    fill(pool, handles, 2);
    assert_journal("CCCAA");
    assert_ok(poolc_set_max_count(pool, 1, NULL));
    assert_journal("DeD");
    assert_true(alive(handles[1]) && poolc_pool_definition(pool).prewarm == 1);
    assert_ok(poolc_set_max_count(pool, 0, NULL));
    assert_int_equal(poolc_acquire(pool).result, POOLC_DISABLED);
    assert_ok(poolc_set_max_count(pool, POOLC_UNLIMITED, NULL));
    assert_journal("cDCCC");
    fill(pool, NULL, 100);
    assert_stat(pool, live, 100);
}

TEST(it_lasts_until_the_file_changes_that_number) {
    f.groups = "{name: g, maxCount: 9}";
    poolc_pool *pool = load("{name: a, maxCount: 3, groups: g}");
    assert_ok(poolc_set_max_count(pool, 5, NULL));
    assert_ok(poolc_set_group_max_count(f.manager, poolc_pool_definition(pool).groups[0], 4, NULL));
    assert_ok(reload("{name: b, maxCount: 1, groups: f}, {name: a, maxCount: 3, groups: g}"));
    assert_max_count(pool, 5);
    assert_int_equal(poolc_group_max_count(f.manager, "g"), 4);

    f.groups = "{name: g, maxCount: 8}";
    assert_ok(reload("{name: a, maxCount: 2, groups: g}"));
    assert_int_equal(poolc_group_max_count(f.manager, "g"), 8);
    assert_ok(reload("{name: a, maxCount: 3, groups: g}"));
    assert_max_count(pool, 3);
}

static void try_to_set(const poolc_event *event) {
    assert_int_equal(poolc_set_max_count(event->pool, 9, &f.error), POOLC_BUSY);
}

TEST(a_refusal_says_why_and_changes_nothing) {
    prefab_named("thing")->flags = POOLC_NEVER_REFUSE;
    f.groups = "{name: g, maxCount: unlimited}";
    poolc_pool *pool = load("{name: a, maxCount: 3, groups: [g, plain]},"
                            "{name: b, maxCount: disabled, prefab: unbound}");
    poolc_pool *unbound = find("b");
    assert_int_equal(poolc_set_max_count(pool, (uint32_t)-2, &f.error), POOLC_BAD_ARGUMENT);
    assert_contains(f.error.message, "pool 'a' cannot have maxCount 4294967294");
    assert_int_equal(poolc_set_max_count(pool, 0, &f.error), POOLC_BAD_PREFAB);
    assert_int_equal(poolc_set_max_count(unbound, 1, &f.error), POOLC_BAD_PREFAB);
    assert_int_equal(poolc_set_group_max_count(f.manager, "g", 0, &f.error), POOLC_BAD_ARGUMENT);
    assert_int_equal(poolc_set_group_max_count(f.manager, "plain", 1, &f.error), POOLC_NOT_FOUND);
    assert_contains(f.error.message, "top-level 'groups'");
    assert_int_equal(poolc_set_group_max_count(NULL, NULL, 1, &f.error), POOLC_BAD_ARGUMENT);
    assert_int_equal(poolc_set_max_count(NULL, 1, &f.error), POOLC_NOT_FOUND);
    f.failing_allocation = 1;
    assert_int_equal(poolc_set_max_count(pool, 9, &f.error), POOLC_NO_MEMORY);
    f.on_acquire = try_to_set;
    take(pool);

    assert_ok(reload("{name: a, maxCount: 3, groups: g}"));
    assert_max_count(pool, 3);
    assert_int_equal(poolc_set_max_count(unbound, 1, &f.error), POOLC_NOT_FOUND);
}

RUN(CASE(it_evicts_disables_and_prewarms_as_a_reload_does),
    CASE(it_lasts_until_the_file_changes_that_number), CASE(a_refusal_says_why_and_changes_nothing))
