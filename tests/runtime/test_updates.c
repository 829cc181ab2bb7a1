// Updates. The model test mixes them with every other call.
#include "fixture.h"

enum { LARGE = 200000 };

static poolc_pool *a, *b;
static poolc_handle handles[LARGE];
static char visited[64];
static void (*on_visit)(int64_t number, poolc_handle handle);

static poolc_handle add(poolc_pool *pool, int number) {
    handles[number] = take_with(pool, number % 3);
    thing_of(handles[number])->value = number;
    return handles[number];
}

// Lives 0 to 4, in two pools of the group g.
static void load_five(void) {
    a = load("{name: a, maxCount: 9, prefab: plain, groups: g},"
             "{name: b, maxCount: unlimited, eviction: priority, groups: g}");
    b = find("b");
    for (int i = 0; i < 5; i++) {
        add(i % 3 == 0 ? a : b, i);
    }
}

static void note_visit(void *instance, poolc_handle handle, void *user) {
    assert_ptr_equal(user, visited);
    assert_ptr_equal(instance, thing_of(handle));
    size_t length = strlen(visited);
    assert_in_range(length, 0, sizeof visited - 2);
    visited[length] = (char)('0' + thing_of(handle)->value);
    visited[length + 1] = '\0';
    if (on_visit) {
        on_visit(thing_of(handle)->value, handle);
    }
    assert_valid();
}

// `pool` NULL: the group.
static void assert_update(poolc_pool *pool, unsigned flags, void (*action)(int64_t, poolc_handle),
                          const char *expected) {
    visited[0] = '\0';
    on_visit = action;
    assert_ok(pool ? poolc_update(pool, flags, note_visit, visited)
                   : poolc_update_group(f.manager, "g", flags, note_visit, visited));
    assert_string_equal(visited, expected);
}

static void count_visit(void *instance, poolc_handle handle, void *count) {
    (void)instance, (void)handle;
    ++*(size_t *)count;
}

static size_t count_visits(poolc_pool *pool) {
    size_t count = 0;
    assert_ok(poolc_update(pool, 0, count_visit, &count));
    return count;
}

// ---- Order ----

static void expect_in_turn(void *instance, poolc_handle handle, void *next) {
    (void)instance;
    assert_int_equal(handle, handles[(*(int *)next)++]);
}

TEST(an_update_goes_by_age_however_many_lives_have_begun_since_the_last) {
    poolc_pool *other = load("{name: other, maxCount: 1, prefab: plain, expectFull: true},"
                             "{name: a, maxCount: unlimited, groups: g},"
                             "{name: b, maxCount: unlimited, groups: g}");
    int count = 0;
    for (int begun = 1; begun < 70; begun++) {
        for (int left = begun - 1; left >= 0; left--) {
            if (left % 5 == 3) {
                take(other);
            } else {
                add(find(left % 3 == 0 ? "a" : "b"), count++);
            }
        }
        int next = 0;
        assert_ok(poolc_update_group(f.manager, "g", 0, expect_in_turn, &next));
        assert_int_equal(next, count);
    }
}

TEST(an_update_goes_by_age_across_pools_whatever_the_pins_and_priorities) {
    load_five();
    poolc_pin(f.manager, handles[1], true);
    assert_update(NULL, 0, NULL, "01234");
    assert_update(NULL, POOLC_NEWEST_FIRST, NULL, "43210");
    assert_update(b, 0, NULL, "124");
    poolc_touch(f.manager, handles[0]);
    poolc_pin(f.manager, handles[1], false);
    poolc_release(f.manager, handles[3]);
    add(a, 5);
    assert_update(NULL, 0, NULL, "24015");
    assert_update(b, 0, NULL, "241");
}

static void spawn_and_release(int64_t number, poolc_handle handle) {
    (void)handle;
    if (number == 1) {
        add(b, 5);
        add(a, 6);
        poolc_release(f.manager, handles[2]);
    } else if (number == 6) {
        add(b, 7);
    }
}

TEST(lives_that_begin_meanwhile_are_visited_only_with_the_flag) {
    load_five();
    assert_update(NULL, 0, spawn_and_release, "0134");
    load_five();
    assert_update(NULL, POOLC_NEWEST_FIRST, spawn_and_release, "43210");
    load_five();
    assert_update(NULL, POOLC_WITH_ARRIVALS, spawn_and_release, "0134567");
}

static void touch_others(int64_t number, poolc_handle handle) {
    if (number == 1) {
        add(b, 5);
        add(b, 6);
        poolc_touch(f.manager, handles[5]);
        poolc_touch(f.manager, handles[3]);
        poolc_touch(f.manager, handles[0]);
        poolc_touch(f.manager, handle);
        assert_int_equal(poolc_next_victim(a), handles[3]);
    }
}

