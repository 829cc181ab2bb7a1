#include "unity/import.h"

#include "base/array.h"
#include "pools/project.h"

// What may become one pool: an item of a list or, with --each, a script.
typedef struct {
    const node *fields;
    const node *list;  // The list's key, or NULL.
    const node *owner; // The name of the script's asset or GameObject, or NULL.
    // It has another purpose, like a gun that has a prefab too. If all seem so, the options are
    // wrong.
    bool is_unrelated;
} asset_entry;

// The entries go through the checks for pool files, with their locations in the asset.
typedef struct {
    diagnostics *found;
    project pools;
    unity_keys given;
    const char *keys[KEY_COUNT]; // The asset's name for each key, or NULL.
    UT_array entries;
    const node *example;     // The fields of the first entry that is not unrelated.
    UT_array lists;          // The key of every list, as a pointer. A key's `next` is its list.
    const node *override;    // The first change that a prefab variant makes to the pools.
    const node *likely_pool; // The fields of the first script that refers to an asset.
    name_map objects; // By GUID: the node that says which object in that file was first meant.
    const char *unused_keys;
    bool has_unnamed;
} importer;

// ---- Fields

// NULL if `map` is NULL, is not a map, or is empty.
static const node *first_key(const node *map) {
    return map && map->kind == NODE_MAP ? map->first : NULL;
}

// Unity saves the C# property `Name` as `<Name>k__BackingField`.
static span declared_name(span key) {
    const char *end = starts_with(key, "<") ? span_find(key, ">k__BackingField") : NULL;
    return end ? (span){key.at + 1, end} : key;
}

static bool same_name(span key, const char *name) {
    span left = declared_name(key), right = declared_name(span_of(name));
    return span_size(left) == span_size(right) && memcmp(left.at, right.at, span_size(left)) == 0;
}

// The value of a key, or NULL.
static const node *field_of(const node *map, const char *name) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a value follows each key.
    for (const node *key = first_key(map); key; key = key->next->next) {
        if (key->kind == NODE_TEXT && same_name(node_text(key), name)) {
            return key->next;
        }
    }
    return NULL;
}

static bool has_text(const node *value) {
    return value && value->kind == NODE_TEXT && value->length > 0;
}

static node *make_text(span text, location at) {
    node *made = new_memory(sizeof *made);
    *made = (node){.text = copy_of(text.at, span_size(text)),
                   .at = at,
                   .length = (uint32_t)span_size(text),
                   .style = STYLE_QUOTED};
    return made;
}

static const char *quote_key(const node *key) {
    return quote(declared_name(node_text(key)));
}

// True if the name is new and there was room for it.
static bool add_name(const char **names, const node *key) {
    const char *before = *names;
    if (key->kind == NODE_TEXT && !strstr(before, quote_key(key))) {
        *names = joined(before, ", ", quote_key(key));
    }
    return *names != before && strstr(*names, quote_key(key));
}

static const char *keys_of(const node *item) {
    const char *keys = "";
    for (const node *key = first_key(item); key; key = key->next->next) {
        add_name(&keys, key);
    }
    return formatted("%s%s", *keys ? "the keys " : "no keys", keys);
}

// An object reference, or one of the Addressables package, names its asset by GUID.
static const node *guid_of(const node *reference) {
    const node *guid = field_of(reference, "guid");
    return guid ? guid : field_of(reference, "m_AssetGUID");
}

static bool is_reference(const node *value) {
    return guid_of(value) || field_of(value, "fileID");
}

// An entry's value for a key, or NULL.
static const node *value_of(const importer *state, const node *item, pool_key key) {
    if (key == KEY_PREFAB && state->given.unlimited && !state->given.each &&
        (is_reference(item) || has_text(item))) {
        return item;
    }
    return state->keys[key] ? field_of(item, state->keys[key]) : NULL;
}

// The first key that an entry needs and does not have, or NULL.
static const char *missing_key(const importer *state, const node *item) {
    for (pool_key key = 0; key < KEY_COUNT; key++) {
        const char *needed = key == KEY_NAME ? state->given.name : state->keys[key];
        if (needed && !value_of(state, item, key)) {
            return needed;
        }
    }
    return NULL;
}

static bool is_among(span key, const char *const *names, size_t count) {
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        found |= names[i] && same_name(key, names[i]);
    }
    return found;
}

