#include "unity/import.h"
#include "cli/files.h"

static exit_code run(invocation *call) {
    unity_keys keys = {.list = option_value(call, "list"),
                       .name = option_value(call, "name"),
                       .prefab = option_value(call, "prefab"),
                       .max = option_value(call, "max"),
                       .prewarm = option_value(call, "prewarm")};
    source file;
    exit_code code = read_source(call, call->operands[0], &file);
    if (code) {
        return code;
    }
    buffer out = {0};
    bool valid = import_unity(&file, keys, printer_sink(&call->errors), &out);
    code = out.data ? print_result(call, &out) : EXIT_DONE;
    return code || valid ? code : EXIT_BAD_INPUT;
}

const command import_command = {
    .name = "import",
    .operands = "UNITY_FILE",
    .fewest = 1,
    .most = 1,
    .summary = "Print the pool list of a Unity .asset or .prefab as a pool file.",
    .details = "With --prewarm and no --max, the pools are unlimited.\n",
    .options = {{.name = "list", .value = "KEY", .help = "the list of pools (default: poolList)"},
                {.name = "name", .value = "KEY", .help = "an entry's name (default: name)"},
                {.name = "prefab", .value = "KEY", .help = "an entry's prefab (default: prefab)"},
                {.name = "max", .value = "KEY", .help = "an entry's limit (default: maxCount)"},
                {.name = "prewarm", .value = "KEY", .help = "an entry's initial size"}},
    .run = run,
};
