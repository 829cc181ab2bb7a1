// A pool, its group and its manager.
//
// A slot is always in one of four states:
//   vacant   it has no instance
//   idle     its instance is waiting to be reused
//   live     its instance is in use: it is in the pool's order, and may have a deadline
//   held     it is not live, but keeps its place while one of its hooks runs; it is in no list
//
// Hooks may call back into the manager. These fields say which of their calls are POOLC_BUSY:
//   pool->acquiring   an eviction in that pool
//   cap->busy         an eviction for that group
//   pool->clears      any acquire from that pool
//   manager->phase    any acquire, or any change
// In the first two cases, a pool with POOLC_NEVER_REFUSE goes above the limit instead.
#ifndef POOLC_POOL_H
#define POOLC_POOL_H

#include "base/error.h"
#include "pool/order.h"
#include "pool/timers.h"
#include "trace/recorder.h"

// Things that are logged only the first time: bits of `logged` in a pool, group or manager.
enum {
    LOGGED_EVICTION = 1,
    LOGGED_FULL = 2,
    LOGGED_BUSY = 4,
    LOGGED_CREATE = 8,
    LOGGED_MEMORY = 16,
    LOGGED_PRIORITY = 32,
    LOGGED_REMOVED = 64,
    LOGGED_STEP = 128,
    LOGGED_DELAY = 256,
    LOGGED_UPDATE_FLAGS = 512,
    LOGGED_UPDATE_BUSY = 1024,
    LOGGED_PINNED = 2048,
    LOGGED_NO_ADVANCE = 4096,
    LOGGED_ABOVE_LIMIT = 8192,
    LOGGED_LIFTED = 16384,
    LOGGED_NO_BASE = 32768
};

// Stops hooks that acquire without end before they overflow the stack.
enum { DEEPEST_ACQUIRES = 1000 };

typedef enum {
    PHASE_OPEN,
    PHASE_CLOSED,   // Every acquire is POOLC_BUSY: in the unload, or inside the deepest acquire.
    PHASE_RESTORING // Every change is POOLC_BUSY.
} manager_phase;

typedef struct poolc_impl_list life_list;

// As a list's `changes`, this makes its next update call the library.
#define OUT_OF_DATE UINT64_MAX

static inline life_list new_life_list(poolc_pool *const *pools, uint32_t count) {
    return (life_list){.pools = pools, .pool_count = count, .changes = OUT_OF_DATE};
}

static inline uint64_t list_bytes(const life_list *list) {
    return (uint64_t)list->capacity * sizeof *list->lives;
}

// A maxCount as the blob has it, and as the game may have set it since.
typedef struct {
    uint32_t in_blob, in_force;
} listed_limit;

typedef struct {
    const char *name;
    poolc_pool **pools;
    uint32_t count;
    listed_limit max_count; // 0 if the group is not listed.
    uint32_t limit; // Its cap as it applies: POOLC_LIFT_LIMITS makes it unlimited. 0 without one.
    life_list lives;
    // The rest is kept only with a cap.
    uint32_t live, held;
    uint32_t busy; // Acquires, clears and reloads under way in its pools.
    uint32_t logged;
    uint64_t peak;
    tournament victims;         // See victims.h.
    uint32_t least_pinned_rank; // If it `knows_pins`.
    bool knows_pins, expect_full;
} pool_group;

// An acquire that is under way, or the evictions of a reload. While a pool has one, it evicts for
// no other acquire.
typedef struct acquire_frame {
    struct acquire_frame *outer;
    struct poolc_impl_newcomer newcomer;
} acquire_frame;

// The hook that the C# binding is running: see binding.h.
typedef struct {
    poolc_pool *pool;
    bool releases;
    acquire_frame frame; // It is entered unless the hook releases.
} binding_hook;

// A pool's type. A reload cannot change it.
typedef struct {
    poolc_key name; // A hash. 0 until a prefab or a find has fixed it.
    size_t size, align;
    bool has_size;
    struct poolc_impl_identity cpp; // All zero for a C type.
} pool_type;

// What a reload or a rebind will give a pool. One that it removes is disabled, with prefab "".
typedef struct {
    poolc_definition definition;
    listed_limit max_count;
    pool_group *const *groups;
    const struct bound_prefab *bound; // NULL if the pool is disabled, and its prefab is not bound.
    const pool_group *listed_group;
    bool is_declared;
} pool_plan;

