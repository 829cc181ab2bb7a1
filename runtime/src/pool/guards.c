#include "pool/guards.h"

#include "format/checksums.h"

bool poolc_impl_is_spared(const poolc_pool *pool, size_t slot) {
    const struct poolc_impl_pool *core = &pool->core;
    const slot_block *block = block_of(&pool->storage, (uint32_t)slot);
    struct poolc_impl_guard *const *guards = core->manager->guards;
    poolc_handle handle = block->handles[slot % BLOCK_SLOTS];
    uintptr_t start = (uintptr_t)poolc_impl_instance(block, slot);
    for (const struct poolc_impl_emplace *emplace = emplace_of(guards[POOLC_IMPL_EMPLACES]);
         emplace; emplace = emplace_of(emplace->guard.next)) {
        for (size_t i = 0; i < emplace->address_count; i++) {
            if ((uintptr_t)emplace->addresses[i] - start < block->stride) {
                return true;
            }
        }
    }
    bool is_spared = false;
    for (int chain = 0; chain < (core->type ? POOLC_IMPL_CHAINS : POOLC_IMPL_FIRST_CELL); chain++) {
        for (const struct poolc_impl_guard *guard = guards[chain]; guard; guard = guard->next) {
            is_spared |= guard->handle == handle;
        }
    }
    return is_spared;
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
        }
    }
    for (const struct poolc_impl_emplace *emplace =
             emplace_of(manager->core.guards[POOLC_IMPL_EMPLACES]);
         emplace; emplace = emplace_of(emplace->guard.next)) {
        for (size_t i = 0; i < emplace->address_count; i++) {
            poolc_handle around =
                poolc_addresses_life(&manager->handles.by_address, emplace->addresses[i]);
            hash += hash_and_record(manager, around, recorder);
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

void poolc_impl_join_locked_chain(struct poolc_impl_loop *loop) {
    struct poolc_impl_guard **chain = &loop->manager->core.guards[POOLC_IMPL_LOCKED_CHAIN];
    loop->self = loop;
    lock_loops(loop->manager);
    set_link(&loop->guard.next, *chain);
    set_link(chain, &loop->guard);
    CLEAR_SHARED(&loop->manager->loops_locked);
}

void poolc_impl_leave_locked_chain(struct poolc_impl_loop *loop) {
    lock_loops(loop->manager);
    set_link(loop->link, loop->guard.next);
    CLEAR_SHARED(&loop->manager->loops_locked);
    loop->guard.next = NULL;
}

void poolc_detach_loops(poolc_manager *manager) {
    for (int chain = POOLC_IMPL_FIRST_CELL; chain < POOLC_IMPL_CHAINS; chain++) {
        for (struct poolc_impl_guard **link = &manager->core.guards[chain]; *link;) {
            struct poolc_impl_loop *loop = loop_of(*link);
            *link = loop->guard.next;
            loop->guard.next = NULL;
            loop->manager = NULL;
        }
    }
}
