// What a life finds in its instance.
#include "fixture.h"

#include <stdio.h>

static const char *const kinds[] = {"maxCount: 2", "maxCount: 2, eviction: priority",
                                    "maxCount: unlimited, groups: g"};

static poolc_pool *load_kind(size_t kind) {
    char pools[100];
    snprintf(pools, sizeof pools, "{name: a, prefab: plain, %s}", kinds[kind]);
    f.groups = kind == 2 ? "{name: g, maxCount: 2}" : NULL;
    return load(pools);
}

TEST(each_life_starts_as_zeros_at_any_size_on_every_path_and_its_neighbour_is_untouched) {
    static const unsigned char zeros[200];
    for (size_t size = 0; size < sizeof zeros; size++) {
        *prefab_named("plain") = (poolc_prefab){.id = "plain", .size = size, .align = 1};
        poolc_pool *pool = load_kind(size % COUNT(kinds));
        poolc_acquired last = poolc_acquire(pool);
        memset(last.instance, 0xFF, size);
        for (int life = 0; life < 6; life++) { // Both evicted and released ones are reused.
            poolc_acquired got = poolc_acquire(pool);
            assert_memory_equal(got.instance, zeros, size);
            assert_null(memchr(last.instance, 0, size));
            memset(got.instance, 0xFF, size);
            poolc_release(f.manager, life % 3 == 2 ? last.handle : 0);
            last = got;
        }
    }
}

static void do_nothing(const poolc_event *event) {
    (void)event;
}

static bool create_nothing(const poolc_event *event) {
    return event != NULL;
}

TEST(the_flag_on_create_and_on_destroy_each_keep_the_bytes) {
    for (int way = 0; way < 4; way++) {
        poolc_prefab *prefab = prefab_named("plain");
        prefab->flags = way == 0 ? POOLC_KEEP_BYTES : 0;
        prefab->on_create = way == 1 ? create_nothing : NULL;
        prefab->on_destroy = way == 2 ? do_nothing : NULL;
        prefab->on_release = way == 3 ? do_nothing : NULL;
        poolc_pool *pool = load_kind(0);
        poolc_handle first = take(pool);
        thing_of(first)->value = 5;
        poolc_release(f.manager, first);
        assert_int_equal(thing_of(take(pool))->value, way < 3 ? 5 : 0);
    }
}

TEST(a_life_that_is_restored_without_its_bytes_starts_as_zeros) {
    prefab_named("plain")->flags = POOLC_SAVE_LIVES;
    poolc_handle handle = take(load_kind(0));
    thing_of(handle)->value = 5;
    assert_ok(restore_snapshot(take_snapshot()));
    assert_int_equal(thing_of(handle)->value, 0);
}

static Thing shared_initial;

static bool resolve_with_initial(void *user, const char *id, poolc_prefab *out) {
    (void)user;
    shared_initial.value = *id - '0';
    *out = (poolc_prefab){POOLC_TYPE(Thing), .initial = &shared_initial};
    return true;
}

TEST(initial_is_copied_by_the_load_or_as_soon_as_the_resolver_returns) {
    Thing initial = {7};
    prefab_named("plain")->initial = &initial;
    f.options.resolver.resolve = resolve_with_initial;
    load("{name: a, maxCount: 1, prefab: plain}, {name: b, maxCount: 1, prefab: '1'},"
         "{name: c, maxCount: 1, prefab: '2'}");
    assert_int_equal(poolc_load_size(f.blob.bytes, f.blob.size, &f.options, NULL),
                     f.allocated_bytes);
    initial.value = shared_initial.value = -1;
    assert_int_equal(thing_of(take(find("a")))->value, 7);
    assert_int_equal(thing_of(take(find("b")))->value, 1);
    assert_int_equal(thing_of(take(find("c")))->value, 2);
}

RUN(CASE(each_life_starts_as_zeros_at_any_size_on_every_path_and_its_neighbour_is_untouched),
    CASE(the_flag_on_create_and_on_destroy_each_keep_the_bytes),
    CASE(a_life_that_is_restored_without_its_bytes_starts_as_zeros),
    CASE(initial_is_copied_by_the_load_or_as_soon_as_the_resolver_returns))
