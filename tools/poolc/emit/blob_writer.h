// Pool definitions to blob bytes.
#ifndef POOLC_EMIT_BLOB_WRITER_H
#define POOLC_EMIT_BLOB_WRITER_H

#include "pools/compile.h"

/// The definitions must be within the limits in blob.h. Their `key` is not read: it is computed
/// from the name. A listed group that no pool is in is left out.
span blob_write(const pool_set *set);

#endif
