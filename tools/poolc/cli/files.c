#include "cli/files.h"

#include "cli/system.h"
#include "format/bytes.h"

#include <errno.h>

enum { LARGEST_SOURCE = 64 << 20 };

struct input {
    const char *path;
    path_info info;
    struct input *next;
};

static bool is_standard(const char *path) {
    return strcmp(path, "-") == 0;
}

exit_code require_file(invocation *call, const char *path, const char *reason) {
    return is_standard(path) || system_inspect(path).kind == PATH_DEVICE
               ? usage_error(call, "%s, so %s must be a file", reason, quote_name(path))
               : EXIT_DONE;
}

static path_info inspect(const char *path, FILE *standard) {
    return is_standard(path) ? system_inspect_stream(standard) : system_inspect(path);
}

static exit_code io_error(invocation *call, const char *path, const char *verb, int reason) {
    print_problem(&call->errors, SEVERITY_ERROR, is_standard(path) ? NULL : path,
                  "cannot %s %s: %s", verb, is_standard(path) ? "the standard stream" : "the file",
                  reason == EISDIR ? "it is a folder (directory)" : strerror(reason));
    return EXIT_IO_ERROR;
}

// ---- Reading

FILE *open_input(invocation *call, const char *path) {
    struct input *opened = new_memory(sizeof *opened);
    *opened = (struct input){path, inspect(path, stdin), call->inputs};
    call->inputs = opened;
    bool is_folder = opened->info.kind == PATH_FOLDER;
    FILE *file = is_folder ? NULL : is_standard(path) ? stdin : system_open(path, "rb");
    if (!file) {
        io_error(call, path, "read", is_folder ? EISDIR : errno);
    }
    return file;
}

exit_code read_up_to(invocation *call, const char *path, FILE *file, uint64_t most, buffer *out) {
    buffer_text(out, "");
    while (out->size < most && !feof(file) && !ferror(file)) {
        char piece[16384];
        size_t wanted = most - out->size < sizeof piece ? (size_t)(most - out->size) : sizeof piece;
        buffer_add(out, piece, fread(piece, 1, wanted, file));
    }
    return ferror(file) ? io_error(call, path, "read", errno) : EXIT_DONE;
}

#define UTF16_LITTLE "\xFF\xFE"
#define UTF16_BIG "\xFE\xFF"

// Only this and `encode` know of encodings. Broken UTF-16 is left as it is, and is then refused as
// any other bytes that are not UTF-8 are.
static source decode(const char *path, const buffer *bytes) {
    span text = buffer_span(bytes);
    buffer decoded = {0};
    const char *mark = starts_with(text, UTF16_LITTLE) ? UTF16_LITTLE
                       : starts_with(text, UTF16_BIG)  ? UTF16_BIG
                                                       : NULL;
    if (mark && system_decode_utf16(bytes->data, bytes->size, &decoded)) {
        text = buffer_span(&decoded);
    }
    if (take_prefix(&text, BYTE_ORDER_MARK) && !mark) {
        mark = BYTE_ORDER_MARK;
    }
    return (source){path, text.at, span_size(text), mark};
}

// False if the system cannot.
static bool encode(const source *original, buffer *text, buffer *out) {
    buffer_text(out, original->mark ? original->mark : "");
    if (out->size == strlen(UTF16_BIG)) {
        return system_encode_utf16(text->data, text->size, strcmp(out->data, UTF16_BIG) == 0, out);
    }
    buffer_add(out, text->data, text->size);
    return true;
}

static exit_code read_source(invocation *call, const char *path, source *out) {
    FILE *file = open_input(call, path);
    if (!file) {
        return EXIT_IO_ERROR;
    }
    buffer bytes = {0};
    exit_code code = read_up_to(call, path, file, LARGEST_SOURCE + 1, &bytes);
    if (file != stdin) {
        fclose(file);
    }
    *out = decode(is_standard(path) ? "<stdin>" : path, &bytes);
    if (!code && bytes.size > LARGEST_SOURCE) {
        print_problem(&call->errors, SEVERITY_ERROR, out->path,
                      "the file is larger than the limit of %d MiB", LARGEST_SOURCE >> 20);
        code = EXIT_BAD_INPUT;
    }
    return code;
}

exit_code read_operands(invocation *call, source **files) {
    *files = new_memory((call->operand_count + 1) * sizeof **files);
    exit_code code = EXIT_DONE;
    for (size_t i = 0; i < call->operand_count; i++) {
        exit_code latest = read_source(call, call->operands[i], &(*files)[i]);
        code = code ? code : latest;
    }
    return code;
}

