// What a rebind checks and keeps. tests/rebind reloads a real library.
#include "fixture.h"

#include "../ignore.h"

static poolc_result rebind(void) {
    poolc_result result = poolc_rebind(f.manager, &f.options, &f.error);
    assert_valid();
    return result;
}

TEST(a_rebind_keeps_the_instances_and_the_flags_and_takes_the_new_prefabs) {
    f.options.flags = POOLC_LIFT_LIMITS;
    poolc_pool *pool = load("{name: a, maxCount: 1, prefab: plain}");
    poolc_handle old = take(pool);
    thing_of(old)->value = 3;
    f.options.flags = 0;
    *prefab_named("plain") = *prefab_named("lively");
    f.prefabs[2].id = "plain";
    f.prefabs[2].initial = &(Thing){7};
    assert_ok(rebind());
    assert_int_equal(thing_of(take(pool))->value, 7);
    assert_int_equal(thing_of(old)->value, 3);
    assert_journal("A");
    assert_ok(reload("{name: a, maxCount: 1, prefab: plain}"));
    assert_stat(pool, live, 2);
}

TEST(a_disabled_pool_that_a_rebind_gives_a_prefab_can_still_be_reloaded) {
    const char *file = "{name: a, maxCount: disabled, prefab: late}";
    poolc_pool *pool = load(file);
    prefab_named("plain")->id = "late";
    assert_ok(rebind());
    assert_ok(rebind());
    assert_ok(reload(file));
    assert_ok(poolc_set_max_count(pool, 2, NULL));
    assert_int_equal(thing_of(take(pool))->value, 0);
}

static void edit(poolc_prefab *prefab, int way) {
    prefab->version += way == 0;
    prefab->on_create = way == 1 ? NULL : prefab->on_create;
    prefab->on_destroy = way == 2 ? NULL : prefab->on_destroy;
    prefab->size += way == 3;
    prefab->type = way == 4 ? "Other" : prefab->type;
    prefab->flags |= way == 5 ? POOLC_NEVER_EVICT : 0;
    prefab->id = way == 6 ? "renamed" : prefab->id;
}

TEST(a_prefab_that_does_not_suit_the_pool_or_its_instances_changes_nothing) {
    poolc_pool *pool = load("{name: a, maxCount: 2, prewarm: 1}");
    const poolc_prefab was = f.prefabs[0];
    for (int way = 0; way < 7; way++) {
        size_t held = f.held_bytes;
        edit(&f.prefabs[0], way);
        assert_int_equal(rebind(), POOLC_BAD_PREFAB);
        assert_contains(f.error.message, "pool 'a'");
        assert_int_equal(f.held_bytes, held);
        f.prefabs[0] = was;
    }
    assert_int_equal(poolc_trim(pool, 0), 1);
    for (int way = 0; way < 3; way++) {
        edit(&f.prefabs[0], way);
        assert_ok(rebind());
    }
}

TEST(each_allocation_of_a_rebind_may_fail) {
    poolc_pool *pool = load("{name: a, maxCount: 2}");
    long nth = 0;
    while (f.failing_allocation = ++nth, rebind() != POOLC_OK) {
        assert_int_equal(f.error.code, POOLC_NO_MEMORY);
        assert_ok(poolc_release(f.manager, take(pool)));
    }
    assert_true(nth > 5);
}

static void rebind_in_a_hook(const poolc_event *event) {
    assert_int_equal(poolc_rebind(event->manager, &f.options, &f.error), POOLC_BUSY);
}

TEST(a_rebind_cannot_add_or_remove_an_allocator_or_a_trace_or_run_in_a_hook) {
    poolc_pool *pool = load("{name: a, maxCount: 2}");
    const poolc_options was = f.options;
    for (int way = 0; way < 3; way++) {
        f.options.trace.write = way == 0 ? ignore_trace : NULL;
        f.options.allocator.deallocate = way > 0 ? NULL : was.allocator.deallocate;
        f.options.allocator.allocate = way > 1 ? NULL : was.allocator.allocate;
        assert_int_equal(rebind(), POOLC_BAD_ARGUMENT);
    }
    f.options = was;
    assert_int_equal(poolc_rebind(NULL, &f.options, &f.error), POOLC_BAD_ARGUMENT);
    f.on_acquire = rebind_in_a_hook;
    take(pool);
}

TEST(a_failure_is_logged_to_the_new_log_and_removed_pools_need_no_prefab) {
    const poolc_options logging = f.options;
    f.options.log.write = ignore_log;
    load("{name: a, maxCount: 1}, {name: b, maxCount: 1, prefab: plain}");
    poolc_pool *removed = find("b");
    assert_ok(reload("{name: a, maxCount: 1}"));
    f.options = logging;
    f.options.prefab_count = 0;
    assert_int_equal(poolc_rebind(f.manager, &f.options, NULL), POOLC_BAD_PREFAB);
    assert_contains(f.log, "which the game has not bound");
    f.options.prefab_count = 1;
    assert_ok(rebind());
    assert_int_equal(poolc_acquire(removed).result, POOLC_NOT_FOUND);
}

TEST(new_flags_that_cannot_share_a_cap_are_told_so) {
    f.groups = "{name: g, maxCount: 4}";
    load("{name: a, maxCount: 3, groups: g},"
         "{name: b, maxCount: 3, groups: g, prefab: twin, eviction: none}");
    prefab_named("thing")->flags = POOLC_NEVER_REFUSE;
    prefab_named("twin")->flags = POOLC_NEVER_EVICT;
    assert_int_equal(rebind(), POOLC_BAD_PREFAB);
    assert_contains(f.error.message, "cannot share a cap");
}

RUN(CASE(new_flags_that_cannot_share_a_cap_are_told_so),
    CASE(a_disabled_pool_that_a_rebind_gives_a_prefab_can_still_be_reloaded),
    CASE(a_rebind_keeps_the_instances_and_the_flags_and_takes_the_new_prefabs),
    CASE(a_prefab_that_does_not_suit_the_pool_or_its_instances_changes_nothing),
    CASE(each_allocation_of_a_rebind_may_fail),
    CASE(a_rebind_cannot_add_or_remove_an_allocator_or_a_trace_or_run_in_a_hook),
    CASE(a_failure_is_logged_to_the_new_log_and_removed_pools_need_no_prefab))
