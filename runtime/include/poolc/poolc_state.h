// The state that the inline calls share with the library. Nothing here is for games to use, and it
// changes between versions: compile against the header of the library that you link.
//
// A slot is one place for an instance. It has two numbers: `slot`, within its pool, which the links
// use, and `id`, within the manager, which is the low half of its handles. Each is a multiple of 64
// that belongs to the slot's block, plus the slot's `place` in that block.
#ifndef POOLC_POOLC_STATE_H
#define POOLC_POOLC_STATE_H

#define POOLC_IMPL_BLOCK_SLOTS 64u
#define POOLC_IMPL_NO_SLOT UINT32_MAX

// The prefab flags that poolc.hpp sets.
#define POOLC_IMPL_CANNOT_SAVE 0x80000000u // Its save flag does not suit it, so the load fails.
#define POOLC_IMPL_CPP 0x40000000u         // `user` is a poolc_impl_binding.
#define POOLC_IMPL_STAMPED 0x20000000u     // A stamp follows each instance, and is not saved.

// A life's age word is its age times this, plus 8 if it is pinned, plus its priority.
#define POOLC_IMPL_AGE_STEP 16u

// The table keeps the handle of each id's latest life, and flips this bit when that life ends. It
// then names another id, so it equals no handle that is looked up there.
#define POOLC_IMPL_ENDED 1u

// Up to 64 slots. Once it has been open, a block lasts until the unload, even if it gives its
// memory back. Each of its masks has one bit for each slot.
struct poolc_impl_block {
    uint64_t live, idle;
    uint64_t timed; // Live slots that have a deadline.
    unsigned char *instances;
    uint64_t *ages; // The age word of each live slot.
    struct poolc_impl_timer *timers;
    struct poolc_impl_block *next; // The pool's next block that has instances.
    poolc_handle *handles;         // Its part of the manager's table, while it has instances.
    uint32_t stride, first_slot;
    uint64_t bit; // Its bit in a set of blocks.
    // The slots that a ranked pool releases in the library. They include each one that is pinned,
    // is a `first_unpinned` or ends a gap.
    uint64_t indexed;

    // Only the library uses the rest: see storage.h, memory.h and handles.h.
    uint64_t occupied;
    struct poolc_impl_block *previous;
    void *spare_memory;
    uint32_t range;
    uint8_t capacity, allocated_slots, spare_slots;
    bool owns_memory;
};

struct poolc_impl_link {
    uint32_t next, prev;
};

// One bit for each of a pool's blocks.
struct poolc_impl_block_set {
    uint64_t *words;
    uint32_t first_word; // The words before this one are zero.
};

// What the inline calls need of a pool's storage.
struct poolc_impl_storage {
    struct poolc_impl_block *reused; // Its idle slots are taken first. It may have none.
    struct poolc_impl_link *links;   // Each live slot's neighbours by age.
    // The blocks that have idle slots. An acquire does not write to it, so call
    // poolc_impl_note_idle for `reused` before reading the set or changing `reused`.
    struct poolc_impl_block_set with_idle;
    struct poolc_impl_block **blocks;
    struct poolc_impl_block *first; // The first block that has instances.
    uint32_t block_count;
};

#define POOLC_IMPL_GAPS 4

// After the life with the age word in `starts`, no slot up to the one in `ends` has its class.
struct poolc_impl_gaps {
    uint64_t starts[POOLC_IMPL_GAPS];
    uint32_t ends[POOLC_IMPL_GAPS];
};

// A pool's live slots, in a ring by age: see order.h.
struct poolc_impl_order {
    uint32_t pins_by_priority[POOLC_MAX_PRIORITY + 1];
    uint64_t added_again; // Those in `added` that were touched or restored, and not acquired.
    struct poolc_impl_gaps gaps;
    uint32_t first_unpinned[POOLC_MAX_PRIORITY + 1]; // By priority.
    uint32_t priority_mask;                          // 0 if the pool does not heed priorities.
    uint32_t oldest, pins;
    // The slots that have ever joined the ring and left it. An inline eviction does both at once,
    // and counts only in `replaced`, so that each inline call has one counter to write.
    uint64_t added, removed, replaced;
};

// A life, as a list, a loop or a walk gives it.
struct poolc_impl_listed {
    poolc_handle handle;
    void *instance;
};

// The lives of a pool or a group by age, for its updates: see updates.c.
struct poolc_impl_list {
    poolc_pool *const *pools;
    uint32_t pool_count, capacity;
    uint64_t listed_age;  // Every life up to this age is in it.
    uint64_t ordered_age; // Those up to this age are in order, whatever has been touched.
    struct poolc_impl_listed *lives, *end;
    uint64_t changes; // While its one pool's poolc_impl_changes equals this, it is up to date.
    bool is_short;    // It could not grow, and so lacks some lives.
};

