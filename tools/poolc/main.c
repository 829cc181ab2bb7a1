#include "cli/command.h"
#include "cli/system.h"

int main(int argc, char **argv) {
    system_start(&argc, &argv);
    return run_command_line(argc, argv);
}
