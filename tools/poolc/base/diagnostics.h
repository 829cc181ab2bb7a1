// Collects errors in any order, and hands the first few to a callback in file order.
#ifndef POOLC_BASE_DIAGNOSTICS_H
#define POOLC_BASE_DIAGNOSTICS_H

#include "base/source.h"

enum {
    MOST_DIAGNOSTICS = 20, // Shown.
    MOST_ERRORS = 100000   // Looked for. Aliases could multiply a few mistakes into millions.
};

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE } severity;

typedef struct {
    severity severity;
    const source *file; ///< NULL if it is about the run as a whole.
    location at;
    const char *text; ///< One line, safe for a terminal.
} diagnostic;

/// A NULL `write` discards everything.
typedef struct {
    void (*write)(void *user, const diagnostic *);
    void *user;
} diagnostic_sink;

/// Where a value is used and, if it comes from an anchor or a default, where it is written.
typedef struct {
    location at, origin;
} site;

static inline site here(location at) {
    return (site){.at = at};
}

/// For what is wrong with the run as a whole.
#define NO_FILE ((site){.at.file = MOST_SOURCES})

typedef struct {
    severity severity;
    site where;
    char *text;
    location note_at;
    const char *note;
} finding;

/// Set `files`, and leave the rest zero.
typedef struct {
    const source *files;
    size_t errors; ///< Kept or not.
    finding kept[MOST_DIAGNOSTICS];
    size_t kept_count;
    finding *latest;
    bool overflowed;
    bool stopped; ///< A limit was passed, so readers should give up.
} diagnostics;

/// Users' text goes in through quote(). One origin gives each message once, however often it is
/// used.
PRINTF_LIKE(3, 4) void report_error(diagnostics *found, site where, const char *format, ...);
PRINTF_LIKE(3, 4) void report_warning(diagnostics *found, site where, const char *format, ...);

/// Adds a second location to the latest report. `note` must outlive `found`.
void report_note(diagnostics *found, location at, const char *note);

/// False once a message may no longer be shown, so that costly suggestions can be skipped.
static inline bool worth_explaining(const diagnostics *found) {
    return found->kept_count < MOST_DIAGNOSTICS;
}

/// Delivers and frees what was kept. True if there was no error.
bool diagnostics_finish(diagnostics *found, diagnostic_sink sink);

#endif
