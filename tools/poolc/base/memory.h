// Arenas and growing buffers. The compiler has nothing to save, so running out of memory ends it.
#ifndef POOLC_BASE_MEMORY_H
#define POOLC_BASE_MEMORY_H

#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#if defined(__MINGW32__)
#define PRINTF_LIKE(at, first) __attribute__((format(__MINGW_PRINTF_FORMAT, at, first)))
#elif defined(__GNUC__)
#define PRINTF_LIKE(at, first) __attribute__((format(printf, at, first)))
#else
#define PRINTF_LIKE(at, first)
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

_Noreturn void out_of_memory(void);

/// Passes on the result of an allocation, unless it is NULL.
static inline void *allocated(void *block) {
    if (!block) {
        out_of_memory();
    }
    return block;
}

/// Zero is empty. A copy of the struct marks a point that arena_rewind can go back to.
typedef struct {
    struct arena_chunk *chunk;
    char *next;
    size_t left;
} arena;

/// Starts a chunk of at least `size` bytes.
void arena_grow(arena *memory, size_t size);

/// Not zeroed. Aligned to 8 bytes.
static inline void *arena_allocate(arena *memory, size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (!memory->next || size > memory->left) {
        arena_grow(memory, size);
    }
    memory->left -= size;
    memory->next += size;
    return memory->next - size;
}

static inline char *arena_text(arena *memory, const char *text, size_t length) {
    char *copy = arena_allocate(memory, length + 1);
    copy[length] = '\0';
    return memcpy(copy, text, length);
}

void arena_rewind(arena *memory, arena mark);
void arena_free(arena *memory);

/// Zero is empty. After any addition, even of nothing, `data` ends in a NUL that `size` leaves out.
typedef struct {
    char *data;
    size_t size, capacity;
} buffer;

void buffer_grow(buffer *out, size_t size);

/// Room for `size` more bytes, which the caller may fill and add to `out->size`.
static inline char *buffer_reserve(buffer *out, size_t size) {
    if (!out->data || out->size + size >= out->capacity) {
        buffer_grow(out, size);
    }
    out->data[out->size + size] = '\0';
    return out->data + out->size;
}

static inline void buffer_add(buffer *out, const char *bytes, size_t size) {
    memcpy(buffer_reserve(out, size), bytes, size);
    out->size += size;
}

static inline void buffer_text(buffer *out, const char *text) {
    buffer_add(out, text, strlen(text));
}

void buffer_repeat(buffer *out, char byte, size_t times);
PRINTF_LIKE(2, 3) void buffer_format(buffer *out, const char *format, ...);
PRINTF_LIKE(2, 0) void buffer_vformat(buffer *out, const char *format, va_list arguments);
void buffer_free(buffer *out);

#endif
