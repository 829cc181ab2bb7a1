#ifndef POOLC_TEST_SCRIPT_H
#define POOLC_TEST_SCRIPT_H

#include <stddef.h>
#include <stdint.h>

/// Reads any bytes as a series of calls, hooks that re-enter, reloads and failures, and plays them
/// on a real manager beside the model. Returns how many calls it made.
size_t play_script(const uint8_t *bytes, size_t size);

#endif
