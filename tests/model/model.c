#include "model.h"

#include <math.h>
#include <string.h>

struct model model;
const char *const prefab_ids[PREFABS] = {"hooked", "initialised", "plain"};
const uint64_t initial_content = 0x1234;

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

static bool is_idle(const instance *it) {
    return it->address && !it->live && it->hooks == 0;
}

static size_t count_idle(pool_model *pool) {
    size_t count = 0;
    EACH_INSTANCE (it, pool) {
        count += is_idle(it);
    }
    return count;
}

instance *live_instance(poolc_handle handle, pool_model **found_in) {
    EACH_POOL (pool) {
        EACH_INSTANCE (it, pool) {
            if (it->live && it->handle == handle) {
                *found_in = pool;
                return it;
            }
        }
    }
    return NULL;
}

static instance *instance_at(pool_model *pool, const uint64_t *address) {
    EACH_INSTANCE (it, pool) {
        if (it->address == address) {
            return it;
        }
    }
    return NULL;
}

static bool goes_before(const instance *a, const instance *b) {
    return a->rank != b->rank ? a->rank < b->rank : a->age < b->age;
}

instance *victim_in(pool_model *pool, int priority) {
    instance *victim = NULL;
    EACH_INSTANCE (it, pool) {
        if (it->live && !it->pinned && it->rank <= priority &&
            (!victim || goes_before(it, victim))) {
            victim = it;
        }
    }
    bool evicts = pool->definition.eviction != POOLC_EVICT_NONE &&
                  pool->definition.max_count != POOLC_UNLIMITED;
    return evicts ? victim : NULL;
}

static bool is_within(call_kind kind) {
    const call *within = model.call;
    while (within && within->kind != kind) {
        within = within->outer;
    }
    return within != NULL;
}

// A reload closes each retiring pool until its turn comes, and an acquire first evicts what pins
// kept above a lowered maxCount.
bool is_in_flux(pool_model *pool) {
    return pool->retiring || (count_live(pool) > pool->definition.max_count && pool->hooks == 0);
}

poolc_result predict_acquire(pool_model *pool, int priority, poolc_handle *victim) {
    size_t limit = pool->definition.max_count;
    *victim = 0;
    if (!pool->real) {
        return POOLC_NOT_FOUND;
    }
    if (pool->clears > 0 || is_within(UNLOAD)) {
        return POOLC_BUSY;
    }
    if (limit == 0) {
        return pool->removed ? POOLC_NOT_FOUND : POOLC_DISABLED;
    }
    if (count_instances(pool) - count_idle(pool) < limit) {
        return POOLC_OK;
    }
    if (count_live(pool) < limit) {
        return POOLC_BUSY;
    }
    const instance *chosen = victim_in(pool, priority);
    if (!chosen) {
        return POOLC_FULL;
    }
    *victim = pool->hooks > 0 ? 0 : chosen->handle;
    return pool->hooks > 0 ? POOLC_BUSY : POOLC_OK;
}

// The rules leave the order across former priorities open. This is the runtime's: low to high.
static void forget_ranks(pool_model *pool) {
    uint64_t span = model.ticks + 1;
    uint64_t ages[MOST_INSTANCES] = {0};
    EACH_INSTANCE (it, pool) {
        EACH_INSTANCE (other, pool) {
            ages[it - pool->instances] += other->live && goes_before(other, it);
        }
    }
    EACH_INSTANCE (it, pool) {
        it->age = span + ages[it - pool->instances];
        it->rank = 0;
    }
    model.ticks += MOST_INSTANCES + 1;
}

static void redefine(pool_model *pool, poolc_definition next) {
    int prefab = 0;
    while (next.name && prefab < PREFABS - 1 && strcmp(next.prefab, prefab_ids[prefab]) != 0) {
        prefab++;
    }
    bool retires = next.max_count == 0 || prefab != pool->prefab;
    if (next.eviction != POOLC_EVICT_PRIORITY) {
        forget_ranks(pool);
    }
    EACH_INSTANCE (it, pool) {
        it->retiring = retires && it->address;
        it->idle_since = pool->definition.idle_timeout_ns ? it->idle_since : model.now;
    }
    pool->retiring = retires && count_instances(pool) > 0;
    pool->definition = next;
    pool->prefab = prefab;
    pool->removed = !next.name;
    if (next.name) {
        poolc_pool *real = poolc_find(model.manager, next.name, "uint64_t");
        REQUIRE(real && (real == pool->real || !pool->real));
        pool->real = real;
    }
}

static poolc_reason reason_for(const pool_model *pool, const instance *it) {
    REQUIRE(model.call);
    switch (model.call->kind) {
    case RELEASE:
    case DISCARD:
        REQUIRE(it->handle == model.call->handle);
        return POOLC_RELEASED;
    case ADVANCE:
        REQUIRE(it->deadline <= model.now && it->set_in_advance != model.advances);
        return POOLC_EXPIRED;
    case ACQUIRE:
        REQUIRE(pool == model.call->pool);
        return POOLC_EVICTED;
    case RELOAD:
        return it->retiring ? POOLC_CLEARED : POOLC_EVICTED;
    default:
        REQUIRE(pool->clears > 0 || model.call->kind == UNLOAD);
        return POOLC_CLEARED;
    }
}

