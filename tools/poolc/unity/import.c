#include "unity/import.h"

#include "blob.h"
#include "emit/pool_file.h"
#include "pools/resolve.h"
#include "unity/asset.h"

enum { MOST_LISTED = 12 }; // Of the lists or keys that one message names.

// Distinct names in the order met, as text for a message.
typedef struct {
    name_map seen;
    buffer text;
} name_list;

// The entries become a pool file's document that has the asset's locations. So the pool-file reader
// is what judges them, and it reports them by their lines in the asset.
typedef struct {
    diagnostics found;
    arena memory;
    unity_keys given;
    const char *list_key;
    const char *keys[POOL_KEY_COUNT]; // The asset's name for each key, or NULL.
    const node **next_pool;
    size_t count, unnamed;
    location list_at;
    bool mismatched;
    name_list other_lists, unused_keys;
} importer;

static bool add_name(importer *state, name_list *names, const node *name) {
    if (name->kind != NODE_TEXT || names->seen.count > MOST_LISTED ||
        name_map_get(&names->seen, name->text)) {
        return false;
    }
    char *copy = arena_text(&state->memory, name->text, name->length);
    name_map_add(&names->seen, copy)->value = copy;
    bool fits = names->seen.count <= MOST_LISTED;
    buffer_format(&names->text, "%s%s", names->text.size ? ", " : "",
                  fits ? quote(node_text(name)).text : "...");
    return fits;
}

static void free_names(name_list *names) {
    name_map_free(&names->seen);
    buffer_free(&names->text);
}

static void add_keys_of(importer *state, const node *item, buffer *out) {
    name_list keys = {0};
    for (const node *key = item->kind == NODE_MAP ? item->first : NULL; key;
         key = key->next->next) {
        add_name(state, &keys, key);
    }
    buffer_format(out, "%s%s", keys.text.size ? "the keys " : "no keys",
                  keys.text.size ? keys.text.data : "");
    free_names(&keys);
}

#define FLAG_HELP                                                                                  \
    "--name KEY, --prefab KEY, and --max KEY for a limit or --prewarm KEY for an initial size"

static void report_mismatch(importer *state, const node *item, const char *missing) {
    if (!state->mismatched) {
        buffer keys = {0};
        add_keys_of(state, item, &keys);
        report_error(
            &state->found, here(item->at),
            "this entry of %s has no key %s; it has %s. Say which is which with " FLAG_HELP,
            quote_name(state->list_key).text, quote_name(missing).text, keys.data);
        buffer_free(&keys);
    }
    state->mismatched = true;
}

static node *make_node(importer *state, node value) {
    return memcpy(arena_allocate(&state->memory, sizeof value), &value, sizeof value);
}

static node *make_text(importer *state, span text, location at, node_style style) {
    return make_node(state, (node){.text = arena_text(&state->memory, text.at, span_size(text)),
                                   .at = at,
                                   .length = (uint32_t)span_size(text),
                                   .style = (uint8_t)style});
}

// To Unity, an unquoted `null` is text like any other.
static bool has_text(const node *value) {
    return value && (value->kind == NODE_TEXT || value->kind == NODE_NULL) && value->length > 0;
}

// An object reference, or one of the Addressables package, names its asset by GUID.
static const node *prefab_id(const node *value) {
    const node *guid = unity_field(value, "guid");
    guid = guid ? guid : unity_field(value, "m_AssetGUID");
    return guid ? guid : value;
}

static node *convert_value(importer *state, pool_key key, const node *value, location item_at) {
    if (key == KEY_NAME && (!value || (value->kind <= NODE_NULL && value->length == 0))) {
        state->unnamed++;
        return make_text(state, span_of(say("Pool%u", (unsigned)state->count).text), item_at,
                         STYLE_PLAIN);
    }
    if (!value) {
        return make_text(state, span_of("unlimited"), item_at, STYLE_PLAIN);
    }
    const node *id = key == KEY_PREFAB ? prefab_id(value) : value;
    if (has_text(id)) {
        bool is_text = pool_keys[key].type == TYPE_TEXT;
        return make_text(state, node_text(id), id->at, is_text ? STYLE_QUOTED : STYLE_PLAIN);
    }
    const node *object = unity_field(value, "fileID");
    const char *why = key != KEY_PREFAB ? "it is empty, or not a single value"
                      : has_text(object) && strcmp(object->text, "0") != 0
                          ? "it is an object inside this file, which has no GUID of its own"
                          : "the reference is null";
    report_error(&state->found, here(value->at),
                 "the %s is missing: %s; fill it in, or remove the pool", pool_keys[key].name, why);
    return make_node(state, (node){.at = value->at, .kind = NODE_BROKEN});
}

