#include "syntax/tree.h"

#include "base/name_map.h"
#include "syntax/hints.h"

#include <ctype.h>

// ---- Preparing the text: what libyaml would misread is refused, and what it would wrongly refuse
// is rewritten. Every token still starts at the same byte.

// Follows libyaml's marks, which count characters, forwards through the text.
typedef struct {
    const buffer *text;
    size_t index;
    uint32_t offset;
} mark_cursor;

// The mark's offset in bytes.
static uint32_t seek(mark_cursor *cursor, yaml_mark_t mark) {
    for (; cursor->index < mark.index && cursor->offset < cursor->text->size; cursor->index++) {
        while ((cursor->text->data[++cursor->offset] & 0xC0) == 0x80) {
        }
    }
    return cursor->offset;
}

static void start_parser(yaml_parser_t *parser, const buffer *text) {
    if (!yaml_parser_initialize(parser)) {
        out_of_memory();
    }
    yaml_parser_set_encoding(parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(parser, (const unsigned char *)text->data, text->size);
}

// The number in an escape such as `\x64` at the start of `text`, or 0 if there is no such escape.
static unsigned escape_value(span text, const char *prefix, size_t digits) {
    char hex[5] = "";
    if (!starts_with(text, prefix) || span_size(text) < 2 + digits) {
        return 0;
    }
    memcpy(hex, text.at + 2, digits);
    return strspn(hex, "0123456789abcdefABCDEF") == digits ? (unsigned)strtoul(hex, NULL, 16) : 0;
}

// libyaml ends a line at these and editors do not, so text after one would be silently misread.
static bool check_line_separators(const yaml_input *input, span text) {
    static const char *const separators[] = {"\xC2\x85", "\xE2\x80\xA8", "\xE2\x80\xA9"};
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        span rest = {span_find(text, separators[i]), text.end};
        if (rest.at) {
            location at = locate(input->file, rest.at);
            report_error(input->found, here(at), "%s is hidden in this line; delete it",
                         describe_character(take_character(&rest)));
            return false;
        }
    }
    return true;
}

// Overwrites with spaces what libyaml would stumble on and poolc does not need.
static bool prepare_lines(const yaml_input *input, buffer *text) {
    size_t directives = 0;
    for (span rest = source_text(input->file); rest.at < rest.end && !input->found->stopped;) {
        span line = take_line(&rest), content = trimmed(line);
        location at = locate(input->file, line.at);
        if (content.at == content.end || *content.at == '#') {
            // YAML allows tabs on a line that is blank or only a comment, but libyaml does not.
            memset(text->data + at.start, ' ', (size_t)(content.at - line.at));
        } else if (input->is_unity && starts_with(line, "--- !u!")) {
            // The tag is declared for the first document only, and `stripped` may follow it.
            memset(text->data + at.start + 3, ' ', span_size(line) - 3);
        } else if (starts_with(line, "%TAG")) {
            // The parser compares each of these with all those before it.
            check_limit(input->found, at, ++directives, MOST_TAG_DIRECTIVES,
                        "%TAG lines; remove them, since poolc uses no tags");
        }
    }
    return !input->found->stopped;
}

// JSON writes `\ud83d\udd25` where libyaml takes only `\U0001F525`. That is shorter, so spaces fill
// the gap after the closing quote.
static void join_surrogates(char *quoted, size_t size) {
    char *out = quoted;
    for (span rest = {quoted, quoted + size}; rest.at < rest.end;) {
        unsigned high = escape_value(rest, "\\u", 4) - 0xD800;
        unsigned low = high < 0x400 ? escape_value((span){rest.at + 6, rest.end}, "\\u", 4) : 0;
        if (low - 0xDC00 < 0x400) {
            out += snprintf(out, 12, "\\U%08X", 0x10000 + (high << 10) + (low - 0xDC00));
            rest.at += 12;
        } else {
            for (int bytes = *rest.at == '\\' ? 2 : 1; bytes > 0; bytes--) {
                *out++ = *rest.at++;
            }
        }
    }
    memset(out, ' ', (size_t)(quoted + size - out));
}

