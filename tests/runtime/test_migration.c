// Restoring after the game's types have changed.
#include "fixture.h"

typedef struct {
    int16_t health;
} Old;

typedef struct {
    _Alignas(64) int32_t armour;
    int32_t health;
} New;

static const char *const pools = "{name: a, maxCount: 200, prefab: plain}";
static poolc_handle handles[150];
static int migrations, failing_migration;

static bool migrate(void *instance, const void *saved, size_t size, uint32_t version, void *user) {
    assert_int_equal((uintptr_t)instance % _Alignof(New), 0);
    assert_int_equal((uintptr_t)saved % _Alignof(max_align_t), 0);
    assert_true(size == sizeof(Old) && version == 1 && user == &migrations);
    assert_int_equal(((New *)instance)->health, 0);
    ((New *)instance)->health = ((const Old *)saved)->health;
    return ++migrations != failing_migration;
}

// Every third instance is idle.
static blob save_old_game(uint32_t flags) {
    f.prefabs[2] = (poolc_prefab){.id = "plain", POOLC_TYPE(Old), .flags = flags, .version = 1};
    fill(load(pools), handles, COUNT(handles));
    for (size_t i = 0; i < COUNT(handles); i++) {
        ((Old *)poolc_get(f.manager, handles[i]))->health = (int16_t)(i + 1);
        poolc_release(f.manager, i % 3 == 0 ? handles[i] : 0);
    }
    migrations = failing_migration = 0;
    return take_snapshot();
}

static void patch(uint32_t flags) {
    f.prefabs[2] = (poolc_prefab){.id = "plain",
                                  POOLC_TYPE(New),
                                  .user = &migrations,
                                  .flags = flags,
                                  .version = 2,
                                  .migrate = migrate};
}

TEST(each_live_instance_is_migrated_from_zeros_or_initial) {
    for (int way = 0; way < 3; way++) {
        blob saved = save_old_game(way == 1 ? POOLC_KEEP_BYTES : 0);
        patch(way == 1 ? POOLC_KEEP_BYTES : 0);
        f.prefabs[2].initial = way == 2 ? &(New){.armour = 9} : NULL;
        poolc_pool *pool = load(pools);
        assert_ok(restore_snapshot(saved));
        for (size_t i = 1; i < COUNT(handles); i += i % 3) {
            const New *restored = poolc_get(f.manager, handles[i]);
            assert_int_equal(restored->health, i + 1);
            assert_int_equal(restored->armour, way == 2 ? 9 : 0);
        }
        assert_int_equal(((New *)poolc_acquire(pool).instance)->health, 0);
        assert_ok(restore_snapshot(take_snapshot()));
        assert_int_equal(migrations, 100);
    }
}

TEST(a_migration_that_fails_or_has_no_memory_changes_nothing) {
    blob saved = save_old_game(0);
    patch(0);
    take(load(pools));
    blob before = take_snapshot();
    failing_migration = 100;
    assert_int_equal(restore_snapshot(saved), POOLC_BAD_PREFAB);
    assert_contains(f.error.message, "migrate function failed");
    f.failing_allocation = 1;
    assert_int_equal(restore_snapshot(saved), POOLC_NO_MEMORY);
    assert_saves(before);
}

TEST(a_life_that_a_lower_limit_drops_is_not_migrated) {
    blob saved = save_old_game(0);
    patch(0);
    load("{name: a, maxCount: 2, prefab: plain}");
    assert_ok(restore_snapshot(saved));
    assert_int_equal(migrations, 2);
    assert_int_equal(((New *)poolc_get(f.manager, handles[149]))->health, 150);
}