static bool is_chosen_list(const importer *state, span key) {
    return is_among(key, state->given.lists, state->given.list_count);
}

// ---- Reading the files

// A path is the name of a script's field, or goes through a list: `settings.pools.Array.size`.
static bool changes_pools(const importer *state, span path) {
    if (state->given.each) {
        return is_among(path, state->keys, KEY_COUNT);
    }
    for (const char *dot; (dot = span_find(path, ".")); path.at = dot + 1) {
        if (starts_with((span){dot, path.end}, ".Array.") &&
            is_chosen_list(state, (span){path.at, dot})) {
            return true;
        }
    }
    return false;
}

static void find_override(importer *state, const node *instance) {
    const node *list = field_of(field_of(instance, "m_Modification"), "m_Modifications");
    for (const node *each = list && list->kind == NODE_LIST ? list->first : NULL;
         each && !state->override; each = each->next) {
        const node *path = field_of(each, "propertyPath");
        state->override = has_text(path) && changes_pools(state, node_text(path)) ? each : NULL;
    }
}

static void add_entry(importer *state, asset_entry added) {
    array_add(&state->entries, &added);
    state->example = state->example || added.is_unrelated ? state->example : added.fields;
}

static void add_list(importer *state, const node *key) {
    array_add(&state->lists, &key);
    const node *first = is_chosen_list(state, node_text(key)) ? key->next->first : NULL;
    bool has_wanted_key = false;
    for (const node *item = first; item; item = item->next) {
        for (pool_key each = 0; each < KEY_COUNT; each++) {
            has_wanted_key |= value_of(state, item, each) != NULL;
        }
    }
    for (const node *item = first; item; item = item->next) {
        add_entry(state, (asset_entry){item, key, .is_unrelated = !has_wanted_key});
    }
}

static void find_lists(importer *state, const node *parent) {
    bool nests = parent->kind == NODE_MAP || parent->kind == NODE_LIST;
    for (const node *child = nests ? parent->first : NULL; child; child = child->next) {
        if (parent->kind == NODE_MAP) {
            if (child->kind == NODE_TEXT && child->next->kind == NODE_LIST) {
                add_list(state, child);
            }
            child = child->next;
        }
        find_lists(state, child);
    }
}

// `object_names` has the names of the file's GameObjects, by their fileID.
static void read_script(importer *state, const node *script, const name_map *object_names) {
    // A script's own fields come after those that Unity gives every script.
    const node *name = field_of(script, "m_Name"),
               *last = field_of(script, "m_EditorClassIdentifier");
    last = last ? last : name;
    node *own = copy_of(script, sizeof *script);
    own->first = last ? last->next : script->first;
    for (const node *key = first_key(own); key && !state->likely_pool; key = key->next->next) {
        state->likely_pool = guid_of(key->next) ? own : NULL;
    }
    if (state->given.each && value_of(state, own, KEY_PREFAB)) {
        const node *object = field_of(field_of(script, "m_GameObject"), "fileID");
        name =
            has_text(name) || !has_text(object) ? name : name_map_get(object_names, object->text);
        add_entry(state, (asset_entry){own, NULL, name, missing_key(state, own) != NULL});
    }
    find_lists(state, script);
}

// An object's fileID is in the line above it: `--- !u!1 &100`.
static name_map name_objects(const char *end, const node *root) {
    name_map names = {0};
    for (; root; end = text_at(root->at).end, root = root->next) {
        const node *name = field_of(field_of(root, "GameObject"), "m_Name");
        span above = {end, text_at(root->at).at};
        if (has_text(name) && (above.at = span_find(above, " &"))) {
            above.at += strlen(" &");
            name_map_add(&names, make_text(take_key_word(&above), root->at)->text)->value =
                make_text(node_text(name), name->at);
        }
    }
    return names;
}

