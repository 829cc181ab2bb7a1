#include "tune/output.h"

#include <inttypes.h>

static const char head[] = REPORT_SIGNATURE
    "\n<style>\n"
    "body{font:15px/1.45 system-ui,sans-serif;color:#1c2430;background:#fff;max-width:1080px;"
    "margin:24px auto;padding:0 16px;overflow-wrap:anywhere}\n"
    "table{border-collapse:collapse;font-variant-numeric:tabular-nums;margin:12px "
    "0;font-size:14px}\n"
    "th,td{padding:3px 8px;text-align:right;border-bottom:1px solid #e3e7ed}\n"
    "th{position:sticky;top:0;background:#f1f4f8;overflow-wrap:normal}td+td{white-space:nowrap}\n"
    ".summary tr>:first-child,.summary "
    "tr>:last-child{text-align:left;min-width:8em}.total{font-weight:600}\n"
    "a{color:#1f5fbf}h2{font-size:18px;margin:28px 0 4px}\n"
    ".tag{font-size:13px;font-weight:600;padding:2px 8px;border-radius:9px;background:#e9edf2;"
    "white-space:nowrap}\n"
    ".bad{background:#fbdcd9;color:#9c1c12}.doubt{background:#fcefc7;color:#6b4e00}\n"
    ".good{background:#d9f2e0;color:#145c2c}\n"
    "figure{display:inline-block;width:520px;max-width:100%;margin:0 0 8px;vertical-align:top}\n"
    "figcaption{font-size:12px;padding-left:12%}figcaption span{white-space:nowrap}\n"
    "i{display:inline-block;width:20px;margin:0 4px 3px;border-top:2px solid #1f5fbf}\n"
    "i.wanted{height:7px;background:#bcd4f6;margin-bottom:0}i.cap{border-top:2px dashed #c62f22}\n"
    "i.hint{border-top:2px dotted #17803d}i.next{border-color:#8893a3}\n"
    "svg{font-size:12px;fill:#4a5565}\n"
    "path,polyline{fill:none}circle{fill:#1f5fbf}.title{font-weight:600;fill:#1c2430}\n"
    ".end{text-anchor:end}.mid{text-anchor:middle}.grid{stroke:#e9edf2}.axis{stroke:#8893a3}\n"
    ".area{fill:#bcd4f6;stroke:#1f5fbf}.curve{stroke:#1f5fbf;stroke-width:2}\n"
    ".area.growing{fill:#f6c3bd;stroke:#c62f22}i.growing{background:#f6c3bd;border-color:#c62f22}\n"
    ".labels h3,.labels table{font-size:12px;margin:2px 0 8px 12%}.labels table{width:85%}\n"
    ".labels td:first-child{text-align:left}.labels td:last-child{width:45%}\n"
    ".bar{height:10px;min-width:1px;background:#6c9fe6}.bar.growing{background:#e0685c}\n"
    "path.cap{stroke:#c62f22;stroke-dasharray:6 3}text.cap{fill:#c62f22}\n"
    "path.hint{stroke:#17803d;stroke-dasharray:2 2}text.hint{fill:#17803d}\n"
    "text.cap,text.hint{stroke:#fff;stroke-width:3;paint-order:stroke}\n"
    "</style></head><body>\n<h1>Pool sizes</h1>\n";

static const char *for_html(const char *text) {
    buffer out = {0};
    for (const char *at = for_terminal(text); *at; at++) {
        add_span(&out,
                 strchr("&<>\"'", *at) ? span_of(formatted("&#%d;", *at)) : (span){at, at + 1});
    }
    return buffer_finish(&out);
}

// The class that colours a verdict. A little unused memory is no cause for a warning.
static const char *tone_of(const subject *sized) {
    bool wastes_little =
        sized->bytes[AS_GIVEN] > 0 && sized->bytes[AS_GIVEN] - sized->bytes[AS_SUGGESTED] < 4096;
    return sized->verdict <= SIZE_TOO_SMALL                    ? "bad"
           : sized->verdict == SIZE_OVERSIZED && wastes_little ? ""
           : sized->verdict <= SIZE_OVERSIZED                  ? "doubt"
           : sized->verdict == SIZE_FINE                       ? "good"
                                                               : "";
}

static const char *badge(const char *tone, const char *html) {
    return formatted("<span class=\"tag %s\">%s</span> ", tone, html);
}

// Its cells are HTML. The summary has one more column than in the terminal, for the `share` of the
// acquires that were lost.
static void add_row(buffer *out, const char *start, const char *tag, text_row row,
                    const char *share) {
    buffer_text(out, start);
    for (size_t column = 0; row.cells[column]; column++) {
        if (column == COLUMN_SUGGESTED) {
            buffer_format(out, "<%s>%s</%s>", tag, share, tag);
        }
        buffer_format(out, "<%s>%s</%s>", tag, row.cells[column], tag);
    }
    buffer_text(out, "</tr>\n");
}

static void add_subject_row(buffer *out, const sizing *results, const subject *sized) {
    text_row row = summary_row(sized);
    for (const char **cell = row.cells; *cell; cell++) {
        *cell = for_html(*cell);
    }
    if (sized->demand.acquires > 0) {
        row.cells[0] =
            formatted("<a href=\"#pool%td\">%s</a>", sized - results->pools, row.cells[0]);
    }
    row.cells[COLUMN_VERDICT] = badge(tone_of(sized), row.cells[COLUMN_VERDICT]);
    double lost = (double)losses_of(sized, &sized->current);
    double percent = lost > 0 ? 100 * lost / (double)sized->demand.acquires : 0;
    add_row(out, "<tr>", "td", row,
            percent > 0 && percent < 0.1 ? "&#60;0.1%" : formatted("%.1f%%", percent));
}

