// Live retuning: `poolc compile --watch` runs beside the game, which reloads the blob that it
// writes. A game needs only poolc_reload_if_changed for that. The rest shows the compiler's
// messages.
#ifndef SHOOTER_WATCH_H
#define SHOOTER_WATCH_H

#include "managers.h"

#include <sys/types.h>

/// Set the first two fields and zero the rest.
typedef struct {
    const char *compiler, *path;
    char blob_path[4096];
    pid_t child;
    int messages; ///< What the compiler prints.
    int reloads;
    char problem[2048]; ///< Why the file's text is not in play, or "".
} Watch;

/// Compiles the file, and calls managers_open with it. If that fails, `problem` says why.
bool watch_open(Watch *watch, Managers *managers, poolc_options options);

/// Starts to watch the file, after watch_open.
bool watch_start(Watch *watch);

/// Call it in each frame. True if the pools were reloaded, or `problem` has news.
bool watch_poll(Watch *watch, Managers *managers);

void watch_close(Watch *watch);

#endif
