#include "base/allocation.h"

#include "base/error.h"

#include <stdlib.h>

void *poolc_allocate(const poolc_options *options, uint64_t size, poolc_error *error) {
    size = allocation_size(size);
    void *block = size > PTRDIFF_MAX ? NULL
                  : options->allocator.allocate
                      ? options->allocator.allocate(options->allocator.user, (size_t)size)
                      : malloc((size_t)size);
    if (!block && error) {
        poolc_fail(error, POOLC_NO_MEMORY,
                   "out of memory: a block of %.0f bytes was refused; lower the largest "
                   "maxCount, or give the allocator what poolc_load_size asks for",
                   (double)size);
    }
    return block;
}

void poolc_deallocate(const poolc_options *options, void *block, uint64_t size) {
    if (!options->allocator.allocate) {
        free(block);
    } else if (block && options->allocator.deallocate) {
        options->allocator.deallocate(options->allocator.user, block,
                                      (size_t)allocation_size(size));
    }
}
