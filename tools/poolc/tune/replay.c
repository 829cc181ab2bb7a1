// The trace says when each life ended, and which calls a hook made. Those calls are replayed inside
// the same hook, because a running hook keeps its place and can make an acquire POOLC_BUSY. If the
// replay has lost that life, they are made without the hook, so the demand stays as recorded.
#include "pool/life.h"
#include "tune/measure.h"

#include <assert.h>
#include <math.h>

enum {
    DEEPEST_HOOKS = 1024, // The calls of deeper ones are made without recursion.
    MOST_SPARED = 1024,
    RECENT_LIVES = 8192
};

// The latest life that the recording had with an id. Ids are reused, so these follow the peak.
typedef struct {
    uint32_t id;
    bool wanted;      // It is live in the recording.
    bool has_no_time; // It was live at a restore, so only an expire record says when it is due.
    subject *pool;
    poolc_handle handle;    // In the replay.
    subject *restored_pool; // While a restore is read: the pool that has a life with this id.
    UT_hash_handle hh;
} recorded_life;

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
    sizing *work;
    trace_reader *reader;
    poolc_manager *manager;
    UT_array pools;   // A subject * for each of the recording's pool numbers.
    UT_array hooks;   // A recorded_hook for each one that is running in the recording.
    UT_array victims; // Those that the recording has evicted, and the replay has yet to end.
    recorded_life *lives;
    recorded_life *recent[RECENT_LIVES]; // By the low bits of the id. It saves most lookups.
    subject *acquirer;                   // The pool of the innermost call that may evict.
    poolc_handle ending;                 // The life that the present record ends.
    struct poolc_impl_emplace spared[MOST_SPARED]; // The lives that the game was using.
    size_t spared_count;
    bool ending_expires;
    bool advancing;
} player;

static bool play_next(player *p);

static size_t hook_depth(const player *p) {
    return utarray_len(&p->hooks);
}

static bool bad_record(player *p) {
    return trace_damaged(p->reader, "a record is out of place, or has a number out of range");
}

static recorded_life *find_recorded(player *p, uint32_t id) {
    recorded_life **recent = &p->recent[id % RECENT_LIVES];
    if (!*recent || (*recent)->id != id) {
        HASH_FIND_BYHASHVALUE(hh, p->lives, &id, sizeof id, (unsigned)mix_bits(id), *recent);
    }
    return *recent;
}

static recorded_life *find_or_add_life(player *p, uint32_t id) {
    recorded_life *life = find_recorded(p, id);
    if (!life) {
        life = resize_memory(NULL, sizeof *life);
        *life = (recorded_life){.id = id};
        HASH_ADD_BYHASHVALUE(hh, p->lives, id, sizeof id, (unsigned)mix_bits(id), life);
    }
    return life;
}

