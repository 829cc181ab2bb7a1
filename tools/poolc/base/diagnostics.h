// Errors and warnings about input files: collected in any order, and printed in file order.
#ifndef POOLC_BASE_DIAGNOSTICS_H
#define POOLC_BASE_DIAGNOSTICS_H

#include "base/text.h"

enum {
    MOST_SOURCES = UINT16_MAX - 1,
    MOST_MESSAGES = 20,  // Shown.
    MOST_WARNINGS = 10,  // Shown, so that they leave room for the errors.
    MOST_ERRORS = 100000 // Looked for. Aliases could multiply a few mistakes into millions.
};

typedef struct {
    const char *path; ///< Used in diagnostics only.
    const char *text; ///< UTF-8, without a byte order mark. Need not end in a NUL.
    size_t size;
    const char *mark; ///< The byte order mark that the file had, in its own encoding, or "".
} source;

static inline span source_text(const source *file) {
    return (span){file->text, file->text + file->size};
}

/// A range of bytes in a source. Zero is nowhere.
typedef struct {
    const source *file;
    uint32_t start, end;
} location;

/// `at` points into the file's text.
static inline location locate(const source *file, const char *at) {
    return (location){file, (uint32_t)(at - file->text), (uint32_t)(at - file->text)};
}

static inline span text_at(location at) {
    return (span){at.file->text + at.start, at.file->text + at.end};
}

/// The whole line on which it starts.
span line_at(location at);

/// It counts from 1. O(size).
unsigned line_number(location at);

/// For qsort: by file, and then by start.
int compare_locations(location a, location b);

/// Where a value is used and, if it comes from an anchor or a default, where it is written.
typedef struct {
    location at, origin;
} site;

static inline site here(location at) {
    return (site){.at = at};
}

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE } severity;

typedef struct {
    severity severity;
    site where;
    const char *text; ///< One line, safe for a terminal.
    location note_at;
    const char *note;
} diagnostic;

/// Set `files`, and leave the rest zero.
typedef struct {
    const source *files;
    size_t errors, warnings;        ///< Kept or not.
    diagnostic kept[MOST_MESSAGES]; ///< The first ones, in file order.
    size_t kept_count;
    diagnostic *latest;
    bool overflowed;
    bool stopped; ///< A limit was passed, so readers should give up.
} diagnostics;

/// Counts a message, and makes it the `latest` if it is kept. What is written in one place gets one
/// error, however often it is used.
bool add_message(diagnostics *found, severity level, site where);

/// The arguments of its text are worked out only if it is kept, so they may be slow. Users' text
/// goes in through quote().
#define report_at(found, level, where, ...)                                                        \
    (void)(add_message(found, level, where) && ((found)->latest->text = formatted(__VA_ARGS__)))
#define report_error(found, ...) report_at(found, SEVERITY_ERROR, __VA_ARGS__)
#define report_warning(found, ...) report_at(found, SEVERITY_WARNING, __VA_ARGS__)

/// Adds a second location to the latest report. `note` must outlive `found`.
void report_note(diagnostics *found, location at, const char *note);

/// An error for `what`, such as "the key 'a'", which may be given only once.
void report_repeat(diagnostics *found, site where, location first, const char *what,
                   const char *advice);

/// False, with an error that stops the reading, if `count` is more than `most`.
bool check_limit(diagnostics *found, location at, size_t count, size_t most, const char *what);

/// The command line sets these.
extern bool prints_colour;
extern bool prints_for_msvc; ///< `file(line,column)` in place of `file:line:column`.

/// Prints each message on stderr, with its source line and a caret.
void print_diagnostics(const diagnostics *found);

/// One line about a file or, if `path` is NULL, about the run. Control characters are escaped.
#define print_problem(level, path, ...)                                                            \
    print_diagnostic(level, path, (location){0}, formatted(__VA_ARGS__))
void print_diagnostic(severity level, const char *path, location at, const char *text);

#endif
