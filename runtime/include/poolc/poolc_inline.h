// The inline calls of poolc.h and the state that they need. Nothing here is for games to use, and
// it changes between versions: compile against the header of the library that you link.
#ifndef POOLC_POOLC_INLINE_H
#define POOLC_POOLC_INLINE_H

#ifdef __GNUC__
#define POOLC_LIKELY(condition) __builtin_expect(!!(condition), 1)
#else
#define POOLC_LIKELY(condition) (condition)
#endif

// A slot is one place for an instance. It has two numbers: `slot`, within its pool, which the links
// use, and `id`, within the manager, which is the low half of its handles. Both are a block's
// number times 64 plus the place in that block.
#define POOLC_BLOCK_SLOTS 64u
#define POOLC_NO_SLOT UINT32_MAX
#define POOLC_DETOUR_HOOKS 1u // `detours` for a pool that is plain but for its hooks.

// Up to 64 slots. A block never moves and lasts until the unload, and so do its generations.
struct poolc_block {
    uint64_t live; // One bit a slot.
    unsigned char *instances;
    size_t stride;
    poolc_pool *pool;
    uint32_t first_id, first_slot;
    uint32_t grown; // Not part of a slab: its storage is given back when it empties.
    uint32_t generations[POOLC_BLOCK_SLOTS]; // Of each slot's latest life.
};

struct poolc_link {
    uint32_t next, prev;
};

// The start of every poolc_pool.
struct poolc_pool_core {
    uint64_t detours;  // Nonzero while the pool needs more than the inline calls do.
    uint32_t recycles; // Nonzero if an acquire that finds no idle instance simply evicts.
    uint32_t idle;     // The top of the idle stack.
    struct poolc_link *links;
    uint32_t oldest; // The head of the ring of live slots, in eviction order.
    uint32_t block_count;
    struct poolc_block **blocks;
    // While all the instances are in one array, an acquire finds its own without waiting for the
    // block. NULL once the pool has grown, or a reload has enlarged it.
    unsigned char *array;
    size_t stride;
    struct poolc_hook_frame *frame; // The innermost of its hooks that is running.
    // `recycled` counts evictions that ended one life and began the next; the other two leave those
    // out. So begun - ended are live, and each call has one counter to write.
    uint64_t begun, ended, recycled, peak;
};

// A block as the manager lists it, with copies that let a release start on the links before the
// block itself has arrived from memory.
struct poolc_listed_block {
    struct poolc_block *block;
    poolc_pool *pool;
    uint32_t first_slot;
};

// The start of every poolc_manager. Block 0 is always empty, so no live handle is 0.
struct poolc_manager_core {
    struct poolc_listed_block *blocks;
    uint32_t block_count;
};

// A life that an acquire began, small enough to return in registers. `instance` is NULL if
// on_acquire ended it again.
struct poolc_begun {
    void *instance;
    poolc_handle handle;
};

POOLC_API poolc_acquired poolc_impl_acquire(poolc_pool *pool, int priority, void *arg);
POOLC_API struct poolc_begun poolc_impl_reuse_hooked(poolc_pool *pool, void *arg);
POOLC_API struct poolc_begun poolc_impl_recycle_hooked(poolc_pool *pool, void *arg);
POOLC_API void poolc_impl_release(struct poolc_block *block, uint32_t slot);

POOLC_ALWAYS_INLINE uint64_t poolc_impl_bit(size_t slot) {
    return (uint64_t)1 << (slot % POOLC_BLOCK_SLOTS);
}

