// Sizing results as text, for people and for scripts.
#ifndef POOLC_TUNE_SUMMARY_H
#define POOLC_TUNE_SUMMARY_H

#include "tune/sizing.h"

void emit_sizing_table(buffer *out, const sizing *results);
void emit_sizing_json(buffer *out, const sizing *results);

// The terminal and the HTML report show the same cells.

typedef enum {
    COLUMN_NAME,
    COLUMN_MAX_COUNT,
    COLUMN_PEAK,
    COLUMN_EVICTED,
    COLUMN_REFUSED,
    COLUMN_SUGGESTED,
    COLUMN_BYTES_NOW,
    COLUMN_BYTES_SUGGESTED,
    COLUMN_VERDICT,
    SUMMARY_COLUMNS
} summary_column;

enum { AGE_COLUMNS = 4 };

extern const char *const verdict_names[SIZE_VERDICTS];

/// It follows the table, if that has bytes.
extern const char bytes_note[];

const char *summary_heading(bool of_groups, summary_column column);
phrase summary_cell(const advice *sized, summary_column column);
phrase total_cell(const sizing *results, summary_column column);

/// The sentence above a table of ages. The table's row 0 has the headings, and the rest the trials.
phrase age_caption(const advice *sized);
phrase age_cell(const sizing *results, const advice *sized, size_t row, size_t column);

enum { SHOWN_LABELS = 5 };

/// The labels with the most lives.
typedef struct {
    phrase caption;
    uint64_t lives; ///< With any label.
    size_t count;
    struct {
        const char *text;
        uint64_t lives;
    } rows[SHOWN_LABELS + 1];
} top_labels;

/// Of the lives at the peak, or of those that were never ended. It is empty if it is not to be
/// shown.
top_labels find_top_labels(const advice *sized, bool never_ended);

/// Adds a note to the buffer `out`, for a terminal.
void add_paragraph(void *out, const char *text);

/// "250 ms", "12.5 s", "3.2 min".
phrase format_duration(double seconds);

#endif
