// `soak CALLS`: two managers on two threads each make the same mixed calls, with shared caps,
// walks, updates, reloads, restores and migrations. One records a trace, and the other is free to
// take its fast paths. It fails if their results differ, or if memory is still rising in the second
// half.
#include "../blobs.h"
#include "../ignore.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { POOLS = 6, SEATS = 4096, CALLS_A_RELOAD = 5000, PARTS = 10, SNAPSHOT_ROOM = 1 << 22 };

typedef struct {
    bool recorded;
    uint64_t calls, random, checksum;
    uint32_t version;
    uint64_t visits, updated, migrated, restores, capped_evictions, trace_bytes;
    size_t held, most_held[PARTS], part;
    poolc_manager *manager;
    poolc_pool *pools[POOLS];
    poolc_handle seats[SEATS];
    struct {
        size_t size;
        unsigned char bytes[SNAPSHOT_ROOM];
        poolc_handle seats[SEATS];
    } saved;
} run;

static const char *const names[POOLS] = {"a", "b", "c", "d", "e", "f"};

static uint32_t roll(run *state, uint32_t sides) {
    state->random = state->random * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)(state->random >> 33) % sides;
}

static void add_to_checksum(run *state, uint64_t value) {
    state->checksum = state->checksum * 31 + value;
}

// ---- What the game gives the manager ----

static void *allocate(void *user, size_t size) {
    run *state = user;
    state->held += size;
    if (state->held > state->most_held[state->part]) {
        state->most_held[state->part] = state->held;
    }
    return malloc(size);
}

static void deallocate(void *user, void *block, size_t size) {
    ((run *)user)->held -= size;
    free(block);
}

static void on_release(const poolc_event *event) {
    add_to_checksum(event->user, event->handle + event->reason);
}

static bool migrate(void *instance, const void *saved, size_t size, uint32_t version, void *user) {
    run *state = user;
    memcpy(instance, saved, size);
    state->migrated++;
    return version < state->version;
}

static bool count_trace(void *user, const void *bytes, size_t size) {
    ((run *)user)->trace_bytes += size;
    return bytes != NULL;
}

// Sizes, policies, times, caps and prefabs all change, and the last pool comes and goes.
static unsigned char *random_blob(run *state, size_t *size) {
    static const uint32_t counts[] = {0, 1, 50, 700, POOLC_UNLIMITED, POOLC_UNLIMITED};
    static const char *const groups[] = {"level", "effects"};
    poolc_definition pools[POOLS];
    for (uint32_t i = 0; i < POOLS; i++) {
        pools[i] = (poolc_definition){.name = names[i], .groups = groups, .group_count = i % 3};
        pools[i].prefab = i < 2 ? "lives" : roll(state, 4) ? "hooked" : "plain";
        pools[i].max_count = counts[roll(state, 6)];
        pools[i].prewarm = pools[i].max_count > 1 ? roll(state, 50) : 0;
        pools[i].eviction = (poolc_eviction)roll(state, 3);
        pools[i].lifetime_ns = roll(state, 2) * UINT64_C(3000000000);
        pools[i].idle_timeout_ns = roll(state, 2) * UINT64_C(1000000000);
        pools[i].priority = roll(state, 2);
    }
    poolc_definition cap = {.name = groups[roll(state, 2)]};
    cap.max_count = roll(state, 4) * 100;
    pool_set set = {pools, POOLS - roll(state, 2), &cap, .group_count = 1};
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // The compiler is for one thread.
    pthread_mutex_lock(&lock);
    unsigned char *blob = make_blob(set, size);
    pthread_mutex_unlock(&lock);
    return blob;
}

// ---- Calls ----

static void acquire(run *state, poolc_pool *pool, poolc_handle *seat, int priority) {
    poolc_release(state->manager, *seat);
    uint64_t evicted = poolc_pool_stats(pool).evicted;
    poolc_acquired got = poolc_acquire_with(pool, priority, NULL);
    state->capped_evictions += got.evicted && poolc_pool_stats(pool).evicted == evicted;
    add_to_checksum(state, got.handle + got.result);
    *seat = got.handle;
}

static void walk(run *state, const poolc_pool *pool) {
    poolc_walk walk = roll(state, 2) ? poolc_oldest_first(pool) : poolc_newest_first(pool);
    for (; poolc_step(&walk); state->visits++) {
        add_to_checksum(state, walk.handle);
        if (roll(state, 16) == 0) {
            poolc_evict(state->manager, walk.handle);
        }
    }
}

static void visit(void *instance, poolc_handle handle, void *user) {
    run *state = user;
    state->updated++;
    add_to_checksum(state, handle + ++*(uint32_t *)instance);
    uint32_t what = roll(state, 32);
    if (what == 0) {
        poolc_release(state->manager, handle);
    } else if (what == 1) {
        poolc_pool *pool = state->pools[roll(state, POOLS)];
        acquire(state, pool, &state->seats[roll(state, SEATS)], 0);
    }
}

static void save(run *state) {
    state->saved.size = poolc_save(state->manager, state->saved.bytes, SNAPSHOT_ROOM, NULL);
    if (state->saved.size == 0) {
        abort();
    }
    memcpy(state->saved.seats, state->seats, sizeof state->seats);
    add_to_checksum(state, state->saved.size);
}

