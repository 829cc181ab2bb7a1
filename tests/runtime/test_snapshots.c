// Saving and restoring under the same pool file.
#include "fixture.h"

#include <stdlib.h>

#include <math.h>
#include <stdlib.h>

#define BOUNDED                                                                                    \
    "{name: a, maxCount: 70, prefab: plain, eviction: priority, groups: g},"                       \
    "{name: b, maxCount: 9, prefab: plain},"                                                       \
    "{name: c, maxCount: 130, prefab: lively, lifetime: 3s, idleTimeout: 200ms, groups: g},"
#define GROWING                                                                                    \
    "{name: d, maxCount: unlimited, prefab: plain, lifetime: 4s, idleTimeout: 1s, prewarm: 3},"    \
    "{name: e, maxCount: unlimited, prefab: lively, groups: g},"

static void load_for_saving(const char *pools) {
    prefab_named("lively")->flags = POOLC_SAVE_BYTES;
    f.groups = "{name: g, maxCount: 150}";
    f.options.handle_seed = f.options.handle_seed ? f.options.handle_seed : 1;
    load(pools);
}

// Returns a hash of all that the game saw.
static uint64_t play(uint32_t seed, int steps) {
    uint64_t seen = 0;
    size_t pools = poolc_pools(f.manager, NULL, 0);
    for (int i = 0; i < steps; i++) {
        seed = seed * 1664525u + 1013904223u;
        poolc_pool *pool = poolc_pool_at(f.manager, NULL, (seed >> 8) % pools);
        poolc_acquired got = poolc_acquire_with(pool, i % 8, NULL);
        seen = seen * 31 + got.handle + got.evicted;
        seen += got.instance ? (uint64_t)((Thing *)got.instance)->value++ : 0;
        poolc_pin(f.manager, got.handle, seed >> 28 == 0);
        poolc_release_after(f.manager, seed >> 30 == 0 ? got.handle : 0, i % 4);
        poolc_touch(f.manager, seed >> 28 == 1 ? poolc_next_victim(pool) : 0);
        for (poolc_iter it = poolc_each(i % 97 == 0 ? pool : NULL); poolc_next(&it);) {
            seen = seen * 31 + poolc_iter_handle(&it);
            if (seen >> 62 == 0) {
                (i % 2 ? poolc_release : poolc_discard)(f.manager, poolc_iter_handle(&it));
            }
        }
        pass_time(1.0 / 144);
    }
    return seen;
}

TEST(a_restore_gives_the_same_future_and_the_same_bytes_here_and_in_another_manager) {
    for (int steps = 0; steps < 3000; steps = 2 * steps + 7) {
        load_for_saving(BOUNDED GROWING);
        play(1, steps);
        blob saved = take_snapshot();
        uint64_t future = play(2, 900);
        blob later = take_snapshot();
        for (int way = 0; way < 3; way++) {
            if (way > 0) {
                load_for_saving(BOUNDED GROWING);
                play(3, way == 2 ? 2000 : 0);
            }
            assert_ok(restore_snapshot(saved));
            assert_saves(saved);
            assert_int_equal(play(2, 900), future);
            assert_saves(later);
        }
    }
}

TEST(a_pool_that_reloads_have_resized_has_the_same_future_in_a_manager_without_them) {
    f.options.handle_seed = 1;
    const char *last =
        "{name: a, maxCount: 100, prefab: plain}, {name: b, maxCount: 5, prefab: plain}";
    load("{name: gone, maxCount: 9, prefab: plain}, {name: a, maxCount: 3, prefab: plain},"
         "{name: b, maxCount: unlimited, prefab: plain}");
    play(1, 600);
    assert_ok(reload(last));
    play(2, 30);
    blob saved = take_snapshot();
    uint64_t future = play(3, 900);
    blob later = take_snapshot();
    load(last);
    assert_ok(restore_snapshot(saved));
    size_t allocations = f.allocations;
    assert_int_equal(play(3, 900), future);
    assert_int_equal(f.allocations, allocations);
    assert_saves(later);
}

TEST(saved_handles_are_live_again_and_all_others_are_stale_until_they_are_issued_again) {
    f.options.handle_seed = 1;
    poolc_pool *pool = load("{name: a, maxCount: unlimited, prefab: plain}");
    poolc_handle dead = take(pool);
    poolc_handle saved = take(pool);
    poolc_release(f.manager, dead);
    thing_of(saved)->value = 5;
    poolc_release_after(f.manager, saved, 2);
    blob snapshot = take_snapshot();
    poolc_handle abandoned[200];
    fill(pool, abandoned, COUNT(abandoned));
    thing_of(saved)->value = 6;
    pass_time(2);
    assert_ok(restore_snapshot(snapshot));
    assert_int_equal(thing_of(saved)->value, 5);
    assert_true(poolc_time_left(f.manager, saved) == 2);
    for (size_t i = 0; i < COUNT(abandoned); i++) {
        assert_false(alive(dead) || alive(abandoned[i]));
        assert_int_equal(take(pool), abandoned[i]);
    }
}

