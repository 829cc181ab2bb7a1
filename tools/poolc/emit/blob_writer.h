// Pool definitions to blob bytes.
#ifndef POOLC_EMIT_BLOB_WRITER_H
#define POOLC_EMIT_BLOB_WRITER_H

#include <poolc/poolc.h>

/// A blob from malloc, or NULL if memory ran out. The definitions must be within the limits in
/// blob.h. Their `key` is not read: it is computed from the name.
unsigned char *blob_write(const poolc_definition *pools, size_t count, size_t *size);

#endif
