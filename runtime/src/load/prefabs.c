#include "load/prefabs.h"

#include "base/allocation.h"
#include "base/error.h"

#include <string.h>

#define LARGEST_INSTANCE ((size_t)1 << 30)

enum {
    NEVER_FLAGS = POOLC_NEVER_EVICT | POOLC_NEVER_REFUSE,
    SAVE_FLAGS = POOLC_SAVE_BYTES | POOLC_SAVE_LIVES
};

// ---- Binding ----

// The prefab with this id, or NULL and the key to give it. Ids that share a hash take the next
// keys.
static bound_prefab *find_prefab(const poolc_manager *manager, const char *id, poolc_key *key) {
    for (*key = poolc_key_of(id);; ++*key) {
        bound_prefab *found = poolc_table_find(manager->prefabs, *key);
        if (!found || strcmp(found->prefab.id, id) == 0) {
            return found;
        }
    }
}

const bound_prefab *poolc_find_prefab(const poolc_manager *manager, const char *id) {
    poolc_key key = 0;
    return find_prefab(manager, id, &key);
}

static bool check_prefab(const poolc_prefab *prefab, poolc_error *error) {
    if (prefab->size > LARGEST_INSTANCE || prefab->align > LARGEST_INSTANCE ||
        (prefab->align & (prefab->align - 1)) != 0) {
        return poolc_fail(
            error, POOLC_BAD_PREFAB,
            "prefab '%.300s' has size %.0f and align %.0f; each may be up to 1 GiB, and "
            "align is 0 or a power of two",
            prefab->id, (double)prefab->size, (double)prefab->align);
    }
    const char *fault = NULL;
    if (prefab->initial && prefab->on_create) {
        fault = "both initial and on_create, and initial would overwrite what on_create stores; "
                "remove initial, and reset the fields in on_acquire";
    } else if (prefab->flags & POOLC_IMPL_CANNOT_SAVE) {
        fault = "a save flag that does not suit its C++ type; POOLC_SAVE_BYTES needs a trivially "
                "copyable type, and POOLC_SAVE_LIVES needs a default constructor; neither suits a "
                "poolc::Any";
    } else if (prefab->flags & ~(uint32_t)(NEVER_FLAGS | SAVE_FLAGS | POOLC_KEEP_BYTES |
                                           POOLC_IMPL_CPP | POOLC_IMPL_STAMPED)) {
        fault = "an unknown flag";
    } else if ((prefab->flags & SAVE_FLAGS) == SAVE_FLAGS) {
        fault = "both POOLC_SAVE_BYTES and POOLC_SAVE_LIVES; choose one";
    } else if ((prefab->flags & POOLC_SAVE_BYTES) && (prefab->on_create || prefab->on_destroy)) {
        fault = "POOLC_SAVE_BYTES, but on_create or on_destroy gives its instances resources that "
                "bytes cannot restore; use POOLC_SAVE_LIVES";
    }
    return !fault ||
           poolc_fail(error, POOLC_BAD_PREFAB, "prefab '%.300s' has %s", prefab->id, fault);
}

// An instance of size 0 still gets an address of its own.
static instance_layout layout_of(const poolc_prefab *prefab) {
    size_t align =
        SANITIZER_PRESENT && prefab->align < SANITIZER_UNIT ? SANITIZER_UNIT : prefab->align;
    size_t with_stamp =
        prefab->size + (prefab->flags & POOLC_IMPL_STAMPED ? sizeof(poolc_handle) : 0);
    size_t stride = ((with_stamp ? with_stamp : 1) + align - 1) & ~(align - 1);
    return (instance_layout){prefab->size, align, stride, with_stamp};
}

