// The trace says when each life ended, and which calls a hook made. Those calls are replayed inside
// the same hook, because a running hook keeps its place and can make an acquire POOLC_BUSY. If the
// replay has lost that life, they are made without the hook, so the demand stays as recorded.
#include "tune/replay.h"

#include "emit/blob_writer.h"
#include "pool/replay.h"
#include "tune/recorded_lives.h"

#include <math.h>

enum {
    DEEPEST_HOOKS = 1024, // The calls of deeper ones are made without recursion.
    MOST_SPARED = 1024
};

typedef struct {
    subject *pool;
    trace_kind kind;
} recorded_hook;

typedef struct {
    subject *pool;
    poolc_handle handle;
} victim;

// The replay of one recording.
typedef struct {
    replay_setup *setup;
    trace_reader *reader;
    poolc_manager *manager;
    UT_array pools;   // A subject * for each of the recording's pool numbers.
    UT_array hooks;   // A recorded_hook for each one that is running in the recording.
    UT_array victims; // Those that the recording has evicted, and the replay has yet to end.
    life_table lives;
    subject *acquirer;                             // The pool of the innermost call that may evict.
    poolc_handle ending;                           // The life that the present record ends.
    struct poolc_impl_emplace spared[MOST_SPARED]; // The lives that the game was using.
    size_t spared_count;
    bool ending_expires;
    bool advancing;
    uint64_t frame_start; // The number of the latest advance record, among all records.
} player;

static bool play_next(player *p);

static size_t hook_depth(const player *p) {
    return utarray_len(&p->hooks);
}

static bool bad_record(player *p) {
    return trace_damaged(p->reader, "a record is out of place, or has a number out of range");
}

// ---- Hooks ----

// Plays the calls that the hook of the latest record made, if it made any.
static void play_hook(player *p) {
    size_t outer = hook_depth(p);
    bool playing = outer < DEEPEST_HOOKS && trace_next_is(p->reader, TRACE_LIFE_HOOK);
    while (playing) {
        playing = play_next(p) && hook_depth(p) > outer;
    }
}

// What a hook needs: a prefab's `user`.
typedef struct {
    player *player;
    subject *pool;
} hook_context;

static void on_acquire(const poolc_event *event) {
    const hook_context *context = event->user;
    player *p = context->player;
    replayed_life *begun = event->instance;
    recorded_life *life = event->arg;
    count_birth(p->setup, context->pool, begun);
    begun->in_on_acquire = true;
    count_place(p->setup, context->pool, 1);
    if (life) {
        life->handle = event->handle;
        play_hook(p);
    }
    // A life that its own on_acquire ends keeps its place until now.
    if (!begun->in_on_acquire) {
        count_place(p->setup, context->pool, -1);
    }
    begun->in_on_acquire = false;
}

static void on_release(const poolc_event *event) {
    const hook_context *context = event->user;
    player *p = context->player;
    subject *pool = context->pool;
    replayed_life *ended = event->instance;
    bool is_recorded = event->handle == p->ending;
    bool expired = event->reason == POOLC_EXPIRED || (is_recorded && p->ending_expires);
    if (expired || event->reason == POOLC_EVICTED) {
        double age = seconds_of(distance_between(ended->born, p->setup->at));
        add_age(pool, age);
        add_age(pool->cap, age);
    }
    if (event->reason == POOLC_EVICTED && (pool != p->acquirer || has_own_room(pool))) {
        blame_cap(pool);
    }
    pool->demand.ends += expired && p->setup->finds_demand;
    if (expired) {
        (pool->cap ? pool->cap : pool)->expired_in = p->frame_start;
    }
    count_death(p->setup, pool, ended);
    if (is_recorded) {
        play_hook(p);
    }
    if (!ended->in_on_acquire) {
        count_place(p->setup, pool, -1);
    }
    ended->in_on_acquire = false;
}

