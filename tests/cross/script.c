// Makes the same calls on every platform and prints all that a game could observe: results,
// handles, hook order, loop order, log lines, snapshots and the trace. `tools/dev cross` compares
// the outputs. It leaves a saved game in saved.snapshot; given such a file, it continues that game.
// No expression draws two random numbers, since C leaves their order to the compiler.
#include "cross_pools.h"

#include <poolc/poolc.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { STEPS = 20000, RELOAD_EVERY = 2500, BURST_EVERY = 1100, BURST = 150, DEEPEST = 3 };
enum { SAVE_EVERY = 700, ROLL_BACK_AFTER = 230, CONTINUED_STEPS = 5000 };

// Bytes, so that an instance is the same on every platform.
typedef struct {
    unsigned char lives, unused[2];
} Counter;

static const poolc_key keys[] = {POOL_Plain, POOL_Oldest, POOL_Refusing, POOL_Ranked,
                                 POOL_Timed, POOL_u5F3E,  POOL_Late,     POOL_Reset};

// As bits, because a compiler for the x87 may keep more precision than a literal's type has.
static const uint64_t durations[] = {
    0x0000000000000000, 0x0000000000000001, // zero and the least denormal
    0x3F91111111111111, 0x3F7C71C71C71C71C, // 1/60 and 1/144
    0x3F91111120000000, 0x3FB999999999999A, // 1/60 as a float, and 0.1
    0x3E012E0BE826D695, 0x3E19C511DC3A41DF, // 0.5 ns and 1.5 ns, on the edge of rounding
    0x3FD5555555555555, 0xBF91111111111111, // 1/3, and a negative time
};

static poolc_manager *manager;
static poolc_pool *pools[COUNT_OF(keys)];
static poolc_handle recent[32];
static uint32_t seed = 2463534242u, results_seen, reasons_seen, depth, restores;
static bool creates_may_fail;
static unsigned char snapshot[1 << 17];
static size_t snapshot_size;

static uint32_t below(size_t limit) {
    seed = seed * 1664525u + 1013904223u;
    return (seed >> 8) % (uint32_t)limit;
}

static double any_duration(void) {
    double seconds;
    memcpy(&seconds, &durations[below(COUNT_OF(durations))], sizeof seconds);
    return seconds;
}

static void show(const char *what, uint64_t value) {
    printf("%*s%s %" PRIx64 "\n", (int)depth * 2, "", what, value);
}

static void show_result(const char *call, poolc_result result) {
    results_seen |= 1u << result;
    show(call, result);
}

static void acquire(poolc_pool *pool) {
    poolc_acquired got = poolc_acquire_with(pool, (int)below(POOLC_MAX_PRIORITY + 1), NULL);
    show_result("acquire", got.result);
    if (got.result == POOLC_OK) {
        show("handle", recent[below(COUNT_OF(recent))] = got.handle);
        show("evicted", got.evicted);
        show("lives of this instance", ++((Counter *)got.instance)->lives);
    }
}

static void show_time_left(poolc_handle handle) {
    volatile double stored = poolc_time_left(manager, handle);
    double seconds = stored;
    uint64_t bits;
    memcpy(&bits, &seconds, sizeof bits);
    show("time left", bits);
}

static void loop_over(poolc_pool *pool) {
    for (poolc_iter it = poolc_each(pool); poolc_next(&it);) {
        show("visit", poolc_iter_handle(&it));
        if (below(8) == 0) {
            show_result("release", poolc_release_current(&it));
        }
    }
}

static void walk_over(poolc_pool *pool) {
    poolc_walk walk = below(2) ? poolc_oldest_first(pool) : poolc_newest_first(pool);
    for (int round = 0; round < 2; round++) {
        while (poolc_step(&walk)) {
            show("step", walk.handle);
            show("handle of", poolc_handle_of(pool, walk.instance));
            uint32_t roll = below(30);
            if (roll == 0) {
                show_result("evict", poolc_evict(poolc_manager_of(pool), walk.handle));
            } else if (roll == 1) {
                acquire(pool);
            }
        }
    }
}

static void make_a_call(void);

static void visit(void *instance, poolc_handle handle, void *user) {
    (void)instance, (void)user;
    depth++;
    show("update", handle);
    if (depth < DEEPEST && below(8) == 0) {
        make_a_call();
    }
    depth--;
}

