#include "emit/table.h"

void add_table(buffer *out, text_row *rows, unsigned right_aligned) {
    size_t widths[MOST_COLUMNS] = {0};
    for (text_row *row = rows; *row->cells; row++) {
        for (size_t column = 0; row->cells[column]; column++) {
            size_t width = display_width(row->cells[column] = for_terminal(row->cells[column]));
            widths[column] = width > widths[column] ? width : widths[column];
        }
    }
    for (const text_row *row = rows; *row->cells; row++) {
        for (size_t column = 0; row->cells[column]; column++) {
            size_t padding = widths[column] - display_width(row->cells[column]);
            size_t before = right_aligned >> column & 1 ? padding : 0;
            buffer_repeat(out, ' ', before);
            buffer_text(out, row->cells[column]);
            buffer_repeat(out, ' ', padding - before + 2);
        }
        while (out->size > 0 && out->data[out->size - 1] == ' ') {
            out->size--;
        }
        buffer_text(out, "\n");
    }
}
