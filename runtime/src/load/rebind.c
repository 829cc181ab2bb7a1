// Taking the game's code anew. The new prefabs are bound beside the old ones and then swapped in,
// and nothing here calls a function from the old options.
#include "load/prefabs.h"

static bool check_same_kind(const poolc_options *old, const poolc_options *next,
                            poolc_error *error) {
    bool same_allocator = !old->allocator.allocate == !next->allocator.allocate &&
                          !old->allocator.deallocate == !next->allocator.deallocate;
    return (same_allocator && !old->trace.write == !next->trace.write) ||
           poolc_fail(error, POOLC_BAD_ARGUMENT,
                      "a rebind cannot add or remove %s; give the same kind as the load had",
                      same_allocator ? "a trace writer" : "an allocator or its deallocate");
}

static bool check_instances_fit(const poolc_pool *pool, const poolc_prefab *to,
                                poolc_error *error) {
    const poolc_prefab *from = &pool->prefab;
    bool same_hooks = !from->on_create == !to->on_create && !from->on_destroy == !to->on_destroy;
    return (same_hooks && from->version == to->version) ||
           poolc_fail(error, POOLC_BAD_PREFAB,
                      "pool '%s' has instances, so prefab '%.100s' cannot %s; release and trim "
                      "them before the old code is closed, or restart the game",
                      pool->definition.name, to->id,
                      same_hooks ? "change its version" : "gain or lose on_create or on_destroy");
}

static bool bind_anew(poolc_manager *manager, const poolc_options *options, poolc_error *error) {
    for (uint32_t i = 0; i < manager->pool_count; i++) {
        poolc_pool *pool = manager->pools[i];
        pool->plan = (pool_plan){pool->definition, .listed_group = pool->cap};
    }
    bool fits = poolc_bind_table(manager, options, error) &&
                poolc_bind_plans(manager, manager->catalog, true, error);
    for (uint32_t i = 0; fits && i < manager->pool_count; i++) {
        const poolc_pool *pool = manager->catalog->pools[i];
        fits = pool->storage.occupied == 0 ||
               check_instances_fit(pool, &pool->plan.bound->prefab, error);
    }
    return fits;
}

static void rebind(poolc_manager *manager, const poolc_options *options, poolc_error *error) {
    const poolc_options old_options = manager->options;
    table_entry *old_prefabs = manager->prefabs;
    manager->options = *options;
    manager->options.prefabs = NULL;
    manager->options.flags = old_options.flags;
    manager->options.handle_seed = old_options.handle_seed;
    manager->prefabs = NULL;
    if (!bind_anew(manager, options, error)) {
        poolc_table_shrink(&manager->options, &manager->prefabs, 0);
        manager->options = old_options;
        manager->prefabs = old_prefabs;
        return;
    }
    for (uint32_t i = 0; i < manager->pool_count; i++) {
        poolc_pool *pool = manager->pools[i];
        pool->type.cpp = (struct poolc_impl_identity){0}; // It named the old code.
        poolc_take_prefab(pool);
        poolc_record_flags(pool);
    }
    poolc_table_shrink(&manager->options, &old_prefabs, 0);
    manager->failed_file = 0; // It may suit the new code.
}

poolc_result poolc_rebind(poolc_manager *manager, const poolc_options *options,
                          poolc_error *error) {
    const poolc_options given = options ? *options : (poolc_options){0};
    poolc_error outcome = {POOLC_OK, ""};
    if (is_between_frames(manager, "rebind", &outcome) && poolc_check_options(&given, &outcome) &&
        check_same_kind(&manager->options, &given, &outcome)) {
        rebind(manager, &given, &outcome);
    }
    return poolc_report(&given, &outcome, error);
}