// What snapshot/ knows of a pool during a restore.
typedef struct {
    saved_pool saved; // Empty if the snapshot has nothing for this pool.
    uint32_t dropped; // Saved lives for which the present limits have no room.
    bool migrates;
    void *migrated; // The memory for the results.
    uint64_t migrated_size;
} pool_restore;

struct poolc_pool {
    struct poolc_impl_pool core;
    storage storage;
    pool_timers timers;

    poolc_manager *manager;
    acquire_frame *acquiring;
    pool_group *cap; // Its capped group, or NULL.
    uint32_t number_in_cap;
    uint32_t limit; // maxCount as it applies: POOLC_LIFT_LIMITS makes it unlimited.
    uint32_t held;
    uint32_t clears;     // Clears under way.
    bool is_open;        // It is enabled, and nothing makes every acquire POOLC_BUSY.
    bool is_watched;     // By a trace, by AddressSanitizer, or for may_pass_max_count.
    bool has_surplus;    // It has more instances than its limit.
    bool is_ordinary;    // It is open, is not watched, and has no surplus.
    bool tracks_lives;   // It has a cap, deadlines, pins or priorities, or is not ordinary.
    poolc_prefab prefab; // All zero while the pool is disabled and has none.
    poolc_definition definition;
    uint32_t logged;
    uint32_t prewarm_owed; // Instances still to be created.
    uint64_t evicted;      // Without those in `core.order.replaced`.
    uint64_t refused, expired, created, destroyed;

    uint32_t number; // Names the pool in a trace.
    // FULL_POOL and FULL_CAP, once the trace has them since the last reload.
    uint32_t recorded_full;
    // POOLC_NEVER_EVICT and POOLC_NEVER_REFUSE, from every prefab that it has had.
    uint32_t never_flags;
    pool_type type;
    bool has_had_prefab, removed;

    // These are for updates.c.
    pool_group *const *groups; // As many as its definition has.
    uint64_t latest_touch;     // The age that a touch or an unpin gave out last.
    uint32_t listed_slots;     // The most of its slots that a list has room for.

    listed_limit max_count;
    union {
        pool_plan plan;
        pool_restore restore;
    };
};

// With room for every pool: see merge.h.
typedef struct {
    contender *nodes;
    uint32_t *next_slots;
} merge_memory;

struct poolc_manager {
    struct poolc_impl_manager core;
    uint32_t acquire_depth;         // Acquires under way that could run a hook.
    uint32_t hook_depth;            // The other hooks that are running.
    uint32_t acquires_above_limits; // It may wrap around.
    uint32_t pools_with_surplus;
    manager_phase phase;
    trace_recorder *recorder; // NULL without a trace writer.
    game_clock clock;
    poolc_pool **pools; // Every pool that it has had, removed ones too, in the order of their keys.
    uint32_t pool_count;
    merge_memory merge_memory;
    size_t prewarm_owed;
    poolc_options options;
    uint32_t logged;
    shared_counter loops_locked;
    binding_hook binding_hook;
    handle_table handles;

    // The rest belongs to load/.
    struct catalog *catalog;     // The pools and groups of the latest blob.
    struct table_entry *by_key;  // It holds the pools, each with its name after it.
    struct table_entry *prefabs; // Each is a bound_prefab.
    struct slab_batch *slabs;    // The latest.
    uint32_t prewarm_cursor;     // No pool before this one in the catalog is owed anything.
    shared_counter unknown_groups;
    uint64_t failed_file; // A hash of the file that poolc_reload_if_changed has reported, or 0.
    uint32_t failed_find_count;
    uint64_t failed_finds[32]; // Hashes of those that have been logged since the latest reload.
};

static inline uint32_t live_count(const poolc_pool *pool) {
    return (uint32_t)(pool->core.order.added - pool->core.order.removed);
}

static inline uint32_t idle_count(const poolc_pool *pool) {
    return pool->storage.occupied - pool->held - live_count(pool);
}

/// A slot keeps its place while one of its hooks runs.
static inline bool is_pool_full(const poolc_pool *pool) {
    return live_count(pool) + pool->held >= pool->limit;
}

/// Gives a pool the NEVER flags among these, for good.
static inline void keep_flags(poolc_pool *pool, uint32_t prefab_flags) {
    pool->never_flags |= prefab_flags & (POOLC_NEVER_EVICT | POOLC_NEVER_REFUSE);
}

static inline bool never_refuses(const poolc_pool *pool) {
    return (pool->never_flags & POOLC_NEVER_REFUSE) != 0;
}

