// YAML text to a tree of values that know their location.
#ifndef POOLC_SYNTAX_TREE_H
#define POOLC_SYNTAX_TREE_H

#include "base/diagnostics.h"

enum {
    DEEPEST_NESTING = 32,
    MOST_KEYS = 200000,        // In one map.
    MOST_TAG_DIRECTIVES = 100, // In one file.
    // In one file. An alias counts as all that it stands for, which bounds every reader's work.
    MOST_VALUES = 6000000,
    VALUES_AN_ANCHOR = 4,
    BYTES_A_VALUE = 64
};

typedef enum {
    NODE_TEXT,
    NODE_NULL, ///< Nothing, or an unquoted `null` or `~`. It has text too.
    NODE_LIST,
    NODE_MAP,
    NODE_ALIAS,
    NODE_BROKEN ///< Already reported, unless it is a tag in a Unity file.
} node_kind;

typedef enum {
    STYLE_PLAIN,
    STYLE_QUOTED,
    STYLE_ESCAPED,     ///< In double quotes.
    STYLE_WINDOWS_PATH ///< In double quotes, with an escape that was probably meant as a folder.
} node_style;

typedef struct node {
    union {
        const char *text;          ///< Ends in a NUL, and may hold more.
        const struct node *first;  ///< A map's keys and values alternate.
        const struct node *target; ///< Never an alias, nor anything that holds this one.
    };
    const struct node *next;
    location at; ///< All of it, with its anchor.
    uint32_t length;
    uint8_t kind, style;
    bool wrapped : 1;        ///< Text that runs over several lines.
    bool may_join_lines : 1; ///< Unquoted text with a later line that may have been meant apart.
    bool flow : 1;           ///< It is written with { } or [ ], or inside them.
    bool unfinished : 1; ///< An error ended the reading inside it, so it holds only its first part.
} node;

static inline span node_text(const node *scalar) {
    return (span){scalar->text, scalar->text + scalar->length};
}

typedef struct {
    diagnostics *found;
    const source *file;
    /// Optional. It tells the mistyped `- name:A` from the text `- ui:hud`.
    bool (*starts_with_key)(span text);
    /// Unity's `--- !u!` lines are read, `null` is text like any other, and a tag is no error,
    /// though text with one is NODE_BROKEN.
    bool is_unity;
} yaml_input;

/// Sets `documents` to the first document's root, whose `next` is the second's, and so on.
/// False if an error ended the reading early. The last root may then be unfinished.
bool read_yaml(yaml_input input, const node **documents);

/// A node that is not an alias, and the first alias on the way to it, if any.
typedef struct {
    const node *node, *alias;
} yaml_value;

/// `alias` is that of the value which holds `child`.
static inline yaml_value follow(const node *child, const node *alias) {
    return child->kind == NODE_ALIAS ? (yaml_value){child->target, alias ? alias : child}
                                     : (yaml_value){child, alias};
}

static inline site site_of(yaml_value value) {
    return value.alias ? (site){value.alias->at, value.node->at} : here(value.node->at);
}

bool is_merge_key(const node *key);

#endif
