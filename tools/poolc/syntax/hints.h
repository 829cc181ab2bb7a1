// Says why libyaml failed, in words for someone who has not read the YAML specification.
#ifndef POOLC_SYNTAX_HINTS_H
#define POOLC_SYNTAX_HINTS_H

#include "base/diagnostics.h"

#include <yaml.h>

/// What the reader knows and libyaml does not.
typedef struct {
    bool (*starts_with_key)(span text); ///< Optional. Tells `- name:A` from the text `- ui:hud`.
    location quote_at;                  ///< Of the latest quoted text that runs over several lines.
    size_t quote_end_line;
} syntax_clues;

void report_syntax_error(diagnostics *found, const source *file, uint16_t index,
                         const yaml_parser_t *parser, const syntax_clues *clues);

/// Looks at the start of a line, or at text that YAML took for a key or a value but was meant as
/// syntax. Returns the place of a common slip and sets `why`, or returns NULL.
const char *find_slip(span line, phrase *why);

#endif
