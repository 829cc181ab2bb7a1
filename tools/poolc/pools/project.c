#include "pools/project.h"

#include "syntax/hints.h"

// ---- Reading a map's fields by a table of keys

typedef struct {
    yaml_value key, value; // `key.node` has text, or is NULL if the field is not given.
    size_t map_number;     // Tells apart the map that is being read and those merged into it.
} field;

typedef struct {
    project *all;
    const key_spec *keys; // NULL for `profiles`, where the author names every key.
    field fields[KEY_COUNT];
    name_map free_keys; // The fields that the author names: `x-` keys, or profiles.
    size_t map_count;
    // A key was not understood. It may be the one that seems to be missing, or the value that seems
    // to be empty, so neither is reported.
    bool incomplete;
} key_map;

static bool is_empty(const node *value) {
    return value->kind == NODE_NULL && value->length == 0;
}

// False, with an error that says what is wanted, unless the value is of this kind.
static bool check_kind(project *all, yaml_value value, node_kind kind, const char *wanted) {
    if (value.node->kind != kind && value.node->kind != NODE_BROKEN) {
        if (value.node->kind == NODE_TEXT) {
            find_typo(node_text(value.node), &wanted);
        }
        report_error(all->found, site_of(value), "%s%s",
                     is_empty(value.node) ? "there is no value here; " : "", wanted);
    }
    all->incomplete |= value.node->kind != kind;
    return value.node->kind == kind;
}

static const char *why_misplaced(const key_spec *keys, const field *unknown) {
    span typed = node_text(unknown->key.node);
    int top_level = find_key(document_keys, typed);
    return unknown->key.node->flow && is_empty(unknown->value.node)
               ? "inside { } a comma ends a value, so write numbers without one, lists in [ ] and "
                 "other text in quotes"
           : keys == profile_keys && top_level == SECTION_DEFAULTS
               ? "a profile has no defaults, so list each pool that it changes under 'pools'"
           : keys == group_keys && top_level == SECTION_POOLS
               ? "a group does not list its pools, so name the group in each pool's 'groups'"
           : find_key(pool_keys, typed) >= 0
               ? "it belongs to a pool, so put it under a '- name:' in 'pools'"
           : top_level >= 0 ? "it belongs at the top level, with no indentation"
                            : NULL;
}

static const char *explain_unknown(const key_spec *keys, const field *unknown) {
    span typed = node_text(unknown->key.node);
    const char *why = why_misplaced(keys, unknown);
    find_typo(typed, &why);
    if (why) {
        return formatted("; %s", why);
    }
    suggestion nearest = {.typed = typed.at};
    const char *known = "";
    for (int i = 0; i < KEY_COUNT; i++) {
        if (keys[i].name) {
            suggestion_offer(&nearest, keys[i].name);
            known = joined(known, ", ", keys[i].name);
        }
        if (keys[i].synonym) {
            suggestion_offer(&nearest, keys[i].synonym);
        }
    }
    const char *others = keys == document_keys ? " and any that starts with 'x-'" : "";
    return did_you_mean(nearest.best, formatted("; the keys here are %s%s", known, others));
}

// Where the map keeps the field with this key. NULL, with an error, if the key is unknown.
static field *place_of(key_map *map, const field *next) {
    diagnostics *found = map->all->found;
    span typed = node_text(next->key.node);
    if (!map->keys ||
        (map->keys == document_keys &&
         (starts_with(typed, "x-") || starts_with(typed, "X-") || same_word(typed, "$schema")))) {
        name_slot *slot = name_map_add(&map->free_keys, typed.at);
        check_limit(found, next->key.node->at, name_map_count(&map->free_keys), MOST_KEYS,
                    "keys in one mapping, with those that it merges");
        slot->value = slot->value ? slot->value : new_memory(sizeof *next);
        return slot->value;
    }
    int key = find_key(map->keys, typed);
    if (key < 0) {
        report_error(found, site_of(next->key), "unknown key %s%s", quote(typed),
                     explain_unknown(map->keys, next));
        map->incomplete = true;
    }
    return key < 0 ? NULL : &map->fields[key];
}

static const char *repeat_advice(const key_map *map, const node *key) {
    return is_merge_key(key) ? "merge several anchors with '<<: [*a, *b]', or if a new entry "
                               "starts here, its '-' is missing"
           : map->keys == pool_keys || map->keys == group_keys
               ? "keep one, or if a new entry starts here, its '-' is missing"
               : "keep one";
}

