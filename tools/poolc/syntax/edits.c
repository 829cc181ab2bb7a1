#include "syntax/edits.h"

typedef struct {
    uint16_t file;
    size_t start, end, sequence;
    const char *text;
} edit;

yaml_editor start_edits(const source *files, arena *memory) {
    return (yaml_editor){files, memory, ARRAY_OF(edit)};
}

static void add_edit(yaml_editor *editor, const node *near, size_t start, size_t end, span text) {
    array_add(&editor->edits, &(edit){near->at.file, start, end, utarray_len(&editor->edits),
                                      arena_copy(editor->memory, text.at, span_size(text))});
}

bool has_quoted_keys(const node *map) {
    return map->first && map->first->style == STYLE_ESCAPED;
}

// ---- Replacing

static size_t start_of_alias(const yaml_editor *editor, const node *alias) {
    size_t start = alias->end - 1;
    while (start > 0 && editor->files[alias->at.file].text[start] != '*') {
        start--;
    }
    return start;
}

void replace_value(yaml_editor *editor, const node *value, const char *text) {
    size_t end = value->end - (value->style != STYLE_PLAIN);
    size_t start = value->kind == NODE_ALIAS ? start_of_alias(editor, value)
                                             : end - (value->length < end ? value->length : end);
    add_edit(editor, value, start, end, span_of(text));
}

void extend_alias(yaml_editor *editor, const node *alias, const char *const *items, size_t count) {
    size_t start = start_of_alias(editor, alias);
    add_edit(editor, alias, start, start, span_of("{<<: "));
    buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_format(&text, ", %s", items[i]);
    }
    buffer_text(&text, "}");
    add_edit(editor, alias, alias->end, alias->end, buffer_span(&text));
    buffer_free(&text);
}

// ---- Appending

static bool is_line_break(char byte) {
    return byte == '\r' || byte == '\n';
}

static span line_around(const source *file, size_t offset) {
    span rest = {file->text + offset, file->text + file->size};
    while (rest.at > file->text && !is_line_break(rest.at[-1])) {
        rest.at--;
    }
    return take_line(&rest);
}

// How to start a new line.
typedef struct {
    span line_break, indent;
    size_t spaces; // After the indent.
} line_start;

// The file's first, or LF if it has none.
static span line_break_of(const source *file) {
    span rest = source_text(file);
    span first = take_line(&rest);
    return first.end < rest.at ? (span){first.end, rest.at} : span_of("\n");
}

static void add_new_line(buffer *out, line_start line) {
    buffer_add(out, line.line_break.at, span_size(line.line_break));
    buffer_add(out, line.indent.at, span_size(line.indent));
    buffer_repeat(out, ' ', line.spaces);
}

static void add_item(buffer *out, const char *item, line_start line) {
    line.spaces += 2;
    for (span rest = span_of(item); rest.at < rest.end;) {
        span part = take_line(&rest);
        buffer_add(out, part.at, span_size(part));
        if (rest.at < rest.end) {
            add_new_line(out, line);
        }
    }
}

// Each item gets a line, below the last one and any comment beside it. Returns where they go.
static size_t add_to_block(const source *file, const node *to, const char *const *items,
                           size_t count, buffer *out) {
    uint32_t column = (to->kind == NODE_MAP ? to->first : to)->at.column;
    line_start line = {line_break_of(file), span_of(""), column - 1};
    for (size_t i = 0; i < count; i++) {
        add_new_line(out, line);
        buffer_text(out, to->kind == NODE_LIST ? "- " : "");
        add_item(out, items[i], line);
    }
    size_t end = to->end; // That of `|` text is past its line break.
    while (is_line_break(file->text[end - 1])) {
        end--;
    }
    return (size_t)(line_around(file, end).end - file->text);
}

// The items get lines of their own if the last one has, or if they fill an empty list.
static size_t add_in_brackets(const source *file, const node *to, const char *const *items,
                              size_t count, buffer *out) {
    const node *last = NULL, *last_start = NULL;
    bool has_own_lines = count > 1;
    for (const node *child = to->first; child; child = last->next) {
        has_own_lines = child->at.line > (last ? last : to)->at.line;
        last_start = child;
        last = to->kind == NODE_MAP ? child->next : child;
    }
    size_t end = last ? last->end : to->end - 1;
    line_start line = {span_of(""), span_of(""), 0};
    if (has_own_lines || strchr(items[0], '\n')) {
        span text = line_around(file, last_start && to->kind == NODE_MAP ? last_start->end : end);
        line = (line_start){
            line_break_of(file), {text.at, trimmed(text).at}, last || !has_own_lines ? 0 : 2};
        has_own_lines &= !span_find((span){file->text + end, line_around(file, end).end}, "#");
    }
    for (size_t i = 0; i < count; i++) {
        buffer_text(out, i == 0 && !last ? "" : has_own_lines ? "," : ", ");
        if (has_own_lines) {
            add_new_line(out, line);
        }
        add_item(out, items[i], line);
    }
    return end;
}

void append_items(yaml_editor *editor, const node *to, const char *const *items, size_t count) {
    const source *file = &editor->files[to->at.file];
    buffer text = {0};
    if (count > 0) {
        size_t at = (to->flow ? add_in_brackets : add_to_block)(file, to, items, count, &text);
        add_edit(editor, to, at, at, buffer_span(&text));
    }
    buffer_free(&text);
}

// ---- Applying the edits

static int compare_edits(const void *first, const void *second) {
    const edit *a = first, *b = second;
    return a->file != b->file     ? a->file - b->file
           : a->start != b->start ? (a->start < b->start ? -1 : 1)
                                  : (a->sequence < b->sequence ? -1 : 1);
}

void finish_edits(yaml_editor *editor, buffer *out) {
    edit *edits = ITEMS(edit, &editor->edits);
    size_t count = utarray_len(&editor->edits);
    if (count > 0) {
        qsort(edits, count, sizeof *edits, compare_edits);
    }
    for (size_t i = 0, copied = 0; i < count; i++) {
        const source *file = &editor->files[edits[i].file];
        buffer *text = &out[edits[i].file];
        buffer_add(text, file->text + copied,
                   edits[i].start > copied ? edits[i].start - copied : 0);
        buffer_text(text, edits[i].text);
        copied = edits[i].end;
        if (i + 1 == count || edits[i + 1].file != edits[i].file) {
            buffer_add(text, file->text + copied, file->size - copied);
            copied = 0;
        }
    }
    utarray_done(&editor->edits);
}
