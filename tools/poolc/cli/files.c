#include "cli/files.h"

#include "cli/system.h"

#include <errno.h>
#include <stdlib.h>

struct input {
    const char *path;
    path_info info;
    buffer text;
    struct input *next;
};

static bool is_standard(const char *path) {
    return strcmp(path, "-") == 0;
}

static exit_code io_error(invocation *call, const char *path, const char *verb, int reason) {
    print_message(&call->errors, SEVERITY_ERROR, is_standard(path) ? NULL : path,
                  "cannot %s %s: %s", verb, is_standard(path) ? "the standard stream" : "the file",
                  reason == EISDIR ? "it is a folder (directory)" : strerror(reason));
    return EXIT_IO_ERROR;
}

FILE *open_input(invocation *call, const char *path) {
    struct input *opened = arena_allocate(&call->memory, sizeof *opened);
    *opened = (struct input){.path = path, .next = call->inputs};
    call->inputs = opened;
    if (is_standard(path)) {
        opened->info = system_inspect_stream(stdin);
        return stdin;
    }
    opened->info = system_inspect(path);
    FILE *file = opened->info.kind == PATH_FOLDER ? NULL : system_open(path, "rb");
    if (!file) {
        io_error(call, path, "read", opened->info.kind == PATH_FOLDER ? EISDIR : errno);
    }
    return file;
}

void close_inputs(invocation *call) {
    for (struct input *each = call->inputs; each; each = each->next) {
        buffer_free(&each->text);
    }
}

exit_code read_up_to(invocation *call, const char *path, FILE *file, uint64_t most, buffer *out) {
    while (out->size < most && !feof(file)) {
        size_t room = out->capacity > out->size + 1 ? out->capacity - out->size - 1 : 4096;
        size_t wanted = most - out->size < room ? (size_t)(most - out->size) : room;
        out->size += fread(buffer_reserve(out, wanted), 1, wanted, file);
        if (ferror(file)) {
            return io_error(call, path, "read", errno);
        }
    }
    buffer_text(out, "");
    return EXIT_DONE;
}

exit_code read_source(invocation *call, const char *path, source *out) {
    FILE *file = open_input(call, path);
    if (!file) {
        return EXIT_IO_ERROR;
    }
    buffer *text = &call->inputs->text;
    uint64_t size = call->inputs->info.size;
    buffer_reserve(text, size < LARGEST_SOURCE ? (size_t)size : LARGEST_SOURCE);
    exit_code code = read_up_to(call, path, file, LARGEST_SOURCE + 1, text);
    if (file != stdin) {
        fclose(file);
    }
    *out = (source){is_standard(path) ? "<stdin>" : path, text->data, text->size};
    return code;
}

exit_code load_pools(invocation *call, compile_options options, pool_set *out) {
    *out = (pool_set){0};
    source *files = arena_allocate(&call->memory, call->operand_count * sizeof *files), prefabs;
    bool read = true;
    for (size_t i = 0; i < call->operand_count; i++) {
        read &= read_source(call, call->operands[i], &files[i]) == EXIT_DONE;
    }
    const char *list = option_value(call, "prefabs");
    if (list) {
        read &= read_source(call, list, &prefabs) == EXIT_DONE;
        options.prefabs = &prefabs;
    }
    if (!read) {
        return EXIT_IO_ERROR;
    }
    options.profile = option_value(call, "profile");
    bool valid =
        compile_pools(files, call->operand_count, options, printer_sink(&call->errors), out);
    return valid ? EXIT_DONE : EXIT_BAD_INPUT;
}

// Closes any file but a standard stream.
static exit_code write_stream(invocation *call, output file, FILE *stream) {
    bool written = stream && fwrite(file.data, 1, file.size, stream) == file.size;
    int reason = errno;
    if (stream && (stream == stdout || stream == stderr ? fflush(stream) : fclose(stream)) != 0 &&
        written) {
        written = false;
        reason = errno;
    }
    return written ? EXIT_DONE : io_error(call, file.path, "write", reason);
}

exit_code print_result(invocation *call, buffer *text) {
    exit_code code = write_stream(call, (output){"-", text->data, text->size}, stdout);
    buffer_free(text);
    return code;
}

exit_code write_new_file(invocation *call, output file) {
    if (is_standard(file.path)) {
        return write_stream(call, file, stdout);
    }
    system_hold_interrupts(true);
    FILE *stream = system_open(file.path, "wbx");
    bool created = stream != NULL;
    exit_code code = write_stream(call, file, stream);
    if (created && code != EXIT_DONE) {
        system_remove(file.path);
    }
    system_hold_interrupts(false);
    return code;
}

