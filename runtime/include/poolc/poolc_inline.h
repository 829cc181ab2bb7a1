// The inline calls of poolc.h. Nothing else here is for games to use.
#ifndef POOLC_POOLC_INLINE_H
#define POOLC_POOLC_INLINE_H

#include "poolc_state.h"

#ifdef POOLC_IMPL_GNU
#define POOLC_IMPL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define POOLC_IMPL_PREFETCH(address) __builtin_prefetch(address)
#define POOLC_IMPL_PURE __attribute__((pure, nothrow))
#define POOLC_IMPL_NEVER_INLINE __attribute__((noinline))
#else
#define POOLC_IMPL_LIKELY(condition) (condition)
#if defined(_MSC_VER) && defined(_M_X64)
#define POOLC_IMPL_PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define POOLC_IMPL_PREFETCH(address) ((void)(address))
#endif
#define POOLC_IMPL_PURE
#ifdef _MSC_VER
#define POOLC_IMPL_NEVER_INLINE __declspec(noinline)
#else
#define POOLC_IMPL_NEVER_INLINE
#endif
#endif
#define POOLC_IMPL_UNLIKELY(condition) (!POOLC_IMPL_LIKELY(!(condition)))

#if defined(POOLC_IMPL_GNU) && defined(POOLC_IMPL_OPTIMISED)
#define POOLC_IMPL_ASSUME(condition) ((condition) ? (void)0 : __builtin_unreachable())
#else
#define POOLC_IMPL_ASSUME(condition) ((void)0)
#endif

// So unlikely that gcc keeps the branch, where it would otherwise use a conditional move.
#if defined(POOLC_IMPL_GNU) && !defined(__clang__) && __GNUC__ >= 9
#define POOLC_IMPL_RARE(condition) __builtin_expect_with_probability(condition, 0, 0.995)
#else
#define POOLC_IMPL_RARE(condition) POOLC_IMPL_UNLIKELY(condition)
#endif

// This is C, whichever language includes it.
#if defined(__cplusplus) && defined(POOLC_IMPL_GNU)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wold-style-cast"
#endif

// These serve every pool, and the inline calls leave to them all but a plain pool's common cases.
POOLC_API void poolc_impl_acquire(poolc_pool *pool, int priority, void *arg, poolc_acquired *out);
POOLC_API poolc_result poolc_impl_release(poolc_pool *pool, struct poolc_impl_block *block,
                                          uint32_t slot);

// True if a guard spares this live slot from eviction.
POOLC_API POOLC_IMPL_PURE bool poolc_impl_is_spared(const poolc_pool *pool, size_t slot);

// Checks that an update may begin, and brings its list up to date.
POOLC_API poolc_result poolc_impl_prepare_update(struct poolc_impl_list *list, unsigned flags);

// The same for a group, whose list it gives. With a `base`, each enabled pool must hold that type
// or have it as its base.
POOLC_API poolc_result poolc_impl_prepare_group(poolc_manager *manager, const char *group,
                                                unsigned flags, const struct poolc_impl_type *base,
                                                struct poolc_impl_list **list);

// Extends an update to the lives that have begun since it did. False if there are none.
POOLC_API bool poolc_impl_take_arrivals(struct poolc_impl_update *update);

// Where a walk goes next, and where it ends. With no `next` it is over, and with no `last` it must
// search again at the next step.
struct poolc_impl_route {
    uint32_t next, last;
};

// For a walk whose pool has changed. It takes the walk's fields by value and writes nothing, so
// that the compiler can keep those in registers.
POOLC_API POOLC_IMPL_PURE struct poolc_impl_route
poolc_impl_find_route(const poolc_pool *pool, bool newest_first, uint64_t age, uint64_t latest,
                      uint32_t behind, uint32_t current, uint32_t ahead);

// poolc_next and poolc_step, for a C++ iterator, which keeps the life in its own way.
POOLC_IMPL_INLINE bool poolc_impl_next(struct poolc_impl_each *at, struct poolc_impl_listed *life);
POOLC_IMPL_INLINE bool poolc_impl_step(struct poolc_impl_walk *at, struct poolc_impl_listed *life);