// Notes which pool's hook, if any, made the present call on `pool`.
static void note_caller(const player *p, subject *pool) {
    if (hook_depth(p) > 0 && p->setup->finds_demand) {
        recorded_hook caller = ITEMS(recorded_hook, &p->hooks)[hook_depth(p) - 1];
        name_map_add(&caller.pool->used_pools, pool->name)->value = pool;
        pool->doubts |= caller.kind == TRACE_SLOT_HOOK ? DOUBT_SLOT_HOOKS : 0;
        pool->doubts |= hook_depth(p) > DEEPEST_HOOKS ? DOUBT_NESTING : 0;
    }
}

// ---- Lives ----

// With `life`, the calls that on_acquire made follow in the trace.
static poolc_handle acquire(player *p, subject *pool, int priority, recorded_life *life) {
    if (!pool->real) {
        return 0;
    }
    subject *outer = p->acquirer;
    p->acquirer = pool;
    poolc_acquired got = poolc_acquire_with(pool->real, priority, life);
    p->acquirer = outer;
    if (got.result == POOLC_NO_MEMORY) {
        out_of_memory();
    }
    if ((got.result == POOLC_FULL || got.result == POOLC_BUSY) && has_own_room(pool)) {
        blame_cap(pool);
    }
    return got.handle;
}

static void end_lost_life(const player *p, subject *pool, poolc_handle handle) {
    pool->doubts |= DOUBT_LOST;
    poolc_release(p->manager, pool->keeps_lost_lives ? 0 : handle);
}

static bool play_acquire(player *p, subject *pool, const trace_record *record) {
    pool->demand.acquires += p->setup->finds_demand;
    pool->doubts |= pool->has_other_lifetime ? DOUBT_LIFETIME : 0;
    pool->had_other_lifetime |= pool->has_other_lifetime;
    if (record->kind == TRACE_BUSY) {
        pool->demand.busy += p->setup->finds_demand;
        return true;
    }
    if (record->kind == TRACE_REFUSE) {
        end_lost_life(p, pool, acquire(p, pool, record->priority, NULL));
        return true;
    }
    if (record->b == 0 || record->b > UINT32_MAX) {
        return bad_record(p);
    }
    recorded_life *life = add_recorded(&p->lives, (uint32_t)record->b);
    life->pool = pool;
    life->wanted = pool->had_instances = true;
    life->has_no_time = false;
    life->handle = acquire(p, pool, record->priority, life);
    return true;
}

// The acquire that victims made room for comes first, so that the replay chooses its own.
static void play_victims(player *p, recorded_life *first) {
    size_t outer = utarray_len(&p->victims);
    for (recorded_life *life = first; life;) {
        life->wanted = false;
        array_add(&p->victims, &(victim){life->pool, life->handle});
        play_hook(p);
        trace_record next;
        bool has_next = trace_next_is(p->reader, TRACE_VICTIM) && trace_next(p->reader, &next);
        life = has_next ? find_recorded(&p->lives, (uint32_t)next.a) : NULL;
    }
    while ((trace_next_is(p->reader, TRACE_FULL) || trace_next_is(p->reader, TRACE_SPARE_NONE) ||
            trace_next_is(p->reader, TRACE_SPARE)) &&
           play_next(p)) {
    }
    if (trace_next_is(p->reader, TRACE_ACQUIRE)) {
        play_next(p);
    }
    while (utarray_len(&p->victims) > outer) {
        victim lost = ITEMS(victim, &p->victims)[utarray_len(&p->victims) - 1];
        utarray_pop_back(&p->victims);
        end_lost_life(p, lost.pool, lost.handle);
    }
}

// The game evicted in order to make room, so the replay does it only when there is none.
static void play_evict(player *p, subject *pool, poolc_handle handle) {
    pool->doubts |= DOUBT_GAME_EVICTS;
    if (poolc_is_full(pool->real)) {
        subject *outer = p->acquirer;
        p->acquirer = pool;
        poolc_evict(p->manager, handle);
        p->acquirer = outer;
    } else if (!pool->keeps_lost_lives) {
        poolc_release(p->manager, handle);
    }
}

