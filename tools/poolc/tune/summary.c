#include "tune/summary.h"

#include "emit/table.h"
#include "pools/keys.h"

#include <inttypes.h>

// ---- Cells ----

const char *const verdict_names[SIZE_VERDICTS] = {
    [SIZE_GROWING] = "keeps growing",
    [SIZE_TOO_SMALL] = "too small",
    [SIZE_LOSES_TO_GROUP] = "loses to its group",
    [SIZE_UNKNOWN] = "demand unknown",
    [SIZE_TIGHT] = "little headroom",
    [SIZE_OVERSIZED] = "oversized",
    [SIZE_BY_EVICTION] = "lives by eviction",
    [SIZE_NEVER_RELEASED] = "never released",
    [SIZE_EXPECT_FULL] = "may be full, as expected",
    [SIZE_DISABLED] = "disabled, but asked for",
    [SIZE_UNUSED] = "unused",
    [SIZE_UNRECORDED] = "not in the traces",
    [SIZE_FINE] = "fine",
};

phrase format_duration(double seconds) {
    return seconds < 1      ? phrase_of("%.0f ms", seconds * 1000)
           : seconds < 120  ? phrase_of("%.1f s", seconds)
           : seconds < 7200 ? phrase_of("%.1f min", seconds / 60)
                            : phrase_of("%.1f h", seconds / 3600);
}

static phrase format_bytes(bool known, double bytes) {
    return !known           ? phrase_of("-")
           : bytes < 0x1p10 ? phrase_of("%.0f B", bytes)
           : bytes < 0x1p20 ? phrase_of("%.1f KiB", bytes / 0x1p10)
           : bytes < 0x1p30 ? phrase_of("%.1f MiB", bytes / 0x1p20)
                            : phrase_of("%.1f GiB", bytes / 0x1p30);
}

static phrase format_count(uint64_t count) {
    return phrase_of("%" PRIu64, count);
}

// A number that comes from the demand, marked if it is an estimate or a lower bound.
static phrase format_demand(const subject *sized, uint64_t count) {
    const char *mark = !is_demand_unknown(sized) ? "" : sized->keeps_lost_lives ? "~" : ">=";
    return phrase_of("%s%" PRIu64, mark, count);
}

const char *summary_heading(bool of_groups, summary_column column) {
    static const char *const headings[SUMMARY_COLUMNS] = {"pool",      "maxCount",     "peak",
                                                          "evicted",   "refused",      "suggested",
                                                          "bytes now", "as suggested", "verdict"};
    return of_groups && column == COLUMN_NAME ? "group" : headings[column];
}

phrase summary_cell(const advice *sized, summary_column column) {
    const subject *facts = sized->subject;
    switch (column) {
    case COLUMN_NAME:
        return phrase_of("%s", facts->name);
    case COLUMN_MAX_COUNT:
        return format_number(&pool_keys[KEY_MAX_COUNT], facts->max_count);
    case COLUMN_PEAK:
        return format_demand(facts, facts->demand.peak);
    case COLUMN_EVICTED:
        return format_count(sized->current.evicted);
    case COLUMN_REFUSED:
        return format_count(sized->current.refused);
    case COLUMN_SUGGESTED:
        if (sized->suggested_prewarm) {
            return phrase_of("prewarm %s", format_demand(facts, sized->suggested_prewarm).text);
        }
        return sized->suggested ? format_demand(facts, sized->suggested) : phrase_of("-");
    case COLUMN_BYTES_NOW:
        return format_bytes(facts->has_bytes, sized->bytes_now);
    case COLUMN_BYTES_SUGGESTED:
        return format_bytes(facts->has_bytes, sized->bytes_suggested);
    default:
        return sized->verdict == SIZE_LOSES_TO_GROUP
                   ? phrase_of("%s %s", verdict_names[sized->verdict], facts->cap->name)
                   : phrase_of("%s", verdict_names[sized->verdict]);
    }
}

phrase total_cell(const sizing *results, summary_column column) {
    if (column != COLUMN_BYTES_NOW && column != COLUMN_BYTES_SUGGESTED) {
        return phrase_of("%s", column == COLUMN_NAME ? "total" : "");
    }
    return format_bytes(results->has_bytes,
                        column == COLUMN_BYTES_NOW ? results->bytes_now : results->bytes_suggested);
}

