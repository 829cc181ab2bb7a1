// Any snapshot is refused and changes nothing, or gives a sound manager that plays on and saves.
//
// An input that starts like a snapshot is one. Any other is a script of calls: the manager that it
// leaves is saved, and the script's last bytes damage that snapshot. The checksum is always
// repaired.
#include "../blobs.h"
#include "../ignore.h"
#include "format/bytes.h"
#include "format/checksums.h"
#include "format/snapshot.h"
#include "fuzz.h"
#include "pools/compile.h"
#include "validate.h"

enum { DAMAGE_SIZE = 3, MOST_DAMAGE = 3, LONGEST_SCRIPT = 400, PATCHED_SIZE = 8 };

// The first is that of the frozen sample, and the others are edits of it.
static const char *const pool_files[] = {
    "groups: [{name: effects, maxCount: 5}]\n"
    "pools: [{name: Bullet, prefab: bytes, maxCount: 5, eviction: priority, lifetime: 2s},"
    " {name: Spark, prefab: initial, maxCount: unlimited, idleTimeout: 1s, groups: effects},"
    " {name: 소리, prefab: lives, maxCount: 4, prewarm: 3, priority: 1, groups: effects},"
    " {name: Rain, prefab: bytes, maxCount: disabled}]",

    "pools: [{name: 소리, prefab: lives, maxCount: unlimited, prewarm: 9, idleTimeout: 1s},"
    " {name: Spark, prefab: bytes, maxCount: 70, lifetime: 1s},"
    " {name: Bullet, prefab: initial, maxCount: unlimited},"
    " {name: Rain, prefab: lives, maxCount: 2, prewarm: all}]",

    "groups: [{name: all, maxCount: 2}]\n"
    "pools: [{name: Bullet, prefab: bytes, maxCount: 2, eviction: none, idleTimeout: 1s, groups: "
    "all},"
    " {name: Spark, prefab: bytes, maxCount: disabled},"
    " {name: 소리, prefab: lives, maxCount: 1, eviction: priority, groups: all}]",
};

// One more is the first file again, in a game whose types have been patched, and whose "lives"
// go above their limit rather than be refused.
enum { PATCHED = sizeof pool_files / sizeof *pool_files, FILE_COUNT };

typedef struct {
    unsigned char *bytes;
    size_t size;
} byte_string;

// Hooks that have run without their opposite, and a countdown to the create that fails.
static long instances, lives, failing_create;

static bool on_create(const poolc_event *event) {
    *(void **)event->instance = event->instance;
    bool created = --failing_create != 0;
    instances += created;
    return created;
}

static void count_hook(const poolc_event *event, long *count, int change) {
    require(*(void **)event->instance == event->instance);
    *count += change;
    require(*count >= 0);
}

static void on_acquire(const poolc_event *event) {
    count_hook(event, &lives, 1);
}

static void on_release(const poolc_event *event) {
    count_hook(event, &lives, -1);
}

static void on_destroy(const poolc_event *event) {
    count_hook(event, &instances, -1);
}

static byte_string blob_for(size_t file) {
    static byte_string blobs[FILE_COUNT];
    if (!blobs[file].bytes) {
        source text = {"pools.yaml", pool_files[file % PATCHED], strlen(pool_files[file % PATCHED]),
                       NULL};
        pool_set set;
        require(compile_pools(&(diagnostics){.files = &text}, 1, (compile_options){0}, &set));
        blobs[file].bytes = make_blob(set, &blobs[file].size);
    }
    return blobs[file];
}

// It reads every saved byte and writes every new one, and refuses some.
static bool migrate(void *instance, const void *saved, size_t size, uint32_t version, void *user) {
    (void)user;
    require(version <= 1 && (uintptr_t)saved % _Alignof(void *) == 0);
    unsigned char sum = 0;
    for (size_t i = 0; i < size; i++) {
        sum ^= ((const unsigned char *)saved)[i];
    }
    memset(instance, sum, PATCHED_SIZE);
    return sum != 0xFF;
}

