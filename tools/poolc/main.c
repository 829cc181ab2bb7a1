#include "cli/command.h"
#include "cli/system.h"

int SYSTEM_MAIN(int argc, system_char **argv) {
    return run_command_line(argc, system_start(argc, argv));
}