static bool discard_trace(void *user, const void *bytes, size_t size) {
    (void)user;
    return bytes && size > 0;
}

static void *allocate_zeroed(void *user, size_t size) {
    (void)user;
    return calloc(1, size);
}

static void deallocate_zeroed(void *user, void *block, size_t size) {
    (void)user;
    (void)size;
    free(block);
}

TEST(the_same_calls_and_seed_give_the_same_bytes_whatever_the_memory_held_and_whether_traced) {
    f.options.handle_seed = 7;
    load_for_saving(BOUNDED GROWING);
    play(1, 1500);
    blob expected = take_snapshot();
    f.options.allocator.allocate = allocate_zeroed;
    f.options.allocator.deallocate = deallocate_zeroed;
    f.options.trace.write = discard_trace;
    prefab_named("plain")->align = 64;
    load_for_saving(BOUNDED GROWING);
    play(1, 1500);
    assert_saves(expected);
}

TEST(a_snapshot_is_written_whole_and_only_if_it_fits) {
    load_for_saving(BOUNDED GROWING);
    play(1, 500);
    blob saved = take_snapshot();
    unsigned char *bytes = test_malloc(saved.size + 2);
    for (int filler = 0; filler <= 255; filler += 255) {
        memset(bytes, filler, saved.size + 2);
        assert_int_equal(poolc_save(f.manager, bytes, saved.size - 1, &f.error), 0);
        assert_int_equal(f.error.code, POOLC_NO_MEMORY);
        assert_int_equal(strtoul(strstr(f.error.message, "needs ") + 6, NULL, 10), saved.size);
        assert_memory_equal(bytes, bytes + 1, saved.size + 1);
        assert_int_equal(poolc_save(f.manager, bytes + 1, saved.size + 1, &f.error), saved.size);
        assert_memory_equal(bytes + 1, saved.bytes, saved.size);
        assert_int_equal(bytes[saved.size + 1], filler);
    }
    assert_ok(restore_snapshot((blob){bytes + 1, saved.size})); // It needs no alignment.
    test_free(bytes);
}

TEST(the_size_follows_what_the_pools_have_used) {
    fill(load("{name: a, maxCount: 100, prefab: plain}"), NULL, 10);
    size_t small = take_snapshot().size;
    fill(load("{name: a, maxCount: 1000000, prefab: plain}"), NULL, 10);
    assert_int_equal(take_snapshot().size, small);
    assert_in_range(small, 10 * sizeof(Thing), 600);
}

TEST(saving_never_allocates_and_nor_does_a_restore_into_the_same_bounded_pools) {
    load_for_saving(BOUNDED);
    size_t allocations = f.allocations;
    blob empty = take_snapshot();
    play(1, 1000);
    blob full = take_snapshot();
    assert_ok(restore_snapshot(empty));
    assert_ok(restore_snapshot(full));
    assert_int_equal(f.allocations, allocations);
    load_for_saving(BOUNDED);
    allocations = f.allocations;
    assert_ok(restore_snapshot(full));
    play(2, 1000);
    assert_int_equal(f.allocations, allocations);
}

TEST(a_restore_gives_back_the_memory_of_an_abandoned_spike) {
    prefab_named("plain")->size = 1000;
    poolc_pool *pool = load("{name: a, maxCount: unlimited, prefab: plain, idleTimeout: 1s}");
    take(pool);
    blob saved = take_snapshot();
    size_t before = f.held_bytes;
    fill(pool, NULL, 5000);
    assert_ok(restore_snapshot(saved));
    assert_in_range(f.held_bytes, before, 2 * before + (size_t)48 * 5000);
}

TEST(idle_bytes_are_saved_only_where_a_later_life_could_see_them) {
    static const Thing initial = {42};
    size_t sizes[2];
    for (int resets = 0; resets < 2; resets++) {
        prefab_named("plain")->initial = resets ? &initial : NULL;
        prefab_named("plain")->flags = POOLC_KEEP_BYTES;
        poolc_pool *pool = load("{name: a, maxCount: 1, prefab: plain}");
        poolc_handle handle = take(pool);
        thing_of(handle)->value = 7;
        poolc_release(f.manager, handle);
        blob saved = take_snapshot();
        thing_of(take(pool))->value = 8;
        assert_ok(restore_snapshot(saved));
        assert_int_equal(thing_of(take(pool))->value, resets ? 42 : 7);
        sizes[resets] = saved.size;
    }
    assert_int_equal(sizes[0] - sizes[1], sizeof(Thing));
}

TEST(the_clock_keeps_its_part_of_a_nanosecond) {
    poolc_handle handle = take(load("{name: a, maxCount: 1, prefab: plain}"));
    poolc_release_after(f.manager, handle, 1e-9);
    pass_time(0.6e-9);
    blob saved = take_snapshot();
    load("{name: a, maxCount: 1, prefab: plain}");
    assert_ok(restore_snapshot(saved));
    pass_time(0.6e-9);
    assert_false(alive(handle));
}

