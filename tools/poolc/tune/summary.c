// The results as text, for people and for scripts.
#include "pools/keys.h"
#include "tune/output.h"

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

const char *format_duration(double seconds) {
    return seconds < 1      ? formatted("%.0f ms", seconds * 1000)
           : seconds < 120  ? formatted("%.1f s", seconds)
           : seconds < 7200 ? formatted("%.1f min", seconds / 60)
                            : formatted("%.1f h", seconds / 3600);
}

static const char *format_bytes(bool known, double bytes) {
    return !known           ? "-"
           : bytes < 0x1p10 ? formatted("%.0f B", bytes)
           : bytes < 0x1p20 ? formatted("%.1f KiB", bytes / 0x1p10)
           : bytes < 0x1p30 ? formatted("%.1f MiB", bytes / 0x1p20)
                            : formatted("%.1f GiB", bytes / 0x1p30);
}

static const char *format_count(uint64_t count) {
    return formatted("%" PRIu64, count);
}

// A number that comes from the demand, marked if it is an estimate or a lower bound.
static const char *format_demand(const subject *sized, uint64_t count) {
    const char *mark = !is_demand_unknown(sized) ? "" : sized->keeps_lost_lives ? "~" : ">=";
    return formatted("%s%" PRIu64, mark, count);
}

text_row heading_row(const char *kind) {
    return (text_row){{kind, "maxCount", "peak", "evicted", "refused", "suggested", "bytes now",
                       "as suggested", "verdict"}};
}

text_row summary_row(const subject *sized) {
    const char *suggested =
        sized->suggested_prewarm
            ? formatted("prewarm %s", format_demand(sized, sized->suggested_prewarm))
        : sized->suggested ? format_demand(sized, sized->suggested)
                           : "-";
    const char *verdict = verdict_names[sized->verdict];
    return (text_row){
        {sized->name, format_max_count(sized->max_count, AS_CELL),
         format_demand(sized, sized->demand.peak), format_count(sized->current.evicted),
         format_count(refusals_of(sized, &sized->current)), suggested,
         format_bytes(sized->has_bytes, sized->bytes[AS_GIVEN]),
         format_bytes(sized->has_bytes, sized->bytes[AS_SUGGESTED]),
         sized->verdict == SIZE_LOSES_TO_GROUP ? formatted("%s %s", verdict, sized->cap->name)
                                               : verdict}};
}

text_row total_row(const sizing *results) {
    return (text_row){{"total", "", "", "", "", "",
                       format_bytes(results->has_bytes, results->bytes[AS_GIVEN]),
                       format_bytes(results->has_bytes, results->bytes[AS_SUGGESTED]), ""}};
}

const char bytes_note[] =
    "Bytes include poolc's own data, and the total includes the manager. Each pool "
    "or group that is updated adds up to 48 bytes a slot.";

const char *age_caption(const subject *sized) {
    return formatted("%s%s %s. %sIts instances last:", sized->definition ? "" : "The group ",
                     sized->name,
                     sized->expect_full ? "is expected to be full"
                                        : "never had an instance released, so no peak can size it",
                     sized->cap ? "Its group's cap is left out here. " : "");
}

text_row *age_rows(const sizing *results, const subject *sized) {
    text_row *rows = new_memory((sized->trial_count + 2) * sizeof *rows), *row = rows;
    *row++ = (text_row){{"maxCount", "lost", "on average", "at least"}};
    for (const trial *run = sized->trials; row <= rows + sized->trial_count; run++, row++) {
        *row = (text_row){{format_count(run->size), format_count(losses_of(sized, run)), "-", "-"}};
        if (run->timed == 0) {
            row->cells[2] = row->cells[3] = sized->demand.ends ? "until released" : "to the end";
        } else if (results->total.nanoseconds > 0) {
            row->cells[2] = format_duration(run->total_age / (double)run->timed);
            row->cells[3] = format_duration(run->least_age);
        }
    }
    return rows;
}