static bool add_prefab(poolc_manager *manager, poolc_prefab prefab, poolc_key key,
                       poolc_error *error) {
    if (!check_prefab(&prefab, error)) {
        return false;
    }
    if (prefab.align == 0) {
        for (prefab.align = 1; prefab.align < 16 && prefab.align * 2 <= prefab.size;) {
            prefab.align *= 2;
        }
    }
    size_t id_size = strlen(prefab.id) + 1, type_size = prefab.type ? strlen(prefab.type) + 1 : 0;
    uint64_t size = sizeof(bound_prefab) + id_size + type_size + (prefab.initial ? prefab.size : 0);
    bound_prefab *added = poolc_table_add(&manager->options, &manager->prefabs, key, size,
                                          manager->options.prefab_count, error);
    if (added) {
        char *copies = (char *)(added + 1);
        prefab.id = memcpy(copies, prefab.id, id_size);
        prefab.type = prefab.type ? memcpy(copies + id_size, prefab.type, type_size) : NULL;
        prefab.initial = prefab.initial
                             ? memcpy(copies + id_size + type_size, prefab.initial, prefab.size)
                             : NULL;
        *added = (bound_prefab){prefab, layout_of(&prefab)};
    }
    return added != NULL;
}

bool poolc_check_options(const poolc_options *options, poolc_error *error) {
    const char *fault = NULL;
    if (!options->prefabs && options->prefab_count > 0) {
        fault = "a prefab_count but no prefabs";
    } else if (!options->allocator.allocate && options->allocator.deallocate) {
        fault = "a deallocate but no allocate";
    } else if (options->flags & ~(uint32_t)(POOLC_DEFER_PREWARM | POOLC_LIFT_LIMITS)) {
        fault = "an unknown flag";
    }
    return !fault || poolc_fail(error, POOLC_BAD_ARGUMENT, "the options have %s", fault);
}

bool poolc_bind_table(poolc_manager *manager, const poolc_options *options, poolc_error *error) {
    for (size_t i = 0; i < options->prefab_count; i++) {
        const poolc_prefab *prefab = &options->prefabs[i];
        poolc_key key = 0;
        if (!prefab->id) {
            return poolc_fail(error, POOLC_BAD_PREFAB, "prefabs[%lu] has no id", (unsigned long)i);
        }
        if (find_prefab(manager, prefab->id, &key)) {
            return poolc_fail(error, POOLC_BAD_PREFAB, "prefabs[%lu] repeats the id '%.300s'",
                              (unsigned long)i, prefab->id);
        }
        if (!add_prefab(manager, *prefab, key, error)) {
            return false;
        }
    }
    return true;
}

// Asks the resolver for a pool's prefab, unless that is bound already or the pool is disabled.
static bool resolve_prefab(poolc_manager *manager, const poolc_definition *pool,
                           poolc_error *error) {
    poolc_key key = 0;
    if (pool->max_count == 0 || find_prefab(manager, pool->prefab, &key)) {
        return true;
    }
    const poolc_options *options = &manager->options;
    poolc_prefab resolved = {.id = pool->prefab};
    if (!options->resolver.resolve ||
        !options->resolver.resolve(options->resolver.user, pool->prefab, &resolved)) {
        return poolc_fail(error, POOLC_BAD_PREFAB,
                          "pool '%s' uses prefab '%s', which the game has not bound; add it to "
                          "the prefabs, or correct the pool file",
                          pool->name, pool->prefab);
    }
    resolved.id = pool->prefab;
    return add_prefab(manager, resolved, key, error);
}

static const struct poolc_impl_binding *binding_of(const poolc_prefab *prefab) {
    return prefab->flags & POOLC_IMPL_CPP ? prefab->user : NULL;
}

static struct poolc_impl_identity identity_of(const poolc_prefab *prefab) {
    return binding_of(prefab) ? binding_of(prefab)->type->identity
                              : (struct poolc_impl_identity){0};
}

