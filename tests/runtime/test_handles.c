#include "fixture.h"

// A pool of each kind that takes its own path: inline, hooks alone, and the general one.
static const char *const pairs[] = {
    "{name: a, maxCount: 2, prefab: plain}",
    "{name: a, maxCount: 2}",
    "{name: a, maxCount: 2, lifetime: 1s}",
};

TEST(releasing_twice_does_not_give_an_instance_two_owners) {
    for (size_t i = 0; i < COUNT(pairs); i++) {
        poolc_pool *pool = load(pairs[i]);
        poolc_handle handle = take(pool);
        assert_ok(poolc_release(f.manager, handle));
        assert_int_equal(poolc_release(f.manager, handle), POOLC_STALE);
        void *first = poolc_acquire(pool).instance;
        assert_ptr_not_equal(first, poolc_acquire(pool).instance);
        assert_int_equal(poolc_release(f.manager, handle), POOLC_STALE);
        assert_stat(pool, live, 2);
    }
}

static void assert_stale(poolc_handle handle) {
    assert_null(poolc_get(f.manager, handle));
    assert_null(poolc_pool_of(f.manager, handle));
    assert_int_equal(poolc_release(f.manager, handle), POOLC_STALE);
    assert_int_equal(poolc_discard(f.manager, handle), POOLC_STALE);
    assert_int_equal(poolc_evict(f.manager, handle), POOLC_STALE);
    assert_int_equal(poolc_touch(f.manager, handle), POOLC_STALE);
    assert_int_equal(poolc_pin(f.manager, handle, true), POOLC_STALE);
    assert_int_equal(poolc_release_after(f.manager, handle, 0), POOLC_STALE);
    assert_true(poolc_time_left(f.manager, handle) == -1);
}

TEST(a_handle_kept_past_an_eviction_cannot_reach_the_new_occupant) {
    for (size_t i = 0; i < COUNT(pairs); i++) {
        poolc_pool *pool = load(pairs[i]);
        poolc_handle handles[8];
        fill(pool, handles, COUNT(handles));
        for (size_t old = 0; old < 6; old++) {
            assert_stale(handles[old]);
        }
        assert_ptr_equal(poolc_pool_of(f.manager, handles[6]), pool);
        assert_stat(pool, live, 2);
    }
}

TEST(made_up_handles_change_nothing) {
    poolc_pool *pool = load("{name: a, maxCount: 1000, prewarm: 3}");
    poolc_handle real = take(pool);
    assert_stale(UINT64_MAX);
    for (uint64_t generation = (real >> 32) - 1; generation <= (real >> 32) + 1; generation++) {
        for (uint64_t id = 0; id < 1200; id++) {
            if ((generation << 32 | id) != real) {
                assert_stale(generation << 32 | id);
            }
        }
    }
    assert_true(alive(real));
}

// These two reach inside: a wrap takes 2^32 lives, and a scan cannot be seen from outside.
TEST(no_generation_makes_a_live_handle_zero) {
    for (size_t i = 0; i < COUNT(pairs); i++) {
        poolc_pool *pool = load(pairs[i]);
        assert_ok(poolc_release(f.manager, take(pool)));
        poolc_handle *ended = &poolc_impl_storage_of(pool)->blocks[0]->handles[0];
        *ended = (poolc_handle)(UINT32_MAX - 2) << 32 | (uint32_t)*ended;
        poolc_handle handles[12];
        fill(pool, handles, 2);
        for (size_t n = 2; n < COUNT(handles); n++) {
            poolc_acquired got = poolc_acquire(pool);
            assert_int_not_equal(handles[n] = got.handle, 0);
            assert_int_equal(got.evicted, handles[n - 2]);
            assert_stale(got.evicted);
            assert_stale(0);
        }
        assert_int_equal(handles[4] >> 32, 0);
    }
}

TEST(a_stale_check_reads_nothing_of_the_rest_of_the_pool) {
    poolc_pool *pool = load("{name: a, maxCount: 200, prefab: plain}");
    poolc_handle handles[200];
    fill(pool, handles, COUNT(handles));
    assert_ok(poolc_release(f.manager, handles[150]));
    struct poolc_impl_storage saved = *poolc_impl_storage_of(pool);
    poolc_impl_storage_of(pool)->links = NULL;
    poolc_impl_storage_of(pool)->blocks = NULL;
    poolc_result result = poolc_release(f.manager, handles[150]);
    *poolc_impl_storage_of(pool) = saved;
    assert_int_equal(result, POOLC_STALE);
}

