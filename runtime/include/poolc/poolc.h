// poolc: object pools for games, loaded from a blob that the poolc compiler wrote.
//
// C11 that also compiles as C++. Managers are independent of each other. One thread changes a
// manager at a time; while none does, any number may get, loop, walk and read statistics.
// Every call accepts a NULL manager or pool, and then does nothing.
#ifndef POOLC_POOLC_H
#define POOLC_POOLC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define POOLC_VERSION "0.4.0"

// clang-cl has gcc's extensions, but does not define __GNUC__.
#if defined(__GNUC__) || defined(__clang__)
#define POOLC_IMPL_GNU
#elif defined(_MSC_VER)
#include <intrin.h>
#endif

#if defined(_WIN32) && defined(POOLC_BUILDING_SHARED)
#define POOLC_API __declspec(dllexport)
#elif defined(POOLC_IMPL_GNU) && defined(POOLC_BUILDING_SHARED)
#define POOLC_API __attribute__((visibility("default")))
#else
#define POOLC_API
#endif

// Only in a system header does gcc's -Winline pass over constexpr and implicit functions. So the
// C++ headers say that they are such, except in poolc's own builds.
#if defined(__GNUC__) && !defined(__clang__) && !defined(POOLC_IMPL_WARNINGS)
#define POOLC_IMPL_SYSTEM_HEADERS
#endif

// MSVC does not say whether it optimises, but a debug build defines _DEBUG.
#if defined(__OPTIMIZE__) || (defined(_MSC_VER) && !defined(__clang__) && !defined(_DEBUG))
#define POOLC_IMPL_OPTIMISED
#endif

// The library exports each inline call too, for other languages to bind. Code that is compiled
// without the optimiser calls those copies, which are faster than its own would be.
#if defined(POOLC_IMPL_LIBRARY) || !defined(POOLC_IMPL_OPTIMISED)
#define POOLC_IMPL_INLINE POOLC_API
#else
#define POOLC_IMPL_INLINE POOLC_IMPL_FUNCTION
#define POOLC_IMPL_INLINES_CALLS
#endif

// Inlining is forced only with the optimiser. Without it, each inlined call keeps its own stack
// space, and nested hooks would overflow the stack.
#if defined(POOLC_IMPL_GNU) && defined(POOLC_IMPL_OPTIMISED)
#define POOLC_IMPL_FUNCTION static inline __attribute__((always_inline, unused))
#elif defined(POOLC_IMPL_GNU)
#define POOLC_IMPL_FUNCTION static inline __attribute__((unused))
#elif defined(_MSC_VER) && defined(POOLC_IMPL_OPTIMISED)
#define POOLC_IMPL_FUNCTION static __forceinline
#else
#define POOLC_IMPL_FUNCTION static inline
#endif

