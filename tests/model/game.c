#include "game.h"

#include "../blobs.h"
#include "../ignore.h"
#include "model.h"
#include "pool/pool.h"

#include <string.h>

struct game game;
const char *const pool_names[POOLS] = {"a", "b", "c", "d"};
const char *const group_names[GROUPS] = {"effects", "voices", "level"};

static prefab_kind prefabs[] = {
    {"bare", .saves_lives = false},
    {"initial", .has_initial = true},
    {"scripted", .has_life_hooks = true, .keeps_bytes = true},
    {"scripted-initial", .has_life_hooks = true, .has_initial = true},
    {"hooked", .has_create_hooks = true, .has_life_hooks = true, .saves_lives = true},
    {"initial-lives", .has_life_hooks = true, .has_initial = true, .saves_lives = true},
    {"resource", .has_create_hooks = true, .saves_lives = true},
    {"bare-lives", .saves_lives = true},
    {"sure", .never_refuses = true},
    {"sure-scripted", .has_life_hooks = true, .never_refuses = true},
    {"sure-hooked", .has_create_hooks = true, .has_life_hooks = true, .saves_lives = true,
     .never_refuses = true},
    {"sure-lives", .has_life_hooks = true, .saves_lives = true, .never_refuses = true}};

static const thing initial_thing = {.life = 42};

// ---- Pool files ----

// A pool keeps its flags and its way of saving, so that its snapshots outlive a change of prefab.
static const prefab_kind *choose_prefab(int index) {
    bool saves_lives = game.lives_pools >> index & 1;
    const prefab_kind *suitable[sizeof prefabs / sizeof *prefabs];
    unsigned count = 0;
    for (size_t i = 0; i < sizeof prefabs / sizeof *prefabs; i++) {
        suitable[count] = &prefabs[i];
        count += prefabs[i].saves_lives == saves_lives &&
                 prefabs[i].never_refuses == is_never_refusing(index);
    }
    REQUIRE(count > 0);
    return suitable[choose(count)];
}

static struct declared_pool choose_pool(int index) {
    static const uint32_t counts[] = {2, 1, 3, 5, 4, 9, 70, 0, POOLC_UNLIMITED, POOLC_UNLIMITED};
    static const uint32_t prewarms[] = {0, 0, 0, 1, 2, 3, 10, 66};
    struct declared_pool next = {.prefab = game.file.pools[index].prefab};
    if (!next.prefab || one_in(6)) {
        next.prefab = choose_prefab(index);
    }
    poolc_definition *settings = &next.settings;
    settings->max_count = counts[choose(game.only_bounded ? 8 : 10)];
    settings->eviction = one_in(2) ? (poolc_eviction)choose(3) : POOLC_EVICT_OLDEST;
    uint32_t prewarm = prewarms[choose(8)];
    settings->prewarm = prewarm < settings->max_count ? prewarm : settings->max_count;
    settings->lifetime_ns = one_in(4) ? (1 + choose(4)) * (uint64_t)TICK_NS : 0;
    settings->idle_timeout_ns = one_in(4) ? (1 + choose(3)) * (uint64_t)TICK_NS : 0;
    settings->priority = one_in(2) ? choose(3) * 7 / 2 : 0;
    unsigned group = choose(4);
    next.groups = group == 0 ? 0 : group == 1 ? 1u << VOICES : 1u << EFFECTS;
    next.groups |= choose(2) << LEVEL;
    return next;
}

// Changes what a load would refuse for a pool with POOLC_NEVER_REFUSE.
static void make_way_for(pool_file *file, int index) {
    struct declared_pool *flagged = &file->pools[index];
    flagged->settings.max_count += flagged->settings.max_count == 0;
    flagged->settings.priority = POOLC_MAX_PRIORITY;
    for (int i = 0; i < POOLS; i++) {
        if (i == index || (file->pools[i].groups & flagged->groups & ~(1u << LEVEL))) {
            file->pools[i].settings.eviction = POOLC_EVICT_OLDEST;
        }
    }
}