// `style` is the class of its bars.
static void add_labels(buffer *out, top_labels top, const char *style) {
    if (top.count == 0) {
        return;
    }
    buffer_format(out, "<figure class=\"labels\"><h3>%s</h3><table>", for_html(top.caption));
    for (size_t i = 0; i < top.count; i++) {
        buffer_format(out,
                      "<tr><td><bdi>%s</bdi></td><td>%" PRIu64 "</td>"
                      "<td><div class=\"%s\" style=\"width:%.1f%%\"></div></td></tr>\n",
                      for_html(top.rows[i].text), top.rows[i].lives, style,
                      100 * (double)top.rows[i].lives / (double)top.lives);
    }
    buffer_text(out, "</table></figure>\n");
}

static void add_section(buffer *out, const sizing *results, const subject *sized) {
    if (sized->demand.acquires == 0) {
        return;
    }
    buffer_format(out, "<section id=\"pool%td\"><h2>%s<bdi>%s</bdi> %s</h2>\n",
                  sized - results->pools, sized->definition ? "" : "Group ", for_html(sized->name),
                  badge(tone_of(sized), for_html(summary_row(sized).cells[COLUMN_VERDICT])));
    emit_charts(out, results, sized);
    add_labels(out, find_top_labels(sized, true), "bar growing");
    add_labels(out, find_top_labels(sized, false), "bar");
    for (size_t i = 0, count = results->trace_count; count > 1 && i < count; i++) {
        buffer_format(out, "%s<b>%" PRIu64 "</b> in <bdi>%s</bdi>%s",
                      i == 0 ? "<p>Its peak was " : ", ", sized->trace_peaks[i],
                      for_html(results->trace_names[i]), i + 1 == count ? ".</p>\n" : "");
    }
    if (sized->shows_ages) {
        buffer_format(out, "<p>%s</p><table>", for_html(age_caption(sized)));
        for (const text_row *first = age_rows(results, sized), *row = first; *row->cells; row++) {
            add_row(out, "<tr>", row == first ? "th" : "td", *row, NULL);
        }
        buffer_text(out, "</table>\n");
    }
    buffer_text(out, "</section>\n");
}

// Among hundreds of pools, those that need a change must come first.
static void by_urgency(buffer *out, const sizing *results, const subject *first, const subject *end,
                       void (*add)(buffer *, const sizing *, const subject *)) {
    for (size_verdict verdict = 0; verdict < SIZE_VERDICTS; verdict++) {
        for (const subject *each = first; each < end; each++) {
            if (each->verdict == verdict && has_row(each)) {
                add(out, results, each);
            }
        }
    }
}

static void add_summary(buffer *out, const sizing *results) {
    buffer_text(out, "<table class=\"summary\">");
    add_row(out, "<tr>", "th", heading_row("pool"), "acquires lost");
    by_urgency(out, results, results->pools, results->groups, add_subject_row);
    add_row(out, "<tr class=\"total\">", "td", total_row(results), "");
    if (results->has_caps) {
        add_row(out, "<tr>", "th", heading_row("group"), "acquires lost");
    }
    by_urgency(out, results, results->groups, results->end, add_subject_row);
    buffer_text(out, "</table>\n");
}

static void add_names(buffer *out, const char *label, const char *const *names, size_t count) {
    for (size_t i = 0; i < count; i++) {
        buffer_format(out, "%s<b>%s</b>", i == 0 ? label : ", ", for_html(names[i]));
    }
}

span emit_report(const sizing *results, const char **pool_files, size_t file_count,
                 const char *profile) {
    buffer *out = buffer_format(&(buffer){0}, "%s", head);
    add_names(out, "<p>Pool files: ", pool_files, file_count);
    add_names(out, "<br>Profile: ", profile ? &profile : &(const char *){"none"}, 1);
    add_names(out, "<br>Recorded play: ", results->trace_names, results->trace_count);
    buffer_format(
        out,
        " (%s of game time)</p>\n<p>The peak is the most that the game wanted at once, and "
        "a suggestion is the peak plus %g%%. A full pool loses an instance: it evicts an "
        "old one, or refuses the new one.</p>\n<p>",
        format_duration(seconds_of(results->total)), results->headroom / 100.0);
    for (size_verdict verdict = 0; verdict < SIZE_VERDICTS; verdict++) {
        unsigned long count = 0;
        const char *tone = "";
        for (const subject *each = results->pools; each < results->end; each++) {
            count += each->verdict == verdict && has_row(each);
            tone = each->verdict == verdict && !*tone ? tone_of(each) : tone;
        }
        if (count) {
            buffer_text(out, badge(tone, formatted("%lu %s", count, verdict_names[verdict])));
        }
    }
    buffer_text(out, "</p>\n");
    add_summary(out, results);
    if (results->has_bytes) {
        buffer_format(out, "<p>%s</p>", for_html(bytes_note));
    }
    for (const char **note = list_notes(results); *note; note++) {
        buffer_format(out, "<p>%s</p>", for_html(*note));
    }
    by_urgency(out, results, results->pools, results->end, add_section);
    return buffer_span(buffer_format(out, "</body></html>\n"));
}
