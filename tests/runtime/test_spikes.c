// Memory comes back after a spike, and an arena does not run out under steady load.
#include "fixture.h"

#include <stdlib.h>

enum { LARGEST_SPIKE = 100000 };

static poolc_handle handles[LARGEST_SPIKE];

typedef enum { FIRST, LAST, SCATTERED, PATTERNS } survivors;
typedef enum { FORWARD, BACKWARD, SHUFFLED, ORDERS } order;

typedef struct {
    size_t size, live, peak, prewarm;
    survivors survivors;
    order order;
    bool waits;          // The timeout passes before the survivors are replaced, too.
    bool acquires_first; // A replacement is acquired before the old instance is released.
} spike;

// Each count here is a product of twos and fives, so any odd prime above 5 shuffles it.
static size_t nth_in(order in, size_t nth, size_t count) {
    return in == FORWARD ? nth : in == BACKWARD ? count - 1 - nth : nth * 7919 % count;
}

static bool survives(const spike *plan, size_t i) {
    return plan->survivors == FIRST  ? i < plan->live
           : plan->survivors == LAST ? i >= plan->peak - plan->live
                                     : (i + 1) % (plan->peak / plan->live) == 0;
}

// Replaces each instance once, over this many seconds.
static void replace_each(poolc_pool *pool, const spike *plan, double seconds) {
    for (size_t nth = 0; nth < plan->live; nth++) {
        poolc_handle *handle = &handles[nth_in(plan->order, nth, plan->live)];
        poolc_handle early = plan->acquires_first ? take(pool) : 0;
        assert_ok(poolc_release(f.manager, *handle));
        *handle = early ? early : take(pool);
        pass_time(seconds / (double)plan->live);
    }
}

static poolc_pool *load_for(const spike *plan) {
    char pools[100];
    snprintf(pools, sizeof pools,
             "{name: a, maxCount: unlimited, prewarm: %zu, idleTimeout: 1s, prefab: plain}",
             plan->prewarm);
    prefab_named("plain")->size = plan->size;
    return load(pools);
}

static void run_spike(poolc_pool *pool, const spike *plan) {
    fill(pool, handles + plan->live, plan->peak - plan->live);
    for (size_t nth = 0; nth < plan->peak; nth++) {
        size_t i = nth_in(plan->order, nth, plan->peak);
        if (!survives(plan, i)) {
            assert_ok(poolc_release(f.manager, handles[i]));
        }
    }
    for (size_t i = 0, kept = 0; i < plan->peak; i++) {
        if (survives(plan, i)) {
            handles[kept++] = handles[i];
        }
    }
    assert_stat(pool, live, plan->live);
}

// A growing pool doubles from 8 slots to 64, and then adds 64 at a time.
static size_t slots_for(size_t instances) {
    size_t slots = 8;
    while (slots < instances) {
        slots += slots < 64 ? slots : 64;
    }
    return slots;
}

static void assert_memory_comes_back(const spike *plan) {
    poolc_pool *pool = load_for(plan);
    fill(pool, handles, plan->live);
    replace_each(pool, plan, 2);
    size_t before = f.held_bytes;
    run_spike(pool, plan);
    pass_time(plan->waits ? 1 : 0);
    replace_each(pool, plan, 0.5);
    replace_each(pool, plan, 1);           // Play goes on while the timeout passes.
    pass_time((double)plan->peak / 10000); // An advance destroys only so many.
    if (f.held_bytes > 2 * before + 48 * slots_for(plan->peak)) {
        fail_msg("%zu bytes after %zu: size %zu, live %zu, peak %zu, prewarm %zu, pattern %d, "
                 "order %d, waits %d, acquires first %d",
                 f.held_bytes, before, plan->size, plan->live, plan->peak, plan->prewarm,
                 (int)plan->survivors, (int)plan->order, plan->waits, plan->acquires_first);
    }
    assert_true(poolc_pool_stats(pool).live + poolc_pool_stats(pool).idle >= plan->prewarm);
}

TEST(memory_comes_back_whichever_instances_survive_and_however_the_rest_go) {
    const spike sizes[] = {{.size = 1000, .live = 1, .peak = 200},
                           {.size = 4096, .live = 8, .peak = 80},
                           {.size = 1000, .live = 10, .peak = 1000},
                           {.size = 1000, .live = 64, .peak = 640},
                           {.size = 1, .live = 200, .peak = 2000}};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        for (unsigned n = 0; n < 4 * 4 * PATTERNS * ORDERS; n++) {
            spike plan = sizes[i];
            const size_t prewarms[] = {0, 1, plan.live, 3 * plan.live + 1};
            plan.waits = n & 1;
            plan.acquires_first = n & 2;
            plan.prewarm = prewarms[n / 4 % 4];
            plan.survivors = (survivors)(n / 16 % PATTERNS);
            plan.order = (order)(n / 16 / PATTERNS);
            assert_memory_comes_back(&plan);
        }
    }
}