// An output on its way. A stream, a device or a pipe is written in place: renaming would replace
// it.
typedef struct {
    output file;
    path_info info, folder;
    FILE *stream; // The standard one that the path leads to, if any.
    buffer target, temporary;
    bool pending; // The temporary file exists.
} staged;

static bool same_file(path_info a, path_info b) {
    return a.kind == b.kind && a.volume == b.volume && a.number == b.number;
}

static bool in_place(const staged *next) {
    return next->stream || next->info.kind == PATH_DEVICE;
}

// A redirection makes /dev/stdout look like any other file. Windows gives its devices no number.
static FILE *stream_behind(const char *path, path_info info) {
    if (!info.number || strcmp(path, "/dev/null") == 0) {
        return NULL;
    }
    return same_file(info, system_inspect_stream(stdout))   ? stdout
           : same_file(info, system_inspect_stream(stderr)) ? stderr
                                                            : NULL;
}

static bool same_target(const staged *a, const staged *b) {
    if (in_place(a) || in_place(b)) {
        return a->stream && a->stream == b->stream;
    }
    return a->folder.kind == PATH_FOLDER && same_file(a->folder, b->folder) &&
           strcmp(system_file_name(a->target.data), system_file_name(b->target.data)) == 0;
}

static exit_code plan(invocation *call, staged *next, const staged *earlier) {
    const char *path = next->file.path;
    next->info = is_standard(path) ? system_inspect_stream(stdout) : system_inspect(path);
    next->stream = is_standard(path) ? stdout : stream_behind(path, next->info);
    if (next->info.kind == PATH_FOLDER) {
        return io_error(call, path, "write", EISDIR);
    }
    for (const struct input *each = call->inputs; each; each = each->next) {
        if (next->info.kind == PATH_FILE && same_file(next->info, each->info)) {
            return usage_error(call, "the output %s would overwrite the input %s",
                               quote_name(path).text, quote_name(each->path).text);
        }
    }
    char *resolved = system_resolve(path);
    buffer_text(&next->target, resolved ? resolved : path);
    free(resolved);
    const char *name = system_file_name(next->target.data);
    buffer_add(&next->temporary, next->target.data, (size_t)(name - next->target.data));
    next->folder = system_inspect(next->temporary.size ? next->temporary.data : ".");
    for (; earlier < next; earlier++) {
        if (same_target(earlier, next)) {
            return usage_error(call, "%s is given for two outputs", quote_name(path).text);
        }
    }
    return EXIT_DONE;
}

// `temporary` holds the folder so far. Exclusive creation keeps parallel runs apart.
static exit_code write_temporary(invocation *call, staged *next) {
    size_t folder = next->temporary.size;
    FILE *stream = NULL;
    for (unsigned attempt = 0; !stream && (attempt == 0 || errno == EEXIST); attempt++) {
        next->temporary.size = folder;
        buffer_format(&next->temporary, ".poolc-%lu-%u.tmp", system_process_id(), attempt);
        stream = system_open(next->temporary.data, "wbx");
    }
    next->pending = stream != NULL;
    return write_stream(call, next->file, stream);
}

// Renames nothing until every file has been written.
static exit_code commit(invocation *call, staged *files, const staged *end) {
    exit_code code = EXIT_DONE;
    for (staged *each = files; each < end && !code; each++) {
        code = in_place(each) ? EXIT_DONE : write_temporary(call, each);
    }
    for (staged *each = files; each < end; each++) {
        if (each->pending && !code && !system_replace(each->temporary.data, each->target.data)) {
            code = io_error(call, each->file.path, "write", errno);
        }
        if (each->pending && code) {
            system_remove(each->temporary.data);
        }
    }
    return code;
}

exit_code write_outputs(invocation *call, const output *outputs, size_t count) {
    staged *files = arena_allocate(&call->memory, count * sizeof *files), *end = files;
    exit_code code = EXIT_DONE;
    for (size_t i = 0; i < count && !code; i++) {
        if (outputs[i].path) {
            *end = (staged){.file = outputs[i]};
            code = plan(call, end++, files);
        }
    }
    for (staged *each = files; each < end && !code; each++) {
        if (in_place(each)) {
            code = write_stream(call, each->file,
                                each->stream ? each->stream : system_open(each->file.path, "wb"));
        }
    }
    system_hold_interrupts(true);
    code = code ? code : commit(call, files, end);
    system_hold_interrupts(false);
    for (staged *each = files; each < end; each++) {
        buffer_free(&each->target);
        buffer_free(&each->temporary);
    }
    return code;
}
