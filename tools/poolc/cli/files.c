#include "cli/files.h"

#include "cli/system.h"
#include "format/bytes.h"

#include <errno.h>

enum { LARGEST_SOURCE = 64 << 20 };

typedef struct known_path {
    const char *path;
    path_info info;
    struct known_path *next;
} known_path;

static bool is_standard(const char *path) {
    return strcmp(path, "-") == 0;
}

void require_file(invocation *call, const char *path, const char *reason) {
    if (is_standard(path) || system_inspect(path).kind == PATH_DEVICE) {
        usage_error(call, "%s, so %s must be a file", reason, quote_name(path));
    }
}

static path_info inspect(const char *path, FILE *standard) {
    return is_standard(path) ? system_inspect_stream(standard) : system_inspect(path);
}

static void add_path(known_path **list, const char *path) {
    *list = copy_of(&(known_path){path, inspect(path, stdin), *list}, sizeof **list);
}

static _Noreturn void io_error(invocation *call, const char *path, const char *verb, int reason) {
    fail_run(call, EXIT_IO_ERROR, is_standard(path) ? NULL : path, "cannot %s %s: %s", verb,
             is_standard(path) ? "the standard stream" : "the file",
             reason == EISDIR ? "it is a folder (directory)" : strerror(reason));
}

// ---- Reading

FILE *open_input(invocation *call, const char *path) {
    add_path(&call->inputs, path);
    bool is_folder = call->inputs->info.kind == PATH_FOLDER;
    FILE *file = is_folder ? NULL : is_standard(path) ? stdin : system_open(path, "rb");
    if (!file) {
        io_error(call, path, "read", is_folder ? EISDIR : errno);
    }
    return file;
}

void read_up_to(invocation *call, const char *path, FILE *file, uint64_t most, buffer *out) {
    buffer_text(out, "");
    while (out->size < most && !feof(file) && !ferror(file)) {
        char piece[16384];
        size_t wanted = most - out->size < sizeof piece ? (size_t)(most - out->size) : sizeof piece;
        buffer_add(out, piece, fread(piece, 1, wanted, file));
    }
    if (ferror(file)) {
        int reason = errno;
        fclose(file);
        io_error(call, path, "read", reason);
    }
}

static const char *const marks[] = {
    [UTF_8] = BYTE_ORDER_MARK, [UTF_16LE] = "\xFF\xFE", [UTF_16BE] = "\xFE\xFF"};

static encoding encoding_of(span text) {
    return starts_with(text, marks[UTF_16LE])   ? UTF_16LE
           : starts_with(text, marks[UTF_16BE]) ? UTF_16BE
                                                : UTF_8;
}

// Only this and `encode` know of encodings. Broken UTF-16 is left as it is, and is then refused as
// any other bytes that are not UTF-8 are.
static source decode(const char *path, buffer bytes) {
    span text = buffer_span(&bytes);
    buffer decoded = {0};
    encoding from = encoding_of(text);
    if (from != UTF_8 && system_convert(from, UTF_8, bytes, &decoded)) {
        text = buffer_span(&decoded);
    }
    const char *mark = take_prefix(&text, BYTE_ORDER_MARK) ? marks[from] : "";
    return (source){path, text.at, span_size(text), mark};
}

// False if the system cannot.
static bool encode(const source *original, buffer text, buffer *out) {
    encoding to = encoding_of(span_of(original->mark));
    buffer_text(out, original->mark);
    buffer_add(out, text.data, to == UTF_8 ? text.size : 0);
    return to == UTF_8 || system_convert(UTF_8, to, text, out);
}

static source read_source(invocation *call, const char *path) {
    FILE *file = open_input(call, path);
    buffer bytes = {0};
    read_up_to(call, path, file, LARGEST_SOURCE + 1, &bytes);
    if (file != stdin) {
        fclose(file);
    }
    const char *name = is_standard(path) ? "<stdin>" : path;
    if (bytes.size > LARGEST_SOURCE) {
        fail_run(call, EXIT_BAD_INPUT, name, "the file is larger than the limit of %d MiB",
                 LARGEST_SOURCE >> 20);
    }
    return decode(name, bytes);
}

