// Saved bytes that are out of date, because the game's type has changed since the save.
#include "snapshot/stages.h"

#include <string.h>

// ---- Checking ----

// False if the game no longer binds this id. What the resolver says is not kept.
static bool look_up_prefab(const poolc_manager *manager, const char *id, poolc_prefab *out) {
    const bound_prefab *bound = poolc_find_prefab(manager, id);
    const poolc_options *options = &manager->options;
    *out = bound ? bound->prefab : (poolc_prefab){.id = id};
    return bound || (options->resolver.resolve &&
                     options->resolver.resolve(options->resolver.user, id, out));
}

// In version 1, a C++ type that has a stamp was saved with one of 4 bytes after it.
static bool has_saved_size(const poolc_prefab *prefab, const saved_pool *saved) {
    size_t align = prefab->align > 4 ? prefab->align : 4;
    size_t with_stamp = ((prefab->size + 3) / 4 * 4 + 4 + align - 1) / align * align;
    return saved->instance_size == prefab->size ||
           (!saved->prefab && (prefab->flags & POOLC_IMPL_STAMPED) &&
            saved->instance_size == with_stamp);
}

static bool fail_out_of_date(const poolc_pool *pool, poolc_result code, const char *advice,
                             poolc_error *error) {
    const saved_pool *saved = &pool->restore.saved;
    const poolc_prefab *now = &pool->prefab;
    return poolc_fail(error, code,
                      "pool '%.80s' was saved with prefab '%.80s' (size %lu, version %lu), and now "
                      "has prefab '%.80s' (size %lu, version %lu); %s",
                      saved->name, saved->prefab ? saved->prefab : now->id,
                      (unsigned long)saved->instance_size, (unsigned long)saved->version, now->id,
                      (unsigned long)now->size, (unsigned long)now->version, advice);
}

bool poolc_check_saved_bytes(poolc_pool *pool, poolc_error *error) {
    saved_pool *saved = &pool->restore.saved;
    const poolc_prefab *now = &pool->prefab;
    poolc_prefab was = *now;
    bool is_bound = !saved->prefab || strcmp(saved->prefab, now->id) == 0 ||
                    look_up_prefab(pool->manager, saved->prefab, &was);
    bool is_same_type =
        is_bound && was.size == now->size && strcmp(type_name(&was), type_name(now)) == 0;
    if (is_same_type && has_saved_size(now, saved) && saved->version == now->version) {
        return true;
    }
    if (saved->live_count == 0) {
        saved->bytes = SAVED_LIVE_BYTES; // So that the idle instances start as zeros.
        return true;
    }
    if (!is_same_type) {
        return fail_out_of_date(pool, POOLC_BAD_PREFAB,
                                is_bound ? "the game binds them to different types, so give the "
                                           "pool its old prefab back"
                                         : "if the prefab was only renamed, bind the old id to the "
                                           "same type as the new one",
                                error);
    }
    if (saved->version > now->version) {
        return fail_out_of_date(pool, POOLC_BAD_VERSION, "a later build of the game saved it",
                                error);
    }
    pool->restore.migrates = true;
    return now->migrate ||
           fail_out_of_date(pool, POOLC_BAD_PREFAB, "give the prefab a migrate function", error);
}

// ---- Migrating ----

// The new instances, by slot, and room for one old one that is aligned as malloc would align it.
static uint64_t carve_migrated(const poolc_pool *pool, void *start, unsigned char **instances,
                               unsigned char **old) {
    const instance_layout *layout = &pool->storage.layout;
    region from = {start, 0};
    *instances =
        carve(&from, (uint64_t)pool->restore.saved.live_count * layout->stride, layout->align);
    *old = carve(&from, pool->restore.saved.instance_size, MALLOC_ALIGNMENT);
    return from.used;
}

static bool migrate_one(const poolc_pool *pool, void *instance, const void *old) {
    const poolc_prefab *prefab = &pool->prefab;
    const saved_pool *saved = &pool->restore.saved;
    if (prefab->initial) {
        memcpy(instance, prefab->initial, prefab->size);
    } else {
        memset(instance, 0, prefab->size);
    }
    return prefab->migrate(instance, old, saved->instance_size, saved->version, prefab->user);
}

bool poolc_migrate(poolc_pool *pool, poolc_error *error) {
    saved_pool *saved = &pool->restore.saved;
    if (!pool->restore.migrates) {
        return true;
    }
    unsigned char *instances = NULL;
    unsigned char *old = NULL;
    pool->restore.migrated_size = carve_migrated(pool, NULL, &instances, &old);
    pool->restore.migrated =
        poolc_allocate(&pool->manager->options, pool->restore.migrated_size, NULL);
    if (!pool->restore.migrated) {
        return fail_out_of_date(pool, POOLC_NO_MEMORY, "there is no memory to migrate it", error);
    }
    carve_migrated(pool, pool->restore.migrated, &instances, &old);
    const unsigned char *from = saved->instance_bytes;
    unsigned char *to = instances;
    for (uint32_t number = 0; number < saved->block_count; number++) {
        const slot_marks *marks = &pool->storage.marks[number];
        for (uint64_t rest = slots_with_bytes(saved, marks->live, marks->idle); rest;
             rest &= rest - 1, from += saved->instance_size) {
            uint64_t slot_bit = rest & (0 - rest);
            if ((marks->live & ~marks->dropped & slot_bit) &&
                !migrate_one(pool, to, memcpy(old, from, saved->instance_size))) {
                return fail_out_of_date(pool, POOLC_BAD_PREFAB, "its migrate function failed",
                                        error);
            }
            to += marks->live & slot_bit ? pool->storage.layout.stride : 0;
        }
    }
    // The rest of the restore reads the results as if they had been saved, a stride apart.
    saved->bytes = SAVED_LIVE_BYTES;
    saved->instance_bytes = instances;
    saved->instance_size = (uint32_t)pool->storage.layout.stride;
    return true;
}

void poolc_free_migrated(poolc_pool *pool) {
    poolc_deallocate(&pool->manager->options, pool->restore.migrated, pool->restore.migrated_size);
}
