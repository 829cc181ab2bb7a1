#include "base/text.h"

#include <ctype.h>

typedef struct {
    uint32_t first, last;
} range;

static const range invisible[] = {
    {0x20, 0x20},     {0xA0, 0xA0},     {0xAD, 0xAD},     {0x34F, 0x34F},   {0x61C, 0x61C},
    {0x115F, 0x1160}, {0x1680, 0x1680}, {0x180E, 0x180E}, {0x2000, 0x200F}, {0x202A, 0x202F},
    {0x205F, 0x206F}, {0x3000, 0x3000}, {0x3164, 0x3164}, {0xFEFF, 0xFEFF}, {0xFFA0, 0xFFA0}};

static const range combining[] = {
    {0x300, 0x36F},   {0x483, 0x489},   {0x591, 0x5BD},   {0x64B, 0x65F},   {0xE31, 0xE31},
    {0xE34, 0xE3A},   {0xE47, 0xE4E},   {0x1160, 0x11FF}, {0x1AB0, 0x1AFF}, {0x1DC0, 0x1DFF},
    {0x20D0, 0x20FF}, {0x3099, 0x309A}, {0xFE00, 0xFE0F}, {0xFE20, 0xFE2F}};

static const range wide[] = {{0x1100, 0x115F},   {0x2E80, 0x303E},   {0x3041, 0xA4CF},
                             {0xAC00, 0xD7A3},   {0xF900, 0xFAFF},   {0xFE30, 0xFE6F},
                             {0xFF01, 0xFF60},   {0xFFE0, 0xFFE6},   {0x1F300, 0x1F64F},
                             {0x1F680, 0x1F6FF}, {0x1F900, 0x1FAFF}, {0x20000, 0x3FFFD}};

// What input methods and word processors put in place of ASCII.
static const struct {
    range characters;
    const char *name;
} lookalikes[] = {
    {{0xA0, 0xA0}, "a no-break space"},          {{0x2010, 0x2015}, "a typographic dash"},
    {{0x2018, 0x201F}, "a curly quote"},         {{0x2022, 0x2022}, "a bullet"},
    {{0x2212, 0x2212}, "a typographic minus"},   {{0x3000, 0x3000}, "a full-width space"},
    {{0xFF0C, 0xFF0C}, "a full-width comma"},    {{0xFF1A, 0xFF1A}, "a full-width colon"},
    {{0xFF01, 0xFF5E}, "a full-width character"}};

// The ranges are in order.
static bool in_ranges(uint32_t character, const range *ranges, size_t count) {
    for (size_t i = 0; i < count && character >= ranges[i].first; i++) {
        if (character <= ranges[i].last) {
            return true;
        }
    }
    return false;
}

const char *span_find(span text, const char *needle) {
    for (; (text.at = memchr(text.at, needle[0], span_size(text))); text.at++) {
        if (starts_with(text, needle)) {
            break;
        }
    }
    return text.at;
}

span trimmed(span text) {
    while (text.at < text.end && (*text.at == ' ' || *text.at == '\t')) {
        text.at++;
    }
    while (text.at < text.end && (text.end[-1] == ' ' || text.end[-1] == '\t')) {
        text.end--;
    }
    return text;
}

span take_line(span *text) {
    span line = {text->at, text->at};
    while (line.end < text->end && *line.end != '\n' && *line.end != '\r') {
        line.end++;
    }
    text->at = line.end;
    take_prefix(text, "\r");
    take_prefix(text, "\n");
    return line;
}

uint32_t take_character(span *text) {
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    uint32_t lead = (unsigned char)*text->at++;
    if (lead < 0x80) {
        return lead;
    }
    size_t more = lead >= 0xF0 ? 3 : lead >= 0xE0 ? 2 : 1;
    bool valid = lead >= 0xC0 && lead < 0xF8 && span_size(*text) >= more;
    uint32_t character = lead & (0x3FU >> more);
    for (size_t i = 0; valid && i < more; i++) {
        valid = (text->at[i] & 0xC0) == 0x80;
        character = character << 6 | (text->at[i] & 0x3F);
    }
    if (!valid || character < least[more] || character >= NOT_UTF8 ||
        (character >= 0xD800 && character <= 0xDFFF)) {
        return NOT_UTF8 + lead;
    }
    text->at += more;
    return character;
}

span take_characters(span *text, size_t count) {
    const char *start = text->at;
    for (; count > 0 && text->at < text->end; count--) {
        take_character(text);
    }
    return (span){start, text->at};
}

bool is_control(uint32_t character) {
    return character < 0x20 || (character >= 0x7F && character < 0xA0) || character == 0x2028 ||
           character == 0x2029;
}

bool is_invisible(uint32_t character) {
    return in_ranges(character, invisible, COUNT_OF(invisible));
}

size_t display_width(const char *text) {
    size_t width = 0;
    for (span rest = span_of(text); rest.at < rest.end;) {
        uint32_t character = take_character(&rest);
        if (!in_ranges(character, combining, COUNT_OF(combining))) {
            width += in_ranges(character, wide, COUNT_OF(wide)) ? 2 : 1;
        }
    }
    return width;
}

static bool is_unreadable(uint32_t character) {
    return is_control(character) || (character != ' ' && is_invisible(character));
}

void add_terminal_text(buffer *out, span text) {
    while (text.at < text.end) {
        const char *start = text.at;
        unsigned character = take_character(&text);
        if (character >= NOT_UTF8) {
            buffer_format(out, "<0x%02X>", character - NOT_UTF8);
        } else if (is_unreadable(character)) {
            buffer_format(out, "<U+%04X>", character);
        } else {
            buffer_add(out, start, (size_t)(text.at - start));
        }
    }
}

