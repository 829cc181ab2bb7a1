// `poolc tune --check`.
#ifndef POOLC_TUNE_CHECK_H
#define POOLC_TUNE_CHECK_H

#include "tune/sizing.h"

/// True only if it can tell that nothing would be lost. Otherwise it prints each reason.
bool check_losses(const printer *errors, const sizing *results);

#endif
