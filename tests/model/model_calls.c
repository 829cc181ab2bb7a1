#include "model.h"

// ---- The start of a call ----

// The calls that change a life and run no hook.
static void change_life(const call *made, instance_model *it) {
    if (made->kind == TOUCH || (made->kind == UNPIN && it->pinned)) {
        it->age = ++model.now.ticks;
    }
    if (made->kind == PIN || made->kind == UNPIN) {
        it->pinned = made->kind == PIN;
    }
    if (made->kind == DELAY) {
        it->deadline = made->time == FOREVER ? FOREVER : model.now.now + made->time;
        it->deadline_set = ++model.now.ticks;
    }
}

static bool is_about_one_life(const call *made) {
    return made->kind >= RELEASE && made->kind <= DELAY;
}

static void count_clears(const call *made, int change) {
    EACH_POOL (pool) {
        pool->clears += made->cleared >> index_of(pool) & 1 ? change : 0;
    }
}

void model_begin_call(void) {
    const call *made = game.call;
    REQUIRE(model.depth < (int)(sizeof model.calls / sizeof *model.calls));
    progress *so_far = &model.calls[model.depth++];
    *so_far = (progress){.above_at_start = model.above_limits};
    if (made->kind == ACQUIRE) {
        plan_acquire(made, so_far);
        model.now.pools[made->pool].acquires++;
    } else if (is_about_one_life(made)) {
        instance_model *it = live_instance(made->handle);
        so_far->expected = it ? POOLC_OK : POOLC_STALE;
        if (it) {
            change_life(made, it);
        }
    } else if (made->kind == ADVANCE) {
        model.now.now += made->time;
        model.advance_began = model.now.ticks;
    } else if (made->kind == UPDATE) {
        begin_update(so_far);
    } else if (made->kind == CLEAR) {
        count_clears(made, 1);
    } else if (made->kind == RESTORE) {
        begin_restore(so_far);
    }
}

// ---- The end of a call ----

static poolc_result result_of_acquire(const call *made, progress *so_far) {
    if (so_far->begun) {
        return live_instance(so_far->begun) ? POOLC_OK : POOLC_STALE;
    }
    acquire_step step = next_acquire_step(made, so_far);
    if (step.kind == REFUSE) {
        return step.refusal;
    }
    REQUIRE(step.kind == TAKE || step.kind == DISPLACE);
    REQUIRE(made->allocation_failed && so_far->stage == CHOOSING);
    REQUIRE(count_idle(&model.now.pools[made->pool]) == 0);
    return POOLC_NO_MEMORY;
}

static void end_acquire(const call *made, progress *so_far) {
    pool_model *pool = &model.now.pools[made->pool];
    poolc_result result = result_of_acquire(made, so_far);
    REQUIRE(made->got.handle == (result == POOLC_OK ? so_far->begun : 0));
    REQUIRE(made->gives_only_handle ||
            (made->got.result == result && made->got.evicted == so_far->evicted));
    pool->stats.refused += result == POOLC_FULL || result == POOLC_BUSY;
    pool->reserved -= so_far->has_reserved;
    pool->acquires--;
}

// A prewarmed instance may outstay its timeout while another is still waiting for its own.
static void require_no_time_out_due(pool_model *pool) {
    const poolc_definition *settings = &pool->declared.settings;
    bool is_one_due = false;
    bool may_one_wait = false;
    EACH_INSTANCE (it, pool) {
        bool is_due = it->idle_latest + settings->idle_timeout_ns <= model.now.now;
        is_one_due |= is_idle(it) && is_due;
        may_one_wait |= is_idle(it) && !is_due;
    }
    REQUIRE(!is_one_due || settings->idle_timeout_ns == 0 ||
            count_instances(pool) <= settings->prewarm ||
            (may_one_wait && gives_memory_back(pool) && settings->prewarm > 0));
}

static void end_advance(progress *so_far) {
    require_no_trade_owed(so_far);
    REQUIRE(!next_to_expire());
    EACH_POOL (pool) {
        if (so_far->time_outs[index_of(pool)] < most_time_outs()) {
            require_no_time_out_due(pool);
        }
    }
}