source *read_operands(invocation *call) {
    source *files = new_memory((call->operand_count + 1) * sizeof *files);
    for (size_t i = 0; i < call->operand_count; i++) {
        files[i] = read_source(call, call->operands[i]);
    }
    return files;
}

pool_set load_pools(invocation *call, compile_options options) {
    source *files = read_operands(call);
    options.has_prefab_list = option_value(call, "prefabs") != NULL;
    options.profile = option_value(call, "profile");
    if (options.has_prefab_list) {
        files[call->operand_count] = read_source(call, option_value(call, "prefabs"));
    }
    diagnostics found = {.files = files};
    pool_set set;
    bool valid = compile_pools(&found, call->operand_count, options, &set);
    print_diagnostics(&found);
    if (!valid) {
        end_run(call, EXIT_BAD_INPUT);
    }
    return set;
}

// ---- Writing

// `stream` is NULL if it could not be opened. It is closed unless it is a standard one.
static void write_stream(invocation *call, const char *path, FILE *stream, span bytes) {
    size_t size = span_size(bytes);
    bool written = stream && fwrite(bytes.at, 1, size, stream) == size && fflush(stream) == 0;
    if ((stream && stream != stdout && stream != stderr && fclose(stream) != 0) || !written) {
        io_error(call, path, "write", errno);
    }
}

void print_result(invocation *call, span text) {
    write_stream(call, "-", stdout, text);
}

// NULL if it exists, or cannot be made. An interrupt waits until it is finished or removed.
static FILE *create_unfinished(invocation *call, const char *path) {
    system_hold_interrupts(true);
    FILE *stream = system_open(path, "wbx");
    if (stream) {
        add_path(&call->unfinished, path);
    }
    return stream;
}

void remove_unfinished(invocation *call) {
    for (; call->unfinished; call->unfinished = call->unfinished->next) {
        system_remove(call->unfinished->path);
    }
    system_hold_interrupts(false);
}

void write_new_file(invocation *call, const char *path, span bytes) {
    write_stream(call, path, is_standard(path) ? stdout : create_unfinished(call, path), bytes);
    call->unfinished = NULL;
}

