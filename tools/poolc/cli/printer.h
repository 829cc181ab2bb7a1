// Diagnostics on stderr, with the source line and a caret.
#ifndef POOLC_CLI_PRINTER_H
#define POOLC_CLI_PRINTER_H

#include "base/diagnostics.h"

typedef enum { EXIT_DONE, EXIT_BAD_INPUT, EXIT_BAD_USAGE, EXIT_IO_ERROR } exit_code;

typedef struct {
    bool colour;
    bool visual_studio; ///< `file(line,column)` in place of `file:line:column`.
    line_finder lines, note_lines;
} printer;

/// The sources must outlive its use.
diagnostic_sink printer_sink(printer *errors);

/// One line about a file or, if `path` is NULL, about the run. Control characters are escaped.
PRINTF_LIKE(4, 5)
void print_message(printer *errors, severity level, const char *path, const char *format, ...);

#endif
