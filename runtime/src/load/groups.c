// The public calls that name a group.
#include "base/error.h"
#include "load/prefabs.h"
#include "pool/life.h"

// Threads that read statistics may come here together, so the count of failures is atomic.
static pool_group *find_group(poolc_manager *manager, const char *name) {
    pool_group *found = manager && name ? poolc_catalog_group(manager->catalog, name) : NULL;
    if (manager && !found && INCREMENT_SHARED(&manager->unknown_groups) == 1) {
        poolc_log(&manager->options, "no pool is in a group named '%.255s'; check the pool file",
                  name ? name : "");
    }
    return found;
}

poolc_pool *poolc_pool_at(poolc_manager *manager, const char *group, size_t index) {
    if (manager && !group) {
        return index < manager->catalog->declared ? manager->catalog->pools[index] : NULL;
    }
    const pool_group *found = find_group(manager, group);
    return found && index < found->count ? found->pools[index] : NULL;
}

const char *poolc_group_at(const poolc_manager *manager, size_t index) {
    return manager && index < manager->catalog->group_count ? manager->catalog->groups[index].name
                                                            : NULL;
}

size_t poolc_group_pools(poolc_manager *manager, const char *group, poolc_pool **out,
                         size_t capacity) {
    const pool_group *found = find_group(manager, group);
    size_t count = found ? found->count : 0;
    for (size_t i = 0; out && i < count && i < capacity; i++) {
        out[i] = found->pools[i];
    }
    return count;
}

poolc_result poolc_release_group(poolc_manager *manager, const char *group) {
    const pool_group *found = find_group(manager, group);
    if (!found) {
        return manager && group ? POOLC_NOT_FOUND : POOLC_BAD_ARGUMENT;
    }
    return poolc_clear_together(found->pools, found->count);
}

// Logs it if not.
static bool has_base(poolc_pool *pool, const struct poolc_impl_type *base) {
    const struct poolc_impl_binding *held = pool->core.binding;
    bool has = held && (poolc_impl_is_same_type(&held->base->identity, &base->identity) ||
                        poolc_impl_is_same_type(&held->type->identity, &base->identity));
    if (!has) {
        log_once_for(pool, LOGGED_NO_BASE,
                     "an update of %.80s was refused, because pool '%.150s' holds %.80s; bind it "
                     "with poolc::prefab<T, %.80s>, or take the pool out of the group",
                     base->name, pool->definition.name, type_name(&pool->prefab), base->name);
    }
    return has;
}

poolc_result poolc_impl_prepare_group(poolc_manager *manager, const char *group, unsigned flags,
                                      const struct poolc_impl_type *base, life_list **list) {
    pool_group *found = find_group(manager, group);
    if (!found) {
        return POOLC_NOT_FOUND;
    }
    for (uint32_t i = 0; base && i < found->count; i++) {
        if (found->pools[i]->limit > 0 && !has_base(found->pools[i], base)) {
            return POOLC_BAD_PREFAB;
        }
    }
    *list = &found->lives;
    return poolc_impl_prepare_update(*list, flags);
}

poolc_stats poolc_group_stats(poolc_manager *manager, const char *group) {
    const pool_group *found = find_group(manager, group);
    return found ? poolc_catalog_group_stats(found) : (poolc_stats){0};
}

uint32_t poolc_group_max_count(poolc_manager *manager, const char *group) {
    const pool_group *found = find_group(manager, group);
    if (!found) {
        return 0;
    }
    return found->limit > 0 ? found->limit : POOLC_UNLIMITED;
}