// These are for poolc.hpp. `name` is NULL for a find by key, and the address may be anywhere within
// an instance.
POOLC_API poolc_pool *poolc_impl_find(poolc_manager *manager, poolc_key key, const char *name,
                                      const struct poolc_impl_type *type);
POOLC_API poolc_handle poolc_impl_handle_around(const poolc_pool *pool, const void *address);
POOLC_API poolc_handle poolc_impl_life_around(const poolc_manager *manager, const void *address);
POOLC_API void poolc_impl_join_locked_chain(struct poolc_impl_loop *loop);
POOLC_API void poolc_impl_leave_locked_chain(struct poolc_impl_loop *loop);
POOLC_API void poolc_impl_finish_release(poolc_pool *pool, struct poolc_impl_newcomer ended);

POOLC_IMPL_FUNCTION bool poolc_impl_is_same_type(const struct poolc_impl_identity *a,
                                                 const struct poolc_impl_identity *b) {
    return a->library == b->library ? a->address == b->address : a->hash != 0 && a->hash == b->hash;
}

POOLC_IMPL_FUNCTION struct poolc_impl_pool *poolc_impl_core(poolc_pool *pool) {
    return (struct poolc_impl_pool *)(void *)pool;
}

// A loop only reads its pool, unless the game calls poolc_release_current.
POOLC_IMPL_FUNCTION poolc_pool *poolc_impl_without_const(const poolc_pool *pool) {
    union {
        const poolc_pool *given;
        poolc_pool *kept;
    } same = {pool};
    return same.kept;
}

POOLC_IMPL_FUNCTION struct poolc_impl_storage *poolc_impl_storage_of(poolc_pool *pool) {
    return (struct poolc_impl_storage *)(void *)(poolc_impl_core(pool) + 1);
}

POOLC_IMPL_FUNCTION uint64_t poolc_impl_bit(size_t slot) {
    return (uint64_t)1 << (slot % POOLC_IMPL_BLOCK_SLOTS);
}

POOLC_IMPL_FUNCTION uint32_t poolc_impl_lowest_bit(uint64_t bits) {
#if defined(POOLC_IMPL_GNU) && defined(__x86_64__) && !defined(__arm64ec__)
    // With the builtin, gcc adds two instructions, and clang 14 leaves out the `rep`, which makes
    // this one slow on AMD's processors.
    __asm__("rep bsf %0, %0" : "+r"(bits) : : "cc");
    POOLC_IMPL_ASSUME(bits < 64);
    return (uint32_t)bits;
#elif defined(POOLC_IMPL_GNU)
    return (uint32_t)__builtin_ctzll(bits);
#elif defined(_MSC_VER) && defined(_WIN64)
    unsigned long index;
    _BitScanForward64(&index, bits);
    return index;
#else
    uint32_t index = 0;
    for (uint32_t width = 32; width > 0; width /= 2) {
        if ((bits >> index) << (64 - width) == 0) {
            index += width;
        }
    }
    return index;
#endif
}

POOLC_IMPL_FUNCTION void *poolc_impl_instance(const struct poolc_impl_block *block, size_t slot) {
    return block->instances + slot % POOLC_IMPL_BLOCK_SLOTS * block->stride;
}

// True, with the range that its id is in, if the handle is live.
POOLC_IMPL_FUNCTION bool poolc_impl_locate(const poolc_manager *manager, poolc_handle handle,
                                           const struct poolc_impl_range **range) {
    const struct poolc_impl_manager *core =
        (const struct poolc_impl_manager *)(const void *)manager;
    size_t id = (uint32_t)handle;
    if (!POOLC_IMPL_LIKELY(core && id < core->id_count && core->handles[id] == handle)) {
        return false;
    }
    *range = &core->ranges[id / POOLC_IMPL_BLOCK_SLOTS];
    return true;
}

