// Aligned columns for a terminal.
#ifndef POOLC_EMIT_TABLE_H
#define POOLC_EMIT_TABLE_H

#include "base/text.h"

enum { MOST_COLUMNS = 12 };

/// Its cells end in a NULL. A list of rows ends in one that has none.
typedef struct {
    const char *cells[MOST_COLUMNS + 1];
} text_row;

/// `right_aligned` has a bit for each column. It escapes the control characters in the rows.
void add_table(buffer *out, text_row *rows, unsigned right_aligned);

#endif
