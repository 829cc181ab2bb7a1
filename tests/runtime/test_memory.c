#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const mixed = "{name: a, maxCount: 100, prewarm: 3, lifetime: 1s, groups: g},"
                                 "{name: b, maxCount: unlimited, prewarm: 70, prefab: twin},"
                                 "{name: c, maxCount: 1, prefab: wide, eviction: priority}";

static bool discard_trace(void *user, const void *bytes, size_t size) {
    (void)user;
    return bytes && size > 0;
}

TEST(bounded_pools_allocate_nothing_after_the_load) {
    f.options.trace.write = discard_trace;
    poolc_pool *pool = load(mixed);
    size_t allocations = f.allocations;
    for (int i = 0; i < 5000; i++) {
        poolc_release_after(f.manager, take(pool), i % 3);
        poolc_discard(f.manager, take(find("c")));
        poolc_advance(f.manager, 0.001);
    }
    assert_int_equal(f.allocations, allocations);
}

TEST(the_byte_query_is_exact_and_uses_neither_the_allocator_nor_hooks) {
    f.options.trace.write = discard_trace;
    blob compiled = compile(mixed);
    size_t size = poolc_load_size(compiled.bytes, compiled.size, &f.options, &f.error);
    assert_int_equal(f.allocations, 0);
    assert_journal("");
    load(mixed);
    assert_int_equal(size, f.allocated_bytes);
    assert_int_equal(poolc_load_size("junk", 4, &f.options, &f.error), 0);
    assert_int_equal(f.error.code, POOLC_BAD_BLOB);
}

TEST(each_allocation_of_a_load_may_fail) {
    f.options.trace.write = discard_trace;
    long nth = 0;
    while (f.failing_allocation = ++nth, !try_load(mixed)) {
        assert_int_equal(f.error.code, POOLC_NO_MEMORY);
        assert_contains(f.error.message, "out of memory");
        assert_int_equal(f.held_bytes, 0);
    }
    assert_int_equal(f.failing_allocation, 1);
    assert_true(nth > 10);
}

// A failed reload may keep larger tables, so each try starts with a new manager.
TEST(each_allocation_of_a_reload_may_fail_and_change_nothing) {
    long nth = 0;
    for (;;) {
        poolc_pool *pool =
            load("{name: a, maxCount: 2}, {name: b, maxCount: 1}, {name: d, maxCount: 1}");
        poolc_handle removed = take(find("d"));
        f.journal[0] = '\0';
        f.failing_allocation = ++nth;
        if (reload(mixed) == POOLC_OK) {
            break;
        }
        assert_int_equal(f.error.code, POOLC_NO_MEMORY);
        assert_valid();
        assert_int_equal(poolc_pool_definition(pool).max_count, 2);
        assert_true(alive(removed));
        assert_journal("");
    }
    assert_int_equal(f.failing_allocation, 1);
    assert_true(nth > 6);
}

TEST(growth_moves_no_instance_and_survives_failed_allocations) {
    poolc_pool *pool = load("{name: a, maxCount: unlimited, prewarm: 1}");
    static poolc_acquired got[3000];
    for (size_t i = 0; i < COUNT(got); i++) {
        for (long nth = 1; f.failing_allocation = nth, (got[i] = poolc_acquire(pool)).result;
             nth = nth % 3 + 1) {
            assert_int_equal(got[i].result, POOLC_NO_MEMORY);
        }
    }
    for (size_t i = 0; i < COUNT(got); i++) {
        assert_ptr_equal(poolc_get(f.manager, got[i].handle), got[i].instance);
    }
    assert_stat(pool, live, COUNT(got));
    assert_int_equal(poolc_next_victim(pool), 0);
}

// Otherwise each acquire of a pool that is filling would search all its blocks for an idle slot.
TEST(only_a_block_that_joins_a_set_sends_its_search_back) {
    uint64_t words[3] = {0};
    struct poolc_impl_block_set set = {words, 2};
    struct poolc_impl_block block = {.first_slot = 64 * POOLC_IMPL_BLOCK_SLOTS, .bit = 1};
    poolc_impl_set_member(&set, &block, false);
    assert_int_equal(set.first_word, 2);
    poolc_impl_set_member(&set, &block, true);
    assert_int_equal(set.first_word, 1);
}

