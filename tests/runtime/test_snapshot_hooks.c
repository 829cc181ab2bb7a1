// Which hooks a restore runs, and that one that fails changes nothing.
#include "fixture.h"

static const char *const two_pools = "{name: a, maxCount: 9}, {name: b, maxCount: unlimited}";

static poolc_pool *load_saving_lives(const char *pools) {
    prefab_named("thing")->flags = POOLC_SAVE_LIVES;
    return load(pools);
}

TEST(a_prefab_with_any_hook_must_say_how_it_is_saved) {
    const poolc_prefab all = *prefab_named("thing");
    const poolc_prefab each[] = {
        {.id = "thing", .on_create = all.on_create, .on_destroy = all.on_destroy},
        {.id = "thing", .on_acquire = all.on_acquire},
        {.id = "thing", .on_release = all.on_release}};
    load("{name: a, maxCount: disabled}");
    blob saved = take_snapshot();
    for (size_t i = 0; i < COUNT(each); i++) {
        *prefab_named("thing") = each[i];
        load(two_pools);
        assert_int_equal(poolc_save(f.manager, NULL, 0, &f.error), 0);
        assert_int_equal(f.error.code, POOLC_BAD_PREFAB);
        assert_contains(f.error.message, "'thing'");
        assert_contains(f.error.message, "POOLC_SAVE_BYTES");
        assert_contains(f.error.message, "POOLC_SAVE_LIVES");
        assert_int_equal(restore_snapshot(saved), POOLC_BAD_PREFAB);
    }
}

TEST(saving_bytes_fails_the_load_with_on_create_on_destroy_or_the_other_flag) {
    const poolc_prefab all = *prefab_named("thing");
    const poolc_prefab each[] = {{.id = "thing", .on_create = all.on_create},
                                 {.id = "thing", .on_destroy = all.on_destroy},
                                 {.id = "thing", .flags = POOLC_SAVE_LIVES}};
    for (size_t i = 0; i < COUNT(each); i++) {
        *prefab_named("thing") = each[i];
        prefab_named("thing")->flags |= POOLC_SAVE_BYTES;
        assert_null(try_load(two_pools));
        assert_int_equal(f.error.code, POOLC_BAD_PREFAB);
        assert_contains(f.error.message, "POOLC_SAVE_BYTES");
    }
}

TEST(restoring_bytes_runs_no_hook) {
    prefab_named("lively")->flags = POOLC_SAVE_BYTES;
    poolc_pool *pool = load("{name: a, maxCount: 2, prefab: lively}");
    take(pool);
    blob saved = take_snapshot();
    fill(pool, NULL, 2);
    assert_journal("AAeA");
    assert_ok(restore_snapshot(saved));
    assert_journal("");
}

TEST(restoring_lives_creates_then_ends_the_present_ones_then_begins_the_saved_ones) {
    poolc_pool *pool = load_saving_lives(two_pools);
    poolc_handle handles[3];
    fill(pool, handles, 3);
    poolc_release(f.manager, handles[1]);
    blob saved = take_snapshot();
    poolc_discard(f.manager, handles[0]);
    fill(find("b"), NULL, 2);
    f.journal[0] = '\0';
    assert_ok(restore_snapshot(saved));
    assert_journal("CcccDDAA");
    assert_int_equal(f.creates - f.destroys, 3);
    assert_saves(saved);
}

static poolc_handle begun[12];
static size_t begun_count;

static void note_beginning(const poolc_event *event) {
    assert_null(event->arg);
    assert_ptr_equal(event->instance, thing_of(event->handle));
    begun[begun_count++] = event->handle;
}

TEST(saved_lives_begin_oldest_first_across_pools_with_their_pins_and_deadlines) {
    const char *pools = "{name: a, maxCount: 9, eviction: priority, lifetime: 2s},"
                        "{name: b, maxCount: 9}, {name: c, maxCount: 9}";
    load_saving_lives(pools);
    poolc_handle handles[COUNT(begun) + 1];
    for (size_t i = 0; i < COUNT(begun); i++) {
        poolc_pool *pool = poolc_pool_at(f.manager, NULL, (i + i / 4) % 3);
        handles[i] = poolc_acquire_handle(pool, (int)(i * 5 % 8), &f);
    }
    poolc_touch(f.manager, handles[COUNT(begun)] = handles[0]);
    poolc_pin(f.manager, handles[1], true);
    pass_time(0.5);
    poolc_handle victim = poolc_next_victim(find("b"));
    blob saved = take_snapshot();
    load_saving_lives(pools);
    f.on_acquire = note_beginning;
    assert_ok(restore_snapshot(saved));
    assert_int_equal(begun_count, COUNT(begun));
    assert_memory_equal(begun, handles + 1, sizeof begun);
    assert_true(poolc_time_left(f.manager, handles[0]) == 1.5);
    assert_int_equal(poolc_next_victim(find("b")), victim);
}

static void take_a_resource(const poolc_event *event) {
    ((Thing *)event->instance)->value = (intptr_t)event->instance;
}

static void expect_the_resource(const poolc_event *event) {
    assert_int_equal(((Thing *)event->instance)->value, (intptr_t)event->instance);
}

TEST(what_on_create_stored_is_neither_saved_nor_moved_nor_overwritten) {
    const char *const pools[] = {"{name: a, maxCount: 3}", "{name: a, maxCount: 100}",
                                 "{name: a, maxCount: unlimited}"};
    f.on_create = take_a_resource;
    f.on_acquire = f.on_release = f.on_destroy = expect_the_resource;
    f.options.handle_seed = 1;
    for (size_t i = 0; i < COUNT(pools) * COUNT(pools); i++) {
        fill(load_saving_lives(pools[i % 3]), NULL, 150);
        blob saved = take_snapshot();
        fill(load_saving_lives(pools[i % 3]), NULL, 150);
        assert_saves(saved);
        fill(load_saving_lives(pools[i / 3]), NULL, 20);
        assert_ok(restore_snapshot(saved));
        fill(find("a"), NULL, 150);
    }
}

