#include "model.h"

#include <limits.h>

struct model model;

// ---- Counting and finding ----

size_t count_instances(pool_model *pool) {
    size_t count = 0;
    EACH_INSTANCE (it, pool) {
        count += it->address != NULL;
    }
    return count;
}

size_t count_live(pool_model *pool) {
    size_t count = 0;
    EACH_INSTANCE (it, pool) {
        count += it->live;
    }
    return count;
}

size_t count_idle(pool_model *pool) {
    size_t count = 0;
    EACH_INSTANCE (it, pool) {
        count += is_idle(it);
    }
    return count - pool->reserved;
}

// An instance keeps its place while one of its hooks runs.
static size_t places_in_pool(pool_model *pool) {
    return count_instances(pool) - count_idle(pool);
}

static size_t sum_over_group(world *in, int group, size_t (*count)(pool_model *)) {
    size_t sum = 0;
    EACH_POOL_OF (pool, in) {
        sum += pool->cap == group ? count(pool) : 0;
    }
    return sum;
}

size_t live_in_group(world *in, int group) {
    return sum_over_group(in, group, count_live);
}

static size_t places_in_group(int group) {
    return sum_over_group(&model.now, group, places_in_pool);
}

static uint32_t cap_of(int group) {
    return group == NO_CAP || model.file.caps[group] == 0 ? POOLC_UNLIMITED
                                                          : lifted(model.file.caps[group]);
}

static bool is_group_full(int group) {
    return group != NO_CAP && places_in_group(group) >= cap_of(group);
}

bool is_full(pool_model *pool) {
    return pool->limit > 0 && (places_in_pool(pool) >= pool->limit || is_group_full(pool->cap));
}

bool gives_memory_back(const pool_model *pool) {
    return pool->limit == POOLC_UNLIMITED && pool->declared.settings.idle_timeout_ns > 0;
}

instance_model *live_instance(poolc_handle handle) {
    EACH_POOL (pool) {
        EACH_INSTANCE (it, pool) {
            if (it->live && it->handle == handle) {
                return it;
            }
        }
    }
    return NULL;
}

instance_model *instance_at_address(pool_model *pool, const void *address) {
    EACH_INSTANCE (it, pool) {
        if (it->address == address) {
            return it;
        }
    }
    return NULL;
}

// ---- Victims ----

// The pool's priority, and then the instance's own where the pool heeds it.
static int rank_of(const pool_model *pool, int priority) {
    const poolc_definition *settings = &pool->declared.settings;
    return (int)settings->priority * 100 +
           (settings->eviction == POOLC_EVICT_PRIORITY ? priority : 0);
}

// The least of some pools' instances by rank and then by age, unless that ranks above `highest`.
static instance_model *least_of(pool_model *first, pool_model *end, int group, int highest) {
    instance_model *least = NULL;
    for (pool_model *pool = first; pool < end; pool++) {
        bool offers = pool->cap == group && pool->declared.settings.eviction != POOLC_EVICT_NONE;
        EACH_INSTANCE (it, pool) {
            int rank = rank_of(pool, it->priority);
            if (offers && it->live && !it->pinned && !is_being_visited(it) && rank <= highest &&
                (!least || rank < highest || it->age < least->age)) {
                least = it;
                highest = rank;
            }
        }
    }
    return least;
}

instance_model *victim_in_pool(pool_model *pool, int priority) {
    return least_of(pool, pool + 1, pool->cap, rank_of(pool, priority));
}

static instance_model *victim_in_group(pool_model *pool, int priority) {
    return least_of(model.now.pools, model.now.pools + POOLS, pool->cap, rank_of(pool, priority));
}

instance_model *surplus_in_pool(pool_model *pool) {
    return count_live(pool) > pool->limit ? victim_in_pool(pool, POOLC_MAX_PRIORITY) : NULL;
}

instance_model *surplus_in_group(world *in, int group) {
    return live_in_group(in, group) > cap_of(group)
               ? least_of(in->pools, in->pools + POOLS, group, INT_MAX)
               : NULL;
}

// ---- Going above a limit ----

