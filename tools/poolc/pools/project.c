#include "pools/project.h"

#include "syntax/hints.h"

#include <ctype.h>

// ---- Reading a map's fields by a table of keys

typedef struct {
    yaml_value key, value; // The key has text.
    const node *map;       // Where it is written: the map being read, or one merged into it.
    const node *written;   // The key as it stands in `map`, which may be an alias.
} field;

typedef struct {
    project *all;
    yaml_value whole;
    const key_spec *keys;    // NULL for `profiles`, where the author names every key.
    field fields[KEY_COUNT]; // `map` is NULL in those that are not given.
    name_map free_keys;      // The fields that the author names: `x-` keys, or profiles.
    // A key was not understood. It may be the one that seems to be missing, or the value that seems
    // to be empty, so neither is reported.
    bool incomplete;
    bool missing_dash;     // Two entries became one map, so every further repeat has that cause.
    bool invisible_indent; // Likewise for unknown keys, once a line is indented with no-break
                           // spaces.
} key_map;

static bool is_empty(const node *value) {
    return value->kind == NODE_NULL && value->length == 0;
}

static bool is_entry(const key_map *map) {
    return map->keys == pool_keys || map->keys == group_keys;
}

static phrase explain_unknown(const key_spec *keys, const field *unknown) {
    span typed = node_text(unknown->key.node);
    int top_level = find_key(document_keys, typed);
    phrase why;
    if (find_typo(typed, &why)) {
        return phrase_of("; %s", why.text);
    }
    const char *misplaced = NULL;
    if (unknown->map->flow && is_empty(unknown->value.node)) {
        misplaced = "inside { } a comma ends a value, so write numbers without one, lists in [ ] "
                    "and other text in quotes";
    } else if (keys == profile_keys && top_level == SECTION_DEFAULTS) {
        misplaced = "a profile has no defaults, so list each pool that it changes under 'pools'";
    } else if (keys == group_keys && top_level == SECTION_POOLS) {
        misplaced = "a group does not list its pools, so name the group in each pool's 'groups'";
    } else if (find_key(pool_keys, typed) >= 0) {
        misplaced = "it belongs to a pool, so put it under a '- name:' in 'pools'";
    } else if (top_level >= 0) {
        misplaced = "it belongs at the top level, with no indentation";
    }
    if (misplaced) {
        return phrase_of("; %s", misplaced);
    }
    suggestion nearest = {.typed = typed.at};
    phrase known = {""};
    for (int i = 0; i < KEY_COUNT; i++) {
        if (keys[i].name) {
            suggestion_offer(&nearest, keys[i].name);
            phrase_join(&known, ", ", keys[i].name);
        }
        if (keys[i].synonym) {
            suggestion_offer(&nearest, keys[i].synonym);
        }
    }
    const char *others = keys == document_keys ? " and any that starts with 'x-'" : "";
    return did_you_mean(nearest.best,
                        phrase_of("; the keys here are %s%s", known.text, others).text);
}

// For two fields with one key: true if that is a mistake, and not the work of a merge.
static bool is_repeat(const field *first, const field *again) {
    return first->map == again->map && first->written != again->written;
}

static void report_repeat(const key_map *map, const field *first, const field *again) {
    report_error(map->all->found, site_of(again->key), "the key %s is repeated from line %u%s",
                 quote(node_text(again->key.node)).text, (unsigned)first->key.node->at.line,
                 map->missing_dash ? "; if a new entry starts here, its '-' is missing" : "");
    report_note(map->all->found, first->key.node->at, "it is first given here");
}

static void add_free_key(key_map *map, const field *next) {
    name_slot *slot = name_map_add(&map->free_keys, next->key.node->text);
    if (!slot->value) {
        slot->value = arena_copy(map->all->memory, next, sizeof *next);
        check_limit(map->all->found, next->key.node->at, name_map_count(&map->free_keys), MOST_KEYS,
                    "keys in one mapping, with those that it merges");
    } else if (is_repeat(slot->value, next)) {
        report_repeat(map, slot->value, next);
    }
}

// The first field with a key is the one that counts.
static void add_field(key_map *map, const field *next) {
    span typed = node_text(next->key.node);
    int key = map->keys ? find_key(map->keys, typed) : -1;
    if (!map->keys ||
        (map->keys == document_keys &&
         (starts_with(typed, "x-") || starts_with(typed, "X-") || same_word(typed, "$schema")))) {
        add_free_key(map, next);
    } else if (key < 0) {
        if (!map->invisible_indent) {
            report_error(map->all->found, site_of(next->key), "unknown key %s%s", quote(typed).text,
                         explain_unknown(map->keys, next).text);
        }
        map->invisible_indent |= typed.at < typed.end && is_invisible(take_character(&typed));
        map->incomplete = true;
    } else if (!map->fields[key].map) {
        map->fields[key] = *next;
    } else if (is_repeat(&map->fields[key], next) && !map->missing_dash) {
        bool is_first_key = map->fields[key].written == next->map->first;
        map->missing_dash =
            is_entry(map) && (key == KEY_NAME || (is_first_key && map->fields[KEY_NAME].map));
        map->incomplete |= map->missing_dash;
        report_repeat(map, &map->fields[key], next);
    }
}

