// Putting a blob's definitions into effect. A load is a reload of an empty manager.
#ifndef POOLC_RELOAD_H
#define POOLC_RELOAD_H

#include "state.h"

/// Does all but prewarm. `error->code` must be POOLC_OK. A failure changes nothing.
bool poolc_apply_blob(poolc_manager *manager, const void *blob, size_t size, poolc_error *error);

#endif
