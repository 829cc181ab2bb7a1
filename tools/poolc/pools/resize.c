// Each edit is made twice: to the text, and to the entries that were read from it. The new text
// must then read as those entries do, in every profile. That finds any edit that reaches other
// pools through an anchor, or that YAML reads otherwise than was meant.
#include "pools/resize.h"

#include "pools/project.h"
#include "syntax/edits.h"

typedef struct {
    project all;
    UT_array edits;
    entry_list *lists;              // Those that are edited: the project's own, or a profile's.
    buffer new_entries[LIST_COUNT]; // A line for each that the profile gains.
} resizer;

// ---- Editing

static const char *key_text(const char *key, bool quoted) {
    return formatted(quoted ? "\"%s\":" : "%s:", key);
}

// "maxCount: 10, prewarm: 10"
static const char *numbers_text(const uint32_t numbers[KEY_COUNT], bool quoted,
                                const char *separator) {
    const char *all = "";
    for (pool_key key = 0; key < KEY_COUNT; key++) {
        if (numbers[key]) {
            const char *name = key_text(pool_keys[key].name, quoted);
            all = joined(all, separator, formatted("%s %u", name, (unsigned)numbers[key]));
        }
    }
    return all;
}

// The value of a key that the map has itself, and not from a merge.
static const node *own_value(const node *map, pool_key wanted) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a value follows each key.
    for (const node *key = map->first; key; key = key->next->next) {
        if (find_key(pool_keys, node_text(follow(key, NULL).node)) == (int)wanted) {
            return key->next;
        }
    }
    return NULL;
}

static void edit_entry(resizer *work, const node *item, resize wanted) {
    for (pool_key key = 0; key < KEY_COUNT && item->kind == NODE_MAP; key++) {
        const node *value = wanted.to[key] ? own_value(item, key) : NULL;
        if (value) {
            replace_value(&work->edits, value, formatted("%u", (unsigned)wanted.to[key]));
            wanted.to[key] = 0;
        }
    }
    const char *added = numbers_text(wanted.to, is_json(item->at.file), "\n");
    append_items(&work->edits, item, span_of(added));
}

static entry *add_to_profile(resizer *work, const entry *declared, const resize *wanted) {
    yaml_value home = work->lists[wanted->list].home;
    bool quoted = is_json(home.node->at.file);
    buffer_format(&work->new_entries[wanted->list], "{%s %s, %s}\n", key_text("name", quoted),
                  (quoted ? for_json : for_yaml)(wanted->name),
                  numbers_text(wanted->to, quoted, ", "));
    entry added = {.keys[KEY_NAME] = declared->keys[KEY_NAME], .at = site_of(home).at};
    return project_add(&work->all, work->lists, wanted->list, &added);
}

// False if the files are not those that the resize was made for.
static bool apply_resize(resizer *work, resize *wanted) {
    entry *declared = name_map_get(&work->all.declared[wanted->list].by_name, wanted->name);
    entry *own = name_map_get(&work->lists[wanted->list].by_name, wanted->name);
    const entry *sized = own && own->keys[KEY_MAX_COUNT].valid ? own : declared;
    if (!declared || sized->keys[KEY_MAX_COUNT].value.number != wanted->from[KEY_MAX_COUNT]) {
        return false;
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
        edit_entry(work, own->item, *wanted);
    }
    for (pool_key key = 0; key < KEY_COUNT; key++) {
        if (wanted->to[key]) {
            entry_key *set = &own->keys[key];
            *set = (entry_key){set->written ? set->written : own->keys[KEY_NAME].written,
                               {.number = wanted->to[key]},
                               .valid = true};
        }
    }
    return true;
}

// A key and its list, for a profile that has no such list yet.
static void add_new_list(buffer *out, section list, span entries, const node *profile) {
    buffer_text(out, key_text(profile_keys[list].name, is_json(profile->at.file)));
    for (bool is_first = true; entries.at < entries.end; is_first = false) {
        span line = take_line(&entries);
        const char *opening = entries.at < entries.end ? " [\n  " : " [";
        buffer_text(out, !profile->flow ? "\n  - " : is_first ? opening : ",\n  ");
        add_span(out, line);
    }
    buffer_text(out, profile->flow ? "]\n" : "\n");
}