// In a JSON or YAML file that Unity did not write, the whole document is the script or the list.
static bool read_file(importer *state, const source *file) {
    span text = source_text(file);
    if (memchr(text.at, '\0', span_size(text))) {
        report_error(state->found, here((location){.file = file}),
                     "this is a binary asset, or not UTF-8 text; in Unity, set Project Settings > "
                     "Editor > Asset Serialization to Force Text, and save it again");
        return false;
    }
    yaml_input input = {state->found, file, .is_unity = span_find(text, "--- !u!")};
    const node *root;
    if (!read_yaml(input, &root)) {
        return false;
    }
    name_map object_names = name_objects(text.at, root);
    for (; root; root = root->next) {
        const node *script = field_of(root, "MonoBehaviour"); // Or a ScriptableObject.
        if (root->kind == NODE_LIST && !state->given.each) {
            node *key = make_text(span_of(state->given.lists[0]), root->at);
            key->next = root;
            add_list(state, key);
        } else if (script || !input.is_unity) {
            read_script(state, script ? script : root, &object_names);
        }
        find_override(state, field_of(root, "PrefabInstance"));
        find_override(state, field_of(root, "Prefab")); // Its name before Unity 2018.3.
    }
    return true;
}

// ---- Choosing the entries

#define FLAG_HELP                                                                                  \
    "--name KEY, --prefab KEY, and --max KEY for a limit, --prewarm KEY for an initial size or "   \
    "--unlimited if there is no count"

static const node *list_at(const importer *state, size_t index) {
    return ITEMS(const node *, &state->lists)[index];
}

// False, with an error, if an entry lacks a key.
static bool check_keys(importer *state) {
    for (size_t i = 0; i < utarray_len(&state->entries); i++) {
        asset_entry each = ITEMS(asset_entry, &state->entries)[i];
        const char *missing = missing_key(state, each.fields);
        if (missing && !(each.is_unrelated && state->example)) {
            report_error(state->found, here(each.fields->at),
                         "this %s%s has no key %s; it has %s. Say which is which with " FLAG_HELP,
                         each.list ? "entry of " : "script", each.list ? quote_key(each.list) : "",
                         quote_name(missing), keys_of(each.fields));
            return false;
        }
    }
    return true;
}

// Reports the problem, and says what else in the files could be the pools.
static void report_choices(importer *state, severity level, location at, const char *problem) {
    const char *named = "";
    buffer advice = {0};
    for (size_t i = 0; i < utarray_len(&state->lists); i++) {
        const node *key = list_at(state, i), *first = key->next->first;
        if (!is_chosen_list(state, node_text(key)) && first_key(first) &&
            (guid_of(first) || !is_reference(first)) && add_name(&named, key)) {
            buffer_format(&advice, "%s %s (line %u, with %s)", advice.size ? "," : "; the file has",
                          quote_key(key), line_number(key->at), keys_of(first));
        }
    }
    buffer_text(&advice, advice.size ? ". Choose with --list KEY, " FLAG_HELP : "");
    if (state->likely_pool) {
        buffer_format(&advice,
                      "; if each pool is a component or an asset of its own, like the one with %s, "
                      "use --each with " FLAG_HELP,
                      keys_of(state->likely_pool));
    }
    report_at(state->found, level, here(at), "%s%s", problem,
              advice.size || state->given.each
                  ? advice.data
                  : ", and no script in this file has a list of entries with keys");
}

static const node *list_named(const importer *state, const char *name) {
    for (size_t i = 0; i < utarray_len(&state->lists); i++) {
        if (same_name(node_text(list_at(state, i)), name)) {
            return list_at(state, i);
        }
    }
    return NULL;
}

// False, with an error, if what the options ask for is not in the files.
static bool check_found(importer *state) {
    const char *absent = "";
    if (state->given.each && !state->example) {
        absent =
            formatted("there is no script with the key %s", quote_name(state->keys[KEY_PREFAB]));
    }
    const node *list = NULL;
    for (size_t i = 0; i < state->given.list_count && !*absent; i++) {
        if (!(list = list_named(state, state->given.lists[i]))) {
            absent = formatted("there is no list named %s", quote_name(state->given.lists[i]));
        }
    }
    if (state->override) {
        const node *guid = guid_of(field_of(state->override, "target"));
        report_at(
            state->found, *absent ? SEVERITY_ERROR : SEVERITY_WARNING,
            here(field_of(state->override, "propertyPath")->at),
            "this overrides the pools of a base prefab, and overrides are not applied; import "
            "the base prefab (its .meta file has the guid %s), then make these changes by hand",
            has_text(guid) ? quote(node_text(guid)) : "of the target");
    } else if (*absent) {
        report_choices(state, SEVERITY_ERROR, (location){.file = state->found->files}, absent);
    }
    if (list && !state->example) {
        report_choices(state, SEVERITY_WARNING, list->at,
                       formatted("%s is empty, so there are no pools", quote_key(list)));
    }
    return !*absent;
}

