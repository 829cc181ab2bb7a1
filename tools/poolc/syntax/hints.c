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

// By libyaml's words for the problem or its context. The first match wins.
static const struct {
    const char *words, *why;
    bool at_context; // The fault is where the construct began, not where libyaml gave up.
} problems[] = {
    {"invalid Unicode character escape",
     "this escape is not a whole character; write the character itself, or \\U and 8 digits",
     false},
    {"while parsing a quoted scalar",
     "in double quotes a backslash starts an escape; use single quotes, as in 'Assets\\Prefabs'",
     false},
    {"while scanning a quoted scalar", "this quote is never closed", true},
    {"could not find expected ':'", "this line has no ': ' between a key and its value", true},
    {"expected ',' or ']'", "a ',' or the closing ']' is missing from this list", true},
    {"expected ',' or '}'", "a ',' or the closing '}' is missing from these keys", true},
    {"mapping values are not allowed",
     "a key cannot start here; line it up with the keys above it, check the line above for a "
     "missing ':', or put text that holds ': ' in quotes",
     false},
    {"sequence entries are not allowed",
     "a list cannot start here; put each '- ' on a line of its own, or put the text in quotes",
     false},
    {"while parsing a block",
     "this does not line up with the lines above it, or follows a finished value; check its "
     "indentation, its '- ' and its quotes",
     false},
    {"while scanning an a", "text that starts with '*' or '&' needs quotes", false},
    {"while scanning a block scalar", "text that starts with '|' or '>' needs quotes", false},
    {"cannot start any token", "text that starts with this character needs quotes", false},
    {"expected <document start>", "this is outside the document; check its indentation", false},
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
static const char *find_slip_near(const source *file, uint32_t marked, phrase *why) {
    span rest = source_body(file), before = {rest.at, rest.at}, line = before;
    for (uint32_t number = 1; number <= marked; number++) {
        before = line.at < line.end ? line : before;
        line = take_line(&rest);
        span content = trimmed(line);
        line.end = content.at == content.end || *content.at == '#' ? line.at : line.end;
    }
    const char *at = find_slip(line, why);
    // Inside brackets, a line may well be indented by tabs.
    return at || starts_with(before, "\t") ? at : find_slip(before, why);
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
    for (size_t i = 0; i < COUNT_OF(problems); i++) {
        if (strstr(words.text, problems[i].words)) {
            why = say("%s", problems[i].why);
            at = problems[i].at_context ? mark_location(parser->context_mark, index) : at;
            break;
        }
    }
    // In brackets and quotes the rules for lines do not hold.
    bool by_line = !source_is_utf16(file) && parser->flow_level == 0 &&
                   !strstr(words.text, "quoted") && !strstr(words.text, "flow");
    const char *slip = by_line ? find_slip_near(file, at.line, &why) : NULL;
    report_error(found, here(slip ? source_locate(file, index, slip) : at), "%s", why.text);
    if (strstr(words.text, "expected ','")) {
        report_note(found, noticed, "it is needed by here");
    }
}