static void update(poolc_pool *pool) {
    unsigned flags = below(3);
    show_result("updated", below(2) ? poolc_update(pool, flags, visit, NULL)
                                    : poolc_update_group(manager, "sound", flags, visit, NULL));
}

static void show_bytes(const char *what, const unsigned char *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        printf("%s%02x%s", i % 32 ? "" : what, bytes[i], i % 32 == 31 || i + 1 == size ? "\n" : "");
    }
}

static bool save(void) {
    snapshot_size = poolc_save(manager, snapshot, sizeof snapshot, NULL);
    show_bytes("snapshot ", snapshot, snapshot_size);
    return snapshot_size > 0;
}

static bool restore(void) {
    poolc_result result = poolc_restore(manager, snapshot, snapshot_size, NULL);
    show_result("restore", result);
    restores += result == POOLC_OK;
    return result == POOLC_OK || result == POOLC_CREATE_FAILED;
}

static void make_a_call(void) {
    poolc_pool *pool = pools[below(COUNT_OF(pools))];
    poolc_handle handle = recent[below(COUNT_OF(recent))];
    uint32_t roll = below(400);
    if (roll < 200) {
        acquire(pool);
    } else if (roll < 230) {
        show_result("release", poolc_release(manager, handle));
    } else if (roll < 240) {
        show_result("evict", poolc_evict(manager, handle));
    } else if (roll < 250) {
        show_result("discard", poolc_discard(manager, handle));
    } else if (roll < 270) {
        show_result("touch", poolc_touch(manager, handle));
    } else if (roll < 295) {
        show_result("pin", poolc_pin(manager, handle, below(3) == 0));
    } else if (roll < 325) {
        double seconds = below(10) ? any_duration() : (double)INFINITY;
        show_result("release after", poolc_release_after(manager, handle, seconds));
    } else if (roll < 355) {
        show_result("advance", poolc_advance(manager, any_duration()));
    } else if (roll < 363) {
        update(pool);
    } else if (roll < 375) {
        show_time_left(handle);
    } else if (roll < 380) {
        show("full", poolc_is_full(pool));
    } else if (roll < 385) {
        walk_over(pool);
    } else if (roll < 393) {
        show("victim", poolc_next_victim(pool));
    } else if (roll < 398) {
        loop_over(pool);
    } else if (roll < 399) {
        poolc_release_all(pool);
    } else {
        show_result("clear", poolc_release_group(manager, below(4) ? "sound" : "level"));
    }
}

static void run_hook(const char *name, const poolc_event *event) {
    depth++;
    show(name, event->handle);
    if (manager && depth < DEEPEST && below(6) == 0) {
        make_a_call();
    }
    depth--;
}

static bool on_create(const poolc_event *event) {
    run_hook("on_create", event);
    return !creates_may_fail || below(40) != 0;
}

static void on_acquire(const poolc_event *event) {
    run_hook("on_acquire", event);
}

static void on_release(const poolc_event *event) {
    reasons_seen |= 1u << event->reason;
    show("reason", event->reason);
    run_hook("on_release", event);
}

static void on_destroy(const poolc_event *event) {
    run_hook("on_destroy", event);
}

static void write_log(void *user, const char *message) {
    (void)user;
    printf("log %s\n", message);
}

static bool write_trace(void *user, const void *bytes, size_t size) {
    (void)user;
    // The prefabs' bytes depend on the platform, and so the checksums do too. That record starts
    // the chunk of a load, and follows the first byte in the chunk of a reload.
    const unsigned char *at = (const unsigned char *)bytes + 8, *end = at + (size - 8);
    size_t before = at[0] == 0x01;
    if (at[before] == 0x5F) {
        for (at += before + 1; *at++ >= 0x80;) {
        }
    }
    show_bytes("trace ", at, (size_t)(end - at));
    return true;
}

static void show_stats(const char *name, poolc_stats stats) {
    uint64_t counts[sizeof stats / sizeof(uint64_t)];
    stats.bytes = 0; // It depends on the platform.
    memcpy(counts, &stats, sizeof counts);
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        show(name, counts[i]);
    }
}

static void *take_from(void *left, size_t size) {
    *(size_t *)left -= size;
    return malloc(size);
}

static void give_back(void *left, void *block, size_t size) {
    (void)left, (void)size;
    free(block);
}

