// A command's inputs and outputs. Each call prints its own errors. The path `-` is stdin or stdout.
#ifndef POOLC_CLI_FILES_H
#define POOLC_CLI_FILES_H

#include "cli/command.h"
#include "pools/compile.h"

/// Refuses `-`, a pipe or a device, which cannot be read twice. `reason` begins the message.
exit_code require_file(invocation *call, const char *path, const char *reason);

/// NULL on failure, which is an EXIT_IO_ERROR. The caller closes it. write_outputs will not
/// overwrite it.
FILE *open_input(invocation *call, const char *path);

/// Appends to `out` until the file ends or `out` holds `most` bytes.
exit_code read_up_to(invocation *call, const char *path, FILE *file, uint64_t most, buffer *out);

/// Each operand as UTF-8 text, with room for one more.
exit_code read_operands(invocation *call, source **files);

/// Compiles the operands, with the --profile and --prefabs that were given.
exit_code load_pools(invocation *call, compile_options options, pool_set *out);

typedef struct {
    const char *path; ///< NULL: skip this one.
    const void *data;
    size_t size;
    const char *kind;      ///< For messages: "blob", "header".
    const char *signature; ///< How every file of this kind starts. No other file is overwritten.
    bool keep_if_same;     ///< A file with this content keeps its date, so nothing is rebuilt.
} output;

/// Writes every file in full beside its path, and only then renames them into place, last first.
/// So a failure or a kill leaves each path as it was, or whole.
exit_code write_outputs(invocation *call, const output *outputs, size_t count);

/// Gives each of the files the text in its buffer, unless that is empty, in the encoding that it
/// had. It is as safe as write_outputs.
exit_code replace_sources(invocation *call, const source *files, buffer *texts, size_t count);

/// Writes a file that must not exist yet.
exit_code write_new_file(invocation *call, const char *path, const void *data, size_t size);

/// Writes `text` to stdout.
exit_code print_result(invocation *call, const buffer *text);

#endif
