// What AddressSanitizer lets a game use. tests/consumers checks that it reports the rest.
#include "base/platform.h"
#include "fixture.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier)
__attribute__((weak)) void *__asan_region_is_poisoned(void *start, size_t size);

static bool is_usable(void *start, size_t size) {
    return !__asan_region_is_poisoned || __asan_region_is_poisoned(start, size) == NULL;
}

static void assert_poisoned(void *instance, size_t size) {
    for (size_t i = 0; i < size; i++) {
        assert_false(is_usable((char *)instance + i, 1));
    }
}

static void (*deallocate)(void *, void *, size_t);

static void deallocate_if_usable(void *user, void *block, size_t size) {
    assert_true(is_usable(block, size));
    deallocate(user, block, size);
}

// Every test here also checks that memory goes back to the allocator unpoisoned.
static void need_the_sanitizer(void) {
    if (!__asan_region_is_poisoned) {
        skip();
    }
    deallocate = f.options.allocator.deallocate;
    f.options.allocator.deallocate = deallocate_if_usable;
}

TEST(an_instance_of_any_size_is_usable_exactly_while_it_is_live) {
    need_the_sanitizer();
    for (size_t size = 1; size < 40; size += 2) {
        *prefab_named("plain") = (poolc_prefab){.id = "plain", .size = size, .align = 1};
        poolc_pool *pool = load("{name: a, maxCount: 9, prewarm: 8, prefab: plain, lifetime: 1s}");
        poolc_acquired got[7];
        for (size_t i = 0; i < COUNT(got); i++) {
            got[i] = poolc_acquire(pool);
        }
        poolc_release(f.manager, got[0].handle);
        poolc_discard(f.manager, got[2].handle);
        poolc_evict(f.manager, got[4].handle);
        poolc_release_after(f.manager, got[6].handle, 0);
        pass_time(0);
        for (size_t i = 0; i < COUNT(got); i++) {
            assert_int_equal(is_usable(got[i].instance, size), i % 2);
            assert_poisoned(got[i].instance, i % 2 ? 0 : size);
        }
        poolc_release_all(pool);
        assert_poisoned(got[1].instance, 2 * size);
    }
}

static void expect_usable(const poolc_event *event) {
    assert_true(is_usable(event->instance, sizeof(Thing)));
}

static void release_and_expect_usable(const poolc_event *event) {
    poolc_release(event->manager, event->handle);
    expect_usable(event);
}

TEST(an_instance_is_usable_in_all_its_hooks) {
    need_the_sanitizer();
    prefab_named("thing")->flags = POOLC_SAVE_LIVES;
    f.on_create = f.on_acquire = f.on_release = f.on_destroy = expect_usable;
    poolc_pool *pool = load("{name: a, maxCount: 2, lifetime: 1s, idleTimeout: 1s}");
    fill(pool, NULL, 3);
    blob saved = take_snapshot();
    pass_time(1);
    pass_time(1);
    assert_ok(restore_snapshot(saved));
    f.on_acquire = release_and_expect_usable;
    assert_int_equal(poolc_acquire(pool).result, POOLC_STALE);
    assert_journal("CACAeAxxDDCCAAeAr");
}

TEST(the_victim_of_a_group_is_poisoned) {
    need_the_sanitizer();
    f.groups = "{name: g, maxCount: 1}";
    void *victim = thing_of(
        take(load("{name: a, maxCount: 1, groups: g}, {name: b, maxCount: 1, groups: g}")));
    take(find("b"));
    assert_poisoned(victim, sizeof(Thing));
}

TEST(memory_that_a_growing_pool_gives_back_is_unpoisoned) {
    need_the_sanitizer();
    poolc_pool *pool = load("{name: a, maxCount: unlimited, prewarm: 3, idleTimeout: 1s}");
    fill(pool, NULL, 300);
    size_t held = f.held_bytes;
    poolc_release_all(pool);
    pass_time(1);
    assert_true(f.held_bytes < held);
    assert_ok(reload("{name: a, maxCount: 100, prewarm: all}"));
}

TEST(saving_leaves_idle_instances_poisoned) {
    need_the_sanitizer();
    poolc_acquired got = poolc_acquire(load("{name: a, maxCount: 9, prefab: plain}"));
    poolc_release(f.manager, got.handle);
    take_snapshot();
    assert_poisoned(got.instance, sizeof(Thing));
}

TEST(a_restore_poisons_every_instance_that_it_does_not_bring_back) {
    need_the_sanitizer();
    for (size_t used = 0; used <= 100; used += 50) {
        poolc_pool *pool = load("{name: a, maxCount: 200, prefab: plain}");
        poolc_handle handles[200];
        fill(pool, handles, used);
        for (size_t i = 1; i < used; i++) {
            poolc_discard(f.manager, handles[i]);
        }
        blob saved = take_snapshot();
        void *instances[199];
        for (size_t i = 0; i < COUNT(instances); i++) {
            instances[i] = thing_of(take(pool));
        }
        assert_ok(restore_snapshot(saved));
        for (size_t i = 0; i < COUNT(instances); i++) {
            assert_poisoned(instances[i], sizeof(Thing));
        }
        assert_true(used == 0 || is_usable(thing_of(handles[0]), sizeof(Thing)));
    }
}

RUN(CASE(an_instance_of_any_size_is_usable_exactly_while_it_is_live),
    CASE(an_instance_is_usable_in_all_its_hooks), CASE(the_victim_of_a_group_is_poisoned),
    CASE(memory_that_a_growing_pool_gives_back_is_unpoisoned),
    CASE(saving_leaves_idle_instances_poisoned),
    CASE(a_restore_poisons_every_instance_that_it_does_not_bring_back))