static void play_end(player *p, recorded_life *life, trace_kind kind) {
    subject *pool = life->pool;
    life->wanted = false;
    pool->in_trace.game_evicted |= kind == TRACE_EVICT || kind == TRACE_EVICT_WITH_ROOM;
    kind = kind == TRACE_EVICT_WITH_ROOM ? TRACE_RELEASE : kind;
    bool expires_later = kind == TRACE_EXPIRE && pool->had_other_lifetime && !life->has_no_time &&
                         poolc_time_left(p->manager, life->handle) > 0;
    pool->ended_by_game |= kind == TRACE_RELEASE;
    pool->demand.ends += kind == TRACE_RELEASE && p->setup->finds_demand;
    p->ending = life->handle;
    p->ending_expires = kind == TRACE_EXPIRE;
    if (kind == TRACE_EVICT) {
        play_evict(p, pool, life->handle);
    } else if (!expires_later) {
        poolc_release(p->manager, life->handle);
    }
    p->ending = 0;
}

static void play_spare(player *p, const recorded_life *life) {
    if (p->spared_count == MOST_SPARED) {
        life->pool->doubts |= DOUBT_NESTING;
        return;
    }
    struct poolc_impl_emplace *added = &p->spared[p->spared_count++];
    *added = (struct poolc_impl_emplace){
        .guard = {.next = added > p->spared ? &added[-1].guard : NULL, .handle = life->handle}};
    poolc_spare(p->manager, added);
}

// NULL unless this replay finds the demand, and has that life.
static replayed_life *measured(const player *p, const recorded_life *life) {
    return p->setup->finds_demand ? poolc_get(p->manager, life->handle) : NULL;
}

static void play_on_life(player *p, const trace_record *record) {
    recorded_life *life = find_recorded(&p->lives, (uint32_t)record->a);
    if (!life) {
        return;
    }
    if (record->kind == TRACE_SPARE) {
        play_spare(p, life);
        return;
    }
    if (record->kind == TRACE_LABEL) {
        replayed_life *labelled = measured(p, life);
        if (labelled) {
            labels_set(&life->pool->labels, &labelled->label, record->text);
        }
        return;
    }
    note_caller(p, life->pool);
    switch (record->kind) {
    case TRACE_VICTIM:
        play_victims(p, life);
        break;
    case TRACE_TOUCH:
        poolc_touch(p->manager, life->handle);
        break;
    case TRACE_PIN:
    case TRACE_UNPIN:
        poolc_pin(p->manager, life->handle, record->kind == TRACE_PIN);
        break;
    case TRACE_DEADLINE:
        life->pool->ended_by_game = true;
        poolc_release_after(p->manager, life->handle, (double)record->b / 1e9);
        break;
    case TRACE_NO_DEADLINE: {
        poolc_release_after(p->manager, life->handle, INFINITY);
        replayed_life *untimed = measured(p, life);
        if (untimed) {
            untimed->had_deadline = false;
        }
        break;
    }
    default:
        play_end(p, life, record->kind);
    }
}

// ---- Pools ----

static subject *pool_numbered(const player *p, uint64_t number) {
    return number < utarray_len(&p->pools) ? ITEMS(subject *, &p->pools)[number] : NULL;
}

static bool play_declaration(player *p, const trace_record *record) {
    replay_setup *setup = p->setup;
    subject *pool = name_map_get(&setup->pools, record->text);
    if (!pool) {
        pool = arena_allocate(&setup->memory, sizeof *pool);
        pool->name = arena_copy(&setup->memory, record->text, strlen(record->text));
        name_map_add(&setup->pools, pool->name)->value = pool;
    }
    pool->declared = true;
    pool->has_other_lifetime = pool->definition && pool->definition->lifetime_ns != record->b;
    if (record->a == utarray_len(&p->pools)) {
        array_add(&p->pools, &pool);
    }
    return pool_numbered(p, record->a) == pool || bad_record(p);
}

