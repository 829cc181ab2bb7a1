#include "syntax/fields.h"

typedef struct {
    diagnostics *found;
    void (*visit)(void *user, const field *);
    void *user;
    bool whole;
} field_walk;

static void walk_map(field_walk *walk, yaml_value map);

static void refuse(field_walk *walk, yaml_value value, const char *why) {
    if (value.node->kind != NODE_BROKEN) {
        report_error(walk->found, site_of(value), "%s", why);
    }
    walk->whole = false;
}

static void walk_merged(field_walk *walk, yaml_value merged, bool may_be_list) {
    if (merged.node->kind == NODE_MAP) {
        walk_map(walk, merged);
    } else if (merged.node->kind == NODE_LIST && may_be_list) {
        for (const node *item = merged.node->first; item; item = item->next) {
            walk_merged(walk, follow(item, merged.alias), false);
        }
    } else {
        refuse(walk, merged,
               "'<<' copies the keys of an anchor: write '<<: *name' or '<<: [*a, *b]'");
    }
}

static void walk_map(field_walk *walk, yaml_value map) {
    const node *merged = NULL;
    size_t errors = walk->found->errors;
    for (const node *key = map.node->first; key && !walk->found->stopped; key = key->next->next) {
        field next = {follow(key, map.alias), follow(key->next, map.alias), map.node, key};
        const node *name = next.key.node;
        if (name->kind != NODE_TEXT && name->kind != NODE_NULL) {
            refuse(walk, next.key,
                   "a key must be a word; text that starts with '{' or '[' needs quotes");
        } else if (name->style != STYLE_PLAIN || name->length != 2 ||
                   strcmp(name->text, "<<") != 0) {
            walk->visit(walk->user, &next);
        } else if (merged) {
            // Two list items may have run together. An earlier error would have the same cause,
            // and so would any in the keys that follow.
            if (walk->found->errors == errors) {
                report_error(
                    walk->found, site_of(next.key),
                    "the key '<<' is repeated; %smerge several anchors with '<<: [*a, *b]'",
                    merged->next == key
                        ? ""
                        : "if a new pool starts here, its '-' is missing; otherwise ");
            }
            walk->whole = false;
            break;
        } else {
            merged = key->next;
        }
    }
    if (merged) {
        walk_merged(walk, follow(merged, map.alias), true);
    }
}

bool visit_fields(diagnostics *found, yaml_value map, void (*visit)(void *user, const field *),
                  void *user) {
    field_walk walk = {found, visit, user, true};
    walk_map(&walk, map);
    return walk.whole && !found->stopped;
}
