// Live retuning: runs the poolc executable on a pool file whenever its text changes.
#ifndef SHOOTER_WATCH_H
#define SHOOTER_WATCH_H

#include "managers.h"

/// Set the first two fields and zero the rest. Without watch_open, the first poll reloads.
typedef struct {
    const char *compiler, *path;
    uint64_t fingerprint; ///< Of the text last compiled.
    int reloads;
    char problem[2048]; ///< Why that text is not in play, or "".
} Watch;

/// managers_open with the watched file. If that fails, `problem` says why.
bool watch_open(Watch *watch, Managers *managers, poolc_options options);

/// Call a few times a second. True if the file had changed: then either the pools were reloaded,
/// or they are as they were and `problem` says why.
bool watch_poll(Watch *watch, Managers *managers);

#endif
