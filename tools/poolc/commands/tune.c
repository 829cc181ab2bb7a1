#include "cli/files.h"
#include "cli/system.h"
#include "tune/output.h"

#include <stdlib.h>
#include <time.h>

enum { BAR_WIDTH = 30 };

typedef struct {
    invocation *call;
    size_t passes;
    uint64_t *sizes; // As of the start, in case a game is still writing.
    uint64_t total, done;
    bool bar_is_up;
    exit_code code;
} trace_files;

static void draw_bar(void *user, uint64_t offset) {
    trace_files *traces = user;
    if (clock() > CLOCKS_PER_SEC / 2) {
        int filled = (int)((traces->done + offset) * BAR_WIDTH / traces->total);
        fprintf(stderr, "\rreplay %lu [%.*s%*s]", (unsigned long)traces->passes, filled,
                "##############################", BAR_WIDTH - filled, "");
        traces->bar_is_up = true;
    }
}

static bool replay_file(sizing *work, size_t index) {
    trace_files *traces = work->user;
    const char *path = work->trace_names[index];
    FILE *file = open_input(traces->call, path);
    if (!file) {
        traces->code = EXIT_IO_ERROR;
        return false;
    }
    traces->passes += index == 0;
    traces->done = index == 0 ? 0 : traces->done + traces->sizes[index - 1];
    trace_reader reader;
    trace_open(&reader, file, traces->sizes[index]);
    replay(work, &reader);
    fclose(file);
    if (traces->bar_is_up) {
        fputs("\r\033[K", stderr);
        traces->bar_is_up = false;
    }
    if (reader.state == TRACE_GOOD && reader.was_cut && traces->passes == 1) {
        print_problem(&traces->call->errors, SEVERITY_WARNING, path,
                      "the trace is cut short, as by a crash or a missing poolc_unload; it is used "
                      "up to its last whole record");
    } else if (reader.state != TRACE_GOOD) {
        print_problem(&traces->call->errors, SEVERITY_ERROR, path, "%s", reader.fault);
        traces->code = reader.state == TRACE_REFUSED ? EXIT_BAD_INPUT : EXIT_IO_ERROR;
    }
    return traces->code == EXIT_DONE;
}

// Only a plain file is looked at, because a stream could not be read again.
static bool starts_as_trace(const char *path) {
    char start[sizeof TRACE_MAGIC] = "";
    FILE *file = system_inspect(path).kind == PATH_FILE ? system_open(path, "rb") : NULL;
    size_t size = file ? fread(start, 1, sizeof start - 1, file) : 0;
    if (file) {
        fclose(file);
    }
    return starts_with((span){start, start + size}, TRACE_MAGIC);
}

// The shell turns `--trace play/*.trace` into one option and many operands, so this takes the
// traces out of those too.
static exit_code list_traces(invocation *call, sizing *work, trace_files *traces) {
    size_t most = call->option_count + call->operand_count;
    work->trace_names = new_memory(most * sizeof *work->trace_names);
    traces->sizes = new_memory(most * sizeof *traces->sizes);
    for (const char *path; (path = option_nth(call, "trace", work->trace_count));) {
        work->trace_names[work->trace_count++] = path;
    }
    size_t pool_files = 0;
    for (size_t i = 0; i < call->operand_count; i++) {
        const char *path = call->operands[i];
        if (starts_as_trace(path)) {
            work->trace_names[work->trace_count++] = path;
        } else {
            call->operands[pool_files++] = path;
        }
    }
    call->operand_count = pool_files;
    if (pool_files == 0 || work->trace_count == 0) {
        return usage_error(call, "tune needs %s", pool_files ? "--trace TRACE" : "a pool file");
    }
    exit_code code = EXIT_DONE;
    for (size_t i = 0; i < work->trace_count && !code; i++) {
        code = require_file(call, work->trace_names[i], "a trace is read several times");
        traces->total += traces->sizes[i] = system_inspect(work->trace_names[i]).size;
    }
    return code;
}

// "25", "12.5" or "25%", in hundredths of a percent.
static bool read_headroom(const char *text, uint32_t *headroom) {
    char *end = NULL;
    double percent = strtod(text, &end);
    bool valid = end > text && end == text + strspn(text, "0123456789.") && percent <= 10000 &&
                 (!*end || strcmp(end, "%") == 0);
    *headroom = valid ? (uint32_t)(percent * 100 + 1e-6) : 0;
    return valid;
}