const char *for_terminal(const char *text) {
    buffer shown = {0};
    add_terminal_text(&shown, span_of(text));
    return buffer_finish(&shown);
}

const char *for_json(const char *text) {
    buffer *out = buffer_format(&(buffer){0}, "\"");
    for (span rest = span_of(text); rest.at < rest.end;) {
        const char *start = rest.at;
        unsigned character = take_character(&rest);
        if (character >= NOT_UTF8) {
            buffer_text(out, "\\ufffd");
        } else if (is_unreadable(character) || character == 0xFFFE || character == 0xFFFF) {
            buffer_format(out, "\\u%04x", character);
        } else {
            buffer_repeat(out, '\\', character == '"' || character == '\\');
            buffer_add(out, start, (size_t)(rest.at - start));
        }
    }
    return buffer_finish(buffer_format(out, "\""));
}

const char *for_yaml(const char *text) {
    static const char *const special[] = {"null", "none", "true", "false", "yes",
                                          "no",   "on",   "off",  "y",     "n"};
    bool bare = isalpha((unsigned char)*text);
    for (const char *at = text; *at; at++) {
        bare &= isalnum((unsigned char)*at) || strchr("_-./", *at);
    }
    for (size_t i = 0; i < COUNT_OF(special); i++) {
        bare &= !same_word(span_of(text), special[i]);
    }
    return bare ? text : for_json(text);
}

span take_identifier(span *text) {
    span word = {text->at, text->at};
    while (word.end < text->end && (isalnum((unsigned char)*word.end) || *word.end == '_')) {
        word.end++;
    }
    text->at = word.end;
    return word;
}

span take_key_word(span *text) {
    span word = take_identifier(text);
    while (take_prefix(text, "-")) {
        word.end = take_identifier(text).end;
    }
    return word;
}

const char *c_identifier(const char *name) {
    buffer out = {0};
    span rest = span_of(name);
    while (add_span(&out, take_identifier(&rest)), rest.at < rest.end) {
        unsigned character = take_character(&rest);
        buffer_format(&out, character < 0x80 ? "_" : "u%04X", character);
    }
    return buffer_finish(&out);
}

const char *joined(const char *list, const char *separator, const char *item) {
    enum { LONGEST = 280 };
    size_t length = strlen(list);
    return length < LONGEST          ? formatted("%s%s%s", list, length ? separator : "", item)
           : list[length - 1] != '.' ? formatted("%s%s...", list, separator)
                                     : list;
}

const char *quote(span text) {
    enum { LONGEST = 160 };
    buffer *shown = buffer_format(&(buffer){0}, "'");
    while (text.at < text.end && shown->size <= LONGEST) {
        add_terminal_text(shown, take_characters(&text, 1));
    }
    return buffer_finish(buffer_format(shown, "%s'", text.at < text.end ? "..." : ""));
}

const char *quote_name(const char *name) {
    return quote(span_of(name));
}

static const char *lookalike_name(uint32_t character) {
    for (size_t i = 0; i < COUNT_OF(lookalikes); i++) {
        if (in_ranges(character, &lookalikes[i].characters, 1)) {
            return lookalikes[i].name;
        }
    }
    return is_invisible(character) ? "an invisible character" : NULL;
}

const char *describe_character(uint32_t character) {
    const char *name = character == ' '        ? "a space"
                       : character == '\t'     ? "a tab, which is a control character"
                       : character == '\n'     ? "a line break, which is a control character"
                       : character < 0xA0      ? "a control character"
                       : is_control(character) ? "a line separator"
                                               : lookalike_name(character);
    return formatted("%s (U+%04X)", name ? name : "a character", (unsigned)character);
}

const char *find_lookalike(span text, const char **what) {
    for (const char *start; (start = text.at) < text.end;) {
        uint32_t character = take_character(&text);
        if (character >= 0x80 && lookalike_name(character)) {
            *what = describe_character(character);
            return start;
        }
    }
    return NULL;
}

const char *with_commas(uint64_t number) {
    unsigned low = (unsigned)(number % 1000);
    return number < 1000 ? formatted("%u", low)
                         : formatted("%s,%03u", with_commas(number / 1000), low);
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

bool same_word(span typed, const char *word) {
    for (const char *at = typed.at; at < typed.end; at++) {
        if (*word && same_letter(*at, *word)) {
            word++;
        } else if (*at != '_' && *at != '-') {
            return false;
        }
    }
    return !*word;
}

// An edit changes, adds or drops a byte, or swaps two. Letter case is free.
static bool within_edits(const char *a, const char *b, int edits) {
    while (*a && same_letter(*a, *b)) {
        a++;
        b++;
    }
    if (!*a && !*b) {
        return true;
    }
    if (edits-- == 0) {
        return false;
    }
    bool swapped = *a && *b && same_letter(a[0], b[1]) && same_letter(a[1], b[0]);
    return (*a && within_edits(a + 1, b, edits)) || (*b && within_edits(a, b + 1, edits)) ||
           (*a && *b && within_edits(a + 1, b + 1, edits)) ||
           (swapped && within_edits(a + 2, b + 2, edits));
}

void suggestion_offer(suggestion *nearest, const char *candidate) {
    size_t length = strlen(candidate);
    int most = nearest->best ? nearest->edits - 1 : (length > 2) + (length > 5);
    for (int edits = most; edits >= 0 && within_edits(nearest->typed, candidate, edits); edits--) {
        nearest->best = candidate;
        nearest->edits = edits;
    }
}

const char *did_you_mean(const char *best, const char *otherwise) {
    return best ? formatted("; did you mean %s?", quote_name(best)) : otherwise;
}
