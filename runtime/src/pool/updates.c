// Each pool or group that is updated keeps an array of its lives by age. Acquires and releases
// never touch it. An update appends the lives that it finds at the newest ends of the rings, and
// passes over those that have ended, until there are enough of them to be worth dropping.
#include "pool/updates.h"

#include "base/error.h"
#include "pool/merge.h"

#include <string.h>

typedef struct poolc_impl_listed listed_life;
typedef struct poolc_impl_update running_update;

static poolc_manager *manager_of_list(const life_list *list) {
    return list->pools[0]->manager;
}

static size_t list_length(const life_list *list) {
    return list->lives ? (size_t)(list->end - list->lives) : 0;
}

static running_update *innermost_update(const poolc_manager *manager) {
    return (running_update *)(void *)manager->core.guards[POOLC_IMPL_UPDATES];
}

static running_update *outer_update(const running_update *update) {
    return (running_update *)(void *)update->guard.next;
}

// The first update of this list, from `update` outward, or NULL.
static running_update *update_of(const life_list *list, running_update *update) {
    while (update && update->list != list) {
        update = outer_update(update);
    }
    return update;
}

// Makes its loop stop at the next step, and go on from there.
static void move_update(running_update *update, const listed_life *next, const listed_life *last) {
    update->stop = update->has_moved ? update->stop : update->next;
    update->has_moved = true;
    update->next = next;
    update->last = last;
}

// ---- Dropping lives from a list ----

static bool has_ended(const poolc_handle *handles, listed_life listed) {
    return handles[(uint32_t)listed.handle] != listed.handle;
}

// Where this place in the list will be once the ended lives are dropped.
static const listed_life *place_without_ended(const life_list *list, const listed_life *place) {
    const poolc_handle *handles = manager_of_list(list)->core.handles;
    const listed_life *moved = list->lives;
    for (const listed_life *before = list->lives; before != place; before++) {
        moved += !has_ended(handles, *before);
    }
    return moved;
}

static void drop_ended(life_list *list) {
    const poolc_manager *manager = manager_of_list(list);
    for (running_update *update = innermost_update(manager);
         (update = update_of(list, update)) != NULL; update = outer_update(update)) {
        move_update(update, place_without_ended(list, update->next),
                    place_without_ended(list, update->last));
    }
    const poolc_handle *handles = manager->core.handles;
    listed_life *kept = list->lives;
    for (const listed_life *next = kept, *end = list->end; next != end; next++) {
        listed_life listed = *kept = *next;
        kept += !has_ended(handles, listed);
    }
    list->end = kept;
}

// A touched life is listed at its old age. This drops every life that is newer than the part of the
// list that is known to be in order, so that they are all appended again.
static void drop_touched(life_list *list) {
    const poolc_manager *manager = manager_of_list(list);
    listed_life *kept = list->lives;
    for (const listed_life *next = kept; next != list->end; next++) {
        slot_ref found;
        *kept = *next;
        kept += find_life(manager, next->handle, &found) &&
                !is_newer(found.block->ages[found.slot % BLOCK_SLOTS], list->ordered_age);
    }
    list->end = kept;
    list->listed_age = list->ordered_age;
}

// ---- A list's memory ----

void poolc_free_list(const poolc_options *options, life_list *list) {
    poolc_deallocate(options, list->lives, list_bytes(list));
    *list = new_life_list(list->pools, list->pool_count);
}

void poolc_shrink_lists(poolc_pool *pool) {
    const poolc_options *options = &pool->manager->options;
    if (larger(pool->storage.occupied, pool->storage.reserved_slots) >= pool->listed_slots / 2 ||
        innermost_update(pool->manager) || !can_deallocate(options)) {
        return;
    }
    pool->listed_slots = 0;
    poolc_free_list(options, &pool->core.lives);
    for (uint32_t i = 0; i < pool->definition.group_count; i++) {
        poolc_free_list(options, &pool->groups[i]->lives);
    }
}

static bool grow_list(life_list *list, uint64_t needed) {
    const poolc_manager *manager = manager_of_list(list);
    uint32_t capacity = grown_capacity(list->capacity, needed);
    listed_life *grown =
        poolc_allocate(&manager->options, (uint64_t)capacity * sizeof *grown, NULL);
    if (!grown) {
        return false;
    }
    for (running_update *update = innermost_update(manager);
         (update = update_of(list, update)) != NULL; update = outer_update(update)) {
        move_update(update, grown + (update->next - list->lives),
                    grown + (update->last - list->lives));
    }
    size_t length = list_length(list);
    if (list->lives) {
        memcpy(grown, list->lives, length * sizeof *grown);
        poolc_deallocate(&manager->options, list->lives, list_bytes(list));
    }
    list->lives = grown;
    list->end = grown + length;
    list->capacity = capacity;
    return true;
}

// With room for twice the lives, dropping the ended ones from a full list frees half of it. The
// reserved slots count as lives, so that a bounded pool's list never has to grow.
static bool reserve_list(life_list *list) {
    uint64_t needed = 0;
    for (uint32_t i = 0; i < list->pool_count; i++) {
        poolc_pool *pool = list->pools[i];
        uint32_t slot_count = larger(live_count(pool), pool->storage.reserved_slots);
        pool->listed_slots = larger(pool->listed_slots, slot_count);
        needed += 2 * (uint64_t)slot_count;
    }
    list->is_short = list->is_short || (needed > list->capacity && !grow_list(list, needed));
    return !list->is_short;
}

// ---- Appending lives ----

