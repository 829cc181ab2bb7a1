#include "format/checksums.h"
#include "game.h"
#include "model.h"
#include "validate.h"

#include <string.h>

static snapshot take_snapshot(void) {
    size_t allocations = game.allocations;
    snapshot taken = {.size = poolc_save(game.manager, NULL, 0, NULL),
                      .after_reload = game.has_reloaded};
    REQUIRE(taken.size > 0);
    taken.bytes = malloc(taken.size);
    REQUIRE(taken.bytes);
    memset(taken.bytes, (int)(game.allocations % 256), taken.size); // The save must overwrite it.
    REQUIRE(poolc_save(game.manager, taken.bytes, taken.size, NULL) == taken.size);
    REQUIRE(game.allocations == allocations);
    return taken;
}

static void require_same_as(const snapshot *earlier) {
    snapshot now = take_snapshot();
    REQUIRE(now.size == earlier->size && memcmp(now.bytes, earlier->bytes, now.size) == 0);
    free(now.bytes);
}

// ---- Restoring ----

static void visit_nothing(void *instance, poolc_handle handle, void *user) {
    REQUIRE(!instance && !handle && !user);
}

void require_changes_refused(void) {
    poolc_manager *manager = game.manager;
    poolc_error error;
    for (int i = 0; i < POOLS; i++) {
        poolc_pool *pool = game.pools[i];
        uint64_t live = poolc_pool_stats(pool).live;
        poolc_handle handle = nth_live(pool, 0);
        poolc_result refusal = handle ? POOLC_BUSY : POOLC_STALE;
        REQUIRE(poolc_acquire(pool).result == (!game.file.pools[i].prefab ? POOLC_NOT_FOUND
                                               : game.file.pools[i].settings.max_count == 0
                                                   ? POOLC_DISABLED
                                                   : POOLC_BUSY));
        REQUIRE(poolc_release(manager, handle) == refusal);
        REQUIRE(poolc_discard(manager, handle) == refusal);
        REQUIRE(poolc_evict(manager, handle) == refusal);
        REQUIRE(poolc_touch(manager, handle) == refusal);
        REQUIRE(poolc_pin(manager, handle, true) == refusal);
        REQUIRE(poolc_release_after(manager, handle, 1) == refusal);
        poolc_iter it = poolc_each(pool);
        REQUIRE(!poolc_next(&it) || poolc_release_current(&it) == POOLC_BUSY);
        REQUIRE(poolc_update(pool, 0, visit_nothing, NULL) ==
                (game.file.pools[i].prefab ? POOLC_BUSY : POOLC_NOT_FOUND));
        poolc_release_all(pool);
        REQUIRE(poolc_pool_stats(pool).live == live);
    }
    REQUIRE(poolc_release_group(manager, group_names[LEVEL]) != POOLC_OK);
    REQUIRE(poolc_advance(manager, 1) == POOLC_BUSY);
    REQUIRE(poolc_reload(manager, NULL, 0, &error) == POOLC_BUSY);
    REQUIRE(poolc_restore(manager, NULL, 0, &error) == POOLC_BUSY);
    REQUIRE(poolc_prewarm(manager, 1) == poolc_prewarm(manager, 0));
    REQUIRE(poolc_validate(manager) == NULL);
}

static bool may_allocate_to_restore(const snapshot *from) {
    bool grows = game.never_refusing != 0;
    for (int i = 0; i < POOLS; i++) {
        grows |= lifted(game.file.pools[i].settings.max_count) == POOLC_UNLIMITED;
    }
    return grows || from->after_reload || game.has_reloaded;
}

// With POOLC_SAVE_LIVES the game writes its own fields. Any other pool must have got them back.
static void restore_fields(void) {
    for (int i = 0; i < POOLS; i++) {
        for (poolc_iter it = poolc_each(game.pools[i]); poolc_next(&it);) {
            thing *instance = it.instance;
            if (game.watched || game.file.pools[i].prefab->saves_lives) {
                instance->life = poolc_iter_handle(&it);
            }
            REQUIRE(instance->life == poolc_iter_handle(&it));
        }
    }
}

