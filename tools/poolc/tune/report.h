#ifndef POOLC_TUNE_REPORT_H
#define POOLC_TUNE_REPORT_H

#include "tune/sizing.h"

/// One self-contained HTML page. The results must have been asked for with `charts` and `ages`.
void emit_report(buffer *out, const sizing *results);

#endif
