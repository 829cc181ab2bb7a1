#include "unity/asset.h"

const node *unity_field(const node *map, const char *key) {
    for (const node *each = map && map->kind == NODE_MAP ? map->first : NULL; each && each->next;
         each = each->next->next) {
        if (each->kind == NODE_TEXT && strcmp(each->text, key) == 0) {
            return each->next;
        }
    }
    return NULL;
}

static void walk(const unity_visitor *visitor, const node *parent) {
    if (parent->kind != NODE_MAP && parent->kind != NODE_LIST) {
        return;
    }
    for (const node *child = parent->first; child; child = child->next) {
        if (parent->kind == NODE_MAP) {
            const node *key = child;
            child = key->next;
            if (key->kind == NODE_TEXT && child->kind == NODE_LIST) {
                visitor->list(visitor->user, key, child);
            }
        }
        walk(visitor, child);
    }
}

static void walk_overrides(const unity_visitor *visitor, const node *instance) {
    const node *list = unity_field(unity_field(instance, "m_Modification"), "m_Modifications");
    for (const node *each = list && list->kind == NODE_LIST ? list->first : NULL; each;
         each = each->next) {
        const node *path = unity_field(each, "propertyPath");
        if (path && path->kind == NODE_TEXT) {
            visitor->override(visitor->user, path, unity_field(each, "target"));
        }
    }
}

// Unity saves a ScriptableObject as a MonoBehaviour too.
static void on_document(void *user, const node *root) {
    const node *script = unity_field(root, "MonoBehaviour");
    if (script) {
        walk(user, script);
    }
    walk_overrides(user, unity_field(root, "PrefabInstance"));
    walk_overrides(user, unity_field(root, "Prefab")); // Its name before Unity 2018.3.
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

bool visit_unity_asset(diagnostics *found, unity_visitor visitor) {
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
    tree_visitor documents = {.document = on_document, .user = &visitor, .skips_tags = true};
    bool whole = read_yaml(found, &(source){file->path, text.data, text.size}, 0, documents);
    buffer_free(&text);
    return whole;
}