top_labels find_top_labels(const subject *sized, bool never_ended) {
    top_labels top = {.lives = never_ended ? sized->growth.never_ended : sized->demand.peak};
    top.caption = formatted(never_ended ? "What %s never ended, %s in all:"
                                        : "What %s held at its peak of %s:",
                            sized->name, with_commas(top.lives));
    const label_count *each = never_ended && !sized->grows ? NULL : sized->labels.first;
    for (size_t i = 0; each && i < MOST_LABELS; i++, each = each->hh.next) {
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

void add_paragraph(buffer *out, const char *text) {
    buffer_format(out, "\n%s\n", for_terminal(text));
}

static void add_labels(buffer *out, top_labels top) {
    text_row rows[SHOWN_LABELS + 2] = {{{"lives", "label"}}};
    for (size_t i = 0; i < top.count; i++) {
        rows[i + 1] = (text_row){{format_count(top.rows[i].lives), top.rows[i].text}};
    }
    if (top.count > 0) {
        add_paragraph(out, top.caption);
        add_table(out, rows, 1);
    }
}

void emit_sizing_table(buffer *out, const sizing *results) {
    text_row *rows = new_memory((size_t)(results->end - results->pools + 5) * sizeof *rows),
             *row = rows;
    *row++ = heading_row("pool");
    for (const subject *pool = results->pools; pool < results->groups; pool++) {
        *row++ = summary_row(pool);
    }
    *row++ = total_row(results);
    if (results->has_caps) {
        *row++ = (text_row){{""}};
        *row++ = heading_row("group");
    }
    for (const subject *group = results->groups; group < results->end; group++) {
        if (has_row(group)) {
            *row++ = summary_row(group);
        }
    }
    add_table(out, rows, ~(1U | 1U << COLUMN_VERDICT));
    if (results->has_bytes) {
        add_paragraph(out, bytes_note);
    }
    for (const subject *each = results->pools; each < results->end; each++) {
        add_labels(out, find_top_labels(each, false));
        add_labels(out, find_top_labels(each, true));
        if (each->shows_ages) {
            add_paragraph(out, age_caption(each));
            add_table(out, age_rows(results, each), ~0U);
        }
    }
}

// ---- For scripts ----

static void add_json_number(buffer *out, const char *key, bool known, double number) {
    buffer_format(out, ", \"%s\": %s", key, known ? formatted("%.0f", number) : "null");
}

static void add_json_subject(buffer *out, const sizing *results, const subject *sized) {
    bool is_exact = !sized->doubts && !results->was_cut && !results->restored;
    buffer_format(out, "{\"name\": %s, \"maxCount\": %s, \"peak\": %" PRIu64 ", \"exact\": %s",
                  for_json(sized->name), format_max_count(sized->max_count, AS_JSON),
                  sized->demand.peak, is_exact ? "true" : "false");
    add_json_number(out, "evicted", true, (double)sized->current.evicted);
    add_json_number(out, "refused", true, (double)refusals_of(sized, &sized->current));
    add_json_number(out, "suggested", sized->suggested > 0, (double)sized->suggested);
    add_json_number(out, "suggestedPrewarm", sized->suggested_prewarm > 0,
                    (double)sized->suggested_prewarm);
    add_json_number(out, "instanceBytes", sized->definition && sized->has_bytes,
                    (double)sized->instance_size);
    add_json_number(out, "bytes", sized->has_bytes, sized->bytes[AS_GIVEN]);
    add_json_number(out, "suggestedBytes", sized->has_bytes, sized->bytes[AS_SUGGESTED]);
    buffer_format(out, ", \"growing\": %s, \"labels\": [", sized->grows ? "true" : "false");
    for (const label_count *each = sized->labels.first; each; each = each->hh.next) {
        buffer_format(
            out, "%s{\"label\": %s, \"atPeak\": %" PRIu64 ", \"neverEnded\": %" PRIu64 "}",
            each->hh.prev ? ", " : "", for_json(each->text), each->at_peak, each->never_ended);
    }
    buffer_text(out, "]}");
}

static void add_json_list(buffer *out, const sizing *results, const subject *first,
                          const subject *end) {
    for (const subject *each = first; each < end; each++) {
        buffer_text(out, each > first ? ",\n  " : "[\n  ");
        add_json_subject(out, results, each);
    }
    buffer_text(out, first < end ? "\n]" : "[]");
}

void emit_sizing_json(buffer *out, const sizing *results) {
    buffer_text(out, "{\"pools\": ");
    add_json_list(out, results, results->pools, results->groups);
    buffer_text(out, ", \"groups\": ");
    add_json_list(out, results, results->groups, results->end);
    add_json_number(out, "totalBytes", results->has_bytes, results->bytes[AS_GIVEN]);
    buffer_text(out, "}\n");
}