TEST(every_call_accepts_a_null_pool_or_manager) {
    assert_int_equal(poolc_acquire(NULL).result, POOLC_NOT_FOUND);
    poolc_release_all(NULL);
    poolc_iter it = poolc_each(NULL);
    assert_false(poolc_next(&it));
    assert_stat(NULL, live, 0);
    assert_int_equal(poolc_next_victim(NULL), 0);
    assert_string_equal(poolc_pool_definition(NULL).name, "");

    assert_stale(1);
    assert_null(poolc_find(NULL, "a", NULL));
    assert_null(poolc_find_key(NULL, 1, NULL));
    assert_int_equal(poolc_pools(NULL, NULL, 0) + poolc_group_pools(NULL, "g", NULL, 0), 0);
    assert_int_equal(poolc_prewarm(NULL, 1), 0);
    assert_ok(poolc_flush_trace(NULL));
    assert_int_equal(poolc_advance(NULL, 1), POOLC_BAD_ARGUMENT);
    assert_int_equal(poolc_release_group(NULL, "g"), POOLC_BAD_ARGUMENT);
    assert_int_equal(poolc_reload_file(NULL, "a", &f.error), POOLC_BAD_ARGUMENT);
}

TEST(results_have_names) {
    assert_string_equal(poolc_result_name(POOLC_OK), "POOLC_OK");
    assert_string_equal(poolc_result_name(POOLC_IO_ERROR), "POOLC_IO_ERROR");
    assert_string_equal(poolc_result_name((poolc_result)(POOLC_UNCHANGED + 1)), "unknown result");
}

TEST(handles_of_an_unloaded_manager_are_stale) {
    for (size_t i = 0; i < 3; i++) {
        const char *pools =
            i ? "{name: a, maxCount: 100}" : "{name: a, maxCount: 100, prefab: plain}";
        poolc_handle old[100];
        f.options.handle_seed = i == 2; // A given seed never equals one from the counter.
        fill(load(pools), old, COUNT(old));
        f.options.handle_seed = 0;
        fill(load(pools), NULL, COUNT(old));
        for (size_t n = 0; n < COUNT(old); n++) {
            assert_stale(old[n]);
        }
        assert_stat(find("a"), live, COUNT(old));
    }
}

TEST(handles_of_a_manager_that_is_still_loaded_are_stale) {
    fill(load("{name: a, maxCount: 100}"), NULL, 100);
    for (uint32_t seed = 0; seed < 200; seed++) {
        f.options.handle_seed = seed;
        poolc_manager *other = poolc_load(f.blob.bytes, f.blob.size, &f.options, NULL);
        for (int i = 0; i < 300; i++) {
            assert_false(alive(poolc_acquire(poolc_pool_at(other, NULL, 0)).handle));
        }
        poolc_unload(other);
    }
}

TEST(the_same_seed_gives_the_same_handles_and_another_does_not) {
    poolc_handle handles[3][200];
    for (uint32_t i = 0; i < 3; i++) {
        f.options.handle_seed = UINT32_MAX - i / 2;
        fill(load(i == 1 ? "{name: a, maxCount: 70}" : "{name: a, maxCount: 70, prefab: plain}"),
             handles[i], 200);
    }
    assert_memory_equal(handles[0], handles[1], sizeof handles[0]);
    for (size_t n = 0; n < 200; n++) {
        assert_false(alive(handles[0][n]));
    }
}

TEST(a_handle_that_lost_bits_in_a_double_is_stale_at_once) {
    f.options.handle_seed = 1;
    poolc_handle handles[1000];
    fill(load("{name: a, maxCount: 1000, prefab: plain}"), handles, COUNT(handles));
    size_t changed = 0;
    for (size_t i = 0; i < COUNT(handles); i++) {
        poolc_handle rounded = (poolc_handle)(double)handles[i];
        if (rounded != handles[i]) {
            assert_stale(rounded);
            changed++;
        }
    }
    assert_in_range(changed, 950, 1000);
}

