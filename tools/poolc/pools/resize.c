// Each edit is made twice: to the text, and to the entries that were read from it. The new text
// must then read as those entries do, in every profile. That finds any edit that reaches other
// pools through an anchor, or that YAML reads otherwise than was meant.
#include "pools/resize.h"

#include "pools/project.h"
#include "syntax/edits.h"

#include <ctype.h>

typedef struct {
    project all;
    yaml_editor editor;
    entry_list *profile; // LIST_COUNT lists of changes, or NULL.
    name_map declared[LIST_COUNT], changed[LIST_COUNT];
    UT_array new_entries[LIST_COUNT]; // The text of each that the profile gains.
    const entry **edited;             // For each resize.
} resizer;

static void index_entries(name_map *index, const entry_list *list) {
    for (entry *each = list->first; each; each = each->next) {
        if (each->keys[KEY_NAME].valid) {
            name_map_add(index, each->keys[KEY_NAME].value.text)->value = each;
        }
    }
}

// ---- Editing

static const char *keep(resizer *work, buffer *text) {
    const char *kept = arena_copy(work->all.memory, text->data, text->size);
    buffer_free(text);
    return kept;
}

static phrase key_text(const char *key, bool quoted) {
    return phrase_of(quoted ? "\"%s\":" : "%s:", key);
}

// The value of a key that the map has itself, and not from a merge.
static const node *own_value(const node *map, pool_key wanted) {
    for (const node *key = map->first; key; key = key->next->next) {
        if (find_key(pool_keys, node_text(follow(key, NULL).node)) == (int)wanted) {
            return key->next;
        }
    }
    return NULL;
}

static void edit_entry(resizer *work, const node *item, const resize *wanted) {
    const char *added[KEY_COUNT];
    size_t count = 0;
    bool is_map = item->kind == NODE_MAP;
    for (pool_key key = 0; key < KEY_COUNT; key++) {
        if (!wanted->to[key]) {
            continue;
        }
        phrase number = phrase_of("%lu", (unsigned long)wanted->to[key]);
        const node *value = is_map ? own_value(item, key) : NULL;
        if (value) {
            replace_value(&work->editor, value, number.text);
        } else {
            buffer text = {0};
            buffer_format(&text, "%s %s",
                          key_text(pool_keys[key].name, is_map && has_quoted_keys(item)).text,
                          number.text);
            added[count++] = keep(work, &text);
        }
    }
    (is_map ? append_items : extend_alias)(&work->editor, item, added, count);
}

// It is written as JSON if the pool or group itself is.
static const char *new_entry_text(resizer *work, const entry *declared, const resize *wanted) {
    bool quoted = declared->item && has_quoted_keys(follow(declared->item, NULL).node);
    span rest = span_of(wanted->name);
    bool is_word = isalpha((unsigned char)*rest.at) && take_key_word(&rest).end == rest.end &&
                   declared->keys[KEY_NAME].written->style == STYLE_PLAIN;
    buffer text = {0};
    buffer_format(&text, "{%s ", key_text("name", quoted).text);
    (is_word ? buffer_text : add_json_string)(&text, wanted->name);
    for (pool_key key = 0; key < KEY_COUNT; key++) {
        if (wanted->to[key]) {
            buffer_format(&text, ", %s %lu", key_text(pool_keys[key].name, quoted).text,
                          (unsigned long)wanted->to[key]);
        }
    }
    buffer_text(&text, "}");
    return keep(work, &text);
}

static entry *add_to_profile(resizer *work, const entry *declared, const resize *wanted) {
    const char *text = new_entry_text(work, declared, wanted);
    array_add(&work->new_entries[wanted->list], &text);
    entry_list *list = &work->profile[wanted->list];
    entry *added = arena_allocate(work->all.memory, sizeof *added);
    added->keys[KEY_NAME] = declared->keys[KEY_NAME];
    added->at = site_of(list->written.node ? list->written : list->holder).at;
    *(list->last ? &list->last->next : &list->first) = added;
    return list->last = added;
}

