#include "pools/values.h"

#include <ctype.h>
#include <inttypes.h>

// Above every limit, and low enough that one more digit cannot overflow.
#define TOO_LARGE (BLOB_LONGEST_TIME_NS + 1)

// ---- Counts and times

static uint64_t append_digit(uint64_t number, unsigned base, unsigned digit) {
    number = number * base + digit;
    return number < TOO_LARGE ? number : TOO_LARGE;
}

static unsigned digit_of(char byte) {
    int letter = tolower((unsigned char)byte);
    return (unsigned)(isdigit(letter) ? letter - '0' : isxdigit(letter) ? letter - 'a' + 10 : 16);
}

// Takes digits off `text`, with any `_` after the first, and returns them.
static span take_digits(span *text, unsigned base) {
    const char *start = text->at;
    while (text->at < text->end &&
           (digit_of(*text->at) < base || (*text->at == '_' && text->at > start))) {
        text->at++;
    }
    return (span){start, text->at};
}

static uint64_t number_of(span digits, unsigned base) {
    uint64_t number = 0;
    for (const char *at = digits.at; at < digits.end; at++) {
        number = *at == '_' ? number : append_digit(number, base, digit_of(*at));
    }
    return number;
}

// A parser gives NULL, or why it refuses the text. That is "" if it can only say which values the
// key takes.
static const char *parse_count(const key_spec *key, span text, uint64_t *count) {
    take_prefix(&text, "+");
    unsigned base = take_prefix(&text, "0x") || take_prefix(&text, "0X") ? 16 : 10;
    span whole = take_digits(&text, base), fraction = {text.at, text.at};
    if (base == 10 && take_prefix(&text, ".")) {
        fraction = take_digits(&text, 10);
    }
    *count = number_of(whole, base);
    if (whole.at == whole.end || text.at != text.end || *count > key->most) {
        return "";
    }
    if (base == 10 && *whole.at == '0' && span_size(whole) > 1) {
        bool octal = !span_find(whole, "8") && !span_find(whole, "9") && *count > 7;
        return octal ? formatted("it could mean %" PRIu64 " or %" PRIu64 "; drop the leading zero",
                                 number_of(whole, 8), *count)
                     : "drop the leading zero";
    }
    if (span_size(fraction) == 3 && span_size(whole) <= 3 && *count > 0) {
        return "the '.' could mark decimals or thousands; write a whole number without it";
    }
    if (number_of(fraction, 10) != 0 || (*count < key->least && !word_for(key, 0))) {
        return "";
    }
    return *count < key->least ? "pool libraries disagree on what that means; write 'unlimited' "
                                 "for a pool that grows, or 'disabled' for one that is turned off"
                               : NULL;
}

static const char *parse_time(const key_spec *key, span text, uint64_t *nanoseconds) {
    take_prefix(&text, "+");
    span whole = take_digits(&text, 10), fraction = {text.at, text.at};
    if (take_prefix(&text, ".")) {
        fraction = take_digits(&text, 10);
    }
    span unit = trimmed(text);
    int places = span_size(unit) == 1 && same_word(unit, "s")    ? 9
                 : span_size(unit) == 2 && same_word(unit, "ms") ? 6
                                                                 : 0;
    if (span_size(whole) + span_size(fraction) == 0 || (!places && unit.at < unit.end)) {
        return "";
    }
    *nanoseconds = number_of(whole, 10);
    for (int i = 0; i < places; i++) {
        while (take_prefix(&fraction, "_")) {
        }
        unsigned digit = fraction.at < fraction.end ? digit_of(*fraction.at++) : 0;
        *nanoseconds = append_digit(*nanoseconds, 10, digit);
    }
    if (!places) {
        return "a time needs its unit, s or ms, as in 2.5s or 500ms; write 'never' for no limit";
    }
    if (number_of(fraction, 10) != 0) {
        return "times are whole nanoseconds, so it has too many decimals";
    }
    return *nanoseconds < key->least || *nanoseconds > key->most
               ? formatted("a time is above 0 and at most %ss; write 'never' for no limit",
                           format_seconds(key->most))
               : NULL;
}

static bool has_comma(span text) {
    return span_find(text, ",") || span_find(text, FULL_WIDTH_COMMA) ||
           span_find(text, IDEOGRAPHIC_COMMA);
}