// Fails its nth allocation or create, unless that is 0. A failure must change nothing.
static poolc_result try_restore(const snapshot *from, unsigned allocation, unsigned create) {
    snapshot before = take_snapshot();
    size_t resources = game.resources;
    size_t allocations = game.allocations;
    call made = {.kind = RESTORE};
    poolc_error error;
    game.failing_allocation = allocation;
    game.failing_create = create;
    begin_call(&made);
    made.result = poolc_restore(game.manager, from->bytes, from->size, &error);
    game.failing_allocation = game.failing_create = 0;
    end_call(&made);
    REQUIRE(game.allocations == allocations || may_allocate_to_restore(from));
    REQUIRE((made.result == POOLC_CREATE_FAILED) == made.create_failed);
    REQUIRE((made.result == POOLC_NO_MEMORY) == made.allocation_failed);
    if (made.result == POOLC_OK) {
        game.has_reloaded |= from->after_reload;
        game.has_restored = true;
        restore_fields();
    } else {
        require_same_as(&before);
        REQUIRE(game.resources == resources);
    }
    REQUIRE(poolc_validate(game.manager) == NULL);
    free(before.bytes);
    return made.result;
}

// Whether the first try fails depends on what the pools hold, so a second makes the outcome sure.
static poolc_result restore(const snapshot *from) {
    unsigned allocation = one_in(2) ? 1 + choose(6) : 0;
    unsigned create = one_in(2) ? 1 + choose(6) : 0;
    poolc_result result = try_restore(from, allocation, create);
    bool was_made_to_fail = result == POOLC_NO_MEMORY || result == POOLC_CREATE_FAILED;
    return was_made_to_fail ? try_restore(from, 0, 0) : result;
}

// ---- A saved game, which may be restored under another pool file ----

void save(void) {
    if (!game.in_wrong_future) {
        free(game.saved.bytes);
        game.saved = take_snapshot();
        model_save();
    }
}

void restore_saved(void) {
    if (game.saved.bytes) {
        poolc_result result = restore(&game.saved);
        REQUIRE(result == POOLC_OK || result == POOLC_NOT_FOUND);
        note(result);
    }
}

// ---- Rollbacks ----

// Its choices come from another part of the script.
static void play_wrong_future(void) {
    size_t size = (size_t)(game.script.end - game.script.start);
    game.script.at = game.script.start + (size_t)(game.script.at - game.script.start) * 31 % size;
    game.depth = 0;
    for (unsigned calls = choose(24); calls > 0; calls--) {
        act();
    }
    game.depth = 1;
    game.failing_allocation = 0;
}

// Returns to the pool file of the save, in this manager or in a new one with another seed.
static void return_to_file(const pool_file *file, bool was_edited) {
    bool moves = one_in(4);
    bool recorded = one_in(8);
    game.is_quiet = true;
    if (moves) {
        unload_manager();
        game.file = *file;
        load_manager(0, recorded);
    } else if (was_edited) {
        reload(file, false);
    }
    game.is_quiet = false;
}

static void roll_back(const snapshot *right) {
    const struct game before = game;
    game.in_wrong_future = true;
    play_wrong_future();
    return_to_file(&before.file, game.reloads != before.reloads);
    REQUIRE(restore(right) == POOLC_OK);
    require_same_as(right);
    game.in_wrong_future = false;
    game.script = before.script;
    game.memory = before.memory;
}

void checkpoint(void) {
    if (game.compared != WITH_ROLLBACKS || game.in_wrong_future) {
        return;
    }
    snapshot right = take_snapshot();
    note(poolc_xxh64(right.bytes, right.size));
    if (game.rolls_back) {
        roll_back(&right);
    }
    free(right.bytes);
}