TEST(a_touch_counts_for_eviction_at_once_but_only_for_the_next_update) {
    load_five();
    assert_update(NULL, POOLC_WITH_ARRIVALS, touch_others, "0123456");
    assert_update(NULL, 0, NULL, "2465301");
}

TEST(an_update_follows_a_restore_and_a_reload) {
    prefab_named("thing")->flags = POOLC_SAVE_LIVES;
    a = load("{name: a, maxCount: 3, prefab: plain, groups: g}");
    add(a, 0);
    add(a, 1);
    blob saved = take_snapshot();
    poolc_touch(f.manager, handles[0]);
    add(a, 2);
    assert_update(a, 0, NULL, "102");
    assert_update(NULL, 0, NULL, "102");
    assert_ok(restore_snapshot(saved));
    add(a, 3);
    assert_update(a, 0, NULL, "013");
    assert_update(NULL, 0, NULL, "013");
    assert_ok(reload("{name: a, maxCount: 2, prefab: plain, eviction: priority, groups: g}"));
    assert_update(a, 0, NULL, "13");
    assert_update(NULL, 0, NULL, "13");
}

// ---- Eviction ----

static void spawn_in_the_oldest(int64_t number, poolc_handle handle) {
    if (number == 0) {
        poolc_handle next = poolc_next_victim(a);
        poolc_acquired got = poolc_acquire(b);
        assert_int_equal(got.evicted, handles[2]);
        assert_int_equal(next, handles[2]);
        assert_int_equal(thing_of(handle)->value, 0);
    }
}

TEST(no_acquire_evicts_the_instance_that_is_being_visited_and_its_age_stays) {
    const char *const files[] = {
        "{name: a, maxCount: 4, prefab: plain}", "{name: a, maxCount: 4}",
        "{name: a, maxCount: 9, groups: g}, {name: b, maxCount: 9, groups: g}"};
    for (size_t i = 0; i < COUNT(files); i++) {
        f.groups = i == 2 ? "{name: g, maxCount: 4}" : NULL;
        a = load(files[i]);
        b = i == 2 ? find("b") : a;
        fill(a, NULL, 5); // The first eviction is logged, and later ones may be inline.
        for (int number = 0; number < 4; number++) {
            add(a, number);
        }
        poolc_pin(f.manager, i == 0 ? 0 : handles[1], true);
        handles[2] = i == 0 ? handles[1] : handles[2];
        assert_update(a, 0, spawn_in_the_oldest, i == 0 ? "023" : "013");
        assert_int_equal(poolc_acquire(b).evicted, handles[0]);
    }
}

static void spawn_with_no_other_victim(int64_t number, poolc_handle handle) {
    (void)number;
    assert_int_equal(poolc_next_victim(a), 0);
    assert_int_equal(poolc_acquire(a).result, POOLC_FULL);
    assert_ok(poolc_evict(f.manager, handle));
    take(a);
}

TEST(with_no_other_victim_the_acquire_is_refused_but_the_game_may_evict) {
    a = load("{name: a, maxCount: 1, prefab: plain}");
    add(a, 0);
    assert_update(a, 0, spawn_with_no_other_victim, "0");
    assert_stat(a, refused, 1);
}

// ---- What is refused ----

static void try_whole_manager_calls(int64_t number, poolc_handle handle) {
    (void)number, (void)handle;
    assert_int_equal(poolc_advance(f.manager, 1), POOLC_BUSY);
    assert_int_equal(reload("{name: a, maxCount: 1}"), POOLC_BUSY);
    assert_int_equal(poolc_save(f.manager, NULL, 0, &f.error), 0);
    assert_int_equal(f.error.code, POOLC_BUSY);
    assert_int_equal(poolc_restore(f.manager, NULL, 0, &f.error), POOLC_BUSY);
}

TEST(a_visit_cannot_advance_reload_save_or_restore) {
    load_five();
    assert_update(a, 0, try_whole_manager_calls, "03");
    pass_time(1);
}

