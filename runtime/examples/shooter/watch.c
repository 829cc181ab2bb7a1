#include "watch.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

enum { PATH_SIZE = 4096 };

// Hashing the text, opened by name each time, notices what a time stamp or an open file would not:
// two saves in one tick of the clock, and editors that save by renaming.
static uint64_t fingerprint_of(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) {
        return 1;
    }
    uint64_t hash = 2;
    int byte;
    for (long left = 64L << 20; left > 0 && (byte = getc(file)) != EOF; left--) {
        hash = (hash ^ (unsigned)byte) * 0x100000001B3u;
    }
    fclose(file);
    return hash;
}

static bool fail(Watch *watch, const char *what, int number) {
    snprintf(watch->problem, sizeof watch->problem, "cannot %s: %s", what, strerror(number));
    return false;
}

static bool run_compiler(Watch *watch, char *blob_path, FILE *messages) {
    char source[PATH_SIZE];
    snprintf(source, sizeof source, "%s", watch->path);
    char *argv[] = {"poolc", "compile", "-o", blob_path, "--", source, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(messages), STDERR_FILENO);
    pid_t child;
    int error = posix_spawn(&child, watch->compiler, &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error) {
        return fail(watch, "run poolc", error);
    }
    int status;
    while (waitpid(child, &status, 0) < 0) {
        if (errno != EINTR) {
            return fail(watch, "wait for poolc", errno);
        }
    }
    if (status == 0) {
        return true;
    }
    rewind(messages);
    size_t length = fread(watch->problem, 1, sizeof watch->problem - 1, messages);
    watch->problem[length - (length && watch->problem[length - 1] == '\n')] = '\0';
    return length ? false : fail(watch, "compile", ECANCELED);
}

/// Compiles to a temporary blob, then opens the managers with it or, without options, reloads them.
static bool compile_and_load(Watch *watch, Managers *managers, const poolc_options *options) {
    watch->fingerprint = fingerprint_of(watch->path);
    watch->problem[0] = '\0';
    const char *folder = getenv("TMPDIR");
    char blob_path[PATH_SIZE];
    snprintf(blob_path, sizeof blob_path, "%s/shooter-XXXXXX", folder ? folder : P_tmpdir);
    int reserved = mkstemp(blob_path);
    if (reserved < 0) {
        return fail(watch, "create a temporary file", errno);
    }
    close(reserved);

    FILE *messages = tmpfile();
    bool done = messages ? run_compiler(watch, blob_path, messages)
                         : fail(watch, "create a temporary file", errno);
    if (done) {
        poolc_error error;
        done = options ? managers_open(managers, blob_path, *options, &error)
                       : managers_reload(managers, blob_path, &error);
        snprintf(watch->problem, sizeof watch->problem, "%s", done ? "" : error.message);
    }
    if (messages) {
        fclose(messages);
    }
    remove(blob_path);
    return done;
}

bool watch_open(Watch *watch, Managers *managers, poolc_options options) {
    return compile_and_load(watch, managers, &options);
}

bool watch_poll(Watch *watch, Managers *managers) {
    if (fingerprint_of(watch->path) == watch->fingerprint) {
        return false;
    }
    watch->reloads += compile_and_load(watch, managers, NULL);
    return true;
}
