#include "syntax/hints.h"

// `@` in a pattern stands for a word.
typedef struct {
    const char *pattern, *why;
} typo;

// What is not YAML, in brackets or out of them.
static const typo not_yaml[] = {
    {"<<<<<<<", "this is a merge conflict marker; keep one side and delete the markers"},
    {"=======", "this is a merge conflict marker; keep one side and delete the markers"},
    {">>>>>>>", "this is a merge conflict marker; keep one side and delete the markers"},
    {"```", "this is a Markdown code fence; delete it, and the one that closes it"},
    {"//", "comments start with '#', not '//'"},
    {"/*", "comments start with '#', not '/*'"},
    {";", "comments start with '#', not ';'"},
};

// How a faulty line starts, after its indentation and any "- ".
static const typo line_typos[] = {
    {"\t", "a tab cannot indent YAML; use spaces"},
    {"-\t", "a tab cannot indent YAML; use spaces"},
    {"-@", "a space is missing after the '-'"},
    {"@:@", "a space is missing after the ':'"},
    {"@:\"", "a space is missing after the ':'"},
    {"@:'", "a space is missing after the ':'"},
    {"@:[", "a space is missing after the ':'"},
    {"@:{", "a space is missing after the ':'"},
    {"@=", "a key and its value are joined by ': ', not '='"},
    {"@ =", "a key and its value are joined by ': ', not '='"},
};

typedef enum {
    AT_MARK,
    AT_CONTEXT,    // The fault is where the construct began, not where libyaml gave up.
    IN_BRACKETS,   // At the mark, unless the bracket was left open.
    IN_VALUE,      // Only if the mark is past a key on its line.
    AT_LINE_BEFORE // Only if that line has no colon.
} fault_place;

// By libyaml's words for the problem or its context. The first match wins.
static const struct {
    const char *words;
    fault_place where;
    const char *why;
} problems[] = {
    {"invalid Unicode character escape", AT_MARK,
     "this escape is not a whole character; write the character itself, or use single quotes if "
     "the backslash is part of the text"},
    {"while parsing a quoted scalar", AT_MARK,
     "in double quotes a backslash starts an escape; use single quotes, as in 'Assets\\Prefabs'"},
    {"while scanning a quoted scalar", AT_CONTEXT, "this quote is never closed"},
    {"could not find expected ':'", AT_CONTEXT,
     "this line has no ': ' between a key and its value"},
    {"expected ',' or ']'", IN_BRACKETS, "a ',' or the closing ']' is missing from this list"},
    {"expected ',' or '}'", IN_BRACKETS, "a ',' or the closing '}' is missing from these keys"},
    {"mapping values are not allowed", IN_VALUE,
     "a line holds one key; start a new line, or put text that holds ': ' in quotes"},
    {"mapping values are not allowed", AT_LINE_BEFORE,
     "this line has no ': ' between a key and its value; if it is a comment, start it with '#'"},
    {"mapping values are not allowed", AT_MARK,
     "this key is indented too far; line it up with the keys above it"},
    {"sequence entries are not allowed", AT_MARK,
     "a list cannot start here; put each '- ' on a line of its own, or put the text in quotes"},
    {"while parsing a block", IN_VALUE,
     "text follows a closing quote or bracket; put the whole value in one pair of quotes"},
    {"while parsing a block", AT_MARK,
     "this line's indentation matches none above it, or its '- ' is missing or misplaced"},
    {"while scanning an a", AT_MARK, ANCHOR_NAME_RULE},
    {"while scanning a block scalar", AT_MARK, "text that starts with '|' or '>' needs quotes"},
    {"cannot start any token", AT_MARK, "text that starts with this character needs quotes"},
    {"expected <document start>", AT_MARK, "this is outside the document; check its indentation"},
};

// Where the pattern's first literal byte matched, or NULL.
static const char *match(span text, const char *pattern) {
    const char *literal = NULL;
    for (; *pattern; pattern++) {
        const char *start = text.at;
        if (*pattern == '@') {
            take_identifier(&text);
        } else if (text.at < text.end && *text.at == *pattern) {
            literal = literal ? literal : text.at;
            text.at++;
        }
        if (text.at == start) {
            return NULL;
        }
    }
    return literal;
}

