#ifndef POOLC_ERROR_H
#define POOLC_ERROR_H

#include "base/platform.h"

#if defined(__MINGW32__)
#define POOLC_PRINTF(text, first) __attribute__((format(__MINGW_PRINTF_FORMAT, text, first)))
#elif defined(POOLC_IMPL_GNU)
#define POOLC_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define POOLC_PRINTF(text, first)
#endif

/// Fills `error` and returns false, for `return poolc_fail(...)`.
POOLC_PRINTF(3, 4)
POOLC_PRIVATE bool poolc_fail(poolc_error *error, poolc_result code, const char *format, ...);

/// Writes a line to the log that `options` names.
POOLC_PRINTF(2, 3)
POOLC_PRIVATE void poolc_log(const poolc_options *options, const char *format, ...);

/// Hands the outcome of a public call to its caller: in `out`, or else in the log if it failed.
POOLC_PRIVATE poolc_result poolc_report(const poolc_options *options, const poolc_error *outcome,
                                        poolc_error *out);

#endif