// Only a pool with a C++ type can have iterators.
POOLC_IMPL_FUNCTION bool poolc_impl_may_have_guards(const struct poolc_impl_pool *core) {
    struct poolc_impl_guard *const *guards = core->manager->guards;
    return ((uintptr_t)guards[POOLC_IMPL_UPDATES] | (uintptr_t)guards[POOLC_IMPL_EMPLACES] |
            (uintptr_t)core->type) != 0;
}

// ---- The steps of a life, which the library uses too ----

// A ring has no sentinel, so moving its head to the back is just `*head = links[*head].next`.
POOLC_IMPL_FUNCTION void poolc_impl_ring_append(struct poolc_impl_link *links, uint32_t *head,
                                                size_t slot) {
    if (POOLC_IMPL_UNLIKELY(*head == POOLC_IMPL_NO_SLOT)) {
        *head = links[slot].prev = (uint32_t)slot;
    }
    uint32_t first = *head;
    uint32_t last = links[first].prev;
    // In this order gcc does not join two of the stores into a slower vector one.
    links[slot].prev = last;
    links[last].next = (uint32_t)slot;
    links[slot].next = first;
    links[first].prev = (uint32_t)slot;
}

POOLC_IMPL_FUNCTION void poolc_impl_ring_remove(struct poolc_impl_link *links, uint32_t *head,
                                                size_t slot) {
    uint32_t after = links[slot].next;
    uint32_t before = links[slot].prev;
    if (POOLC_IMPL_UNLIKELY(*head == slot)) {
        *head = after == slot ? POOLC_IMPL_NO_SLOT : after;
    }
    links[before].next = after;
    links[after].prev = before;
}

POOLC_IMPL_FUNCTION void poolc_impl_order_remove(struct poolc_impl_order *order,
                                                 struct poolc_impl_link *links, size_t slot) {
    poolc_impl_ring_remove(links, &order->oldest, slot);
    order->removed++;
}

// Whether a block is a member is hard to predict, so the usual case has no branch on it.
POOLC_IMPL_FUNCTION void poolc_impl_set_member(struct poolc_impl_block_set *set,
                                               const struct poolc_impl_block *block,
                                               bool is_member) {
    uint32_t word = block->first_slot / POOLC_IMPL_BLOCK_SLOTS / 64;
    set->words[word] = (set->words[word] & ~block->bit) | (block->bit & (0 - (uint64_t)is_member));
    if (POOLC_IMPL_UNLIKELY(word < set->first_word) && is_member) {
        set->first_word = word;
    }
}

POOLC_IMPL_FUNCTION void poolc_impl_note_idle(struct poolc_impl_storage *store,
                                              const struct poolc_impl_block *block) {
    poolc_impl_set_member(&store->with_idle, block, block->idle != 0);
}

// The block that was used last is the likeliest to be in the cache, so it is reused first.
POOLC_IMPL_FUNCTION void poolc_impl_add_idle(struct poolc_impl_storage *store,
                                             struct poolc_impl_block *block, uint64_t bit) {
    poolc_impl_note_idle(store, store->reused);
    block->idle |= bit;
    store->reused = block;
}

// Most instances are small, and then a few stores that overlap are quicker than a call.
POOLC_IMPL_FUNCTION void poolc_impl_zero(void *instance, size_t size) {
    unsigned char *bytes = (unsigned char *)instance;
    if (size == 0) {
        return;
    }
    if (size < 32 || size > 64) {
        memset(bytes, 0, size);
        return;
    }
    memset(bytes, 0, 32);
    memset(bytes + size - 32, 0, 32);
}

// Gives a slot the generation after that of `previous`, and the newest age.
POOLC_IMPL_FUNCTION poolc_acquired poolc_impl_start_generation(struct poolc_impl_pool *core,
                                                               struct poolc_impl_block *block,
                                                               size_t place, poolc_handle previous,
                                                               int priority) {
    struct poolc_impl_manager *manager = core->manager;
    poolc_acquired got = {block->instances + place * block->stride,
                          previous + manager->generation_step, 0, POOLC_OK};
    uint64_t age = manager->latest_age += POOLC_IMPL_AGE_STEP;
    block->handles[place] = got.handle;
    block->ages[place] = age | (unsigned)priority;
    return got;
}

