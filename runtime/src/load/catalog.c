#include "load/catalog.h"

#include "base/error.h"
#include "pool/updates.h"

#include <stdlib.h>
#include <string.h>

static catalog carve_catalog(region *from, const blob_view *view, uint64_t pools) {
    catalog carved = {.blob = *view, .declared = view->pool_count};
    uint64_t groups = view->group_count;
    uint64_t memberships = view->membership_count;
    (void)carve(from, sizeof carved, 8);
    carved.pools = carve(from, pools * sizeof *carved.pools, 8);
    carved.groups = carve(from, groups * sizeof *carved.groups, 8);
    carved.members = carve(from, memberships * sizeof *carved.members, 8);
    carved.group_names = carve(from, memberships * sizeof *carved.group_names, 8);
    carved.groups_of_pools = carve(from, memberships * sizeof *carved.groups_of_pools, 8);
    unsigned char *blob = carve(from, view->size, 8);
    carved.blob.bytes = blob ? memcpy(blob, view->bytes, (size_t)view->size) : NULL;
    carved.in_key_order = carve(from, pools * sizeof *carved.in_key_order, 8);
    carved.alarms = carve(from, tournament_nodes(pools) * sizeof(contender), 8);
    carved.merge_memory.nodes = carve(from, tournament_nodes(pools) * sizeof(contender), 8);
    carved.merge_memory.next_slots = carve(from, pools * sizeof(uint32_t), 8);
    carved.victims = carve(from, tournament_nodes(memberships + groups) * sizeof(contender), 8);
    carved.size = from->used;
    return carved;
}

// A limit that the game has set lasts for as long as the blobs agree on that number.
static listed_limit carry_over(listed_limit old, uint32_t in_blob) {
    return old.in_blob == in_blob ? old : (listed_limit){in_blob, in_blob};
}

// ---- Pools ----

static poolc_pool *add_pool(poolc_manager *manager, const poolc_definition *declared,
                            size_t expected, poolc_error *error) {
    size_t name_size = strlen(declared->name) + 1;
    poolc_pool *pool = poolc_table_add(&manager->options, &manager->by_key, declared->key,
                                       sizeof *pool + name_size, expected, error);
    if (pool) {
        poolc_init_pool(pool, manager, (uint32_t)poolc_table_count(manager->by_key) - 1);
        pool->definition.name = memcpy(pool + 1, declared->name, name_size);
    }
    return pool;
}

// A Shell sort, in the memory for merges, because qsort may call malloc.
static void sort_by_key(catalog *in) {
    contender *keys = in->merge_memory.nodes;
    for (uint32_t i = 0; i < in->count; i++) {
        keys[i] = (contender){in->pools[i]->plan.definition.key, i};
    }
    for (uint32_t gap = in->count; gap > 1;) {
        gap = (gap + 1) / 3 | 1;
        for (uint32_t i = gap; i < in->count; i++) {
            contender moved = keys[i];
            uint32_t at = i;
            for (; at >= gap && keys[at - gap].key > moved.key; at -= gap) {
                keys[at] = keys[at - gap];
            }
            keys[at] = moved;
        }
    }
    for (uint32_t i = 0; i < in->count; i++) {
        in->in_key_order[i] = in->pools[keys[i].player];
    }
}

static bool plan_pools(poolc_manager *manager, catalog *to, poolc_error *error) {
    for (uint32_t i = 0; i < manager->pool_count; i++) {
        const poolc_definition *now = &manager->pools[i]->definition;
        // A manager may outlive poolc's own constants, so the empty string is the end of the name.
        manager->pools[i]->plan =
            (pool_plan){.definition = {now->name, strchr(now->name, 0), .key = now->key}};
    }
    while (to->count < to->declared) {
        poolc_definition declared = poolc_blob_pool(&to->blob, to->count);
        poolc_pool *pool = poolc_table_find(manager->by_key, declared.key);
        if (pool && (pool->plan.is_declared || strcmp(pool->definition.name, declared.name) != 0)) {
            return poolc_fail(error, POOLC_BAD_BLOB,
                              "pool '%s' has the same key as another pool; rename it",
                              declared.name);
        }
        if (!pool && !(pool = add_pool(manager, &declared, to->declared, error))) {
            return false;
        }
        listed_limit max_count = carry_over(pool->max_count, declared.max_count);
        declared.name = pool->definition.name;
        declared.max_count = max_count.in_force;
        declared.prewarm = smaller(declared.prewarm, declared.max_count);
        pool->plan = (pool_plan){declared, max_count, .is_declared = true};
        to->pools[to->count++] = pool;
    }
    for (uint32_t i = 0; i < manager->pool_count; i++) {
        if (!manager->catalog->pools[i]->plan.is_declared) {
            to->pools[to->count++] = manager->catalog->pools[i];
        }
    }
    sort_by_key(to);
    return true;
}