// The trace has ended the lives that it knows by now. Those that it lost are left.
static void end_clear(subject *pool) {
    if (pool->clears > 0) {
        pool->clears--;
        poolc_clear(pool->real);
        poolc_end_clear(pool->real);
    }
}

static void begin_clear(const player *p, subject *pool, bool by_game) {
    count_never_ended(p->setup, pool);
    pool->demand.ends += by_game ? pool->live : 0;
    if (pool->real) {
        pool->clears++;
        poolc_begin_clear(pool->real);
    }
}

static bool play_on_pool(player *p, const trace_record *record) {
    subject *pool = pool_numbered(p, record->a);
    if (!pool) {
        return bad_record(p);
    }
    switch (record->kind) {
    case TRACE_MAX_COUNT:
        if (pool->in_trace.max_count != record->b) {
            pool->had_several_limits |= pool->has_max_count;
            compare_peak_with_limit(pool);
        }
        pool->has_max_count = true;
        pool->in_trace.max_count = record->b;
        return true;
    case TRACE_FULL:
        if (!pool->expect_full && !(record->b == FULL_CAP && pool->cap && pool->cap->expect_full)) {
            pool->doubts |= DOUBT_FULL;
        }
        return true;
    case TRACE_FLAGS:
        if (pool->real) {
            poolc_keep_flags(pool->real, (uint32_t)record->b);
        }
        return true;
    case TRACE_BYTES:
        pool->has_bytes = true;
        pool->layout.size = larger(pool->layout.size, record->b);
        return true;
    case TRACE_STRIDE:
        pool->layout.stride = larger(pool->layout.stride, record->b);
        return true;
    case TRACE_ALIGN:
        pool->layout.align = larger(pool->layout.align, record->b);
        return true;
    case TRACE_LIFE_HOOK:
    case TRACE_SLOT_HOOK:
        array_add(&p->hooks, &(recorded_hook){pool, record->kind});
        return true;
    case TRACE_END_OF_CLEAR:
        end_clear(pool);
        return true;
    default:
        break;
    }
    note_caller(p, pool);
    if (record->may_be_in_hook && p->setup->finds_demand && p->frame_start > 0 &&
        (pool->cap ? pool->cap : pool)->expired_in == p->frame_start) {
        pool->doubts |= DOUBT_VERSION_1;
    }
    if (record->kind == TRACE_CLEAR || record->kind == TRACE_RETIRE) {
        begin_clear(p, pool, record->kind == TRACE_CLEAR);
        return true;
    }
    return play_acquire(p, pool, record);
}

// ---- Restores ----

static bool read_restored_lives(player *p) {
    for (trace_record lives = {0};
         trace_next_is(p->reader, TRACE_LIVES) && trace_next(p->reader, &lives);) {
        subject *pool = pool_numbered(p, lives.a);
        uint64_t range = lives.b >> TRACE_IDS_A_RECORD;
        if (!pool || range > UINT32_MAX / TRACE_IDS_A_RECORD) {
            return bad_record(p);
        }
        for (uint32_t bit = 0; bit < TRACE_IDS_A_RECORD; bit++) {
            if (lives.b >> bit & 1) {
                recorded_life *life =
                    add_recorded(&p->lives, (uint32_t)range * TRACE_IDS_A_RECORD + bit);
                life->pool = life->pool ? life->pool : pool;
                life->restored_pool = pool;
            }
        }
    }
    return true;
}

static void keep_after_restore(const player *p, recorded_life *life) {
    replayed_life *kept = measured(p, life);
    if (kept) {
        count_restored(life->pool, kept, life->handle);
    }
    life->wanted = life->has_no_time = true;
    poolc_release_after(p->manager, life->handle, INFINITY);
}

