// Finding pools by name or by key.
#include "base/error.h"
#include "format/checksums.h"
#include "load/prefabs.h"

#include <string.h>

// A game may look for the same pool in every frame, so each failure is logged once.
static bool is_new_failure(poolc_manager *manager, poolc_key key, pool_type wanted) {
    uint64_t hash = mix_bits(mix_bits(mix_bits(key) + wanted.name) + wanted.size) + wanted.align;
    for (uint32_t i = 0; i < manager->failed_find_count; i++) {
        if (manager->failed_finds[i] == hash) {
            return false;
        }
    }
    if (manager->failed_find_count == sizeof manager->failed_finds / sizeof hash) {
        return false;
    }
    manager->failed_finds[manager->failed_find_count++] = hash;
    return true;
}

static void log_other_type(const poolc_pool *pool, const char *type, pool_type wanted) {
    const poolc_options *options = &pool->manager->options;
    const char *name = pool->definition.name;
    bool has_its_name = wanted.name == pool->type.name;
    if (has_its_name && wanted.size == pool->type.size && wanted.align <= pool->type.align) {
        poolc_log(
            options,
            "pool '%s' was not bound with poolc::prefab, or the game has two types named %.80s",
            name, type);
    } else if (has_its_name) {
        poolc_log(
            options,
            "pool '%s' holds a %.80s of size %.0f and alignment %.0f, but this %.80s has size "
            "%.0f and alignment %.0f; the game has two types of that name, or binds it wrongly",
            name, type, (double)pool->type.size, (double)pool->type.align, type,
            (double)wanted.size, (double)wanted.align);
    } else if (pool->prefab.id) {
        poolc_log(options,
                  "pool '%s' holds %.80s, not %.80s; check the type in the game's code, and its "
                  "prefab, '%.100s', in the pool file",
                  name, type_name(&pool->prefab), type, pool->definition.prefab);
    } else {
        poolc_log(options, "pool '%s' was first found as another type than %.80s", name, type);
    }
}

// A pool that has never been bound takes its type from the finds.
static bool take_type(poolc_pool *pool, pool_type wanted) {
    pool_type *known = &pool->type;
    if (known->name == 0 || (known->name == wanted.name && !known->has_size)) {
        *known = wanted;
    }
    if (known->name != wanted.name || (wanted.has_size && known->size != wanted.size)) {
        return false;
    }
    if (!pool->prefab.id && !known->cpp.address) {
        known->cpp = wanted.cpp;
    }
    if (wanted.cpp.address && !poolc_impl_is_same_type(&known->cpp, &wanted.cpp)) {
        return false;
    }
    if (!pool->has_had_prefab && known->align < wanted.align) {
        known->align = wanted.align;
    }
    return known->align >= wanted.align;
}

// `name` is NULL for a find by key.
static poolc_pool *find_pool(poolc_manager *manager, poolc_key key, const char *name,
                             const char *type, pool_type wanted) {
    if (!manager) {
        return NULL;
    }
    poolc_pool *pool = poolc_table_find(manager->by_key, key);
    wanted.name = type ? poolc_key_of(type) : 0;
    if (!pool || (name && strcmp(pool->definition.name, name) != 0)) {
        bool is_new = is_new_failure(manager, key, (pool_type){0});
        if (is_new && name) {
            poolc_log(&manager->options, "no pool is named '%.255s'; check the pool file", name);
        } else if (is_new) {
            poolc_log(&manager->options,
                      "no pool has the key 0x%08lx%08lx; the header and the blob are from "
                      "different pool files",
                      (unsigned long)(key >> 32), (unsigned long)(key & UINT32_MAX));
        }
    } else if (pool->removed) {
        log_once_for(pool, LOGGED_REMOVED,
                     "pool '%s' was removed by a reload; to switch a pool off, declare it with "
                     "'maxCount: disabled'",
                     pool->definition.name);
    } else if (!type || take_type(pool, wanted)) {
        return pool;
    } else if (is_new_failure(manager, key, wanted)) {
        log_other_type(pool, type, wanted);
    }
    return NULL;
}

poolc_pool *poolc_find(poolc_manager *manager, const char *name, const char *type) {
    return find_pool(manager, poolc_key_of(name), name ? name : "", type, (pool_type){0});
}

poolc_pool *poolc_find_key(poolc_manager *manager, poolc_key key, const char *type) {
    return find_pool(manager, key, NULL, type, (pool_type){0});
}

poolc_pool *poolc_find_type(poolc_manager *manager, poolc_key key, const char *type, size_t size,
                            size_t align) {
    return find_pool(manager, key, NULL, type,
                     (pool_type){.size = size, .align = align, .has_size = true});
}

poolc_pool *poolc_impl_find(poolc_manager *manager, poolc_key key, const char *name,
                            const struct poolc_impl_type *type) {
    return find_pool(manager, key, name, type->name,
                     (pool_type){0, type->size, type->align, true, type->identity});
}

size_t poolc_pools(poolc_manager *manager, poolc_pool **out, size_t capacity) {
    size_t count = manager ? manager->catalog->declared : 0;
    for (size_t i = 0; out && i < count && i < capacity; i++) {
        out[i] = manager->catalog->pools[i];
    }
    return count;
}
