// Changing YAML text in place, in the style of what is around the change. The nodes must have been
// read with `finds_ends`.
//
// YAML has rare forms that these edits get wrong, so the caller must read the result to check it.
#ifndef POOLC_SYNTAX_EDITS_H
#define POOLC_SYNTAX_EDITS_H

#include "base/array.h"
#include "syntax/tree.h"

typedef struct {
    const source *files;
    arena *memory;
    UT_array edits;
} yaml_editor;

yaml_editor start_edits(const source *files, arena *memory);

/// True if a map is written as JSON is, so that a new key needs quotes.
bool has_quoted_keys(const node *map);

/// Replaces an alias, or a text within any quotes that it has.
void replace_value(yaml_editor *editor, const node *value, const char *text);

/// Replaces the alias of a map by a map that merges it, and has these keys too.
void extend_alias(yaml_editor *editor, const node *alias, const char *const *items, size_t count);

/// Adds keys with their values to a map, or items to a list. Call it at most once for each.
/// A line break in an item starts a line that is indented further.
void append_items(yaml_editor *editor, const node *to, const char *const *items, size_t count);

/// Writes each changed file's text to its buffer in `out`, and frees the edits.
void finish_edits(yaml_editor *editor, buffer *out);

#endif
