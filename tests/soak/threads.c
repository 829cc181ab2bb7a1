// What threads may do at once, for ThreadSanitizer to watch: read one manager, and load their own.
#include "../blobs.h"
#include "../ignore.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 4, POOLS = 4, FRAMES = 40, LOADS = 200 };

static const char *const group = "effects";
static const poolc_prefab prefab = {"number", POOLC_TYPE(uint64_t)};
static unsigned char *blob;
static size_t blob_size;

static void require(bool condition, const char *what) {
    if (!condition) {
        printf("threads: FAILED: %s\n", what);
        abort();
    }
}

static poolc_manager *load(bool recorded) {
    poolc_options options = {&prefab, 1, .log.write = ignore_log,
                             .trace.write = recorded ? ignore_trace : NULL};
    poolc_manager *manager = poolc_load(blob, blob_size, &options, NULL);
    require(manager != NULL, "the pools load");
    return manager;
}

// Runs `job` on every thread, each with its own element of `arguments`.
static void run_together(void *(*job)(void *), void *arguments, size_t size) {
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        require(pthread_create(&threads[i], NULL, job, (char *)arguments + i * size) == 0,
                "a thread starts");
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
}

// ---- Several readers of one manager ----

typedef struct {
    poolc_manager *manager;
    uint64_t checksum;
} reader;

static uint64_t read_pool(const poolc_manager *manager, const poolc_pool *pool) {
    uint64_t sum = poolc_next_victim(pool) + poolc_is_full(pool);
    uint64_t visits = 0;
    for (poolc_iter it = poolc_each(pool); poolc_next(&it); visits++) {
        poolc_handle handle = poolc_iter_handle(&it);
        require(poolc_get(manager, handle) == it.instance && *(uint64_t *)it.instance == handle &&
                    poolc_handle_of(pool, it.instance) == handle &&
                    poolc_pool_of(manager, handle) == pool && poolc_time_left(manager, handle) > 0,
                "a loop finds live instances");
    }
    for (int direction = 0; direction < 2; direction++) {
        poolc_walk walk = direction ? poolc_newest_first(pool) : poolc_oldest_first(pool);
        for (; poolc_step(&walk); visits++) {
            sum = sum * 31 + *(uint64_t *)walk.instance;
        }
    }
    require(visits > 0 && visits == 3 * poolc_pool_stats(pool).live, "each instance is visited");
    return sum + poolc_pool_definition(pool).key;
}

static void *read_manager(void *argument) {
    reader *self = argument;
    self->checksum = poolc_group_stats(self->manager, group).live +
                     poolc_group_stats(self->manager, "unknown, and so logged once").live;
    for (size_t i = 0; i < POOLS; i++) {
        self->checksum += read_pool(self->manager, poolc_pool_at(self->manager, NULL, i));
    }
    return NULL;
}

static void play_frame(poolc_manager *manager) {
    poolc_advance(manager, 0.25);
    for (int i = 0; i < 50 * POOLS; i++) {
        poolc_pool *pool = poolc_pool_at(manager, NULL, (size_t)i % POOLS);
        poolc_acquired got = poolc_acquire_with(pool, i / POOLS % 8, NULL);
        if (got.instance) {
            *(uint64_t *)got.instance = got.handle;
        }
        if (i % 7 == 0) {
            poolc_pin(manager, got.handle, true);
            poolc_release_after(manager, got.handle, 0.5);
        }
    }
}

static void threads_read_one_manager(bool recorded) {
    poolc_manager *manager = load(recorded);
    for (int frame = 0; frame < FRAMES; frame++) {
        play_frame(manager);
        reader readers[THREADS];
        for (int i = 0; i < THREADS; i++) {
            readers[i].manager = manager;
        }
        run_together(read_manager, readers, sizeof *readers);
        for (int i = 1; i < THREADS; i++) {
            require(readers[i].checksum == readers[0].checksum, "the readers agree");
        }
    }
    poolc_unload(manager);
}

// ---- Managers with no seed, on several threads ----

// No call returns the seed, but every version of the snapshot has it at the same place.
static uint64_t seed_of(const poolc_manager *manager) {
    enum { SEED_OFFSET = 32 };
    uint64_t seed = 0;
    size_t size = poolc_save(manager, NULL, 0, NULL);
    require(size >= SEED_OFFSET + sizeof seed, "a snapshot has a header");
    unsigned char *snapshot = malloc(size);
    require(snapshot && poolc_save(manager, snapshot, size, NULL) == size, "the manager saves");
    memcpy(&seed, snapshot + SEED_OFFSET, sizeof seed);
    free(snapshot);
    return seed;
}

static void *load_managers(void *seeds) {
    for (int i = 0; i < LOADS; i++) {
        poolc_manager *manager = load(false);
        ((uint64_t *)seeds)[i] = seed_of(manager);
        poolc_unload(manager);
    }
    return NULL;
}

// Two managers' handles can be equal by chance. Their default seeds cannot: each holds a counter.
static void threads_load_managers_whose_seeds_differ(void) {
    static uint64_t seeds[THREADS * LOADS];
    run_together(load_managers, seeds, LOADS * sizeof *seeds);
    for (int i = 0; i < THREADS * LOADS; i++) {
        for (int other = 0; other < i; other++) {
            require(seeds[i] != seeds[other], "each manager has its own seed");
        }
    }
}

int main(void) {
    poolc_definition pools[POOLS] = {
        {"plain", "number", .max_count = 100},
        {"ranked", "number", .max_count = 100, .eviction = POOLC_EVICT_PRIORITY},
        {"timed", "number", &group, .group_count = 1, .max_count = 200, .lifetime_ns = 1000000000},
        {"growing", "number", &group, .group_count = 1, .max_count = POOLC_UNLIMITED,
         .idle_timeout_ns = 500000000}};
    poolc_definition cap = {.name = group, .max_count = 250};
    blob = make_blob((pool_set){pools, POOLS, &cap, .group_count = 1}, &blob_size);
    threads_read_one_manager(false);
    threads_read_one_manager(true);
    threads_load_managers_whose_seeds_differ();
    free(blob);
    printf("threads: passed\n");
    return 0;
}