// With --unlimited, any reference or text could be an entry, so it must look like the example too.
static void warn_of_similar_lists(importer *state, const node *example) {
    for (size_t i = 0; example && i < utarray_len(&state->lists); i++) {
        const node *key = list_at(state, i), *item = key->next->first;
        if (item && !is_chosen_list(state, node_text(key)) && !missing_key(state, item) &&
            item->kind == example->kind && is_reference(item) == is_reference(example) &&
            !guid_of(item) == !guid_of(example)) {
            report_warning(state->found, here(key->at),
                           "%s was skipped, but its entries have the wanted keys too; if they are "
                           "pools, name it with --list",
                           quote_key(key));
        }
    }
}

// ---- Converting entries

// A GUID names a file, and a file can hold several objects.
static void check_object(importer *state, const node *reference, const char *guid) {
    const char *key = field_of(reference, "fileID") ? "fileID" : "m_SubObjectName";
    const node *object = field_of(reference, key);
    if (!object || object->kind > NODE_NULL) {
        return;
    }
    name_slot *slot = name_map_add(&state->objects, guid);
    const node *first = slot->value;
    if (!first) {
        slot->value = make_text(node_text(object), object->at);
    } else if (strcmp(first->text, object->text) != 0) {
        report_warning(state->found, here(object->at),
                       "two references share the GUID %s but differ in %s, so their pools get "
                       "one prefab; if they are different objects, give each its own id",
                       quote_name(guid), key);
        report_note(state->found, first->at, "the other is here");
    }
}

static const char *why_missing(pool_key key, const node *value) {
    const node *object = field_of(value, "fileID");
    return value->kind == NODE_BROKEN                  ? "YAML reads it as a tag or an alias"
           : key != KEY_PREFAB || !is_reference(value) ? "it is empty, or not a single value"
           : has_text(object) && strcmp(object->text, "0") != 0
               ? "it is an object inside this file, which has no GUID of its own"
               : "the reference is null";
}

// Writes the value to `out`, and reads it as a pool file's would be.
static entry_key convert_value(importer *state, pool_key key, const node *value, buffer *out) {
    const node *id = key == KEY_PREFAB && guid_of(value) ? guid_of(value) : value;
    if (!has_text(id)) {
        report_error(state->found, here(value->at),
                     "the %s is missing: %s; fill it in, or remove the pool", pool_keys[key].name,
                     why_missing(key, value));
        buffer_text(out, "null");
        return (entry_key){0};
    }
    bool is_number =
        pool_keys[key].type == TYPE_COUNT && strspn(id->text, "0123456789") == id->length;
    buffer_text(out, is_number ? id->text : for_yaml(id->text));
    check_object(state, value, id->text);
    // As quoted text, which the rules for YAML's mistakes leave alone.
    const node *text = make_text(node_text(id), id->at);
    return read_key(state->found, &pool_keys[key], follow(text, NULL));
}

// Some games pick at random from a list of prefabs. The list is written as it was found.
static void refuse_prefab_list(importer *state, const node *list, const node *name, buffer *out) {
    size_t count = 0;
    for (const node *each = list->first; each; each = each->next) {
        buffer_text(out, count++ ? ", " : "[");
        convert_value(state, KEY_PREFAB, each, out);
    }
    buffer_text(out, "]");
    report_error(
        state->found, here(list->at),
        "%s has several prefabs (%s), but a pool holds one; keep one, or make a pool for each",
        name ? quote(node_text(name)) : "this entry", with_commas(count));
}

