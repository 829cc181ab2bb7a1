#include "pools/compile.h"

#include "pools/project.h"

#include <ctype.h>
#include <inttypes.h>

static const char *name_of(const entry *named) {
    return named->keys[KEY_NAME].value.text;
}

// ---- Names

// False if the entry has no valid name or, with an error, if an earlier one of the list has it too.
static bool check_name(project *all, const entry_list *list, const entry *named,
                       const char *advice) {
    const entry *first =
        named->keys[KEY_NAME].valid ? name_map_get(&list->by_name, name_of(named)) : NULL;
    if (first && first != named) {
        report_repeat(all->found, site_of_key(named, KEY_NAME), site_of_key(first, KEY_NAME).at,
                      formatted("the name %s", quote_name(name_of(named))), advice);
    }
    return first == named;
}

static const char *hash_of(const char *name) {
    return formatted("0x%016" PRIx64, poolc_key_of(name));
}

static const char *macro_of(const char *name) {
    return formatted("POOL_%s", c_identifier(name));
}

// Keys ignore case, `_` and `-`, so a user may well take two such spellings for one profile.
static const char *letters_of(const char *name) {
    buffer out = {0};
    for (; *name; name++) {
        buffer_repeat(&out, (char)tolower((unsigned char)*name), !strchr("_-", *name));
    }
    return buffer_finish(&out);
}

// Reports different names for which `derive` gives the same text.
static void check_distinct(project *all, const entry_list *list,
                           const char *(*derive)(const char *name), const char *what) {
    name_map seen = {0};
    for (const name_slot *each = list->by_name.first; each; each = each->hh.next) {
        name_slot *other = name_map_add(&seen, derive(each->name));
        if (other->value) {
            report_error(all->found, site_of_key(each->value, KEY_NAME),
                         "%s and %s have the same %s, %s; rename one",
                         quote_name(name_of(other->value)), quote_name(each->name), what,
                         quote_name(other->name));
            report_note(all->found, site_of_key(other->value, KEY_NAME).at, "the other is here");
        }
        other->value = each->value;
    }
}

// ---- One pool

// Only a prewarm that was given for this very pool has to fit: an inherited one is lowered.
static void check_prewarm(project *all, const entry *pool, const entry_key *max_count) {
    const entry_key *given = &pool->keys[KEY_PREWARM];
    uint64_t prewarm = given->value.number, most = max_count->value.number;
    if (!given->valid || given->defaulted || !max_count->valid || most == 0 ||
        (prewarm == PREWARM_ALL ? most != POOLC_UNLIMITED : prewarm <= most)) {
        return;
    }
    site where = site_of_key(pool, KEY_PREWARM);
    if (prewarm == PREWARM_ALL) {
        report_error(all->found, where,
                     "prewarm cannot be 'all' when maxCount is 'unlimited'; give a number");
    } else {
        report_error(
            all->found, where,
            "prewarm %u is more than maxCount %u; lower it, write 'all', or raise maxCount",
            (unsigned)prewarm, (unsigned)most);
    }
    report_note(all->found, max_count->written->at, "maxCount is set here");
}

static void check_prefabs(project *all, const entry *pool) {
    for (; pool && all->has_prefab_list; pool = pool->next) {
        const char *id = pool->keys[KEY_PREFAB].value.text;
        if (pool->keys[KEY_PREFAB].valid && !name_map_get(&all->prefabs, id)) {
            report_error(all->found, site_of_key(pool, KEY_PREFAB),
                         "the prefab %s is not in the --prefabs list%s", quote_name(id),
                         suggest_name(&all->prefabs, id, ""));
        }
    }
}

// ---- Listed groups

// The listed group that a pool is in, or NULL. A second one is reported.
static entry *listed_group_of(project *all, const entry *pool) {
    entry *first = NULL;
    const entry_key *groups = &pool->keys[KEY_GROUPS];
    for (const char *const *name = groups->value.names; groups->valid && *name; name++) {
        entry *group = name_map_get(&all->declared[SECTION_GROUPS].by_name, *name);
        if (group && first) {
            report_error(all->found, site_of_key(pool, KEY_GROUPS),
                         "%s and %s are both listed under the top-level 'groups', but a pool can "
                         "be in only one listed group; take it out of one",
                         quote_name(name_of(first)), quote_name(*name));
            report_note(all->found, site_of_key(group, KEY_NAME).at, "the second is listed here");
        }
        first = first ? first : group;
    }
    return first;
}