static const char *explain_number(const key_spec *key, const node *scalar) {
    span text = node_text(scalar);
    const char *takes = formatted("; it takes %s", describe_values(key));
    const char *lookalike;
    if (span_find(text, "//") || span_find(text, "/*") || span_find(text, " ;")) {
        return "; comments start with '#'";
    }
    if (span_find(text, "#")) {
        return "; a comment needs a space before its '#'";
    }
    if (find_lookalike(text, &lookalike)) {
        return formatted("; it holds %s%s", lookalike, takes);
    }
    if (has_comma(text)) {
        return formatted("; a comma cannot be part of it%s", takes);
    }
    suggestion nearest = {.typed = scalar->text};
    for (const fixed_word *each = key->words; each && each->word; each++) {
        suggestion_offer(&nearest, each->word);
    }
    return formatted("%s%s", takes, did_you_mean(nearest.best, ""));
}

static bool read_number(diagnostics *found, const key_spec *key, yaml_value value,
                        uint64_t *number) {
    span text = trimmed(node_text(value.node));
    const fixed_word *word = find_word(key, text);
    *number = word ? word->number : 0;
    const char *why = word                      ? NULL
                      : key->type == TYPE_COUNT ? parse_count(key, text, number)
                      : key->type == TYPE_TIME  ? parse_time(key, text, number)
                                                : "";
    if (why) {
        report_error(found, site_of(value), "%s cannot be %s%s%s", key->name, quote(text),
                     *why ? ": " : explain_number(key, value.node), why);
    }
    return !why;
}

// ---- Names, prefabs and groups

// Skips past the next space of any kind or, if `or_comma`, East Asian comma. False at the end.
static bool next_word(span *text, bool or_comma) {
    while (text->at < text->end) {
        if ((or_comma &&
             (take_prefix(text, FULL_WIDTH_COMMA) || take_prefix(text, IDEOGRAPHIC_COMMA))) ||
            is_invisible(take_character(text))) {
            return true;
        }
    }
    return false;
}

// YAML knows only `#` comments, and only after an ASCII space. `//host/path` is not one.
static bool has_comment(span text) {
    bool found = starts_with(text, "/*") ||
                 (starts_with(text, "//") && !span_find((span){text.at + 2, text.end}, "/"));
    while (!found && next_word(&text, false)) {
        found = starts_with(text, "#") || starts_with(text, "//") || starts_with(text, "/*");
    }
    return found;
}

static bool starts_with_value(const key_spec *key, span text) {
    span word = take_identifier(&text);
    return find_word(key, word) || (word.at < word.end && digit_of(*word.at) < 10);
}

// A file that was written before the later keys existed may have one of them in its text, and must
// still compile.
static bool is_reserved_word(const key_spec *key) {
    return key && key < &pool_keys[KEY_PRIORITY];
}

// YAML joins a line that is indented too far to the text above it, as it does keys with no comma
// between them. Returns a key in such text that is followed by `:`, `=` or a value of its own.
static const key_spec *find_joined_key(const node *scalar) {
    bool may_be_joined = scalar->wrapped || (scalar->style == STYLE_PLAIN && scalar->flow);
    for (span text = node_text(scalar); may_be_joined && next_word(&text, true);) {
        span rest = text, word = take_key_word(&rest);
        rest = trimmed(rest);
        bool colon = take_prefix(&rest, ":") || take_prefix(&rest, "=") ||
                     take_prefix(&rest, FULL_WIDTH_COLON);
        int index = colon ? guess_pool_key(word) : find_key(pool_keys, word);
        const key_spec *key = index < 0 ? NULL : &pool_keys[index];
        if (key && ((colon && is_reserved_word(key)) ||
                    ((colon || key->words) && starts_with_value(key, trimmed(rest))))) {
            return key;
        }
    }
    return NULL;
}

static const char *why_joined(const node *scalar) {
    return !scalar->wrapped
               ? "seems to hold another key; write ', ' before a key and ': ' after it, "
                 "or put the text in quotes"
           : scalar->flow ? "runs on into the next line; add the missing comma, as in [a, b], or "
                            "put the text in quotes on one line"
                          : "runs on into the next line; line that up with the other keys and "
                            "write it as 'key: value', or put the text in quotes on one line";
}

// Why text was surely not meant as YAML read it, or NULL.
static const char *why_misread(const key_spec *key, const node *scalar,
                               const key_spec *joined_key) {
    span text = node_text(scalar);
    bool bare = scalar->style == STYLE_PLAIN, bare_group = bare && key->type == TYPE_NAMES;
    return bare && has_comment(text)
               ? "seems to hold a comment, but comments start with '#' after an ASCII space; if it "
                 "is all one text, use quotes"
           : bare_group && (has_comma(text) || (scalar->wrapped && !scalar->flow))
               ? "would be one name; write several as [a, b], or put one in quotes"
           : bare_group && starts_with(text, "-") ? "starts with '-'; a list needs a space after "
                                                    "each '-', and such a name needs quotes"
           : bare_group && same_word(text, "none")
               ? "would be a group of that name; write [] for no groups, or put the name in quotes"
           : is_reserved_word(joined_key) ? why_joined(scalar)
           : scalar->style == STYLE_WINDOWS_PATH
               ? "is what YAML makes of this text, since a backslash starts an escape in double "
                 "quotes; put a path in single quotes"
               : NULL;
}

