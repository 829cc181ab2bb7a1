// Writes pool files, through libyaml's emitter.
#ifndef POOLC_EMIT_POOL_FILE_H
#define POOLC_EMIT_POOL_FILE_H

#include "syntax/tree.h"

#include <poolc/poolc.h>

/// A file that compiles to these definitions. Their `groups` must end in a NULL.
void emit_pool_file(buffer *out, const poolc_definition *pools, size_t count);

/// A document with no aliases. Text of STYLE_PLAIN is written bare, as a number would be.
void emit_document(buffer *out, const node *root);

#endif