exit_code load_pools(invocation *call, compile_options options, pool_set *out) {
    size_t count = call->operand_count;
    source *files;
    exit_code code = read_operands(call, &files);
    const char *list = option_value(call, "prefabs");
    if (code || (list && (code = read_source(call, list, &files[count])))) {
        return code;
    }
    options.has_prefab_list = list != NULL;
    options.profile = option_value(call, "profile");
    diagnostics found = {.files = files};
    bool valid = compile_pools(&found, count, options, out);
    print_diagnostics(&call->errors, &found);
    return valid ? EXIT_DONE : EXIT_BAD_INPUT;
}

// ---- Writing

// `stream` is NULL if it could not be opened. It is closed unless it is a standard one.
static exit_code write_stream(invocation *call, const char *path, FILE *stream, const void *data,
                              size_t size) {
    bool written = stream && fwrite(data, 1, size, stream) == size && fflush(stream) == 0;
    exit_code code = written ? EXIT_DONE : io_error(call, path, "write", errno);
    if (stream && stream != stdout && stream != stderr && fclose(stream) != 0 && !code) {
        code = io_error(call, path, "write", errno);
    }
    return code;
}

exit_code print_result(invocation *call, const buffer *text) {
    return write_stream(call, "-", stdout, text->data, text->size);
}

exit_code write_new_file(invocation *call, const char *path, const void *data, size_t size) {
    system_hold_interrupts(!is_standard(path));
    FILE *stream = is_standard(path) ? stdout : system_open(path, "wbx");
    bool created = stream && stream != stdout;
    exit_code code = write_stream(call, path, stream, data, size);
    if (created && code) {
        system_remove(path);
    }
    system_hold_interrupts(false);
    return code;
}

// An output, and how it gets to its path.
typedef struct {
    output file;
    FILE *stream;          // The standard one that the path leads to, if any.
    bool direct;           // It is a stream, a device or a pipe, which a rename would replace.
    bool unchanged;        // It is left as it is.
    const char *target;    // The path, with links followed.
    const char *temporary; // NULL until that file exists.
} pending_output;

static bool same_file(path_info a, path_info b) {
    return a.number && a.kind == b.kind && a.volume == b.volume && a.number == b.number;
}

// A redirection makes /dev/stdout look like any other file.
static FILE *stream_behind(const char *path, path_info info) {
    if (strcmp(path, "/dev/null") == 0) {
        return NULL;
    }
    return same_file(info, system_inspect_stream(stdout))   ? stdout
           : same_file(info, system_inspect_stream(stderr)) ? stderr
                                                            : NULL;
}

// Version control or an editor may have changed the line ends, or added a byte order mark.
static bool has_signature(span text, const char *signature) {
    take_prefix(&text, BYTE_ORDER_MARK);
    for (span rest = span_of(signature); rest.at < rest.end;) {
        span wanted = take_line(&rest), line = take_line(&text);
        if (span_size(line) < span_size(wanted) ||
            memcmp(line.at, wanted.at, span_size(wanted)) != 0) {
            return false;
        }
    }
    return true;
}

// Of all the outputs, only a blob says which version wrote it.
static bool is_later_blob(span bytes) {
    return span_size(bytes) >= BLOB_AT_VERSION + 4 && starts_with(bytes, BLOB_MAGIC) &&
           read_u32((const unsigned char *)bytes.at + BLOB_AT_VERSION) > BLOB_VERSION;
}

// Looks at the file that an output would replace.
static exit_code check_old_file(invocation *call, pending_output *next) {
    const output *file = &next->file;
    FILE *stream = system_open(file->path, "rb");
    if (!stream) {
        return io_error(call, file->path, "read", errno);
    }
    buffer old = {0};
    size_t wanted = 2 * strlen(file->signature) + (file->keep_if_same ? file->size : 0) + 4;
    exit_code code = read_up_to(call, file->path, stream, wanted, &old);
    fclose(stream);
    if (!code && !has_signature(buffer_span(&old), file->signature)) {
        code = usage_error(call,
                           "%s is not a %s that poolc wrote, so it was not overwritten; choose "
                           "another path, or delete that file first",
                           quote_name(file->path), file->kind);
    } else if (!code && is_later_blob(buffer_span(&old))) {
        code = usage_error(call,
                           "%s was written by a later poolc, so it was not overwritten; upgrade "
                           "poolc, or delete that file first",
                           quote_name(file->path));
    }
    next->unchanged = !code && file->keep_if_same && old.size == file->size &&
                      memcmp(old.data, file->data, old.size) == 0;
    return code;
}

static exit_code refuse_shared_path(invocation *call, const pending_output *next) {
    return usage_error(call, "%s is given for two outputs", quote_name(next->file.path));
}