// An output, and how it gets to its path.
typedef struct {
    output file;
    FILE *stream;          // The standard one that the path leads to, if any.
    bool direct;           // It is a stream, a device or a pipe, which a rename would replace.
    bool unchanged;        // It is left as it is.
    const char *target;    // The path, with links followed.
    const char *temporary; // NULL unless it is to be renamed.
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

// Looks at the file that an output would replace. True if it can stay as it is.
static bool check_old_file(invocation *call, const output *file) {
    FILE *stream = system_open(file->path, "rb");
    if (!stream) {
        io_error(call, file->path, "read", errno);
    }
    buffer old = {0};
    size_t size = file->keep_if_same ? span_size(file->bytes) : 0;
    read_up_to(call, file->path, stream, 2 * strlen(file->signature) + size + 4, &old);
    fclose(stream);
    if (!has_signature(buffer_span(&old), file->signature)) {
        usage_error(call,
                    "%s is not a %s that poolc wrote, so it was not overwritten; choose "
                    "another path, or delete that file first",
                    quote_name(file->path), file->kind);
    }
    if (is_later_blob(buffer_span(&old))) {
        usage_error(call,
                    "%s was written by a later poolc, so it was not overwritten; upgrade "
                    "poolc, or delete that file first",
                    quote_name(file->path));
    }
    return old.size == size && memcmp(old.data, file->bytes.at, size) == 0;
}

static _Noreturn void refuse_shared_path(invocation *call, const pending_output *next) {
    usage_error(call, "%s is given for two outputs", quote_name(next->file.path));
}

// The listed path that leads to this file, or NULL.
static const char *find_file(const known_path *list, path_info info) {
    while (list && !same_file(info, list->info)) {
        list = list->next;
    }
    return list && info.kind == PATH_FILE ? list->path : NULL;
}

static void check_path(invocation *call, pending_output *next, const pending_output *earlier) {
    const char *path = next->file.path;
    path_info info = inspect(path, stdout);
    next->stream = is_standard(path) ? stdout : stream_behind(path, info);
    next->direct = next->stream || info.kind == PATH_DEVICE;
    if (info.kind == PATH_FOLDER) {
        io_error(call, path, "write", EISDIR);
    }
    if (find_file(call->inputs, info)) {
        usage_error(call, "the output %s would overwrite the input %s", quote_name(path),
                    quote_name(find_file(call->inputs, info)));
    }
    for (; earlier < next; earlier++) {
        if (next->stream && next->stream == earlier->stream) {
            refuse_shared_path(call, next);
        }
    }
    next->unchanged = !next->direct && info.size > 0 && check_old_file(call, &next->file);
}

// The temporary file is named after its target. So if two outputs are one file, as `Out.h` and
// `out.h` are on Windows, the file system says so here, as long as each looks at every number that
// the run has used. Exclusive creation keeps parallel runs apart.
static void write_temporary(invocation *call, pending_output *next, unsigned *highest) {
    const char *target = next->target = system_resolve(next->file.path);
    const char *name = system_file_name(target);
    span short_name = span_of(name); // Leaves room for the rest within a file system's limit.
    while (span_size(short_name) > 100) {
        take_character(&short_name);
    }
    FILE *stream = NULL;
    for (unsigned number = 0; !stream; number++) {
        next->temporary =
            formatted("%.*s.poolc-%u-%s.tmp", (int)(name - target), target, number, short_name.at);
        if (find_file(call->unfinished, system_inspect(next->temporary))) {
            refuse_shared_path(call, next);
        }
        if (number >= *highest) {
            *highest = number;
            stream = create_unfinished(call, next->temporary);
            if (!stream && errno != EEXIST) {
                io_error(call, next->file.path, "write", errno);
            }
        }
    }
    system_copy_permissions(target, next->temporary);
    write_stream(call, next->file.path, stream, next->file.bytes);
}

// Renames nothing until every file has been written. The first output goes last, because a build
// tool takes its date for that of them all.
static void replace_files(invocation *call, pending_output *files, pending_output *end) {
    unsigned highest = 0;
    for (pending_output *each = files; each < end; each++) {
        if (!each->direct && !each->unchanged) {
            write_temporary(call, each, &highest);
        }
    }
    while (end > files) {
        const pending_output *each = --end;
        if (each->temporary && !system_replace(each->temporary, each->target)) {
            io_error(call, each->file.path, "write", errno);
        }
        call->unfinished = each->temporary ? call->unfinished->next : call->unfinished;
    }
    system_hold_interrupts(false);
}

void write_outputs(invocation *call, const output *outputs, size_t count) {
    pending_output *files = new_memory(count * sizeof *files), *end = files;
    for (size_t i = 0; i < count; i++) {
        if (outputs[i].path) {
            end->file = outputs[i];
            check_path(call, end++, files);
        }
    }
    for (pending_output *each = files; each < end; each++) {
        if (each->direct) {
            FILE *stream = each->stream ? each->stream : system_open(each->file.path, "wb");
            write_stream(call, each->file.path, stream, each->file.bytes);
        }
    }
    replace_files(call, files, end);
}

void replace_sources(invocation *call, const source *files, buffer *texts, size_t count) {
    pending_output *changed = new_memory(count * sizeof *changed), *end = changed;
    for (size_t i = 0; i < count; i++) {
        if (!texts[i].data) {
            continue;
        }
        // A rename would replace it all the same, but version control may have locked it.
        if (system_inspect(files[i].path).is_read_only) {
            fail_run(
                call, EXIT_BAD_INPUT, files[i].path,
                "the file is read-only, so no file was changed; make it writable, or check it out");
        }
        buffer bytes = {0};
        if (!encode(&files[i], texts[i], &bytes)) {
            io_error(call, files[i].path, "encode", errno);
        }
        *end++ = (pending_output){.file = {.path = files[i].path, .bytes = buffer_span(&bytes)}};
    }
    replace_files(call, changed, end);
}
