#include "base/memory.h"

#include <stdarg.h>
#include <stdlib.h>

enum { CHUNK_SIZE = 64 * 1024 };

// This comes before each block, and links it into a ring, with the newest first.
typedef struct header {
    struct header *previous, *next;
} header;

static header blocks = {&blocks, &blocks};

// What is left of the block that new_memory is cutting up.
static struct chunk {
    char *at;
    size_t size;
} chunk;

void out_of_memory(void) {
    fputs("poolc: error: out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

void *resize_memory(void *block, size_t size) {
    header *moved = allocated(realloc(block ? (header *)block - 1 : NULL, sizeof *moved + size));
    if (!block) {
        *moved = (header){&blocks, blocks.next};
    }
    moved->previous->next = moved->next->previous = moved;
    return moved + 1;
}

void free_memory(void *block) {
    header *freed = (header *)block - 1;
    freed->previous->next = freed->next;
    freed->next->previous = freed->previous;
    free(freed);
}

void *mark_memory(void) {
    return memcpy(resize_memory(NULL, sizeof chunk), &chunk, sizeof chunk);
}

void free_since(void *mark) {
    chunk = *(const struct chunk *)mark;
    for (header *each = (header *)mark - 1, *newer; each != &blocks; each = newer) {
        newer = each->previous;
        free_memory(each + 1);
    }
}

void *new_memory(size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (size >= chunk.size) {
        chunk = (struct chunk){resize_memory(NULL, size + CHUNK_SIZE), size + CHUNK_SIZE};
    }
    chunk = (struct chunk){chunk.at + size, chunk.size - size};
    return memset(chunk.at - size, 0, size);
}

void *copy_of(const void *bytes, size_t size) {
    return memcpy(new_memory(size + 1), bytes, size);
}

char *buffer_reserve(buffer *out, size_t size) {
    if (!out->data || out->size + size >= out->capacity) {
        out->capacity = out->size + out->size / 2 + size + 64;
        out->data = resize_memory(out->data, out->capacity);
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

buffer *buffer_format(buffer *out, const char *format, ...) {
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    vsnprintf(buffer_reserve(out, size), size + 1, format, again);
    va_end(again);
    va_end(arguments);
    out->size += size;
    return out;
}

const char *buffer_finish(buffer *text) {
    const char *copy = copy_of(buffer_reserve(text, 0) - text->size, text->size);
    free_memory(text->data);
    return copy;
}
