// Pool definitions for people and for scripts. Their `groups` must end in a NULL.
#ifndef POOLC_EMIT_LISTING_H
#define POOLC_EMIT_LISTING_H

#include "base/memory.h"

#include <poolc/poolc.h>

void emit_pool_table(buffer *out, const poolc_definition *pools, size_t count);
void emit_pool_json(buffer *out, const poolc_definition *pools, size_t count);

#endif