// Ends the lives that the restore undid, and then begins those that it brought back. A life that is
// on both sides is left as it is, so that one which the replay has lost is not lost again.
static bool play_restore(player *p) {
    p->setup->restored = true;
    bool valid = read_restored_lives(p);
    recorded_life *life = NULL;
    recorded_life *next = NULL;
    HASH_ITER(hh, p->lives.all, life, next) {
        life->wanted &= life->restored_pool == life->pool;
        if (life->wanted) {
            keep_after_restore(p, life);
        } else {
            poolc_release(p->manager, life->handle);
        }
        if (!life->restored_pool) {
            remove_recorded(&p->lives, life);
        }
    }
    HASH_ITER(hh, p->lives.all, life, next) {
        life->pool = life->restored_pool;
        life->restored_pool = NULL;
        life->pool->had_instances = true;
        life->pool->demand.acquires += !life->wanted && p->setup->finds_demand;
        if (!life->wanted) {
            life->handle = acquire(p, life->pool, 0, NULL);
            keep_after_restore(p, life);
        }
    }
    return valid;
}

// ---- Time ----

// This expires what the trace does not: lives that it lost, or that have another lifetime now.
static void finish_advance(player *p) {
    if (p->advancing) {
        p->advancing = false;
        poolc_finish_advance(p->manager);
    }
}

static bool play_advance(player *p, uint64_t step) {
    p->setup->at.nanoseconds += smaller(step, UINT64_MAX - p->setup->at.nanoseconds);
    p->frame_start = p->setup->at.records;
    p->advancing = poolc_begin_advance(p->manager, step);
    return p->advancing || bad_record(p);
}

// ---- A recording ----

// False at the end of the recording, or after a fault.
static bool play_next(player *p) {
    trace_record record;
    if (!trace_next(p->reader, &record)) {
        return false;
    }
    if (++p->setup->at.records % 65536 == 0 && p->setup->progress) {
        p->setup->progress(p->setup->user, p->reader->offset);
    }
    if (p->advancing && hook_depth(p) == 0 && !record.may_precede_timers) {
        finish_advance(p);
    }
    switch (record.kind) {
    case TRACE_RELOAD:
        return true;
    case TRACE_PREFAB_BYTES:
        p->setup->prefab_bytes = larger(p->setup->prefab_bytes, record.a);
        return true;
    case TRACE_POOL:
        return play_declaration(p, &record);
    case TRACE_ADVANCE:
        return hook_depth(p) == 0 ? play_advance(p, record.a) : bad_record(p);
    case TRACE_RESTORE:
        return hook_depth(p) == 0 ? play_restore(p) : bad_record(p);
    case TRACE_LIVES:
        return bad_record(p);
    case TRACE_RETURN:
        if (hook_depth(p) == 0) {
            return bad_record(p);
        }
        utarray_pop_back(&p->hooks);
        return true;
    case TRACE_SPARE_NONE:
        p->spared_count = 0;
        poolc_spare(p->manager, NULL);
        return true;
    case TRACE_SPARE:
    case TRACE_LABEL:
    case TRACE_RELEASE:
    case TRACE_VICTIM:
    case TRACE_EXPIRE:
    case TRACE_CLEARED:
    case TRACE_EVICT:
    case TRACE_EVICT_WITH_ROOM:
    case TRACE_PIN:
    case TRACE_UNPIN:
    case TRACE_TOUCH:
    case TRACE_DEADLINE:
    case TRACE_NO_DEADLINE:
        play_on_life(p, &record);
        return true;
    default:
        return play_on_pool(p, &record);
    }
}

// ---- The manager ----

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
                              .group_count = pool->cap && pool->cap->trial,
                              .lifetime_ns = pool->definition->lifetime_ns,
                              .max_count = limit_of(pool),
                              .eviction = pool->definition->eviction,
                              .priority = pool->definition->priority};
}