static void skip_value(key_map *map, yaml_value value, const char *why) {
    if (value.node->kind != NODE_BROKEN) {
        report_error(map->all->found, site_of(value), "%s", why);
    }
    map->incomplete = true;
}

static void add_fields(key_map *map, yaml_value from);

static void add_merged(key_map *map, yaml_value merged, bool may_be_list) {
    if (merged.node->kind == NODE_MAP) {
        add_fields(map, merged);
    } else if (merged.node->kind == NODE_LIST && may_be_list) {
        for (const node *item = merged.node->first; item; item = item->next) {
            add_merged(map, follow(item, merged.alias), false);
        }
    } else {
        skip_value(map, merged,
                   "'<<' copies the keys of an anchor: write '<<: *name' or '<<: [*a, *b]'");
    }
}

// Adds a map's own fields, and then those that it merges with `<<`.
static void add_fields(key_map *map, yaml_value from) {
    diagnostics *found = map->all->found;
    const node *merged = NULL;
    size_t errors = found->errors;
    for (const node *key = from.node->first; key && !found->stopped; key = key->next->next) {
        field next = {follow(key, from.alias), follow(key->next, from.alias), from.node, key};
        if (next.key.node->kind != NODE_TEXT && next.key.node->kind != NODE_NULL) {
            skip_value(map, next.key,
                       "a key must be a word; text that starts with '{' or '[' needs quotes");
        } else if (!is_merge_key(next.key.node)) {
            add_field(map, &next);
        } else if (!merged) {
            merged = key->next;
        } else {
            // Two list items may have become one. An earlier error would have the same cause, and
            // so would any in the keys that follow.
            if (found->errors == errors) {
                report_error(
                    found, site_of(next.key),
                    "the key '<<' is repeated; %smerge several anchors with '<<: [*a, *b]'",
                    merged->next == key
                        ? ""
                        : "if a new entry starts here, its '-' is missing; otherwise ");
            }
            map->incomplete = true;
            break;
        }
    }
    if (merged) {
        add_merged(map, follow(merged, from.alias), true);
    }
    map->incomplete |= from.node->unfinished || found->stopped;
}

// Fields with no value are reported and left out.
static key_map read_key_map(project *all, yaml_value value, const key_table keys) {
    key_map map = {.all = all, .whole = value, .keys = keys};
    add_fields(&map, value);
    name_map_free(&map.free_keys);
    bool had_error = map.incomplete;
    for (int key = 0; key < KEY_COUNT; key++) {
        field *given = &map.fields[key];
        if (!given->map || !is_empty(given->value.node)) {
            continue;
        }
        const char *name = keys[key].name;
        phrase advice = is_entry(&map) ? phrase_of("it takes %s", describe_values(&keys[key]).text)
                        : key < LIST_COUNT
                            ? phrase_of("list %s under it, or write '%s: []'", name, name)
                            : phrase_of("indent its keys under it, or remove it");
        if (!had_error) {
            report_error(all->found, site_of(given->key), "%s has no value; %s", name, advice.text);
        }
        given->map = NULL;
        map.incomplete = true;
    }
    return map;
}

// False, with an error that says what is wanted, unless the value is of this kind.
static bool check_kind(project *all, yaml_value value, node_kind kind, const char *wanted) {
    if (value.node->kind != kind && value.node->kind != NODE_BROKEN) {
        phrase why;
        bool typo = value.node->kind == NODE_TEXT && find_typo(node_text(value.node), &why);
        report_error(all->found, site_of(value), "%s", typo ? why.text : wanted);
    }
    all->incomplete |= value.node->kind != kind;
    return value.node->kind == kind;
}

// ---- Pools and groups

#define POOL_EXAMPLE "'- name: Bullet', with its other keys lined up under 'name'"
#define GROUP_EXAMPLE                                                                              \
    "'- {name: effects, maxCount: 64}'. If these are one pool's groups, line them up under its "   \
    "'name'"

