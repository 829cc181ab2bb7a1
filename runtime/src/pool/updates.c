// Each pool or group that is updated keeps an array of its lives by age. Acquires and releases
// never touch it. An update appends the lives that it finds at the newest ends of the rings, and
// passes over those that have ended, until there are enough of them to be worth dropping.
#include "pool/updates.h"

#include "base/error.h"
#include "pool/merge.h"

#include <string.h>

enum { DEEPEST_UPDATES = 32, PREFETCH_DISTANCE = 16 };

// An update that is under way.
typedef struct update_frame {
    struct poolc_impl_guard visiting;
    size_t first, end; // The part of the list that it has still to go through.
    life_list *list;
    poolc_manager *manager;
    poolc_pool *const *pools;
    uint32_t pool_count;
    uint32_t depth;
    struct update_frame *outer;
} update_frame;

// ---- Dropping lives from a list ----

static bool has_ended(const poolc_manager *manager, listed_life listed) {
    return manager->core.handles[(uint32_t)listed.handle] != listed.handle;
}

static size_t count_live_before(const update_frame *frame, size_t end) {
    size_t count = 0;
    for (size_t i = 0; i < end; i++) {
        count += !has_ended(frame->manager, frame->list->lives[i]);
    }
    return count;
}

static void drop_ended(const poolc_manager *manager, life_list *list) {
    for (update_frame *frame = manager->update; frame; frame = frame->outer) {
        if (frame->list == list) {
            frame->first = count_live_before(frame, frame->first);
            frame->end = count_live_before(frame, frame->end);
        }
    }
    listed_life *kept = list->lives;
    for (size_t i = 0, count = list->count; i < count; i++) {
        listed_life listed = *kept = list->lives[i];
        kept += !has_ended(manager, listed);
    }
    list->count = (size_t)(kept - list->lives);
}

// A touched life is listed at its old age. This drops every life that is newer than the part of the
// list that is known to be in order, so that they are all appended again.
static void drop_touched(const poolc_manager *manager, life_list *list) {
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        slot_ref found;
        list->lives[kept] = list->lives[i];
        kept += find_life(manager, list->lives[i].handle, &found) &&
                found.block->ages[found.slot % BLOCK_SLOTS] < list->ordered_age + AGE_STEP;
    }
    list->count = kept;
    list->listed_age = list->ordered_age;
}

// ---- Appending lives ----

// With room for twice the slots, dropping the ended lives from a full list frees half of it.
static bool reserve_list(const update_frame *frame) {
    life_list *list = frame->list;
    uint64_t slot_count = 0;
    for (uint32_t i = 0; i < frame->pool_count; i++) {
        const storage *store = &frame->pools[i]->storage;
        slot_count += larger(store->open_slots, store->reserved_slots);
    }
    if (2 * slot_count <= list->capacity) {
        return true;
    }
    uint32_t capacity = grown_capacity(list->capacity, 2 * slot_count);
    listed_life *grown =
        poolc_allocate(&frame->manager->options, (uint64_t)capacity * sizeof *grown);
    if (!grown) {
        return false;
    }
    if (list->lives) {
        memcpy(grown, list->lives, list->count * sizeof *grown);
        free_life_list(&frame->manager->options, list);
    }
    list->lives = grown;
    list->capacity = capacity;
    return true;
}

static void append_new_lives(const update_frame *frame) {
    const poolc_manager *manager = frame->manager;
    life_list *list = frame->list;
    if (list->listed_age >= manager->core.latest_age || list->is_short) {
        return;
    }
    if (!reserve_list(frame)) {
        list->is_short = true;
        return;
    }
    life_merge merge = begin_merge(frame->pools, frame->pool_count);
    for (uint32_t i = 0; i < frame->pool_count; i++) {
        merge_newer_lives(&merge, i, list->listed_age);
    }
    for (slot_ref newest; next_merged(&merge, &newest);) {
        if (list->count == list->capacity) {
            drop_ended(manager, list);
        }
        list->lives[list->count++] = (listed_life){handle_of(newest), instance_of(newest)};
    }
    list->listed_age = manager->core.latest_age;
}

// The running lists take in every life first, so that each is listed at its birth, and only there.
uint64_t poolc_age_for_touch(poolc_pool *pool) {
    poolc_manager *manager = pool->manager;
    pool->latest_touch = manager->core.latest_age + AGE_STEP;
    for (const update_frame *frame = manager->update; frame; frame = frame->outer) {
        append_new_lives(frame);
        frame->list->listed_age = pool->latest_touch;
    }
    return manager->core.latest_age = pool->latest_touch;
}

// ---- Running an update ----

