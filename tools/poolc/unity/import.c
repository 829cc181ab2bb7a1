#include "unity/import.h"

#include "emit/listing.h"
#include "pools/project.h"

#define SCRIPT "MonoBehaviour" // A ScriptableObject is saved under this key too.

enum { MOST_LISTED = 12 }; // Of the lists or keys that one message names.

// Distinct names in the order met, as text for a message.
typedef struct {
    const char *seen[MOST_LISTED + 1];
    size_t count;
    buffer text;
} name_list;

// The entries go through the checks for pool files, with their locations in the asset.
typedef struct {
    diagnostics *found;
    project pools;
    arena memory;
    unity_keys given;
    const char *list_key;
    const char *keys[KEY_COUNT]; // The asset's name for each key, or NULL.
    const node *documents;       // Of all the files.
    const node *first_list;      // The key of the first list of pools. A key's `next` is its list.
    const node *first_unrelated; // The same for a list of that name with none of the wanted keys.
    bool has_entries, keys_differ;
    const node *override;    // The first change that a prefab variant makes to such a list.
    const node *likely_pool; // The fields of the first script that refers to an asset.
    name_map object_names;   // Of GameObjects, by their file and fileID.
    name_list other_lists, unused_keys;
    name_map objects; // By GUID: the node that says which object in that file was first meant.
    size_t count, unnamed;
    buffer yaml; // The entries so far.
} importer;

// NULL if `map` is NULL, is not a map, or is empty.
static const node *first_key(const node *map) {
    return map && map->kind == NODE_MAP ? map->first : NULL;
}

// The value of a key, or NULL.
static const node *field_of(const node *map, const char *name) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a value follows each key.
    for (const node *key = first_key(map); key; key = key->next->next) {
        if (key->kind == NODE_TEXT && strcmp(key->text, name) == 0) {
            return key->next;
        }
    }
    return NULL;
}

// To Unity, an unquoted `null` is text like any other.
static bool has_text(const node *value) {
    return value && (value->kind == NODE_TEXT || value->kind == NODE_NULL) && value->length > 0;
}

// True if the name is new and there was room for it.
static bool add_name(name_list *names, const node *name) {
    bool wanted = name->kind == NODE_TEXT && names->count <= MOST_LISTED;
    for (size_t i = 0; i < names->count && wanted; i++) {
        wanted = strcmp(names->seen[i], name->text) != 0;
    }
    if (wanted) {
        names->seen[names->count++] = name->text;
        buffer_format(&names->text, "%s%s", names->text.size ? ", " : "",
                      names->count <= MOST_LISTED ? quote(node_text(name)).text : "...");
    }
    return wanted && names->count <= MOST_LISTED;
}

static const char *keys_of(importer *state, const node *item) {
    name_list keys = {0};
    for (const node *key = first_key(item); key; key = key->next->next) {
        add_name(&keys, key);
    }
    buffer all = {0};
    buffer_format(&all, keys.count ? "the keys %s" : "no keys", keys.text.data);
    const char *kept = arena_copy(&state->memory, all.data, all.size);
    buffer_free(&keys.text);
    buffer_free(&all);
    return kept;
}

// ---- Finding the lists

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

// True if the list has entries, and none of them has a wanted key.
static bool is_unrelated(const importer *state, const node *list) {
    for (const node *item = list->first; item; item = item->next) {
        for (pool_key key = 0; key < KEY_COUNT; key++) {
            if (value_of(state, item, key)) {
                return false;
            }
        }
    }
    return list->first != NULL;
}

// Calls `visit` with the key of each list in `parent`, at any depth.
static void visit_lists(importer *state, const node *parent,
                        void (*visit)(importer *, const node *)) {
    if (!parent || (parent->kind != NODE_MAP && parent->kind != NODE_LIST)) {
        return;
    }
    for (const node *child = parent->first; child; child = child->next) {
        if (parent->kind == NODE_MAP) {
            if (child->kind == NODE_TEXT && child->next->kind == NODE_LIST) {
                visit(state, child);
            }
            child = child->next;
        }
        visit_lists(state, child, visit);
    }
}

static bool is_wanted_key(const importer *state, const char *name) {
    bool wanted = false;
    for (pool_key key = 0; key < KEY_COUNT; key++) {
        wanted |= state->keys[key] && strcmp(name, state->keys[key]) == 0;
    }
    return wanted;
}

