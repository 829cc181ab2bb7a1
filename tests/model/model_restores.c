// For the model every prefab has POOLC_SAVE_LIVES, so the hooks show each step of a restore.
#include "model.h"

#include <string.h>

static world saved;
static pool_file saved_file;
static world target; // What the restore under way must give, less the lives that have begun.

void model_save(void) {
    if (game.watched) {
        saved = model.now;
        saved_file = model.file;
    }
}

// ---- What a restore must give ----

static void drop(instance_model *it) {
    it->live = false;
    it->address = NULL;
}

static bool has_same_limits(const pool_model *then, const pool_model *now) {
    const poolc_definition *was = &then->declared.settings;
    const poolc_definition *is = &now->declared.settings;
    bool same_cap = then->cap == now->cap &&
                    (now->cap == NO_CAP ||
                     lifted(saved_file.caps[now->cap]) == lifted(model.file.caps[now->cap]));
    return then->limit == now->limit &&
           (now->limit == 0 || (same_cap && was->prewarm == is->prewarm &&
                                was->eviction == is->eviction && was->priority == is->priority));
}

// Under the same limits, what pins had kept above them stays, or the future would differ.
static void apply_limits(void) {
    bool edited = false;
    EACH_POOL (pool) {
        edited |= !has_same_limits(&saved.pools[index_of(pool)], pool);
    }
    EACH_POOL_OF (pool, &target) {
        const pool_model *present = &model.now.pools[pool - target.pools];
        EACH_INSTANCE (it, pool) {
            if (pool->declared.settings.idle_timeout_ns == 0) {
                it->idle_earliest = it->idle_latest = target.now;
            }
        }
        pool->declared = present->declared;
        pool->limit = present->limit;
        pool->cap = present->cap;
        pool->used = pool->limit > 0 ? pool->used : 0;
        for (instance_model *it; edited && (it = surplus_in_pool(pool)) != NULL;) {
            drop(it);
        }
    }
    for (int group = 0; group < GROUPS; group++) {
        for (instance_model *it; edited && (it = surplus_in_group(&target, group)) != NULL;) {
            drop(it);
        }
    }
}

void begin_restore(progress *so_far) {
    EACH_POOL (pool) {
        if (!pool->declared.prefab && count_live(&saved.pools[index_of(pool)]) > 0) {
            so_far->expected = POOLC_NOT_FOUND;
        }
    }
    target = saved;
    apply_limits();
}

// ---- Its hooks ----

static void move_on_to(restore_stage stage) {
    progress *so_far = current_progress();
    REQUIRE(so_far->stage <= (int)stage);
    if (so_far->stage < BEGINNING && stage >= BEGINNING) {
        EACH_POOL (pool) {
            REQUIRE(count_live(pool) == 0);
        }
    }
    so_far->stage = (int)stage;
}

static instance_model *oldest_to_begin(void) {
    instance_model *oldest = NULL;
    EACH_POOL_OF (pool, &target) {
        EACH_INSTANCE (it, pool) {
            oldest = it->live && (!oldest || it->age < oldest->age) ? it : oldest;
        }
    }
    return oldest;
}

static void begin_saved_life(instance_model *it, poolc_handle handle) {
    instance_model *life = oldest_to_begin();
    REQUIRE(life && life->handle == handle && life->pool == it->pool && is_idle(it));
    instance_model begun = *life;
    begun.address = it->address;
    begun.prefab = it->prefab;
    *it = begun;
    life->live = false;
    life->is_begun = true;
}

instance_model *observe_restore(pool_model *pool, const poolc_event *event, hook_kind hook) {
    REQUIRE(game.call->kind == RESTORE && current_progress()->expected == POOLC_OK);
    if (hook == ON_CREATE) {
        move_on_to(CREATING);
        return add_instance(pool, event->instance);
    }
    instance_model *it = instance_at_address(pool, event->instance);
    REQUIRE(it);
    if (hook == ON_ACQUIRE) {
        move_on_to(BEGINNING);
        begin_saved_life(it, event->handle);
    } else if (hook == ON_RELEASE) {
        move_on_to(ENDING);
        REQUIRE(it->live && event->reason == POOLC_CLEARED);
        it->live = false;
    } else {
        move_on_to(game.call->create_failed ? CREATING : ENDING);
        REQUIRE(is_idle(it));
    }
    return it;
}

// ---- Its end ----

// Idle instances are kept as far as the limit allows.
static void restore_idle(pool_model *pool) {
    pool_model *wanted = &target.pools[index_of(pool)];
    size_t room = pool->limit > count_live(pool) ? pool->limit : count_live(pool);
    size_t count = count_instances(wanted);
    REQUIRE(count_instances(pool) == (count < room ? count : room));
    uint64_t earliest = target.now;
    uint64_t latest = 0;
    EACH_INSTANCE (it, wanted) {
        if (is_idle(it) && !it->is_begun) {
            earliest = it->idle_earliest < earliest ? it->idle_earliest : earliest;
            latest = it->idle_latest > latest ? it->idle_latest : latest;
        }
    }
    EACH_INSTANCE (it, pool) {
        if (!it->live) {
            *it = (instance_model){it->address,
                                   pool,
                                   it->prefab,
                                   .idle_earliest = earliest,
                                   .idle_latest = latest,
                                   .is_restored = true};
        }
    }
}

void finish_restore(progress *so_far) {
    if (so_far->stage == RESTORED) {
        return;
    }
    move_on_to(RESTORED);
    REQUIRE(!oldest_to_begin());
    EACH_POOL (pool) {
        restore_idle(pool);
    }
    model.now.now = target.now;
    model.now.ticks = target.ticks;
    memcpy(model.now.issued, target.issued, sizeof target.issued);
}

// The hooks' own acquires were refused, and an edit may have evicted.
void accept_restored_stats(void) {
    EACH_POOL (pool) {
        poolc_stats real = poolc_pool_stats(game.pools[index_of(pool)]);
        REQUIRE(real.refused >= pool->stats.refused && real.evicted >= pool->stats.evicted);
        pool->stats.refused = real.refused;
        pool->stats.evicted = real.evicted;
        uint64_t live = count_live(pool);
        pool->stats.peak = live > pool->stats.peak ? live : pool->stats.peak;
    }
    for (int group = 0; group < GROUPS; group++) {
        uint64_t live = live_in_group(&model.now, group);
        model.peaks[group] = live > model.peaks[group] ? live : model.peaks[group];
    }
}
