// Writing a snapshot. It lists slots and holds no links or heaps, which a restore builds again, so
// nothing in it depends on addresses or on what a slot held before.
#include "snapshot/stages.h"

// For a prefab that has hooks and no flag for saving. `cpp` is NULL for a C type.
static const char *advice_on_saving(const struct poolc_impl_binding *cpp) {
    if (!cpp) {
        return "has hooks, so its flags must say how to save it: POOLC_SAVE_BYTES if its bytes are "
               "its whole state, or POOLC_SAVE_LIVES to have the hooks run at a restore";
    }
    return cpp->object_at
               ? "is a poolc::Any, which cannot be saved; keep its pools in another manager"
               : "is not trivially copyable, so saving it needs both a default constructor "
                 "and the flag POOLC_SAVE_LIVES; a restore then constructs each object, and "
                 "the game sets its fields";
}

bool poolc_check_can_snapshot(const poolc_manager *manager, poolc_error *error) {
    if (!is_between_frames(manager, "save or restore", error)) {
        return false;
    }
    for (uint32_t i = 0; i < manager->catalog->declared; i++) {
        const poolc_pool *pool = manager->catalog->pools[i];
        const poolc_prefab *prefab = &pool->prefab;
        if (pool->limit > 0 && !(prefab->flags & (POOLC_SAVE_BYTES | POOLC_SAVE_LIVES)) &&
            (prefab->on_create || prefab->on_acquire || prefab->on_release || prefab->on_destroy)) {
            return poolc_fail(error, POOLC_BAD_PREFAB, "prefab '%.200s' %s", prefab->id,
                              advice_on_saving(pool->core.binding));
        }
    }
    return true;
}

// An idle instance's bytes are saved only if the next life will see them.
static void describe_pool(const poolc_pool *pool, saved_pool *saved) {
    *saved = (saved_pool){.name = pool->definition.name,
                          .prefab = pool->definition.prefab,
                          .version = pool->prefab.version,
                          .instance_size = saves_lives(pool) ? 0 : (uint32_t)pool->prefab.size,
                          .prewarm_owed = pool->prewarm_owed,
                          .live_count = live_count(pool),
                          .idle_count = idle_count(pool),
                          .bytes = saves_lives(pool)            ? SAVED_NO_BYTES
                                   : keeps_bytes(&pool->prefab) ? SAVED_ALL_BYTES
                                                                : SAVED_LIVE_BYTES};
    poolc_storage_describe(&pool->storage, saved);
    poolc_timers_describe(&pool->timers, saved);
    poolc_snapshot_lay_out(saved);
}

static uint64_t size_before_pools(const poolc_manager *manager) {
    return SNAPSHOT_HEADER_SIZE + (uint64_t)(range_count(&manager->handles) - 1) * SAVED_RANGE_SIZE;
}

static uint64_t snapshot_size(const poolc_manager *manager) {
    uint64_t size = size_before_pools(manager);
    for (uint32_t i = 0; i < manager->pool_count; i++) {
        saved_pool saved;
        describe_pool(manager->pools[i], &saved);
        size += manager->pools[i]->limit > 0 ? saved.size : 0;
    }
    return size;
}

static void write_snapshot(const poolc_manager *manager, unsigned char *bytes, size_t size) {
    snapshot_view header = {.range_count = range_count(&manager->handles) - 1,
                            .fraction = manager->clock.fraction,
                            .seed = manager->handles.seed,
                            .limits = poolc_hash_limits(manager),
                            .now = manager->clock.now,
                            .sequence = manager->clock.sequence,
                            .latest_age = manager->core.latest_age};
    unsigned char *ranges = bytes + SNAPSHOT_HEADER_SIZE;
    unsigned char *record = bytes + size_before_pools(manager);
    uint32_t owners = 0;
    poolc_handles_save(&manager->handles, ranges);
    for (uint32_t i = 0; i < manager->pool_count; i++) {
        const poolc_pool *pool = manager->pools[i];
        if (pool->limit > 0) {
            saved_pool saved;
            describe_pool(pool, &saved);
            poolc_snapshot_write_pool(record, &saved);
            poolc_storage_save(&pool->storage, &saved, record, ranges, &owners);
            poolc_order_save(&pool->core.order, &pool->storage, &saved, record);
            poolc_timers_save(&pool->timers, &saved, record);
            record += saved.size;
            header.pool_count++;
        }
    }
    poolc_snapshot_finish(bytes, size, &header);
}

size_t poolc_save(const poolc_manager *manager, void *buffer, size_t capacity, poolc_error *error) {
    poolc_error outcome = {POOLC_OK, ""};
    uint64_t size = poolc_check_can_snapshot(manager, &outcome) ? snapshot_size(manager) : 0;
    if (size > PTRDIFF_MAX) {
        poolc_fail(&outcome, POOLC_NO_MEMORY, "the snapshot would not fit in memory");
    } else if (buffer && size > capacity) {
        poolc_fail(&outcome, POOLC_NO_MEMORY,
                   "the snapshot needs %.0f bytes, but the buffer has %.0f; nothing was saved",
                   (double)size, (double)capacity);
    } else if (buffer && size > 0) {
        write_snapshot(manager, buffer, (size_t)size);
    }
    poolc_result result = poolc_report(manager ? &manager->options : NULL, &outcome, error);
    return result == POOLC_OK ? (size_t)size : 0;
}