// The entry that now has the numbers. NULL if the files are not those that the resize was made for.
static entry *apply_resize(resizer *work, resize *wanted) {
    entry *declared = name_map_get(&work->declared[wanted->list], wanted->name);
    entry *own =
        work->profile ? name_map_get(&work->changed[wanted->list], wanted->name) : declared;
    const entry *sized = own && own->keys[KEY_MAX_COUNT].valid ? own : declared;
    if (!declared || sized->keys[KEY_MAX_COUNT].value.number != wanted->from[KEY_MAX_COUNT]) {
        return NULL;
    }
    // The compiler itself lowers a prewarm that is inherited.
    const entry_key *prewarm = own ? &own->keys[KEY_PREWARM] : NULL;
    if (prewarm && !prewarm->defaulted && prewarm->value.number != PREWARM_ALL &&
        wanted->to[KEY_MAX_COUNT] && prewarm->value.number > wanted->to[KEY_MAX_COUNT]) {
        wanted->to[KEY_PREWARM] = wanted->to[KEY_MAX_COUNT];
    }
    if (!own) {
        own = add_to_profile(work, declared, wanted);
    } else if (own->item) {
        edit_entry(work, own->item, wanted);
    }
    for (pool_key key = 0; key < KEY_COUNT; key++) {
        if (wanted->to[key]) {
            entry_key *set = &own->keys[key];
            *set = (entry_key){set->written ? set->written : own->keys[KEY_NAME].written,
                               {.number = wanted->to[key]},
                               .valid = true};
        }
    }
    return own;
}

// A key and its list, for a profile that has no such list yet.
static const char *new_list_text(resizer *work, section list, const node *profile) {
    const UT_array *entries = &work->new_entries[list];
    const char **items = ITEMS(const char *, entries);
    size_t count = utarray_len(entries);
    buffer text = {0};
    buffer_text(&text, key_text(profile_keys[list].name, items[0][1] == '"').text);
    for (size_t i = 0; i < count; i++) {
        const char *before = !profile->flow ? "\n- " : i > 0 ? ",\n" : count > 1 ? " [\n" : " [";
        buffer_format(&text, "%s%s", before, items[i]);
    }
    buffer_text(&text, profile->flow ? "]" : "");
    return keep(work, &text);
}

static void add_new_entries(resizer *work) {
    const char *new_lists[LIST_COUNT];
    size_t new_list_count = 0;
    yaml_value holder = work->profile->holder;
    for (section list = 0; list < (section)LIST_COUNT; list++) {
        const UT_array *entries = &work->new_entries[list];
        yaml_value written = work->profile[list].written;
        if (written.node && !written.alias) {
            append_items(&work->editor, written.node, ITEMS(const char *, entries),
                         utarray_len(entries));
        } else if (!written.node && !holder.alias && utarray_len(entries) > 0) {
            new_lists[new_list_count++] = new_list_text(work, list, holder.node);
        }
    }
    append_items(&work->editor, holder.node, new_lists, new_list_count);
}

// ---- Checking the result

static bool same_setting(value_type type, const entry_key *a, const entry_key *b) {
    if (!a->valid || !b->valid) {
        return a->valid == b->valid;
    }
    if (type != TYPE_NAMES) {
        return type == TYPE_TEXT ? strcmp(a->value.text, b->value.text) == 0
                                 : a->value.number == b->value.number;
    }
    const char *const *left = a->value.names, *const *right = b->value.names;
    for (; left && right && *left && *right && strcmp(*left, *right) == 0; left++) {
        right++;
    }
    return !(left && *left) && !(right && *right);
}

static bool same_lists(const entry_list *expected, const entry_list *read) {
    bool same = read != NULL;
    for (section list = 0; same && list < (section)LIST_COUNT; list++) {
        const entry *a = expected[list].first, *b = read[list].first;
        for (; a && b; a = a->next, b = b->next) {
            for (pool_key key = 0; key < KEY_COUNT; key++) {
                same &= same_setting(pool_keys[key].type, &a->keys[key], &b->keys[key]);
            }
        }
        same &= !a && !b;
    }
    return same;
}

