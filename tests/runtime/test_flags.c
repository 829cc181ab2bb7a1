// POOLC_NEVER_EVICT and POOLC_NEVER_REFUSE: a pool file cannot break what the code relies on.
#include "fixture.h"

// Pool `a` has the flag. `key` is what the message must name, or NULL if the file is allowed.
typedef struct {
    const char *groups, *pools, *key;
} pool_file;

#define CAP "{name: g, maxCount: 4}"
#define NO_CAP "{name: g, maxCount: unlimited}"

static void assert_outcome(poolc_result result, const pool_file *file, const char *flag) {
    if (result != (file->key ? POOLC_BAD_PREFAB : POOLC_OK)) {
        fail_msg("%s gave %s", file->pools, poolc_result_name(result));
    }
    if (file->key) {
        assert_contains(f.error.message, "pool 'a'");
        assert_contains(f.error.message, flag);
        assert_contains(f.error.message, file->key);
    }
}

// Each file is tried in a load and in a reload, with and without limits.
static void try_files(const pool_file *files, size_t count, const char *flag) {
    for (size_t i = 0; i < 2 * count; i++) {
        const pool_file *file = &files[i / 2];
        f.options.flags = i % 2 ? POOLC_LIFT_LIMITS : 0;
        f.groups = NULL;
        poolc_pool *pool = load("{name: a, maxCount: unlimited, prewarm: 1}");
        f.groups = file->groups;
        assert_outcome(reload(file->pools), file, flag);
        assert_true(!file->key || poolc_pool_definition(pool).prewarm == 1);
        try_load(file->pools);
        assert_outcome(f.error.code, file, flag);
    }
}

TEST(never_evict_allows_only_pools_that_cannot_end_a_life) {
    const pool_file files[] = {
        {NULL, "{name: a, maxCount: unlimited, idleTimeout: 1s}", NULL},
        {NULL, "{name: a, maxCount: unlimited, eviction: priority}", NULL},
        {NULL, "{name: a, maxCount: 3, eviction: none}", NULL},
        {NULL, "{name: a, maxCount: disabled, lifetime: 1s}", NULL},
        {NO_CAP, "{name: a, maxCount: unlimited, groups: g}", NULL},
        {CAP, "{name: a, maxCount: unlimited, eviction: none, groups: g}", NULL},
        {CAP,
         "{name: a, maxCount: unlimited, groups: h}, {name: b, maxCount: 1, prefab: twin, groups: "
         "g}",
         NULL},
        {NULL, "{name: a, maxCount: 3}", "eviction: none"},
        {NULL, "{name: a, maxCount: 3, eviction: priority}", "eviction: none"},
        {NULL, "{name: a, maxCount: 3, eviction: none, lifetime: 1s}", "lifetime"},
        {NULL, "{name: a, maxCount: unlimited, lifetime: 1s}", "lifetime"},
        {CAP, "{name: a, maxCount: unlimited, groups: [h, g]}", "eviction: none"},
    };
    prefab_named("thing")->flags = POOLC_NEVER_EVICT;
    try_files(files, COUNT(files), "POOLC_NEVER_EVICT");
}

#define MEMBER(settings) "{name: b, prefab: twin, groups: g, " settings "}"

TEST(never_refuse_allows_only_pools_that_always_make_room) {
    const pool_file files[] = {
        {NULL, "{name: a, maxCount: 3, lifetime: 1s}", NULL},
        {NULL, "{name: a, maxCount: unlimited, eviction: none}", NULL},
        {CAP, "{name: a, maxCount: 3, groups: g, priority: 2}," MEMBER("maxCount: 3, priority: 2"),
         NULL},
        {CAP, "{name: a, maxCount: 3, groups: g}," MEMBER("maxCount: disabled, priority: 2"), NULL},
        {NO_CAP, "{name: a, maxCount: 3, groups: g}," MEMBER("maxCount: 3, eviction: none"), NULL},
        {NULL, "{name: a, maxCount: 3, eviction: none}", "eviction: oldest"},
        {NULL, "{name: a, maxCount: 3, eviction: priority}", "eviction: oldest"},
        {NULL, "{name: a, maxCount: disabled}", "maxCount"},
        {CAP, "{name: a, maxCount: unlimited, eviction: none, groups: g}", "eviction: oldest"},
        {CAP, "{name: a, maxCount: 3, groups: g}," MEMBER("maxCount: 3, eviction: none"),
         "'eviction: oldest' in pool 'b'"},
        {CAP, "{name: a, maxCount: 3, groups: g}," MEMBER("maxCount: 3, eviction: priority"),
         "'eviction: oldest' in pool 'b'"},
        {CAP, "{name: a, maxCount: unlimited, groups: g}," MEMBER("maxCount: 3, priority: 1"),
         "priority of pool 'b'"},
    };
    prefab_named("thing")->flags = POOLC_NEVER_REFUSE;
    try_files(files, COUNT(files), "POOLC_NEVER_REFUSE");
}