void count_life_above_limit(pool_model *pool, const progress *so_far) {
    bool is_above_own = !so_far->replaces && places_in_pool(pool) > pool->limit;
    bool is_above_cap = !so_far->evicted && places_in_group(pool->cap) > cap_of(pool->cap);
    model.above_limits += is_never_refusing(index_of(pool)) && (is_above_own || is_above_cap);
}

void note_drained(const instance_model *victim, progress *so_far) {
    so_far->drained_never_refusing = is_never_refusing(index_of(victim->pool));
    so_far->above_at_drain = model.above_limits;
}

static bool has_stopped_draining(const progress *so_far) {
    return so_far->drained_never_refusing && so_far->above_at_drain != model.above_limits;
}

static void next_stage(progress *so_far) {
    so_far->stage++;
    so_far->drained_never_refusing = false;
}

// ---- Deadlines ----

static bool expires_before(const instance_model *a, const instance_model *b) {
    poolc_key a_key = poolc_key_of(pool_names[index_of(a->pool)]);
    poolc_key b_key = poolc_key_of(pool_names[index_of(b->pool)]);
    return a->deadline != b->deadline ? a->deadline < b->deadline
           : a_key != b_key           ? a_key < b_key
                                      : a->deadline_set < b->deadline_set;
}

// A deadline that was set during this advance waits for the next.
instance_model *next_to_expire(void) {
    instance_model *next = NULL;
    EACH_POOL (pool) {
        EACH_INSTANCE (it, pool) {
            if (it->live && it->deadline <= model.now.now &&
                it->deadline_set <= model.advance_began && (!next || expires_before(it, next))) {
                next = it;
            }
        }
    }
    return next;
}

// ---- Reloads ----

static void redefine(pool_model *pool, const pool_file *file) {
    struct declared_pool next = file->pools[index_of(pool)];
    bool retires = next.settings.max_count == 0 || next.prefab != pool->declared.prefab;
    EACH_INSTANCE (it, pool) {
        it->retiring = retires && it->address;
        if (pool->declared.settings.idle_timeout_ns == 0) {
            it->idle_earliest = it->idle_latest = model.now.now;
        }
    }
    pool->retiring = retires && count_instances(pool) > 0;
    pool->declared = next;
    pool->limit = lifted(next.settings.max_count);
    pool->cap = NO_CAP;
    for (int group = 0; group < GROUPS; group++) {
        bool is_capped = file->caps[group] > 0 && file->caps[group] != POOLC_UNLIMITED;
        pool->cap = is_capped && (next.groups >> group & 1) ? group : pool->cap;
    }
}

static void take_file(const pool_file *file) {
    model.file = *file;
    unsigned capped = 0;
    EACH_POOL (pool) {
        redefine(pool, file);
        capped |= pool->cap == NO_CAP ? 0 : 1u << pool->cap;
    }
    for (int group = 0; group < GROUPS; group++) {
        uint64_t live = live_in_group(&model.now, group);
        uint64_t peak = capped >> group & 1 ? model.peaks[group] : 0;
        model.peaks[group] = live > peak ? live : peak;
    }
}

pool_model *pool_in_stage(int stage) {
    int nth = stage < CLEARING_REMOVED ? stage - CLEARING : stage - SHRINKING_POOL;
    return nth >= 0 && nth < POOLS ? &model.now.pools[(model.file.first + nth) % POOLS] : NULL;
}

static bool stage_has_work(int stage) {
    pool_model *pool = pool_in_stage(stage);
    if (stage < CLEARING_REMOVED) {
        return pool->declared.prefab && pool->retiring && count_instances(pool) > 0;
    }
    if (stage == CLEARING_REMOVED) {
        size_t left = 0;
        EACH_POOL (any) {
            left += any->declared.prefab ? 0 : count_instances(any);
        }
        return left > 0;
    }
    if (stage < SHRINKING_GROUP) {
        return (count_instances(pool) > pool->limit && count_idle(pool) > 0) ||
               surplus_in_pool(pool);
    }
    return stage == PREWARMING || surplus_in_group(&model.now, stage - SHRINKING_GROUP);
}

void continue_reload(const call *reload, progress *so_far) {
    if (!so_far->has_effect) {
        so_far->has_effect = true;
        take_file(reload->file);
    }
    for (; has_stopped_draining(so_far) || !stage_has_work(so_far->stage); next_stage(so_far)) {
        if (so_far->stage < CLEARING_REMOVED) {
            pool_in_stage(so_far->stage)->retiring = false;
        }
    }
}