instance *observe_release(pool_model *pool, poolc_handle handle, poolc_reason reason) {
    pool_model *owner = NULL;
    instance *it = live_instance(handle, &owner);
    REQUIRE(it && owner == pool && reason == reason_for(pool, it));
    it->doomed = model.call->kind == DISCARD;
    if (reason == POOLC_EVICTED) {
        bool surplus = count_live(pool) > pool->definition.max_count;
        REQUIRE(pool->hooks == 0 && count_live(pool) >= pool->definition.max_count);
        REQUIRE(surplus || model.call->kind == ACQUIRE);
        REQUIRE(it == victim_in(pool, model.call->kind == ACQUIRE ? model.call->priority
                                                                  : POOLC_MAX_PRIORITY));
        it->doomed = surplus;
        model.call->evicted = surplus ? 0 : handle;
        pool->stats.evicted++;
    }
    pool->stats.expired += reason == POOLC_EXPIRED;
    it->live = false;
    it->idle_since = model.now;
    return it;
}

void catch_up(void) {
    call *current = model.call;
    if (current && current->next) {
        EACH_POOL (pool) {
            redefine(pool, current->next[pool - model.pools]);
        }
        current->next = NULL;
    }
    EACH_POOL (pool) {
        EACH_INSTANCE (it, pool) {
            if (it->live && it->prefab == PLAIN && !poolc_get(model.manager, it->handle)) {
                observe_release(pool, it->handle, reason_for(pool, it));
            }
        }
    }
}

instance *observe_create(pool_model *pool, uint64_t *address) {
    size_t count = count_instances(pool);
    REQUIRE(*address == 0 && count < pool->definition.max_count);
    EACH_POOL (other) {
        REQUIRE(!instance_at(other, address));
    }
    if (model.call->kind == ACQUIRE) {
        REQUIRE(model.call->pool == pool && count_idle(pool) == 0);
    } else {
        REQUIRE(model.call->kind == PREWARM || model.call->kind == RELOAD);
        REQUIRE(model.hooks == 0 && count < pool->definition.prewarm);
    }
    instance *it = instance_at(pool, NULL);
    it = it ? it : &pool->instances[pool->used++];
    *it = (instance){.address = address, .prefab = pool->prefab, .idle_since = model.now};
    return it;
}

instance *observe_acquire(pool_model *pool, uint64_t *address, poolc_handle handle) {
    call *current = model.call;
    pool_model *owner = NULL;
    instance *it = instance_at(pool, address);
    REQUIRE(current->kind == ACQUIRE && current->pool == pool && !current->handle);
    REQUIRE(it && is_idle(it) && !it->doomed && !it->retiring);
    REQUIRE(handle != 0 && handle != it->handle && !live_instance(handle, &owner));
    REQUIRE(!current->evicted || current->evicted == it->handle);
    REQUIRE(*address == (it->prefab == INITIALISED ? initial_content : it->content));
    const poolc_definition *definition = &pool->definition;
    *it = (instance){
        .address = address,
        .content = *address = handle,
        .handle = current->handle = handle,
        .age = ++model.ticks,
        .deadline = definition->lifetime_ns ? model.now + definition->lifetime_ns : FOREVER,
        .prefab = it->prefab,
        .rank = definition->eviction == POOLC_EVICT_PRIORITY ? current->priority : 0,
        .live = true,
    };
    size_t live = count_live(pool);
    REQUIRE(live <= definition->max_count);
    pool->stats.acquired++;
    pool->stats.peak = live > pool->stats.peak ? live : pool->stats.peak;
    return it;
}

static bool has_timed_out(pool_model *pool, const instance *it) {
    uint64_t timeout = pool->definition.idle_timeout_ns;
    return is_idle(it) && timeout && it->idle_since + timeout <= model.now &&
           count_instances(pool) > pool->definition.prewarm;
}

instance *observe_destroy(pool_model *pool, const uint64_t *address) {
    instance *it = instance_at(pool, address);
    REQUIRE(it && is_idle(it) && *address == it->content);
    if (!it->doomed && !it->retiring && !is_within(UNLOAD) &&
        count_instances(pool) <= pool->definition.max_count) {
        REQUIRE(model.call->kind == ADVANCE && has_timed_out(pool, it));
        EACH_INSTANCE (other, pool) {
            REQUIRE(!is_idle(other) || other->idle_since >= it->idle_since);
        }
    }
    return it;
}

static void compare_instance(const pool_model *pool, const instance *it) {
    REQUIRE(!it->address || *it->address == it->content);
    REQUIRE(!is_idle(it) || !it->doomed);
    REQUIRE(poolc_get(model.manager, it->handle) == (it->live ? it->address : NULL));
    if (it->live) {
        double left = it->deadline == FOREVER    ? (double)INFINITY
                      : it->deadline > model.now ? (double)(it->deadline - model.now) / 1e9
                                                 : 0;
        REQUIRE(poolc_time_left(model.manager, it->handle) == left);
        REQUIRE(poolc_pool_of(model.manager, it->handle) == pool->real);
    }
}

void compare_state(void) {
    EACH_POOL (pool) {
        EACH_INSTANCE (it, pool) {
            compare_instance(pool, it);
        }
        poolc_stats real = poolc_pool_stats(pool->real);
        pool->stats.live = count_live(pool);
        pool->stats.idle = count_idle(pool);
        REQUIRE(memcmp(&real, &pool->stats, sizeof real) == 0);
        const instance *victim = victim_in(pool, POOLC_MAX_PRIORITY);
        REQUIRE(poolc_next_victim(pool->real) == (victim ? victim->handle : 0));
        REQUIRE(model.call || real.idle == 0 ||
                real.live + real.idle <= pool->definition.max_count);
    }
}

void require_nothing_due(void) {
    EACH_POOL (pool) {
        EACH_INSTANCE (it, pool) {
            REQUIRE(!it->live || it->deadline > model.now || it->set_in_advance == model.advances);
            REQUIRE(!has_timed_out(pool, it));
        }
    }
}
