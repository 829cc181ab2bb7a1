#include "syntax/hints.h"

#define CONFLICT "this is a merge conflict marker; keep one side and delete the markers"
#define NO_COLON                                                                                   \
    "this line has no ': ' between a key and its value; if it is a comment, start it with '#'"

// How a faulty line starts, after its indentation and any "- ". `@` stands for a word.
static const struct {
    const char *before, *fault, *why;
} typos[] = {
    {"", "<<<<<<<", CONFLICT},
    {"", "=======", CONFLICT},
    {"", ">>>>>>>", CONFLICT},
    {"", "```", "this is a Markdown code fence; delete it, and the one that closes it"},
    {"", "//", "comments start with '#', not '//'"},
    {"", "/*", "comments start with '#', not '/*'"},
    {"", ";", "comments start with '#', not ';'"},
    {"", "\t", "a tab cannot indent YAML; use spaces"},
    {"", "-@", "a space is missing after the '-'"},
    {"@", ":@", "a space is missing after the ':'"},
    {"@", ":[", "a space is missing after the ':'"},
    {"@", ":\"", "a space is missing after the ':'"},
    {"@", "=", "a key and its value are joined by ': ', not '='"},
    {"@ ", "=", "a key and its value are joined by ': ', not '='"},
};

// libyaml's words, what they mean, and what they mean if the line already has a key.
static const struct {
    const char *words, *why, *why_after_key;
} problems[] = {
    {"invalid Unicode character escape",
     .why = "this escape is not a whole character; write the character itself, or use single "
            "quotes if the backslash is part of the text"},
    {"while parsing a quoted scalar",
     .why = "in double quotes a backslash starts an escape; use single quotes, as in 'Assets\\A'"},
    {"while scanning a quoted scalar", .why = "this quote is never closed"},
    {"could not find expected ':'", .why = NO_COLON},
    {"expected ',' or ']'", .why = "a ',' or the closing ']' is missing from this list"},
    {"expected ',' or '}'", .why = "a ',' or the closing '}' is missing from these keys"},
    {"mapping values are not allowed",
     "this key is indented too far; line it up with the keys above it",
     "a line holds one key; start a new line, or put text that holds ': ' in quotes"},
    {"sequence entries are not allowed",
     .why = "a list cannot start here; put each '- ' on its own line, or put the text in quotes"},
    {"while parsing a block",
     "this line's indentation matches none above it, or its '- ' is missing or misplaced",
     "text follows a closing quote or bracket; put the whole value in one pair of quotes"},
    {"while scanning an a", .why = ANCHOR_NAME_RULE},
    {"mapping keys are not", .why = "text that starts with '?' needs quotes; " ANCHOR_NAME_RULE},
    {"while scanning a block scalar", .why = "text that starts with '|' or '>' needs quotes"},
    {"cannot start any token", .why = "text that starts with this character needs quotes"},
    {"expected <document start>", .why = "this is outside the document; check its indentation"},
};

static bool take_pattern(span *text, const char *pattern) {
    for (; *pattern; pattern++) {
        if (*pattern == '@' ? span_size(take_identifier(text)) == 0
                            : !take_prefix(text, (char[]){*pattern, '\0'})) {
            return false;
        }
    }
    return true;
}

static span without_margin(span line) {
    while (take_prefix(&line, " ") || take_prefix(&line, "- ")) {
    }
    return line;
}

const char *find_typo(span line, const char **why) {
    line = without_margin(line);
    span key = {line.at, line.at}; // In a value, a comment or quotes, any character may be meant.
    while (key.end < line.end && !strchr("#'\"", *key.end) &&
           !starts_with((span){key.end, line.end}, ": ")) {
        key.end++;
    }
    const char *lookalike = find_lookalike(key, why);
    if (lookalike) {
        *why = formatted("%s is not YAML syntax; retype it in plain ASCII", *why);
        return lookalike;
    }
    for (size_t i = 0; i < COUNT_OF(typos); i++) {
        span rest = line;
        bool may_match = take_pattern(&rest, typos[i].before);
        const char *fault = rest.at;
        if (may_match && take_pattern(&rest, typos[i].fault)) {
            *why = typos[i].why;
            return fault;
        }
    }
    return NULL;
}

