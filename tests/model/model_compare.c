#include "model.h"

#include <math.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

static void compare_instance(const instance_model *it, const poolc_pool *real) {
    REQUIRE(!is_idle(it) || !it->discarded);
    REQUIRE(poolc_get(game.manager, it->handle) == (it->live ? it->address : NULL));
    REQUIRE(poolc_handle_of(real, it->address) == (it->live ? it->handle : 0));
#ifdef __SANITIZE_ADDRESS__
    REQUIRE(!it->address || is_idle(it) == __asan_address_is_poisoned(it->address));
#endif
    if (it->live) {
        uint64_t now = model.now.now;
        double left = it->deadline == FOREVER ? (double)INFINITY
                      : it->deadline > now    ? (double)(it->deadline - now) / 1e9
                                              : 0;
        REQUIRE(it->address->life == it->handle);
        REQUIRE(poolc_time_left(game.manager, it->handle) == left);
        REQUIRE(poolc_pool_of(game.manager, it->handle) == real);
    }
}

static void compare_pool(pool_model *pool) {
    const poolc_pool *real = game.pools[index_of(pool)];
    EACH_INSTANCE (it, pool) {
        compare_instance(it, real);
    }
    poolc_stats stats = poolc_pool_stats(real);
    pool->stats.live = count_live(pool);
    pool->stats.idle = count_idle(pool);
    pool->stats.bytes = stats.bytes;
    REQUIRE(memcmp(&stats, &pool->stats, sizeof stats) == 0);
    REQUIRE(game.call || stats.idle == 0 || stats.live + stats.idle <= pool->limit);
    REQUIRE(poolc_is_full(real) == is_full(pool));

    const instance_model *victim = victim_in_pool(pool, POOLC_MAX_PRIORITY);
    bool is_bounded = pool->limit != POOLC_UNLIMITED;
    REQUIRE(poolc_next_victim(real) == (victim && is_bounded ? victim->handle : 0));
    if (victim) {
        REQUIRE(poolc_handle_of(real, &victim->address->resource) == 0);
        REQUIRE(poolc_handle_of(game.pools[(index_of(pool) + 1) % POOLS], victim->address) == 0);
    }
}

static void compare_group(int group) {
    poolc_stats sum = {.peak = model.peaks[group]};
    EACH_POOL (pool) {
        if (pool->declared.groups >> group & 1) {
            sum.live += pool->stats.live;
            sum.idle += pool->stats.idle;
            sum.acquired += pool->stats.acquired;
            sum.evicted += pool->stats.evicted;
            sum.refused += pool->stats.refused;
            sum.expired += pool->stats.expired;
            sum.created += pool->stats.created;
            sum.destroyed += pool->stats.destroyed;
        }
    }
    poolc_stats real = poolc_group_stats(game.manager, group_names[group]);
    sum.bytes = real.bytes;
    REQUIRE(memcmp(&real, &sum, sizeof real) == 0);
}

void model_compare(void) {
    EACH_POOL (pool) {
        compare_pool(pool);
    }
    for (int group = 0; group < GROUPS; group++) {
        compare_group(group);
    }
}
