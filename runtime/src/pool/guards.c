#include "pool/guards.h"

#include "format/checksums.h"

poolc_handle poolc_impl_handle_around(const poolc_pool *pool, const void *address) {
    uint32_t slot = pool ? poolc_storage_slot_at(&pool->storage, address) : NO_SLOT;
    const slot_block *block = slot == NO_SLOT ? NULL : block_of(&pool->storage, slot);
    return block && is_live(block, slot) ? block->handles[slot % BLOCK_SLOTS] : 0;
}

// ---- Recording ----

static uint64_t hash_and_record(const poolc_manager *manager, poolc_handle handle,
                                trace_recorder *recorder) {
    if (!poolc_get(manager, handle)) {
        return 0;
    }
    trace(recorder, TRACE_SPARE, (uint32_t)handle, 0);
    return mix_bits(handle);
}

// Returns a hash of the lives that are spared. With a recorder, it also records each.
static uint64_t list_spared(const poolc_manager *manager, trace_recorder *recorder) {
    uint64_t hash = 0;
    for (int chain = 0; chain < POOLC_IMPL_CHAINS; chain++) {
        for (const struct poolc_impl_guard *guard = manager->core.guards[chain]; guard;
             guard = guard->next) {
            hash += hash_and_record(manager, guard->handle, recorder);
            for (size_t i = 0; i < guard->address_count * manager->pool_count; i++) {
                poolc_handle around =
                    poolc_impl_handle_around(manager->pools[i % manager->pool_count],
                                             guard->addresses[i / manager->pool_count]);
                hash += hash_and_record(manager, around, recorder);
            }
        }
    }
    return hash;
}

void poolc_record_spared(const poolc_manager *manager) {
    if (poolc_trace_new_spared(manager->recorder, list_spared(manager, NULL))) {
        list_spared(manager, manager->recorder);
    }
}

// ---- C++ iterators ----

// Several threads may run loops at once, so they take a lock. An acquire needs none to read the
// chain, because no other thread is using the manager then.
static void lock_loops(poolc_manager *manager) {
    while (EXCHANGE_SHARED(&manager->loops_locked, 1)) {
    }
}

static struct poolc_impl_loop *loop_of(struct poolc_impl_guard *guard) {
    return (struct poolc_impl_loop *)(void *)guard;
}

static void set_link(struct poolc_impl_guard **link, struct poolc_impl_guard *to) {
    *link = to;
    if (to) {
        loop_of(to)->link = link;
    }
}

void poolc_impl_move_loop(struct poolc_impl_loop *loop, poolc_manager *to) {
    if (loop->manager) {
        lock_loops(loop->manager);
        set_link(loop->link, loop->guard.next);
        CLEAR_SHARED(&loop->manager->loops_locked);
    }
    loop->manager = to;
    if (to) {
        lock_loops(to);
        set_link(&loop->guard.next, to->core.guards[POOLC_IMPL_LOOPS]);
        set_link(&to->core.guards[POOLC_IMPL_LOOPS], &loop->guard);
        CLEAR_SHARED(&to->loops_locked);
    }
}

void poolc_detach_loops(poolc_manager *manager) {
    while (manager->core.guards[POOLC_IMPL_LOOPS]) {
        poolc_impl_move_loop(loop_of(manager->core.guards[POOLC_IMPL_LOOPS]), NULL);
    }
}