static void convert_entry(importer *state, const node *item) {
    node *pool = make_node(state, (node){.at = item->at, .kind = NODE_MAP});
    const node *values[POOL_KEY_COUNT] = {0};
    for (pool_key key = 0; key < POOL_KEY_COUNT; key++) {
        values[key] = state->keys[key] ? unity_field(item, state->keys[key]) : NULL;
        if (state->keys[key] && !values[key] && (key != KEY_NAME || state->given.name)) {
            report_mismatch(state, item, state->keys[key]);
            return;
        }
    }
    state->count++;
    const node **link = &pool->first;
    for (pool_key key = 0; key < POOL_KEY_COUNT; key++) {
        if (values[key] || pool_keys[key].required) {
            node *name = make_text(state, span_of(pool_keys[key].name), item->at, STYLE_PLAIN);
            node *value = convert_value(state, key, values[key], item->at);
            *link = name;
            name->next = value;
            link = &value->next;
        }
    }
    *state->next_pool = pool;
    state->next_pool = &pool->next;

    for (const node *name = item->first; name; name = name->next->next) {
        bool used = false;
        for (pool_key key = 0; key < POOL_KEY_COUNT; key++) {
            used |= values[key] == name->next;
        }
        if (!used) {
            add_name(state, &state->unused_keys, name);
        }
    }
}

static void on_list(void *user, const node *key, const node *list) {
    importer *state = user;
    if (strcmp(key->text, state->list_key) == 0) {
        state->list_at = state->list_at.line ? state->list_at : key->at;
        // One past the limit is enough for the pool-file reader to refuse.
        for (const node *item = list->first;
             item && !state->mismatched && state->count <= BLOB_MOST_POOLS; item = item->next) {
            convert_entry(state, item);
        }
    } else if (list->first && list->first->kind == NODE_MAP &&
               !unity_field(list->first, "fileID") && add_name(state, &state->other_lists, key)) {
        buffer_format(&state->other_lists.text, " (line %u, with ", (unsigned)key->at.line);
        add_keys_of(state, list->first, &state->other_lists.text);
        buffer_text(&state->other_lists.text, ")");
    }
}

static void report_no_list(importer *state) {
    const char *others = state->other_lists.text.data;
    report_error(&state->found, here((location){1, 1, 0, 1}), "there is no list named %s%s%s%s",
                 quote_name(state->list_key).text,
                 others ? "; the file has "
                        : ", and no script in this file has a list of entries with keys",
                 others ? others : "", others ? ". Choose with --list KEY, " FLAG_HELP : "");
}

static void warn_of_gaps(importer *state) {
    const char *unused = state->unused_keys.text.data;
    if (state->unnamed || unused) {
        report_warning(
            &state->found, here(state->list_at), "%s%s%s%s",
            state->unnamed
                ? "entries without a name were given numbered ones; rename them, or pass --name KEY"
                : "",
            state->unnamed && unused ? "; " : "", unused ? "these keys were left unused: " : "",
            unused ? unused : "");
    }
}

static void check_document(importer *state, const node *root) {
    pool_set set = {0};
    project all = {.values = {.found = &state->found, .memory = &set.memory}};
    project_read_document(&all, root);
    resolve_pools(&all, (compile_options){0}, NULL, &set);
    project_free(&all);
    pool_set_free(&set);
}

bool import_unity(const source *file, unity_keys keys, diagnostic_sink sink, buffer *out) {
    node pools = {.kind = NODE_LIST};
    importer state = {
        .found.files = file,
        .given = keys,
        .list_key = keys.list ? keys.list : "poolList",
        .keys = {[KEY_NAME] = keys.name ? keys.name : "name",
                 [KEY_PREFAB] = keys.prefab ? keys.prefab : "prefab",
                 [KEY_MAX_COUNT] = keys.max || keys.prewarm ? keys.max : "maxCount",
                 [KEY_PREWARM] = keys.prewarm},
        .next_pool = &pools.first,
    };
    bool read = visit_unity_lists(&state.found, on_list, &state);
    if (read && !state.list_at.line) {
        report_no_list(&state);
    } else if (read && !state.mismatched) {
        node *key =
            make_text(&state, span_of(document_keys[KEY_POOLS].name), state.list_at, STYLE_PLAIN);
        key->next = &pools;
        node root = {.first = key, .kind = NODE_MAP};
        warn_of_gaps(&state);
        check_document(&state, &root);
        if (state.count <= BLOB_MOST_POOLS) {
            emit_document(out, &root);
        }
    }
    free_names(&state.other_lists);
    free_names(&state.unused_keys);
    arena_free(&state.memory);
    return diagnostics_finish(&state.found, sink);
}