static void count_member(project *all, const entry *pool, long step) {
    entry *group = listed_group_of(all, pool);
    if (group) {
        group->members += step;
    }
}

static const char *advice_on_unused(const project *all, const entry *group) {
    suggestion nearest = {.typed = name_of(group)};
    for (const entry *pool = all->declared[SECTION_POOLS].first; pool; pool = pool->next) {
        for (const char *const *name = pool->keys[KEY_GROUPS].value.names; name && *name; name++) {
            if (!name_map_get(&all->declared[SECTION_GROUPS].by_name, *name)) {
                suggestion_offer(&nearest, *name);
            }
        }
    }
    return did_you_mean(nearest.best, "; add it to the 'groups' of its pools, or remove it here");
}

// ---- Profiles. Each step costs what the profile changes, however many pools there are.

// The pool or group that a change is for, or NULL with an error.
static entry *find_target(project *all, section list, const entry_list *changes,
                          const entry *change) {
    const char *noun = lists[list].noun;
    if (!change->keys[KEY_NAME].written && !change->incomplete) {
        report_error(all->found, here(change->at),
                     "this change has no name; add the name of the %s that it is for", noun);
    }
    if (!change->keys[KEY_NAME].written ||
        !check_name(all, changes, change, "a profile cannot change it twice, so join the two")) {
        return NULL;
    }
    const name_map *declared = &all->declared[list].by_name;
    const char *name = name_of(change);
    entry *target = name_map_get(declared, name);
    if (!target && !all->incomplete) {
        const char *rule =
            formatted("; a profile changes only what the top-level '%ss' lists", noun);
        report_error(all->found, site_of_key(change, KEY_NAME), "there is no %s named %s%s", noun,
                     quote_name(name), suggest_name(declared, name, rule));
    }
    return target;
}

// With a `step` of 1, moves each pool to the listed group that its change gives it. -1 moves it
// back.
static void move_members(project *all, const entry *change, long step) {
    for (; change; change = change->next) {
        if (change->target && change->keys[KEY_GROUPS].valid) {
            count_member(all, change->target, -step);
            count_member(all, change, step);
        }
    }
}

static void check_changed_pool(project *all, const entry *change) {
    const entry *sized = change->keys[KEY_MAX_COUNT].written ? change : change->target;
    check_prewarm(all, change, &sized->keys[KEY_MAX_COUNT]);
    const entry *left =
        change->keys[KEY_GROUPS].valid ? listed_group_of(all, change->target) : NULL;
    if (left && left->members == 0 && !all->found->errors) {
        report_error(
            all->found, site_of_key(change, KEY_GROUPS),
            "this profile leaves no pool in the listed group %s; keep one in it, or give the "
            "group 'maxCount: unlimited' to lift its cap",
            quote_name(name_of(left)));
    }
}

static void check_changes(project *all, section list, const entry_list *changes, bool apply) {
    entry *first = changes->first;
    for (entry *change = first; change; change = change->next) {
        change->target = find_target(all, list, changes, change);
    }
    move_members(all, first, 1);
    for (const entry *change = first; change; change = change->next) {
        if (!change->target) {
            continue;
        }
        check_changed_pool(all, change); // A group has none of the keys that this looks at.
        for (pool_key key = KEY_NAME + 1; key < KEY_COUNT && apply; key++) {
            if (change->keys[key].written) {
                change->target->keys[key] = change->keys[key];
            }
        }
    }
    if (!apply) {
        move_members(all, first, -1);
    }
}

static void report_unknown_profile(project *all, const char *name) {
    const char *known = "";
    for (const entry *each = all->profiles.first; each; each = each->next) {
        known = joined(known, ", ", quote_name(name_of(each)));
    }
    known = formatted("; the input files have %s", *known ? known : "no profiles");
    report_error(all->found, (site){0}, "there is no profile named %s%s", quote_name(name),
                 suggest_name(&all->profiles.by_name, name, known));
}

// ---- The whole

