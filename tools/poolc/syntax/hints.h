// Says why libyaml failed, in words for someone who has not read the YAML specification.
#ifndef POOLC_SYNTAX_HINTS_H
#define POOLC_SYNTAX_HINTS_H

#include "syntax/tree.h"

#include <yaml.h>

#define ANCHOR_NAME_RULE                                                                           \
    "an anchor's name holds only ASCII letters, digits, '_' and '-'; other text that starts with " \
    "'*' or '&' needs quotes"

/// `began` and `failed` are the parser's context and problem marks. `latest` is the latest text
/// that it gave, or empty quoted text at the start of the file.
void report_syntax_error(const yaml_input *input, const yaml_parser_t *parser, location began,
                         location failed, node latest);

/// Looks at the start of a line, or at text that YAML took for a key or a value but was meant as
/// syntax. Returns the place of a common typing mistake and sets `why`. Otherwise it returns
/// NULL, and leaves `why` as it is.
const char *find_typo(span line, const char **why);

#endif