static pool_file as_in_blob(pool_file file) {
    for (int i = 0; i < POOLS; i++) {
        file.pools[i].settings.max_count = file.in_blob[i].max_count;
        file.pools[i].settings.prewarm = file.in_blob[i].prewarm;
    }
    memcpy(file.caps, file.caps_in_blob, sizeof file.caps);
    return file;
}

void set_pool_limit(pool_file *file, int index, uint32_t max_count) {
    uint32_t prewarm = file->in_blob[index].prewarm;
    file->pools[index].settings.max_count = max_count;
    file->pools[index].settings.prewarm = prewarm < max_count ? prewarm : max_count;
}

bool has_group(const pool_file *file, int group) {
    unsigned groups = 0;
    for (int i = 0; i < POOLS; i++) {
        groups |= file->pools[i].groups;
    }
    return groups >> group & 1;
}

// A limit that the game has set lasts while the blob's number stays the same.
static void keep_set_limits(pool_file *next) {
    const pool_file *old = &game.file;
    for (int i = 0; i < POOLS; i++) {
        const poolc_definition *settings = &next->pools[i].settings;
        next->in_blob[i].max_count = settings->max_count;
        next->in_blob[i].prewarm = settings->prewarm;
        if (old->pools[i].prefab && next->pools[i].prefab &&
            old->in_blob[i].max_count == settings->max_count) {
            set_pool_limit(next, i, old->pools[i].settings.max_count);
        }
    }
    for (int group = 0; group < GROUPS; group++) {
        next->caps_in_blob[group] = next->caps[group];
        if (has_group(old, group) && has_group(next, group) &&
            old->caps_in_blob[group] == next->caps[group]) {
            next->caps[group] = old->caps[group];
        }
    }
}

// Half of the edits leave most of the file as it was.
pool_file choose_file(void) {
    static const uint32_t caps[] = {0, 0, 0, 0, 1, 2, 3, 4, 6, 12, 75, POOLC_UNLIMITED};
    pool_file next = as_in_blob(game.file);
    bool is_small_edit = game.manager && one_in(2);
    for (int i = 0; i < POOLS; i++) {
        if (!is_small_edit || one_in(4)) {
            bool is_removed = one_in(12) && !is_never_refusing(i);
            next.pools[i] = is_removed ? (struct declared_pool){0} : choose_pool(i);
        }
    }
    for (int i = 0; i < POOLS; i++) {
        if (is_never_refusing(i)) {
            make_way_for(&next, i);
        }
    }
    for (int group = 0; group < LEVEL; group++) {
        if (!is_small_edit || one_in(2)) {
            next.caps[group] = caps[choose(game.is_peaceful ? 5 : sizeof caps / sizeof *caps)];
        }
    }
    next.first = (int)choose(POOLS);
    keep_set_limits(&next);
    return next;
}

unsigned char *compile_file(const pool_file *in_force, size_t *size) {
    const pool_file written = as_in_blob(*in_force), *file = &written;
    poolc_definition declared[POOLS];
    const char *memberships[POOLS][GROUPS];
    size_t count = 0;
    for (int nth = 0; nth < POOLS; nth++) {
        int index = (file->first + nth) % POOLS;
        const struct declared_pool *pool = &file->pools[index];
        if (pool->prefab) {
            poolc_definition *definition = &declared[count++];
            *definition = pool->settings;
            definition->name = pool_names[index];
            definition->prefab = pool->prefab->id;
            definition->groups = memberships[index];
            for (int group = 0; group < GROUPS; group++) {
                memberships[index][definition->group_count] = group_names[group];
                definition->group_count += pool->groups >> group & 1;
            }
        }
    }
    poolc_definition listed[] = {{.name = group_names[EFFECTS], .max_count = file->caps[EFFECTS]},
                                 {.name = group_names[VOICES], .max_count = file->caps[VOICES]}};
    return make_blob((pool_set){declared, count, listed, .group_count = LEVEL}, size);
}

void find_pools(const pool_file *file) {
    for (int i = 0; i < POOLS; i++) {
        if (file->pools[i].prefab) {
            poolc_pool *found = poolc_find(game.manager, pool_names[i], "thing");
            REQUIRE(found && (found == game.pools[i] || !game.pools[i]));
            REQUIRE(poolc_manager_of(found) == game.manager);
            game.pools[i] = found;
        }
    }
}