static blob snapshot;
static poolc_handle bystander;

static void expect_saving_to_be_busy(const poolc_event *event) {
    poolc_error error;
    assert_int_equal(poolc_save(event->manager, NULL, 0, &error), 0);
    assert_int_equal(error.code, POOLC_BUSY);
    assert_int_equal(poolc_restore(event->manager, snapshot.bytes, snapshot.size, &error),
                     POOLC_BUSY);
}

TEST(no_hook_can_save_or_restore) {
    poolc_pool *pool = load_saving_lives("{name: a, maxCount: 1, lifetime: 1s}");
    snapshot = take_snapshot();
    f.on_create = f.on_acquire = f.on_release = f.on_destroy = expect_saving_to_be_busy;
    fill(pool, NULL, 3);
    pass_time(1);
    poolc_discard(f.manager, take(pool));
    assert_journal("CAeAeAxArD");
}

static void expect_every_change_to_be_busy(const poolc_event *event) {
    poolc_manager *manager = event->manager;
    poolc_pool *plain = find("plain");
    poolc_iter it = poolc_each(plain);
    assert_true(poolc_next(&it));
    const poolc_result results[] = {
        poolc_acquire(plain).result,       poolc_acquire(event->pool).result,
        poolc_release(manager, bystander), poolc_release_current(&it),
        poolc_discard(manager, bystander), poolc_evict(manager, bystander),
        poolc_touch(manager, bystander),   poolc_pin(manager, bystander, true),
        poolc_release_group(manager, "g"), poolc_release_after(manager, bystander, 0),
        poolc_advance(manager, 1),         reload("")};
    for (size_t i = 0; i < COUNT(results); i++) {
        assert_int_equal(results[i], POOLC_BUSY);
    }
    poolc_release_all(plain);
    expect_saving_to_be_busy(event);
}

TEST(the_hooks_of_a_restore_cannot_change_the_manager) {
    poolc_pool *pool =
        load_saving_lives("{name: a, maxCount: 9}, {name: b, maxCount: 9},"
                          "{name: plain, maxCount: 9, prewarm: 2, prefab: plain, groups: g}");
    bystander = take(find("plain"));
    poolc_handle handle = take(pool);
    snapshot = take_snapshot();
    poolc_discard(f.manager, handle);
    take(find("b"));
    f.journal[0] = '\0';
    f.on_create = f.on_acquire = f.on_release = f.on_destroy = expect_every_change_to_be_busy;
    assert_ok(restore_snapshot(snapshot));
    assert_journal("CcDA");
    assert_saves(snapshot);
}

// Each create, or each allocation, of one restore fails in turn. A failed restore may keep larger
// tables, so each try starts with a new manager.
static void fail_each(long *countdown, poolc_result expected) {
    const char *pools = "{name: a, maxCount: 9}, {name: b, maxCount: unlimited},"
                        "{name: c, maxCount: unlimited, prefab: plain, lifetime: 1s}";
    load_saving_lives(pools);
    for (size_t i = 0; i < 200; i++) {
        take(poolc_pool_at(f.manager, NULL, i % 3));
    }
    blob saved = take_snapshot();
    saved.bytes = memcpy(test_malloc(saved.size), saved.bytes, saved.size);
    long nth = 0;
    for (;;) {
        load_saving_lives("{name: a, maxCount: 2}, {name: b, maxCount: 3}, {name: c, maxCount: 3, "
                          "prefab: plain}");
        assert_ok(reload(pools));
        poolc_acquired kept = poolc_acquire(find("b"));
        take(find("c"));
        blob before = take_snapshot();
        *countdown = ++nth;
        f.journal[0] = '\0';
        if (restore_snapshot(saved) == POOLC_OK) {
            break;
        }
        assert_int_equal(f.error.code, expected);
        assert_null(strpbrk(f.journal, "Arexc"));
        assert_int_equal(f.creates - f.destroys, 1);
        assert_ptr_equal(poolc_get(f.manager, kept.handle), kept.instance);
        assert_saves(before);
    }
    assert_true(nth > 10 && *countdown == 1);
    assert_saves(saved);
    test_free(saved.bytes);
}

TEST(a_failed_create_undoes_the_others_and_changes_nothing) {
    fail_each(&f.failing_create, POOLC_CREATE_FAILED);
}

TEST(a_failed_allocation_changes_nothing) {
    fail_each(&f.failing_allocation, POOLC_NO_MEMORY);
}

RUN(CASE(a_prefab_with_any_hook_must_say_how_it_is_saved),
    CASE(saving_bytes_fails_the_load_with_on_create_on_destroy_or_the_other_flag),
    CASE(restoring_bytes_runs_no_hook),
    CASE(restoring_lives_creates_then_ends_the_present_ones_then_begins_the_saved_ones),
    CASE(saved_lives_begin_oldest_first_across_pools_with_their_pins_and_deadlines),
    CASE(what_on_create_stored_is_neither_saved_nor_moved_nor_overwritten),
    CASE(no_hook_can_save_or_restore), CASE(the_hooks_of_a_restore_cannot_change_the_manager),
    CASE(a_failed_create_undoes_the_others_and_changes_nothing),
    CASE(a_failed_allocation_changes_nothing))