static bool reads_as_expected(const project *expected, const buffer *edited, size_t count) {
    arena memory = {0};
    source *files = arena_copy(&memory, expected->found->files, count * sizeof *files);
    for (size_t i = 0; i < count; i++) {
        files[i].text = edited[i].data ? edited[i].data : files[i].text;
        files[i].size = edited[i].data ? edited[i].size : files[i].size;
    }
    diagnostics found = {.files = files};
    project read = {.found = &found, .memory = &memory};
    project_read_files(&read, count);
    bool same = found.errors == 0 && same_lists(expected->declared, read.declared) &&
                name_map_count(&expected->profiles) == name_map_count(&read.profiles);
    for (const name_slot *slot = expected->profiles.first; slot; slot = slot->hh.next) {
        same = same && same_lists(slot->value, name_map_get(&read.profiles, slot->name));
    }
    project_free(&read);
    diagnostics_free(&found);
    arena_free(&memory);
    return same;
}

static bool has_anchor(const entry *edited) {
    return (edited->item && edited->item->anchored) ||
           (edited->keys[KEY_MAX_COUNT].written && edited->keys[KEY_MAX_COUNT].written->anchored) ||
           (edited->keys[KEY_PREWARM].written && edited->keys[KEY_PREWARM].written->anchored);
}

// If any of the edited entries has an anchor, those are the ones to blame.
static void report_by_hand(const resizer *work, const resize *resizes, size_t count) {
    bool blames_anchors = false;
    for (size_t i = 0; i < count; i++) {
        blames_anchors |= has_anchor(work->edited[i]);
    }
    for (size_t i = 0; i < count; i++) {
        phrase numbers = {""};
        for (pool_key key = 0; key < KEY_COUNT; key++) {
            if (resizes[i].to[key]) {
                phrase_join(
                    &numbers, " and ",
                    phrase_of("'%s: %lu'", pool_keys[key].name, (unsigned long)resizes[i].to[key])
                        .text);
            }
        }
        if (!blames_anchors || has_anchor(work->edited[i])) {
            report_error(work->all.found, here(work->edited[i]->at), "%s; give %s %s here by hand",
                         blames_anchors ? "others take their values from this anchor, so first "
                                          "give them numbers of their own"
                                        : "poolc cannot be sure to edit this safely",
                         quote_name(resizes[i].name).text, numbers.text);
        }
    }
}

// ---- The whole

static bool apply_resizes(resizer *work, const char *profile, resize *resizes, size_t count) {
    work->profile = profile ? name_map_get(&work->all.profiles, profile) : NULL;
    bool applies = work->all.found->errors == 0 && (work->profile || !profile);
    for (section list = 0; applies && list < (section)LIST_COUNT; list++) {
        index_entries(&work->declared[list], &work->all.declared[list]);
        index_entries(&work->changed[list],
                      work->profile ? &work->profile[list] : &(entry_list){0});
    }
    for (size_t i = 0; applies && i < count; i++) {
        applies = (work->edited[i] = apply_resize(work, &resizes[i])) != NULL;
    }
    if (!applies) {
        report_error(work->all.found, NO_FILE,
                     "the pool files changed while poolc was running; run it again");
    } else if (work->profile) {
        add_new_entries(work);
    }
    return applies;
}

bool resize_pools(diagnostics *found, size_t count, const char *profile, resize *resizes,
                  size_t resize_count, buffer *out) {
    arena memory = {0};
    resizer work = {.all = {.found = found, .memory = &memory, .finds_ends = true},
                    .editor = start_edits(found->files, &memory),
                    .new_entries = {ARRAY_OF(const char *), ARRAY_OF(const char *)},
                    .edited = arena_allocate(&memory, resize_count * sizeof(entry *))};
    project_read_files(&work.all, count);
    bool applies = apply_resizes(&work, profile, resizes, resize_count);
    finish_edits(&work.editor, out);
    if (applies) {
        check_project(&work.all, (compile_options){.every_profile = true});
    }
    if (found->errors == 0 && !reads_as_expected(&work.all, out, count)) {
        report_by_hand(&work, resizes, resize_count);
    }
    for (section list = 0; list < (section)LIST_COUNT; list++) {
        name_map_free(&work.declared[list]);
        name_map_free(&work.changed[list]);
        utarray_done(&work.new_entries[list]);
    }
    project_free(&work.all);
    arena_free(&memory);
    return found->errors == 0;
}