const char *why_unclean(span text) {
    for (span rest = text; rest.at < rest.end;) {
        bool first = rest.at == text.at;
        uint32_t character = take_character(&rest);
        if (character >= NOT_UTF8) {
            return "is not UTF-8";
        }
        if (is_control(character)) {
            return formatted("holds %s", describe_character(character));
        }
        if ((first || rest.at == rest.end) && is_invisible(character)) {
            return formatted("%s with %s", first ? "starts" : "ends",
                             describe_character(character));
        }
    }
    return NULL;
}

static bool check_text(diagnostics *found, const key_spec *key, yaml_value value) {
    span text = node_text(value.node);
    const key_spec *joined_key = find_joined_key(value.node);
    const char *why = why_misread(key, value.node, joined_key);
    if (span_size(text) < key->least || span_size(text) > key->most) {
        why = formatted("has %s bytes; it takes 1 to %s", with_commas(span_size(text)),
                        with_commas(key->most));
    } else if (!why && why_unclean(text)) {
        why = formatted("%s; remove it%s", why_unclean(text),
                        value.node->style == STYLE_ESCAPED
                            ? ", or use single quotes if a backslash was not meant as an escape"
                            : "");
    }
    if (why || joined_key || value.node->may_join_lines) {
        report_at(found, why ? SEVERITY_ERROR : SEVERITY_WARNING, site_of(value), "the %s %s %s",
                  key->type == TYPE_NAMES ? "group" : key->name, quote(text),
                  why ? why : why_joined(value.node));
    }
    return !why;
}

static bool check_scalar(diagnostics *found, const key_spec *key, yaml_value value) {
    int kind = value.node->kind;
    if (kind == NODE_NULL) {
        report_error(found, site_of(value), "%s %s; it takes %s", key->name,
                     value.node->length ? "is missing (without quotes, null means no value)"
                                        : "has no value",
                     describe_values(key));
    } else if (kind == NODE_LIST || kind == NODE_MAP) {
        report_error(
            found, site_of(value), "%s cannot hold %s; it takes %s%s", key->name,
            kind == NODE_LIST ? "a list" : "keys of its own", describe_values(key),
            key->type == TYPE_TEXT ? ", in quotes if it starts with '[' or '{'"
            : key->type == TYPE_NAMES && kind == NODE_MAP
                ? ". A group's cap goes in the top-level 'groups' list, with no indentation"
                : "");
    }
    return kind == NODE_TEXT;
}

// A name that is repeated counts once.
static bool read_names(diagnostics *found, const key_spec *key, yaml_value value, setting *out) {
    const char *names[BLOB_MOST_GROUPS_A_POOL + 1];
    size_t count = 0;
    bool valid = true, is_list = value.node->kind == NODE_LIST;
    for (const node *item = is_list ? value.node->first : value.node; item && !found->stopped;
         item = is_list ? item->next : NULL) {
        yaml_value name = follow(item, value.alias);
        if (!check_scalar(found, key, name) || !check_text(found, key, name)) {
            valid = false;
            continue;
        }
        size_t index = 0;
        while (index < count && strcmp(names[index], name.node->text) != 0) {
            index++;
        }
        names[index] = name.node->text;
        count += index == count;
        if (count > BLOB_MOST_GROUPS_A_POOL) {
            report_error(found, site_of(value), "a pool can be in at most %d groups",
                         BLOB_MOST_GROUPS_A_POOL);
            return false;
        }
    }
    out->names = memcpy(new_memory((count + 1) * sizeof *names), names, count * sizeof *names);
    return valid;
}

entry_key read_key(diagnostics *found, const key_spec *key, yaml_value value) {
    entry_key read = {.written = value.node, .aliased = value.alias != NULL};
    if (key->type == TYPE_NAMES) {
        read.valid = read_names(found, key, value, &read.value);
    } else if (key->type == TYPE_TEXT) {
        read.valid = check_scalar(found, key, value) && check_text(found, key, value);
        read.value.text = value.node->text;
    } else {
        read.valid =
            check_scalar(found, key, value) && read_number(found, key, value, &read.value.number);
    }
    return read;
}
