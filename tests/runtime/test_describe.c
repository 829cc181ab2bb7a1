// What a game can show of its pools: bytes, the names of groups, and the table.
#include "fixture.h"

#include <stdio.h>

static void ignore_visit(void *instance, poolc_handle handle, void *user) {
    (void)instance, (void)handle, (void)user;
}

// The rest is the manager's own, and the room that its table of handles has to spare.
static void assert_bytes_near_held(const poolc_pool *pool) {
    assert_in_range(poolc_pool_stats(pool).bytes, f.held_bytes / 10 * 9, f.held_bytes);
}

TEST(bytes_follow_what_the_allocator_has_given) {
    poolc_pool *pool = load("{name: a, maxCount: 5000, prefab: plain, eviction: priority}");
    assert_bytes_near_held(pool);
    assert_ok(poolc_update(pool, 0, ignore_visit, NULL));
    assert_bytes_near_held(pool);
    assert_ok(poolc_set_max_count(pool, POOLC_UNLIMITED, NULL));
    fill(pool, NULL, 50000);
    assert_bytes_near_held(pool);
    uint64_t bytes = poolc_pool_stats(pool).bytes, held = f.held_bytes;
    poolc_release_all(pool);
    poolc_trim(pool, 0);
    assert_true(f.held_bytes < held);
    assert_int_equal(bytes - poolc_pool_stats(pool).bytes, held - f.held_bytes);
}

static char text[1000];

static void describe_from_a_hook(const poolc_event *event) {
    poolc_describe(event->manager, text, sizeof text);
}

TEST(the_table_has_each_pool_and_each_capped_group) {
    f.groups = "{name: effects, maxCount: 2}";
    poolc_pool *pool = load("{name: 총알, maxCount: 1, groups: [level, effects]},"
                            "{name: '%s', maxCount: unlimited}, {name: c, maxCount: disabled}");
    f.on_acquire = describe_from_a_hook;
    size_t allocations = f.allocations;
    fill(pool, NULL, 3);
    char expected[sizeof text];
    snprintf(expected, sizeof expected,
             "pool       live  maxCount    peak  evicted  refused      bytes\n"
             "총알            1         1       1        2        0 %10d\n"
             "%%s            0 unlimited       0        0        0 %10d\n"
             "c             0  disabled       0        0        0 %10d\n"
             "group      live  maxCount    peak  evicted  refused      bytes\n"
             "effects       1         2       1        2        0 %10d\n",
             (int)poolc_pool_stats(pool).bytes, (int)poolc_pool_stats(find("%s")).bytes,
             (int)poolc_pool_stats(find("c")).bytes, (int)poolc_pool_stats(pool).bytes);
    assert_string_equal(text, expected);
    assert_int_equal(f.allocations, allocations);

    size_t length = strlen(expected);
    assert_int_equal(poolc_describe(f.manager, NULL, 0), length);
    for (size_t capacity = 1; capacity <= length + 1; capacity++) {
        memset(text, '!', sizeof text);
        assert_int_equal(poolc_describe(f.manager, text, capacity), length);
        assert_memory_equal(text, expected, capacity - 1);
        assert_memory_equal(text + capacity - 1, "\0!", 2);
    }
    assert_string_equal(poolc_group_at(f.manager, 0), "effects");
    assert_string_equal(poolc_group_at(f.manager, 1), "level");
    assert_true(!poolc_group_at(f.manager, 2) && !poolc_group_at(NULL, 0));
    assert_true(poolc_describe(NULL, text, sizeof text) > 0);
}

RUN(CASE(bytes_follow_what_the_allocator_has_given),
    CASE(the_table_has_each_pool_and_each_capped_group))
