// A command's inputs and outputs. An error ends the run. The path `-` is stdin or stdout.
#ifndef POOLC_CLI_FILES_H
#define POOLC_CLI_FILES_H

#include "cli/command.h"
#include "pools/compile.h"

/// Refuses `-`, a pipe or a device, which cannot be read twice. `reason` begins the message.
void require_file(invocation *call, const char *path, const char *reason);

/// The caller closes it. write_outputs will not overwrite it.
FILE *open_input(invocation *call, const char *path);

/// Appends to `out` until the file ends or `out` holds `most` bytes.
void read_up_to(invocation *call, const char *path, FILE *file, uint64_t most, buffer *out);

/// Each operand as UTF-8 text, with room for one more.
source *read_operands(invocation *call);

/// Compiles the operands, with the --profile and --prefabs that were given.
pool_set load_pools(invocation *call, compile_options options);

/// Calls `run`, and again whenever an operand or the --prefabs list has changed. Only a mistake in
/// the command line ends that. It is in watch.c.
void watch_inputs(invocation *call, void (*run)(invocation *call));

typedef struct {
    const char *path; ///< NULL: skip this one.
    span bytes;
    const char *kind;      ///< For messages: "blob", "header".
    const char *signature; ///< How every file of this kind starts. No other file is overwritten.
    bool keep_if_same;     ///< A file with this content keeps its date, so nothing is rebuilt.
} output;

/// Writes every file in full beside its path, and only then renames them into place, last first.
/// So a failure or a kill leaves each path as it was, or whole.
void write_outputs(invocation *call, const output *outputs, size_t count);

/// Gives each of the files the text in its buffer, unless that is empty, in the encoding that it
/// had. It is as safe as write_outputs.
void replace_sources(invocation *call, const source *files, buffer *texts, size_t count);

/// Writes a file that must not exist yet.
void write_new_file(invocation *call, const char *path, span bytes);

void print_result(invocation *call, span text);

/// Removes the files that a failure has left half written.
void remove_unfinished(invocation *call);

#endif
