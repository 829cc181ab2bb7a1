#include "fixture.h"

static poolc_event seen;
static poolc_result inner;

static void remember(const poolc_event *event) {
    seen = *event;
}

static void acquire_again(const poolc_event *event) {
    poolc_result result = poolc_acquire(event->pool).result;
    inner = result == POOLC_OK ? inner : result;
}

TEST(events_carry_the_instance_the_handle_the_argument_and_the_user) {
    poolc_pool *pool = load("{name: a, maxCount: 1}");
    f.on_acquire = remember;
    for (int i = 0; i < 3; i++) {
        poolc_acquired got = poolc_acquire_with(pool, 0, &i);
        assert_true(seen.manager == f.manager && seen.pool == pool && seen.arg == &i &&
                    !seen.reason);
        assert_true(seen.instance == got.instance && seen.handle == got.handle);
        assert_string_equal(seen.user, "thing");
    }
    poolc_handle handle = seen.handle;
    f.on_release = remember;
    poolc_release(f.manager, handle);
    assert_true(seen.handle == handle && seen.reason == POOLC_RELEASED && !seen.arg);
    f.on_destroy = remember;
    poolc_discard(f.manager, take(pool));
    assert_int_equal(seen.handle, 0);
    assert_journal("CAeAeArArD");
}

static void expect_zeroed(const poolc_event *event) {
    assert_int_equal(((Thing *)event->instance)->value, 0);
}

TEST(bytes_are_zeroed_at_creation_and_then_kept_between_lives) {
    poolc_pool *pool = load("{name: a, maxCount: 1}");
    f.on_create = expect_zeroed;
    poolc_acquired got = poolc_acquire(pool);
    ((Thing *)got.instance)->value = 7;
    poolc_release(f.manager, got.handle);
    got = poolc_acquire(pool);
    assert_int_equal(((Thing *)got.instance)->value, 7);
    poolc_discard(f.manager, got.handle);
    take(pool);
    assert_journal("CArArDCA");
}

TEST(initial_is_copied_before_each_life) {
    static const Thing initial = {42};
    f.options.prefabs = &(poolc_prefab){.id = "thing", POOLC_TYPE(Thing), .initial = &initial};
    f.options.prefab_count = 1;
    poolc_pool *pool = load("{name: a, maxCount: 1}");
    for (int i = 0; i < 4; i++) {
        assert_int_equal(((Thing *)poolc_acquire(pool).instance)->value++, 42);
    }
}

TEST(a_failed_create_gives_no_instance_and_frees_its_place) {
    poolc_pool *pool = load("{name: a, maxCount: 1, eviction: none}");
    f.failing_create = 1;
    assert_int_equal(poolc_acquire(pool).result, POOLC_CREATE_FAILED);
    take(pool);
    assert_journal("CCA");
    assert_stat(pool, created, 1);
}

TEST(a_hook_that_acquires_never_evicts_or_takes_its_own_slot) {
    reaction *hooks[] = {&f.on_create, &f.on_acquire, &f.on_release, &f.on_destroy};
    for (size_t i = 0; i < COUNT(hooks); i++) {
        poolc_pool *pool = load("{name: a, maxCount: 1}");
        inner = POOLC_OK;
        *hooks[i] = acquire_again;
        fill(pool, NULL, 3);
        poolc_discard(f.manager, take(pool));
        *hooks[i] = NULL;
        assert_int_equal(inner, POOLC_BUSY);
        assert_stat(pool, evicted, 3);
        assert_stat(pool, live, 0);
    }
}

TEST(a_hook_that_always_acquires_comes_to_an_end) {
    f.on_acquire = acquire_again;
    poolc_pool *pool = load("{name: a, maxCount: 5}, {name: b, maxCount: unlimited}");
    take(pool);
    assert_stat(pool, live, 5);
    take(find("b"));
    assert_stat(find("b"), live, 1000);
    assert_int_equal(inner, POOLC_BUSY);
}

static void release_self_and_acquire(const poolc_event *event) {
    assert_ok(poolc_release(event->manager, event->handle));
    acquire_again(event);
}

static void discard_self(const poolc_event *event) {
    assert_ok(poolc_discard(event->manager, event->handle));
    assert_journal("Ar");
}

TEST(on_acquire_may_end_its_own_life_and_holds_the_slot_until_it_returns) {
    poolc_pool *pool = load("{name: a, maxCount: 1}");
    poolc_handle victim = take(pool);
    f.on_acquire = release_self_and_acquire;
    poolc_acquired got = poolc_acquire(pool);
    assert_int_equal(got.result, POOLC_STALE);
    assert_true(!got.instance && !got.handle && got.evicted == victim);
    assert_int_equal(inner, POOLC_BUSY);
    assert_journal("CAeAr");
    f.on_acquire = discard_self;
    assert_int_equal(poolc_acquire(pool).result, POOLC_STALE);
    assert_journal("D");
}

static void expect_stale(const poolc_event *event) {
    assert_null(poolc_get(event->manager, event->handle));
    assert_int_equal(poolc_release(event->manager, event->handle), POOLC_STALE);
    assert_int_equal(poolc_next_victim(event->pool), 0);
}

TEST(on_release_finds_its_handle_already_stale) {
    poolc_pool *pool = load("{name: a, maxCount: 1}");
    f.on_release = expect_stale;
    fill(pool, NULL, 2);
    poolc_release(f.manager, take(pool));
    assert_journal("CAeAeAr");
}

static void try_the_forbidden(const poolc_event *event) {
    assert_int_equal(reload(""), POOLC_BUSY);
    assert_int_equal(poolc_reload_file(event->manager, "missing.bin", &f.error), POOLC_BUSY);
    assert_int_equal(poolc_advance(event->manager, 1), POOLC_BUSY);
    assert_int_equal(poolc_prewarm(event->manager, 9), 2);
}

TEST(hooks_cannot_reload_advance_or_prewarm) {
    f.options.flags = POOLC_DEFER_PREWARM;
    f.on_acquire = try_the_forbidden;
    take(load("{name: a, maxCount: 3, prewarm: all}"));
    assert_journal("CA");
}

static void release_next_and_spark(const poolc_event *event) {
    poolc_release(event->manager, (poolc_handle)((Thing *)event->instance)->value);
    take(find("spark"));
}

TEST(a_long_chain_of_releases_may_still_acquire_elsewhere) {
    poolc_pool *pool =
        load("{name: a, maxCount: 1100}, {name: spark, maxCount: 9, lifetime: 1s, prefab: plain}");
    poolc_handle head = 0;
    for (int i = 0; i < 1100; i++) {
        poolc_acquired got = poolc_acquire(pool);
        ((Thing *)got.instance)->value = (int64_t)head;
        head = got.handle;
    }
    f.on_release = release_next_and_spark;
    poolc_release(f.manager, head);
    assert_stat(find("spark"), acquired, 1100);
}

RUN(CASE(events_carry_the_instance_the_handle_the_argument_and_the_user),
    CASE(bytes_are_zeroed_at_creation_and_then_kept_between_lives),
    CASE(initial_is_copied_before_each_life),
    CASE(a_failed_create_gives_no_instance_and_frees_its_place),
    CASE(a_hook_that_acquires_never_evicts_or_takes_its_own_slot),
    CASE(a_hook_that_always_acquires_comes_to_an_end),
    CASE(on_acquire_may_end_its_own_life_and_holds_the_slot_until_it_returns),
    CASE(on_release_finds_its_handle_already_stale), CASE(hooks_cannot_reload_advance_or_prewarm),
    CASE(a_long_chain_of_releases_may_still_acquire_elsewhere))