static void convert_entry(importer *state, const node *item, const node *owner, buffer *out) {
    entry pool = {.at = item->at};
    for (pool_key key = 0; key < KEY_COUNT; key++) {
        const node *value = value_of(state, item, key);
        if (key == KEY_NAME && (!value || (value->kind <= NODE_NULL && !has_text(value)))) {
            state->has_unnamed |= !has_text(owner);
            const char *numbered =
                formatted("Pool%zu", state->pools.declared[SECTION_POOLS].count + 1);
            value = has_text(owner) ? owner : make_text(span_of(numbered), item->at);
        } else if (key == KEY_MAX_COUNT && !value) {
            value = make_text(span_of("unlimited"), item->at);
        } else if (key == KEY_MAX_COUNT && state->given.each && has_text(value) &&
                   (strcmp(value->text, "0") == 0 || strcmp(value->text, "-1") == 0)) {
            report_warning(state->found, here(value->at),
                           "a limit of %s was taken to mean 'unlimited'; if the pool is turned "
                           "off, write 'disabled'",
                           value->text);
            value = make_text(span_of("unlimited"), value->at);
        } else if (!value) {
            continue;
        }
        buffer_format(out, "%s%s: ", key == KEY_NAME ? "- " : "  ", pool_keys[key].name);
        const node *first = key == KEY_PREFAB && value->kind == NODE_LIST ? value->first : NULL;
        if (first && first->next) {
            refuse_prefab_list(state, value, pool.keys[KEY_NAME].written, out);
        } else {
            pool.keys[key] = convert_value(state, key, first ? first : value, out);
        }
        buffer_text(out, "\n");
    }
    project_add(&state->pools, state->pools.declared, SECTION_POOLS, &pool);
    bool is_prefab = value_of(state, item, KEY_PREFAB) == item;
    for (const node *key = is_prefab ? NULL : first_key(item); key; key = key->next->next) {
        bool is_used = has_text(key) && is_among(node_text(key), state->keys, KEY_COUNT);
        const node *first = is_used ? field_of(item, key->text) : NULL;
        if (!first) {
            add_name(&state->unused_keys, key);
        } else if (first != key->next) {
            report_repeat(state->found, here(key->at), first->at,
                          formatted("the key %s", quote_key(key)), "keep one");
        }
    }
}

static void convert_entries(importer *state, buffer *out) {
    buffer_text(out, state->example ? "pools:\n" : "pools: []\n");
    for (size_t i = 0; i < utarray_len(&state->entries) && !state->found->stopped; i++) {
        asset_entry each = ITEMS(asset_entry, &state->entries)[i];
        const node *label = each.list ? each.list : each.owner;
        if (each.is_unrelated) {
            report_warning(state->found, here((each.list ? each.list : each.fields)->at),
                           "%s was skipped, since its %s no key %s",
                           has_text(label) ? quote_key(label) : "this object",
                           each.list ? "entries have" : "script has",
                           quote_name(missing_key(state, each.fields)));
        } else {
            convert_entry(state, each.fields, each.owner, out);
        }
    }
    check_project(&state->pools, (compile_options){0});
    if (state->found->stopped) {
        *out = (buffer){0};
    }
    const char *unused = state->unused_keys;
    if (state->has_unnamed || *unused) {
        report_warning(
            state->found, here(state->example->at), "%s%s%s%s",
            state->has_unnamed
                ? "entries without a name were given numbered ones; rename them, or pass --name KEY"
                : "",
            state->has_unnamed && *unused ? "; " : "",
            *unused ? "these keys were left unused: " : "", unused);
    }
}

bool import_unity(diagnostics *found, size_t count, unity_keys keys, buffer *out) {
    static const char *const default_list = "poolList";
    if (!keys.list_count && !keys.each) {
        keys.lists = &default_list;
        keys.list_count = 1;
    }
    importer state = {
        .found = found,
        .pools = {.found = found},
        .given = keys,
        .unused_keys = "",
        .keys = {[KEY_NAME] = keys.name ? keys.name : "name",
                 [KEY_PREFAB] = keys.prefab ? keys.prefab : "prefab",
                 [KEY_MAX_COUNT] =
                     keys.max || keys.unlimited || keys.prewarm ? keys.max : "maxCount",
                 [KEY_PREWARM] = keys.prewarm},
        .entries = ARRAY_OF(asset_entry),
        .lists = ARRAY_OF(const node *),
    };
    bool is_read = true;
    for (size_t i = 0; i < count && is_read; i++) {
        is_read = read_file(&state, &found->files[i]);
    }
    if (is_read && check_keys(&state) && check_found(&state)) {
        warn_of_similar_lists(&state, state.example);
        convert_entries(&state, out);
    }
    utarray_done(&state.entries);
    utarray_done(&state.lists);
    return found->errors == 0;
}