static const struct {
    const char *list, *item;
} wanted_shapes[LIST_COUNT] = {
    [SECTION_POOLS] = {"'pools' must be a list; start each pool like " POOL_EXAMPLE,
                       "a pool is a set of keys; write " POOL_EXAMPLE},
    [SECTION_GROUPS] = {"here 'groups' must be a list of caps, such as " GROUP_EXAMPLE,
                        "here a group is a set of keys, such as " GROUP_EXAMPLE},
};

static entry_key read_key(project *all, const key_spec *key, yaml_value value) {
    entry_key given = {.written = value.node, .aliased = value.alias != NULL};
    given.valid = read_setting(all->found, all->memory, key, value, &given.value);
    return given;
}

static entry read_entry(project *all, yaml_value value, const key_table keys) {
    key_map map = read_key_map(all, value, keys);
    entry read = {.at = site_of(value).at, .incomplete = map.incomplete};
    for (pool_key key = 0; key < KEY_COUNT; key++) {
        if (map.fields[key].map) {
            read.keys[key] = read_key(all, &keys[key], map.fields[key].value);
        }
    }
    return read;
}

// `to` is the project's own lists, or a profile's.
static void add_entry(project *all, entry_list *to, section list, const entry *read) {
    bool fits;
    if (to == all->declared) {
        fits = check_limit(all->found, read->at, to[list].count + 1, BLOB_MOST_POOLS,
                           document_keys[list].name);
        all->incomplete |= read->incomplete || !read->keys[KEY_NAME].valid;
    } else {
        fits = check_limit(all->found, read->at, ++all->change_count, MOST_CHANGES,
                           "changes in profiles");
    }
    if (fits) {
        entry *added = arena_copy(all->memory, read, sizeof *read);
        *(to[list].last ? &to[list].last->next : &to[list].first) = added;
        to[list].last = added;
        to[list].count++;
    }
}

// Gives a declared entry the defaults, and reports the keys that it still lacks.
static void complete_entry(project *all, entry *read, section list, const entry *defaults) {
    phrase missing = {""}, examples = {""};
    for (pool_key key = 0; key < KEY_COUNT; key++) {
        const key_spec *spec = &lists[list].keys[key];
        if (!read->keys[key].written && list == SECTION_POOLS) {
            read->keys[key] = defaults->keys[key];
            read->keys[key].defaulted = true;
        }
        if (spec->required && !read->keys[key].written) {
            phrase_join(&missing, " and no ", spec->name);
            phrase_join(&examples, " and ", phrase_of("'%s: %s'", spec->name, spec->example).text);
        }
    }
    if (*missing.text && !read->incomplete && !defaults->incomplete) {
        const entry_key *name = &read->keys[KEY_NAME];
        phrase which = name->valid ? phrase_of("the %s %s", lists[list].noun,
                                               quote_name(name->value.text).text)
                                   : phrase_of("this %s", lists[list].noun);
        report_error(all->found, here(read->at), "%s has no %s; add, for example, %s", which.text,
                     missing.text, examples.text);
    }
}

// Reads the pools and groups of a document or, with no defaults, of a profile.
static void read_lists(project *all, const key_map *map, entry_list *to, const entry *defaults) {
    for (section list = 0; list < (section)LIST_COUNT; list++) {
        yaml_value items = map->fields[list].value;
        to[list].holder = map->whole;
        if (!map->fields[list].map ||
            !check_kind(all, items, NODE_LIST, wanted_shapes[list].list)) {
            continue;
        }
        to[list].written = items;
        for (const node *item = items.node->first; item && !all->found->stopped;
             item = item->next) {
            yaml_value value = follow(item, items.alias);
            if (!check_kind(all, value, NODE_MAP, wanted_shapes[list].item)) {
                continue;
            }
            entry read = read_entry(all, value, lists[list].keys);
            read.item = items.alias ? NULL : item;
            if (defaults) {
                complete_entry(all, &read, list, defaults);
            }
            add_entry(all, to, list, &read);
        }
    }
}

void project_add_pool(project *all, location at, const node *const values[KEY_COUNT]) {
    entry pool = {.at = at};
    for (pool_key key = 0; key < KEY_COUNT; key++) {
        if (values[key]) {
            pool.keys[key] = read_key(all, &pool_keys[key], follow(values[key], NULL));
        }
    }
    add_entry(all, all->declared, SECTION_POOLS, &pool);
}

// ---- Profiles and documents