// Only the scanner knows which text is in double quotes. Syntax errors are left to the parser.
static void join_quoted_surrogates(buffer *text) {
    buffer scanned = {0}; // A copy without surrogates, since one would stop the scanner.
    buffer_add(&scanned, text->data, text->size);
    for (char *at = scanned.data; (at = strstr(at, "\\u")); at += 2) {
        if (at[2] == 'd' || at[2] == 'D') {
            at[2] = '0';
        }
    }
    yaml_parser_t scanner;
    start_parser(&scanner, &scanned);
    mark_cursor cursor = {.text = &scanned};
    yaml_token_t token;
    while (!scanner.stream_end_produced && scanner.flow_level <= DEEPEST_NESTING &&
           yaml_parser_scan(&scanner, &token)) {
        if (token.type == YAML_SCALAR_TOKEN &&
            token.data.scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE) {
            uint32_t start = seek(&cursor, token.start_mark);
            join_surrogates(text->data + start, seek(&cursor, token.end_mark) - start);
        }
        yaml_token_delete(&token);
    }
    if (!scanner.stream_end_produced) { // So that no surrogate stops the parser before the error.
        memcpy(text->data + cursor.offset, scanned.data + cursor.offset,
               text->size - cursor.offset);
    }
    yaml_parser_delete(&scanner);
}

// ---- Building the tree

typedef struct {
    const node *target;
    size_t values; // 0 until the target is complete.
} anchor;

typedef struct {
    yaml_input input;
    yaml_parser_t parser;
    yaml_event_t event;
    mark_cursor cursor; // In the prepared text.
    name_map anchors;
    size_t values;
    const node *latest_text;
    bool all_in_braces; // The document is one { }, which only a program would write.
} tree_reader;

static location locate_mark(const tree_reader *reader, yaml_mark_t mark) {
    uint32_t offset = seek(&(mark_cursor){.text = reader->cursor.text}, mark);
    return (location){reader->input.file, offset, offset};
}

static bool advance(tree_reader *reader) {
    yaml_event_delete(&reader->event);
    if (reader->input.found->stopped) {
        return false;
    }
    yaml_parser_t *parser = &reader->parser;
    if (!yaml_parser_parse(parser, &reader->event)) {
        report_syntax_error(&reader->input, parser, locate_mark(reader, parser->context_mark),
                            locate_mark(reader, parser->problem_mark), *reader->latest_text);
        return false;
    }
    return true;
}

// Most backslashes in a Windows path give an error or a control character. Those in `Assets\_Game`
// and `Meshes\x64` give valid text, so only the source shows them. No YAML writer escapes printable
// ASCII with `\x`.
static bool has_folder_escape(span rest) {
    for (; (rest.at = span_find(rest, "\\")); rest.at += 2) {
        if (starts_with(rest, "\\_") || isprint((int)escape_value(rest, "\\x", 2))) {
            return true;
        }
    }
    return false;
}

static bool is_null(const char *text) {
    return !*text || strcmp(text, "~") == 0 || strcmp(text, "null") == 0 ||
           strcmp(text, "Null") == 0 || strcmp(text, "NULL") == 0;
}

// In brackets, any line may lack its comma. Elsewhere, a later line must start as a key, a list
// item or a comment would.
static bool may_join_lines(const tree_reader *reader, const node *wrapped) {
    span rest = text_at(wrapped->at);
    bool found = wrapped->flow && !reader->all_in_braces;
    for (take_line(&rest); !found && rest.at < rest.end && reader->input.starts_with_key;) {
        span line = trimmed(take_line(&rest));
        found = reader->input.starts_with_key(line) || starts_with(line, "- ") ||
                find_typo(line, &(const char *){NULL});
    }
    return found;
}