POOLC_IMPL_FUNCTION poolc_acquired poolc_impl_make_live(poolc_pool *pool,
                                                        struct poolc_impl_block *block, size_t slot,
                                                        size_t place, uint64_t bit, int priority) {
    struct poolc_impl_pool *core = poolc_impl_core(pool);
    block->live |= bit;
    poolc_impl_ring_append(poolc_impl_storage_of(pool)->links, &core->order.oldest, slot);
    uint64_t live = ++core->order.added - core->order.removed;
    if (POOLC_IMPL_UNLIKELY(live > core->peak)) {
        core->peak = live;
    }
    return poolc_impl_start_generation(core, block, place, block->handles[place] ^ POOLC_IMPL_ENDED,
                                       priority);
}

// `entry` is the life's entry in the manager's table.
POOLC_IMPL_FUNCTION void poolc_impl_make_stale(struct poolc_impl_block *block, uint64_t bit,
                                               poolc_handle *entry) {
    *entry ^= POOLC_IMPL_ENDED;
    block->live ^= bit;
}

POOLC_IMPL_FUNCTION poolc_result poolc_impl_release_slot(struct poolc_impl_manager *manager,
                                                         poolc_pool *pool,
                                                         struct poolc_impl_block *block,
                                                         size_t slot, uint32_t id) {
    struct poolc_impl_pool *core = poolc_impl_core(pool);
    struct poolc_impl_storage *store = poolc_impl_storage_of(pool);
    uint64_t bit = poolc_impl_bit(slot);
    bool is_inline = POOLC_IMPL_LIKELY(core->release_path == POOLC_IMPL_PLAIN) ||
                     (core->release_path == POOLC_IMPL_RANKED && !(block->indexed & bit));
    if (POOLC_IMPL_UNLIKELY(!is_inline || manager->guards[POOLC_IMPL_EMPLACES])) {
        return poolc_impl_release(pool, block, (uint32_t)slot);
    }
    poolc_impl_make_stale(block, bit, &manager->handles[id]);
    poolc_impl_add_idle(store, block, bit);
    poolc_impl_order_remove(&core->order, store->links, slot);
    return POOLC_OK;
}

// ---- The steps of an update, which poolc.hpp uses too ----

// This rises whenever a slot leaves its place in the ring.
POOLC_IMPL_FUNCTION uint64_t poolc_impl_departures(poolc_pool *pool) {
    return poolc_impl_core(pool)->order.removed + poolc_impl_core(pool)->order.replaced;
}

POOLC_IMPL_FUNCTION uint64_t poolc_impl_changes(poolc_pool *pool) {
    return poolc_impl_departures(pool) + poolc_impl_core(pool)->order.added;
}

POOLC_IMPL_FUNCTION bool poolc_impl_are_update_flags(unsigned flags) {
    return flags == 0 || flags == POOLC_NEWEST_FIRST || flags == POOLC_WITH_ARRIVALS;
}

// A pool that has not changed since its last update needs no call.
POOLC_IMPL_FUNCTION poolc_result poolc_impl_prepare_pool(poolc_pool *pool, unsigned flags) {
    if (!POOLC_IMPL_LIKELY(pool)) {
        return POOLC_NOT_FOUND;
    }
    struct poolc_impl_pool *core = poolc_impl_core(pool);
    bool is_ready = poolc_impl_are_update_flags(flags) &&
                    core->lives.changes == poolc_impl_changes(pool) &&
                    core->manager->update_depth < POOLC_IMPL_DEEPEST_UPDATES;
    return POOLC_IMPL_LIKELY(is_ready) ? POOLC_OK : poolc_impl_prepare_update(&core->lives, flags);
}