// ---- Acquires ----

void plan_acquire(const call *acquire, progress *so_far) {
    pool_model *pool = &model.now.pools[acquire->pool];
    const call *outermost = acquire;
    while (outermost->outer) {
        outermost = outermost->outer;
    }
    if (pool->limit == 0 && count_instances(pool) == 0) {
        so_far->expected = pool->declared.prefab ? POOLC_DISABLED : POOLC_NOT_FOUND;
    } else if (pool->limit == 0 || pool->clears > 0 || pool->retiring ||
               outermost->kind == UNLOAD) {
        so_far->expected = POOLC_BUSY;
    }
    int stage = outermost->kind == RELOAD ? model.calls[0].stage : PREWARMING;
    const pool_model *shrinking = stage >= SHRINKING_POOL ? pool_in_stage(stage) : NULL;
    so_far->pool_is_busy = pool->acquires > 0 || pool == shrinking;
    so_far->group_is_busy = pool->cap != NO_CAP && stage == SHRINKING_GROUP + pool->cap;
    EACH_POOL (member) {
        so_far->group_is_busy |=
            member->cap == pool->cap &&
            (member->acquires > 0 || member->clears > 0 || member->retiring || member == shrinking);
    }
}

// Without a victim, it is busy if places that running hooks hold are what fills it.
static acquire_step evict_or_refuse(acquire_step step, bool is_busy, bool has_held_places) {
    if (step.victim && !is_busy) {
        return step;
    }
    return (acquire_step){REFUSE, NULL, step.victim || has_held_places ? POOLC_BUSY : POOLC_FULL};
}

static instance_model *next_to_drain(pool_model *pool, int priority, progress *so_far) {
    for (; so_far->stage < CHOOSING; next_stage(so_far)) {
        bool is_own = so_far->stage == DRAINING_POOL;
        bool drains = is_own ? !so_far->pool_is_busy && count_live(pool) > pool->limit
                             : !so_far->group_is_busy &&
                                   live_in_group(&model.now, pool->cap) > cap_of(pool->cap);
        instance_model *victim =
            is_own ? victim_in_pool(pool, priority) : victim_in_group(pool, priority);
        if (drains && victim && !has_stopped_draining(so_far)) {
            return victim;
        }
    }
    return NULL;
}

acquire_step next_acquire_step(const call *acquire, progress *so_far) {
    pool_model *pool = &model.now.pools[acquire->pool];
    int priority = acquire->priority;
    if (so_far->expected != POOLC_OK) {
        return (acquire_step){REFUSE, NULL, so_far->expected};
    }
    instance_model *victim = next_to_drain(pool, priority, so_far);
    if (victim) {
        return (acquire_step){DRAIN, victim, POOLC_OK};
    }
    bool may_refuse = !is_never_refusing(acquire->pool);
    if (so_far->stage == CHOOSING && places_in_pool(pool) >= pool->limit) {
        acquire_step step =
            evict_or_refuse((acquire_step){REPLACE, victim_in_pool(pool, priority), POOLC_OK},
                            so_far->pool_is_busy, count_live(pool) < pool->limit);
        if (step.kind == REPLACE || may_refuse) {
            return step;
        }
    }
    // on_create may have pinned or released the victim, so the choice is made again after it.
    bool lacks_room = so_far->stage == CHOOSING
                          ? is_group_full(pool->cap)
                          : so_far->stage == HAS_INSTANCE && so_far->displaces &&
                                places_in_group(pool->cap) > cap_of(pool->cap);
    if (!lacks_room) {
        return (acquire_step){TAKE, NULL, POOLC_OK};
    }
    victim = victim_in_group(pool, priority);
    bool replaces = so_far->stage == CHOOSING && victim && victim->pool == pool;
    acquire_step step = evict_or_refuse(
        (acquire_step){replaces ? REPLACE : DISPLACE, victim, POOLC_OK}, so_far->group_is_busy,
        live_in_group(&model.now, pool->cap) < cap_of(pool->cap));
    return step.kind != REFUSE || may_refuse ? step : (acquire_step){TAKE, NULL, POOLC_OK};
}