// ---- Hooks ----

void move_in(const prefab_kind *prefab, thing *instance, poolc_handle handle) {
    REQUIRE((instance->resource != 0) == prefab->has_create_hooks);
    if (prefab->has_initial) {
        REQUIRE(game.watched || instance->life == initial_thing.life);
    } else if (!prefab->keeps_bytes && !prefab->has_create_hooks) {
        REQUIRE(game.watched || instance->life == 0);
    } else if (game.compared == WITH_MODEL ? !game.has_restored : !prefab->saves_lives) {
        note(instance->life); // What the last life left, unless a restore was free to lose it.
    }
    instance->life = handle;
}

// No public call tells a restore's own hooks from those of the prewarm that may follow it.
static bool is_restoring(void) {
    return game.manager->phase == PHASE_RESTORING;
}

static bool may_choose(void) {
    return !game.is_quiet && game.call->kind != RESTORE;
}

static void make_calls(const poolc_event *event, hook_kind hook) {
    const prefab_kind *prefab = event->user;
    if (is_restoring() && prefab->saves_lives && game.restore_hooks++ % 8 == 0) {
        require_changes_refused();
    }
    if (may_choose()) {
        note((uint64_t)hook << 8 | event->reason);
        note(poolc_pool_definition(event->pool).key ^ event->handle);
        check_manager();
        game.memory.handles[0] = event->handle;
        while (one_in(4)) {
            game.call->hooks_acted = true;
            act();
        }
    }
}

static bool create_fails(void) {
    return is_restoring() ? game.failing_create > 0 && --game.failing_create == 0
                          : may_choose() && one_in(16);
}

// What the prefab's own hook does. False if a create fails.
static bool do_work(const poolc_event *event, hook_kind hook) {
    thing *instance = event->instance;
    const prefab_kind *prefab = event->user;
    if (hook == ON_ACQUIRE && is_restoring()) {
        REQUIRE(!prefab->has_initial || game.watched || instance->life == initial_thing.life);
        instance->life = event->handle;
    } else if (hook == ON_ACQUIRE) {
        move_in(prefab, instance, event->handle);
    }
    make_calls(event, hook);
    if (hook == ON_CREATE) {
        REQUIRE(instance->life == 0 && instance->resource == 0);
        instance->resource = !create_fails();
        game.resources += instance->resource;
        game.call->create_failed |= !instance->resource;
        return instance->resource != 0;
    }
    if (hook == ON_DESTROY) {
        REQUIRE(instance->resource != 0);
        instance->resource = 0;
        game.resources--;
    }
    REQUIRE(hook == ON_DESTROY || instance->life == event->handle);
    return true;
}

static bool run_hook(const poolc_event *event, hook_kind hook) {
    const prefab_kind *prefab = event->user;
    if (game.call->kind == RELOAD) {
        game.manager = game.manager ? game.manager : event->manager;
        find_pools(game.call->file);
    }
    REQUIRE(event->manager == game.manager && prefab_of(event->pool) == prefab);
    REQUIRE(hook != ON_ACQUIRE || event->arg == (is_restoring() ? NULL : game.call));
    instance_model *about = game.watched ? model_enter_hook(event, hook, is_restoring()) : NULL;
    bool is_own =
        hook == ON_CREATE || hook == ON_DESTROY ? prefab->has_create_hooks : prefab->has_life_hooks;
    game.hooks++;
    bool succeeded = !is_own || do_work(event, hook);
    game.hooks--;
    if (about) {
        model_leave_hook(about, hook, succeeded);
    }
    return succeeded;
}

static bool on_create(const poolc_event *event) {
    return run_hook(event, ON_CREATE);
}

static void on_acquire(const poolc_event *event) {
    run_hook(event, ON_ACQUIRE);
}

static void on_release(const poolc_event *event) {
    run_hook(event, ON_RELEASE);
}

static void on_destroy(const poolc_event *event) {
    run_hook(event, ON_DESTROY);
}

static prefab_kind *prefab_named(const char *id) {
    prefab_kind *prefab = prefabs;
    while (strcmp(id, prefab->id) != 0) {
        prefab++;
    }
    return prefab;
}