static void find_override(importer *state, const node *instance) {
    phrase inner = phrase_of(".%s.Array.", state->list_key);
    const node *list = field_of(field_of(instance, "m_Modification"), "m_Modifications");
    for (const node *each = list && list->kind == NODE_LIST ? list->first : NULL;
         each && !state->override; each = each->next) {
        const node *path = field_of(each, "propertyPath");
        if (has_text(path) && (state->given.each ? is_wanted_key(state, path->text)
                                                 : starts_with(node_text(path), inner.text + 1) ||
                                                       strstr(path->text, inner.text))) {
            state->override = each;
        }
    }
}

// ---- Pools that are components or assets of their own

// The fields that a script declares, which come after those that Unity gives every script.
static const node *own_fields(importer *state, const node *script) {
    const node *last = field_of(script, "m_EditorClassIdentifier");
    last = last ? last : field_of(script, "m_Name");
    node *own = arena_copy(&state->memory, script, sizeof *script);
    own->first = last ? last->next : script->first;
    return own;
}

static phrase object_id(const node *in_file, span file_id) {
    return phrase_of("%u %.*s", in_file->at.file, (int)span_size(file_id), file_id.at);
}

// The name of an asset, or of a component's GameObject. NULL if it is not in the file.
static const node *name_of_owner(const importer *state, const node *script) {
    const node *name = field_of(script, "m_Name");
    const node *owner = field_of(field_of(script, "m_GameObject"), "fileID");
    return has_text(name) || !has_text(owner)
               ? name
               : name_map_get(&state->object_names, object_id(owner, node_text(owner)).text);
}

// ---- Checking that the options match the asset

#define FLAG_HELP                                                                                  \
    "--name KEY, --prefab KEY, and --max KEY for a limit, --prewarm KEY for an initial size or "   \
    "--unlimited if there is no count"

// Reports the first entry that lacks a key that it needs.
static void check_entry(importer *state, const node *item) {
    for (pool_key key = 0; key < KEY_COUNT && !state->keys_differ; key++) {
        const char *wanted = key == KEY_NAME ? state->given.name : state->keys[key];
        if (wanted && !value_of(state, item, key)) {
            phrase what = phrase_of("entry of %s", quote_name(state->list_key).text);
            report_error(state->found, here(item->at),
                         "this %s has no key %s; it has %s. Say which is which with " FLAG_HELP,
                         state->given.each ? "script" : what.text, quote_name(wanted).text,
                         keys_of(state, item));
            state->keys_differ = true;
        }
    }
}

static void check_keys(importer *state, const node *list) {
    for (const node *item = list->first; item; item = item->next) {
        check_entry(state, item);
    }
}

static void check_list(importer *state, const node *key) {
    const node *first = key->next->first;
    if (strcmp(key->text, state->list_key) != 0) {
        if (first && first->kind == NODE_MAP && (guid_of(first) || !is_reference(first)) &&
            add_name(&state->other_lists, key)) {
            buffer_format(&state->other_lists.text, " (line %u, with %s)", (unsigned)key->at.line,
                          keys_of(state, first));
        }
    } else if (is_unrelated(state, key->next)) {
        state->first_unrelated = state->first_unrelated ? state->first_unrelated : key;
    } else {
        state->first_list = state->first_list ? state->first_list : key;
        state->has_entries |= first != NULL;
        check_keys(state, key->next);
    }
}

static void report_override(importer *state) {
    const node *guid = guid_of(field_of(state->override, "target"));
    phrase base = has_text(guid)
                      ? phrase_of(" (its .meta file has the guid %s)", quote(node_text(guid)).text)
                      : (phrase){""};
    report_at(
        state->found, state->first_list ? SEVERITY_WARNING : SEVERITY_ERROR,
        here(field_of(state->override, "propertyPath")->at),
        "this overrides the pools of a base prefab, and overrides are not applied; import the base "
        "prefab%s, then make these changes by hand",
        base.text);
}

static void check_script(importer *state, const node *script) {
    const node *own = own_fields(state, script);
    for (const node *key = own->first; key && !state->likely_pool; key = key->next->next) {
        state->likely_pool = guid_of(key->next) ? own : NULL;
    }
    if (!state->given.each) {
        visit_lists(state, script, check_list);
    } else if (value_of(state, own, KEY_PREFAB)) {
        state->first_list = state->first_list ? state->first_list : own;
        state->has_entries = true;
        check_entry(state, own);
    }
}

