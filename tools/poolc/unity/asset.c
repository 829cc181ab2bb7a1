#include "unity/asset.h"

typedef struct {
    list_visitor *visit;
    void *user;
} list_walk;

const node *unity_field(const node *map, const char *key) {
    for (const node *each = map->kind == NODE_MAP ? map->first : NULL; each;
         each = each->next->next) {
        if (each->kind == NODE_TEXT && strcmp(each->text, key) == 0) {
            return each->next;
        }
    }
    return NULL;
}

static void walk(const list_walk *lists, const node *parent) {
    if (parent->kind != NODE_MAP && parent->kind != NODE_LIST) {
        return;
    }
    for (const node *child = parent->first; child; child = child->next) {
        if (parent->kind == NODE_MAP) {
            const node *key = child;
            child = key->next;
            if (key->kind == NODE_TEXT && child->kind == NODE_LIST) {
                lists->visit(lists->user, key, child);
            }
        }
        walk(lists, child);
    }
}

// Unity saves a ScriptableObject as a MonoBehaviour too.
static void on_document(void *user, const node *root) {
    const node *script = unity_field(root, "MonoBehaviour");
    if (script) {
        walk(user, script);
    }
}

// In `--- !u!4 &300 stripped`, the tag is declared for the first document only, and the last word
// is not YAML. Nothing after the dashes is needed, and blanks keep every location right.
static void blank_headers(buffer *text) {
    for (span rest = source_body(&(source){NULL, text->data, text->size}); rest.at < rest.end;) {
        span line = take_line(&rest);
        if (starts_with(line, "--- !u!")) {
            memset(text->data + (line.at - text->data) + 3, ' ', span_size(line) - 3);
        }
    }
}

bool visit_unity_lists(diagnostics *found, list_visitor *visit, void *user) {
    const source *file = found->files;
    if (!check_size(found, file, 0)) {
        return false;
    }
    if (source_is_utf16(file) || memchr(file->text, '\0', file->size)) {
        report_error(found, here((location){0}),
                     "this is a binary asset, or not UTF-8 text; in Unity, set Project Settings > "
                     "Editor > Asset Serialization to Force Text, and save it again");
        return false;
    }
    buffer text = {0};
    buffer_add(&text, file->text, file->size);
    blank_headers(&text);
    tree_visitor visitor = {.document = on_document, .user = &(list_walk){visit, user}};
    bool whole = read_yaml(found, &(source){file->path, text.data, text.size}, 0, visitor);
    buffer_free(&text);
    return whole;
}