static poolc_manager *load(size_t file) {
    size_t size = file == PATCHED ? PATCHED_SIZE : 3;
    const poolc_prefab prefabs[] = {
        {.id = "bytes",
         .size = size,
         .version = file == PATCHED,
         .migrate = file == PATCHED ? migrate : NULL},
        {.id = "initial",
         .size = size,
         .initial = "--------",
         .migrate = file == PATCHED ? migrate : NULL},
        {.id = "lives",
         POOLC_TYPE(void *),
         .on_create = on_create,
         .on_acquire = on_acquire,
         .on_release = on_release,
         .on_destroy = on_destroy,
         .flags = POOLC_SAVE_LIVES | (file == PATCHED ? POOLC_NEVER_REFUSE : 0)}};
    poolc_options options = {.prefabs = prefabs,
                             .prefab_count = sizeof prefabs / sizeof *prefabs,
                             .log.write = ignore_log,
                             .flags = file == 0 ? POOLC_DEFER_PREWARM : 0,
                             .handle_seed = 1};
    failing_create = 0;
    poolc_manager *manager = poolc_load(blob_for(file).bytes, blob_for(file).size, &options, NULL);
    require(manager != NULL && poolc_rebind(manager, &options, NULL) == POOLC_OK);
    return manager;
}

static void unload(poolc_manager *manager) {
    require(!poolc_validate(manager));
    poolc_unload(manager);
    require(instances == 0 && lives == 0);
}

static void spawn_in_update(void *instance, poolc_handle handle, void *pool) {
    poolc_acquire(pool);
    require(poolc_get(poolc_manager_of(pool), handle) == instance);
    poolc_release(poolc_manager_of(pool), handle);
}

// The low bits choose a pool or a group, and the next its limit. A bad one is simply refused.
static void set_limit(poolc_manager *manager, uint8_t choice) {
    static const uint32_t counts[] = {0, 1, 2, 3, 5, 9, 70, POOLC_UNLIMITED};
    uint32_t count = counts[choice / 8 % 8];
    poolc_error error;
    if (choice % 8 < 4) {
        poolc_set_max_count(poolc_pool_at(manager, NULL, choice % 4), count, &error);
    } else {
        poolc_set_group_max_count(manager, choice % 2 ? "effects" : "all", count, &error);
    }
}

// Each byte is a call: the low bits choose the pool, the next the call, and the top its argument.
static void play(poolc_manager *manager, const uint8_t *script, size_t size) {
    for (size_t i = 0; i < size; i++) {
        poolc_pool *pool = poolc_pool_at(manager, NULL, script[i] % 4);
        int argument = script[i] / 32;
        poolc_walk walk = argument % 2 ? poolc_oldest_first(pool) : poolc_newest_first(pool);
        for (int step = 0; step <= argument / 2; step++) {
            poolc_step(&walk);
        }
        switch (script[i] / 4 % 8) {
        case 0:
            poolc_acquire_with(pool, argument, NULL);
            break;
        case 1:
            for (int count = 0; count < 3 * argument; count++) {
                poolc_acquire(pool);
            }
            break;
        case 2:
            poolc_release(manager, walk.handle);
            break;
        case 3:
            poolc_discard(manager, walk.handle);
            break;
        case 4:
            poolc_pin(manager, walk.handle, argument < 6);
            break;
        case 5:
            poolc_release_after(manager, walk.handle, argument / 3.0);
            break;
        case 6:
            poolc_advance(manager, argument / 3.0);
            break;
        default:
            poolc_prewarm(manager, 1);
            poolc_touch(manager, walk.handle);
            if (argument == 7) {
                poolc_trim(pool, 1);
            } else if (argument >= 5) {
                poolc_update(pool, argument == 5 ? 0 : POOLC_NEWEST_FIRST, spawn_in_update, pool);
            } else if (argument == 4) {
                set_limit(manager, script[(i + 1) % size]);
            }
        }
    }
}

