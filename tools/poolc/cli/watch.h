// `poolc compile --watch`.
#ifndef POOLC_CLI_WATCH_H
#define POOLC_CLI_WATCH_H

#include "cli/command.h"

/// Calls `run`, and again whenever an operand or the --prefabs list has changed. It returns only
/// for a mistake in the command line.
exit_code watch_inputs(invocation *call, exit_code (*run)(invocation *call));

#endif