// The sizes differ between platforms, but on each a load must take exactly what was foretold.
static bool fits_its_load_size(poolc_options options) {
    options.trace.write = NULL;
    options.flags = POOLC_DEFER_PREWARM; // So that it runs no hook.
    size_t left = poolc_load_size(cross_pools_blob, cross_pools_blob_size, &options, NULL);
    options.allocator.allocate = take_from;
    options.allocator.deallocate = give_back;
    options.allocator.user = &left;
    poolc_unload(poolc_load(cross_pools_blob, cross_pools_blob_size, &options, NULL));
    return left == 0;
}

static bool load(bool traced, uint32_t handle_seed) {
    static const Counter fresh = {100, {0}};
    const poolc_prefab prefabs[] = {{.id = "plain", POOLC_TYPE(Counter)},
                                    {.id = "reset",
                                     POOLC_TYPE(Counter),
                                     .initial = &fresh,
                                     .on_release = on_release,
                                     .flags = POOLC_SAVE_BYTES},
                                    {.id = "hooked",
                                     POOLC_TYPE(Counter),
                                     .on_create = on_create,
                                     .on_acquire = on_acquire,
                                     .on_release = on_release,
                                     .on_destroy = on_destroy,
                                     .flags = POOLC_SAVE_LIVES}};
    const poolc_options options = {.prefabs = prefabs,
                                   .prefab_count = COUNT_OF(prefabs),
                                   .log.write = write_log,
                                   .trace.write = traced ? write_trace : NULL,
                                   .handle_seed = handle_seed};
    creates_may_fail = false;
    manager = poolc_load(cross_pools_blob, cross_pools_blob_size, &options, NULL);
    bool loaded = manager != NULL && fits_its_load_size(options);
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        pools[i] = POOLC_FIND(manager, keys[i], Counter);
        loaded = loaded && pools[i];
    }
    return loaded;
}

// Some rollbacks cross a reload, and so restore under another pool file.
static bool play(int steps) {
    bool played = true;
    creates_may_fail = true;
    for (int step = 1; played && step <= steps; step++) {
        make_a_call();
        for (int i = 0; step % BURST_EVERY == 0 && i < BURST; i++) {
            acquire(poolc_find(manager, "弾", NULL));
        }
        if (step % RELOAD_EVERY == 0) {
            poolc_flush_trace(manager);
            played = POOLC_OK ==
                     (step / RELOAD_EVERY % 2
                          ? poolc_reload_file(manager, "tight-弾.bin", NULL)
                          : poolc_reload(manager, cross_pools_blob, cross_pools_blob_size, NULL));
        } else if (step % SAVE_EVERY == 0) {
            played = save();
        } else if (step > SAVE_EVERY && step % SAVE_EVERY == ROLL_BACK_AFTER) {
            played = restore();
        }
    }
    played = played && save();
    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        show_stats(poolc_pool_definition(pools[i]).name, poolc_pool_stats(pools[i]));
    }
    show_stats("sound", poolc_group_stats(manager, "sound"));
    poolc_unload(manager);
    manager = NULL;
    return played;
}

static bool write_snapshot(const char *path) {
    FILE *file = fopen(path, "wb");
    bool written = poolc_write_to_file(file, snapshot, snapshot_size);
    return file && fclose(file) == 0 && written;
}

static bool read_snapshot(const char *path) {
    FILE *file = fopen(path, "rb");
    snapshot_size = file ? fread(snapshot, 1, sizeof snapshot, file) : 0;
    return file && fclose(file) == 0;
}

int main(int argc, char **argv) {
    // Tracing takes every pool off the inline path, so one game is played without it.
    bool played =
        argc > 1 ? read_snapshot(argv[1]) && load(false, 0) && restore() && play(CONTINUED_STEPS)
                 : load(true, 1) && play(STEPS) && load(false, 1) && play(STEPS + BURST_EVERY) &&
                       write_snapshot("saved.snapshot");
    if (!played) {
        fputs("a blob or a snapshot did not load or save; see the last log line\n", stderr);
        return 1;
    }
    const uint32_t results = 1u << POOLC_OK | 1u << POOLC_FULL | 1u << POOLC_STALE |
                             1u << POOLC_DISABLED | 1u << POOLC_CREATE_FAILED | 1u << POOLC_BUSY |
                             1u << POOLC_BAD_ARGUMENT;
    if ((results_seen & results) != results || reasons_seen != (2u << POOLC_CLEARED) - 1 ||
        restores < 3) {
        fputs("the script missed a result, a release reason or its restores\n", stderr);
        return 1;
    }
    return 0;
}