TEST(bad_arguments_are_refused_and_logged_once) {
    load_five();
    assert_int_equal(poolc_update(NULL, 0, note_visit, NULL), POOLC_NOT_FOUND);
    assert_int_equal(poolc_update_group(NULL, "g", 0, note_visit, NULL), POOLC_NOT_FOUND);
    assert_int_equal(poolc_update_group(f.manager, "h", 0, note_visit, NULL), POOLC_NOT_FOUND);
    assert_int_equal(poolc_update(a, 0, NULL, NULL), POOLC_BAD_ARGUMENT);
    assert_int_equal(poolc_update(a, 4, note_visit, NULL), POOLC_BAD_ARGUMENT);
    assert_int_equal(poolc_update(a, POOLC_NEWEST_FIRST | POOLC_WITH_ARRIVALS, note_visit, NULL),
                     POOLC_BAD_ARGUMENT);
    assert_int_equal(f.log_lines, 2);
}

static void nest(void *instance, poolc_handle handle, void *depth) {
    (void)instance, (void)handle;
    int reached = ++*(int *)depth;
    assert_int_equal(poolc_update(a, 0, nest, depth), reached < 32 ? POOLC_OK : POOLC_BUSY);
}

TEST(updates_nest_32_deep) {
    take(a = load("{name: a, maxCount: 1}"));
    int depth = 0;
    assert_ok(poolc_update(a, 0, nest, &depth));
    assert_int_equal(depth, 32);
    assert_contains(f.log, "inside 32 other updates");
}

static jmp_buf on_error;

static void jump_out(void *instance, poolc_handle handle, void *user) {
    (void)instance, (void)handle, (void)user;
    longjmp(on_error, 1);
}

static void fail_in_a_nested_visit(void *instance, poolc_handle handle, void *user) {
    (void)instance, (void)handle, (void)user;
    poolc_update_group(f.manager, "g", 0, jump_out, NULL);
}

static void use_the_manager(const poolc_event *event) {
    poolc_touch(f.manager, poolc_next_victim(event->pool));
    count_visits(event->pool);
}

// The fixture unloads, and checks that all is destroyed and freed.
TEST(a_game_may_unload_after_a_longjmp_out_of_a_visit) {
    load_five();
    if (setjmp(on_error) == 0) {
        poolc_update(a, 0, fail_in_a_nested_visit, NULL);
    }
    f.on_release = use_the_manager;
    poolc_unload(f.manager);
    f.manager = NULL;
    assert_int_equal(f.destroys, 3);
}

// ---- Memory and time ----

static void replace(void *instance, poolc_handle handle, void *left) {
    (void)instance;
    if (*(size_t *)left > 0) {
        --*(size_t *)left;
        assert_ok(poolc_release(f.manager, handle));
        take(a);
    }
}

TEST(only_the_first_update_of_a_bounded_pool_allocates_and_it_keeps_at_most_48_bytes_a_slot) {
    a = load("{name: a, maxCount: 1000, prefab: plain}");
    size_t held = f.held_bytes;
    assert_int_equal(count_visits(a), 0);
    assert_in_range(f.held_bytes - held, 1, 48 * 1000);
    size_t allocations = f.allocations;
    fill(a, NULL, 1000);
    size_t left = 10000;
    assert_ok(poolc_update(a, POOLC_WITH_ARRIVALS, replace, &left));
    assert_int_equal(left, 0);
    assert_int_equal(count_visits(a), 1000);
    assert_int_equal(f.allocations, allocations);
}

static void grow_and_run_out(int64_t number, poolc_handle handle) {
    (void)handle;
    if (number == 0) {
        fill(b, NULL, 100);
        f.failing_allocation = 1;
    }
}

TEST(a_list_that_cannot_be_allocated_is_an_error_and_the_next_update_is_whole) {
    load_five();
    size_t count = 0;
    f.failing_allocation = 1;
    assert_int_equal(poolc_update(a, 0, count_visit, &count), POOLC_NO_MEMORY);
    assert_contains(f.log, "an update stopped: out of memory");
    assert_update(a, 0, NULL, "03");

    on_visit = grow_and_run_out;
    assert_int_equal(poolc_update_group(f.manager, "g", POOLC_WITH_ARRIVALS, note_visit, visited),
                     POOLC_NO_MEMORY);
    assert_ok(poolc_update_group(f.manager, "g", 0, count_visit, &count));
    assert_int_equal(count, 105);
}

// Each nested update finds a longer list, and then one that is mostly of ended lives.
static void grow_and_shrink_the_list(int64_t number, poolc_handle handle) {
    size_t count = 0;
    for (uint32_t more = 50; more <= 200 && number != 2; more *= 2) {
        fill(b, handles + 5, more);
        assert_ok(poolc_update_group(f.manager, "g", 0, count_visit, &count));
        for (uint32_t i = 0; i < more; i++) {
            assert_ok(poolc_release(f.manager, handles[5 + i]));
        }
        poolc_release(f.manager, handle);
        assert_ok(poolc_update_group(f.manager, "g", 0, count_visit, &count));
    }
}

