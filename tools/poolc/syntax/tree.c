#include "syntax/tree.h"

#include "base/name_map.h"
#include "base/words.h"
#include "syntax/hints.h"

#include <stdlib.h>
#include <yaml.h>

typedef struct {
    const node *target;
    size_t values; // 0 until the target is complete.
} anchor;

typedef struct {
    diagnostics *found;
    const source *file;
    uint16_t index;
    tree_visitor visitor;
    yaml_parser_t parser;
    yaml_event_t event;
    arena nodes;
    name_map anchors;
    size_t anchors_made, anchors_open, values;
    span unscanned; // Of a UTF-8 file, for has_folder_escape.
    size_t scanned; // In characters, as libyaml's marks are.
    bool in_flow;
    syntax_clues clues;
} tree_reader;

static bool advance(tree_reader *reader) {
    yaml_event_delete(&reader->event);
    if (reader->found->stopped) {
        return false;
    }
    if (!yaml_parser_parse(&reader->parser, &reader->event)) {
        report_syntax_error(reader->found, reader->file, reader->index, &reader->parser,
                            &reader->clues);
        return false;
    }
    return true;
}

static location event_location(const tree_reader *reader) {
    yaml_mark_t start = reader->event.start_mark, end = reader->event.end_mark;
    size_t width = end.line == start.line ? end.column - start.column : UINT16_MAX;
    return (location){(uint32_t)start.line + 1, (uint32_t)start.column + 1, reader->index,
                      (uint16_t)(width < UINT16_MAX ? width : UINT16_MAX)};
}

// Unlike the other escapes that a Windows path can hold, `\_` gives valid text. Only the source
// tells it from a real no-break space.
static bool has_folder_escape(tree_reader *reader) {
    bool found = false;
    for (bool escaping = false; reader->unscanned.at < reader->unscanned.end &&
                                reader->scanned < reader->event.end_mark.index;) {
        uint32_t character = take_character(&reader->unscanned);
        found |= escaping && character == '_';
        escaping =
            reader->scanned++ >= reader->event.start_mark.index && !escaping && character == '\\';
    }
    return found;
}

static void read_scalar(tree_reader *reader, node *made) {
    const yaml_event_t *event = &reader->event;
    size_t length = event->data.scalar.length;
    const char *text = arena_text(&reader->nodes, (const char *)event->data.scalar.value, length);
    made->text = text;
    made->length = (uint32_t)length;
    reader->values += length / BYTES_A_VALUE;
    yaml_scalar_style_t style = event->data.scalar.style;
    // The marks of `|` and `>` text take in the lines above and below it.
    bool block = style == YAML_LITERAL_SCALAR_STYLE || style == YAML_FOLDED_SCALAR_STYLE;
    made->wrapped = event->end_mark.line - event->start_mark.line > (block ? 2U : 0U);
    if (style != YAML_PLAIN_SCALAR_STYLE) {
        if (made->wrapped && !block) {
            reader->clues.quote_at = made->at;
            reader->clues.quote_end_line = event->end_mark.line + 1;
        }
        bool escaped = style == YAML_DOUBLE_QUOTED_SCALAR_STYLE;
        bool folder = escaped && strstr(text, "\xC2\xA0") && has_folder_escape(reader);
        made->style = folder ? STYLE_FOLDER : escaped ? STYLE_ESCAPED : STYLE_QUOTED;
    } else if (length == 0 || (length == 1 && *text == '~') ||
               (length == 4 && (memcmp(text, "null", 4) == 0 || memcmp(text, "Null", 4) == 0 ||
                                memcmp(text, "NULL", 4) == 0))) {
        made->kind = NODE_NULL;
    }
}

static void read_alias(tree_reader *reader, node *made) {
    const char *name = (const char *)reader->event.data.alias.anchor;
    const anchor *known = name_map_get(&reader->anchors, name);
    made->kind = known && known->values ? NODE_ALIAS : NODE_BROKEN;
    if (made->kind == NODE_ALIAS) {
        made->target = known->target;
        reader->values += known->values;
    } else if (known) {
        report_error(reader->found, here(made->at),
                     "the alias %s refers to itself: it is inside the value that it names",
                     quote_name(name).text);
    } else {
        bool explain = worth_explaining(reader->found);
        report_error(reader->found, here(made->at), "the alias %s has no anchor above it%s",
                     quote_name(name).text,
                     did_you_mean(explain ? name_map_nearest(&reader->anchors, name) : NULL,
                                  " in this document; if the '*' is part of the text, use quotes")
                         .text);
    }
}

