// The command line. Each subcommand is defined in commands/, and has a row in command.c.
#ifndef POOLC_CLI_COMMAND_H
#define POOLC_CLI_COMMAND_H

#include "base/diagnostics.h"

#include <setjmp.h>

typedef enum { EXIT_DONE, EXIT_BAD_INPUT, EXIT_BAD_USAGE, EXIT_IO_ERROR } exit_code;

enum { MOST_OPTIONS = 12 }; // With the common ones, and an empty one at the end.

typedef struct {
    const char *name;
    const char *value; ///< What help calls its value. NULL for a flag.
    const char *help;
    const char *excludes; ///< The name of an option that cannot be given with it, or NULL.
    char letter;
    bool required, repeats, common;
    bool may_lack_value; ///< Its value, if it has one, follows an `=`.
} option_spec;

#define PROFILE_OPTION                                                                             \
    { .name = "profile", .value = "NAME", .help = "apply this profile's changes" }

typedef struct invocation invocation;

typedef struct {
    const char *name;
    const char *operands; ///< As help shows them: "FILE", "[FILE]", "FILE..." or "".
    const char *summary;
    const char *details; ///< Optional: more lines for its own help.
    option_spec options[MOST_OPTIONS];
    void (*run)(invocation *call);
} command;

struct invocation {
    char **words;
    command command; ///< A copy, with the common options added. At first it has no name.
    const char **operands;
    size_t operand_count;
    struct given_option *options;
    size_t option_count;
    struct known_path *inputs, *unfinished; ///< For files.c.
    exit_code code;
    jmp_buf end;
};

extern const command compile_command, check_command, inspect_command, init_command, schema_command,
    import_command, tune_command;

/// The value of an option's `nth` use, counting from 0, or NULL. A flag's value is "".
const char *option_nth(const invocation *call, const char *name, size_t nth);

static inline const char *option_value(const invocation *call, const char *name) {
    return option_nth(call, name, 0);
}

/// Calls `run`, which ends by returning or by end_run. Then it frees the memory that `run` took.
exit_code run_to_end(invocation *call, void (*run)(invocation *call));
_Noreturn void end_run(invocation *call, exit_code code);

/// These print a message and end the run. The second also says where to find help.
#define fail_run(call, code, path, ...)                                                            \
    (print_problem(SEVERITY_ERROR, path, __VA_ARGS__), end_run(call, code))
#define usage_error(call, ...) refuse_usage(call, formatted(__VA_ARGS__))
_Noreturn void refuse_usage(invocation *call, const char *why);

int run_command_line(int argc, char **argv);

#endif
