// The report's charts. Both axes start at 0. Labels are the program's own text, and are not
// escaped.
#include "tune/output.h"

#define KEY(style, text) "<span><i class=\"" style "\"></i>" text "</span> "

enum { WIDTH = 520, HEIGHT = 220, LEFT = 62, RIGHT = 504, TOP = 30, BOTTOM = 176 };

typedef struct {
    buffer *out;
    const char *title, *x_label, *y_label;
    double x_end, y_end; // chart_begin may raise these.
    bool x_is_count;     // Ticks at whole numbers only. The y axis always counts.
} chart;

static double x_at(const chart *plot, double x) {
    return (double)LEFT + (RIGHT - LEFT) * (x < plot->x_end ? x / plot->x_end : 1);
}

static double y_at(const chart *plot, double y) {
    return (double)BOTTOM - (BOTTOM - TOP) * (y < plot->y_end ? y / plot->y_end : 1);
}

// 1, 2 or 5 times a power of ten, such that five steps or fewer reach `end`.
static double tick_step(double end, double smallest) {
    double step = smallest;
    for (int i = 0; step * 5 < end; i++) {
        step *= i % 3 == 1 ? 2.5 : 2;
    }
    return step;
}

static const char *tick_label(double value) {
    return value >= 1e6   ? formatted("%gM", value / 1e6)
           : value >= 1e4 ? formatted("%gk", value / 1e3)
                          : formatted("%g", value);
}

static void chart_begin(chart *plot) {
    buffer *out = plot->out;
    plot->x_end = plot->x_end > 0 ? plot->x_end : 1;
    plot->y_end = plot->y_end > 1 ? plot->y_end * 1.15 : 1.15;
    buffer_format(out,
                  "<figure><svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">"
                  "<text class=\"title\" x=\"%d\" y=\"16\">%s</text>",
                  WIDTH, HEIGHT, plot->title, LEFT, plot->title);
    double step = tick_step(plot->y_end, 1);
    for (int i = 0; i * step <= plot->y_end; i++) {
        double y = y_at(plot, i * step);
        buffer_format(out,
                      "<path class=\"grid\" d=\"M%d %.1fH%d\"/>"
                      "<text class=\"end\" x=\"%d\" y=\"%.1f\">%s</text>",
                      LEFT, y, RIGHT, LEFT - 6, y + 4, tick_label(i * step));
    }
    step = tick_step(plot->x_end, plot->x_is_count ? 1 : 0.001);
    for (int i = 0; i * step <= plot->x_end; i++) {
        double x = x_at(plot, i * step);
        buffer_format(out,
                      "<path class=\"axis\" d=\"M%.1f %dv4\"/>"
                      "<text class=\"mid\" x=\"%.1f\" y=\"%d\">%s</text>",
                      x, BOTTOM, x, BOTTOM + 17, tick_label(i * step));
    }
    buffer_format(out,
                  "<path class=\"axis\" d=\"M%d %dV%dH%d\"/>"
                  "<text class=\"mid\" x=\"%d\" y=\"%d\">%s</text>"
                  "<text class=\"mid\" transform=\"translate(14 %d)rotate(-90)\">%s</text>",
                  LEFT, TOP, BOTTOM, RIGHT, (LEFT + RIGHT) / 2, HEIGHT - 8, plot->x_label,
                  (TOP + BOTTOM) / 2, plot->y_label);
}

// The legend explains the data, and then each line that is drawn.
static void chart_end(const chart *plot, const char *data, bool has_limit, const char *other) {
    buffer_format(plot->out, "</svg><figcaption>%s%s%s</figcaption></figure>\n", data,
                  has_limit ? KEY("cap", "the limit in the pool files") : "", other);
}

// One corner of a polyline.
static void chart_point(const chart *plot, double x, double y) {
    buffer_format(plot->out, "%.1f,%.1f ", x_at(plot, x), y_at(plot, y));
}

// A labelled line across the chart. One beyond the axis is shown as an arrow at the edge.
static void chart_limit(const chart *plot, double y) {
    if (y <= plot->y_end) {
        buffer_format(plot->out, "<path class=\"cap\" d=\"M%d %.1fH%d\"/>", LEFT, y_at(plot, y),
                      RIGHT);
    }
    buffer_format(plot->out, "<text class=\"cap end\" x=\"%d\" y=\"%.1f\">maxCount %.0f%s</text>",
                  RIGHT, y_at(plot, y) - 4, y, y > plot->y_end ? " &uarr;" : "");
}

