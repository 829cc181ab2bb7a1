#include "syntax/hints.h"

// How a faulty line starts, after its indentation and any "- ". `@` stands for a word.
static const struct {
    const char *pattern, *why;
} slips[] = {
    {"<<<<<<<", "this is a merge conflict marker; keep one side and delete the markers"},
    {"=======", "this is a merge conflict marker; keep one side and delete the markers"},
    {">>>>>>>", "this is a merge conflict marker; keep one side and delete the markers"},
    {"```", "this is a Markdown code fence; delete it, and the one that closes it"},
    {"\t", "a tab cannot indent YAML; use spaces"},
    {"-\t", "a tab cannot indent YAML; use spaces"},
    {"//", "comments start with '#', not '//'"},
    {"/*", "comments start with '#', not '/*'"},
    {";", "comments start with '#', not ';'"},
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
     "this escape is not a whole character; write the character itself, or \\U and 8 digits"},
    {"while parsing a quoted scalar", AT_MARK,
     "in double quotes a backslash starts an escape; use single quotes, as in 'Assets\\Prefabs'"},
    {"while scanning a quoted scalar", AT_CONTEXT, "this quote is never closed"},
    {"could not find expected ':'", AT_CONTEXT,
     "this line has no ': ' between a key and its value"},
    {"expected ',' or ']'", AT_CONTEXT, "a ',' or the closing ']' is missing from this list"},
    {"expected ',' or '}'", AT_CONTEXT, "a ',' or the closing '}' is missing from these keys"},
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
    {"while scanning an a", AT_MARK, "text that starts with '*' or '&' needs quotes"},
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

const char *find_slip(span line, phrase *why) {
    while (starts_with(line, " ") || starts_with(line, "- ")) {
        line.at++;
    }
    // Past the key, any character may be meant.
    const char *colon = span_find(line, ": ");
    for (span key = {line.at, colon ? colon : line.end}; key.at < key.end && *key.at != '#';) {
        const char *start = key.at;
        take_character(&key);
        uint32_t lookalike = find_lookalike((span){start, key.at});
        if (lookalike) {
            *why = say("%s is not YAML syntax; retype it in plain ASCII",
                       describe_character(lookalike).text);
            return start;
        }
    }
    for (size_t i = 0; i < COUNT_OF(slips); i++) {
        const char *at = match(line, slips[i].pattern);
        if (at) {
            *why = say("%s", slips[i].why);
            return at;
        }
    }
    return NULL;
}

// libyaml often notices a fault only on the next line that has content.
typedef struct {
    span marked, before;
} nearby_lines;

static nearby_lines lines_near(const source *file, uint32_t marked) {
    span rest = source_body(file);
    nearby_lines lines = {{rest.at, rest.at}, {rest.at, rest.at}};
    for (uint32_t number = 1; number <= marked && !source_is_utf16(file); number++) {
        span content = trimmed(lines.marked);
        lines.before = content.at < content.end && *content.at != '#' ? lines.marked : lines.before;
        lines.marked = take_line(&rest);
    }
    return lines;
}

static bool applies(fault_place where, nearby_lines lines, size_t column) {
    span lead = lines.marked;
    for (; column > 0 && lines.marked.at < lines.marked.end; column--) {
        take_character(&lines.marked);
    }
    lead.end = lines.marked.at;
    return where == IN_VALUE         ? span_find(lead, ": ") != NULL
           : where == AT_LINE_BEFORE ? span_size(lines.before) > 0 && !span_find(lines.before, ":")
                                     : true;
}

static void report_encoding_error(diagnostics *found, const source *file, uint16_t index,
                                  const yaml_parser_t *parser) {
    if (source_is_utf16(file)) {
        report_error(found, here((location){.file = index}), "%s; save the file as UTF-8",
                     parser->problem);
        return;
    }
    site where = here(source_locate(file, index, file->text + parser->problem_offset));
    if (strstr(parser->problem, "control characters") && parser->problem_value != 0) {
        report_error(found, where, "%s is not allowed in YAML; delete it",
                     describe_character((uint32_t)parser->problem_value).text);
    } else {
        report_error(found, where, "this is not UTF-8 text; save the file as UTF-8");
    }
}

static location mark_location(yaml_mark_t mark, uint16_t index) {
    return (location){(uint32_t)mark.line + 1, (uint32_t)mark.column + 1, index, 1};
}

void report_syntax_error(diagnostics *found, const source *file, uint16_t index,
                         const yaml_parser_t *parser) {
    if (parser->error == YAML_MEMORY_ERROR) {
        out_of_memory();
    }
    if (parser->error == YAML_READER_ERROR) {
        report_encoding_error(found, file, index, parser);
        return;
    }
    phrase words = say("%s %s", parser->problem, parser->context ? parser->context : "");
    phrase why = say("this is not valid YAML: %s", parser->problem);
    location noticed = mark_location(parser->problem_mark, index), at = noticed;
    nearby_lines lines = lines_near(file, at.line);
    const char *fault = NULL;
    for (size_t i = 0; i < COUNT_OF(problems); i++) {
        fault_place where = problems[i].where;
        if (strstr(words.text, problems[i].words) &&
            applies(where, lines, parser->problem_mark.column)) {
            why = say("%s", problems[i].why);
            fault = where == AT_LINE_BEFORE ? trimmed(lines.before).at : NULL;
            if (where == AT_CONTEXT) {
                at = mark_location(parser->context_mark, index);
                lines = lines_near(file, at.line);
            }
            break;
        }
    }
    // In brackets and quotes the rules for lines do not hold.
    if (parser->flow_level == 0 && !strstr(words.text, "quoted") && !strstr(words.text, "flow")) {
        const char *slip = find_slip(lines.marked, &why);
        slip = slip ? slip : find_slip(lines.before, &why);
        fault = slip ? slip : fault;
    }
    report_error(found, here(fault ? source_locate(file, index, fault) : at), "%s", why.text);
    if (strstr(words.text, "expected ','")) {
        report_note(found, noticed, "it is needed by here");
    }
}
