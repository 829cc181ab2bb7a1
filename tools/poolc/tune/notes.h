// The notes under the table: how far to trust it, and what else a designer should know.
#ifndef POOLC_TUNE_NOTES_H
#define POOLC_TUNE_NOTES_H

#include "tune/sizing.h"

/// Each call of `add` is one paragraph of plain text.
void list_notes(const sizing *results, void (*add)(void *user, const char *note), void *user);

#endif
