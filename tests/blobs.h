// A blob from malloc, for tests that keep or free it themselves.
#ifndef POOLC_TESTS_BLOBS_H
#define POOLC_TESTS_BLOBS_H

#include "emit/blob_writer.h"

#include <stdlib.h>

static inline unsigned char *make_blob(pool_set set, size_t *size) {
    void *mark = mark_memory();
    span made = blob_write(&set);
    *size = span_size(made);
    unsigned char *copy = memcpy(allocated(malloc(*size)), made.at, *size);
    free_since(mark);
    return copy;
}

#endif
