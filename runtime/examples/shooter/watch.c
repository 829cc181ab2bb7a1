#include "watch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

static bool fail(Watch *watch, const char *what, int number) {
    snprintf(watch->problem, sizeof watch->problem, "cannot %s: %s", what, strerror(number));
    return false;
}

static bool start_compiler(Watch *watch, bool watches) {
    char source[sizeof watch->blob_path];
    snprintf(source, sizeof source, "%s%s", watch->path[0] == '-' ? "./" : "", watch->path);
    char *argv[] = {"poolc", "compile", source, "-o", watch->blob_path, watches ? "--watch" : NULL,
                    NULL};
    int ends[2];
    if (pipe(ends) != 0) {
        return fail(watch, "create a pipe", errno);
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addclose(&actions, ends[0]);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    int error = posix_spawn(&watch->child, watch->compiler, &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error) {
        close(ends[0]);
        watch->child = 0;
        return fail(watch, "run poolc", error);
    }
    watch->messages = ends[0];
    fcntl(watch->messages, F_SETFL, watches ? O_NONBLOCK : 0);
    return true;
}

// True if it has succeeded.
static bool wait_for_compiler(Watch *watch) {
    int status = 1;
    while (waitpid(watch->child, &status, 0) < 0 && errno == EINTR) {
    }
    close(watch->messages);
    watch->child = 0;
    return status == 0;
}

// Puts what the compiler has printed since the last call in `problem`, if it has printed anything.
// Returns whether it has, and sets `has_compiled` if that included a success.
static bool read_messages(Watch *watch, bool *has_compiled) {
    static char text[1 << 16];
    size_t length = 0;
    for (ssize_t got; (got = read(watch->messages, text + length, sizeof text - 1 - length)) > 0;) {
        length += (size_t)got;
    }
    text[length] = '\0';
    const char *news = text;
    for (const char *line = text, *end; (end = strchr(line, '\n')); line = end + 1) {
        if (strncmp(line, "Compiled ", strlen("Compiled ")) == 0) {
            *has_compiled = true;
            news = end + 1;
        }
    }
    if (length > 0) {
        snprintf(watch->problem, sizeof watch->problem, "%.*s", (int)sizeof watch->problem - 1,
                 news);
    }
    return length > 0;
}

bool watch_open(Watch *watch, Managers *managers, poolc_options options) {
    const char *folder = getenv("TMPDIR");
    snprintf(watch->blob_path, sizeof watch->blob_path, "%s/shooter-XXXXXX",
             folder ? folder : P_tmpdir);
    int reserved = mkstemp(watch->blob_path);
    if (reserved < 0) {
        return fail(watch, "create a temporary file", errno);
    }
    close(reserved);
    if (!start_compiler(watch, false)) {
        return false;
    }
    read_messages(watch, &(bool){false});
    if (!wait_for_compiler(watch)) {
        return watch->problem[0] ? false : fail(watch, "compile", ECANCELED);
    }
    poolc_error error;
    bool opened = managers_open(managers, watch->blob_path, options, &error);
    snprintf(watch->problem, sizeof watch->problem, "%s", error.message);
    return opened;
}

bool watch_start(Watch *watch) {
    return start_compiler(watch, true);
}

bool watch_poll(Watch *watch, Managers *managers) {
    bool had_problem = watch->problem[0], has_compiled = false;
    bool has_news = read_messages(watch, &has_compiled);
    // A blob that was refused is reported only once, so ask again whether the problem still holds.
    poolc_error error;
    poolc_result result =
        (has_compiled && had_problem ? poolc_reload_file : poolc_reload_if_changed)(
            managers->pools, watch->blob_path, &error);
    if (result == POOLC_OK) {
        managers_find_pools(managers);
        watch->reloads++;
    } else if (result != POOLC_UNCHANGED) {
        snprintf(watch->problem, sizeof watch->problem, "%s", error.message);
    }
    return has_news || result != POOLC_UNCHANGED;
}

void watch_close(Watch *watch) {
    if (watch->child) {
        kill(watch->child, SIGTERM);
        wait_for_compiler(watch);
    }
    remove(watch->blob_path);
}