static inline void append_life(life_list *list, listed_life life) {
    if (POOLC_UNLIKELY(list->end == list->lives + list->capacity)) {
        drop_ended(list);
    }
    *list->end++ = life;
}

enum { FEW_AGES = 64 }; // One bit of a mask for each.

// With few ages after `listed_age`, a life's age says where it goes. That is quicker than a merge.
static void append_few(life_list *list) {
    listed_life by_age[FEW_AGES];
    uint64_t found = 0, first_age = list->listed_age + AGE_STEP;
    for (uint32_t i = 0; i < list->pool_count; i++) {
        poolc_pool *pool = list->pools[i];
        uint32_t slot = newest_slot(&pool->core.order, &pool->storage);
        for (uint32_t rest = live_count(pool);
             rest > 0 && age_word(&pool->storage, slot) >= first_age; rest--) {
            size_t nth = (size_t)((age_word(&pool->storage, slot) - first_age) / AGE_STEP);
            by_age[nth] =
                (listed_life){handle_of(slot_at(pool, slot)), instance_of(slot_at(pool, slot))};
            found |= poolc_impl_bit(nth);
            slot = pool->storage.core.links[slot].prev;
        }
    }
    for (; found; found &= found - 1) {
        append_life(list, by_age[poolc_impl_lowest_bit(found)]);
    }
}

static void append_merged(life_list *list) {
    life_merge merge = begin_merge(list->pools, list->pool_count);
    for (uint32_t i = 0; i < list->pool_count; i++) {
        merge_newer_lives(&merge, i, list->listed_age);
    }
    for (slot_ref next; next_merged(&merge, &next);) {
        append_life(list, (listed_life){handle_of(next), instance_of(next)});
    }
}

static void append_new_lives(life_list *list) {
    uint64_t latest_age = manager_of_list(list)->core.latest_age;
    if (list->listed_age >= latest_age || !reserve_list(list)) {
        return;
    }
    // A list starts with a merge, since two pools of a faulty snapshot may share an age.
    if (list->listed_age > 0 && (latest_age - list->listed_age) / AGE_STEP <= FEW_AGES) {
        append_few(list);
    } else {
        append_merged(list);
    }
    list->listed_age = latest_age;
}

// The running lists take in every life first, so that each is listed at its birth, and only there.
uint64_t poolc_age_for_touch(poolc_pool *pool) {
    poolc_manager *manager = pool->manager;
    pool->latest_touch = manager->core.latest_age + AGE_STEP;
    for (const running_update *update = innermost_update(manager); update;
         update = outer_update(update)) {
        append_new_lives(update->list);
        update->list->listed_age = pool->latest_touch;
    }
    return manager->core.latest_age = pool->latest_touch;
}

// ---- Beginning and extending an update ----

static poolc_result check_update(const life_list *list, unsigned flags) {
    poolc_manager *manager = manager_of_list(list);
    if (list->pools[0]->removed) {
        return POOLC_NOT_FOUND;
    }
    if (!poolc_impl_are_update_flags(flags)) {
        log_once(manager, LOGGED_UPDATE_FLAGS,
                 "an update was refused: it needs a function, and at most one of the flags "
                 "POOLC_NEWEST_FIRST and POOLC_WITH_ARRIVALS");
        return POOLC_BAD_ARGUMENT;
    }
    if (manager->phase == PHASE_RESTORING ||
        manager->core.update_depth == POOLC_IMPL_DEEPEST_UPDATES) {
        log_once(manager, LOGGED_UPDATE_BUSY,
                 "an update was refused: it was inside a restore, or inside 32 other updates");
        return POOLC_BUSY;
    }
    return POOLC_OK;
}

// Logs it if not.
static bool has_every_life(const life_list *list) {
    if (list->is_short) {
        log_once(
            manager_of_list(list), LOGGED_MEMORY,
            "an update stopped: out of memory for its list, which needs up to 48 bytes a slot");
    }
    return !list->is_short;
}

poolc_result poolc_impl_prepare_update(life_list *list, unsigned flags) {
    poolc_result refusal = check_update(list, flags);
    if (refusal != POOLC_OK) {
        return refusal;
    }
    uint64_t live = 0;
    uint64_t latest_touch = 0;
    for (uint32_t i = 0; i < list->pool_count; i++) {
        poolc_pool *pool = list->pools[i];
        poolc_shrink_lists(pool); // It may have had to wait for an update.
        live += live_count(pool);
        latest_touch = pool->latest_touch > latest_touch ? pool->latest_touch : latest_touch;
    }
    // Only while no update is going through the list may its lives change their order.
    bool may_reorder = !update_of(list, innermost_update(manager_of_list(list)));
    if (may_reorder && list->is_short) {
        forget_lives(list);
    } else if (may_reorder && latest_touch > list->ordered_age) {
        drop_touched(list);
    }
    if (list->changes == OUT_OF_DATE) {
        reserve_list(list); // Even for no lives, so that a game can allocate it at start-up.
    }
    append_new_lives(list);
    if (list_length(list) > live + live / 16) {
        drop_ended(list);
    }
    if (may_reorder) {
        list->ordered_age = list->listed_age;
    }
    bool is_up_to_date = !list->is_short && latest_touch <= list->ordered_age;
    list->changes = is_up_to_date ? poolc_impl_changes(list->pools[0]) : OUT_OF_DATE;
    return has_every_life(list) ? POOLC_OK : POOLC_NO_MEMORY;
}

bool poolc_impl_take_arrivals(running_update *update) {
    append_new_lives(update->list);
    update->last = update->list->end;
    return has_every_life(update->list) && update->next != update->last;
}