POOLC_IMPL_FUNCTION void poolc_impl_begin_update(struct poolc_impl_manager *manager,
                                                 struct poolc_impl_update *update,
                                                 struct poolc_impl_list *list, unsigned flags) {
    // A shorter list's lives are likely to be in the cache, and then a prefetch only costs time.
    bool prefetches = list->end - list->lives > 1024;
    update->guard.next = manager->guards[POOLC_IMPL_UPDATES];
    update->guard.handle = 0;
    update->list = list;
    update->has_moved = false;
    update->next = flags == POOLC_NEWEST_FIRST ? list->end : list->lives;
    update->last = flags == POOLC_NEWEST_FIRST ? list->lives : list->end;
    update->stop = prefetches ? update->next : update->last;
    manager->guards[POOLC_IMPL_UPDATES] = &update->guard;
    manager->update_depth++;
}

// Fetches a few instances ahead of their turn, and stops again after as many steps.
POOLC_IMPL_FUNCTION void poolc_impl_prefetch(struct poolc_impl_update *update, ptrdiff_t step) {
    const ptrdiff_t distance = 16, batch = 4, cache_line = 64;
    if ((update->last - update->next) * step <= distance + batch) {
        update->stop = update->last;
        return;
    }
    for (ptrdiff_t ahead = distance; ahead < distance + batch; ahead++) {
        const char *instance = (const char *)update->next[ahead * step].instance;
        POOLC_IMPL_PREFETCH(instance);
        POOLC_IMPL_PREFETCH(instance + cache_line);
    }
    update->stop = update->next + batch * step;
}

// The next life to visit, or NULL. `next` is a copy of the update's that can stay in a register.
POOLC_IMPL_FUNCTION const struct poolc_impl_listed *
poolc_impl_next_visit(const struct poolc_impl_manager *manager, struct poolc_impl_update *update,
                      const struct poolc_impl_listed **next, unsigned flags) {
    bool is_backward = flags == POOLC_NEWEST_FIRST;
    for (;;) {
        if (POOLC_IMPL_UNLIKELY(*next == update->stop)) {
            if (update->next == update->last &&
                !(flags == POOLC_WITH_ARRIVALS && poolc_impl_take_arrivals(update))) {
                return NULL;
            }
            poolc_impl_prefetch(update, is_backward ? -1 : 1);
            update->has_moved = false;
            *next = update->next;
        }
        const struct poolc_impl_listed *life = is_backward ? --*next : (*next)++;
        update->next = *next;
        if (POOLC_IMPL_LIKELY(manager->handles[(uint32_t)life->handle] == life->handle)) {
            update->guard.handle = life->handle;
            return life;
        }
    }
}

POOLC_IMPL_FUNCTION void poolc_impl_end_update(struct poolc_impl_manager *manager,
                                               const struct poolc_impl_update *update) {
    manager->guards[POOLC_IMPL_UPDATES] = update->guard.next;
    manager->update_depth--;
}

POOLC_IMPL_FUNCTION poolc_result poolc_impl_update_result(const struct poolc_impl_list *list,
                                                          unsigned flags) {
    return flags == POOLC_WITH_ARRIVALS && list->is_short ? POOLC_NO_MEMORY : POOLC_OK;
}

// ---- The calls ----

#if defined(POOLC_IMPL_INLINES_CALLS) || defined(POOLC_IMPL_LIBRARY)

// In a ranked pool, the first life of a priority must tell the order.
POOLC_IMPL_FUNCTION bool poolc_impl_may_acquire_inline(poolc_pool *pool, int priority) {
    if (!POOLC_IMPL_LIKELY(pool && (unsigned)priority <= POOLC_MAX_PRIORITY)) {
        return false;
    }
    const struct poolc_impl_pool *core = poolc_impl_core(pool);
    return POOLC_IMPL_LIKELY(core->acquire_path == POOLC_IMPL_PLAIN) ||
           (core->acquire_path == POOLC_IMPL_RANKED &&
            core->order.first_unpinned[(unsigned)priority & core->order.priority_mask] !=
                POOLC_IMPL_NO_SLOT);
}