TEST(a_removed_pools_handles_stay_stale_in_the_pool_that_takes_its_ids) {
    poolc_handle old[500];
    fill(load("{name: a, maxCount: 70}"), old, COUNT(old));
    assert_ok(reload("{name: b, maxCount: 3}"));
    take(find("b"));
    assert_ok(reload("{name: c, maxCount: 100}"));
    for (int i = 0; i < 1000; i++) {
        poolc_handle handle = take(find("c"));
        for (size_t n = 0; n < COUNT(old); n++) {
            assert_true(handle != old[n]);
        }
    }
}

TEST(an_address_gives_its_handle_only_at_the_start_of_a_live_instance_of_that_pool) {
    poolc_pool *pool = load("{name: a, maxCount: unlimited, prewarm: 70, prefab: wide},"
                            "{name: b, maxCount: 5, prefab: wide}");
    static poolc_acquired got[1000];
    assert_int_equal(poolc_handle_of(pool, got), 0);
    for (size_t i = 0; i < COUNT(got); i++) {
        got[i] = poolc_acquire(pool);
    }
    poolc_acquired other = poolc_acquire(find("b"));
    for (size_t i = 0; i < COUNT(got); i++) {
        if (i % 3 == 0 || (i > 200 && i < 600)) {
            assert_ok((i % 2 || i > 200 ? poolc_discard : poolc_release)(f.manager, got[i].handle));
            got[i].handle = 0;
        }
    }
    for (size_t i = 0; i < COUNT(got); i++) {
        assert_int_equal(poolc_handle_of(pool, got[i].instance), got[i].handle);
        assert_int_equal(poolc_handle_of(pool, (char *)got[i].instance + 8), 0);
        assert_int_equal(poolc_handle_of(find("b"), got[i].instance), 0);
    }
    assert_int_equal(poolc_handle_of(pool, other.instance), 0);
    assert_int_equal(poolc_handle_of(find("b"), (poolc_stats *)other.instance + 5), 0);
    assert_int_equal(poolc_handle_of(pool, NULL), 0);
    assert_int_equal(poolc_handle_of(pool, &other), 0);
    assert_int_equal(poolc_handle_of(NULL, other.instance), 0);
}

// A scan of the pool for each address would take 10^11 steps.
TEST(an_address_is_looked_up_without_a_scan_even_for_instances_of_no_size) {
    prefab_named("plain")->size = 0;
    poolc_pool *pool = load("{name: a, maxCount: unlimited, prefab: plain}");
    fill(pool, NULL, 400000);
    for (poolc_iter it = poolc_each(pool); poolc_next(&it);) {
        assert_true(poolc_handle_of(pool, it.instance) == poolc_iter_handle(&it));
    }
}

TEST(a_pool_knows_its_manager_even_after_it_is_removed) {
    poolc_pool *pool = load("{name: a, maxCount: 1}");
    assert_ptr_equal(poolc_manager_of(pool), f.manager);
    assert_ok(reload(""));
    assert_ptr_equal(poolc_manager_of(pool), f.manager);
    assert_null(poolc_manager_of(NULL));
}

RUN(CASE(releasing_twice_does_not_give_an_instance_two_owners),
    CASE(a_handle_kept_past_an_eviction_cannot_reach_the_new_occupant),
    CASE(made_up_handles_change_nothing), CASE(no_generation_makes_a_live_handle_zero),
    CASE(a_stale_check_reads_nothing_of_the_rest_of_the_pool),
    CASE(every_call_accepts_a_null_pool_or_manager), CASE(results_have_names),
    CASE(handles_of_an_unloaded_manager_are_stale),
    CASE(handles_of_a_manager_that_is_still_loaded_are_stale),
    CASE(the_same_seed_gives_the_same_handles_and_another_does_not),
    CASE(a_handle_that_lost_bits_in_a_double_is_stale_at_once),
    CASE(a_removed_pools_handles_stay_stale_in_the_pool_that_takes_its_ids),
    CASE(an_address_gives_its_handle_only_at_the_start_of_a_live_instance_of_that_pool),
    CASE(an_address_is_looked_up_without_a_scan_even_for_instances_of_no_size),
    CASE(a_pool_knows_its_manager_even_after_it_is_removed))
