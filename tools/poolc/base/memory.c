#include "base/memory.h"

#include <stdlib.h>

enum { CHUNK_SIZE = 64 * 1024 };

struct arena_chunk {
    struct arena_chunk *previous;
    _Alignas(8) char bytes[];
};

void out_of_memory(void) {
    fputs("poolc: error: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

void *arena_allocate(arena *memory, size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (!memory->chunk || size > memory->capacity - memory->used) {
        size_t capacity = size > CHUNK_SIZE ? size : CHUNK_SIZE;
        struct arena_chunk *chunk = allocated(calloc(1, sizeof *chunk + capacity));
        chunk->previous = memory->chunk;
        *memory = (arena){chunk, 0, capacity};
    }
    memory->used += size;
    return memory->chunk->bytes + memory->used - size;
}

void *arena_copy(arena *memory, const void *bytes, size_t size) {
    return memcpy(arena_allocate(memory, size + 1), bytes, size);
}

void arena_free(arena *memory) {
    while (memory->chunk) {
        struct arena_chunk *previous = memory->chunk->previous;
        free(memory->chunk);
        memory->chunk = previous;
    }
}

char *buffer_reserve(buffer *out, size_t size) {
    if (!out->data || out->size + size >= out->capacity) {
        out->capacity = out->size + out->size / 2 + size + 64;
        out->data = allocated(realloc(out->data, out->capacity));
    }
    out->data[out->size + size] = '\0';
    return out->data + out->size;
}

void buffer_add(buffer *out, const char *bytes, size_t size) {
    memcpy(buffer_reserve(out, size), bytes, size);
    out->size += size;
}

void buffer_text(buffer *out, const char *text) {
    buffer_add(out, text, strlen(text));
}

void buffer_repeat(buffer *out, char byte, size_t times) {
    memset(buffer_reserve(out, times), byte, times);
    out->size += times;
}

void buffer_vformat(buffer *out, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    vsnprintf(buffer_reserve(out, size), size + 1, format, again);
    va_end(again);
    out->size += size;
}

void buffer_format(buffer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(out, format, arguments);
    va_end(arguments);
}

void buffer_free(buffer *out) {
    free(out->data);
    *out = (buffer){0};
}
