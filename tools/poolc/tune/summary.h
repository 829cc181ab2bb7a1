// Sizing results as text, for people and for scripts.
#ifndef POOLC_TUNE_SUMMARY_H
#define POOLC_TUNE_SUMMARY_H

#include "tune/sizing.h"

enum { SUMMARY_COLUMNS = 7, AGE_COLUMNS = 4 };

// The terminal and the HTML report show the same cells and notes.
extern const char *const summary_headings[SUMMARY_COLUMNS];
extern const char *const age_headings[AGE_COLUMNS];
phrase summary_cell(const pool_sizing *pool, size_t column);
phrase age_cell(const sizing *results, const trial *run, size_t column);

/// Each call of `add` is one paragraph of plain text.
void add_notes(buffer *out, const sizing *results, void (*add)(buffer *out, const char *note));

void emit_sizing_table(buffer *out, const sizing *results);
void emit_sizing_json(buffer *out, const sizing *results);

/// "250 ms", "12.5 s", "3.2 min".
phrase say_duration(double seconds);

#endif
