// Reloading from a file that is looked at in every frame.
#include "fixture.h"

#include <stdio.h>

#define PATH "reload_if_changed.bin"

static void save(blob saved) {
    FILE *file = fopen(PATH, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(saved.bytes, 1, saved.size, file), saved.size);
    assert_int_equal(fclose(file), 0);
}

// After the result, it has nothing more to say, and asks nothing of the allocator.
static void assert_once(poolc_result expected) {
    assert_int_equal(poolc_reload_if_changed(f.manager, PATH, &f.error), expected);
    size_t allocations = f.allocations;
    assert_int_equal(poolc_reload_if_changed(f.manager, PATH, NULL), POOLC_UNCHANGED);
    assert_int_equal(f.allocations, allocations);
    assert_int_equal(f.log_lines, 0);
}

TEST(only_a_new_blob_is_loaded_and_a_set_limit_is_no_change) {
    poolc_pool *pool = load("{name: a, maxCount: 1}");
    save(f.blob);
    assert_ok(poolc_set_max_count(pool, 7, NULL));
    assert_once(POOLC_UNCHANGED);
    assert_int_equal(poolc_pool_definition(pool).max_count, 7);
    save(compile("{name: a, maxCount: 2}"));
    assert_once(POOLC_OK);
    assert_ok(reload("{name: a, maxCount: 3}"));
    assert_once(POOLC_OK);
    assert_int_equal(poolc_pool_definition(pool).max_count, 2);
    remove(PATH);
}

TEST(a_file_that_is_missing_or_half_copied_is_reported_once_for_each_change) {
    load("{name: a, maxCount: 1}");
    remove(PATH);
    assert_once(POOLC_IO_ERROR);
    assert_contains(f.error.message, PATH);
    blob whole = compile("{name: a, maxCount: 2}");
    for (size_t size = 0; size < whole.size; size++) {
        save((blob){whole.bytes, size});
        assert_once(POOLC_BAD_BLOB);
    }
    save(whole);
    assert_once(POOLC_OK);
    remove(PATH);
    assert_once(POOLC_IO_ERROR);
    save(whole);
    assert_once(POOLC_UNCHANGED);
    remove(PATH);
    assert_once(POOLC_IO_ERROR);
}

static void try_from_a_hook(const poolc_event *event) {
    assert_int_equal(poolc_reload_if_changed(event->manager, PATH, &f.error), POOLC_BUSY);
}

TEST(being_busy_is_not_remembered_and_nor_is_a_failure_after_a_rebind) {
    poolc_pool *pool = load("{name: a, maxCount: 1}");
    save(compile("{name: a, maxCount: 1}, {name: b, maxCount: 1, prefab: new}"));
    f.on_acquire = try_from_a_hook;
    take(pool);
    assert_once(POOLC_BAD_PREFAB);
    prefab_named("twin")->id = "new";
    assert_ok(poolc_rebind(f.manager, &f.options, NULL));
    assert_once(POOLC_OK);
    assert_int_equal(poolc_reload_if_changed(f.manager, NULL, &f.error), POOLC_BAD_ARGUMENT);
    remove(PATH);
}

RUN(CASE(only_a_new_blob_is_loaded_and_a_set_limit_is_no_change),
    CASE(a_file_that_is_missing_or_half_copied_is_reported_once_for_each_change),
    CASE(being_busy_is_not_remembered_and_nor_is_a_failure_after_a_rebind))