POOLC_ALWAYS_INLINE uint32_t poolc_impl_lowest_bit(uint64_t bits) {
#ifdef __GNUC__
    return (uint32_t)__builtin_ctzll(bits);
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

POOLC_ALWAYS_INLINE void *poolc_impl_instance(const struct poolc_block *block, size_t slot) {
    return block->instances + slot % POOLC_BLOCK_SLOTS * block->stride;
}

POOLC_ALWAYS_INLINE void *poolc_impl_instance_in(const struct poolc_pool_core *core,
                                                 const struct poolc_block *block, size_t slot) {
    return POOLC_LIKELY(core->array) ? core->array + slot * core->stride
                                     : poolc_impl_instance(block, slot);
}

POOLC_ALWAYS_INLINE poolc_handle poolc_impl_handle(const struct poolc_block *block, size_t slot) {
    size_t place = slot % POOLC_BLOCK_SLOTS;
    return (poolc_handle)block->generations[place] << 32 | (block->first_id + (uint32_t)place);
}

// Starts the slot's next generation, and returns its handle.
POOLC_ALWAYS_INLINE poolc_handle poolc_impl_renew(struct poolc_block *block, size_t slot) {
    block->generations[slot % POOLC_BLOCK_SLOTS]++;
    return poolc_impl_handle(block, slot);
}

// True, with its block, if the handle is live. Liveness has a bit of its own, so that all 2^32
// generations serve for lives.
POOLC_ALWAYS_INLINE bool poolc_impl_locate(const poolc_manager *manager, poolc_handle handle,
                                           struct poolc_block **block) {
    const struct poolc_manager_core *core =
        (const struct poolc_manager_core *)(const void *)manager;
    size_t number = (uint32_t)handle / POOLC_BLOCK_SLOTS;
    size_t place = (uint32_t)handle % POOLC_BLOCK_SLOTS;
    if (!POOLC_LIKELY(core && number < core->block_count)) {
        return false;
    }
    *block = core->blocks[number].block;
    return POOLC_LIKELY((*block)->live >> place & 1) &&
           POOLC_LIKELY((*block)->generations[place] == (uint32_t)(handle >> 32));
}

POOLC_ALWAYS_INLINE uint32_t poolc_impl_slot(const struct poolc_block *block, poolc_handle handle) {
    return block->first_slot + (uint32_t)handle % POOLC_BLOCK_SLOTS;
}

// A ring has no sentinel, so moving its head to the back is just `*head = links[*head].next`.
POOLC_ALWAYS_INLINE void poolc_impl_ring_append(struct poolc_link *links, uint32_t *head,
                                                size_t slot) {
    if (!POOLC_LIKELY(*head != POOLC_NO_SLOT)) {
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

POOLC_ALWAYS_INLINE void poolc_impl_ring_remove(struct poolc_link *links, uint32_t *head,
                                                size_t slot) {
    uint32_t after = links[slot].next;
    uint32_t before = links[slot].prev;
    if (!POOLC_LIKELY(*head != slot)) {
        *head = after == slot ? POOLC_NO_SLOT : after;
    }
    links[before].next = after;
    links[after].prev = before;
}

POOLC_ALWAYS_INLINE void poolc_impl_count_life(struct poolc_pool_core *core) {
    uint64_t live = ++core->begun - core->ended;
    if (!POOLC_LIKELY(live <= core->peak)) {
        core->peak = live;
    }
}

POOLC_ALWAYS_INLINE void poolc_impl_push_idle(struct poolc_pool_core *core, size_t slot) {
    core->links[slot].next = core->idle;
    core->idle = (uint32_t)slot;
}

POOLC_ALWAYS_INLINE uint32_t poolc_impl_pop_idle(struct poolc_pool_core *core) {
    uint32_t slot = core->idle;
    core->idle = core->links[slot].next;
    return slot;
}

POOLC_ALWAYS_INLINE bool poolc_impl_has_only_hooks(const struct poolc_pool_core *core) {
    return core->detours == POOLC_DETOUR_HOOKS && !core->frame;
}

// A victim had the same slot, one generation earlier.
POOLC_ALWAYS_INLINE poolc_acquired poolc_impl_acquired(struct poolc_begun begun, bool evicted) {
    poolc_acquired got = {begun.instance, begun.instance ? begun.handle : 0,
                          evicted ? begun.handle - ((poolc_handle)1 << 32) : 0,
                          begun.instance ? POOLC_OK : POOLC_STALE};
    return got;
}

POOLC_INLINE poolc_acquired poolc_acquire_with(poolc_pool *pool, int priority, void *arg) {
    struct poolc_pool_core *core = (struct poolc_pool_core *)(void *)pool;
    poolc_acquired got = {NULL, 0, 0, POOLC_OK};
    bool valid = core && (unsigned)priority <= POOLC_MAX_PRIORITY;
    if (POOLC_LIKELY(valid && !core->detours)) {
        if (core->idle != POOLC_NO_SLOT) {
            size_t slot = poolc_impl_pop_idle(core);
            struct poolc_block *block = core->blocks[slot / POOLC_BLOCK_SLOTS];
            poolc_impl_ring_append(core->links, &core->oldest, slot);
            poolc_impl_count_life(core);
            block->live |= poolc_impl_bit(slot);
            got.handle = poolc_impl_renew(block, slot);
            got.instance = poolc_impl_instance_in(core, block, slot);
            return got;
        }
        if (POOLC_LIKELY(core->recycles)) {
            size_t slot = core->oldest;
            struct poolc_block *block = core->blocks[slot / POOLC_BLOCK_SLOTS];
            core->oldest = core->links[slot].next;
            core->recycled++;
            got.handle = poolc_impl_renew(block, slot);
            got.evicted = got.handle - ((poolc_handle)1 << 32);
            got.instance = poolc_impl_instance_in(core, block, slot);
            return got;
        }
    } else if (valid && poolc_impl_has_only_hooks(core)) {
        if (core->idle != POOLC_NO_SLOT) {
            return poolc_impl_acquired(poolc_impl_reuse_hooked(pool, arg), false);
        }
        if (POOLC_LIKELY(core->recycles)) {
            return poolc_impl_acquired(poolc_impl_recycle_hooked(pool, arg), true);
        }
    }
    // Through a second variable, so that `got` has no address and stays in registers above.
    poolc_acquired called = poolc_impl_acquire(pool, priority, arg);
    got.instance = called.instance;
    got.handle = called.handle;
    got.evicted = called.evicted;
    got.result = called.result;
    return got;
}

POOLC_INLINE poolc_acquired poolc_acquire(poolc_pool *pool) {
    return poolc_acquire_with(pool, 0, NULL);
}

POOLC_INLINE void *poolc_get(const poolc_manager *manager, poolc_handle handle) {
    struct poolc_block *block = NULL;
    return poolc_impl_locate(manager, handle, &block) ? poolc_impl_instance(block, (uint32_t)handle)
                                                      : NULL;
}

POOLC_INLINE poolc_result poolc_release(poolc_manager *manager, poolc_handle handle) {
    struct poolc_block *block = NULL;
    if (!poolc_impl_locate(manager, handle, &block)) {
        return POOLC_STALE;
    }
    const struct poolc_listed_block *listed = &((const struct poolc_manager_core *)(void *)manager)
                                                   ->blocks[(uint32_t)handle / POOLC_BLOCK_SLOTS];
    struct poolc_pool_core *core = (struct poolc_pool_core *)(void *)listed->pool;
    size_t slot = listed->first_slot + (uint32_t)handle % POOLC_BLOCK_SLOTS;
    if (!POOLC_LIKELY(!core->detours)) {
        poolc_impl_release(block, (uint32_t)slot);
        return POOLC_OK;
    }
    block->live ^= poolc_impl_bit((size_t)handle);
    core->ended++;
    poolc_impl_ring_remove(core->links, &core->oldest, slot);
    poolc_impl_push_idle(core, slot);
    return POOLC_OK;
}

POOLC_INLINE poolc_iter poolc_each(const poolc_pool *pool) {
    const struct poolc_pool_core *core = (const struct poolc_pool_core *)(const void *)pool;
    // Blocks added during the loop are left out, so that a loop that acquires still ends.
    poolc_iter it = {NULL, 0, 0, 0, NULL, 0, NULL, pool, 0, core ? core->block_count : 0};
    return it;
}

// The places still to visit in the current block are bits of `scattered_`, or of `run_` while the
// block is full, when the next instance is just one stride on. Either way `live` is read at each
// step, since the loop's body may have released something. A grown block gets no run: the body may
// even empty and refill it, at another address.
POOLC_INLINE bool poolc_next(poolc_iter *it) {
    if (POOLC_LIKELY(it->run_)) {
        if (POOLC_LIKELY(it->block_->live == UINT64_MAX)) {
            it->instance = it->latest_ += it->stride_;
            it->handle_ = poolc_impl_handle(it->block_, poolc_impl_lowest_bit(it->run_));
            it->run_ <<= 1;
            return true;
        }
        it->scattered_ = it->run_;
        it->run_ = 0;
    }
    while (!POOLC_LIKELY(it->scattered_ && (it->scattered_ &= it->block_->live))) {
        if (it->next_block_ == it->block_count_) {
            return false;
        }
        it->block_ =
            ((const struct poolc_pool_core *)(const void *)it->pool_)->blocks[it->next_block_++];
        it->scattered_ = it->block_->live;
        if (it->scattered_ == UINT64_MAX && !it->block_->grown) {
            it->scattered_ = 1;
            it->run_ = UINT64_MAX << 1;
            it->latest_ = it->block_->instances;
            it->stride_ = it->block_->stride;
        }
    }
    size_t place = poolc_impl_lowest_bit(it->scattered_);
    it->scattered_ &= it->scattered_ - 1;
    it->instance = poolc_impl_instance(it->block_, place);
    it->handle_ = poolc_impl_handle(it->block_, place);
    return true;
}

POOLC_INLINE poolc_handle poolc_iter_handle(const poolc_iter *it) {
    return it->handle_;
}

#endif