// ---- Groups ----

static pool_group new_group(const poolc_manager *manager, poolc_definition declared) {
    const pool_group *old =
        manager->catalog ? poolc_catalog_group(manager->catalog, declared.name) : NULL;
    listed_limit max_count =
        carry_over(old ? old->max_count : (listed_limit){0, 0}, declared.max_count);
    uint32_t cap = max_count.in_force == POOLC_UNLIMITED ? 0 : max_count.in_force;
    return (pool_group){.name = declared.name,
                        .max_count = max_count,
                        .limit = limit_for(manager, cap),
                        .logged = old && !old->expect_full ? old->logged : 0,
                        .peak = old && cap > 0 ? old->peak : 0,
                        .expect_full = declared.expect_full};
}

// False if the pool is in that group already, or in another that is listed too.
static bool join_group(poolc_pool *pool, pool_group *group) {
    bool fits = group->count == 0 || group->pools[group->count - 1] != pool;
    group->pools[group->count++] = pool;
    if (group->max_count.in_blob > 0) {
        fits &= !pool->plan.listed_group;
        pool->plan.listed_group = group;
    }
    return fits;
}

static bool plan_groups(const poolc_manager *manager, catalog *to, poolc_error *error) {
    const blob_view *view = &to->blob;
    for (; to->group_count < view->group_count; to->group_count++) {
        to->groups[to->group_count] = new_group(manager, poolc_blob_group(view, to->group_count));
    }
    for (uint32_t i = 0; i < view->membership_count; i++) {
        to->groups[poolc_blob_membership(view, i)].count++;
    }
    poolc_pool **members = to->members;
    contender *victims = to->victims;
    bool valid = true;
    for (pool_group *group = to->groups; group < to->groups + to->group_count; group++) {
        valid &= group->count > 0;
        group->pools = members;
        group->victims = (tournament){victims, group->count};
        group->lives = new_life_list(members, group->count);
        members += group->count;
        victims += tournament_nodes(group->count);
        group->count = 0;
    }
    for (uint32_t i = 0, at = 0; i < to->declared; i++) {
        pool_plan *plan = &to->pools[i]->plan;
        plan->definition.groups = &to->group_names[at];
        plan->groups = &to->groups_of_pools[at];
        for (uint32_t end = at + plan->definition.group_count; at < end; at++) {
            pool_group *group = to->groups_of_pools[at] =
                &to->groups[poolc_blob_membership(view, at)];
            to->group_names[at] = group->name;
            valid &= join_group(to->pools[i], group);
        }
    }
    return valid ||
           poolc_blob_damaged(
               error, "a group has no pool, or a pool is in one twice, or in two listed groups");
}

static int compare_group(const void *name, const void *group) {
    return strcmp(name, ((const pool_group *)group)->name);
}

pool_group *poolc_catalog_group(const catalog *in, const char *name) {
    return bsearch(name, in->groups, in->group_count, sizeof *in->groups, compare_group);
}

poolc_stats poolc_catalog_group_stats(const pool_group *group) {
    poolc_stats sum = {.peak = group->peak, .bytes = list_bytes(&group->lives)};
    for (uint32_t i = 0; i < group->count; i++) {
        poolc_stats stats = poolc_pool_stats(group->pools[i]);
        sum.live += stats.live;
        sum.idle += stats.idle;
        sum.acquired += stats.acquired;
        sum.evicted += stats.evicted;
        sum.refused += stats.refused;
        sum.expired += stats.expired;
        sum.created += stats.created;
        sum.destroyed += stats.destroyed;
        sum.bytes += stats.bytes;
    }
    return sum;
}

// ---- The whole ----

bool poolc_catalog_create(catalog **out, poolc_manager *manager, const blob_view *view,
                          poolc_error *error) {
    uint64_t pools = manager->pool_count;
    for (uint32_t i = 0; i < view->pool_count; i++) {
        pools += !poolc_table_find(manager->by_key, poolc_blob_pool(view, i).key);
    }
    *out = poolc_allocate(&manager->options, carve_catalog(&(region){NULL, 0}, view, pools).size,
                          error);
    if (!*out) {
        return false;
    }
    **out = carve_catalog(&(region){(unsigned char *)*out, 0}, view, pools);
    return plan_pools(manager, *out, error) && plan_groups(manager, *out, error);
}

void poolc_catalog_free(const poolc_options *options, catalog *freed) {
    if (freed) {
        for (uint32_t i = 0; i < freed->group_count; i++) {
            poolc_free_list(options, &freed->groups[i].lives);
        }
        poolc_deallocate(options, freed, freed->size);
    }
}