TEST(both_flags_together_need_an_unlimited_pool_outside_any_cap) {
    const pool_file files[] = {
        {NULL, "{name: a, maxCount: unlimited}", NULL},
        {NULL, "{name: a, maxCount: 3}", "maxCount: unlimited"},
        {NULL, "{name: a, maxCount: 3, eviction: none}", "maxCount: unlimited"},
        {NULL, "{name: a, maxCount: disabled}", "maxCount: unlimited"},
        {NULL, "{name: a, maxCount: 3, lifetime: 1s}", "'maxCount: unlimited', and no lifetime"},
        {CAP, "{name: a, maxCount: unlimited, groups: g}", "group"},
        {CAP, "{name: a, maxCount: unlimited, groups: g, eviction: none}", "group"},
    };
    prefab_named("thing")->flags = POOLC_NEVER_EVICT | POOLC_NEVER_REFUSE;
    try_files(files, COUNT(files), "both POOLC_NEVER_EVICT and POOLC_NEVER_REFUSE");
}

TEST(pools_with_different_flags_are_told_not_to_share_a_cap) {
    const pool_file files[] = {
        {CAP, "{name: a, maxCount: 3, groups: g}," MEMBER("maxCount: 3"), "out of group 'g'"},
        {CAP, MEMBER("maxCount: 3, eviction: none") ", {name: a, maxCount: 3, groups: g}",
         "out of group 'g'"},
        {CAP, "{name: a, maxCount: 3}," MEMBER("maxCount: 3, eviction: none"), NULL},
        {CAP, "{name: a, maxCount: 3, groups: g}," MEMBER("maxCount: disabled"), NULL},
    };
    prefab_named("thing")->flags = POOLC_NEVER_REFUSE;
    prefab_named("twin")->flags = POOLC_NEVER_EVICT;
    try_files(files, COUNT(files), "pool 'b' has POOLC_NEVER_EVICT");
}

TEST(no_reload_clears_a_never_evict_pool_while_it_has_live_instances) {
    const char *const clearing[] = {"", "{name: a, maxCount: disabled}",
                                    "{name: a, maxCount: unlimited, prefab: twin}"};
    prefab_named("thing")->flags = POOLC_NEVER_EVICT;
    for (size_t i = 0; i < COUNT(clearing); i++) {
        poolc_handle handle = take(load("{name: a, maxCount: unlimited}"));
        assert_int_equal(reload(clearing[i]), POOLC_BAD_PREFAB);
        assert_contains(f.error.message, "pool 'a' has POOLC_NEVER_EVICT");
        assert_ok(poolc_release(f.manager, handle));
        assert_ok(reload(clearing[i]));
    }
}

TEST(a_lower_limit_or_cap_takes_nothing_from_a_never_evict_pool) {
    prefab_named("thing")->flags = POOLC_NEVER_EVICT;
    poolc_pool *pool = load("{name: a, maxCount: unlimited}");
    fill(pool, NULL, 10);
    f.groups = CAP;
    assert_ok(reload(
        "{name: a, maxCount: 5, eviction: none, groups: g}," MEMBER("maxCount: 9, priority: 7")));
    assert_int_equal(poolc_acquire(find("b")).result, POOLC_FULL);
    assert_stat(pool, live, 10);
}

TEST(a_never_refuse_pool_cannot_be_removed) {
    prefab_named("thing")->flags = POOLC_NEVER_REFUSE;
    poolc_pool *pool = load("{name: a, maxCount: 1}");
    assert_int_equal(reload(""), POOLC_BAD_PREFAB);
    assert_contains(f.error.message, "pool 'a' has POOLC_NEVER_REFUSE");
    take(pool);
}

TEST(a_pool_keeps_its_flags_under_another_prefab) {
    prefab_named("thing")->flags = POOLC_NEVER_EVICT;
    prefab_named("twin")->flags = POOLC_NEVER_REFUSE;
    load("{name: a, maxCount: unlimited}");
    assert_int_equal(reload("{name: a, maxCount: 3, prefab: plain}"), POOLC_BAD_PREFAB);
    assert_ok(reload("{name: a, maxCount: unlimited, prefab: twin}"));
    assert_ok(reload("{name: a, maxCount: unlimited, prefab: plain}"));
    assert_int_equal(reload("{name: a, maxCount: 3, prefab: plain}"), POOLC_BAD_PREFAB);
    assert_contains(f.error.message, "POOLC_NEVER_EVICT");
    assert_int_equal(reload("{name: a, maxCount: 3, prefab: plain, eviction: none}"),
                     POOLC_BAD_PREFAB);
    assert_contains(f.error.message, "POOLC_NEVER_REFUSE");
}

TEST(an_unknown_flag_fails_the_load) {
    prefab_named("thing")->flags = 1u << 20;
    assert_null(try_load("{name: a, maxCount: 1}"));
    assert_contains(f.error.message, "unknown flag");
}

RUN(CASE(never_evict_allows_only_pools_that_cannot_end_a_life),
    CASE(never_refuse_allows_only_pools_that_always_make_room),
    CASE(both_flags_together_need_an_unlimited_pool_outside_any_cap),
    CASE(pools_with_different_flags_are_told_not_to_share_a_cap),
    CASE(no_reload_clears_a_never_evict_pool_while_it_has_live_instances),
    CASE(a_lower_limit_or_cap_takes_nothing_from_a_never_evict_pool),
    CASE(a_never_refuse_pool_cannot_be_removed), CASE(a_pool_keeps_its_flags_under_another_prefab),
    CASE(an_unknown_flag_fails_the_load))
