// Makes the manager that a replay runs in.
#include "emit/blob_writer.h"
#include "tune/measure.h"

static void ignore_log(void *user, const char *message) {
    (void)user;
    (void)message;
}

// A limit that cannot be reached would only reserve memory.
static uint32_t limit_of(const subject *sized) {
    return may_fill(sized, sized->trial->size) ? sized->trial->size : POOLC_UNLIMITED;
}

// Only the keys that decide what is lost are kept. The prefab is named after the pool.
static poolc_definition definition_for(const subject *pool) {
    return (poolc_definition){.name = pool->name,
                              .prefab = pool->name,
                              .groups = pool->cap ? &pool->cap->name : NULL,
                              .group_count = tried_cap(pool) != NULL,
                              .lifetime_ns = pool->definition->lifetime_ns,
                              .max_count = limit_of(pool),
                              .eviction = pool->definition->eviction,
                              .priority = pool->definition->priority};
}

// A pool without hooks replays much faster.
static bool needs_hooks(const sizing *work, const subject *pool) {
    return work->finds_demand || wants_ages(work, pool) || name_map_count(&pool->used_pools) > 0 ||
           tried_cap(pool);
}

poolc_manager *load_trials(const sizing *work, poolc_prefab with_hooks) {
    void *mark = mark_memory();
    pool_set tried = {.pools = new_memory(work->given.count * sizeof *tried.pools),
                      .groups = new_memory(work->given.group_count * sizeof *tried.groups)};
    poolc_prefab *prefabs = new_memory(work->given.count * sizeof *prefabs);
    for (const subject *each = work->pools; each < work->end; each++) {
        if (each->trial && each->definition) {
            prefabs[tried.count] = needs_hooks(work, each) ? with_hooks : (poolc_prefab){0};
            prefabs[tried.count].id = each->name;
            tried.pools[tried.count++] = definition_for(each);
        } else if (each->trial) {
            tried.groups[tried.group_count++] =
                (poolc_definition){each->name, .max_count = limit_of(each)};
        }
    }
    span blob = blob_write(&tried);
    poolc_options options = {prefabs, tried.count, .log.write = ignore_log};
    poolc_manager *manager = allocated(poolc_load(blob.at, span_size(blob), &options, NULL));
    free_since(mark);
    for (subject *pool = work->pools; pool < work->groups; pool++) {
        pool->real = pool->trial ? poolc_find(manager, pool->name, NULL) : NULL;
    }
    return manager;
}
