// What `poolc tune` makes of its results.
#ifndef POOLC_TUNE_OUTPUT_H
#define POOLC_TUNE_OUTPUT_H

#include "cli/command.h"
#include "emit/table.h"
#include "tune/sizing.h"

// How the page has started in every release, by which a later run knows that it may replace it.
#define REPORT_SIGNATURE                                                                           \
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"                          \
    "<meta name=\"viewport\" content=\"width=device-width\">\n<title>Pool sizes</title>"

void emit_sizing_table(buffer *out, const sizing *results);
void emit_sizing_json(buffer *out, const sizing *results);

/// One self-contained HTML page. The results must have been asked for with `charts` and `ages`.
span emit_report(const sizing *results, const char **pool_files, size_t file_count,
                 const char *profile);

/// The report's SVG charts of one pool or group. The page's style sheet gives the colours.
void emit_charts(buffer *out, const sizing *results, const subject *sized);

/// The notes under the table: how far to trust it, and what else a designer should know. Each is
/// one paragraph of plain text, and the list ends in a NULL.
const char **list_notes(const sizing *results);

/// For a terminal.
void add_paragraph(buffer *out, const char *text);

/// True only if it can tell that nothing would be lost. Otherwise it prints each reason.
bool check_losses(const sizing *results);

/// Applies the advice to the operands, and prints each change. It only raises limits, unless `all`.
void write_advice(invocation *call, const sizing *results, bool all);

// ---- The terminal and the report show the same cells ----

enum { COLUMN_SUGGESTED = 5, COLUMN_VERDICT = 8 };

extern const char *const verdict_names[SIZE_VERDICTS];

/// It follows the table, if that has bytes.
extern const char bytes_note[];

/// `kind` is "pool" or "group".
text_row heading_row(const char *kind);
text_row summary_row(const subject *sized);
text_row total_row(const sizing *results);

/// The sentence above a table of ages, and that table.
const char *age_caption(const subject *sized);
text_row *age_rows(const sizing *results, const subject *sized);

enum { SHOWN_LABELS = 5 };

/// The labels with the most lives.
typedef struct {
    const char *caption;
    uint64_t lives; ///< With any label.
    size_t count;
    struct {
        const char *text;
        uint64_t lives;
    } rows[SHOWN_LABELS + 1];
} top_labels;

/// Of the lives at the peak, or of those never ended. It is empty if it is not to be shown.
top_labels find_top_labels(const subject *sized, bool never_ended);

/// "250 ms", "12.5 s", "3.2 min".
const char *format_duration(double seconds);

#endif