static void forget_life(player *p, recorded_life *life) {
    p->recent[life->id % RECENT_LIVES] = NULL;
    assert(life != p->lives || !life->hh.prev); // The analyzer cannot see this.
    HASH_DEL(p->lives, life);
    free_memory(life);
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

static void on_acquire(const poolc_event *event) {
    player *p = event->user;
    recorded_life *life = event->arg;
    count_birth(p->work, p->acquirer, event->instance);
    if (life) {
        life->handle = event->handle;
        play_hook(p);
    }
    count_return(p->work, event->instance);
}

static void on_release(const poolc_event *event) {
    player *p = event->user;
    replayed_life *ended = event->instance;
    bool is_recorded = event->handle == p->ending;
    poolc_reason reason = is_recorded && p->ending_expires ? POOLC_EXPIRED : event->reason;
    if (reason == POOLC_EVICTED) {
        count_loss(ended->pool, p->acquirer);
    } else if (reason == POOLC_EXPIRED && p->reader->version == 1 && p->work->finds_demand) {
        ended->pool->doubts |= DOUBT_VERSION_1;
    }
    count_death(p->work, ended, reason);
    if (is_recorded) {
        play_hook(p);
    }
    count_return(p->work, ended);
}

// Notes which pool's hook, if any, made the present call on `pool`.
static void note_caller(const player *p, subject *pool) {
    if (hook_depth(p) > 0 && p->work->finds_demand) {
        recorded_hook caller = ITEMS(recorded_hook, &p->hooks)[hook_depth(p) - 1];
        name_map_add(&caller.pool->used_pools, pool->name)->value = pool;
        pool->doubts |= caller.kind == TRACE_SLOT_HOOK ? DOUBT_SLOT_HOOKS : 0;
        pool->doubts |= hook_depth(p) > DEEPEST_HOOKS ? DOUBT_NESTING : 0;
    }
}

// ---- Lives ----

// With `life`, the calls that on_acquire made follow in the trace.
static poolc_handle acquire_in(player *p, subject *pool, int priority, recorded_life *life) {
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
    if (got.result == POOLC_FULL || got.result == POOLC_BUSY) {
        count_loss(pool, pool);
    }
    return got.handle;
}

static void end_lost_life(const player *p, subject *pool, poolc_handle handle) {
    pool->doubts |= DOUBT_LOST;
    poolc_release(p->manager, pool->keeps_lost_lives ? 0 : handle);
}

static bool play_acquire(player *p, subject *pool, const trace_record *record) {
    pool->demand.acquires += p->work->finds_demand;
    pool->doubts |= pool->in_recording.has_other_lifetime ? DOUBT_LIFETIME : 0;
    pool->in_recording.had_other_lifetime |= pool->in_recording.has_other_lifetime;
    if (record->kind == TRACE_BUSY) {
        pool->demand.busy += p->work->finds_demand;
        return true;
    }
    if (record->kind == TRACE_REFUSE) {
        end_lost_life(p, pool, acquire_in(p, pool, record->priority, NULL));
        return true;
    }
    if (record->b == 0 || record->b > UINT32_MAX) {
        return bad_record(p);
    }
    recorded_life *life = find_or_add_life(p, (uint32_t)record->b);
    life->pool = pool;
    life->wanted = pool->had_instances = true;
    life->has_no_time = false;
    life->handle = acquire_in(p, pool, record->priority, life);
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
        life = has_next ? find_recorded(p, (uint32_t)next.a) : NULL;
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
    bool expires_later = kind == TRACE_EXPIRE && pool->in_recording.had_other_lifetime &&
                         !life->has_no_time && poolc_time_left(p->manager, life->handle) > 0;
    pool->ended_by_game |= kind == TRACE_RELEASE;
    pool->demand.ends += kind == TRACE_RELEASE && p->work->finds_demand;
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
    p->manager->core.guards[POOLC_IMPL_EMPLACES] = &added->guard;
}

// NULL unless this replay finds the demand, and has that life.
static replayed_life *measured(const player *p, const recorded_life *life) {
    return p->work->finds_demand ? poolc_get(p->manager, life->handle) : NULL;
}

static void play_on_life(player *p, recorded_life *life, const trace_record *record) {
    if (record->kind != TRACE_SPARE && record->kind != TRACE_LABEL) {
        note_caller(p, life->pool);
    }
    replayed_life *instance = NULL;
    switch (record->kind) {
    case TRACE_SPARE:
        play_spare(p, life);
        break;
    case TRACE_LABEL:
        if ((instance = measured(p, life))) {
            labels_set(&life->pool->labels, &instance->label, record->text);
        }
        break;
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
    case TRACE_NO_DEADLINE:
        poolc_release_after(p->manager, life->handle, INFINITY);
        if ((instance = measured(p, life))) {
            instance->had_deadline = false;
        }
        break;
    default:
        play_end(p, life, record->kind);
    }
}

// ---- Pools ----

static subject *pool_numbered(const player *p, uint64_t number) {
    return number < utarray_len(&p->pools) ? ITEMS(subject *, &p->pools)[number] : NULL;
}

static bool play_declaration(player *p, const trace_record *record) {
    sizing *work = p->work;
    subject *pool = name_map_get(&work->pools_by_name, record->text);
    if (!pool) {
        pool = new_memory(sizeof *pool);
        pool->name = copy_of(record->text, strlen(record->text));
        name_map_add(&work->pools_by_name, pool->name)->value = pool;
    }
    pool->declared = true;
    pool->in_recording.has_other_lifetime =
        pool->definition && pool->definition->lifetime_ns != record->b;
    if (record->a == utarray_len(&p->pools)) {
        array_add(&p->pools, &pool);
    }
    return pool_numbered(p, record->a) == pool || bad_record(p);
}

// The trace has ended the lives that it knows by now. Those that it lost are left.
static void end_clear(subject *pool) {
    if (pool->in_recording.clears > 0) {
        pool->in_recording.clears--;
        poolc_clear(pool->real);
        poolc_end_clear(pool->real);
    }
}

static void begin_clear(const player *p, subject *pool, bool by_game) {
    count_never_ended(p->work, pool);
    pool->demand.ends += by_game ? pool->live : 0;
    if (pool->real) {
        pool->in_recording.clears++;
        poolc_begin_clear(pool->real);
    }
}

static bool play_on_pool(player *p, subject *pool, const trace_record *record) {
    switch (record->kind) {
    case TRACE_ACQUIRE:
    case TRACE_REFUSE:
    case TRACE_BUSY:
        note_caller(p, pool);
        return play_acquire(p, pool, record);
    case TRACE_CLEAR:
    case TRACE_RETIRE:
        note_caller(p, pool);
        begin_clear(p, pool, record->kind == TRACE_CLEAR);
        break;
    case TRACE_END_OF_CLEAR:
        end_clear(pool);
        break;
    case TRACE_LIFE_HOOK:
    case TRACE_SLOT_HOOK:
        array_add(&p->hooks, &(recorded_hook){pool, record->kind});
        break;
    case TRACE_FLAGS:
        if (pool->real) {
            keep_flags(pool->real, (uint32_t)record->b);
        }
        break;
    default:
        note_description(pool, record);
    }
    return true;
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
                    find_or_add_life(p, (uint32_t)range * TRACE_IDS_A_RECORD + bit);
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
        count_restored(kept, life->handle);
    }
    life->wanted = life->has_no_time = true;
    poolc_release_after(p->manager, life->handle, INFINITY);
}

