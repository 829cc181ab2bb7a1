#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Messages quote paths and names from the game, which must not reach a terminal as commands, and
// which may have been cut within a character to fit.
POOLC_PRINTF(3, 0)
static void format_line(char *line, size_t size, const char *format, va_list args) {
    (void)vsnprintf(line, size, format, args);
    for (unsigned char *at = (unsigned char *)line; *at;) {
        size_t wanted = *at < 0x80 ? 1 : *at < 0xE0 ? 2 : *at < 0xF0 ? 3 : 4;
        size_t length = 1;
        while (length < wanted && (at[length] & 0xC0) == 0x80) {
            length++;
        }
        if (length < wanted || *at < 0x20 || (*at >= 0x7F && *at < 0xC2) ||
            (*at == 0xC2 && at[1] < 0xA0)) {
            memset(at, '?', length);
        }
        at += length;
    }
}

bool poolc_fail(poolc_error *error, poolc_result code, const char *format, ...) {
    va_list args;
    va_start(args, format);
    error->code = code;
    format_line(error->message, sizeof error->message, format, args);
    va_end(args);
    return false;
}

void poolc_log(const poolc_options *options, const char *format, ...) {
    char line[640];
    va_list args;
    va_start(args, format);
    format_line(line, sizeof line, format, args);
    va_end(args);
    if (options && options->log.write) {
        options->log.write(options->log.user, line);
    } else {
        (void)fprintf(stderr, "poolc: %s\n", line);
    }
}

poolc_result poolc_report(const poolc_options *options, const poolc_error *outcome,
                          poolc_error *out) {
    if (out) {
        *out = *outcome;
    } else if (outcome->code != POOLC_OK) {
        poolc_log(options, "%s", outcome->message);
    }
    return outcome->code;
}

const char *poolc_result_name(poolc_result result) {
#define NAME(code) [code] = #code
    static const char *const names[] = {
        NAME(POOLC_OK),          NAME(POOLC_FULL),         NAME(POOLC_STALE),
        NAME(POOLC_NOT_FOUND),   NAME(POOLC_DISABLED),     NAME(POOLC_CREATE_FAILED),
        NAME(POOLC_BUSY),        NAME(POOLC_NO_MEMORY),    NAME(POOLC_BAD_BLOB),
        NAME(POOLC_BAD_VERSION), NAME(POOLC_BAD_PREFAB),   NAME(POOLC_BAD_ARGUMENT),
        NAME(POOLC_IO_ERROR),    NAME(POOLC_BAD_SNAPSHOT), NAME(POOLC_UNCHANGED),
    };
#undef NAME
    return (size_t)result < sizeof names / sizeof *names ? names[result] : "unknown result";
}