static void print_note(void *errors, const char *note) {
    print_problem(errors, SEVERITY_WARNING, NULL, "%s", note);
}

static exit_code write_results(invocation *call, const sizing *results) {
    if (option_value(call, "report")) {
        buffer page = {0};
        emit_report(&page, results, call->operands, call->operand_count,
                    option_value(call, "profile"));
        exit_code code = write_outputs(call,
                                       &(output){option_value(call, "report"), page.data, page.size,
                                                 "report", .signature = REPORT_SIGNATURE},
                                       1);
        if (code) {
            return code;
        }
    }
    const char *write = option_value(call, "write");
    if (write) {
        list_notes(results, print_note, &call->errors);
        return write_advice(call, results, *write);
    }
    buffer text = {0};
    bool json = option_value(call, "json");
    (json ? emit_sizing_json : emit_sizing_table)(&text, results);
    // The JSON has no place for the notes, and a check's stdout is seldom read.
    if (json || option_value(call, "check")) {
        list_notes(results, print_note, &call->errors);
    } else {
        list_notes(results, add_paragraph, &text);
    }
    return print_result(call, &text);
}

static exit_code check_write_option(invocation *call) {
    const char *write = option_value(call, "write");
    if (!write) {
        return EXIT_DONE;
    }
    if (*write && strcmp(write, "all") != 0) {
        return usage_error(call, "--write takes no value or 'all', not %s", quote_name(write));
    }
    if (option_value(call, "check") || option_value(call, "json")) {
        return usage_error(call, "--write cannot be used with --check or --json");
    }
    exit_code code = EXIT_DONE;
    for (size_t i = 0; i < call->operand_count && !code; i++) {
        code = require_file(call, call->operands[i], "--write edits the pool files");
    }
    return code;
}

static exit_code run(invocation *call) {
    const char *headroom = option_value(call, "headroom");
    bool report = option_value(call, "report") != NULL;
    bool prints_table = !option_value(call, "json") && !option_value(call, "write");
    pool_set set;
    trace_files traces = {.call = call};
    sizing work = {.given = &set,
                   .replay_trace = replay_file,
                   .progress = system_stderr_is_terminal() ? draw_bar : NULL,
                   .user = &traces,
                   .charts = report,
                   .ages = report || prints_table};
    if (!read_headroom(headroom ? headroom : "25", &work.headroom)) {
        return usage_error(call, "--headroom takes a percentage from 0 to 10000, not %s",
                           quote_name(headroom));
    }
    exit_code code = list_traces(call, &work, &traces);
    if (code || (code = check_write_option(call)) ||
        (code = load_pools(call, (compile_options){0}, &set))) {
        return code;
    }
    code = size_pools(&work) ? write_results(call, &work) : traces.code;
    if (code == EXIT_DONE && option_value(call, "check")) {
        code = check_losses(&call->errors, &work) ? EXIT_DONE : EXIT_BAD_INPUT;
    }
    return code;
}

const command tune_command = {
    .name = "tune",
    .operands = "FILE...",
    .fewest = 1,
    .most = MOST_SOURCES,
    .summary = "Replay recorded play against pool files, and suggest sizes.",
    .details = "Record with POOLC_LIFT_LIMITS, so that the traces show true demand.\n"
               "A FILE that starts as a trace does is a trace, so '--trace *.trace' works.\n",
    .options = {{.name = "trace",
                 .value = "TRACE",
                 .help = "a file that the game's trace writer wrote",
                 .repeats = true},
                PROFILE_OPTION,
                {.name = "headroom", .value = "PERCENT", .help = "added to each peak (default 25)"},
                {.name = "write",
                 .value = "all",
                 .may_lack_value = true,
                 .help = "raise sizes in the files; with =all, lower them too"},
                {.name = "check", .help = "exit with 1 unless it is sure that nothing is lost"},
                {.name = "json", .help = "print JSON in place of the table"},
                {.name = "report", .value = "FILE.html", .help = "also write a page of charts"}},
    .run = run,
};
