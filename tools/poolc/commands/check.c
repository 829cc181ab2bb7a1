#include "cli/files.h"

static exit_code run(invocation *call) {
    compile_options options = {.every_profile = !option_value(call, "profile")};
    pool_set set;
    exit_code code = load_pools(call, options, &set);
    pool_set_free(&set);
    return code;
}

const command check_command = {
    .name = "check",
    .operands = "FILE...",
    .fewest = 1,
    .most = MOST_SOURCES,
    .summary = "Report the mistakes in pool files, and write nothing.",
    .details = "Without --profile, it checks the base pools and every profile.\n",
    .options = {PROFILE_OPTION, PREFABS_OPTION},
    .run = run,
};
