// `poolc tune --write`.
#ifndef POOLC_TUNE_WRITE_H
#define POOLC_TUNE_WRITE_H

#include "cli/command.h"
#include "tune/sizing.h"

/// Applies the advice to the operands, and prints each change. It only raises limits, unless `all`.
exit_code write_advice(invocation *call, const sizing *results, bool all);

#endif