const char bytes_note[] =
    "Bytes include poolc's own data, and the total includes the manager. Each pool "
    "or group that is updated adds up to 48 bytes a slot.";

phrase age_caption(const advice *sized) {
    const subject *facts = sized->subject;
    return phrase_of("%s%s %s. %sIts instances last:", facts->definition ? "" : "The group ",
                     facts->name,
                     facts->expect_full ? "is expected to be full"
                                        : "never had an instance released, so no peak can size it",
                     facts->cap ? "Its group's cap is left out here. " : "");
}

phrase age_cell(const sizing *results, const advice *sized, size_t row, size_t column) {
    static const char *const headings[AGE_COLUMNS] = {"maxCount", "lost", "on average", "at least"};
    if (row == 0) {
        return phrase_of("%s", headings[column]);
    }
    const trial *run = &sized->trials[row - 1];
    if (column < 2) {
        return format_count(column == 0 ? run->size : losses_of(run));
    }
    if (run->timed == 0) {
        return phrase_of("%s", sized->subject->demand.ends ? "until released" : "to the end");
    }
    double age = column == 2 ? run->total_age / (double)run->timed : run->least_age;
    return results->setup.total.nanoseconds > 0 ? format_duration(age) : phrase_of("-");
}

top_labels find_top_labels(const advice *sized, bool never_ended) {
    const subject *facts = sized->subject;
    top_labels top = {.lives = never_ended ? facts->growth.never_ended : facts->demand.peak};
    top.caption = phrase_of(never_ended ? "What %s never ended, %s in all:"
                                        : "What %s held at its peak of %s:",
                            facts->name, with_commas(top.lives).text);
    for (size_t i = 0; i < sized->labels.count && (sized->grows || !never_ended); i++) {
        const label_count *each = &sized->labels.items[i];
        uint64_t lives = never_ended ? each->never_ended : each->at_peak;
        size_t at = top.count;
        for (; at > 0 && top.rows[at - 1].lives < lives; at--) {
            top.rows[at] = top.rows[at - 1];
        }
        top.rows[at].text = *each->text ? each->text : "(no label)";
        top.rows[at].lives = lives;
        top.count += lives > 0 && top.count < SHOWN_LABELS;
    }
    return top;
}

// ---- For a terminal ----

void add_paragraph(void *out, const char *text) {
    buffer_text(out, "\n");
    add_terminal_text(out, span_of(text));
    buffer_text(out, "\n");
}

static void add_ages(buffer *out, const sizing *results, const advice *sized) {
    add_paragraph(out, age_caption(sized).text);
    table rows = {.columns = AGE_COLUMNS, .right_aligned = ~0U};
    for (size_t row = 0; row <= sized->trial_count; row++) {
        for (size_t column = 0; column < AGE_COLUMNS; column++) {
            table_add(&rows, age_cell(results, sized, row, column).text);
        }
    }
    table_finish(&rows, out);
}

static void add_labels(buffer *out, top_labels top) {
    if (top.count == 0) {
        return;
    }
    add_paragraph(out, top.caption.text);
    table rows = {.columns = 2, .right_aligned = 1};
    table_add(&rows, "lives");
    table_add(&rows, "label");
    for (size_t i = 0; i < top.count; i++) {
        table_add(&rows, format_count(top.rows[i].lives).text);
        table_add(&rows, top.rows[i].text);
    }
    table_finish(&rows, out);
}

static void add_headings(table *rows, bool of_groups) {
    for (summary_column column = 0; column < SUMMARY_COLUMNS; column++) {
        table_add(rows, summary_heading(of_groups, column));
    }
}

static void add_row(table *rows, const advice *sized) {
    for (summary_column column = 0; column < SUMMARY_COLUMNS; column++) {
        table_add(rows, sized ? summary_cell(sized, column).text : "");
    }
}