static void read_scalar(tree_reader *reader, node *made) {
    const yaml_event_t *event = &reader->event;
    made->length = (uint32_t)event->data.scalar.length;
    made->text = copy_of((const char *)event->data.scalar.value, made->length);
    reader->values += made->length / BYTES_A_VALUE;
    yaml_scalar_style_t style = event->data.scalar.style;
    // The marks of `|` and `>` text take in the lines above and below it.
    bool block = style == YAML_LITERAL_SCALAR_STYLE || style == YAML_FOLDED_SCALAR_STYLE;
    made->wrapped = event->end_mark.line - event->start_mark.line > (block ? 2U : 0U);
    if (made->length > 0 && !block) {
        reader->latest_text = made;
    }
    if (style == YAML_PLAIN_SCALAR_STYLE) {
        made->kind = is_null(made->text) && !reader->input.is_unity ? NODE_NULL : NODE_TEXT;
        made->may_join_lines = made->wrapped && may_join_lines(reader, made);
    } else if (style == YAML_DOUBLE_QUOTED_SCALAR_STYLE) {
        // In the source, it ends after any gap of join_surrogates.
        for (uint32_t at = made->at.end; reader->cursor.text->data[at] == ' '; at++) {
            made->at.end = made->at.file->text[at] == '"' ? at + 1 : made->at.end;
        }
        made->style = has_folder_escape(text_at(made->at)) ? STYLE_WINDOWS_PATH : STYLE_ESCAPED;
    } else {
        made->style = STYLE_QUOTED;
    }
}

static void read_alias(tree_reader *reader, node *made) {
    diagnostics *found = reader->input.found;
    const char *name = (const char *)reader->event.data.alias.anchor;
    const anchor *known = name_map_get(&reader->anchors, name);
    made->kind = known && known->values ? NODE_ALIAS : NODE_BROKEN;
    if (made->kind == NODE_ALIAS) {
        made->target = known->target;
        reader->values += known->values;
    } else if (known) {
        report_error(found, here(made->at),
                     "the alias %s refers to itself: it is inside the value that it names",
                     quote_name(name));
    } else {
        report_error(found, here(made->at), "the alias %s has no anchor above it%s",
                     quote_name(name),
                     suggest_name(&reader->anchors, name,
                                  " in this document; if the '*' is part of the text, use quotes"));
    }
}

static anchor *open_anchor(tree_reader *reader, const char *name, node *target) {
    // libyaml would read `&fx:large 5` as the anchor `fx` on the text `:large 5`.
    char after_name = strchr(reader->cursor.text->data + target->at.start, '&')[1 + strlen(name)];
    if (after_name == ':' || after_name == '?') {
        report_error(reader->input.found, here(target->at), ANCHOR_NAME_RULE);
        target->unfinished = true;
    }
    anchor *made = new_memory(sizeof *made);
    made->target = target;
    name_map_add(&reader->anchors, copy_of(name, strlen(name)))->value = made;
    return made;
}

bool is_merge_key(const node *key) {
    return key->kind == NODE_TEXT && key->style == STYLE_PLAIN && strcmp(key->text, "<<") == 0;
}

static node *read_node(tree_reader *reader, int depth, bool in_flow);

// False after an error. The last item or field is then dropped, since it may be a piece of that
// mistake. A list is kept even so, without its own last item if the error is inside it.
static bool read_children(tree_reader *reader, node *parent, int depth) {
    diagnostics *found = reader->input.found;
    if (depth == DEEPEST_NESTING) {
        report_error(found, here(parent->at), "values are nested more than %d levels deep",
                     DEEPEST_NESTING);
        return false;
    }
    reader->all_in_braces = depth == 0 ? parent->flow : reader->all_in_braces;
    const node **link = &parent->first, **end_after_error = link;
    for (size_t count = 0; advance(reader); count++) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT ||
            reader->event.type == YAML_MAPPING_END_EVENT) {
            // Without brackets it ends with its last child, and not where libyaml noticed that.
            parent->at.end =
                parent->flow ? seek(&reader->cursor, reader->event.end_mark) : parent->at.end;
            return true;
        }
        node *child = read_node(reader, depth + 1, parent->flow);
        bool is_key = parent->kind == NODE_MAP && count % 2 == 0;
        if (!is_key && child->kind == NODE_LIST) {
            end_after_error = &child->next;
        } else if (is_key || parent->kind == NODE_LIST) {
            end_after_error = link;
        }
        *link = child;
        link = &child->next;
        parent->at.end = child->at.end;
        if (child->unfinished || (is_key && !check_limit(found, child->at, count / 2 + 1, MOST_KEYS,
                                                         "keys in one mapping"))) {
            break;
        }
    }
    *end_after_error = NULL;
    return false;
}