// The first field with a key is the one that counts. False after a mistake that the next keys
// would share: two entries have become one map, or the lines are indented with no-break spaces.
static bool add_field(key_map *map, const field *next, field *merge) {
    const node *key = next->key.node;
    if (key->kind != NODE_NULL &&
        !check_kind(map->all, next->key, NODE_TEXT,
                    "a key must be a word; text that starts with '{' or '[' needs quotes")) {
        return false;
    }
    span typed = node_text(key);
    field *first = is_merge_key(key) ? merge : place_of(map, next);
    if (!first) {
        return typed.at == typed.end || !is_invisible(take_character(&typed));
    }
    if (first->map_number == next->map_number) {
        report_repeat(map->all->found, site_of(next->key), first->key.node->at,
                      formatted("the key %s", quote(typed)), repeat_advice(map, key));
        return false;
    }
    *first = first->key.node ? *first : *next;
    return true;
}

// Adds a map's own fields, and then those that it merges with `<<`.
static void add_fields(key_map *map, yaml_value from) {
    field merge = {0};
    size_t number = ++map->map_count;
    const node *key = from.node->first;
    for (; key && !map->all->found->stopped; key = key->next->next) {
        field next = {follow(key, from.alias), follow(key->next, from.alias), number};
        if (!add_field(map, &next, &merge)) {
            break;
        }
    }
    map->incomplete |= key || from.node->unfinished;
    const node *item = merge.value.node;
    bool is_list = item && item->kind == NODE_LIST;
    for (item = is_list ? item->first : item; item; item = is_list ? item->next : NULL) {
        yaml_value merged = follow(item, merge.value.alias);
        if (check_kind(map->all, merged, NODE_MAP,
                       "'<<' copies the keys of an anchor: write '<<: *name' or '<<: [*a, *b]'")) {
            add_fields(map, merged);
        } else {
            map->incomplete = true;
        }
    }
}

static key_map read_key_map(project *all, yaml_value value, const key_table keys) {
    key_map map = {.all = all, .keys = keys};
    add_fields(&map, value);
    name_map_clear(&map.free_keys);
    for (field *each = map.fields; map.incomplete && each < map.fields + KEY_COUNT; each++) {
        *each = each->key.node && is_empty(each->value.node) ? (field){0} : *each;
    }
    return map;
}

// ---- Pools and groups

static entry read_entry(project *all, yaml_value value, const key_table keys) {
    key_map map = read_key_map(all, value, keys);
    entry read = {.at = site_of(value).at, .incomplete = map.incomplete};
    for (pool_key key = 0; key < KEY_COUNT; key++) {
        if (map.fields[key].key.node) {
            read.keys[key] = read_key(all->found, &keys[key], map.fields[key].value);
        }
    }
    return read;
}

static entry *append_entry(entry_list *to, const entry *added) {
    entry *copy = copy_of(added, sizeof *added);
    *(to->last ? &to->last->next : &to->first) = copy;
    to->count++;
    if (copy->keys[KEY_NAME].valid) {
        name_slot *slot = name_map_add(&to->by_name, copy->keys[KEY_NAME].value.text);
        slot->value = slot->value ? slot->value : copy;
    }
    return to->last = copy;
}

entry *project_add(project *all, entry_list *to, section list, const entry *added) {
    if (to == all->declared) {
        check_limit(all->found, added->at, to[list].count + 1, BLOB_MOST_POOLS,
                    document_keys[list].name);
        all->incomplete |= added->incomplete || !added->keys[KEY_NAME].valid;
    } else {
        check_limit(all->found, added->at, ++all->change_count, MOST_CHANGES,
                    "changes in profiles");
    }
    return append_entry(&to[list], added);
}

// Gives a declared entry the defaults, and reports the keys that it still lacks.
static void complete_entry(project *all, entry *read, section list, const entry *defaults) {
    const char *missing = "", *examples = "";
    for (pool_key key = 0; key < KEY_COUNT; key++) {
        const key_spec *spec = &lists[list].keys[key];
        if (!read->keys[key].written && list == SECTION_POOLS) {
            read->keys[key] = defaults->keys[key];
            read->keys[key].defaulted = true;
        }
        if (spec->example && !read->keys[key].written) {
            missing = joined(missing, " and no ", spec->name);
            examples = joined(examples, " and ", formatted("'%s: %s'", spec->name, spec->example));
        }
    }
    if (*missing && !read->incomplete && !defaults->incomplete) {
        const entry_key *name = &read->keys[KEY_NAME];
        const char *which =
            name->valid ? formatted("the %s %s", lists[list].noun, quote_name(name->value.text))
                        : formatted("this %s", lists[list].noun);
        report_error(all->found, here(read->at), "%s has no %s; add, for example, %s", which,
                     missing, examples);
    }
}