static void check_declared(project *all, bool macro_names) {
    const entry_list *pools = &all->declared[SECTION_POOLS];
    for (const entry_list *list = all->declared; list < all->declared + LIST_COUNT; list++) {
        for (const entry *each = list->first; each; each = each->next) {
            check_name(all, list, each, "each needs its own");
        }
    }
    check_distinct(all, pools, hash_of, "hash, by which the game finds a pool");
    if (macro_names) {
        check_distinct(all, pools, macro_of, "name in the header");
    }
    check_distinct(all, &all->profiles, letters_of, "spelling but for letter case, '_' and '-'");
    for (const entry *pool = pools->first; pool; pool = pool->next) {
        check_prewarm(all, pool, &pool->keys[KEY_MAX_COUNT]);
        count_member(all, pool, 1);
    }
    // An error may have hidden a group's members.
    const entry *group = all->found->errors ? NULL : all->declared[SECTION_GROUPS].first;
    for (; group; group = group->next) {
        if (group->members == 0) {
            report_error(all->found, site_of_key(group, KEY_NAME), "no pool is in the group %s%s",
                         quote_name(name_of(group)), advice_on_unused(all, group));
        }
    }
}

void check_project(project *all, compile_options options) {
    check_declared(all, options.macro_names);
    const entry *chosen =
        options.profile ? name_map_get(&all->profiles.by_name, options.profile) : NULL;
    if (options.profile && !chosen && !all->incomplete) {
        report_unknown_profile(all, options.profile);
    }
    for (const entry *each = all->profiles.first; each; each = each->next) {
        if (options.profile ? each == chosen : options.every_profile) {
            check_changes(all, SECTION_POOLS, &each->changes[SECTION_POOLS], each == chosen);
            check_changes(all, SECTION_GROUPS, &each->changes[SECTION_GROUPS], each == chosen);
            check_prefabs(all, each->changes[SECTION_POOLS].first);
        }
    }
    check_prefabs(all, all->declared[SECTION_POOLS].first);
}

// Spaces around an id cannot be part of it, since a pool file could not name such a prefab.
static bool read_prefab_list(project *all, const source *file) {
    for (span rest = source_text(file); rest.at < rest.end;) {
        span id = trimmed(take_line(&rest));
        if (why_unclean(id)) {
            report_error(all->found, here(locate(file, id.at)),
                         "this line %s; the list must be UTF-8 text with one prefab id a line",
                         why_unclean(id));
            return false;
        }
        if (id.at < id.end) {
            char *copy = copy_of(id.at, span_size(id));
            name_map_add(&all->prefabs, copy)->value = copy;
        }
    }
    return true;
}

static void define(poolc_definition *out, const entry *given) {
    for (pool_key key = 0; key < KEY_COUNT; key++) {
        if (given->keys[key].valid) {
            set_field(out, &pool_keys[key], given->keys[key].value);
        }
    }
    out->key = poolc_key_of(out->name);
    if (out->prewarm == PREWARM_ALL && out->max_count == POOLC_UNLIMITED) {
        out->prewarm = 0;
    } else if (out->prewarm > out->max_count) {
        out->prewarm = out->max_count;
    }
    while (out->groups && out->groups[out->group_count]) {
        out->group_count++;
    }
}

static poolc_definition *definitions_of(const entry_list *list, size_t *count) {
    poolc_definition *all = new_memory(list->count * sizeof *all);
    for (const entry *each = list->first; each; each = each->next) {
        define(&all[(*count)++], each);
    }
    return all;
}

bool compile_pools(diagnostics *found, size_t count, compile_options options, pool_set *out) {
    *out = (pool_set){0};
    project all = {.found = found};
    project_read_files(&all, count);
    if (!all.declared[SECTION_POOLS].home.node && !all.incomplete) {
        report_error(found, here((location){.file = found->files}),
                     "there are no pools; list them under 'pools:', as in the file that 'poolc "
                     "init' writes");
        all.incomplete = true;
    }
    all.has_prefab_list = options.has_prefab_list && read_prefab_list(&all, &found->files[count]);
    check_project(&all, options);
    if (found->errors == 0) {
        out->pools = definitions_of(&all.declared[SECTION_POOLS], &out->count);
        out->groups = definitions_of(&all.declared[SECTION_GROUPS], &out->group_count);
    }
    return found->errors == 0;
}

name_map groups_of(const pool_set *set) {
    name_map listed = {0}, groups = {0};
    for (size_t i = 0; i < set->group_count; i++) {
        name_map_add(&listed, set->groups[i].name)->value = &set->groups[i];
    }
    for (const poolc_definition *pool = set->pools; pool < set->pools + set->count; pool++) {
        for (size_t i = 0; i < pool->group_count; i++) {
            name_map_add(&groups, pool->groups[i])->value = name_map_get(&listed, pool->groups[i]);
        }
    }
    return groups;
}