TEST(another_version_needs_migrate_even_at_the_same_size_and_a_later_one_is_refused) {
    blob saved = save_old_game(0);
    f.prefabs[2].version = 2;
    load(pools);
    assert_int_equal(restore_snapshot(saved), POOLC_BAD_PREFAB);
    assert_contains(f.error.message, "pool 'a' was saved with prefab 'plain' (size 2, version 1), "
                                     "and now has prefab 'plain' (size 2, version 2)");
    patch(0);
    f.prefabs[2].version = 0;
    load(pools);
    assert_int_equal(restore_snapshot(saved), POOLC_BAD_VERSION);
}

TEST(nothing_is_out_of_date_without_saved_lives_or_without_saved_bytes) {
    for (int saves_lives = 0; saves_lives < 2; saves_lives++) {
        save_old_game(saves_lives ? POOLC_SAVE_LIVES : POOLC_KEEP_BYTES);
        poolc_release_all(saves_lives ? NULL : find("a"));
        blob saved = take_snapshot();
        patch(saves_lives ? POOLC_SAVE_LIVES : POOLC_KEEP_BYTES);
        f.prefabs[2].migrate = NULL;
        poolc_pool *pool = load(pools);
        assert_ok(restore_snapshot(saved));
        assert_stat(pool, live, saves_lives ? 100 : 0);
        assert_int_equal(((New *)poolc_acquire(pool).instance)->health, 0);
    }
}

static bool resolve_old(void *user, const char *id, poolc_prefab *out) {
    (void)user;
    *out = (poolc_prefab){POOLC_TYPE(Old), .version = 1};
    return strcmp(id, "plain") == 0;
}

TEST(another_prefab_must_be_bound_to_the_same_type_as_the_saved_one) {
    const char *const coins = "{name: a, maxCount: 200, prefab: coin}";
    blob saved = save_old_game(0);
    f.prefabs[3] = (poolc_prefab){.id = "coin", POOLC_TYPE(Old), .version = 1};
    load(coins);
    assert_ok(restore_snapshot(saved));

    f.prefabs[3].version = 2;
    load(coins);
    assert_int_equal(restore_snapshot(saved), POOLC_BAD_PREFAB);
    assert_contains(f.error.message, "give the prefab a migrate function");

    f.prefabs[3].type = "Coin";
    f.prefabs[3].migrate = migrate;
    for (int resolves = 0; resolves < 2; resolves++) {
        f.prefabs[2].id = resolves ? "unused" : "plain";
        f.options.resolver.resolve = resolves ? resolve_old : NULL;
        load(coins);
        assert_int_equal(restore_snapshot(saved), POOLC_BAD_PREFAB);
        assert_contains(f.error.message, "different types");
    }

    patch(0);
    f.prefabs[3] = f.prefabs[2];
    f.prefabs[3].id = "coin";
    load(coins);
    assert_ok(restore_snapshot(saved));
    assert_int_equal(migrations, 100);
}

TEST(a_prefab_that_is_no_longer_bound_is_not_restored_into_another_of_the_same_size) {
    blob saved = save_old_game(0);
    f.prefabs[2] = (poolc_prefab){.id = "sign", .type = "Sign", .size = sizeof(Old), .version = 1};
    poolc_pool *pool = load("{name: a, maxCount: 200, prefab: sign}");
    assert_int_equal(restore_snapshot(saved), POOLC_BAD_PREFAB);
    assert_contains(f.error.message, "prefab 'plain'");
    assert_contains(f.error.message, "bind the old id");
    assert_stat(pool, live, 0);
}

RUN(CASE(each_live_instance_is_migrated_from_zeros_or_initial),
    CASE(a_migration_that_fails_or_has_no_memory_changes_nothing),
    CASE(a_life_that_a_lower_limit_drops_is_not_migrated),
    CASE(another_version_needs_migrate_even_at_the_same_size_and_a_later_one_is_refused),
    CASE(nothing_is_out_of_date_without_saved_lives_or_without_saved_bytes),
    CASE(a_prefab_that_is_no_longer_bound_is_not_restored_into_another_of_the_same_size),
    CASE(another_prefab_must_be_bound_to_the_same_type_as_the_saved_one))