// False, with an error, if there is nothing that can be converted.
static bool check_assets(importer *state) {
    for (const node *root = state->documents; root; root = root->next) {
        if (first_key(field_of(root, SCRIPT))) {
            check_script(state, field_of(root, SCRIPT));
        }
        find_override(state, field_of(root, "PrefabInstance"));
        find_override(state, field_of(root, "Prefab")); // Its name before Unity 2018.3.
    }
    if (!state->has_entries && state->first_unrelated) {
        check_keys(state, state->first_unrelated->next);
    }
    if (state->keys_differ) {
        return false;
    }
    if (state->override) {
        report_override(state);
    }
    const char *others = state->other_lists.text.data;
    buffer advice = {0};
    if (others) {
        buffer_format(&advice, "; the file has %s. Choose with --list KEY, " FLAG_HELP, others);
    }
    if (state->likely_pool) {
        buffer_format(&advice,
                      "; if each pool is a component or an asset of its own, like the one with %s, "
                      "use --each with " FLAG_HELP,
                      keys_of(state, state->likely_pool));
    } else if (!others && !state->given.each) {
        buffer_text(&advice, ", and no script in this file has a list of entries with keys");
    }
    if (!state->first_list && !state->override) {
        report_error(state->found, here((location){1, 1, 0, 1}), "there is no %s %s%s",
                     state->given.each ? "script with the key" : "list named",
                     quote_name(state->given.each ? state->keys[KEY_PREFAB] : state->list_key).text,
                     advice.data ? advice.data : "");
    } else if (state->first_list && !state->has_entries) {
        report_warning(state->found, here(state->first_list->at),
                       "%s is empty, so there are no pools%s", quote_name(state->list_key).text,
                       advice.data);
    }
    buffer_free(&advice);
    return state->first_list != NULL;
}

// ---- Converting entries

static node *make_text(importer *state, span text, location at) {
    node *made = arena_allocate(&state->memory, sizeof *made);
    *made = (node){.text = arena_copy(&state->memory, text.at, span_size(text)),
                   .at = at,
                   .length = (uint32_t)span_size(text),
                   .style = STYLE_QUOTED};
    return made;
}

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
        slot->value = make_text(state, node_text(object), object->at);
    } else if (strcmp(first->text, object->text) != 0) {
        report_warning(state->found, here(object->at),
                       "two references share the GUID %s but differ in %s, so their pools get "
                       "one prefab; if they are different objects, give each its own id",
                       quote_name(guid).text, key);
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

// Writes the value to `out`, and returns it as text. NULL, with an error, if it has none.
static const node *convert_value(importer *state, pool_key key, const node *value, buffer *out) {
    const node *id = key == KEY_PREFAB && guid_of(value) ? guid_of(value) : value;
    if (!has_text(id)) {
        report_error(state->found, here(value->at),
                     "the %s is missing: %s; fill it in, or remove the pool", pool_keys[key].name,
                     why_missing(key, value));
        buffer_text(out, "null");
        return NULL;
    }
    bool is_number =
        pool_keys[key].type == TYPE_COUNT && strspn(id->text, "0123456789") == id->length;
    (is_number ? buffer_text : add_yaml_text)(out, id->text);
    check_object(state, value, id->text);
    return make_text(state, node_text(id), id->at);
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
        name ? quote(node_text(name)).text : "this entry", with_commas(count).text);
}

static void note_unused_keys(importer *state, const node *item) {
    bool is_prefab = value_of(state, item, KEY_PREFAB) == item;
    for (const node *name = is_prefab ? NULL : first_key(item); name; name = name->next->next) {
        if (name->kind == NODE_TEXT && !is_wanted_key(state, name->text)) {
            add_name(&state->unused_keys, name);
        }
    }
}

// `owner` is NULL, or the name for an entry that has none.
static void convert_entry(importer *state, const node *item, const node *owner) {
    buffer *out = &state->yaml;
    const node *values[KEY_COUNT] = {0};
    state->count++;
    for (pool_key key = 0; key < KEY_COUNT; key++) {
        const node *value = value_of(state, item, key);
        if (key == KEY_NAME && (!value || (value->kind <= NODE_NULL && value->length == 0))) {
            state->unnamed += !has_text(owner);
            phrase numbered = phrase_of("Pool%u", (unsigned)state->count);
            value = has_text(owner) ? owner : make_text(state, span_of(numbered.text), item->at);
        } else if (key == KEY_MAX_COUNT && !value) {
            value = make_text(state, span_of("unlimited"), item->at);
        } else if (key == KEY_MAX_COUNT && state->given.each && has_text(value) &&
                   (strcmp(value->text, "0") == 0 || strcmp(value->text, "-1") == 0)) {
            report_warning(state->found, here(value->at),
                           "a limit of %s was taken to mean 'unlimited'; if the pool is turned "
                           "off, write 'disabled'",
                           value->text);
            value = make_text(state, span_of("unlimited"), value->at);
        } else if (!value) {
            continue;
        }
        buffer_format(out, "%s%s: ", key == KEY_NAME ? "- " : "  ", pool_keys[key].name);
        const node *first = key == KEY_PREFAB && value->kind == NODE_LIST ? value->first : NULL;
        if (first && first->next) {
            refuse_prefab_list(state, value, values[KEY_NAME], out);
        } else {
            values[key] = convert_value(state, key, first ? first : value, out);
        }
        buffer_text(out, "\n");
    }
    project_add_pool(&state->pools, item->at, values);
    note_unused_keys(state, item);
}

