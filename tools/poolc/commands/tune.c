#include "cli/files.h"
#include "cli/system.h"
#include "tune/output.h"

#include <stdlib.h>
#include <time.h>

enum { BAR_WIDTH = 30 };

typedef struct {
    invocation *call;
    uint64_t *sizes;      // As of the start, in case a game is still writing.
    uint64_t total, done; // Each pass over the traces adds `total` bytes to `done`.
    int bar_length;       // 0 while no bar is shown.
} trace_files;

static void draw_bar(void *user, uint64_t offset) {
    trace_files *traces = user;
    if (clock() > CLOCKS_PER_SEC / 2) {
        int step = (int)((traces->done + offset - 1) * BAR_WIDTH / traces->total);
        traces->bar_length = fprintf(stderr, "\rreplay %d [%-*.*s]", step / BAR_WIDTH + 1,
                                     BAR_WIDTH, step % BAR_WIDTH, "##############################");
    }
}

static void replay_file(sizing *work, size_t index) {
    trace_files *traces = work->user;
    const char *path = work->trace_names[index];
    FILE *file = open_input(traces->call, path);
    trace_reader reader;
    trace_open(&reader, file, traces->sizes[index]);
    replay(work, &reader);
    fclose(file);
    traces->done += traces->sizes[index];
    if (traces->bar_length > 0) { // Spaces erase the bar on a Windows console too.
        fprintf(stderr, "\r%*s\r", traces->bar_length, "");
        traces->bar_length = 0;
    }
    if (reader.fault) {
        fail_run(traces->call, reader.is_unreadable ? EXIT_IO_ERROR : EXIT_BAD_INPUT, path, "%s",
                 reader.fault);
    }
    if (reader.was_cut && traces->done <= traces->total) {
        print_problem(SEVERITY_WARNING, path,
                      "the trace is cut short, as by a crash or a missing poolc_unload; it is used "
                      "up to its last whole record");
    }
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
static void list_traces(invocation *call, sizing *work, trace_files *traces) {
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
        usage_error(call, "tune needs %s", pool_files ? "--trace TRACE" : "a pool file");
    }
    for (size_t i = 0; i < work->trace_count; i++) {
        require_file(call, work->trace_names[i], "a trace is read several times");
        traces->total += traces->sizes[i] = system_inspect(work->trace_names[i]).size;
    }
}

// "25", "12.5" or "25%", in hundredths of a percent.
static uint32_t read_headroom(invocation *call) {
    const char *text = option_value(call, "headroom") ? option_value(call, "headroom") : "25";
    char *end = NULL;
    double percent = strtod(text, &end);
    if (end == text || end != text + strspn(text, "0123456789.") || percent > 10000 ||
        (*end && strcmp(end, "%") != 0)) {
        usage_error(call, "--headroom takes a percentage from 0 to 10000, not %s",
                    quote_name(text));
    }
    return (uint32_t)(percent * 100 + 1e-6);
}

static void check_write_option(invocation *call, const char *write) {
    if (*write && strcmp(write, "all") != 0) {
        usage_error(call, "--write takes no value or 'all', not %s", quote_name(write));
    }
    for (size_t i = 0; i < call->operand_count; i++) {
        if (strcmp(call->operands[i], "all") == 0) {
            usage_error(call, "'all' is ambiguous; use --write=all, or ./all for a file");
        }
        require_file(call, call->operands[i], "--write edits the pool files");
    }
}

static void print_results(invocation *call, const sizing *results) {
    const char *write = option_value(call, "write");
    bool json = option_value(call, "json"), check = option_value(call, "check");
    buffer text = {0};
    if (!write) {
        (json ? emit_sizing_json : emit_sizing_table)(&text, results);
    }
    // The JSON has no place for the notes, and a check's stdout is seldom read.
    for (const char **note = list_notes(results); *note; note++) {
        if (write || json || check) {
            print_problem(SEVERITY_WARNING, NULL, "%s", *note);
        } else {
            add_paragraph(&text, *note);
        }
    }
    print_result(call, buffer_span(&text));
    if (write) {
        write_advice(call, results, *write);
    } else if (check && !check_losses(results)) {
        end_run(call, EXIT_BAD_INPUT);
    }
}

static void run(invocation *call) {
    const char *report = option_value(call, "report"), *write = option_value(call, "write");
    trace_files traces = {.call = call};
    sizing work = {.replay_trace = replay_file,
                   .progress = system_stderr_is_terminal() ? draw_bar : NULL,
                   .user = &traces,
                   .headroom = read_headroom(call),
                   .charts = report != NULL,
                   .ages = report || !(write || option_value(call, "json"))};
    list_traces(call, &work, &traces);
    if (write) {
        check_write_option(call, write);
    }
    work.given = load_pools(call, (compile_options){0});
    size_pools(&work);
    if (report) {
        span page =
            emit_report(&work, call->operands, call->operand_count, option_value(call, "profile"));
        write_outputs(call, &(output){report, page, "report", .signature = REPORT_SIGNATURE}, 1);
    }
    print_results(call, &work);
}

const command tune_command = {
    .name = "tune",
    .operands = "FILE...",
    .summary = "Replay recorded play against pool files, and suggest sizes.",
    .details = "Record with POOLC_LIFT_LIMITS, so that the traces show true demand.\n"
               "A FILE that starts as a trace does is a trace, so '--trace *.trace' works.\n",
    .options = {{"trace", "TRACE", .help = "a file that the game's trace writer wrote",
                 .repeats = true},
                PROFILE_OPTION,
                {"headroom", "PERCENT", .help = "added to each peak (default 25)"},
                {"write", "all", .help = "raise sizes in the files; with =all, lower them too",
                 .may_lack_value = true},
                {"check", .help = "exit with 1 unless the traces surely lose nothing",
                 .excludes = "write"},
                {"json", .help = "print JSON in place of the table", .excludes = "write"},
                {"report", "FILE.html", .help = "also write a page of charts"}},
    .run = run,
};
