// The command's memory. All of it lasts until the end of the run, so nothing has to be freed,
// except by a loop that would pile it up. There is nothing to save, so running out ends the
// program.
#ifndef POOLC_BASE_MEMORY_H
#define POOLC_BASE_MEMORY_H

#include "base/error.h" // The runtime's, for POOLC_PRINTF.

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

_Noreturn void out_of_memory(void);

/// Passes on the result of an allocation, unless it is NULL.
static inline void *allocated(void *block) {
    if (!block) {
        out_of_memory();
    }
    return block;
}

/// Zeroed, and aligned to 8 bytes.
void *new_memory(size_t size);

/// A copy of any bytes, with a NUL after it.
void *copy_of(const void *bytes, size_t size);

/// Like realloc and free, for a block that may grow, or go before the run ends.
void *resize_memory(void *block, size_t size);
void free_memory(void *block);

/// The second call frees all that has been allocated since the first.
void *mark_memory(void);
void free_since(void *mark);

/// Zero is empty. After any addition, even of nothing, `data` ends in a NUL that `size` leaves out.
typedef struct {
    char *data;
    size_t size, capacity;
} buffer;

/// Room for `size` more bytes, which the caller may fill and add to `out->size`.
char *buffer_reserve(buffer *out, size_t size);
void buffer_add(buffer *out, const char *bytes, size_t size);
void buffer_text(buffer *out, const char *text);
void buffer_repeat(buffer *out, char byte, size_t times);
POOLC_PRINTF(2, 3) buffer *buffer_format(buffer *out, const char *format, ...);

/// Frees the buffer, and gives a copy of its text that takes no more room than it needs.
const char *buffer_finish(buffer *text);

/// Like printf, but it gives the text.
#define formatted(...) buffer_finish(buffer_format(&(buffer){0}, __VA_ARGS__))

#endif
