// Text to located YAML values, through libyaml's event API.
#ifndef POOLC_SYNTAX_TREE_H
#define POOLC_SYNTAX_TREE_H

#include "base/diagnostics.h"

enum {
    DEEPEST_NESTING = 32,
    MOST_KEYS = 200000,        // In one map.
    MOST_TAG_DIRECTIVES = 100, // In one file.
    // In one file. An alias counts as all that it stands for, which bounds the work of every
    // reader.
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
    NODE_BROKEN ///< Already reported, unless the visitor skips tags.
} node_kind;

typedef enum {
    STYLE_PLAIN,
    STYLE_QUOTED,
    STYLE_ESCAPED, ///< In double quotes.
    STYLE_FOLDER ///< In double quotes, with a `\_`: to YAML a no-break space, to Windows a folder.
} node_style;

typedef struct node {
    union {
        const char *text;          ///< Ends in a NUL, and may hold more.
        const struct node *first;  ///< A map's keys and values alternate.
        const struct node *target; ///< Never an alias, nor anything that holds this one.
    };
    const struct node *next;
    location at;
    uint32_t length;
    uint8_t kind, style;
    bool wrapped; ///< Text that runs over several lines.
    bool flow;    ///< It is written with { } or [ ], or inside them.
} node;

static inline span node_text(const node *scalar) {
    return (span){scalar->text, scalar->text + scalar->length};
}

/// Nodes are valid only during the call.
typedef struct {
    void (*document)(void *user, const node *root);
    /// Optional. Offered each item of a top-level list as soon as it is read. One that it takes is
    /// left out of the document, so that a long list needs no memory here.
    bool (*take_item)(void *user, const node *key, const node *item);
    /// Optional. True if the first word is a key that the file may have, for syntax errors' hints.
    bool (*starts_with_key)(span text);
    void *user;
    bool skips_tags; ///< A tag is no error, though text that has one is still NODE_BROKEN.
} tree_visitor;

/// False, with an error that stops the reading, if the key at `at` makes `count` too many for a
/// map.
bool check_key_count(diagnostics *found, size_t count, location at);

/// False, with an error, if the source is too large.
bool check_size(diagnostics *found, const source *file, uint16_t index);

/// Reads every document of `file`, which is source number `index` in diagnostics. False if an
/// error ended the reading early.
bool read_yaml(diagnostics *found, const source *file, uint16_t index, tree_visitor visitor);

#endif
