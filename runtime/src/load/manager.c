// Loading and unloading a manager.
#include "base/error.h"
#include "load/reload.h"
#include "pool/life.h"
#include "pool/messages.h"
#include "pool/updates.h"

#include <stdlib.h>

// A manager with its prefabs and no pools yet.
static poolc_manager *create_manager(const poolc_options *options, poolc_error *error) {
    if (!poolc_check_options(options, error)) {
        return NULL;
    }
    poolc_manager *manager = poolc_allocate(options, sizeof *manager, error);
    if (!manager) {
        return NULL;
    }
    *manager = (poolc_manager){.options = *options};
    manager->options.prefabs = NULL;
    poolc_handles_init(&manager->handles, &manager->core, &manager->options);
    if (!poolc_bind_table(manager, options, error) ||
        !poolc_trace_open(&manager->recorder, &manager->options, error)) {
        poolc_unload(manager);
        return NULL;
    }
    return manager;
}

poolc_manager *poolc_load(const void *blob, size_t size, const poolc_options *options,
                          poolc_error *error) {
    poolc_error outcome = {POOLC_OK, ""};
    poolc_manager *manager = create_manager(options ? options : &(poolc_options){0}, &outcome);
    if (manager && !(poolc_apply_blob(manager, blob, size, &outcome) &&
                     poolc_prewarm_unless_deferred(manager, &outcome))) {
        poolc_unload(manager);
        manager = NULL;
    }
    (void)poolc_report(options, &outcome, error);
    return manager;
}

static void *allocate_and_count(void *total, size_t size) {
    *(uint64_t *)total += size;
    return malloc(size);
}

static void deallocate_counted(void *total, void *block, size_t size) {
    (void)total;
    (void)size;
    free(block);
}

// It plans a real load, so the answer cannot drift from what a load does.
size_t poolc_load_size(const void *blob, size_t size, const poolc_options *options,
                       poolc_error *error) {
    poolc_error outcome = {POOLC_OK, ""};
    uint64_t total = 0;
    poolc_options counting = options ? *options : (poolc_options){0};
    counting.allocator.allocate = allocate_and_count;
    counting.allocator.deallocate = deallocate_counted;
    counting.allocator.user = &total;

    poolc_manager *manager = create_manager(&counting, &outcome);
    uint64_t rest = manager ? poolc_measure_blob(manager, blob, size, &outcome) : 0;
    poolc_unload(manager);
    total += rest;
    if (outcome.code == POOLC_OK && total > PTRDIFF_MAX) {
        poolc_fail(&outcome, POOLC_NO_MEMORY,
                   "the pools would not fit in memory; lower the largest maxCount");
    }
    return poolc_report(options, &outcome, error) == POOLC_OK ? (size_t)total : 0;
}

void poolc_unload(poolc_manager *manager) {
    if (!manager) {
        return;
    }
    poolc_trace_close(manager->recorder);
    manager->recorder = NULL;
    manager->core.update_depth = 0; // The game may have left updates by longjmp.
    manager->core.guards[POOLC_IMPL_UPDATES] = manager->core.guards[POOLC_IMPL_EMPLACES] = NULL;
    // Each step covers every pool before the next begins, since hooks reach across pools.
    const catalog *in = manager->catalog ? manager->catalog : &(catalog){0};
    poolc_set_phase(manager, PHASE_CLOSED);
    for (uint32_t i = 0; i < in->count; i++) {
        poolc_log_missing_advance(in->pools[i]);
        poolc_clear(in->pools[i]);
    }
    for (uint32_t i = 0; i < in->count; i++) {
        poolc_destroy_idle(in->pools[i], 0, 0);
    }
    for (uint32_t i = 0; i < in->count; i++) {
        poolc_free_list(&manager->options, &in->pools[i]->core.lives);
        poolc_memory_free(&in->pools[i]->storage);
    }

    poolc_detach_loops(manager);
    poolc_options options = manager->options;
    poolc_catalog_free(&options, manager->catalog);
    poolc_free_slabs(manager, NULL);
    poolc_table_shrink(&options, &manager->by_key, 0);
    poolc_table_shrink(&options, &manager->prefabs, 0);
    poolc_handles_free(&manager->handles);
    poolc_deallocate(&options, manager, sizeof *manager);
}
