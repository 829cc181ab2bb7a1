#ifndef POOLC_TUNE_REPORT_H
#define POOLC_TUNE_REPORT_H

#include "tune/sizing.h"

// How the page has started in every release, by which a later run knows that it may replace it.
#define REPORT_SIGNATURE                                                                           \
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"                          \
    "<meta name=\"viewport\" content=\"width=device-width\">\n<title>Pool sizes</title>"

typedef struct {
    const char **pool_files;
    size_t pool_file_count;
    const char *profile; ///< May be NULL.
} report_inputs;

/// One self-contained HTML page. The results must have been asked for with `charts` and `ages`.
void emit_report(buffer *out, const sizing *results, report_inputs inputs);

#endif