void poolc_take_prefab(poolc_pool *pool) {
    const bound_prefab *to = pool->plan.bound;
    pool->prefab = to ? to->prefab : (poolc_prefab){0};
    pool->core.binding = binding_of(&pool->prefab);
    pool->core.type = pool->core.binding ? pool->core.binding->type : NULL;
    pool->core.zeroed = keeps_bytes(&pool->prefab) ? 0 : pool->prefab.size;
    keep_flags(pool, pool->prefab.flags);
    if (to) {
        pool->has_had_prefab = true;
        pool->storage.layout = to->layout;
        pool->type = (pool_type){poolc_key_of(type_name(&to->prefab)), to->prefab.size,
                                 to->prefab.align, true, identity_of(&to->prefab)};
    }
    poolc_choose_path(pool);
}

void poolc_record_flags(const poolc_pool *pool) {
    if (pool->never_flags) {
        trace(pool->manager->recorder, TRACE_FLAGS, pool->number, pool->never_flags);
    }
}

// ---- Checking a pool file against the code ----

// Fails if the game could hold a pointer to the pool as another type than it will have.
static bool check_same_type(const poolc_pool *pool, const bound_prefab *to, bool is_new_code,
                            poolc_error *error) {
    const pool_type *known = &pool->type;
    const struct poolc_impl_identity cpp = identity_of(&to->prefab);
    // A find asks for at least an alignment, but storage that is laid out cannot change.
    bool fits = pool->has_had_prefab ? to->prefab.align == known->align &&
                                           to->layout.with_stamp == pool->storage.layout.with_stamp
                                     : to->prefab.align >= known->align;
    bool same =
        known->name == 0 ||
        (known->name == poolc_key_of(type_name(&to->prefab)) && fits &&
         (!known->has_size || known->size == to->prefab.size) &&
         (is_new_code || !known->cpp.address || poolc_impl_is_same_type(&known->cpp, &cpp)));
    return same || poolc_fail(error, POOLC_BAD_PREFAB,
                              "pool '%s' cannot take prefab '%.80s' (%.40s): the game knows the "
                              "pool by another type, size or alignment; restart the game, or "
                              "rename the pool",
                              pool->definition.name, to->prefab.id, type_name(&to->prefab));
}

static uint32_t planned_flags(const poolc_pool *pool) {
    return pool->never_flags |
           (pool->plan.bound ? pool->plan.bound->prefab.flags & NEVER_FLAGS : 0);
}

static bool will_be_capped(const poolc_pool *pool) {
    return pool->plan.listed_group && pool->plan.listed_group->limit > 0;
}

// Why a plan breaks POOLC_NEVER_EVICT, or NULL.
static const char *why_it_evicts(const poolc_pool *pool) {
    const poolc_definition *next = &pool->plan.definition;
    bool evicts = next->eviction != POOLC_EVICT_NONE && next->max_count > 0;
    if (live_count(pool) > 0 && must_clear(pool)) {
        return "a reload cannot remove it, or change its prefab or set 'maxCount: disabled', while "
               "it has live instances; restart the game";
    }
    if (next->lifetime_ns > 0 && next->max_count > 0) {
        return "its instances cannot expire; remove its lifetime";
    }
    if (evicts && next->max_count != POOLC_UNLIMITED) {
        return "it cannot evict; set 'eviction: none' or 'maxCount: unlimited'";
    }
    return evicts && will_be_capped(pool)
               ? "its capped group cannot evict from it; set 'eviction: none', or change its groups"
               : NULL;
}

// The same for POOLC_NEVER_REFUSE.
static const char *why_it_refuses(const poolc_definition *next) {
    if (next->max_count == 0) {
        return "it cannot be removed or disabled; declare it with a maxCount";
    }
    return next->eviction != POOLC_EVICT_OLDEST && next->max_count != POOLC_UNLIMITED
               ? "it must always make room; set 'eviction: oldest' or 'maxCount: unlimited'"
               : NULL;
}