static const char *match_any(span text, const typo *typos, size_t count, phrase *why) {
    for (size_t i = 0; i < count; i++) {
        const char *at = match(text, typos[i].pattern);
        if (at) {
            *why = phrase_of("%s", typos[i].why);
            return at;
        }
    }
    return NULL;
}

static const char *match_lookalike(span text, phrase *why) {
    const char *at = find_lookalike(text, why);
    if (at) {
        *why = phrase_of("%s is not YAML syntax; retype it in plain ASCII", why->text);
    }
    return at;
}

// The bytes of indentation and "- ".
static size_t margin_of(span line) {
    span rest = line;
    while (starts_with(rest, " ") || starts_with(rest, "- ")) {
        rest.at++;
    }
    return (size_t)(rest.at - line.at);
}

const char *find_typo(span line, phrase *why) {
    line.at += margin_of(line);
    span key = line; // Past the key, any character may be meant.
    key.end = span_find(key, ": ") ? span_find(key, ": ") : key.end;
    key.end = span_find(key, "#") ? span_find(key, "#") : key.end;
    const char *at = match_lookalike(key, why);
    at = at ? at : match_any(line, not_yaml, COUNT_OF(not_yaml), why);
    return at ? at : match_any(line, line_typos, COUNT_OF(line_typos), why);
}

// In brackets the rules for lines do not hold, and a typo may start any word outside quotes.
static const char *find_typo_in_brackets(span line, phrase *why) {
    uint32_t open_quote = 0;
    for (bool starts_word = true; line.at < line.end;) {
        span rest = line;
        uint32_t next = take_character(&line);
        if (open_quote) {
            open_quote = next == open_quote ? 0 : open_quote;
            continue;
        }
        if (starts_word && next == '#') {
            break;
        }
        if ((starts_word || starts_with(rest, FULL_WIDTH_COMMA) ||
             starts_with(rest, FULL_WIDTH_COLON)) &&
            (match_lookalike((span){rest.at, line.at}, why) ||
             match_any(rest, not_yaml, COUNT_OF(not_yaml), why))) {
            return rest.at;
        }
        open_quote = starts_word && (next == '"' || next == '\'') ? next : 0;
        starts_word = open_quote || (next < 0x80 && strchr(" \t,[]{}", (int)next));
    }
    return NULL;
}

// A list item that is only text may hold anything, so it cannot be the faulty line.
static bool is_text_item(span line, const yaml_input *input) {
    span text = {line.at + margin_of(line), line.end};
    return starts_with(trimmed(line), "- ") && !span_find(line, "\t") && !span_find(text, ": ") &&
           !(input->starts_with_key && input->starts_with_key(text));
}

// libyaml often notices a fault only on the next line that has content.
typedef struct {
    span marked, before;
} nearby_lines;

static nearby_lines lines_near(const source *file, uint32_t marked) {
    span rest = source_text(file);
    nearby_lines lines = {{rest.at, rest.at}, {rest.at, rest.at}};
    for (uint32_t number = 1; number <= marked; number++) {
        span content = trimmed(lines.marked);
        lines.before = content.at < content.end && *content.at != '#' ? lines.marked : lines.before;
        lines.marked = take_line(&rest);
    }
    return lines;
}

static const char *find_nearby_typo(const yaml_input *input, nearby_lines lines, bool in_brackets,
                                    phrase *why) {
    if (in_brackets) {
        const char *at = find_typo_in_brackets(lines.before, why);
        return at ? at : find_typo_in_brackets(lines.marked, why);
    }
    const char *at = is_text_item(lines.marked, input) ? NULL : find_typo(lines.marked, why);
    return at || is_text_item(lines.before, input) ? at : find_typo(lines.before, why);
}

static bool applies(fault_place where, nearby_lines lines, size_t column) {
    span rest = lines.marked;
    for (; column > 0 && rest.at < rest.end; column--) {
        take_character(&rest);
    }
    return where == IN_VALUE         ? span_find((span){lines.marked.at, rest.at}, ": ") != NULL
           : where == AT_LINE_BEFORE ? span_size(lines.before) > 0 && !span_find(lines.before, ":")
                                     : true;
}