static void end_reload(const call *made, progress *so_far) {
    if (made->result != POOLC_OK) {
        REQUIRE(!so_far->has_effect); // No hook has run.
        return;
    }
    continue_reload(made, so_far);
    REQUIRE(so_far->stage == PREWARMING);
    bool may_fall_short =
        game.defers || made->hooks_acted || made->create_failed || made->allocation_failed;
    EACH_POOL (pool) {
        REQUIRE(may_fall_short || count_instances(pool) >= pool->declared.settings.prewarm);
    }
}

static void end_restore(const call *made, progress *so_far) {
    if (made->result == POOLC_OK) {
        finish_restore(so_far);
    } else {
        REQUIRE(so_far->stage == CREATING);
    }
    REQUIRE((made->result == POOLC_NOT_FOUND) == (so_far->expected == POOLC_NOT_FOUND));
    accept_restored_stats();
}

void model_end_call(void) {
    const call *made = game.call;
    progress *so_far = current_progress();
    if (made->kind == ACQUIRE) {
        end_acquire(made, so_far);
    } else if (is_about_one_life(made)) {
        REQUIRE(made->result == so_far->expected);
        REQUIRE(made->kind > EVICT || !live_instance(made->handle));
    } else if (made->kind == ADVANCE) {
        end_advance(so_far);
    } else if (made->kind == UPDATE) {
        end_update(made);
    } else if (made->kind == RELOAD) {
        end_reload(made, so_far);
    } else if (made->kind == RESTORE) {
        end_restore(made, so_far);
    }
    count_clears(made, -1);
    EACH_POOL (pool) {
        REQUIRE(!(made->cleared >> index_of(pool) & 1) || count_live(pool) == 0);
        REQUIRE(made->kind != UNLOAD || count_instances(pool) == 0);
    }
    model.depth--;
}

// ---- Loops. In a play without the model, its pools are empty. ----

void model_begin_loop(loop_model *loop, int pool) {
    loop->pool = pool;
    loop->owed_count = loop->visited_count = 0;
    EACH_INSTANCE (it, &model.now.pools[pool]) {
        if (it->live) {
            loop->owed[loop->owed_count++] = it->handle;
        }
    }
}

static bool has_visited(const loop_model *loop, poolc_handle handle) {
    size_t at = 0;
    while (at < loop->visited_count && loop->visited[at] != handle) {
        at++;
    }
    return at < loop->visited_count;
}

void model_loop_reaches(loop_model *loop, poolc_handle handle) {
    const instance_model *reached = live_instance(handle);
    REQUIRE(!game.watched || (reached && index_of(reached->pool) == loop->pool));
    REQUIRE(!has_visited(loop, handle));
    REQUIRE(loop->visited_count < sizeof loop->visited / sizeof handle);
    loop->visited[loop->visited_count++] = handle;
}

void model_end_loop(const loop_model *loop) {
    for (size_t i = 0; i < loop->owed_count; i++) {
        REQUIRE(has_visited(loop, loop->owed[i]) || !live_instance(loop->owed[i]));
    }
}

// ---- Walks ----

walk_model model_begin_walk(int pool, bool oldest_first) {
    return (walk_model){.pool = pool, .oldest_first = oldest_first, .up_to = model.now.ticks};
}

poolc_handle model_step(walk_model *walk) {
    if (walk->has_ended && walk->oldest_first) {
        walk->up_to = model.now.ticks;
    }
    const instance_model *next = NULL;
    EACH_INSTANCE (it, &model.now.pools[walk->pool]) {
        if (it->live && it->age > walk->after && it->age <= walk->up_to &&
            (!next || (it->age < next->age) == walk->oldest_first)) {
            next = it;
        }
    }
    walk->has_ended = !next;
    if (next && walk->oldest_first) {
        walk->after = next->age;
    } else if (next) {
        walk->up_to = next->age - 1;
    }
    return next ? next->handle : 0;
}