// The same, upright, and with a label only if it has a `name`. Each `row` puts that a line lower.
static void chart_mark(const chart *plot, const char *style, double x, const char *name, int row) {
    bool leftward = x > plot->x_end * 0.6;
    if (x <= plot->x_end) {
        buffer_format(plot->out, "<path class=\"%s\" d=\"M%.1f %dV%d\"/>", style, x_at(plot, x),
                      TOP, BOTTOM);
    }
    if (name) {
        buffer_format(plot->out, "<text class=\"%s%s\" x=\"%.1f\" y=\"%d\">%s %.0f%s</text>", style,
                      leftward ? " end" : "", x_at(plot, x) + (leftward ? -4 : 4),
                      TOP + 10 + 14 * row, name, x, x > plot->x_end ? " &rarr;" : "");
    }
}

// An axis reaches a marked size unless that would flatten the data.
static double reach(double data, double mark) {
    return mark > data && mark <= 5 * data ? mark : data;
}

static void add_timeline(buffer *out, const sizing *results, const subject *sized, uint32_t limit) {
    size_t traces = results->trace_count;
    trace_position total = results->total;
    bool minutes = seconds_of(total) >= 300;
    chart plot = {out,
                  sized->grows                ? "Demand over time: it keeps growing"
                  : !is_demand_unknown(sized) ? "Demand over time"
                  : sized->keeps_lost_lives   ? "Demand over time, estimated"
                                              : "Demand over time, at least",
                  total.nanoseconds == 0 ? "recorded calls"
                  : minutes              ? "game time, minutes"
                                         : "game time, seconds",
                  "instances wanted",
                  total.nanoseconds == 0 ? (double)total.records
                                         : seconds_of(total) / (minutes ? 60 : 1),
                  reach((double)sized->demand.peak, limit),
                  total.nanoseconds == 0};
    chart_begin(&plot);
    buffer_format(out, "<polyline class=\"area%s\" points=\"", sized->grows ? " growing" : "");
    for (uint32_t i = 0, level = 0; i <= TIMELINE_POINTS; i++) {
        uint32_t next = i < TIMELINE_POINTS ? sized->timeline[i] : 0;
        if (next != level || i % TIMELINE_POINTS == 0) {
            chart_point(&plot, plot.x_end * i / (double)TIMELINE_POINTS, level);
            chart_point(&plot, plot.x_end * i / (double)TIMELINE_POINTS, level = next);
        }
    }
    buffer_text(out, "\"/>");
    for (size_t i = 0; traces <= 20 && i + 1 < traces; i++) {
        chart_mark(&plot, "axis", plot.x_end * position_within(results->trace_ends[i], total), NULL,
                   0);
    }
    if (limit) {
        chart_limit(&plot, limit);
    }
    chart_end(&plot,
              sized->grows ? KEY("wanted growing", "how many were live")
                           : KEY("wanted", "how many the game wanted at once"),
              limit, traces > 1 && traces <= 20 ? KEY("next", "the next trace begins") : "");
}

static void add_losses(buffer *out, const subject *sized, uint32_t limit) {
    const char *title =
        sized->cap ? "Losses at each size, without its group's cap" : "Losses at each size";
    const trial *first = sized->trials, *end = first + sized->trial_count;
    double largest = sized->suggested ? (double)sized->suggested : end[-1].size;
    chart plot = {out, title, "maxCount", "evicted or refused", reach(largest, limit) * 1.05,
                  0,   true};
    for (const trial *run = first; run < end && run->size <= plot.x_end; run++) {
        plot.y_end = (double)max_of((uint64_t)plot.y_end, losses_of(sized, run));
    }
    chart_begin(&plot);
    buffer dots = {0};
    double lost = 0;
    buffer_text(out, "<polyline class=\"curve\" points=\"");
    for (const trial *run = first; run < end && run->size <= plot.x_end; run++) {
        chart_point(&plot, run->size, lost = (double)losses_of(sized, run));
        buffer_format(
            &dots,
            "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\"><title>%.0f lost at %u</title></circle>",
            x_at(&plot, run->size), y_at(&plot, lost), lost, (unsigned)run->size);
    }
    if (sized->suggested) {
        chart_point(&plot, plot.x_end, lost);
    }
    buffer_format(out, "\"/>%s", buffer_finish(&dots));
    if (limit) {
        chart_mark(&plot, "cap", limit, "maxCount", 0);
    }
    if (sized->suggested) {
        chart_mark(&plot, "hint", (double)sized->suggested, "suggested", 1);
    }
    chart_end(&plot, KEY("lost", "lost at that size"), limit,
              sized->suggested ? KEY("hint", "the suggested size") : "");
}

void emit_charts(buffer *out, const sizing *results, const subject *sized) {
    uint32_t limit = is_bounded(sized) ? sized->max_count : 0; // With 0, no line is drawn.
    add_timeline(out, results, sized, limit);
    if (!sized->grows) {
        add_losses(out, sized, limit);
    }
}
