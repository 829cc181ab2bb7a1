#include "base/diagnostics.h"

span line_at(location at) {
    span rest = {text_at(at).at, source_text(at.file).end};
    while (rest.at > at.file->text && rest.at[-1] != '\n' && rest.at[-1] != '\r') {
        rest.at--;
    }
    return take_line(&rest);
}

unsigned line_number(location at) {
    unsigned number = 1;
    for (span above = {at.file->text, line_at(at).at}; above.at < above.end; number++) {
        take_line(&above);
    }
    return number;
}

int compare_locations(location a, location b) {
    return a.file == b.file                        ? (a.start > b.start) - (a.start < b.start)
           : (uintptr_t)a.file < (uintptr_t)b.file ? -1
                                                   : 1;
}

static location written_at(site where) {
    return where.origin.file ? where.origin : where.at;
}

bool add_message(diagnostics *found, severity level, site where) {
    found->latest = NULL;
    found->stopped |= level == SEVERITY_ERROR && ++found->errors >= MOST_ERRORS;
    size_t rank = 0;
    for (const diagnostic *each = found->kept; each < found->kept + found->kept_count; each++) {
        if (each->severity == level &&
            compare_locations(written_at(each->where), written_at(where)) == 0) {
            return false;
        }
        rank += compare_locations(each->where.at, where.at) <= 0;
    }
    if (rank == MOST_MESSAGES || (level == SEVERITY_WARNING && ++found->warnings > MOST_WARNINGS)) {
        found->overflowed = true;
        return false;
    }
    if (found->kept_count == MOST_MESSAGES) {
        found->overflowed = true;
        found->kept_count--;
    }
    found->latest = &found->kept[rank];
    memmove(found->latest + 1, found->latest, (found->kept_count++ - rank) * sizeof(diagnostic));
    *found->latest = (diagnostic){.severity = level, .where = where};
    return true;
}

void report_note(diagnostics *found, location at, const char *note) {
    if (found->latest) {
        found->latest->note_at = at;
        found->latest->note = note;
    }
}

void report_repeat(diagnostics *found, site where, location first, const char *what,
                   const char *advice) {
    report_error(found, where, "%s is repeated from line %u%s; %s", what, line_number(first),
                 first.file == where.at.file ? "" : " of an earlier file", advice);
    report_note(found, first, "the first is here");
}

bool check_limit(diagnostics *found, location at, size_t count, size_t most, const char *what) {
    if (count > most) {
        report_error(found, here(at), "there are more than %s %s", with_commas(most), what);
        found->stopped = true;
    }
    return count <= most;
}

// ---- Printing

bool prints_colour, prints_for_msvc;

// Counts of characters. A long line is shown only around the caret.
enum { SHOWN_BEFORE = 80, SHOWN_AFTER = 60 };

static const struct {
    const char *label, *colour;
} severities[] = {[SEVERITY_ERROR] = {"error", "\033[1;31m"},
                  [SEVERITY_WARNING] = {"warning", "\033[1;35m"},
                  [SEVERITY_NOTE] = {"note", "\033[1;36m"}};

static const char *as_shown(span text) {
    buffer out = {0};
    while (text.at < text.end) {
        span character = take_characters(&text, 1);
        add_terminal_text(&out, *character.at == '\t' ? span_of("    ") : character);
    }
    return buffer_finish(&out);
}

// The source line, and a caret below it. `column` counts from 0.
static const char *excerpt(location at, size_t column, const char *colour, const char *reset) {
    const char *number = formatted("%5u", line_number(at));
    span line = line_at(at);
    size_t hidden = column > SHOWN_BEFORE ? column - SHOWN_BEFORE : 0;
    take_characters(&line, hidden);
    const char *before =
        formatted("%s%s", hidden ? "..." : "", as_shown(take_characters(&line, column - hidden)));
    span after = take_characters(&line, SHOWN_AFTER), marked = after;
    do { // At least one character is marked.
        marked.end = take_characters(&after, 1).end;
    } while (after.at < after.end && after.at < text_at(at).end);
    size_t width = display_width(as_shown(marked));
    buffer tildes = {0};
    buffer_repeat(&tildes, '~', width > 0 ? width - 1 : 0);
    return formatted("%s | %s%s%s%s\n%*s | %*s%s^%s%s\n", number, before, as_shown(marked),
                     as_shown(after), line.at < line.end ? "..." : "", (int)strlen(number), "",
                     (int)display_width(before), "", colour, tildes.data, reset);
}

void print_diagnostic(severity level, const char *path, location at, const char *text) {
    const char *bold = prints_colour ? "\033[1m" : "", *reset = prints_colour ? "\033[0m" : "";
    const char *colour = prints_colour ? severities[level].colour : "";
    const char *place = for_terminal(at.file ? at.file->path : path ? path : "poolc");
    unsigned column = 0;
    if (at.file) {
        for (span before = {line_at(at).at, text_at(at).at}; before.at < before.end; column++) {
            take_character(&before);
        }
        place = formatted(prints_for_msvc ? "%s(%u,%u)" : "%s:%u:%u", place, line_number(at),
                          column + 1);
    }
    fputs(formatted("%s%s:%s %s%s:%s %s\n%s", bold, place, reset, colour, severities[level].label,
                    reset, for_terminal(text), at.file ? excerpt(at, column, colour, reset) : ""),
          stderr);
}

void print_diagnostics(const diagnostics *found) {
    for (const diagnostic *each = found->kept; each < found->kept + found->kept_count; each++) {
        print_diagnostic(each->severity, NULL, each->where.at, each->text);
        if (each->where.origin.file) {
            print_diagnostic(SEVERITY_NOTE, NULL, each->where.origin, "it comes from here");
        }
        if (each->note) {
            print_diagnostic(SEVERITY_NOTE, NULL, each->note_at, each->note);
        }
    }
    if (found->overflowed) {
        print_problem(SEVERITY_NOTE, NULL, "there are more %s; fix these and run poolc again",
                      found->warnings > MOST_WARNINGS ? "warnings" : "errors");
    }
}
