// The game's allocator, and laying out several arrays in one block.
#ifndef POOLC_ALLOCATION_H
#define POOLC_ALLOCATION_H

#include "base/platform.h"

// Sizes are 64-bit even where size_t is not, so that no sum of them can wrap.

/// What the allocator is asked for when the runtime needs `size`.
static inline uint64_t allocation_size(uint64_t size) {
    return (size + 15) / 16 * 16;
}

/// If it fails, it fills `error`, unless that is NULL.
POOLC_PRIVATE void *poolc_allocate(const poolc_options *options, uint64_t size, poolc_error *error);
POOLC_PRIVATE void poolc_deallocate(const poolc_options *options, void *block, uint64_t size);

static inline bool can_deallocate(const poolc_options *options) {
    return !options->allocator.allocate || options->allocator.deallocate;
}

/// The capacity to give an array that has outgrown its present one. Growing by half each time
/// keeps the copying, and what an arena loses, in proportion to the final size.
static inline uint32_t grown_capacity(uint32_t present, uint64_t needed) {
    uint64_t grown = (uint64_t)present + present / 2;
    grown = grown > needed ? grown : needed;
    return grown < UINT32_MAX ? (uint32_t)grown : UINT32_MAX;
}

// Run the same code twice: with `base` NULL to measure, then with the block to fill it.
typedef struct {
    unsigned char *base;
    uint64_t used;
} region;

/// The next `size` bytes, or NULL when measuring. A region's own alignment is 8.
static inline void *carve(region *from, uint64_t size, size_t align) {
    unsigned char *start = from->base ? from->base + from->used : NULL;
    from->used += (size + (align > 8 ? align - 8 : 0) + 7) / 8 * 8;
    return start ? start + (0 - (uintptr_t)start) % align : NULL;
}

#endif
