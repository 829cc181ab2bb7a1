// Aligned columns for a terminal.
#ifndef POOLC_EMIT_TABLE_H
#define POOLC_EMIT_TABLE_H

#include "base/text.h"

enum { MOST_COLUMNS = 16 };

/// Set `columns` and `right_aligned`, and leave the rest zero.
typedef struct {
    size_t columns;
    unsigned right_aligned; ///< A bit for each column.
    buffer cells;           ///< Each ends in a NUL.
    size_t count, widths[MOST_COLUMNS];
} table;

/// Cells fill each row in turn. Control characters are escaped.
void table_add(table *rows, const char *text);

/// Appends the rows to `out`.
void table_finish(table *rows, buffer *out);

#endif