// What stays for each slot is largest just after the pool's arrays have grown.
TEST(a_pool_keeps_at_most_48_bytes_for_each_slot_whatever_its_peak) {
    for (size_t peak = 2; peak < 30000; peak += 1 + peak / 12) {
        assert_memory_comes_back(&(spike){.size = 1, .live = 1, .peak = peak, .survivors = LAST});
    }
}

static void count_visit(void *instance, poolc_handle handle, void *count) {
    (void)instance, (void)handle;
    ++*(size_t *)count;
}

static void assert_updates_visit(poolc_pool *pool, size_t expected) {
    size_t count = 0;
    assert_ok(poolc_update(pool, 0, count_visit, &count));
    assert_ok(poolc_update_group(f.manager, "g", 0, count_visit, &count));
    assert_int_equal(count, 2 * expected);
}

static void discard_most(void *instance, poolc_handle handle, void *user) {
    (void)instance, (void)user;
    poolc_discard(f.manager, handle == handles[0] ? 0 : handle);
}

TEST(the_lists_of_updates_shrink_with_their_pool_however_its_instances_go) {
    enum { TIME_OUT, TRIM, RELOAD, RESTORE, DISCARD, WAYS, PEAK = 20000 };
    for (int way = 0; way < WAYS; way++) {
        poolc_pool *pool =
            load("{name: a, maxCount: unlimited, idleTimeout: 1s, prefab: plain, groups: g}");
        fill(pool, handles, 1);
        assert_updates_visit(pool, 1);
        blob saved = take_snapshot();
        size_t most = 2 * f.held_bytes + 48 * slots_for(PEAK);
        fill(pool, handles + 1, PEAK - 1);
        assert_updates_visit(pool, PEAK);
        for (size_t i = 1; way <= RELOAD && i < PEAK; i++) {
            poolc_release(f.manager, handles[i]);
        }
        if (way == TIME_OUT) {
            pass_time(9);
        } else if (way == TRIM) {
            poolc_trim(pool, 0);
        } else if (way == RELOAD) {
            assert_ok(reload("{name: a, maxCount: 1, prefab: plain, groups: g}"));
        } else if (way == RESTORE) {
            assert_ok(restore_snapshot(saved));
        } else { // No list can be freed during an update, so the next one does it.
            assert_ok(poolc_update(pool, 0, discard_most, NULL));
            assert_updates_visit(pool, 1);
        }
        assert_in_range(f.held_bytes, 0, most);
        assert_updates_visit(pool, 1);
        assert_in_range(f.held_bytes, 0, most);
    }
}

static const spike large = {1000, 1000, LARGEST_SPIKE, 0, SCATTERED, SHUFFLED, true, false};

TEST(memory_comes_back_after_a_spike_of_a_hundred_megabytes) {
    spike plan = large;
    for (plan.prewarm = 0; plan.prewarm <= 2000; plan.prewarm += 2000) {
        assert_memory_comes_back(&plan);
    }
}

TEST(a_pool_that_a_reload_has_bounded_gives_back_its_empty_blocks) {
    const char *const bounded[] = {"{name: a, maxCount: 10, prefab: plain, idleTimeout: 1s}",
                                   "{name: a, maxCount: 10, prefab: plain}"};
    for (size_t i = 0; i < COUNT(bounded) * PATTERNS; i++) {
        spike plan = {1000, 100, 10000, 0, (survivors)(i / 2), SHUFFLED, false, false};
        poolc_pool *pool = load_for(&plan);
        fill(pool, handles, plan.live);
        run_spike(pool, &plan);
        assert_ok(reload(bounded[i % 2]));
        assert_stat(pool, live, 10);
        assert_in_range(f.held_bytes, 0, (size_t)11 * 64 * 1024 + 48 * plan.peak);
        for (poolc_iter it = poolc_each(pool); poolc_next(&it);) {
            assert_ok(poolc_discard(f.manager, poolc_iter_handle(&it)));
        }
        size_t allocations = f.allocations;
        fill(pool, NULL, 30);
        assert_int_equal(f.allocations, allocations);
        assert_in_range(f.held_bytes, 0, (size_t)32 * 1024 + 48 * plan.peak);
    }
}