// The value that starts with the current event.
static node *read_node(tree_reader *reader, int depth, bool in_flow) {
    const yaml_event_t *event = &reader->event;
    const yaml_input *input = &reader->input;
    node *made = new_memory(sizeof *made);
    uint32_t start = seek(&reader->cursor, event->start_mark);
    *made =
        (node){.at = {input->file, start, seek(&reader->cursor, event->end_mark)}, .flow = in_flow};
    size_t values_before = reader->values++;
    if (event->type == YAML_SCALAR_EVENT) {
        read_scalar(reader, made);
    } else if (event->type == YAML_MAPPING_START_EVENT) {
        made->kind = NODE_MAP;
        made->flow = event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        made->kind = NODE_LIST;
        made->flow = event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE;
    } else {
        read_alias(reader, made);
    }
    // The data of a scalar, a list and a map all start with these two fields.
    bool is_alias = event->type == YAML_ALIAS_EVENT;
    const char *name = is_alias ? NULL : (const char *)event->data.scalar.anchor;
    const char *tag = is_alias ? NULL : (const char *)event->data.scalar.tag;
    check_limit(input->found, made->at, reader->values, MOST_VALUES,
                "values in this file, counting each alias as all that it stands for");

    bool nests = made->kind == NODE_MAP || made->kind == NODE_LIST;
    bool harmless_tag = !tag || (nests && input->is_unity) ||
                        (is_merge_key(made) && strcmp(tag, "tag:yaml.org,2002:merge") == 0);
    if (!harmless_tag && !input->is_unity) {
        report_error(input->found, here(made->at),
                     "YAML reads %s as a tag, and pool files have no tags; remove it, or put text "
                     "that starts with '!' in quotes",
                     quote_name(tag));
    }
    anchor *named = name ? open_anchor(reader, name, made) : NULL;
    made->unfinished = made->unfinished || (nests && !read_children(reader, made, depth));
    if (named) {
        named->values = reader->values - values_before;
        reader->values += VALUES_AN_ANCHOR;
    }
    made->kind = harmless_tag ? made->kind : NODE_BROKEN;
    return made;
}

static bool read_documents(tree_reader *reader, const node **link) {
    bool whole = advance(reader); // To the start of the stream.
    while (whole && advance(reader) && reader->event.type == YAML_DOCUMENT_START_EVENT &&
           advance(reader)) {
        node *root = read_node(reader, 0, false);
        name_map_clear(&reader->anchors);
        whole = !root->unfinished && advance(reader);
        root->unfinished = !whole;
        *link = root;
        link = &root->next;
    }
    return reader->event.type == YAML_STREAM_END_EVENT;
}

bool read_yaml(yaml_input input, const node **documents) {
    *documents = NULL;
    buffer text = {0};
    span original = source_text(input.file);
    buffer_add(&text, original.at, span_size(original));
    bool whole = check_line_separators(&input, original) && prepare_lines(&input, &text);
    if (whole && (span_find(original, "\\ud") || span_find(original, "\\uD"))) {
        join_quoted_surrogates(&text); // It takes as long as the parsing itself.
    }
    if (whole) {
        node no_text = {.at.file = input.file, .style = STYLE_QUOTED};
        tree_reader reader = {.input = input, .cursor.text = &text, .latest_text = &no_text};
        start_parser(&reader.parser, &text);
        whole = read_documents(&reader, documents);
        yaml_event_delete(&reader.event);
        yaml_parser_delete(&reader.parser);
    }
    free_memory(text.data);
    return whole;
}