static void convert_list(importer *state, const node *key) {
    if (strcmp(key->text, state->list_key) != 0) {
        return;
    }
    if (is_unrelated(state, key->next)) {
        report_warning(state->found, here(key->at),
                       "this %s was skipped, since its entries have none of the wanted keys",
                       quote_name(state->list_key).text);
        return;
    }
    for (const node *item = key->next->first; item && !state->found->stopped; item = item->next) {
        convert_entry(state, item, NULL);
    }
}

static void convert_assets(importer *state, buffer *out) {
    for (const node *root = state->documents; root && !state->found->stopped; root = root->next) {
        const node *script = field_of(root, SCRIPT);
        if (!state->given.each) {
            visit_lists(state, script, convert_list);
        } else if (first_key(script) && value_of(state, own_fields(state, script), KEY_PREFAB)) {
            convert_entry(state, own_fields(state, script), name_of_owner(state, script));
        }
    }
    check_project(&state->pools, (compile_options){0});
    if (!state->found->stopped) {
        buffer_format(out, "pools:%s%s", state->count ? "\n" : " []\n",
                      state->count ? state->yaml.data : "");
    }
    const char *unused = state->unused_keys.text.data;
    if (state->unnamed || unused) {
        report_warning(
            state->found, here(state->first_list->at), "%s%s%s%s",
            state->unnamed
                ? "entries without a name were given numbered ones; rename them, or pass --name KEY"
                : "",
            state->unnamed && unused ? "; " : "", unused ? "these keys were left unused: " : "",
            unused ? unused : "");
    }
}

// Puts a file's documents at `link`, and returns the link after them. NULL after an error.
static const node **read_asset(importer *state, uint16_t file, const node **link) {
    span rest = source_text(&state->found->files[file]), header = {rest.at, rest.at};
    if (memchr(rest.at, '\0', span_size(rest))) {
        report_error(state->found, here((location){.file = file}),
                     "this is a binary asset, or not UTF-8 text; in Unity, set Project Settings > "
                     "Editor > Asset Serialization to Force Text, and save it again");
        return NULL;
    }
    if (!read_yaml((yaml_input){state->found, file, &state->memory, .is_unity = true}, link)) {
        return NULL;
    }
    for (uint32_t line = 1; *link;) {
        node *root = arena_copy(&state->memory, *link, sizeof *root);
        *link = root;
        link = &root->next;
        // An object's fileID is in the line above it: `--- !u!1 &100`.
        for (; line < root->at.line; line++) {
            header = take_line(&rest);
        }
        const node *name = field_of(field_of(root, "GameObject"), "m_Name");
        if (name && span_find(header, "&")) {
            phrase id = object_id(root, trimmed((span){span_find(header, "&") + 1, header.end}));
            name_map_add(&state->object_names, arena_copy(&state->memory, id.text, strlen(id.text)))
                ->value = arena_copy(&state->memory, name, sizeof *name);
        }
    }
    return link;
}

bool import_unity(diagnostics *found, size_t count, unity_keys keys, buffer *out) {
    bool has_no_limit = keys.unlimited || keys.prewarm;
    importer state = {
        .found = found,
        .pools = {.found = found, .memory = &state.memory},
        .given = keys,
        .list_key = keys.list ? keys.list : "poolList",
        .keys = {[KEY_NAME] = keys.name ? keys.name : "name",
                 [KEY_PREFAB] = keys.prefab ? keys.prefab : "prefab",
                 [KEY_MAX_COUNT] = keys.max || has_no_limit ? keys.max : "maxCount",
                 [KEY_PREWARM] = keys.prewarm},
    };
    const node **link = &state.documents;
    for (uint16_t file = 0; file < count && link; file++) {
        link = read_asset(&state, file, link);
    }
    if (link && check_assets(&state)) {
        convert_assets(&state, out);
    }
    name_map_free(&state.object_names);
    project_free(&state.pools);
    name_map_free(&state.objects);
    buffer_free(&state.yaml);
    buffer_free(&state.other_lists.text);
    buffer_free(&state.unused_keys.text);
    arena_free(&state.memory);
    return found->errors == 0;
}