// Only while no update is going through the list may its lives change places.
static void tidy_list(const update_frame *frame) {
    life_list *list = frame->list;
    uint64_t live = 0;
    bool was_touched = false;
    for (uint32_t i = 0; i < frame->pool_count; i++) {
        live += live_count(frame->pools[i]);
        was_touched |= frame->pools[i]->latest_touch > list->ordered_age;
    }
    if (list->is_short) {
        forget_lives(list);
    } else if (was_touched) {
        drop_touched(frame->manager, list);
    }
    list->is_short = !reserve_list(frame);
    append_new_lives(frame);
    if (list->count > live + live / 16) {
        drop_ended(frame->manager, list);
    }
    list->ordered_age = list->listed_age;
}

// A visit may move the list or the lives in it, so each step reads the frame again.
POOLC_ALWAYS_INLINE void visit_listed(update_frame *frame, bool newest_first, poolc_visit *visit,
                                      void *user) {
    const poolc_manager *manager = frame->manager;
    const life_list *list = frame->list;
    while (frame->first < frame->end) {
        const listed_life *next = &list->lives[newest_first ? --frame->end : frame->first++];
        if (frame->end - frame->first >= PREFETCH_DISTANCE) {
            const listed_life *later =
                newest_first ? next - PREFETCH_DISTANCE : next + PREFETCH_DISTANCE;
            POOLC_IMPL_PREFETCH(later->instance);
            POOLC_IMPL_PREFETCH((const char *)later->instance + CACHE_LINE);
        }
        if (POOLC_LIKELY(!has_ended(manager, *next))) {
            frame->visiting.handle = next->handle;
            visit(next->instance, next->handle, user);
        }
    }
}

static poolc_result check_update(poolc_manager *manager, unsigned flags, poolc_visit *visit) {
    if (!visit || (flags != 0 && flags != POOLC_NEWEST_FIRST && flags != POOLC_WITH_ARRIVALS)) {
        log_once(manager, LOGGED_UPDATE_FLAGS,
                 "an update was refused: it needs a function, and at most one of the flags "
                 "POOLC_NEWEST_FIRST and POOLC_WITH_ARRIVALS");
        return POOLC_BAD_ARGUMENT;
    }
    if (manager->phase == PHASE_RESTORING ||
        (manager->update && manager->update->depth == DEEPEST_UPDATES)) {
        log_once(manager, LOGGED_UPDATE_BUSY,
                 "an update was refused: it was inside a restore, or inside 32 other updates");
        return POOLC_BUSY;
    }
    return POOLC_OK;
}

poolc_result poolc_run_update(poolc_pool *const *pools, uint32_t pool_count, life_list *list,
                              unsigned flags, poolc_visit *visit, void *user) {
    poolc_manager *manager = pools[0]->manager;
    poolc_result refusal = check_update(manager, flags, visit);
    if (refusal != POOLC_OK) {
        return refusal;
    }
    update_frame *outer = manager->update;
    update_frame frame = {.visiting.next = manager->core.guards[POOLC_IMPL_NESTED],
                          .list = list,
                          .manager = manager,
                          .pools = pools,
                          .pool_count = pool_count,
                          .depth = outer ? outer->depth + 1 : 1,
                          .outer = outer};
    while (outer && outer->list != list) {
        outer = outer->outer;
    }
    if (outer) {
        append_new_lives(&frame);
    } else {
        tidy_list(&frame);
    }
    manager->update = &frame;
    manager->core.guards[POOLC_IMPL_NESTED] = &frame.visiting;
    bool is_complete = !list->is_short;
    for (frame.end = list->count; is_complete && frame.first < frame.end;) {
        if (flags == POOLC_NEWEST_FIRST) {
            visit_listed(&frame, true, visit, user);
        } else {
            visit_listed(&frame, false, visit, user);
        }
        if (flags == POOLC_WITH_ARRIVALS) {
            append_new_lives(&frame);
            frame.end = list->count;
            is_complete = !list->is_short;
        }
    }
    manager->update = frame.outer;
    manager->core.guards[POOLC_IMPL_NESTED] = frame.visiting.next;
    if (!is_complete) {
        log_once(
            manager, LOGGED_MEMORY,
            "an update stopped: out of memory for its list, which needs up to 64 bytes a slot");
    }
    return is_complete ? POOLC_OK : POOLC_NO_MEMORY;
}

poolc_result poolc_update(poolc_pool *pool, unsigned flags, poolc_visit *visit, void *user) {
    return pool && !pool->removed ? poolc_run_update(&pool, 1, &pool->lives, flags, visit, user)
                                  : POOLC_NOT_FOUND;
}