static anchor *open_anchor(tree_reader *reader, const char *name, const node *target) {
    anchor *made = arena_allocate(&reader->nodes, sizeof *made);
    *made = (anchor){target, 0};
    name_map_add(&reader->anchors, arena_text(&reader->nodes, name, strlen(name)))->value = made;
    reader->anchors_made++;
    reader->anchors_open++;
    return made;
}

bool check_key_count(diagnostics *found, size_t count, location at) {
    if (count > MOST_KEYS) {
        report_error(found, here(at), "there are more than %s keys in one mapping",
                     with_commas(MOST_KEYS).text);
        found->stopped = true;
    }
    return count <= MOST_KEYS;
}

static node *read_node(tree_reader *reader, int depth, const node *top_key);

// `top_key` is the key of `parent`, if that is at the top level of its document.
static bool read_children(tree_reader *reader, node *parent, int depth, const node *top_key) {
    bool offer = top_key && parent->kind == NODE_LIST && reader->visitor.take_item &&
                 reader->anchors_open == 0;
    const node **link = &parent->first;
    size_t keys = 0;
    if (!advance(reader)) {
        return false;
    }
    for (const node *key = NULL; reader->event.type != YAML_SEQUENCE_END_EVENT &&
                                 reader->event.type != YAML_MAPPING_END_EVENT;) {
        arena mark = reader->nodes;
        size_t anchors_made = reader->anchors_made;
        reader->in_flow = parent->flow;
        node *child = read_node(reader, depth + 1, depth == 0 ? key : NULL);
        // What follows a value may show that it was misread, so look ahead before offering it.
        if (!child || !advance(reader)) {
            return false;
        }
        key = key || parent->kind != NODE_MAP ? NULL : child;
        if (key && !check_key_count(reader->found, ++keys, key->at)) {
            return false;
        }
        if (!offer || !reader->visitor.take_item(reader->visitor.user, top_key, child)) {
            *link = child;
            link = &child->next;
        } else if (reader->anchors_made == anchors_made) {
            arena_rewind(&reader->nodes, mark);
        }
    }
    return true;
}

// The value that starts with the current event, or NULL if reading cannot go on.
static node *read_node(tree_reader *reader, int depth, const node *top_key) {
    const yaml_event_t *event = &reader->event;
    node *made = arena_allocate(&reader->nodes, sizeof *made);
    *made = (node){.at = event_location(reader), .flow = depth > 0 && reader->in_flow};
    size_t values_before = reader->values++;
    const yaml_char_t *name = NULL, *tag = NULL;
    if (event->type == YAML_SCALAR_EVENT) {
        name = event->data.scalar.anchor;
        tag = event->data.scalar.tag;
        read_scalar(reader, made);
    } else if (event->type == YAML_MAPPING_START_EVENT) {
        name = event->data.mapping_start.anchor;
        tag = event->data.mapping_start.tag;
        made->kind = NODE_MAP;
        made->flow = event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        name = event->data.sequence_start.anchor;
        tag = event->data.sequence_start.tag;
        made->kind = NODE_LIST;
        made->flow = event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
    } else {
        read_alias(reader, made);
    }

    bool nests = made->kind == NODE_MAP || made->kind == NODE_LIST;
    if (nests && depth == DEEPEST_NESTING) {
        report_error(reader->found, here(made->at), "values are nested more than %d levels deep",
                     DEEPEST_NESTING);
        return NULL;
    }
    if (reader->values > MOST_VALUES) {
        report_error(reader->found, here(made->at),
                     "the file is past the limit of %s values, counting each alias as all that it "
                     "stands for",
                     with_commas(MOST_VALUES).text);
        return NULL;
    }
    if (reader->visitor.skips_tags) {
        tag = nests ? NULL : tag;
    } else if (tag) {
        report_error(reader->found, here(made->at),
                     "YAML reads %s as a tag, and pool files have no tags; remove it, or put text "
                     "that starts with '!' in quotes",
                     quote_name((const char *)tag).text);
    }
    anchor *named = name ? open_anchor(reader, (const char *)name, made) : NULL;
    if (nests && !read_children(reader, made, depth, top_key)) {
        return NULL;
    }
    if (named) {
        named->values = reader->values - values_before;
        reader->values += VALUES_AN_ANCHOR;
        reader->anchors_open--;
    }
    made->kind = tag ? NODE_BROKEN : made->kind;
    return made;
}

