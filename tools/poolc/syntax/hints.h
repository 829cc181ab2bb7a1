// Says why libyaml failed, in words for someone who has not read the YAML specification.
#ifndef POOLC_SYNTAX_HINTS_H
#define POOLC_SYNTAX_HINTS_H

#include "syntax/tree.h"

#include <yaml.h>

#define ANCHOR_NAME_RULE                                                                           \
    "an anchor's name holds only ASCII letters, digits, '_' and '-'; other text that starts with " \
    "'*' or '&' needs quotes"

/// Where the latest text is that the parser gave.
typedef struct {
    location at;
    size_t end_line;
    bool quoted;
} text_place;

location locate_marks(const yaml_input *input, yaml_mark_t start, yaml_mark_t end);

void report_syntax_error(const yaml_input *input, const yaml_parser_t *parser, text_place latest);

/// Looks at the start of a line, or at text that YAML took for a key or a value but was meant as
/// syntax. Returns the place of a common typing mistake and sets `why`, or returns NULL.
const char *find_typo(span line, phrase *why);

#endif
