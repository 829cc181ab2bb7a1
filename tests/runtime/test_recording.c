// The recorder. What a trace means is tested through `poolc tune`.
#include "fixture.h"

static size_t written;
static uint64_t hash;
static int writes, failing_write;

static bool count_bytes(void *user, const void *bytes, size_t size) {
    (void)user;
    for (size_t i = 0; i < size; i++) {
        hash = hash * 31 + ((const unsigned char *)bytes)[i];
    }
    written += size;
    return ++writes != failing_write;
}

static poolc_pool *record(const char *pools, int failing) {
    written = 0;
    hash = 0;
    writes = 0;
    failing_write = failing;
    f.options.trace.write = count_bytes;
    return load(pools);
}

TEST(records_are_buffered_until_a_flush_and_take_few_bytes) {
    poolc_pool *pool = record("{name: a, maxCount: 100000, prefab: plain}", 0);
    size_t after_load = written;
    take(pool);
    assert_int_equal(written, after_load);
    assert_ok(poolc_flush_trace(f.manager));
    assert_true(written > after_load);
    for (int i = 0; i < 90000; i++) {
        poolc_touch(f.manager, take(pool));
        poolc_advance(f.manager, 1.0 / 6000);
    }
    assert_in_range(written, 3 * 90000, 3 * 90000 * 5);
    assert_in_range(writes, 1, 200);
}

TEST(records_are_written_in_each_second_of_game_time) {
    poolc_pool *pool = record("{name: a, maxCount: 10}", 0);
    int after_load = writes;
    for (int frame = 1; frame <= 600; frame++) {
        poolc_release(f.manager, take(pool));
        poolc_advance(f.manager, 0.02);
        assert_int_equal(writes - after_load, frame / 50);
    }
}

TEST(a_label_only_checks_its_handle_and_adds_to_a_trace) {
    poolc_handle handle = take(load("{name: a, maxCount: 1}"));
    assert_ok(poolc_label(f.manager, handle, "unrecorded"));
    assert_int_equal(poolc_label(NULL, handle, ""), POOLC_STALE);
    handle = take(record("{name: a, maxCount: 1}", 0));
    assert_ok(poolc_flush_trace(f.manager));
    size_t before = written;
    assert_ok(poolc_label(f.manager, handle, NULL));
    assert_int_equal(poolc_label(f.manager, handle + 1, "stale"), POOLC_STALE);
    assert_ok(poolc_flush_trace(f.manager));
    assert_int_equal(written - before, 8 + 3); // A chunk's header, and a record with no text.
}

static uint64_t hash_of_play(const char *pools) {
    poolc_pool *pool = record(pools, 0);
    poolc_handle handles[50] = {0};
    for (size_t i = 0; i < 3000; i++) {
        poolc_release(f.manager, handles[i * 7 % 50]);
        handles[i * 7 % 50] = poolc_acquire_with(pool, (int)(i % 8), NULL).handle;
        poolc_release_after(f.manager, i % 5 ? 0 : handles[i * 3 % 50], 0.2);
        poolc_evict(f.manager, i % 99 ? 0 : handles[i % 50]);
        pass_time(i % 200 < 100 ? 0.001 : 0.1);
        f.journal[0] = '\0';
    }
    poolc_unload(f.manager);
    f.manager = NULL;
    return hash;
}

// Pools with and without hooks are recorded by different functions.
TEST(hooks_that_make_no_calls_leave_the_trace_the_same) {
    uint64_t plain =
        hash_of_play("{name: a, maxCount: 30, eviction: priority, lifetime: 1s, prefab: plain}");
    assert_true(plain == hash_of_play("{name: a, maxCount: 30, eviction: priority, lifetime: 1s}"));
}

TEST(a_failed_write_stops_the_recording_with_one_log_line) {
    poolc_pool *pool = record("{name: a, maxCount: unlimited}", 3);
    fill(pool, NULL, 20000);
    assert_int_equal(poolc_flush_trace(f.manager), POOLC_IO_ERROR);
    poolc_unload(f.manager);
    f.manager = NULL;
    assert_int_equal(writes, 3);
    assert_int_equal(f.log_lines, 1);
}

TEST(lifted_limits_grow_every_enabled_pool_and_leave_prewarm) {
    f.options.flags = POOLC_LIFT_LIMITS;
    poolc_pool *pool = load("{name: a, maxCount: 2, prewarm: all, eviction: none},"
                            "{name: b, maxCount: disabled}");
    assert_journal("CC");
    fill(pool, NULL, 100);
    assert_ok(reload("{name: a, maxCount: 1}, {name: b, maxCount: disabled}"));
    assert_stat(pool, live, 100);
    assert_int_equal(poolc_pool_definition(pool).max_count, 1);
    assert_int_equal(poolc_acquire(find("b")).result, POOLC_DISABLED);
}

RUN(CASE(a_label_only_checks_its_handle_and_adds_to_a_trace),
    CASE(records_are_buffered_until_a_flush_and_take_few_bytes),
    CASE(records_are_written_in_each_second_of_game_time),
    CASE(hooks_that_make_no_calls_leave_the_trace_the_same),
    CASE(a_failed_write_stops_the_recording_with_one_log_line),
    CASE(lifted_limits_grow_every_enabled_pool_and_leave_prewarm))