static void check_profile_name(project *all, yaml_value name) {
    phrase why;
    if (!is_clean_text(node_text(name.node), &why)) {
        report_error(all->found, site_of(name), "the profile's name %s %s; remove it",
                     quote(node_text(name.node)).text, why.text);
        all->incomplete = true;
    }
    // Keys ignore case, `_` and `-`, so a user may well take two such spellings for one profile.
    char *folded = arena_allocate(all->memory, name.node->length + 1), *end = folded;
    for (const char *at = name.node->text; *at; at++) {
        if (*at != '_' && *at != '-') {
            *end++ = (char)tolower((unsigned char)*at);
        }
    }
    name_slot *slot = name_map_add(&all->profile_spellings, folded);
    const node *first = slot->value;
    if (first) {
        report_error(all->found, site_of(name),
                     "the profile %s differs from %s only in letter case, '_' or '-'; spell them "
                     "alike, or rename one",
                     quote_name(name.node->text).text, quote_name(first->text).text);
        report_note(all->found, first->at, "the other is here");
    }
    slot->value = arena_copy(all->memory, name.node, sizeof(node));
}

static void read_profile(project *all, const field *next) {
    name_slot *slot = name_map_add(&all->profiles, next->key.node->text);
    if (!slot->value) {
        check_profile_name(all, next->key);
        slot->value = arena_allocate(all->memory, LIST_COUNT * sizeof(entry_list));
    }
    if (check_limit(all->found, site_of(next->key).at, name_map_count(&all->profiles),
                    MOST_PROFILES, "profiles") &&
        check_kind(
            all, next->value, NODE_MAP,
            "a profile holds 'pools:' or 'groups:', and then the list of those that it changes")) {
        key_map map = read_key_map(all, next->value, profile_keys);
        read_lists(all, &map, slot->value, NULL);
    }
}

static entry read_defaults(project *all, yaml_value value) {
    if (!check_kind(all, value, NODE_MAP,
                    "'defaults' holds keys, such as 'eviction: none', with no '-'")) {
        return (entry){.incomplete = true};
    }
    entry defaults = read_entry(all, value, pool_keys);
    if (defaults.keys[KEY_NAME].valid) {
        report_error(all->found, site_of_key(&defaults, KEY_NAME),
                     "'defaults' cannot give a name; each pool needs its own");
        defaults.keys[KEY_NAME].valid = false;
    }
    return defaults;
}

static void read_document(project *all, yaml_value root) {
    if (is_empty(root.node) || (root.node->unfinished && root.node->kind != NODE_MAP) ||
        !check_kind(
            all, root, NODE_MAP,
            "a pool file starts with 'pools:', and then lists each pool like " POOL_EXAMPLE)) {
        return;
    }
    key_map map = read_key_map(all, root, document_keys);
    const field *fields = map.fields;
    all->incomplete |= map.incomplete;
    all->has_pools_key |= fields[SECTION_POOLS].map != NULL;

    entry defaults = {0};
    if (fields[SECTION_DEFAULTS].map) {
        defaults = read_defaults(all, fields[SECTION_DEFAULTS].value);
        if (!fields[SECTION_POOLS].map && !map.incomplete) {
            report_error(
                all->found, site_of(fields[SECTION_DEFAULTS].key),
                "defaults cover only their own document, and this one has no pools; move them "
                "to each file or '---' document that lists pools");
            all->incomplete = true;
        }
    }
    defaults.incomplete |= map.incomplete;
    read_lists(all, &map, all->declared, &defaults);

    if (fields[SECTION_PROFILES].map &&
        check_kind(all, fields[SECTION_PROFILES].value, NODE_MAP,
                   "'profiles' holds each profile's name as a key, such as 'mobile:'")) {
        key_map profiles = {.all = all};
        add_fields(&profiles, fields[SECTION_PROFILES].value);
        for (const name_slot *each = profiles.free_keys.first; each && !all->found->stopped;
             each = each->hh.next) {
            read_profile(all, each->value);
        }
        all->incomplete |= profiles.incomplete;
        name_map_free(&profiles.free_keys);
    }
}

static bool starts_with_key(span text) {
    return guess_pool_key(take_key_word(&text)) >= 0;
}

static void read_pool_file(project *all, uint16_t index) {
    yaml_input input = {all->found, index, all->memory, .starts_with_key = starts_with_key,
                        .finds_ends = all->finds_ends};
    const node *root;
    all->incomplete |= !read_yaml(input, &root);
    for (; root; root = root->next) {
        read_document(all, follow(root, NULL));
    }
    all->incomplete |= all->found->stopped;
}

void project_read_files(project *all, size_t count) {
    for (size_t i = 0; i < count && !all->found->stopped; i++) {
        read_pool_file(all, (uint16_t)i);
    }
}

void project_free(project *all) {
    name_map_free(&all->by_name[SECTION_POOLS]);
    name_map_free(&all->by_name[SECTION_GROUPS]);
    name_map_free(&all->prefabs);
    name_map_free(&all->profiles);
    name_map_free(&all->profile_spellings);
}