TEST(a_growing_pool_gives_its_storage_back_after_a_spike) {
    f.options.prefabs = &(poolc_prefab){.id = "thing", .size = 1000};
    f.options.prefab_count = 1;
    poolc_pool *pool = load("{name: a, maxCount: unlimited, prewarm: 10, idleTimeout: 1s}");
    size_t after_first = 0;
    for (int spike = 0; spike < 3; spike++) {
        poolc_handle old = take(pool);
        fill(pool, NULL, 5000);
        size_t high = f.held_bytes;
        poolc_release_all(pool);
        poolc_advance(f.manager, 1);
        assert_stat(pool, idle, 10);
        assert_true(f.held_bytes < high / 15);
        after_first = after_first ? after_first : f.held_bytes;
        assert_in_range(f.held_bytes, 0, after_first + 70000);
        assert_false(alive(old));
    }
}

TEST(instances_are_aligned_and_distinct) {
    const struct {
        size_t size, align, expected;
    } cases[] = {{0, 0, 1}, {3, 0, 2}, {12, 0, 8}, {24, 0, 16}, {5, 64, 64}, {100, 4096, 4096}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        f.options.prefabs =
            &(poolc_prefab){.id = "thing", .size = cases[i].size, .align = cases[i].align};
        f.options.prefab_count = 1;
        poolc_pool *pool = load("{name: a, maxCount: unlimited, prewarm: 65}");
        void *previous = NULL;
        for (int n = 0; n < 200; n++) {
            void *instance = poolc_get(f.manager, take(pool));
            assert_int_equal((uintptr_t)instance % cases[i].expected, 0);
            assert_ptr_not_equal(instance, previous);
            previous = memset(instance, 0xFF, cases[i].size);
        }
    }
}

TEST(more_slots_than_a_manager_holds_are_refused) {
    char pools[129 * 48] = "";
    for (int i = 0; i < 129; i++) {
        snprintf(pools + strlen(pools), 48, "{name: p%d, maxCount: 16777216},", i);
    }
    assert_null(try_load(pools));
    assert_int_equal(f.error.code, POOLC_NO_MEMORY);
    assert_contains(f.error.message, "2^31 slots");
}

static void *hand_out(void *user, size_t size) {
    unsigned char **next = user;
    *next += size;
    return *next - size;
}

TEST(a_load_leaves_the_slots_of_a_large_pool_untouched) {
    blob compiled = compile("{name: a, maxCount: 100000}");
    size_t size = poolc_load_size(compiled.bytes, compiled.size, &f.options, NULL);
    unsigned char *arena = test_calloc(size, 1);
    unsigned char *next = arena;
    f.options.allocator.allocate = hand_out;
    f.options.allocator.deallocate = NULL;
    f.options.allocator.user = &next;
    poolc_manager *manager = poolc_load(compiled.bytes, compiled.size, &f.options, NULL);
    assert_ok(poolc_acquire(poolc_find(manager, "a", NULL)).result);
    poolc_unload(manager);
    size_t written = 0;
    for (size_t i = 0; i < size; i++) {
        written += arena[i] != 0;
    }
    assert_in_range(written, 1, 2000);
    test_free(arena);
}

TEST(growth_costs_little_for_what_other_pools_hold) {
    poolc_pool *pool = load("{name: a, maxCount: unlimited}");
    size_t before = f.allocated_bytes;
    fill(pool, NULL, 200);
    size_t alone = f.allocated_bytes - before;
    pool = load("{name: a, maxCount: unlimited}, {name: b, maxCount: 100000}");
    before = f.allocated_bytes;
    for (int i = 0; i < 200; i++) {
        assert_ok(poolc_release_after(f.manager, take(pool), 200 - i));
    }
    assert_in_range(f.allocated_bytes - before, 1, alone + 100000); // A byte for each slot of b.
    poolc_advance(f.manager, 150);
    assert_stat(pool, live, 50);
}

RUN(CASE(bounded_pools_allocate_nothing_after_the_load),
    CASE(the_byte_query_is_exact_and_uses_neither_the_allocator_nor_hooks),
    CASE(each_allocation_of_a_load_may_fail),
    CASE(each_allocation_of_a_reload_may_fail_and_change_nothing),
    CASE(growth_moves_no_instance_and_survives_failed_allocations),
    CASE(only_a_block_that_joins_a_set_sends_its_search_back),
    CASE(a_growing_pool_gives_its_storage_back_after_a_spike),
    CASE(instances_are_aligned_and_distinct), CASE(more_slots_than_a_manager_holds_are_refused),
    CASE(a_load_leaves_the_slots_of_a_large_pool_untouched),
    CASE(growth_costs_little_for_what_other_pools_hold))