const prefab_kind *prefab_of(const poolc_pool *pool) {
    return prefab_named(poolc_pool_definition(pool).prefab);
}

static bool resolve(void *user, const char *id, poolc_prefab *out) {
    (void)user;
    prefab_kind *prefab = prefab_named(id);
    *out = (poolc_prefab){POOLC_TYPE(thing), .user = prefab};
    out->size = game.has_gaps ? offsetof(thing, resource) + sizeof(uint32_t) : sizeof(thing);
    if (prefab->has_create_hooks || game.watched) {
        out->on_create = on_create;
        out->on_destroy = on_destroy;
    }
    if (prefab->has_life_hooks || game.watched) {
        out->on_acquire = on_acquire;
        out->on_release = on_release;
    }
    out->initial = prefab->has_initial && !game.watched ? &initial_thing : NULL;
    out->flags = prefab->saves_lives || game.watched ? POOLC_SAVE_LIVES
                 : prefab->has_life_hooks            ? POOLC_SAVE_BYTES
                                                     : 0;
    out->flags |= prefab->keeps_bytes ? POOLC_KEEP_BYTES : 0;
    out->flags |= prefab->never_refuses ? POOLC_NEVER_REFUSE : 0;
    return true;
}

// ---- Memory ----

typedef union header {
    struct {
        union header *earlier; // In an arena.
        size_t size;
    };
    uint64_t aligned[3]; // An allocator need align only to 8 bytes.
} header;

static header *arena;

static void *allocate(void *user, size_t size) {
    (void)user;
    REQUIRE(!game.call || game.call->kind != ACQUIRE || is_never_refusing(game.call->pool) ||
            lifted(poolc_pool_definition(game.pools[game.call->pool]).max_count) ==
                POOLC_UNLIMITED);
    game.allocations++;
    if (game.call && game.failing_allocation > 0 && --game.failing_allocation == 0) {
        game.call->allocation_failed = true;
        game.failed_allocations++;
        return NULL;
    }
    header *block = malloc(sizeof *block + size);
    REQUIRE(block);
    *block = (header){.earlier = arena, .size = size};
    arena = game.has_arena ? block : NULL;
    game.held_bytes += game.has_arena ? 0 : size;
    // Other bytes in each play, so that a snapshot that held any would differ.
    return memset(block + 1, game.watched || game.rolls_back ? 0xA5 : 0x3C, size);
}

// AddressSanitizer reports the write if any of the block is still poisoned.
static void deallocate(void *user, void *memory, size_t size) {
    (void)user;
    header *block = (header *)memory - 1;
    REQUIRE(block->size == size);
    game.held_bytes -= size;
    void *(*volatile overwrite)(void *, int, size_t) = memset;
    overwrite(memory, 0xDD, size);
    free(block);
}

// ---- The manager ----

void load_manager(uint32_t seed, bool recorded) {
    poolc_options options = {.resolver.resolve = resolve,
                             .allocator = {allocate, game.has_arena ? NULL : deallocate, NULL},
                             .log.write = ignore_log,
                             .trace.write = recorded ? keep_trace : NULL,
                             .flags = (game.defers ? POOLC_DEFER_PREWARM : 0) |
                                      (game.lifts ? POOLC_LIFT_LIMITS : 0),
                             .handle_seed = seed};
    size_t size = 0;
    unsigned char *blob = compile_file(&game.file, &size);
    call made = {.kind = RELOAD, .file = &game.file};
    bool was_quiet = game.is_quiet;
    game.is_quiet = true;
    begin_call(&made);
    game.manager = poolc_load(blob, size, &options, NULL);
    REQUIRE(game.manager);
    find_pools(&game.file);
    end_call(&made);
    game.is_quiet = was_quiet;
    game.has_reloaded = false;
    free(blob);
}

void unload_manager(void) {
    call made = {.kind = UNLOAD};
    begin_call(&made);
    poolc_unload(game.manager);
    game.manager = NULL;
    memset(game.pools, 0, sizeof game.pools);
    end_call(&made);
    REQUIRE(game.held_bytes == 0 && game.resources == 0);
    check_trace();
    for (header *earlier; arena; arena = earlier) {
        earlier = arena->earlier;
        free(arena);
    }
}