// The pool file has often changed since the save, and may lack a pool that was saved.
static void restore(run *state) {
    poolc_result result =
        poolc_restore(state->manager, state->saved.bytes, state->saved.size, NULL);
    if (result == POOLC_OK) {
        memcpy(state->seats, state->saved.seats, sizeof state->seats);
        state->restores++;
    } else if (result != POOLC_NOT_FOUND) {
        abort();
    }
}

static void make_call(run *state) {
    poolc_manager *manager = state->manager;
    poolc_pool *pool = state->pools[roll(state, POOLS)];
    poolc_handle *seat = &state->seats[roll(state, SEATS)];
    uint32_t what = roll(state, 10000);
    if (what < 5000) {
        acquire(state, pool, seat, (int)(what % 8));
    } else if (what < 7000) {
        add_to_checksum(state,
                        what % 8 ? poolc_release(manager, *seat) : poolc_discard(manager, *seat));
    } else if (what < 9000) {
        add_to_checksum(state, what % 2 ? poolc_touch(manager, *seat)
                                        : poolc_pin(manager, *seat, what % 3));
    } else if (what < 9880) {
        poolc_release_after(manager, *seat, what % 5);
    } else if (what < 9980) {
        poolc_advance(manager, 0.1);
    } else if (what < 9986) {
        walk(state, pool);
    } else if (what < 9990) {
        add_to_checksum(state, poolc_update(pool, what % 3, visit, state));
    } else if (what < 9993) {
        add_to_checksum(state, poolc_update_group(manager, "level", what % 3, visit, state));
    } else if (what < 9995) {
        add_to_checksum(state, poolc_trim(pool, 20));
    } else if (what < 9998) {
        save(state);
    } else if (what == 9998) {
        restore(state);
    } else {
        poolc_release_group(manager, "level");
    }
}

static void *play(void *user) {
    run *state = user;
    poolc_prefab prefabs[] = {
        {"plain", .size = 32, .user = state, .migrate = migrate},
        {"hooked", .size = 32, .on_release = on_release, .user = state, .flags = POOLC_SAVE_BYTES,
         .migrate = migrate},
        {"lives", .size = 32, .on_release = on_release, .user = state, .flags = POOLC_SAVE_LIVES}};
    poolc_options options = {prefabs,
                             sizeof prefabs / sizeof *prefabs,
                             .allocator = {allocate, deallocate, state},
                             .log = {ignore_log, NULL},
                             .trace = {state->recorded ? count_trace : NULL, state},
                             .handle_seed = 1};
    for (uint64_t call = 0; call < state->calls; call++) {
        if (call % CALLS_A_RELOAD == 0) {
            size_t size = 0;
            unsigned char *blob = random_blob(state, &size);
            state->part = (size_t)(call * PARTS / state->calls);
            if (call == 0) {
                state->manager = poolc_load(blob, size, &options, NULL);
                save(state);
            } else if (poolc_reload(state->manager, blob, size, NULL) != POOLC_OK ||
                       poolc_rebind(state->manager, &options, NULL) != POOLC_OK) {
                abort();
            } else if (state->part == 0) { // Later, one manager must last, for a leak to show.
                save(state);
                poolc_unload(state->manager);
                prefabs[0].version = prefabs[1].version = ++state->version;
                state->manager = poolc_load(blob, size, &options, NULL);
                state->pools[POOLS - 1] = NULL; // The new manager may lack it.
                restore(state);
                save(state);
            }
            poolc_pools(state->manager, state->pools, POOLS);
            free(blob);
        }
        make_call(state);
    }
    poolc_unload(state->manager);
    return NULL;
}

// ---- The verdict ----

static bool stayed_flat(const run *state) {
    size_t halves[2] = {0, 0};
    printf("most KiB held in each tenth, %s:", state->recorded ? "recorded" : "not recorded");
    for (size_t part = 0; part < PARTS; part++) {
        size_t *half = &halves[part >= PARTS / 2];
        *half = state->most_held[part] > *half ? state->most_held[part] : *half;
        printf(" %zu", state->most_held[part] / 1024);
    }
    printf("\n");
    return halves[1] <= halves[0] + halves[0] / 10 && state->held == 0;
}

int main(int argc, char **argv) {
    static run runs[2];
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) {
        runs[i].recorded = i == 1;
        runs[i].calls = argc == 2 ? strtoull(argv[1], NULL, 10) : 0;
        if (runs[i].calls == 0 || pthread_create(&threads[i], NULL, play, &runs[i]) != 0) {
            return 2;
        }
    }
    bool passed = true;
    for (int i = 0; i < 2; i++) {
        pthread_join(threads[i], NULL);
        passed &= stayed_flat(&runs[i]);
    }
    printf("%s calls, %.0f steps of walks, %.0f evictions from other pools, %.0f restores\n",
           argv[1], (double)runs->visits, (double)runs->capped_evictions, (double)runs->restores);
    passed &= runs[0].checksum == runs[1].checksum && runs[1].trace_bytes > 0;
    passed &= runs->visits > 0 && runs->capped_evictions > 0 && runs->restores > 0;
    passed &= runs->updated > 0 && runs->migrated > 0;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("peak resident KiB: %ld\nsoak: %s\n", usage.ru_maxrss, passed ? "passed" : "FAILED");
    return !passed;
}