TEST(survivors_leave_their_thin_blocks_after_a_reload_has_bounded_the_pool) {
    for (size_t i = 0; i < (size_t)2 * PATTERNS; i++) {
        spike plan = {1000, 100, 10000, 0, (survivors)(i / 2), SHUFFLED, false, i % 2};
        poolc_pool *pool = load_for(&plan);
        fill(pool, handles, plan.live);
        size_t before = f.held_bytes;
        run_spike(pool, &plan);
        assert_ok(reload("{name: a, maxCount: 150, prefab: plain, idleTimeout: 1s}"));
        size_t allocations = f.allocations;
        for (int second = 0; second < 5; second++) {
            replace_each(pool, &plan, 1);
        }
        assert_in_range(f.held_bytes, 0, 2 * before + 48 * plan.peak);
        assert_int_equal(f.allocations, allocations);
    }
}

// This reaches inside: a loop's cost is its instances, and the blocks in this list.
TEST(a_loop_does_not_pay_for_blocks_that_were_given_back) {
    for (survivors pattern = FIRST; pattern < PATTERNS; pattern++) {
        spike plan = {8, 10, 20000, 0, pattern, SHUFFLED, true, false};
        assert_memory_comes_back(&plan);
        size_t blocks = 0;
        for (struct poolc_impl_block *block = poolc_each(find("a")).at_.block; block;
             block = block->next) {
            blocks++;
        }
        assert_int_equal(blocks, 2); // A small pool's first two blocks have eight slots each.
    }
}

// ---- Arenas ----

static struct {
    _Alignas(8) unsigned char memory[4 << 20];
    size_t used, size;
} arena;

static void *take_from_arena(void *user, size_t size) {
    (void)user;
    if (size > arena.size - arena.used) {
        return NULL;
    }
    arena.used += size;
    return arena.memory + arena.used - size;
}

static poolc_pool *load_in_arena(const char *pools, size_t size) {
    poolc_unload(f.manager);
    f.manager = NULL;
    arena.used = 0;
    arena.size = size;
    f.options.allocator.allocate = take_from_arena;
    f.options.allocator.deallocate = NULL;
    return load(pools);
}

TEST(an_arena_gives_nothing_more_after_the_first_wave) {
    const char *const pools[] = {"{name: a, maxCount: unlimited, idleTimeout: 1s}",
                                 "{name: a, maxCount: unlimited, idleTimeout: 1s, prewarm: 30}",
                                 "{name: a, maxCount: unlimited}"};
    prefab_named("thing")->size = 1000;
    for (size_t i = 0; i < COUNT(pools); i++) {
        poolc_pool *pool = load_in_arena(pools[i], 1 << 20);
        size_t after_first = 0;
        for (int wave = 0; wave < 300; wave++) {
            fill(pool, handles, 200);
            for (size_t nth = 0; nth < 200; nth++) {
                poolc_handle handle = handles[nth_in((order)(wave % ORDERS), nth, 200)];
                assert_ok((i == 2 ? poolc_discard : poolc_release)(f.manager, handle));
            }
            pass_time(2);
            assert_stat(pool, idle, poolc_pool_definition(pool).prewarm);
            after_first = after_first ? after_first : arena.used;
            assert_int_equal(arena.used, after_first);
        }
    }
}

TEST(updates_go_on_after_a_spike_has_filled_an_arena) {
    for (int trims = 0; trims < 2; trims++) {
        poolc_pool *pool =
            load_in_arena("{name: a, maxCount: unlimited, prefab: plain, groups: g}", 1 << 20);
        fill(pool, NULL, 5);
        assert_updates_visit(pool, 5);
        size_t count = 0;
        while ((handles[count] = poolc_acquire(pool).handle) != 0) {
            count++;
        }
        arena.size = arena.used;
        assert_int_equal(poolc_update(pool, 0, count_visit, &(size_t){0}), POOLC_NO_MEMORY);
        while (count > 0) {
            assert_ok(poolc_release(f.manager, handles[--count]));
        }
        poolc_trim(trims ? pool : NULL, 0);
        assert_updates_visit(pool, 5);
    }
}

