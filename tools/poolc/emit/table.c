#include "emit/table.h"

void table_add(table *rows, const char *text) {
    size_t start = rows->cells.size, *widest = &rows->widths[rows->count++ % rows->columns];
    add_terminal_text(&rows->cells, span_of(text));
    size_t width = display_width(span_of(rows->cells.data + start));
    *widest = width > *widest ? width : *widest;
    buffer_repeat(&rows->cells, '\0', 1);
}

void table_finish(table *rows, buffer *out) {
    const char *cell = rows->cells.data;
    size_t gap = 0; // Spaces wait for the next text, so that no line ends in them.
    for (size_t i = 0; i < rows->count; i++, cell += strlen(cell) + 1) {
        size_t column = i % rows->columns;
        size_t padding = rows->widths[column] - display_width(span_of(cell));
        size_t before = rows->right_aligned >> column & 1 ? padding : 0;
        if (*cell) {
            buffer_repeat(out, ' ', gap + before);
            buffer_text(out, cell);
        }
        gap = (*cell ? padding - before : gap + padding) + 2;
        if (column == rows->columns - 1) {
            buffer_text(out, "\n");
            gap = 0;
        }
    }
}
