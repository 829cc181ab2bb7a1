// The C header of pool keys, and a blob as a C array. Both are ASCII, and compile as C and C++.
#ifndef POOLC_EMIT_C_SOURCE_H
#define POOLC_EMIT_C_SOURCE_H

#include "base/text.h"

#include <poolc/poolc.h>

/// Depends only on the set of names and on `stem`. If that is not NULL, the header also declares
/// what emit_embedded defines.
void emit_header(buffer *out, const poolc_definition *pools, size_t count, const span *stem);

/// Defines STEM_blob and STEM_blob_size.
void emit_embedded(buffer *out, const unsigned char *blob, size_t size, span stem);

#endif
