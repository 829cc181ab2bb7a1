// Every call to the operating system. Paths are UTF-8, and a failure sets errno.
#ifndef POOLC_CLI_SYSTEM_H
#define POOLC_CLI_SYSTEM_H

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

#ifdef _WIN32
typedef wchar_t system_char;
#define SYSTEM_MAIN wmain
int wmain(int argc, system_char **argv);
#else
typedef char system_char;
#define SYSTEM_MAIN main
#endif

/// Returns the arguments as UTF-8. It makes the standard streams binary, and a file size limit a
/// plain error.
char **system_start(int argc, system_char **argv);

typedef enum { UTF_8, UTF_16LE, UTF_16BE } encoding;

/// Appends the text to `out` in another encoding. One of the two is UTF_8. False if it is broken.
bool system_convert(encoding from, encoding to, buffer text, buffer *out);

/// Like fopen with "rb" or "wb". "wbx" creates a file and fails if it exists.
FILE *system_open(const char *path, const char *mode);

typedef enum { PATH_MISSING, PATH_FILE, PATH_FOLDER, PATH_DEVICE } path_kind;

typedef struct {
    path_kind kind;
    uint64_t size;
    uint64_t volume, number; ///< Equal for two paths to one file. `number` is 0 if it is unknown.
    bool is_read_only;
    uint64_t written_at; ///< In units that depend on the system.
} path_info;

path_info system_inspect(const char *path);
path_info system_inspect_stream(FILE *stream);

/// Where `path` leads when links are followed. It is `path` itself if nothing is there.
const char *system_resolve(const char *path);

/// As far as the file system and the user's rights allow. Does nothing if `from` is missing.
void system_copy_permissions(const char *from, const char *to);

/// Renames in one step, replacing any file at `to`.
bool system_replace(const char *from, const char *to);

void system_remove(const char *path);

/// Where the last part of a path starts.
const char *system_file_name(const char *path);

void system_sleep(unsigned milliseconds);

/// While held, an interrupt waits instead of ending the process.
void system_hold_interrupts(bool hold);

/// True if stderr is a terminal that understands ANSI escapes.
bool system_stderr_is_terminal(void);

#endif