static exit_code check_path(invocation *call, pending_output *next, const pending_output *earlier) {
    const char *path = next->file.path;
    path_info info = inspect(path, stdout);
    next->stream = is_standard(path) ? stdout : stream_behind(path, info);
    next->direct = next->stream || info.kind == PATH_DEVICE;
    next->target = system_resolve(path);
    if (info.kind == PATH_FOLDER) {
        return io_error(call, path, "write", EISDIR);
    }
    for (const struct input *each = call->inputs; each; each = each->next) {
        if (info.kind == PATH_FILE && same_file(info, each->info)) {
            return usage_error(call, "the output %s would overwrite the input %s", quote_name(path),
                               quote_name(each->path));
        }
    }
    for (; earlier < next; earlier++) {
        if (next->stream && next->stream == earlier->stream) {
            return refuse_shared_path(call, next);
        }
    }
    return next->direct || info.size == 0 ? EXIT_DONE : check_old_file(call, next);
}

// The temporary file is named after its target. So if two outputs are one file, as `Out.h` and
// `out.h` are on Windows, the file system says so here. Exclusive creation keeps parallel runs
// apart.
static exit_code write_temporary(invocation *call, pending_output *next,
                                 const pending_output *earlier) {
    const char *target = next->target, *name = system_file_name(target);
    span short_name = span_of(name); // Leaves room for the rest within a file system's limit.
    while (span_size(short_name) > 100) {
        take_character(&short_name);
    }
    for (unsigned attempt = 0;; attempt++) {
        const char *path = formatted("%.*s.poolc-%lu-%u-%s.tmp", (int)(name - target), target,
                                     system_process_id(), attempt, short_name.at);
        FILE *stream = system_open(path, "wbx");
        if (stream) {
            next->temporary = path;
            system_copy_permissions(target, path);
        }
        if (stream || errno != EEXIST) {
            return write_stream(call, next->file.path, stream, next->file.data, next->file.size);
        }
        for (const pending_output *each = earlier; each < next; each++) {
            if (each->temporary &&
                same_file(system_inspect(each->temporary), system_inspect(path))) {
                return refuse_shared_path(call, next);
            }
        }
    }
}

// Renames nothing until every file has been written. The first output goes last, because a build
// tool takes its date for that of them all.
static exit_code replace_files(invocation *call, pending_output *files, pending_output *end) {
    exit_code code = EXIT_DONE;
    system_hold_interrupts(true);
    for (pending_output *each = files; each < end && !code; each++) {
        code = each->direct || each->unchanged ? EXIT_DONE : write_temporary(call, each, files);
    }
    while (end > files) {
        const pending_output *each = --end;
        if (each->temporary && !code && !system_replace(each->temporary, each->target)) {
            code = io_error(call, each->file.path, "write", errno);
        }
        if (each->temporary && code) {
            system_remove(each->temporary);
        }
    }
    system_hold_interrupts(false);
    return code;
}

exit_code write_outputs(invocation *call, const output *outputs, size_t count) {
    pending_output *files = new_memory(count * sizeof *files), *end = files;
    exit_code code = EXIT_DONE;
    for (size_t i = 0; i < count && !code; i++) {
        if (outputs[i].path) {
            end->file = outputs[i];
            code = check_path(call, end++, files);
        }
    }
    for (pending_output *each = files; each < end && !code; each++) {
        if (each->direct) {
            FILE *stream = each->stream ? each->stream : system_open(each->file.path, "wb");
            code = write_stream(call, each->file.path, stream, each->file.data, each->file.size);
        }
    }
    return code ? code : replace_files(call, files, end);
}

exit_code replace_sources(invocation *call, const source *files, buffer *texts, size_t count) {
    pending_output *changed = new_memory(count * sizeof *changed), *end = changed;
    exit_code code = EXIT_DONE;
    for (size_t i = 0; i < count; i++) {
        if (!texts[i].data) {
            continue;
        }
        const char *path = files[i].path;
        buffer bytes = {0};
        // A rename would replace it all the same, but version control may have locked it.
        if (system_inspect(path).is_read_only) {
            print_problem(&call->errors, SEVERITY_ERROR, path,
                          "the file is read-only; make it writable, or check it out");
            code = EXIT_BAD_INPUT;
        } else if (!encode(&files[i], &texts[i], &bytes)) {
            code = io_error(call, path, "encode", errno);
        } else {
            *end++ =
                (pending_output){.file = {.path = path, .data = bytes.data, .size = bytes.size},
                                 .target = system_resolve(path)};
        }
    }
    return code ? code : replace_files(call, changed, end);
}
