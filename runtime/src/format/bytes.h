// Little-endian integers at any alignment, for the file formats.
#ifndef POOLC_BYTES_H
#define POOLC_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint32_t read_u16(const unsigned char *at) {
    return (uint32_t)at[0] | (uint32_t)at[1] << 8;
}

static inline uint32_t read_u32(const unsigned char *at) {
    return read_u16(at) | read_u16(at + 2) << 16;
}

static inline uint64_t read_u64(const unsigned char *at) {
    return read_u32(at) | (uint64_t)read_u32(at + 4) << 32;
}

// Compilers work this out, and drop the other branch below.
static inline bool is_little_endian(void) {
    const uint32_t one = 1;
    return *(const unsigned char *)&one == 1;
}

/// `size` is at most 8.
static inline void write_le(unsigned char *at, uint64_t value, size_t size) {
    if (is_little_endian()) {
        memcpy(at, &value, size);
        return;
    }
    for (size_t i = 0; i < size; i++) {
        at[i] = (unsigned char)(value >> 8 * i);
    }
}

static inline void write_u32(unsigned char *at, uint32_t value) {
    write_le(at, value, sizeof value);
}

static inline void write_u64(unsigned char *at, uint64_t value) {
    write_le(at, value, sizeof value);
}

#endif