static bool check_flags(const poolc_pool *pool, poolc_error *error) {
    const poolc_definition *next = &pool->plan.definition;
    uint32_t flags = planned_flags(pool);
    bool always_grows =
        next->max_count == POOLC_UNLIMITED && next->lifetime_ns == 0 && !will_be_capped(pool);
    // The advice for either flag alone could break the other.
    if (flags == NEVER_FLAGS && !always_grows) {
        return poolc_fail(
            error, POOLC_BAD_PREFAB,
            "pool '%s' has both POOLC_NEVER_EVICT and POOLC_NEVER_REFUSE in the game's "
            "code, so it must always grow; it needs 'maxCount: unlimited'%s%s",
            next->name, next->lifetime_ns > 0 ? ", and no lifetime" : "",
            will_be_capped(pool) ? ", and no capped group" : "");
    }
    const char *why = flags & POOLC_NEVER_EVICT ? why_it_evicts(pool)
                      : flags                   ? why_it_refuses(next)
                                                : NULL;
    return !why ||
           poolc_fail(error, POOLC_BAD_PREFAB, "pool '%s' has %s in the game's code, so %s",
                      next->name,
                      flags & POOLC_NEVER_EVICT ? "POOLC_NEVER_EVICT" : "POOLC_NEVER_REFUSE", why);
}

// Every enabled pool under a cap must give way to each that has POOLC_NEVER_REFUSE.
static bool check_cap(const pool_group *cap, poolc_error *error) {
    const poolc_definition *lowest = NULL; // Of those with that flag.
    for (uint32_t i = 0; i < cap->count; i++) {
        const poolc_definition *each = &cap->pools[i]->plan.definition;
        if (planned_flags(cap->pools[i]) == POOLC_NEVER_REFUSE && each->max_count > 0 &&
            (!lowest || each->priority < lowest->priority)) {
            lowest = each;
        }
    }
    for (uint32_t i = 0; lowest && i < cap->count; i++) {
        const poolc_definition *each = &cap->pools[i]->plan.definition;
        if (each->max_count > 0 && (planned_flags(cap->pools[i]) & POOLC_NEVER_EVICT)) {
            return poolc_fail(
                error, POOLC_BAD_PREFAB,
                "in the game's code, pool '%.100s' has POOLC_NEVER_REFUSE and pool "
                "'%.100s' has POOLC_NEVER_EVICT, so they cannot share a cap; take one of "
                "them out of group '%.100s'",
                lowest->name, each->name, cap->name);
        }
        if (each->max_count > 0 &&
            (each->eviction != POOLC_EVICT_OLDEST || each->priority > lowest->priority)) {
            return poolc_fail(error, POOLC_BAD_PREFAB,
                              "pool '%.100s' has POOLC_NEVER_REFUSE in the game's code, so every "
                              "pool of group '%.100s' "
                              "must give way to it; %s pool '%.100s'",
                              lowest->name, cap->name,
                              each->eviction != POOLC_EVICT_OLDEST ? "set 'eviction: oldest' in"
                                                                   : "lower the priority of",
                              each->name);
        }
    }
    return true;
}

bool poolc_bind_plans(poolc_manager *manager, const catalog *in, bool is_new_code,
                      poolc_error *error) {
    bool fits = true;
    for (uint32_t i = 0; fits && i < in->declared; i++) {
        fits = resolve_prefab(manager, &in->pools[i]->plan.definition, error);
    }
    for (uint32_t i = 0; i < in->declared; i++) {
        in->pools[i]->plan.bound = poolc_find_prefab(manager, in->pools[i]->plan.definition.prefab);
    }
    for (uint32_t i = 0; fits && i < in->group_count; i++) {
        fits = in->groups[i].limit == 0 || check_cap(&in->groups[i], error);
    }
    for (uint32_t i = 0; fits && i < in->count; i++) {
        const bound_prefab *to = in->pools[i]->plan.bound;
        fits = (!to || check_same_type(in->pools[i], to, is_new_code, error)) &&
               check_flags(in->pools[i], error);
    }
    return fits;
}
