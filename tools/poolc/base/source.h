// An input's text, and locations in it.
#ifndef POOLC_BASE_SOURCE_H
#define POOLC_BASE_SOURCE_H

#include "base/text.h"

enum { LARGEST_SOURCE = 64 << 20, MOST_SOURCES = UINT16_MAX };

typedef struct {
    const char *path; ///< Used in diagnostics only.
    const char *text; ///< Need not end in a NUL.
    size_t size;
} source;

/// Lines and columns count from 1, columns in characters. Line 0 is nowhere in particular.
typedef struct {
    uint32_t line, column;
    uint16_t file; ///< An index into the sources.
    uint16_t width;
} location;

/// It starts with the byte order mark by which libyaml knows UTF-16.
bool source_is_utf16(const source *file);

/// The text without a UTF-8 byte order mark.
span source_body(const source *file);

/// Takes the first line off `text`, and returns it without its LF, CRLF or CR.
span take_line(span *text);

/// Where the byte at `at` is. O(size).
location source_locate(const source *file, uint16_t index, const char *at);

/// Remembers the last line found, so that finding lines in order takes one pass. Zero is fresh.
typedef struct {
    const source *file;
    span rest;
    uint32_t line;
} line_finder;

/// A line of a UTF-8 source. Empty if it is past the end.
span find_line(line_finder *finder, const source *file, uint32_t line);

#endif
