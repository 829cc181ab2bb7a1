#include "base/memory.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_SIZE = 64 * 1024 };

struct arena_chunk {
    struct arena_chunk *previous;
    alignas(8) char bytes[];
};

void out_of_memory(void) {
    fputs("poolc: error: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

void arena_grow(arena *memory, size_t size) {
    size_t capacity = size > CHUNK_SIZE ? size : CHUNK_SIZE;
    struct arena_chunk *chunk = allocated(malloc(sizeof *chunk + capacity));
    chunk->previous = memory->chunk;
    *memory = (arena){chunk, chunk->bytes, capacity};
}

void arena_rewind(arena *memory, arena mark) {
    while (memory->chunk != mark.chunk) {
        struct arena_chunk *previous = memory->chunk->previous;
        free(memory->chunk);
        memory->chunk = previous;
    }
    *memory = mark;
}

void arena_free(arena *memory) {
    arena_rewind(memory, (arena){0});
}

void buffer_grow(buffer *out, size_t size) {
    out->capacity = out->size + out->size / 2 + size + 64;
    out->data = allocated(realloc(out->data, out->capacity));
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
