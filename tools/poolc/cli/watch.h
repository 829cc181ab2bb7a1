// `poolc compile --watch`.
#ifndef POOLC_CLI_WATCH_H
#define POOLC_CLI_WATCH_H

#include "cli/command.h"

/// Calls `run`, and again whenever an operand or the --prefabs list has changed. Only a mistake in
/// the command line ends that.
void watch_inputs(invocation *call, void (*run)(invocation *call));

#endif