TEST(an_update_keeps_its_place_when_one_visit_moves_the_list_several_times) {
    load_five();
    assert_update(NULL, 0, grow_and_shrink_the_list, "01234");
    load_five();
    assert_update(NULL, POOLC_NEWEST_FIRST, grow_and_shrink_the_list, "43210");
}

static void release_both_neighbours(void *instance, poolc_handle handle, void *count) {
    int64_t number = ((Thing *)instance)->value;
    ++*(size_t *)count;
    if (number % 4 == 2) {
        poolc_release(f.manager, handles[number - 1]);
        poolc_release(f.manager, handle);
        poolc_release(f.manager, handles[number + 1]);
    }
}

// These would take minutes if the time were quadratic.
TEST(releasing_neighbours_takes_linear_time_in_an_update_and_in_a_walk) {
    for (int way = 0; way < 3; way++) {
        a = load("{name: a, maxCount: unlimited, prefab: plain}");
        for (int i = 0; i < LARGE; i++) {
            add(a, i);
        }
        size_t count = 0;
        poolc_walk walk = way == 1 ? poolc_oldest_first(a) : poolc_newest_first(a);
        while (way > 0 && poolc_step(&walk)) {
            release_both_neighbours(walk.instance, walk.handle, &count);
        }
        assert_ok(way > 0 ? POOLC_OK : poolc_update(a, 0, release_both_neighbours, &count));
        assert_int_equal(count, LARGE / 4 * 3);
        assert_stat(a, live, LARGE / 4);
    }
}

TEST(a_long_chain_of_arrivals_in_a_large_pool_takes_linear_time) {
    a = load("{name: a, maxCount: 200000, prefab: plain}");
    fill(a, NULL, LARGE);
    size_t left = (size_t)5 * LARGE;
    assert_ok(poolc_update(a, POOLC_WITH_ARRIVALS, replace, &left));
    assert_int_equal(left, 0);
}

static void release_most_and_then_nest(void *instance, poolc_handle handle, void *count) {
    (void)instance;
    if (handle == handles[0]) {
        for (int i = 2; i < LARGE; i++) {
            poolc_release(f.manager, handles[i]);
        }
    }
    for (int i = 0; i < LARGE; i++) {
        *(size_t *)count += count_visits(a);
    }
}

TEST(a_nested_update_does_not_pay_for_the_lives_that_have_ended) {
    a = load("{name: a, maxCount: unlimited, prefab: plain}");
    fill(a, handles, LARGE);
    size_t count = 0;
    assert_ok(poolc_update(a, 0, release_most_and_then_nest, &count));
    assert_int_equal(count, 2 * 2 * LARGE);
}

// The innermost of the nested visits spawns. Each visit is at a life that has many pins behind it.
static void spawn_behind_pins(void *instance, poolc_handle handle, void *depth) {
    (void)instance;
    int run = LARGE / 4;
    int level = *(int *)depth;
    if (handle != handles[(size_t)level * (size_t)run]) {
        return;
    }
    if (level < 2) {
        assert_ok(poolc_update(a, 0, spawn_behind_pins, &(int){level + 1}));
        return;
    }
    for (int i = 0; i < run; i++) {
        assert_int_equal(poolc_next_victim(a), handles[3 * run + i]);
        assert_int_equal(poolc_acquire(a).evicted, handles[3 * run + i]);
        if (i < run / 2) { // The run's end moves, and the pool stays full.
            assert_ok(poolc_release(f.manager, handles[run - 1 - i]));
            take(a);
        }
    }
}

TEST(spawning_from_the_oldest_passes_the_pins_behind_it_once) {
    const char *const files[] = {"{name: a, maxCount: 200000, prefab: plain}",
                                 "{name: a, maxCount: 200000, prefab: plain, eviction: priority}",
                                 "{name: a, maxCount: 300000, prefab: plain, groups: g}"};
    for (size_t kind = 0; kind < COUNT(files); kind++) {
        f.groups = kind == 2 ? "{name: g, maxCount: 200000}" : NULL;
        fill(a = load(files[kind]), handles, LARGE);
        for (int i = 0; i < LARGE / 4 * 3; i++) {
            poolc_pin(f.manager, handles[i], i % (LARGE / 4) != 0);
        }
        assert_ok(poolc_update(a, 0, spawn_behind_pins, &(int){0}));
        assert_stat(a, evicted, LARGE / 4);
    }
}