TEST(statistics_are_not_saved) {
    poolc_pool *pool = load("{name: a, maxCount: 5, prefab: plain}");
    fill(pool, NULL, 3);
    blob saved = take_snapshot();
    fill(pool, NULL, 7);
    assert_ok(restore_snapshot(saved));
    poolc_stats stats = poolc_pool_stats(pool);
    assert_true(stats.live == 3 && stats.idle == 0 && stats.peak == 5);
    assert_true(stats.acquired == 10 && stats.evicted == 5);
    pool = load("{name: a, maxCount: 5, prefab: plain}");
    assert_ok(restore_snapshot(saved));
    take(pool);
    stats = poolc_pool_stats(pool);
    assert_true(stats.live == 4 && stats.peak == 4 && stats.acquired == 1);
}

TEST(a_deferred_prewarm_goes_on_from_where_it_was_saved) {
    f.options.handle_seed = 1;
    f.options.flags = POOLC_DEFER_PREWARM;
    load("{name: a, maxCount: 9, prewarm: 5, prefab: plain}, {name: b, maxCount: 9, prewarm: 4, "
         "prefab: plain}");
    assert_int_equal(poolc_prewarm(f.manager, 3), 6);
    blob saved = take_snapshot();
    assert_int_equal(poolc_prewarm(f.manager, 100), 0);
    blob warm = take_snapshot();
    assert_ok(restore_snapshot(saved));
    assert_int_equal(poolc_prewarm(f.manager, 1), 5);
    assert_int_equal(poolc_prewarm(f.manager, 100), 0);
    assert_saves(warm);
}

static int compare_handles(const void *a, const void *b) {
    return memcmp(a, b, sizeof(poolc_handle));
}

// Each round reuses slots, opens blocks, and frees their ids for the other pool.
TEST(without_a_seed_no_handle_from_after_the_save_is_given_out_again) {
    static poolc_handle issued[20][6][30];
    take(load(
        "{name: a, maxCount: unlimited, prefab: plain}, {name: b, maxCount: 30, prefab: plain}"));
    blob saved = take_snapshot();
    for (size_t round = 0; round < COUNT(issued); round++) {
        for (size_t wave = 0; wave < COUNT(*issued); wave++) {
            poolc_pool *pool = find(wave % 3 == 2 ? "b" : "a");
            for (size_t i = 0; i < COUNT(**issued); i++) {
                issued[round][wave][i] = take(pool);
                poolc_release(f.manager, i % 3 ? issued[round][wave][i] : 0);
            }
            poolc_release_all(pool);
            poolc_trim(pool, wave % 2 * 5);
        }
        assert_ok(restore_snapshot(saved));
        assert_saves(saved);
    }
    poolc_handle *all = (poolc_handle *)issued;
    qsort(all, sizeof issued / sizeof *all, sizeof *all, compare_handles);
    size_t repeats = 0;
    for (size_t i = 1; i < sizeof issued / sizeof *all; i++) {
        repeats += all[i - 1] == all[i];
    }
    assert_in_range(repeats, 0, 10); // A fault gives hundreds, and chance a rare few.
}

TEST(after_a_spike_a_snapshot_holds_no_idle_bytes_and_shrinks_with_a_trim) {
    poolc_pool *pool = load("{name: a, maxCount: unlimited, prefab: wide}");
    fill(pool, NULL, 100000);
    poolc_release_all(pool);
    assert_in_range(take_snapshot().size, 1, 9 * 100000);
    poolc_trim(pool, 0);
    assert_in_range(take_snapshot().size, 1, 100000 / 4);
}

RUN(CASE(without_a_seed_no_handle_from_after_the_save_is_given_out_again),
    CASE(after_a_spike_a_snapshot_holds_no_idle_bytes_and_shrinks_with_a_trim),
    CASE(a_restore_gives_the_same_future_and_the_same_bytes_here_and_in_another_manager),
    CASE(a_pool_that_reloads_have_resized_has_the_same_future_in_a_manager_without_them),
    CASE(saved_handles_are_live_again_and_all_others_are_stale_until_they_are_issued_again),
    CASE(the_same_calls_and_seed_give_the_same_bytes_whatever_the_memory_held_and_whether_traced),
    CASE(a_snapshot_is_written_whole_and_only_if_it_fits),
    CASE(the_size_follows_what_the_pools_have_used),
    CASE(saving_never_allocates_and_nor_does_a_restore_into_the_same_bounded_pools),
    CASE(a_restore_gives_back_the_memory_of_an_abandoned_spike),
    CASE(idle_bytes_are_saved_only_where_a_later_life_could_see_them),
    CASE(the_clock_keeps_its_part_of_a_nanosecond), CASE(statistics_are_not_saved),
    CASE(a_deferred_prewarm_goes_on_from_where_it_was_saved))
