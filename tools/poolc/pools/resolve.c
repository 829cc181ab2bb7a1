#include "pools/resolve.h"

#include "base/words.h"

typedef struct {
    project *all;
    diagnostics *found;
    const name_map *prefabs;
    name_map pools;
    name_map pool_guesses, prefab_guesses;
} resolver;

static const char *name_of(const entry *pool) {
    return pool->values[KEY_NAME].text;
}

// A search is slow, so there are only as many as can be shown. Remembering them gives a mistake
// that many pools inherit one wording, by which its repeats are dropped.
static const char *nearest_name(resolver *state, name_map *guesses, const name_map *names,
                                const char *typed) {
    size_t before = guesses->count;
    name_slot *slot = before < MOST_DIAGNOSTICS ? name_map_add(guesses, typed) : NULL;
    if (slot && guesses->count > before) {
        const char *best = name_map_nearest(names, typed);
        slot->value = best ? arena_text(&state->all->entries, best, strlen(best)) : NULL;
    }
    return name_map_get(guesses, typed);
}

static void index_pool(resolver *state, entry *pool) {
    name_slot *slot = name_map_add(&state->pools, name_of(pool));
    const entry *first = slot->value;
    if (!first) {
        slot->value = pool;
        return;
    }
    location first_at = site_of_key(first, KEY_NAME).at;
    if (strcmp(name_of(first), name_of(pool)) == 0) {
        report_error(state->found, site_of_key(pool, KEY_NAME),
                     "the name %s is repeated from line %u%s; each pool needs its own",
                     quote_name(name_of(pool)).text, (unsigned)first_at.line,
                     first_at.file == pool->at.file ? "" : " of an earlier file");
    } else {
        report_error(state->found, site_of_key(pool, KEY_NAME),
                     "the names %s and %s have the same hash, by which the game finds a pool; "
                     "rename one",
                     quote_name(name_of(first)).text, quote_name(name_of(pool)).text);
        state->all->incomplete = true;
    }
    report_note(state->found, first_at, "the first is here");
}

// Most names are their own macro names, so only the others need a table.
static void check_macro_names(resolver *state) {
    name_map altered = {0};
    buffer macro = {0};
    for (entry *pool = state->all->pools.first; pool; pool = pool->next) {
        if (!has_key(pool->valid, KEY_NAME)) {
            continue;
        }
        macro.size = 0;
        add_c_identifier(&macro, span_of(name_of(pool)));
        if (strcmp(macro.data, name_of(pool)) == 0) {
            continue;
        }
        name_slot *slot =
            name_map_add(&altered, arena_text(&state->all->entries, macro.data, macro.size));
        const entry *other = slot->value ? slot->value : name_map_get(&state->pools, macro.data);
        slot->value = pool;
        if (other && strcmp(name_of(other), name_of(pool)) != 0) {
            report_error(state->found, site_of_key(pool, KEY_NAME),
                         "the pools %s and %s would both be POOL_%s in the header; rename one",
                         quote_name(name_of(other)).text, quote_name(name_of(pool)).text,
                         macro.data);
            report_note(state->found, site_of_key(other, KEY_NAME).at, "the other is here");
        }
    }
    buffer_free(&macro);
    name_map_free(&altered);
}

// Only a prewarm that was given for this very pool has to fit: an inherited one is capped.
static void check_prewarm(resolver *state, const entry *pool) {
    uint64_t prewarm = pool->values[KEY_PREWARM].number, most = pool->values[KEY_MAX_COUNT].number;
    if (!has_key(pool->given & pool->valid, KEY_PREWARM) || !has_key(pool->valid, KEY_MAX_COUNT) ||
        most == 0 || (prewarm == PREWARM_ALL ? most != POOLC_UNLIMITED : prewarm <= most)) {
        return;
    }
    site where = site_of_key(pool, KEY_PREWARM);
    if (prewarm == PREWARM_ALL) {
        report_error(state->found, where,
                     "prewarm cannot be 'all' when maxCount is 'unlimited'; give a number");
    } else {
        report_error(
            state->found, where,
            "prewarm %u is more than maxCount %u; lower it, write 'all', or raise maxCount",
            (unsigned)prewarm, (unsigned)most);
    }
    report_note(state->found, pool->written[KEY_MAX_COUNT], "maxCount is set here");
}