static byte_string save(const poolc_manager *manager) {
    size_t size = poolc_save(manager, NULL, 0, NULL);
    byte_string saved = {allocated(malloc(size)), size};
    require(size > 0 && poolc_save(manager, saved.bytes, size, NULL) == size);
    return saved;
}

static void require_saves(const poolc_manager *manager, byte_string expected) {
    byte_string saved = save(manager);
    require(saved.size == expected.size && memcmp(saved.bytes, expected.bytes, saved.size) == 0);
    free(saved.bytes);
}

static const uint8_t some_play[] = {0x24, 0x25, 0xE0, 0x26, 0x10, 0x09, 0x55, 0x38,
                                    0x65, 0x0E, 0x1F, 0x64, 0xBC, 0x78, 0x02};

// Whatever was accepted, the manager's own snapshot must then give the same future.
static void roll_back_and_replay(poolc_manager *manager) {
    byte_string start = save(manager);
    play(manager, some_play, sizeof some_play);
    require(!poolc_validate(manager));
    byte_string end = save(manager);
    require(poolc_restore(manager, start.bytes, start.size, NULL) == POOLC_OK);
    require_saves(manager, start);
    play(manager, some_play, sizeof some_play);
    if (read_u64(start.bytes + SNAPSHOT_AT_SEED) <=
        UINT32_MAX) { // Without a seed, the handles differ.
        require_saves(manager, end);
    }
    free(start.bytes);
    free(end.bytes);
}

// With the top two bits of `limit`, the game has first set a limit of its own.
static void try_restore(byte_string snapshot, size_t file, uint8_t limit, long failing) {
    poolc_manager *manager = load(file);
    play(manager, some_play, sizeof some_play / 2);
    if (limit >= 0xC0) {
        set_limit(manager, limit);
    }
    byte_string before = save(manager);
    long had_instances = instances;
    long had_lives = lives;
    poolc_error error;
    failing_create = failing;
    poolc_result result = poolc_restore(manager, snapshot.bytes, snapshot.size, &error);
    failing_create = 0;
    require(result == error.code && !poolc_validate(manager));
    if (result == POOLC_OK) {
        roll_back_and_replay(manager);
    } else {
        require(*error.message && instances == had_instances && lives == had_lives);
        require_saves(manager, before);
    }
    free(before.bytes);
    unload(manager);
}

// The first byte chooses the pool file, and how many times the snapshot is damaged.
static byte_string snapshot_from_script(const uint8_t *script, size_t size) {
    poolc_manager *manager = load(script[0] % FILE_COUNT);
    play(manager, script, size < LONGEST_SCRIPT ? size : LONGEST_SCRIPT);
    byte_string saved = save(manager);
    unload(manager);
    for (int left = script[0] / FILE_COUNT % (MOST_DAMAGE + 1); left > 0 && size > DAMAGE_SIZE;
         left--) {
        size -= DAMAGE_SIZE;
        saved.bytes[(size_t)(script[size] | script[size + 1] << 8) % saved.size] +=
            script[size + 2];
    }
    return saved;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) {
        return 0;
    }
    byte_string snapshot = data[0] == (uint8_t)SNAPSHOT_MAGIC[0]
                               ? (byte_string){memcpy(allocated(malloc(size)), data, size), size}
                               : snapshot_from_script(data, size);
    if (snapshot.size >= SNAPSHOT_AT_POOL_COUNT) {
        write_u64(snapshot.bytes + SNAPSHOT_AT_CHECKSUM,
                  poolc_snapshot_checksum(snapshot.bytes, snapshot.size));
    }
    for (size_t file = 0; file < FILE_COUNT; file++) {
        try_restore(snapshot, file, data[size - 1], 0);
    }
    try_restore(snapshot, size % FILE_COUNT, 0, 1 + data[size - 1] % 4);
    free(snapshot.bytes);
    return 0;
}