static void add_new_entries(resizer *work) {
    buffer new_lists = {0};
    const node *profile = NULL;
    for (section list = 0; list < (section)LIST_COUNT; list++) {
        buffer *entries = &work->new_entries[list];
        yaml_value home = work->lists[list].home;
        if (entries->data && !home.alias && home.node->kind == NODE_LIST) {
            append_items(&work->edits, home.node, buffer_span(entries));
        } else if (entries->data && !home.alias) {
            profile = home.node;
            add_new_list(&new_lists, list, buffer_span(entries), profile);
        }
    }
    if (profile) {
        append_items(&work->edits, profile, buffer_span(&new_lists));
    }
}

// ---- Checking the result

static bool same_names(const char *const *a, const char *const *b) {
    return *a && *b ? strcmp(*a, *b) == 0 && same_names(a + 1, b + 1) : *a == *b;
}

static bool same_setting(value_type type, const entry_key *a, const entry_key *b) {
    return !a->valid || !b->valid ? a->valid == b->valid
           : type == TYPE_TEXT    ? strcmp(a->value.text, b->value.text) == 0
           : type == TYPE_NAMES   ? same_names(a->value.names, b->value.names)
                                  : a->value.number == b->value.number;
}

static bool same_lists(const entry_list *expected, const entry_list *read, size_t count) {
    bool same = true;
    for (size_t list = 0; list < count; list++) {
        same &= expected[list].count == read[list].count;
        for (const entry *a = expected[list].first, *b = read[list].first; a && b;
             a = a->next, b = b->next) {
            for (pool_key key = 0; key < KEY_COUNT; key++) {
                same &= same_setting(pool_keys[key].type, &a->keys[key], &b->keys[key]);
            }
            same &= !a->changes || same_lists(a->changes, b->changes, LIST_COUNT);
        }
    }
    return same;
}

static bool reads_as_expected(const project *expected, const buffer *edited, size_t count) {
    source *files = copy_of(expected->found->files, count * sizeof *files);
    for (size_t i = 0; i < count; i++) {
        files[i].text = edited[i].data ? edited[i].data : files[i].text;
        files[i].size = edited[i].data ? edited[i].size : files[i].size;
    }
    diagnostics found = {.files = files};
    project read = {.found = &found};
    project_read_files(&read, count);
    return found.errors == 0 && same_lists(expected->declared, read.declared, LIST_COUNT) &&
           same_lists(&expected->profiles, &read.profiles, 1);
}

static bool is_anchored(const node *value) {
    return value && starts_with(text_at(value->at), "&");
}

// With `anchors_only`, it reports only the edited entries that have an anchor.
static void report_by_hand(const resizer *work, const resize *resizes, size_t count,
                           bool anchors_only) {
    for (const resize *each = resizes; each < resizes + count; each++) {
        const entry *edited = name_map_get(&work->lists[each->list].by_name, each->name);
        if (!anchors_only || is_anchored(edited->item) ||
            is_anchored(edited->keys[KEY_MAX_COUNT].written) ||
            is_anchored(edited->keys[KEY_PREWARM].written)) {
            report_error(work->all.found, here(edited->at), "%s; give %s '%s' here by hand",
                         anchors_only ? "others take their values from this anchor, so first "
                                        "give them numbers of their own"
                                      : "poolc cannot be sure to edit this safely",
                         quote_name(each->name), numbers_text(each->to, false, "' and '"));
        }
    }
}

// ---- The whole

bool resize_pools(diagnostics *found, size_t count, const char *profile, resize *resizes,
                  size_t resize_count, buffer *out) {
    resizer work = {.all = {.found = found}, .edits = ARRAY_OF(edit)};
    project_read_files(&work.all, count);
    const entry *chosen = profile ? name_map_get(&work.all.profiles.by_name, profile) : NULL;
    work.lists = chosen ? chosen->changes : work.all.declared;
    bool applies = found->errors == 0 && (chosen || !profile);
    for (size_t i = 0; applies && i < resize_count; i++) {
        applies = apply_resize(&work, &resizes[i]);
    }
    add_new_entries(&work);
    finish_edits(&work.edits, found->files, out);
    if (applies) {
        check_project(&work.all, (compile_options){.every_profile = true});
    } else {
        report_error(found, (site){0},
                     "the pool files changed while poolc was running; run it again");
    }
    if (found->errors == 0 && !reads_as_expected(&work.all, out, count)) {
        report_by_hand(&work, resizes, resize_count, true);
        if (found->errors == 0) { // No anchor is to blame.
            report_by_hand(&work, resizes, resize_count, false);
        }
    }
    return found->errors == 0;
}
