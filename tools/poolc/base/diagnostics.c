#include "base/diagnostics.h"

#include <stdlib.h>

static bool precedes(location a, location b) {
    return a.file != b.file   ? a.file < b.file
           : a.line != b.line ? a.line < b.line
                              : a.column < b.column;
}

static location written_at(site where) {
    return where.origin.line ? where.origin : where.at;
}

static bool already_kept(const diagnostics *found, site where, const char *text) {
    for (size_t i = 0; i < found->kept_count; i++) {
        location a = written_at(found->kept[i].where), b = written_at(where);
        if (!precedes(a, b) && !precedes(b, a) && strcmp(found->kept[i].text, text) == 0) {
            return true;
        }
    }
    return false;
}

PRINTF_LIKE(4, 0)
static void keep(diagnostics *found, severity level, site where, const char *format,
                 va_list arguments) {
    found->latest = NULL;
    size_t index = found->kept_count;
    while (index > 0 && precedes(where.at, found->kept[index - 1].where.at)) {
        index--;
    }
    if (index == MOST_DIAGNOSTICS && found->overflowed) {
        return;
    }
    buffer text = {0};
    buffer_vformat(&text, format, arguments);
    bool repeat = already_kept(found, where, text.data);
    found->overflowed |= !repeat && found->kept_count == MOST_DIAGNOSTICS;
    if (repeat || index == MOST_DIAGNOSTICS) {
        buffer_free(&text);
        return;
    }
    if (found->kept_count == MOST_DIAGNOSTICS) {
        free(found->kept[--found->kept_count].text);
    }
    found->latest = &found->kept[index];
    memmove(found->latest + 1, found->latest, (found->kept_count++ - index) * sizeof(finding));
    *found->latest = (finding){.severity = level, .where = where, .text = text.data};
}

void report_error(diagnostics *found, site where, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    keep(found, SEVERITY_ERROR, where, format, arguments);
    va_end(arguments);
    found->stopped |= ++found->errors >= MOST_ERRORS;
}

void report_warning(diagnostics *found, site where, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    keep(found, SEVERITY_WARNING, where, format, arguments);
    va_end(arguments);
}

void report_note(diagnostics *found, location at, const char *note) {
    if (found->latest) {
        found->latest->note_at = at;
        found->latest->note = note;
    }
}

static void deliver(const diagnostics *found, diagnostic_sink sink, severity level, location at,
                    const char *text) {
    const source *file = at.file == MOST_SOURCES ? NULL : &found->files[at.file];
    if (sink.write) {
        sink.write(sink.user, &(diagnostic){level, file, at, text});
    }
}

bool diagnostics_finish(diagnostics *found, diagnostic_sink sink) {
    for (size_t i = 0; i < found->kept_count; i++) {
        const finding *kept = &found->kept[i];
        deliver(found, sink, kept->severity, kept->where.at, kept->text);
        if (kept->where.origin.line) {
            deliver(found, sink, SEVERITY_NOTE, kept->where.origin, "it comes from here");
        }
        if (kept->note) {
            deliver(found, sink, SEVERITY_NOTE, kept->note_at, kept->note);
        }
        free(kept->text);
    }
    if (found->overflowed) {
        deliver(found, sink, SEVERITY_NOTE, NO_FILE.at,
                "there are more errors; fix these and run poolc again");
    }
    return found->errors == 0;
}