// Ends the lives that the restore undid, and then begins those that it brought back. A life that is
// on both sides is left as it is, so that one which the replay has lost is not lost again.
static bool play_restore(player *p) {
    p->work->restored = true;
    bool valid = read_restored_lives(p);
    recorded_life *life = NULL;
    recorded_life *next = NULL;
    HASH_ITER(hh, p->lives, life, next) {
        life->wanted &= life->restored_pool == life->pool;
        if (life->wanted) {
            keep_after_restore(p, life);
        } else {
            poolc_release(p->manager, life->handle);
        }
        if (!life->restored_pool) {
            forget_life(p, life);
        }
    }
    HASH_ITER(hh, p->lives, life, next) {
        life->pool = life->restored_pool;
        life->restored_pool = NULL;
        life->pool->had_instances = true;
        life->pool->demand.acquires += !life->wanted && p->work->finds_demand;
        if (!life->wanted) {
            life->handle = acquire_in(p, life->pool, 0, NULL);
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
    p->work->at.nanoseconds += min_of(step, UINT64_MAX - p->work->at.nanoseconds);
    p->advancing = poolc_begin_advance(p->manager, step);
    return p->advancing || bad_record(p);
}

// ---- A recording ----

// Its first number is a pool's, and not the id of a life.
static bool is_about_pool(trace_kind kind) {
    return (kind >= TRACE_REFUSE && kind <= TRACE_ACQUIRE) || kind == TRACE_MAX_COUNT ||
           kind == TRACE_BYTES || (kind >= TRACE_END_OF_CLEAR && kind <= TRACE_SLOT_HOOK) ||
           trace_family(kind) == TRACE_FLAGS;
}

// False at the end of the recording, or after a fault.
static bool play_next(player *p) {
    trace_record record;
    if (!trace_next(p->reader, &record)) {
        return false;
    }
    if (++p->work->at.records % 65536 == 0 && p->work->progress) {
        p->work->progress(p->work->user, p->reader->offset);
    }
    if (p->advancing && hook_depth(p) == 0 && !record.may_precede_timers) {
        finish_advance(p);
    }
    switch (record.kind) {
    case TRACE_RELOAD:
        return true;
    case TRACE_PREFAB_BYTES:
        p->work->prefab_bytes = max_of(p->work->prefab_bytes, record.a);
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
        p->manager->core.guards[POOLC_IMPL_EMPLACES] = NULL;
        return true;
    default:
        break;
    }
    if (is_about_pool(record.kind)) {
        subject *pool = pool_numbered(p, record.a);
        return pool ? play_on_pool(p, pool, &record) : bad_record(p);
    }
    recorded_life *life = find_recorded(p, (uint32_t)record.a);
    if (life) {
        play_on_life(p, life, &record);
    }
    return true;
}

void replay(sizing *work, trace_reader *reader) {
    for (bool has_recording = trace_next_recording(reader); has_recording;) {
        player p = {.work = work,
                    .reader = reader,
                    .pools = ARRAY_OF(subject *),
                    .hooks = ARRAY_OF(recorded_hook),
                    .victims = ARRAY_OF(victim)};
        work->has_version_1 |= reader->version == 1;
        p.manager = load_trials(
            work, (poolc_prefab){POOLC_TYPE(replayed_life), .on_acquire = on_acquire,
                                 .on_release = on_release, .user = &p, .flags = POOLC_KEEP_BYTES});
        while (play_next(&p)) {
        }
        finish_advance(&p);
        // A game that unloads a manager and then loads another has cleared its pools, as between
        // levels. The last unload of a file is only where play stopped.
        bool was_unloaded = !reader->chunk_is_cut;
        has_recording = trace_next_recording(reader);
        finish_recording(work, was_unloaded && has_recording);
        poolc_unload(p.manager);
        while (p.lives) {
            forget_life(&p, p.lives);
        }
        utarray_done(&p.pools);
        utarray_done(&p.hooks);
        utarray_done(&p.victims);
    }
    work->was_cut |= reader->was_cut;
}