POOLC_IMPL_INLINE poolc_acquired poolc_acquire_with(poolc_pool *pool, int priority, void *arg) {
    if (poolc_impl_may_acquire_inline(pool, priority)) {
        struct poolc_impl_pool *core = poolc_impl_core(pool);
        struct poolc_impl_storage *store = poolc_impl_storage_of(pool);
        struct poolc_impl_block *block = store->reused;
        if (block->idle) {
            size_t place = poolc_impl_lowest_bit(block->idle);
            uint64_t bit = block->idle & (0 - block->idle);
            block->idle ^= bit;
            poolc_acquired got =
                poolc_impl_make_live(pool, block, block->first_slot + place, place, bit, priority);
            poolc_impl_zero(got.instance, core->zeroed);
            return got;
        }
        // Evicting the oldest makes its slot the newest, so the ring only turns by one.
        size_t slot = core->order.oldest, place = slot % POOLC_IMPL_BLOCK_SLOTS;
        if (POOLC_IMPL_LIKELY(core->order.added - core->order.removed == core->evicts_at) &&
            (POOLC_IMPL_LIKELY(!poolc_impl_may_have_guards(core)) ||
             !poolc_impl_is_spared(pool, slot))) {
            block = store->blocks[slot / POOLC_IMPL_BLOCK_SLOTS];
            core->order.oldest = store->links[slot].next;
            core->order.replaced++;
            poolc_handle victim = block->handles[place];
            poolc_acquired got = poolc_impl_start_generation(core, block, place, victim, priority);
            got.evicted = victim;
            poolc_impl_zero(got.instance, core->zeroed);
            return got;
        }
    }
    // Through a second variable, so that the results above have no address and stay in registers.
    poolc_acquired called;
    poolc_impl_acquire(pool, priority, arg, &called);
    poolc_acquired got = {called.instance, called.handle, called.evicted, called.result};
    return got;
}

POOLC_IMPL_INLINE poolc_acquired poolc_acquire(poolc_pool *pool) {
    return poolc_acquire_with(pool, 0, NULL);
}

POOLC_IMPL_INLINE poolc_handle poolc_acquire_handle(poolc_pool *pool, int priority, void *arg) {
    return poolc_acquire_with(pool, priority, arg).handle;
}

POOLC_IMPL_INLINE void *poolc_get(const poolc_manager *manager, poolc_handle handle) {
    const struct poolc_impl_range *range = NULL;
    return poolc_impl_locate(manager, handle, &range)
               ? range->instances + (size_t)(handle % POOLC_IMPL_BLOCK_SLOTS) * range->stride
               : NULL;
}

POOLC_IMPL_INLINE poolc_result poolc_release(poolc_manager *manager, poolc_handle handle) {
    const struct poolc_impl_range *range = NULL;
    if (!poolc_impl_locate(manager, handle, &range)) {
        return POOLC_STALE;
    }
    return poolc_impl_release_slot(
        (struct poolc_impl_manager *)(void *)manager, range->pool, range->block,
        range->first_slot + (size_t)(handle % POOLC_IMPL_BLOCK_SLOTS), (uint32_t)handle);
}

POOLC_IMPL_FUNCTION poolc_result poolc_impl_run_update(struct poolc_impl_manager *manager,
                                                       struct poolc_impl_list *list, unsigned flags,
                                                       poolc_visit *visit, void *user) {
    if (list->lives == list->end) {
        return POOLC_OK;
    }
    struct poolc_impl_update update;
    poolc_impl_begin_update(manager, &update, list, flags);
    for (const struct poolc_impl_listed *next = update.next, *life;
         (life = poolc_impl_next_visit(manager, &update, &next, flags)) != NULL;) {
        visit(life->instance, life->handle, user);
    }
    poolc_impl_end_update(manager, &update);
    return poolc_impl_update_result(list, flags);
}