/// True if a pool whose limit is lifted has the instances to go above its maxCount, and must log
/// that.
static inline bool may_pass_max_count(const poolc_pool *pool) {
    return pool->limit != pool->definition.max_count && !pool->definition.expect_full &&
           pool->storage.occupied > pool->definition.max_count && !(pool->logged & LOGGED_LIFTED);
}

/// An update's visit counts as a hook, and so does a C++ constructor.
static inline bool is_in_hook(const poolc_manager *manager) {
    return manager->acquire_depth > 0 || manager->hook_depth > 0 ||
           manager->core.update_depth > 0 || manager->core.guards[POOLC_IMPL_EMPLACES];
}

/// True if a life starts with what the last one left.
static inline bool keeps_bytes(const poolc_prefab *prefab) {
    return !prefab->initial &&
           ((prefab->flags & POOLC_KEEP_BYTES) || prefab->on_create || prefab->on_destroy);
}

/// The slots that a pool must be able to fill without allocating.
static inline uint32_t slots_to_reserve(const poolc_definition *definition, uint32_t limit) {
    return limit == POOLC_UNLIMITED ? definition->prewarm : limit;
}

/// How many instances a pool is short of its prewarm.
static inline uint32_t prewarm_shortfall(const poolc_pool *pool) {
    uint32_t prewarm = pool->definition.prewarm;
    return prewarm > pool->storage.occupied ? prewarm - pool->storage.occupied : 0;
}

/// True the first time that it is asked about this bit.
static inline bool first_time(uint32_t *logged, uint32_t bit) {
    bool first = (*logged & bit) == 0;
    *logged |= bit;
    return first;
}

static inline void log_once(poolc_manager *manager, uint32_t bit, const char *message) {
    if (manager && first_time(&manager->logged, bit)) {
        poolc_log(&manager->options, "%s", message);
    }
}

#define log_once_for(pool, bit, ...)                                                               \
    (first_time(&(pool)->logged, bit) ? poolc_log(&(pool)->manager->options, __VA_ARGS__) : (void)0)

// A slot, with its pool and block at hand.
typedef struct {
    poolc_pool *pool;
    slot_block *block;
    uint32_t slot;
} slot_ref;

static inline slot_ref slot_at(poolc_pool *pool, uint32_t slot) {
    return (slot_ref){pool, block_of(&pool->storage, slot), slot};
}

static inline void *instance_of(slot_ref of) {
    return poolc_impl_instance(of.block, of.slot);
}

static inline poolc_handle handle_of(slot_ref of) {
    POOLC_ASSERT(is_live(of.block, of.slot));
    return of.block->handles[of.slot % BLOCK_SLOTS];
}

POOLC_ALWAYS_INLINE void trace_life(slot_ref of, trace_kind kind) {
    if (POOLC_UNLIKELY(of.pool->is_watched)) {
        trace(of.pool->manager->recorder, kind,
              of.block->range * BLOCK_SLOTS + of.slot % BLOCK_SLOTS, 0);
    }
}

/// False if the handle is stale.
static inline bool find_life(const poolc_manager *manager, poolc_handle handle, slot_ref *found) {
    const struct poolc_impl_range *range = NULL;
    if (!poolc_impl_locate(manager, handle, &range)) {
        return false;
    }
    *found =
        (slot_ref){range->pool, range->block, range->first_slot + (uint32_t)handle % BLOCK_SLOTS};
    return true;
}

/// Fails if there is no manager, and from a hook or an update. `verb` is what the caller would do.
static inline bool is_between_frames(const poolc_manager *manager, const char *verb,
                                     poolc_error *error) {
    if (!manager) {
        poolc_fail(error, POOLC_BAD_ARGUMENT, "there is no manager to %s", verb);
    } else if (is_in_hook(manager)) {
        poolc_fail(error, POOLC_BUSY, "a hook or an update cannot %s; do it between frames", verb);
    }
    return manager && !is_in_hook(manager);
}

/// Sets up a disabled pool.
POOLC_PRIVATE void poolc_init_pool(poolc_pool *pool, poolc_manager *manager, uint32_t number);

/// Decides whether the inline calls may serve a pool. Call it when anything that it reads has
/// changed.
POOLC_PRIVATE void poolc_choose_path(poolc_pool *pool);

POOLC_PRIVATE void poolc_set_phase(poolc_manager *manager, manager_phase phase);

/// Takes a new definition and limit, and carries the instances over. It runs no hook.
POOLC_PRIVATE void poolc_redefine(poolc_pool *pool, poolc_definition definition, uint32_t limit);

#endif