void emit_sizing_table(buffer *out, const sizing *results) {
    const advice *groups = results->advice + results->setup.pool_count;
    const advice *end = results->advice + results->setup.count;
    table rows = {.columns = SUMMARY_COLUMNS,
                  .right_aligned = ~(1U << COLUMN_NAME | 1U << COLUMN_VERDICT)};
    add_headings(&rows, false);
    for (const advice *pool = results->advice; pool < groups; pool++) {
        add_row(&rows, pool);
    }
    for (summary_column column = 0; column < SUMMARY_COLUMNS; column++) {
        table_add(&rows, total_cell(results, column).text);
    }
    size_t shown = 0;
    for (const advice *group = groups; group < end; group++) {
        if (has_row(group)) {
            if (shown++ == 0) {
                add_row(&rows, NULL);
                add_headings(&rows, true);
            }
            add_row(&rows, group);
        }
    }
    table_finish(&rows, out);
    if (results->has_bytes) {
        add_paragraph(out, bytes_note);
    }
    for (const advice *each = results->advice; each < end; each++) {
        add_labels(out, find_top_labels(each, false));
        add_labels(out, find_top_labels(each, true));
        if (each->shows_ages) {
            add_ages(out, results, each);
        }
    }
}

// ---- For scripts ----

static void add_json_count(buffer *out, const char *key, bool known, uint64_t count) {
    buffer_format(out, ", \"%s\": %s", key, known ? format_count(count).text : "null");
}

static void add_json_bytes(buffer *out, const char *key, bool known, double bytes) {
    buffer_format(out, ", \"%s\": %s", key, known ? phrase_of("%.0f", bytes).text : "null");
}

static void add_json_labels(buffer *out, const label_list *labels) {
    buffer_text(out, ", \"labels\": [");
    bool has_others = labels->others.at_peak + labels->others.never_ended > 0;
    for (size_t i = 0; i < labels->count + has_others; i++) {
        const label_count *each = i < labels->count ? &labels->items[i] : &labels->others;
        buffer_text(out, i > 0 ? ", {\"label\": " : "{\"label\": ");
        add_json_string(out, each->text);
        add_json_count(out, "atPeak", true, each->at_peak);
        add_json_count(out, "neverEnded", true, each->never_ended);
        buffer_text(out, "}");
    }
    buffer_text(out, "]");
}

static void add_json_list(buffer *out, const advice *list, size_t count) {
    buffer_text(out, "[");
    for (const advice *each = list; each < list + count; each++) {
        const subject *facts = each->subject;
        buffer_text(out, each > list ? ",\n  {\"name\": " : "\n  {\"name\": ");
        add_json_string(out, facts->name);
        buffer_format(out, ", \"maxCount\": %s",
                      format_json_number(&pool_keys[KEY_MAX_COUNT], facts->max_count).text);
        add_json_count(out, "peak", true, facts->demand.peak);
        buffer_format(out, ", \"exact\": %s", each->exact ? "true" : "false");
        add_json_count(out, "evicted", true, each->current.evicted);
        add_json_count(out, "refused", true, each->current.refused);
        add_json_count(out, "suggested", each->suggested > 0, each->suggested);
        add_json_count(out, "suggestedPrewarm", each->suggested_prewarm > 0,
                       each->suggested_prewarm);
        add_json_count(out, "instanceBytes", facts->definition && facts->has_bytes,
                       facts->layout.size);
        add_json_bytes(out, "bytes", facts->has_bytes, each->bytes_now);
        add_json_bytes(out, "suggestedBytes", facts->has_bytes, each->bytes_suggested);
        buffer_format(out, ", \"growing\": %s", each->grows ? "true" : "false");
        add_json_labels(out, &each->labels);
        buffer_text(out, "}");
    }
    buffer_text(out, count ? "\n]" : "]");
}

void emit_sizing_json(buffer *out, const sizing *results) {
    size_t pools = results->setup.pool_count;
    buffer_text(out, "{\"pools\": ");
    add_json_list(out, results->advice, pools);
    buffer_text(out, ", \"groups\": ");
    add_json_list(out, results->advice + pools, results->setup.count - pools);
    add_json_bytes(out, "totalBytes", results->has_bytes, results->bytes_now);
    buffer_text(out, "}\n");
}