// An update without a function is refused in the same way as one with unknown flags.
POOLC_IMPL_INLINE poolc_result poolc_update(poolc_pool *pool, unsigned flags, poolc_visit *visit,
                                            void *user) {
    poolc_result result = poolc_impl_prepare_pool(pool, visit ? flags : ~0u);
    struct poolc_impl_pool *core = poolc_impl_core(pool);
    return result == POOLC_OK && visit
               ? poolc_impl_run_update(core->manager, &core->lives, flags, visit, user)
               : result;
}

POOLC_IMPL_INLINE poolc_result poolc_update_group(poolc_manager *manager, const char *group,
                                                  unsigned flags, poolc_visit *visit, void *user) {
    struct poolc_impl_list *list = NULL;
    poolc_result result =
        poolc_impl_prepare_group(manager, group, visit ? flags : ~0u, NULL, &list);
    return result == POOLC_OK && visit
               ? poolc_impl_run_update((struct poolc_impl_manager *)(void *)manager, list, flags,
                                       visit, user)
               : result;
}

POOLC_IMPL_INLINE poolc_iter poolc_each(const poolc_pool *pool) {
    poolc_iter it = {NULL, 0, poolc_impl_without_const(pool), {0, 0, NULL, 0, 0}};
    if (pool && poolc_impl_storage_of(it.pool_)->first) {
        it.at_.block = poolc_impl_storage_of(it.pool_)->first;
        it.at_.remaining = it.at_.live = it.at_.block->live;
        it.at_.stride = it.at_.block->stride;
        // Blocks that open during the loop are left out, so that a loop that acquires still ends.
        it.at_.end = poolc_impl_storage_of(it.pool_)->block_count * POOLC_IMPL_BLOCK_SLOTS;
    }
    return it;
}

// The loop's body may have released something, so each step looks at `live` again. Comparing it
// first keeps that out of the chain of operations that each step has to wait for.
POOLC_IMPL_INLINE bool poolc_impl_next(struct poolc_impl_each *at, struct poolc_impl_listed *life) {
    struct poolc_impl_block *block = at->block;
    uint64_t remaining = at->remaining;
    if (POOLC_IMPL_RARE(at->live != block->live)) {
        remaining &= block->live;
    }
    while (!POOLC_IMPL_LIKELY(remaining)) {
        block = block->next;
        if (!block || block->first_slot >= at->end) {
            at->remaining = 0;
            return false;
        }
        at->block = block;
        remaining = block->live;
        POOLC_IMPL_PREFETCH(block->next);
    }
    size_t place = poolc_impl_lowest_bit(remaining);
    life->handle = block->handles[place];
    life->instance = block->instances + place * at->stride;
    at->live = block->live;
    at->remaining = remaining & (remaining - 1);
    return true;
}

POOLC_IMPL_INLINE bool poolc_next(poolc_iter *it) {
    struct poolc_impl_listed life;
    if (!POOLC_IMPL_LIKELY(it->at_.block) || !poolc_impl_next(&it->at_, &life)) {
        return false;
    }
    it->instance = life.instance;
    it->handle_ = life.handle;
    return true;
}

POOLC_IMPL_INLINE poolc_handle poolc_iter_handle(const poolc_iter *it) {
    return it->handle_;
}

POOLC_IMPL_INLINE poolc_result poolc_release_current(poolc_iter *it) {
    size_t place = (size_t)(it->handle_ % POOLC_IMPL_BLOCK_SLOTS);
    if (!POOLC_IMPL_LIKELY(it->handle_)) {
        return POOLC_STALE;
    }
    struct poolc_impl_manager *manager = poolc_impl_core(it->pool_)->manager;
    struct poolc_impl_block *block = it->at_.block;
    uint32_t id = (uint32_t)it->handle_;
    return POOLC_IMPL_LIKELY(manager->handles[id] == it->handle_)
               ? poolc_impl_release_slot(manager, it->pool_, block, block->first_slot + place, id)
               : POOLC_STALE;
}