// A C++ type. Within a library its address tells it from all others, and between two the hash of
// its name does, unless that is 0.
struct poolc_impl_identity {
    const void *address, *library;
    uint64_t hash;
};

struct poolc_impl_type {
    struct poolc_impl_identity identity;
    const char *name;
    size_t size, align;
};

// What poolc::prefab gives the runtime: a type, and how to reach its base class in an instance.
// That is the base that the prefab names, or that of an Any, or else the type itself.
struct poolc_impl_binding {
    const struct poolc_impl_type *type, *base;
    size_t object_at;                   // 0 unless it is an Any.
    size_t stamp_at;                    // 0 if it has no stamp.
    void *(*find_base)(void *instance); // NULL if the base starts the instance.
};

// Which code serves a pool's acquires, or its releases. The plain path is inline. So is the ranked
// path, for a pool with pins or priorities, unless the call would have to update the order's
// indexes.
enum poolc_impl_path { POOLC_IMPL_IN_LIBRARY, POOLC_IMPL_PLAIN, POOLC_IMPL_RANKED };

// A poolc_pool starts with this, and its storage follows at once.
struct poolc_impl_pool {
    struct poolc_impl_list lives;
    struct poolc_impl_order order;
    struct poolc_impl_manager *manager;
    uint16_t acquire_path, release_path; // Each is a poolc_impl_path.
    uint32_t evicts_at; // With this many lives, an inline acquire may evict the oldest.
                        // POOLC_UNLIMITED if it may not.
    uint64_t peak;
    size_t zeroed;                      // The bytes that are cleared for each life: its size, or 0.
    const struct poolc_impl_type *type; // NULL unless its prefab is from poolc.hpp.
    const struct poolc_impl_binding *binding; // NULL if `type` is.
};

// The owner of 64 ids. It repeats facts about the block, so that a call need not wait for those.
struct poolc_impl_range {
    poolc_pool *pool; // NULL if the ids are free.
    struct poolc_impl_block *block;
    unsigned char *instances;
    uint32_t stride, first_slot;
};

// Spares a life from eviction without changing its age. The next three structs start with one.
struct poolc_impl_guard {
    struct poolc_impl_guard *next;
    poolc_handle handle;
};

// An update that is under way. It spares the life that it is visiting.
struct poolc_impl_update {
    struct poolc_impl_guard guard;
    struct poolc_impl_list *list;
    // Places between the list's entries. It goes from `next` to `last`, in either direction, and
    // has more to do than step only at `stop`.
    const struct poolc_impl_listed *next, *stop, *last;
    bool has_moved; // The list has moved, and `stop` is what the loop still takes for `next`.
};

enum poolc_impl_life { POOLC_IMPL_STILL_LIVE, POOLC_IMPL_RELEASED, POOLC_IMPL_DISCARDED };

// The instance whose on_acquire or constructor is running. If its life is ended meanwhile, the slot
// stays held until poolc_impl_finish_release.
struct poolc_impl_newcomer {
    void *instance; // NULL until there is one.
    enum poolc_impl_life life;
};

// An emplace that is under way. It also spares the lives that hold these addresses.
struct poolc_impl_emplace {
    struct poolc_impl_guard guard;
    const void *const *addresses;
    size_t address_count;
    struct poolc_impl_newcomer newcomer;
};

// A C++ iterator.
struct poolc_impl_loop {
    struct poolc_impl_guard guard;
    poolc_manager *manager;         // NULL if it is in no chain.
    struct poolc_impl_guard **cell; // NULL if it is in the locked chain, which uses the rest.
    struct poolc_impl_guard **link; // What points to it.
    // With this, leaving takes no address, so the compiler can drop an iterator that never joins.
    struct poolc_impl_loop *self;
};

// A manager's chains of guards. Updates and emplaces nest, but iterators come and go in any order
// and on any thread. So each takes a cell, which is a chain of its own, with one atomic operation.
// If no cell is free, it joins a chain that has a lock.
enum {
    POOLC_IMPL_UPDATES,
    POOLC_IMPL_EMPLACES,
    POOLC_IMPL_FIRST_CELL,
    POOLC_IMPL_LOCKED_CHAIN = POOLC_IMPL_FIRST_CELL + 3,
    POOLC_IMPL_CHAINS
};

#define POOLC_IMPL_DEEPEST_UPDATES 32

// A poolc_manager starts with this. The first range is never used, so no live handle is 0.
struct poolc_impl_manager {
    poolc_handle *handles; // By id.
    struct poolc_impl_range *ranges;
    size_t id_count;
    uint64_t latest_age;
    poolc_handle generation_step; // What a slot's next life adds to its handle.
    uint32_t update_depth;
    struct poolc_impl_guard *guards[POOLC_IMPL_CHAINS];
};

#endif