TEST(raising_max_count_by_one_in_each_of_a_thousand_reloads_fits_a_small_arena) {
    prefab_named("thing")->size = 1000;
    for (int filled = 0; filled < 2; filled++) {
        for (int start = 1; start <= 1000; start += 999) {
            char pools[40];
            snprintf(pools, sizeof pools, "{name: a, maxCount: %d}", start);
            poolc_pool *pool = load_in_arena(pools, sizeof arena.memory);
            for (int most = start + 1; most <= start + 1000; most++) {
                snprintf(pools, sizeof pools, "{name: a, maxCount: %d}", most);
                assert_ok(reload(pools));
                size_t used = arena.used;
                while (filled && !poolc_is_full(pool)) {
                    take(pool);
                }
                assert_int_equal(arena.used, used);
            }
            assert_stat(pool, live, filled * (start + 1000));
        }
    }
}

TEST(rolling_a_growing_pool_back_and_forth_takes_no_more_of_an_arena) {
    poolc_pool *pool = load_in_arena("{name: a, maxCount: unlimited, prefab: plain}", 1 << 20);
    blob empty = take_snapshot();
    fill(pool, NULL, 500);
    blob grown = take_snapshot();
    size_t used = arena.used;
    for (int i = 0; i < 20; i++) {
        assert_ok(restore_snapshot(empty));
        fill(pool, NULL, (size_t)i * 25);
        assert_ok(restore_snapshot(grown));
    }
    assert_int_equal(arena.used, used);
}

TEST(an_advance_destroys_few_idle_instances_but_expires_all_that_are_due) {
    poolc_pool *pool = load("{name: a, maxCount: unlimited, lifetime: 1s, idleTimeout: 1s}");
    fill(pool, NULL, 20000);
    pass_time(0.999);
    pass_time(0.001);
    assert_stat(pool, idle, 20000);
    pass_time(0.999);
    const double steps[] = {0.001, 0, 1.0 / 60, 0.5, 2};
    const uint64_t destroyed[] = {26, 16, 182, 5016, 14760};
    for (size_t i = 0; i < COUNT(steps); i++) {
        uint64_t before = poolc_pool_stats(pool).destroyed;
        pass_time(steps[i]);
        assert_stat(pool, destroyed, before + destroyed[i]);
        assert_valid();
    }
    assert_stat(pool, idle, 0);
}

static void trim_in_a_hook(const poolc_event *event) {
    assert_int_equal(poolc_trim(event->pool, 0), 0);
}

TEST(a_trim_frees_whole_blocks_first_whatever_the_prewarm) {
    static poolc_handle lives[1280];
    poolc_pool *pool = load("{name: a, maxCount: unlimited, prewarm: 64, idleTimeout: 9s}");
    fill(pool, lives, COUNT(lives));
    for (size_t i = 0; i < COUNT(lives); i++) { // The upper ten blocks each keep one life.
        poolc_release(f.manager, i >= 640 && i % 64 == 0 ? 0 : lives[i]);
    }
    size_t held = f.held_bytes;
    f.on_destroy = trim_in_a_hook;
    assert_int_equal(poolc_trim(pool, 1270 - 576), 576);
    assert_true(held - f.held_bytes >= 576 * sizeof(Thing));
    held = f.held_bytes;
    assert_int_equal(poolc_trim(pool, 5), 1270 - 576 - 5);
    assert_stat(pool, idle, 5);
    assert_stat(pool, live, 10);
    assert_int_equal(f.held_bytes, held);
    assert_int_equal(poolc_trim(pool, 6), 0);
    assert_int_equal(poolc_trim(NULL, 0), 0);
}

RUN(CASE(the_lists_of_updates_shrink_with_their_pool_however_its_instances_go),
    CASE(updates_go_on_after_a_spike_has_filled_an_arena),
    CASE(an_advance_destroys_few_idle_instances_but_expires_all_that_are_due),
    CASE(a_trim_frees_whole_blocks_first_whatever_the_prewarm),
    CASE(memory_comes_back_whichever_instances_survive_and_however_the_rest_go),
    CASE(a_pool_keeps_at_most_48_bytes_for_each_slot_whatever_its_peak),
    CASE(memory_comes_back_after_a_spike_of_a_hundred_megabytes),
    CASE(a_pool_that_a_reload_has_bounded_gives_back_its_empty_blocks),
    CASE(survivors_leave_their_thin_blocks_after_a_reload_has_bounded_the_pool),
    CASE(a_loop_does_not_pay_for_blocks_that_were_given_back),
    CASE(an_arena_gives_nothing_more_after_the_first_wave),
    CASE(raising_max_count_by_one_in_each_of_a_thousand_reloads_fits_a_small_arena),
    CASE(rolling_a_growing_pool_back_and_forth_takes_no_more_of_an_arena))
