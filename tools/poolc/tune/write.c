// `poolc tune --write`.
#include "cli/files.h"
#include "pools/resize.h"
#include "tune/output.h"

// It goes by the numbers, and not by the verdict, which the other changes could alter. So a second
// run finds nothing to do.
static resize resize_for(const sizing *results, const subject *sized, bool all) {
    const poolc_definition *pool = sized->definition;
    resize wanted = {.list = pool ? SECTION_POOLS : SECTION_GROUPS, .name = sized->name};
    wanted.from[KEY_MAX_COUNT] = sized->max_count;
    wanted.from[KEY_PREWARM] = pool ? pool->prewarm : 0;
    bool may_lower = all && !results->was_cut && !(sized->doubts & DOUBT_WANTS_MORE);
    // A cap that is meant to be full keeps its pools below any larger limit.
    bool may_raise =
        !(sized->cap && sized->cap->expect_full && sized->cap->max_count < sized->max_count);
    if (is_bounded(sized) && ((may_raise && sized->max_count < sized->suggested) ||
                              (may_lower && is_oversized(sized)))) {
        wanted.to[KEY_MAX_COUNT] = (uint32_t)sized->suggested;
    }
    if (all && pool && pool->idle_timeout_ns == 0 &&
        (pool->prewarm < sized->suggested_prewarm ||
         (may_lower && pool->prewarm > sized->suggested_prewarm))) {
        wanted.to[KEY_PREWARM] = (uint32_t)sized->suggested_prewarm;
    }
    return wanted;
}

static void edit_files(invocation *call, resize *resizes, size_t count) {
    // They are read again, since a designer may have saved during the replays.
    diagnostics found = {.files = read_operands(call)};
    buffer *texts = new_memory(call->operand_count * sizeof *texts);
    if (!resize_pools(&found, call->operand_count, option_value(call, "profile"), resizes, count,
                      texts)) {
        print_diagnostics(&found);
        print_problem(
            SEVERITY_NOTE, NULL,
            "the new sizes cannot be applied to the files as they stand, so none was changed");
        end_run(call, EXIT_BAD_INPUT);
    }
    replace_sources(call, found.files, texts, call->operand_count);
}

void write_advice(invocation *call, const sizing *results, bool all) {
    resize *resizes = new_memory((size_t)(results->end - results->pools) * sizeof *resizes);
    size_t count = 0;
    for (const subject *each = results->pools; each < results->end; each++) {
        resizes[count] = resize_for(results, each, all);
        count += resizes[count].to[KEY_MAX_COUNT] || resizes[count].to[KEY_PREWARM];
    }
    if (count > 0) {
        edit_files(call, resizes, count);
    }
    buffer text = {0};
    buffer_text(&text, count > 0 ? "" : "There is nothing to change.\n");
    for (const resize *each = resizes; each < resizes + count; each++) {
        for (pool_key key = 0; key < KEY_COUNT; key++) {
            if (each->to[key]) {
                buffer_format(&text, "%s: %s %lu -> %lu\n", for_terminal(each->name),
                              pool_keys[key].name, (unsigned long)each->from[key],
                              (unsigned long)each->to[key]);
            }
        }
    }
    print_result(call, buffer_span(&text));
}
