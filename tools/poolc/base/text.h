// Users' text: reading UTF-8, matching words, and making it safe for a terminal, JSON or C.
#ifndef POOLC_BASE_TEXT_H
#define POOLC_BASE_TEXT_H

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

/// Borrowed bytes, which may hold NULs.
typedef struct {
    const char *at, *end;
} span;

static inline span span_of(const char *text) {
    return (span){text, text + strlen(text)};
}

static inline span buffer_span(const buffer *text) {
    return text->data ? (span){text->data, text->data + text->size} : span_of("");
}

static inline size_t span_size(span text) {
    return (size_t)(text.end - text.at);
}

static inline void add_span(buffer *out, span text) {
    buffer_add(out, text.at, span_size(text));
}

static inline bool starts_with(span text, const char *prefix) {
    size_t length = strlen(prefix);
    return span_size(text) >= length && memcmp(text.at, prefix, length) == 0;
}

/// Takes `prefix` off `text`, if it starts with that.
static inline bool take_prefix(span *text, const char *prefix) {
    bool found = starts_with(*text, prefix);
    text->at += found ? strlen(prefix) : 0;
    return found;
}

/// The first match, or NULL.
const char *span_find(span text, const char *needle);

/// Without spaces and tabs at either end.
span trimmed(span text);

/// Takes the first line off `text`, and returns it without its LF, CRLF or CR.
span take_line(span *text);

/// A byte that is not UTF-8 is read as this plus its value.
enum { NOT_UTF8 = 0x110000 };

/// Takes the first character off `text`, which must not be empty.
uint32_t take_character(span *text);

/// Takes up to `count` characters off `text`, and returns them.
span take_characters(span *text, size_t count);

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define IDEOGRAPHIC_COMMA "\xE3\x80\x81"
#define FULL_WIDTH_COMMA "\xEF\xBC\x8C"
#define FULL_WIDTH_COLON "\xEF\xBC\x9A"

/// A control character or a line separator.
bool is_control(uint32_t character);

/// A space of any kind, or a character that draws nothing.
bool is_invisible(uint32_t character);

/// Terminal columns. East Asian characters take two, and combining marks none.
size_t display_width(const char *text);

/// Spells out controls, invisible characters and broken UTF-8: `<U+200B>`, `<0xC0>`.
void add_terminal_text(buffer *out, span text);
const char *for_terminal(const char *text);

/// With its quotes, and valid as YAML too. A byte that is not UTF-8 becomes U+FFFD.
const char *for_json(const char *text);

/// Text as a YAML value. It is in quotes unless every reader would take it for this very text.
const char *for_yaml(const char *text);

/// Takes ASCII letters, digits and `_` off the front of `text`, and returns them.
span take_identifier(span *text);

/// The same with `-` too, as in a key or an anchor.
span take_key_word(span *text);

/// ASCII that C forbids becomes `_`, and any other character `uXXXX`.
const char *c_identifier(const char *name);

/// A list in words with `item` added, after `separator` unless it is the first. A list that has
/// grown long ends in "..." instead, and then stays as it is.
const char *joined(const char *list, const char *separator, const char *item);

/// Terminal text in single quotes, cut short if it is long.
const char *quote(span text);
const char *quote_name(const char *name);

/// "a no-break space (U+00A0)", for a control, invisible or look-alike character.
const char *describe_character(uint32_t character);

/// The first character outside ASCII that is invisible or looks like ASCII syntax, or NULL. Sets
/// `what` to its description.
const char *find_lookalike(span text, const char **what);

/// 16777216 gives "16,777,216".
const char *with_commas(uint64_t number);

/// Equal but for ASCII letter case, and any `_` and `-` in `typed`.
bool same_word(span typed, const char *word);

/// Set `typed` and offer each candidate. `best` stays NULL unless one is close.
typedef struct {
    const char *typed, *best;
    int edits;
} suggestion;

void suggestion_offer(suggestion *nearest, const char *candidate);

/// "; did you mean 'best'?", or `otherwise` if `best` is NULL.
const char *did_you_mean(const char *best, const char *otherwise);

#endif