POOLC_IMPL_FUNCTION poolc_walk poolc_impl_start_walk(poolc_pool *pool, bool newest_first) {
    const uint32_t none = POOLC_IMPL_NO_SLOT;
    poolc_walk walk = {NULL, 0, {pool, 0, UINT64_MAX, 0, 0, 0, 0, 0, newest_first, 0}, false};
    walk.at_.ahead = walk.at_.last = walk.at_.current = walk.at_.behind = none;
    if (pool) {
        uint32_t oldest = poolc_impl_core(pool)->order.oldest;
        uint32_t newest = oldest == none ? none : poolc_impl_storage_of(pool)->links[oldest].prev;
        walk.at_.departures = poolc_impl_departures(pool);
        walk.at_.latest = poolc_impl_core(pool)->manager->latest_age;
        walk.at_.age = newest_first ? walk.at_.latest + POOLC_IMPL_AGE_STEP : 0;
        walk.at_.ahead = newest_first ? newest : oldest;
        walk.at_.last = newest_first ? oldest : newest;
    }
    return walk;
}

POOLC_IMPL_INLINE poolc_walk poolc_oldest_first(const poolc_pool *pool) {
    return poolc_impl_start_walk(poolc_impl_without_const(pool), false);
}

POOLC_IMPL_INLINE poolc_walk poolc_newest_first(const poolc_pool *pool) {
    return poolc_impl_start_walk(poolc_impl_without_const(pool), true);
}

// Until a slot leaves its place in the ring, a walk follows the links and checks nothing. After a
// search it notes the count of departures in a second field, so that the first never changes. If
// the body only reads, the compiler can then see that none leaves, and drop the search.
POOLC_IMPL_INLINE bool poolc_impl_step(struct poolc_impl_walk *at, struct poolc_impl_listed *life) {
    uint64_t departures = poolc_impl_departures(at->pool);
    size_t slot = at->ahead;
    if (POOLC_IMPL_LIKELY(departures == at->departures) || departures == at->later_departures) {
        if (POOLC_IMPL_UNLIKELY(at->current == at->last)) {
            return false;
        }
    } else {
        struct poolc_impl_route route = poolc_impl_find_route(
            at->pool, at->newest_first, at->age, at->latest, at->behind, at->current, at->ahead);
        if (route.next == POOLC_IMPL_NO_SLOT) {
            return false;
        }
        slot = route.next;
        at->last = route.last;
        at->later_departures = route.last == POOLC_IMPL_NO_SLOT ? UINT64_MAX : departures;
    }
    const struct poolc_impl_storage *store = poolc_impl_storage_of(at->pool);
    const struct poolc_impl_block *block = store->blocks[slot / POOLC_IMPL_BLOCK_SLOTS];
    life->handle = block->handles[slot % POOLC_IMPL_BLOCK_SLOTS];
    life->instance = poolc_impl_instance(block, slot);
    at->age = block->ages[slot % POOLC_IMPL_BLOCK_SLOTS];
    const struct poolc_impl_link *link = &store->links[slot];
    at->ahead = at->newest_first ? link->prev : link->next;
    at->behind = at->newest_first ? link->next : link->prev;
    at->current = (uint32_t)slot;
    return true;
}

POOLC_IMPL_INLINE bool poolc_step(poolc_walk *walk) {
    struct poolc_impl_walk *at = &walk->at_;
    if (!POOLC_IMPL_LIKELY(at->pool)) {
        return false;
    }
    if (POOLC_IMPL_UNLIKELY(walk->has_ended_) && !at->newest_first) {
        // It goes on to the arrivals with a search. The slot that came next may have moved.
        at->latest = poolc_impl_core(at->pool)->manager->latest_age;
        at->departures = at->later_departures = UINT64_MAX;
        at->ahead = POOLC_IMPL_NO_SLOT;
    }
    struct poolc_impl_listed life = {0, NULL};
    walk->has_ended_ = !poolc_impl_step(at, &life);
    walk->instance = life.instance;
    walk->handle = life.handle;
    return !walk->has_ended_;
}

#endif

#if defined(__cplusplus) && defined(POOLC_IMPL_GNU)
#pragma GCC diagnostic pop
#endif

#endif
