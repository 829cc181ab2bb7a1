// SVG charts for the report. Both axes start at 0, and the page's style sheet gives the colours.
#ifndef POOLC_TUNE_CHART_H
#define POOLC_TUNE_CHART_H

#include "base/text.h"

// Labels are the program's own text, and are not escaped.
typedef struct {
    buffer *out;
    const char *title, *x_label, *y_label;
    double x_end, y_end; // chart_begin may raise these.
    bool x_is_count;     // Ticks at whole numbers only. The y axis always counts.
} chart;

typedef struct {
    double x, y;
} chart_point;

#define KEY(style, text) "<span><i class=\"" style "\"></i>" text "</span> "

void chart_begin(chart *plot);

/// The legend explains the data, and then each line that is drawn.
void chart_end(const chart *plot, const char *data, bool has_limit, const char *other);

/// `style` is a class name.
void chart_line(const chart *plot, const char *style, const chart_point *points, size_t count);

void chart_dot(const chart *plot, chart_point at, const char *tooltip);

/// A labelled line across the chart. One beyond the axis is shown as an arrow at the edge.
void chart_level(const chart *plot, const char *style, double y, const char *label);

/// The same, upright. Each `row` puts the label a line lower.
void chart_mark(const chart *plot, const char *style, double x, const char *label, int row);

#endif