// Reads the pools and groups of a document or, with no defaults, of a profile.
static void read_lists(project *all, const key_map *map, entry_list *to, const entry *defaults) {
    for (section list = 0; list < (section)LIST_COUNT; list++) {
        yaml_value items = map->fields[list].value;
        if (!items.node || !check_kind(all, items, NODE_LIST, lists[list].wanted_list)) {
            continue;
        }
        to[list].home = items;
        for (const node *item = items.node->first; item && !all->found->stopped;
             item = item->next) {
            yaml_value value = follow(item, items.alias);
            if (!check_kind(all, value, NODE_MAP, lists[list].wanted_item)) {
                continue;
            }
            entry read = read_entry(all, value, lists[list].keys);
            read.item = items.alias ? NULL : item;
            if (defaults) {
                complete_entry(all, &read, list, defaults);
            }
            project_add(all, to, list, &read);
        }
    }
}

// ---- Profiles and documents

static entry *add_profile(project *all, yaml_value name) {
    const char *why = why_unclean(node_text(name.node));
    if (why) {
        report_error(all->found, site_of(name), "the profile's name %s %s; remove it",
                     quote(node_text(name.node)), why);
        all->incomplete = true;
    }
    entry added = {.keys[KEY_NAME] = {name.node, {.text = name.node->text}, .valid = true},
                   .changes = new_memory(LIST_COUNT * sizeof(entry_list))};
    check_limit(all->found, site_of(name).at, all->profiles.count + 1, MOST_PROFILES, "profiles");
    return append_entry(&all->profiles, &added);
}

static void read_profile(project *all, const field *given) {
    entry *profile = name_map_get(&all->profiles.by_name, given->key.node->text);
    entry_list *changes = (profile ? profile : add_profile(all, given->key))->changes;
    if (!check_kind(
            all, given->value, NODE_MAP,
            "a profile holds 'pools:' or 'groups:', and then the list of those that it changes")) {
        return;
    }
    for (entry_list *each = changes; each < changes + LIST_COUNT; each++) {
        each->home =
            each->home.node && each->home.node->kind == NODE_LIST ? each->home : given->value;
    }
    key_map map = read_key_map(all, given->value, profile_keys);
    read_lists(all, &map, changes, NULL);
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

    entry defaults = {0};
    if (fields[SECTION_DEFAULTS].key.node) {
        defaults = read_defaults(all, fields[SECTION_DEFAULTS].value);
        if (!fields[SECTION_POOLS].key.node && !map.incomplete) {
            report_error(
                all->found, site_of(fields[SECTION_DEFAULTS].key),
                "defaults cover only their own document, and this one has no pools; move them "
                "to each file or '---' document that lists pools");
            all->incomplete = true;
        }
    }
    defaults.incomplete |= map.incomplete;
    read_lists(all, &map, all->declared, &defaults);

    if (fields[SECTION_PROFILES].key.node &&
        check_kind(all, fields[SECTION_PROFILES].value, NODE_MAP,
                   "'profiles' holds each profile's name as a key, such as 'mobile:'")) {
        key_map profiles = {.all = all};
        add_fields(&profiles, fields[SECTION_PROFILES].value);
        for (const name_slot *each = profiles.free_keys.first; each && !all->found->stopped;
             each = each->hh.next) {
            read_profile(all, each->value);
        }
        all->incomplete |= profiles.incomplete;
        name_map_clear(&profiles.free_keys);
    }
}

static bool starts_with_key(span text) {
    return guess_pool_key(take_key_word(&text)) >= 0;
}

void project_read_files(project *all, size_t count) {
    diagnostics *found = all->found;
    for (size_t i = 0; i < count && !found->stopped; i++) {
        yaml_input input = {found, &found->files[i], .starts_with_key = starts_with_key};
        const node *root;
        all->incomplete |= !read_yaml(input, &root);
        for (; root; root = root->next) {
            read_document(all, follow(root, NULL));
        }
    }
    all->incomplete |= found->stopped;
}