static void spawn_from_the_oldest(void *instance, poolc_handle handle, void *user) {
    (void)instance, (void)user;
    for (int i = LARGE / 2; handle == handles[0] && i < LARGE; i++) {
        assert_int_equal(poolc_acquire(a).evicted, handles[i]);
    }
}

TEST(spawning_from_the_oldest_passes_the_higher_priorities_behind_it_once) {
    a = load("{name: a, maxCount: 200000, prefab: plain, eviction: priority}");
    for (int i = 0; i < LARGE; i++) {
        handles[i] = take_with(a, i > 0 && i < LARGE / 2 ? 1 + i % 7 : 0);
    }
    assert_ok(poolc_update(a, 0, spawn_from_the_oldest, NULL));
    assert_stat(a, evicted, LARGE / 2);
}

static void replace_the_newest(void *instance, poolc_handle handle, void *user) {
    (void)instance, (void)user;
    poolc_handle newest = handles[LARGE - 1];
    for (int i = 1; handle == handles[0] && i < LARGE / 2; i++) {
        assert_int_equal(poolc_acquire_with(a, 1, NULL).evicted, handles[i]);
        assert_ok(poolc_release(f.manager, newest));
        newest = take_with(a, 1);
    }
}

TEST(spawning_from_the_only_life_of_a_priority_passes_the_others_once) {
    a = load("{name: a, maxCount: 200000, prefab: plain, eviction: priority}");
    for (int i = 0; i < LARGE; i++) {
        handles[i] = take_with(a, i > 0);
    }
    assert_ok(poolc_update(a, 0, replace_the_newest, NULL));
    assert_stat(a, evicted, LARGE / 2 - 1);
}

static void spawn_under_the_cap(void *instance, poolc_handle handle, void *user) {
    (void)instance, (void)user;
    for (int i = 0; i < 10 * LARGE; i++) {
        poolc_acquire(b);
    }
    assert_true(alive(handle));
}

TEST(spawning_from_the_oldest_under_a_cap_does_not_ask_every_pool) {
    enum { POOLS = 5000 };
    static char file[POOLS * 60];
    for (int i = 0, length = 0; i < POOLS; i++) {
        length += sprintf(file + length, "{name: p%d, maxCount: 9, prefab: plain, groups: g},", i);
    }
    f.groups = "{name: g, maxCount: 3}";
    take(a = load(file));
    b = find("p1");
    assert_ok(poolc_update(a, 0, spawn_under_the_cap, NULL));
    assert_stat(b, evicted, 10 * LARGE - 2);
    for (poolc_iter it = poolc_each(b); poolc_next(&it);) {
        assert_ok(poolc_pin(f.manager, poolc_iter_handle(&it), true));
    }
    assert_ok(poolc_update(a, 0, spawn_under_the_cap, NULL));
    assert_stat(b, refused, 10 * LARGE);
}

RUN(CASE(a_nested_update_does_not_pay_for_the_lives_that_have_ended),
    CASE(spawning_from_the_oldest_passes_the_pins_behind_it_once),
    CASE(spawning_from_the_only_life_of_a_priority_passes_the_others_once),
    CASE(spawning_from_the_oldest_passes_the_higher_priorities_behind_it_once),
    CASE(spawning_from_the_oldest_under_a_cap_does_not_ask_every_pool),
    CASE(an_update_goes_by_age_across_pools_whatever_the_pins_and_priorities),
    CASE(an_update_goes_by_age_however_many_lives_have_begun_since_the_last),
    CASE(lives_that_begin_meanwhile_are_visited_only_with_the_flag),
    CASE(a_touch_counts_for_eviction_at_once_but_only_for_the_next_update),
    CASE(an_update_follows_a_restore_and_a_reload),
    CASE(no_acquire_evicts_the_instance_that_is_being_visited_and_its_age_stays),
    CASE(with_no_other_victim_the_acquire_is_refused_but_the_game_may_evict),
    CASE(a_visit_cannot_advance_reload_save_or_restore),
    CASE(bad_arguments_are_refused_and_logged_once), CASE(updates_nest_32_deep),
    CASE(a_game_may_unload_after_a_longjmp_out_of_a_visit),
    CASE(only_the_first_update_of_a_bounded_pool_allocates_and_it_keeps_at_most_48_bytes_a_slot),
    CASE(a_list_that_cannot_be_allocated_is_an_error_and_the_next_update_is_whole),
    CASE(an_update_keeps_its_place_when_one_visit_moves_the_list_several_times),
    CASE(releasing_neighbours_takes_linear_time_in_an_update_and_in_a_walk),
    CASE(a_long_chain_of_arrivals_in_a_large_pool_takes_linear_time))