// A pool without hooks replays much faster.
static poolc_prefab prefab_for(hook_context *context) {
    const subject *pool = context->pool;
    bool needs_hooks = context->player->setup->finds_demand || pool->wants_ages ||
                       name_map_count(&pool->used_pools) > 0 || (pool->cap && pool->cap->trial);
    return needs_hooks ? (poolc_prefab){.id = pool->name,
                                        POOLC_TYPE(replayed_life),
                                        .on_acquire = on_acquire,
                                        .on_release = on_release,
                                        .user = context,
                                        .flags = POOLC_KEEP_BYTES}
                       : (poolc_prefab){.id = pool->name};
}

static void load_manager(player *p, arena *memory) {
    const replay_setup *setup = p->setup;
    poolc_definition *pools = arena_allocate(memory, setup->pool_count * sizeof *pools);
    poolc_prefab *prefabs = arena_allocate(memory, setup->pool_count * sizeof *prefabs);
    hook_context *contexts = arena_allocate(memory, setup->pool_count * sizeof *contexts);
    blob_group *caps = arena_allocate(memory, setup->count * sizeof *caps);
    size_t pool_count = 0;
    size_t cap_count = 0;
    for (size_t i = 0; i < setup->count; i++) {
        subject *each = &setup->subjects[i];
        each->expired_in = each->clears = 0;
        each->had_other_lifetime = each->has_max_count = false;
        if (each->trial && each->definition) {
            contexts[pool_count] = (hook_context){p, each};
            prefabs[pool_count] = prefab_for(&contexts[pool_count]);
            pools[pool_count++] = definition_for(each);
        } else if (each->trial) {
            caps[cap_count++] = (blob_group){.name = each->name, .max_count = limit_of(each)};
        }
    }
    size_t size = 0;
    unsigned char *blob = allocated(blob_write(pools, pool_count, caps, cap_count, &size));
    poolc_options options = {
        .prefabs = prefabs, .prefab_count = pool_count, .log.write = ignore_log};
    p->manager = allocated(poolc_load(blob, size, &options, NULL));
    free(blob);
    for (size_t i = 0; i < pool_count; i++) {
        contexts[i].pool->real = poolc_pool_at(p->manager, NULL, i);
    }
}

static void unload_manager(player *p) {
    for (size_t i = 0; i < p->setup->pool_count; i++) {
        subject *pool = &p->setup->subjects[i];
        if (pool->real) {
            count_never_ended(p->setup, pool);
            poolc_stats stats = poolc_pool_stats(pool->real);
            pool->trial->evicted += stats.evicted;
            pool->trial->refused += stats.refused;
            pool->trial->lost =
                pool->trial->evicted + pool->trial->refused - pool->trial->lost_to_cap;
        }
        pool->real = NULL;
    }
    poolc_unload(p->manager);
}

// A game that unloads a manager and then loads another has cleared its pools, as between levels.
// The last unload of a file is only where play stopped.
static void count_unload_as_clear(replay_setup *setup) {
    for (size_t i = 0; i < setup->pool_count; i++) {
        setup->subjects[i].demand.ends += setup->subjects[i].live;
    }
}

void replay(replay_setup *setup, trace_reader *reader) {
    trace_position start = setup->at;
    for (bool has_recording = trace_next_recording(reader); has_recording;) {
        player p = {.setup = setup,
                    .reader = reader,
                    .pools = ARRAY_OF(subject *),
                    .hooks = ARRAY_OF(recorded_hook),
                    .victims = ARRAY_OF(victim)};
        arena memory = {0};
        setup->has_version_1 |= reader->version == 1;
        load_manager(&p, &memory);
        while (play_next(&p)) {
        }
        finish_advance(&p);
        bool was_unloaded = !reader->chunk_is_cut;
        has_recording = trace_next_recording(reader);
        if (was_unloaded && has_recording) {
            count_unload_as_clear(setup);
        }
        unload_manager(&p);
        free_recorded(&p.lives);
        utarray_done(&p.pools);
        utarray_done(&p.hooks);
        utarray_done(&p.victims);
        arena_free(&memory);
    }
    finish_trace(setup, start);
    setup->was_cut |= reader->was_cut;
}
