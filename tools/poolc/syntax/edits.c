#include "syntax/edits.h"

bool is_json(const source *file) {
    span text = source_text(file);
    while (text.at < text.end && strchr("{ \t\r\n", *text.at)) {
        text.at++;
    }
    return starts_with(text, "\"");
}

// Returns the new text, which is still empty.
static buffer *add_edit(UT_array *edits, location replaced) {
    array_add(edits, &(edit){replaced, .sequence = utarray_len(edits)});
    return &ITEMS(edit, edits)[utarray_len(edits) - 1].text;
}

void replace_value(UT_array *edits, const node *value, const char *text) {
    location at = value->at;
    if (value->kind != NODE_ALIAS) {
        at.end -= value->style != STYLE_PLAIN;
        at.start = value->length < at.end - at.start ? at.end - value->length : at.start;
    }
    buffer_text(add_edit(edits, at), text);
}

// ---- Appending

// Where and how items are added.
typedef struct {
    location at;
    bool own_lines;
    span line_break, indent;
    size_t spaces; // After the indent.
} layout;

// The file's first, or LF if it has none.
static span line_break_of(const source *file) {
    span rest = source_text(file);
    span first = take_line(&rest);
    return first.end < rest.at ? (span){first.end, rest.at} : span_of("\n");
}

// Each item gets a line, below the last one and any comment beside it.
static layout block_layout(const node *to) {
    location first = (to->kind == NODE_MAP ? to->first : to)->at;
    const char *last_byte = text_at(to->at).end - 1; // That of `|` text is a line break.
    while (*last_byte == '\r' || *last_byte == '\n') {
        last_byte--;
    }
    return (layout){locate(first.file, line_at(locate(first.file, last_byte)).end), true,
                    line_break_of(first.file), span_of(""),
                    (size_t)(text_at(first).at - line_at(first).at)};
}

static size_t count_items(span items) {
    size_t count = 0;
    while (items.at < items.end) {
        count += !starts_with(take_line(&items), " ");
    }
    return count;
}

// The items get lines of their own if the last one has, or if several fill empty brackets.
static layout bracket_layout(const node *to, span items) {
    location at = {to->at.file, to->at.end - 1, to->at.end - 1}, model = to->at;
    bool own_lines = count_items(items) > 1;
    const char *end = text_at(to->at).at;
    for (const node *child = to->first; child; child = child->next) {
        model = child->at;
        span gap = {end, text_at(model).at};
        own_lines = span_find(gap, "\n") || span_find(gap, "\r");
        child = to->kind == NODE_MAP ? child->next : child;
        end = text_at(child->at).end;
        at = locate(at.file, end);
    }
    if (!own_lines && !span_find(items, "\n ")) {
        return (layout){.at = at}; // The line may be the whole file, so it is not looked at.
    }
    span line = line_at(model);
    own_lines &= !span_find((span){text_at(at).at, line_at(at).end}, "#");
    return (layout){at,
                    own_lines,
                    line_break_of(at.file),
                    {line.at, trimmed(line).at},
                    own_lines && !to->first ? 2 : 0};
}

void append_items(UT_array *edits, const node *to, span items) {
    if (items.at == items.end) {
        return;
    }
    bool is_alias = to->kind == NODE_ALIAS, in_brackets = is_alias || to->flow;
    layout place = is_alias   ? (layout){.at = to->at}
                   : to->flow ? bracket_layout(to, items)
                              : block_layout(to);
    buffer *out = add_edit(edits, place.at);
    buffer_text(out, is_alias ? "{<<: " : "");
    add_span(out, text_at(place.at));
    for (bool follows = to->first != NULL; items.at < items.end; follows = true) {
        span line = take_line(&items);
        bool continues = starts_with(line, " ");
        buffer_text(out, !in_brackets || !follows || continues ? "" : place.own_lines ? "," : ", ");
        if (place.own_lines || continues) {
            add_span(out, place.line_break);
            add_span(out, place.indent);
            buffer_repeat(out, ' ', place.spaces);
        }
        buffer_text(out, !in_brackets && to->kind == NODE_LIST ? "- " : "");
        add_span(out, line);
    }
    buffer_text(out, is_alias ? "}" : "");
}

// ---- Applying the edits

static int compare_edits(const void *first, const void *second) {
    const edit *a = first, *b = second;
    int order = compare_locations(a->replaced, b->replaced);
    return order ? order : a->sequence < b->sequence ? -1 : 1;
}

void finish_edits(UT_array *edits, const source *files, buffer *out) {
    edit *all = ITEMS(edit, edits);
    size_t count = utarray_len(edits);
    if (count > 0) {
        utarray_sort(edits, compare_edits);
    }
    for (size_t i = 0, copied = 0; i < count; i++) {
        location at = all[i].replaced;
        buffer *text = &out[at.file - files];
        buffer_add(text, at.file->text + copied, at.start > copied ? at.start - copied : 0);
        add_span(text, buffer_span(&all[i].text));
        copied = at.end;
        if (i + 1 == count || all[i + 1].replaced.file != at.file) {
            buffer_add(text, at.file->text + copied, at.file->size - copied);
            copied = 0;
        }
    }
    utarray_done(edits);
}