static bool read_documents(tree_reader *reader) {
    while (advance(reader) && reader->event.type != YAML_STREAM_END_EVENT) {
        if (reader->event.type != YAML_DOCUMENT_START_EVENT) {
            continue;
        }
        const node *root = advance(reader) ? read_node(reader, 0, NULL) : NULL;
        if (!root || !advance(reader)) {
            return false;
        }
        reader->visitor.document(reader->visitor.user, root);
        name_map_free(&reader->anchors);
        arena_free(&reader->nodes);
    }
    return reader->event.type == YAML_STREAM_END_EVENT;
}

// YAML allows tabs on a line that is blank or only a comment, but libyaml does not.
static void blank_harmless_tabs(char *text, size_t size) {
    for (span rest = source_body(&(source){NULL, text, size}); rest.at < rest.end;) {
        span line = take_line(&rest), content = trimmed(line);
        if (content.at == content.end || *content.at == '#') {
            memset(text + (line.at - text), ' ', (size_t)(content.at - line.at));
        }
    }
}

// libyaml ends a line at these and editors do not, so text after one would be silently misread.
static bool check_line_separators(diagnostics *found, const source *file, uint16_t index) {
    static const char *const separators[] = {"\xC2\x85", "\xE2\x80\xA8", "\xE2\x80\xA9"};
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        span rest = source_body(file);
        if ((rest.at = span_find(rest, separators[i]))) {
            location at = source_locate(file, index, rest.at);
            report_error(found, here(at), "%s is hidden in this line; delete it",
                         describe_character(take_character(&rest)).text);
            return false;
        }
    }
    return true;
}

// libyaml compares each %TAG with all those before it, and gives no event until it has read them
// all.
static bool check_directives(diagnostics *found, const source *file, uint16_t index) {
    size_t count = 0;
    for (span rest = source_body(file); (rest.at = span_find(rest, "%")); rest.at++) {
        size_t step = source_is_utf16(file) ? 2 : 1;
        bool first = (size_t)(rest.at - file->text) < step || *(rest.at - step) == '\n' ||
                     *(rest.at - step) == '\r';
        count += first && span_size(rest) > step && rest.at[step] == 'T';
        if (count > MOST_TAG_DIRECTIVES) {
            report_error(
                found, here((location){.file = index}),
                "there are more than %d %%TAG lines; remove them, since poolc uses no tags",
                MOST_TAG_DIRECTIVES);
            return false;
        }
    }
    return true;
}

bool check_size(diagnostics *found, const source *file, uint16_t index) {
    if (file->size > LARGEST_SOURCE) {
        report_error(found, here((location){.file = index}),
                     "the file is larger than the limit of %d MiB", LARGEST_SOURCE >> 20);
    }
    return file->size <= LARGEST_SOURCE;
}

bool read_yaml(diagnostics *found, const source *file, uint16_t index, tree_visitor visitor) {
    bool utf8 = !source_is_utf16(file);
    if (!check_size(found, file, index) || !check_directives(found, file, index) ||
        (utf8 && !check_line_separators(found, file, index))) {
        return false;
    }
    buffer blanked = {0};
    if (utf8 && memchr(file->text, '\t', file->size)) {
        buffer_add(&blanked, file->text, file->size);
        blank_harmless_tabs(blanked.data, blanked.size);
    }
    tree_reader reader = {.found = found, .file = file, .index = index, .visitor = visitor};
    reader.clues.starts_with_key = visitor.starts_with_key;
    reader.unscanned = utf8 ? source_body(file) : span_of("");
    if (!yaml_parser_initialize(&reader.parser)) {
        out_of_memory();
    }
    const char *text = blanked.data ? blanked.data : file->text;
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, file->size);
    bool whole = read_documents(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    name_map_free(&reader.anchors);
    arena_free(&reader.nodes);
    buffer_free(&blanked);
    return whole;
}