#ifdef __cplusplus
#define POOLC_IMPL_ALIGNOF alignof
#define POOLC_IMPL_FROM_VOID(T, pointer) static_cast<T>(pointer)
extern "C" {
#else
#define POOLC_IMPL_ALIGNOF _Alignof
#define POOLC_IMPL_FROM_VOID(T, pointer) (pointer)
#endif

// ---- Types ----

typedef struct poolc_manager poolc_manager; ///< The PoolManager. It owns every pool and instance.
typedef struct poolc_pool poolc_pool;       ///< Valid until poolc_unload, across reloads.
typedef uint64_t poolc_handle;              ///< One life of one instance. 0 is never valid.
typedef uint64_t poolc_key;                 ///< The hash of a pool's name.

typedef enum {
    POOLC_OK,
    POOLC_FULL,          ///< The pool or its group is full, and may not evict anything.
    POOLC_STALE,         ///< The handle's life has ended, or never began.
    POOLC_NOT_FOUND,     ///< The pool is NULL or was removed, or the group is unknown.
    POOLC_DISABLED,      ///< The pool has `maxCount: disabled`.
    POOLC_CREATE_FAILED, ///< on_create returned false.
    POOLC_BUSY,          ///< Not possible until a running hook, update or clear has finished.
    POOLC_NO_MEMORY,
    POOLC_BAD_BLOB,
    POOLC_BAD_VERSION, ///< The blob or snapshot is from a later poolc, or a later prefab version.
    POOLC_BAD_PREFAB,  ///< A prefab is unbound or malformed, or does not suit its pool.
    POOLC_BAD_ARGUMENT,
    POOLC_IO_ERROR,
    POOLC_BAD_SNAPSHOT,
    POOLC_UNCHANGED ///< poolc_reload_if_changed had nothing to do. It is no error.
} poolc_result;

typedef enum { POOLC_RELEASED, POOLC_EVICTED, POOLC_EXPIRED, POOLC_CLEARED } poolc_reason;
typedef enum { POOLC_EVICT_OLDEST, POOLC_EVICT_NONE, POOLC_EVICT_PRIORITY } poolc_eviction;

/// Wherever a call takes one of these, NULL sends the message to the log instead.
typedef struct {
    poolc_result code;
    char message[512];
} poolc_error;

typedef struct {
    void *instance;       ///< NULL unless `result` is POOLC_OK.
    poolc_handle handle;  ///< 0 unless `result` is POOLC_OK.
    poolc_handle evicted; ///< The life that ended to make room, or 0.
    poolc_result result;
} poolc_acquired;

/// `live`, `idle` and `bytes` are as of now; the rest run from the load. `refused` counts the
/// acquires that gave POOLC_FULL or POOLC_BUSY.
typedef struct {
    uint64_t live, idle, peak, acquired, evicted, refused, expired, created, destroyed;
    uint64_t bytes; ///< The memory that it holds, with poolc's own data.
} poolc_stats;

#define POOLC_UNLIMITED UINT32_MAX
#define POOLC_MAX_PRIORITY 7

/// What the pool file says about a pool, with any limit that the game has set.
typedef struct {
    const char *name;
    const char *prefab;
    const char *const *groups;
    poolc_key key;
    uint64_t lifetime_ns;     ///< 0: never.
    uint64_t idle_timeout_ns; ///< 0: never.
    uint32_t max_count;       ///< 0: disabled. POOLC_UNLIMITED: it grows.
    uint32_t prewarm;
    uint32_t group_count;
    poolc_eviction eviction;
    uint32_t priority; ///< In a capped group, the pools with the lowest give way first.
    bool expect_full;  ///< Being full is normal, so it is not logged.
} poolc_definition;

/// What a hook is told. Valid until the hook returns.
typedef struct {
    poolc_manager *manager;
    poolc_pool *pool;
    void *instance;
    poolc_handle handle; ///< 0 in on_create and on_destroy.
    poolc_reason reason; ///< on_release only.
    void *arg;           ///< on_acquire only: from poolc_acquire_with.
    void *user;          ///< The prefab's.
} poolc_event;

/// For poolc_prefab.flags. A load or reload that would break one of the first two fails.
enum {
    POOLC_NEVER_EVICT = 1,  ///< The game keeps pointers to instances, so only it may end a life.
    POOLC_NEVER_REFUSE = 2, ///< A full pool must make room, or else goes above its limit.
    POOLC_SAVE_BYTES = 4,   ///< A snapshot holds the instances' bytes, and a restore runs no hook.
    POOLC_SAVE_LIVES = 8,   ///< A snapshot holds only the lives, and a restore runs the hooks.
    POOLC_KEEP_BYTES = 16 ///< A life starts with what the last one left, which saves the clearing.
};

/// What the game's code says about a prefab id. Only `id` is required.
/// Hooks may acquire and release in any pool. They must not unload, throw or longjmp.
typedef struct {
    const char *id;
    const char *type; ///< The instance's type name. A find checks it.
    size_t size;      ///< 0 to 1 GiB.
    size_t align;     ///< A power of two, or 0: enough for any standard type of that size.
    /// The bytes that each life starts with. The load copies them. Without this, a life starts as
    /// zeros, unless the prefab has POOLC_KEEP_BYTES, on_create or on_destroy. It cannot be used
    /// with on_create, whose work it would overwrite.
    const void *initial;
    bool (*on_create)(const poolc_event *);  ///< Once, on zeroed storage. False: it failed.
    void (*on_acquire)(const poolc_event *); ///< Each life, whether new, reused or evicted.
    void (*on_release)(const poolc_event *); ///< Each life's end. The handle is already stale.
    void (*on_destroy)(const poolc_event *); ///< Once for each instance that was created.
    void *user;
    uint32_t flags;
    uint32_t version; ///< Raise it when the type's fields change.
    /// Fills `instance`, which holds zeros or `initial`, from one that was saved with another size
    /// or an earlier version. It must not call the manager. False fails the restore.
    bool (*migrate)(void *instance, const void *saved, size_t saved_size, uint32_t saved_version,
                    void *user);
} poolc_prefab;

/// Fills type, size and align: `{.id = "bullets/player_a", POOLC_TYPE(Bullet)}`.
#define POOLC_TYPE(T) .type = #T, .size = sizeof(T), .align = POOLC_IMPL_ALIGNOF(T)

enum {
    POOLC_DEFER_PREWARM = 1, ///< Leave prewarming to poolc_prewarm, after reloads too.
    POOLC_LIFT_LIMITS = 2    ///< No maxCount applies, so that a trace shows true demand.
};

/// Zero in any field means its default. These callbacks must not call into the manager.
typedef struct {
    const poolc_prefab *prefabs;
    size_t prefab_count;
    /// Asked once for each id that an enabled pool uses and `prefabs` lacks. A restore also asks
    /// about a pool's saved prefab, if that has changed. False: unknown.
    struct {
        bool (*resolve)(void *user, const char *id, poolc_prefab *out);
        void *user;
    } resolver;
    /// Blocks must be aligned to 8 bytes; sizes are multiples of 16. An arena may leave
    /// `deallocate` NULL. Default: malloc and free.
    struct {
        void *(*allocate)(void *user, size_t size);
        void (*deallocate)(void *user, void *block, size_t size);
        void *user;
    } allocator;
    /// One line a call, with no newline. Default: stderr.
    struct {
        void (*write)(void *user, const char *message);
        void *user;
    } log;
    /// Records play for `poolc tune`. Returning false stops the recording.
    struct {
        bool (*write)(void *user, const void *bytes, size_t size);
        void *user;
    } trace;
    uint32_t flags;
    /// With 0, this manager's handles differ from every other manager's. With another value, the
    /// same calls give the same handles in every manager and on every platform.
    uint32_t handle_seed;
} poolc_options;

/// What an update calls for each instance.
typedef void poolc_visit(void *instance, poolc_handle handle, void *user);

/// For an update. Without either, it visits the instances that are live at its start, oldest first.
enum {
    POOLC_NEWEST_FIRST = 1,
    /// Go on to the lives that begin meanwhile. Not with POOLC_NEWEST_FIRST.
    POOLC_WITH_ARRIVALS = 2
};

// Where a loop or a walk has got to: see poolc_inline.h.
struct poolc_impl_each {
    uint64_t remaining, live;
    struct poolc_impl_block *block;
    size_t stride;
    uint32_t end;
};

struct poolc_impl_walk {
    poolc_pool *pool;
    // The ring's count at the start, and at the latest search.
    uint64_t departures, later_departures;
    uint64_t age, latest; // The current slot's age word, and the newest age that the walk takes.
    // The slot after the current one, the one at which it ends, and the one before the current.
    // Those that each step writes lie apart, or gcc would join the stores, which is slower.
    uint32_t ahead, last, current;
    bool newest_first;
    uint32_t behind;
};

/// A loop over a pool's live instances. Only `instance` is for the caller to read.
typedef struct {
    void *instance;
    poolc_handle handle_;
    poolc_pool *pool_;
    struct poolc_impl_each at_;
} poolc_iter;

/// A walk over a pool's live instances by age. Only `instance` and `handle` are for the caller.
typedef struct {
    void *instance;
    poolc_handle handle;
    struct poolc_impl_walk at_;
    bool has_ended_;
} poolc_walk;

// ---- Loading ----

/// A new manager, or NULL and an error. The blob needs no alignment. It and the options may be
/// freed on return, except what `user` points to.
POOLC_API poolc_manager *poolc_load(const void *blob, size_t size, const poolc_options *options,
                                    poolc_error *error);

/// poolc_load from a UTF-8 path. The file is held in one more block of the allocator meanwhile.
POOLC_API poolc_manager *poolc_load_file(const char *path, const poolc_options *options,
                                         poolc_error *error);

/// The sum of the sizes that poolc_load would ask its allocator for, or 0 and an error.
/// Calls the resolver but no hook, and takes its own scratch memory from malloc.
POOLC_API size_t poolc_load_size(const void *blob, size_t size, const poolc_options *options,
                                 poolc_error *error);

/// Takes new definitions, matched by name. Surviving instances keep their handles, addresses and
/// deadlines. A failure changes nothing. POOLC_BUSY from a hook or an update.
POOLC_API poolc_result poolc_reload(poolc_manager *manager, const void *blob, size_t size,
                                    poolc_error *error);
POOLC_API poolc_result poolc_reload_file(poolc_manager *manager, const char *path,
                                         poolc_error *error);

/// For every frame. POOLC_OK only if it has reloaded. If the file is the blob that was loaded last,
/// it reads only the header, allocates nothing, and gives POOLC_UNCHANGED. A file that is missing
/// or fails is reported once, and is then POOLC_UNCHANGED until it changes.
POOLC_API poolc_result poolc_reload_if_changed(poolc_manager *manager, const char *path,
                                               poolc_error *error);

/// A reload in which only this number has changed, so it allocates and frees the names that poolc
/// has given out. `prewarm` is lowered to fit. The limit lasts until a reload changes that number
/// in the file, and snapshots do not hold it. A group must be listed in the pool file, and its
/// limit cannot be 0.
POOLC_API poolc_result poolc_set_max_count(poolc_pool *pool, uint32_t max_count,
                                           poolc_error *error);
POOLC_API poolc_result poolc_set_group_max_count(poolc_manager *manager, const char *group,
                                                 uint32_t max_count, poolc_error *error);

/// For a game that has reloaded its own code: takes the prefabs, resolver, allocator, log and trace
/// writer anew, and calls none of the old ones. Instances, the flags and the seed stay. A failure
/// changes nothing, so if the old code is gone, only another rebind is safe.
POOLC_API poolc_result poolc_rebind(poolc_manager *manager, const poolc_options *options,
                                    poolc_error *error);

/// Clears every pool, destroys every instance, ends the trace and frees the manager.
POOLC_API void poolc_unload(poolc_manager *manager);

/// Creates up to `most_creates` of the instances that POOLC_DEFER_PREWARM left, and returns how
/// many remain. From a hook or an update it creates nothing.
POOLC_API size_t poolc_prewarm(poolc_manager *manager, size_t most_creates);

/// Destroys idle instances until `keep` of them are left, whatever the prewarm, and returns how
/// many it destroyed. What the load reserved stays. From a hook or an update it destroys nothing.
POOLC_API size_t poolc_trim(poolc_pool *pool, size_t keep);

// ---- Finding pools ----

/// NULL if the name is unknown or the pool holds another type, which is logged the first time.
/// `type` NULL: any.
POOLC_API poolc_pool *poolc_find(poolc_manager *manager, const char *name, const char *type);
POOLC_API poolc_pool *poolc_find_key(poolc_manager *manager, poolc_key key, const char *type);

/// The usual way, with a key from the generated header: `POOLC_FIND(m, POOL_Coin, Coin)`.
/// The pool's type must have the same name and size, and at least the same alignment.
#define POOLC_FIND(manager, key, T)                                                                \
    poolc_find_type((manager), (key), #T, sizeof(T), POOLC_IMPL_ALIGNOF(T))
POOLC_API poolc_pool *poolc_find_type(poolc_manager *manager, poolc_key key, const char *type,
                                      size_t size, size_t align);

POOLC_API poolc_key poolc_key_of(const char *name);

/// These write up to `capacity` pools, in the order declared, and return how many exist.
POOLC_API size_t poolc_pools(poolc_manager *manager, poolc_pool **out, size_t capacity);
POOLC_API size_t poolc_group_pools(poolc_manager *manager, const char *group, poolc_pool **out,
                                   size_t capacity);

/// One pool of those lists, with no array to size. `group` NULL: of all pools. NULL past the end.
POOLC_API poolc_pool *poolc_pool_at(poolc_manager *manager, const char *group, size_t index);

/// The names of all groups, in the order of strcmp. NULL past the end. They last until a reload.
POOLC_API const char *poolc_group_at(const poolc_manager *manager, size_t index);

// ---- Instances ----

/// An idle instance, else a new one, else the eviction policy's victim. Amortised O(1).
POOLC_IMPL_INLINE poolc_acquired poolc_acquire(poolc_pool *pool);

/// `priority` is 0-7, and only `priority` pools heed it. `arg` goes to on_acquire.
POOLC_IMPL_INLINE poolc_acquired poolc_acquire_with(poolc_pool *pool, int priority, void *arg);

/// The handle of poolc_acquire_with, for languages in which returning a struct is slow.
POOLC_IMPL_INLINE poolc_handle poolc_acquire_handle(poolc_pool *pool, int priority, void *arg);

/// The instance behind a handle, or NULL once its life has ended. O(1).
/// The address is stable, but belongs to this handle only while it is live.
POOLC_IMPL_INLINE void *poolc_get(const poolc_manager *manager, poolc_handle handle);

/// The life at an address: 0 unless a live instance of this pool starts there. O(log n).
POOLC_API poolc_handle poolc_handle_of(const poolc_pool *pool, const void *instance);

/// Ends a life and keeps the instance for reuse. A stale handle changes nothing. Amortised O(1).
POOLC_IMPL_INLINE poolc_result poolc_release(poolc_manager *manager, poolc_handle handle);

/// Releases, then destroys the instance: for an object that the engine has already destroyed.
POOLC_API poolc_result poolc_discard(poolc_manager *manager, poolc_handle handle);

/// Ends a life as an eviction, pinned or not: for a game that picks its own victim.
POOLC_API poolc_result poolc_evict(poolc_manager *manager, poolc_handle handle);

/// Makes an instance the newest, so that a pool evicts the least recently used.
POOLC_API poolc_result poolc_touch(poolc_manager *manager, poolc_handle handle);

/// A pinned instance is never evicted. Pins do not nest, and unpinning makes it the newest.
POOLC_API poolc_result poolc_pin(poolc_manager *manager, poolc_handle handle, bool pinned);

/// These release every live instance, pinned or not, with POOLC_CLEARED.
POOLC_API void poolc_release_all(poolc_pool *pool);
POOLC_API poolc_result poolc_release_group(poolc_manager *manager, const char *group);

// ---- Updates, loops and walks ----

/// Visits each live instance once, by age, across all the pools of a group. No acquire evicts the
/// instance that is being visited. `visit` may do what a hook may, and may start other updates.
/// After a longjmp out of it, only poolc_unload is allowed. The first update of a pool or a group
/// allocates a list, and so may one after a pool's size has changed: POOLC_NO_MEMORY if that fails.
POOLC_IMPL_INLINE poolc_result poolc_update(poolc_pool *pool, unsigned flags, poolc_visit *visit,
                                            void *user);
POOLC_IMPL_INLINE poolc_result poolc_update_group(poolc_manager *manager, const char *group,
                                                  unsigned flags, poolc_visit *visit, void *user);

/// `for (poolc_iter it = poolc_each(pool); poolc_next(&it);) use(it.instance);`
/// The order is unspecified. The body may release, discard, touch and pin. It may acquire too, but
/// that can evict the current instance, so use poolc_update for code that spawns.
POOLC_IMPL_INLINE poolc_iter poolc_each(const poolc_pool *pool);
POOLC_IMPL_INLINE bool poolc_next(poolc_iter *it);

/// The instance's handle as of poolc_next.
POOLC_IMPL_INLINE poolc_handle poolc_iter_handle(const poolc_iter *it);

/// poolc_release of that handle, without looking it up.
POOLC_IMPL_INLINE poolc_result poolc_release_current(poolc_iter *it);

/// `for (poolc_walk walk = poolc_oldest_first(pool); poolc_step(&walk);) use(walk.instance);`
/// The body may do what a loop's may. Instances that are acquired, touched or unpinned meanwhile
/// are left out, but stepping an oldest-first walk again after its end goes on with them.
POOLC_IMPL_INLINE poolc_walk poolc_oldest_first(const poolc_pool *pool);
POOLC_IMPL_INLINE poolc_walk poolc_newest_first(const poolc_pool *pool);
POOLC_IMPL_INLINE bool poolc_step(poolc_walk *walk);

// ---- Time ----

/// Moves the clock by `dt` seconds and runs the timers that are due. `dt` is not negative, and the
/// clock ends at 146 years. POOLC_BUSY from a hook or an update.
POOLC_API poolc_result poolc_advance(poolc_manager *manager, double dt);

/// Replaces this life's deadline, the pool's lifetime included. INFINITY cancels it, and a negative
/// delay counts as 0. O(log n).
POOLC_API poolc_result poolc_release_after(poolc_manager *manager, poolc_handle handle,
                                           double seconds);

/// Seconds until the deadline: INFINITY without one, and -1 for a stale handle.
POOLC_API double poolc_time_left(const poolc_manager *manager, poolc_handle handle);

// ---- Saving and restoring. Both are POOLC_BUSY from a hook or an update. ----

/// The snapshot's size, or 0 and an error: POOLC_NO_MEMORY if it does not fit. A NULL buffer only
/// measures. A prefab with hooks needs POOLC_SAVE_BYTES or POOLC_SAVE_LIVES. It never allocates.
POOLC_API size_t poolc_save(const poolc_manager *manager, void *buffer, size_t capacity,
                            poolc_error *error);

/// Returns to a snapshot: the same calls then give the same victims and expiries. They give the
/// same handles only with a handle_seed. Without, handles from after the save stay stale. Pools
/// match by name, and their pointers stay valid; instance pointers and running loops do not. The
/// bytes are not trusted, and a failure changes nothing.
POOLC_API poolc_result poolc_restore(poolc_manager *manager, const void *bytes, size_t size,
                                     poolc_error *error);

// ---- Looking inside ----

POOLC_API poolc_stats poolc_pool_stats(const poolc_pool *pool);

/// The sums for a group's pools. `peak` is the most that were live together, or 0 without a cap.
POOLC_API poolc_stats poolc_group_stats(poolc_manager *manager, const char *group);

/// Writes a table with a row for each pool and capped group. Like snprintf, it returns the length
/// of the whole text, and cuts that to fit. It allocates nothing, and may be called from a hook.
POOLC_API size_t poolc_describe(const poolc_manager *manager, char *buffer, size_t capacity);

/// The cap in force: POOLC_UNLIMITED if the group has none or limits are lifted, and 0 if unknown.
POOLC_API uint32_t poolc_group_max_count(poolc_manager *manager, const char *group);

/// True if the next acquire would have to evict or refuse, because the pool or its group is full.
POOLC_API bool poolc_is_full(const poolc_pool *pool);

/// Its strings last until the next reload. A removed pool reads as disabled, with prefab "".
/// While a reload ends a pool's old instances, `prefab` is the one that they were made from.
POOLC_API poolc_definition poolc_pool_definition(const poolc_pool *pool);

/// The instance that the pool would evict at its own maxCount, full or not. 0 if it may evict none.
/// It ignores a group's cap, for which an acquire may evict another.
POOLC_API poolc_handle poolc_next_victim(const poolc_pool *pool);

/// NULL for a stale handle.
POOLC_API poolc_pool *poolc_pool_of(const poolc_manager *manager, poolc_handle handle);

POOLC_API poolc_manager *poolc_manager_of(const poolc_pool *pool);

/// The enumerator's name, such as "POOLC_FULL". A static string.
POOLC_API const char *poolc_result_name(poolc_result result);

// ---- Tracing ----

/// Names a life in the trace, so that `poolc tune` can say what fills its pool. Its latest label
/// counts. The text is copied and cut to 63 bytes, and NULL means "". Without a trace writer, this
/// only checks the handle.
POOLC_API poolc_result poolc_label(poolc_manager *manager, poolc_handle handle, const char *label);

/// Hands the buffered records to the trace writer. POOLC_IO_ERROR once a write has failed.
POOLC_API poolc_result poolc_flush_trace(poolc_manager *manager);

/// A trace writer for a FILE opened with "wb": `.trace = {poolc_write_to_file, file}`.
/// Close the file after poolc_unload. It is compiled into the game, because a FILE belongs to one
/// C runtime, and a DLL may have another.
static inline bool poolc_write_to_file(void *file, const void *bytes, size_t size) {
    FILE *stream = POOLC_IMPL_FROM_VOID(FILE *, file);
    return stream && fwrite(bytes, 1, size, stream) == size && fflush(stream) == 0;
}

#include "poolc_inline.h"

#ifdef __cplusplus
}
#endif

#endif