static void check_prefab(resolver *state, const entry *pool) {
    const char *id = pool->values[KEY_PREFAB].text;
    if (state->prefabs && has_key(pool->valid, KEY_PREFAB) && !name_map_get(state->prefabs, id)) {
        report_error(
            state->found, site_of_key(pool, KEY_PREFAB),
            "the prefab %s is not in the --prefabs list%s", quote_name(id).text,
            did_you_mean(nearest_name(state, &state->prefab_guesses, state->prefabs, id), "").text);
    }
}

// The pool that a change is for, or NULL after an error. `seen` holds the profile's earlier
// changes.
static entry *pool_to_change(resolver *state, entry *change, name_map *seen) {
    if (!has_key(change->valid, KEY_NAME)) {
        if (!has_key(change->given, KEY_NAME) && !change->doubtful) {
            report_error(state->found, here(change->at),
                         "this change has no name; add the name of the pool that it is for");
        }
        return NULL;
    }
    const char *name = name_of(change);
    entry *pool = name_map_get(&state->pools, name);
    if (!pool) {
        if (!state->all->incomplete) {
            report_error(
                state->found, site_of_key(change, KEY_NAME), "there is no pool named %s%s",
                quote_name(name).text,
                did_you_mean(nearest_name(state, &state->pool_guesses, &state->pools, name),
                             "; a profile only changes pools that the input files list")
                    .text);
        }
        return NULL;
    }
    name_slot *slot = name_map_add(seen, name);
    if (slot->value) {
        report_error(state->found, site_of_key(change, KEY_NAME),
                     "this profile changes %s twice; keep the changes in one place",
                     quote_name(name).text);
        report_note(state->found, site_of_key(slot->value, KEY_NAME).at, "the first is here");
        return NULL;
    }
    slot->value = change;
    return pool;
}

// Costs what the profile changes, however many pools there are.
static void resolve_profile(resolver *state, const entry_list *changes, bool apply) {
    name_map seen = {0};
    for (entry *change = changes->first; change; change = change->next) {
        entry *pool = pool_to_change(state, change, &seen);
        if (!pool) {
            continue;
        }
        entry changed = *change;
        copy_keys(&changed, pool, pool->valid & ~(unsigned)change->given);
        check_prewarm(state, &changed);
        check_prefab(state, change);
        if (apply) {
            copy_keys(pool, change, change->given & ~(1U << KEY_NAME));
        }
    }
    name_map_free(&seen);
}

static void report_unknown_profile(resolver *state, const char *name) {
    const name_map *profiles = &state->all->profiles;
    phrase known = say("; the input files have%s", profiles->count ? "" : " no profiles");
    for (size_t i = 0; i < profiles->count && strlen(known.text) < 200; i++) {
        known = say("%s%s %s", known.text, i ? "," : "", quote_name(profiles->slots[i].name).text);
    }
    report_error(state->found, NO_FILE, "there is no profile named %s%s", quote_name(name).text,
                 did_you_mean(name_map_nearest(profiles, name), known.text).text);
}

void resolve_pools(project *all, compile_options options, const name_map *prefabs, pool_set *out) {
    resolver state = {
        .all = all, .found = all->values.found, .prefabs = prefabs, .pools.by_key = true};
    if (!all->has_pools_key && !all->incomplete) {
        report_error(state.found, here((location){1, 1, 0, 1}),
                     "there are no pools; list them under 'pools:', as in the file that 'poolc "
                     "init' writes");
        all->incomplete = true;
    }
    name_map_reserve(&state.pools, all->pool_count);
    for (entry *pool = all->pools.first; pool; pool = pool->next) {
        if (has_key(pool->valid, KEY_NAME)) {
            index_pool(&state, pool);
        }
        check_prewarm(&state, pool);
    }
    if (options.macro_names) {
        check_macro_names(&state);
    }

    const entry_list *chosen =
        options.profile ? name_map_get(&all->profiles, options.profile) : NULL;
    for (size_t i = 0; i < all->profiles.count && options.every_profile; i++) {
        resolve_profile(&state, all->profiles.slots[i].value, false);
    }
    if (chosen) {
        resolve_profile(&state, chosen, true);
    } else if (options.profile && !all->incomplete) {
        report_unknown_profile(&state, options.profile);
    }
    for (const entry *pool = all->pools.first; pool && prefabs; pool = pool->next) {
        check_prefab(&state, pool);
    }
    name_map_free(&state.pools);
    name_map_free(&state.pool_guesses);
    name_map_free(&state.prefab_guesses);

    if (state.found->errors == 0) {
        out->pools = arena_allocate(&out->memory, all->pool_count * sizeof *out->pools);
        for (const entry *pool = all->pools.first; pool; pool = pool->next) {
            out->pools[out->count++] = definition_of(pool->values);
        }
    }
}