// A list item that does not start with a key is text, and may hold anything.
static bool is_text_item(const yaml_input *input, span line) {
    return starts_with(trimmed(line), "- ") && !span_find(line, "\t") && !span_find(line, ": ") &&
           !(input->starts_with_key && input->starts_with_key(without_margin(line)));
}

static const char *why_unreadable(const yaml_parser_t *parser) {
    return strstr(parser->problem, "control characters") && parser->problem_value != 0
               ? formatted("%s is not allowed in YAML; delete it",
                           describe_character((uint32_t)parser->problem_value))
               : "this is not UTF-8 text; save the file as UTF-8";
}

static const char *translate(const char *words, const yaml_parser_t *parser, bool after_key) {
    for (size_t i = 0; i < COUNT_OF(problems); i++) {
        if (strstr(words, problems[i].words)) {
            return after_key && problems[i].why_after_key ? problems[i].why_after_key
                                                          : problems[i].why;
        }
    }
    return formatted("this is not valid YAML: %s", parser->problem);
}

// libyaml takes most typos for text, and fails only after that text. So the first of these is
// blamed:
//  1. a quote that runs on to the line where libyaml failed;
//  2. a typo, or a missing colon, on the line of unquoted text that runs on to there;
//  3. in brackets, a typo in the latest unquoted text;
//  4. a typo where libyaml failed: at the start of that line or, in brackets, at that very place.
void report_syntax_error(const yaml_input *input, const yaml_parser_t *parser, location began,
                         location failed, node latest) {
    if (parser->error == YAML_MEMORY_ERROR) {
        out_of_memory();
    } else if (parser->error == YAML_READER_ERROR) {
        location at = locate(input->file, input->file->text + parser->problem_offset);
        report_error(input->found, here(at), "%s", why_unreadable(parser));
        return;
    }
    diagnostics *found = input->found;
    const char *words = formatted("%s %s", parser->problem, parser->context ? parser->context : "");
    bool in_quotes = strstr(words, "quoted"), in_brackets = strstr(words, "flow");
    if (strstr(words, "scanning a quoted") || strstr(words, "simple key")) {
        failed = began;
    } else if (in_quotes) {
        latest = (node){.at = {input->file, began.start, failed.start}, .style = STYLE_ESCAPED};
    }
    span line = line_at(failed), earlier = line_at(latest.at),
         rest = {text_at(failed).at, line.end};
    bool runs_on = earlier.at < line.at && text_at(latest.at).end >= line.at;
    if (runs_on && latest.style != STYLE_PLAIN) {
        report_error(found, here(latest.at), "this quote is not closed on its line");
        report_note(found, failed, "so the text runs on to here");
        return;
    }
    const char *why = translate(words, parser, span_find((span){line.at, rest.at}, ": "));
    const char *fault = NULL;
    if (in_brackets && latest.style == STYLE_PLAIN) {
        fault = find_typo((span){text_at(latest.at).at, earlier.end}, &why);
    } else if (runs_on && !is_text_item(input, earlier)) {
        fault = find_typo(earlier, &why);
        if (!fault && !span_find(earlier, ":")) {
            fault = trimmed(earlier).at;
            why = NO_COLON;
        }
    }
    if (!fault && !in_quotes && !is_text_item(input, line)) {
        fault = find_typo(in_brackets || strstr(words, "any token") ? rest : line, &why);
    }
    location at = fault ? locate(input->file, fault) : in_brackets && runs_on ? latest.at : failed;
    report_error(found, here(at), "%s", why);
    if (in_brackets && !fault) {
        report_note(found, began, "the bracket opens here");
    }
}