// The file has ended, or has gone back to the indentation of a line whose bracket has items on it.
static bool was_left_open(const source *file, location bracket, span marked) {
    span opening = source_line(file, bracket.line), content = trimmed(opening);
    if (content.at == content.end || opening.at == marked.at) {
        return false;
    }
    bool has_items = content.end[-1] != '[' && content.end[-1] != '{';
    return marked.at == marked.end || (has_items && margin_of(marked) <= margin_of(opening));
}

static void report_encoding_error(const yaml_input *input, const yaml_parser_t *parser) {
    diagnostics *found = input->found;
    const char *text = found->files[input->file].text;
    site where = here(locate(found, input->file, text + parser->problem_offset));
    if (strstr(parser->problem, "control characters") && parser->problem_value != 0) {
        report_error(found, where, "%s is not allowed in YAML; delete it",
                     describe_character((uint32_t)parser->problem_value).text);
    } else {
        report_error(found, where, "this is not UTF-8 text; save the file as UTF-8");
    }
}

location locate_marks(const yaml_input *input, yaml_mark_t start, yaml_mark_t end) {
    size_t width = end.line == start.line ? end.column - start.column : UINT16_MAX;
    return (location){(uint32_t)start.line + 1, (uint32_t)start.column + 1, input->file,
                      (uint16_t)(width < UINT16_MAX ? width : UINT16_MAX)};
}

// libyaml's words give a general explanation. A typo on one of the nearby lines gives a better one.
static void report_problem(const yaml_input *input, const yaml_parser_t *parser, location began,
                           location noticed, bool in_brackets) {
    diagnostics *found = input->found;
    const source *file = &found->files[input->file];
    phrase words = phrase_of("%s %s", parser->problem, parser->context ? parser->context : "");
    phrase why = phrase_of("this is not valid YAML: %s", parser->problem);
    nearby_lines lines = lines_near(file, noticed.line);
    in_brackets |=
        strstr(words.text, "flow") || span_find(lines.marked, "[") || span_find(lines.marked, "{");
    if (in_brackets ? began.line == noticed.line : is_text_item(lines.before, input)) {
        lines.before.end = lines.before.at; // It cannot be the faulty line.
    }
    fault_place where = AT_MARK;
    for (size_t i = 0; i < COUNT_OF(problems); i++) {
        if (strstr(words.text, problems[i].words) &&
            applies(problems[i].where, lines, parser->problem_mark.column)) {
            why = phrase_of("%s", problems[i].why);
            where = problems[i].where;
            break;
        }
    }
    bool left_open = where == IN_BRACKETS && was_left_open(file, began, lines.marked);
    location at = where == AT_CONTEXT || left_open ? began : noticed;
    if (where == AT_CONTEXT) {
        lines = lines_near(file, at.line);
    }
    bool in_quotes = strstr(words.text, "quoted") != NULL;
    const char *fault = in_quotes ? NULL : find_nearby_typo(input, lines, in_brackets, &why);
    if (!fault && where == AT_LINE_BEFORE && !in_brackets) {
        fault = trimmed(lines.before).at;
    }
    report_error(found, here(fault ? locate(found, at.file, fault) : at), "%s", why.text);
    if (where == IN_BRACKETS && !fault) {
        report_note(found, left_open ? noticed : began,
                    left_open ? "it is needed by here" : "the bracket opens here");
    }
}

void report_syntax_error(const yaml_input *input, const yaml_parser_t *parser, long_quote latest,
                         bool in_brackets) {
    if (parser->error == YAML_MEMORY_ERROR) {
        out_of_memory();
    }
    if (parser->error == YAML_READER_ERROR) {
        report_encoding_error(input, parser);
        return;
    }
    // An open quote runs on to the next quote or backslash, and libyaml fails only there.
    location noticed = locate_marks(input, parser->problem_mark, parser->problem_mark);
    bool in_escape = parser->context && strstr(parser->context, "parsing a quoted");
    location began = locate_marks(input, parser->context_mark, parser->context_mark);
    if (in_escape ? began.line < noticed.line : latest.end_line == noticed.line) {
        report_error(input->found, here(in_escape ? began : latest.at),
                     "this quote is not closed on its line");
        report_note(input->found, noticed, "so the text runs on to here");
    } else {
        report_problem(input, parser, began, noticed, in_brackets);
    }
}
