#include "cli/printer.h"

// A long line is shown only around the caret, and not at all if that is slow to find. In
// characters.
enum { SHOWN_BEFORE = 80, SHOWN_AFTER = 60, FARTHEST_SHOWN = 1000000 };

static const struct {
    const char *label, *colour;
} severities[] = {[SEVERITY_ERROR] = {"error", "\033[1;31m"},
                  [SEVERITY_WARNING] = {"warning", "\033[1;35m"},
                  [SEVERITY_NOTE] = {"note", "\033[1;36m"}};

// Moves up to `count` characters from `line` to `out`, and returns their width as shown.
static size_t show(buffer *out, span *line, size_t count) {
    size_t start = out->size;
    for (; count > 0 && line->at < line->end; count--) {
        const char *at = line->at;
        if (take_character(line) == '\t') {
            buffer_text(out, "    ");
        } else {
            add_terminal_text(out, (span){at, line->at});
        }
    }
    return display_width((span){out->data + start, out->data + out->size});
}

static void add_excerpt(buffer *out, span line, location at, const char *colour,
                        const char *reset) {
    phrase number = say("%5u", (unsigned)at.line);
    size_t before = at.column - 1;
    bool cut = before > SHOWN_BEFORE;
    for (; before > SHOWN_BEFORE && line.at < line.end; before--) {
        take_character(&line);
    }
    buffer_format(out, "%s | %s", number.text, cut ? "..." : "");
    size_t indent = (cut ? 3 : 0) + show(out, &line, before);
    size_t marked = at.width < SHOWN_AFTER ? at.width : SHOWN_AFTER;
    size_t width = show(out, &line, marked);
    show(out, &line, SHOWN_AFTER - marked);
    buffer_format(out, "%s\n%*s | %*s%s^", line.at < line.end ? "..." : "",
                  (int)strlen(number.text), "", (int)indent, "", colour);
    buffer_repeat(out, '~', width > 0 ? width - 1 : 0);
    buffer_format(out, "%s\n", reset);
}

static void print_diagnostic(void *user, const diagnostic *said) {
    printer *errors = user;
    const char *bold = errors->colour ? "\033[1m" : "", *reset = errors->colour ? "\033[0m" : "";
    const char *colour = errors->colour ? severities[said->severity].colour : "";
    buffer out = {0};
    buffer_text(&out, bold);
    add_terminal_text(&out, span_of(said->file ? said->file->path : "poolc"));
    bool located = said->file && said->at.line;
    if (located) {
        buffer_format(&out, errors->visual_studio ? "(%u,%u)" : ":%u:%u", (unsigned)said->at.line,
                      (unsigned)said->at.column);
    }
    buffer_format(&out, ":%s %s%s:%s ", reset, colour, severities[said->severity].label, reset);
    add_terminal_text(&out, span_of(said->text));
    buffer_text(&out, "\n");
    if (located && said->at.column < FARTHEST_SHOWN && !source_is_utf16(said->file)) {
        line_finder *finder =
            said->severity == SEVERITY_NOTE ? &errors->note_lines : &errors->lines;
        add_excerpt(&out, find_line(finder, said->file, said->at.line), said->at, colour, reset);
    }
    fputs(out.data, stderr);
    buffer_free(&out);
}

diagnostic_sink printer_sink(printer *errors) {
    errors->lines = errors->note_lines = (line_finder){0};
    return (diagnostic_sink){print_diagnostic, errors};
}

void print_message(printer *errors, severity level, const char *path, const char *format, ...) {
    buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    source file = {.path = path};
    print_diagnostic(errors, &(diagnostic){level, path ? &file : NULL, {0}, text.data});
    buffer_free(&text);
}
