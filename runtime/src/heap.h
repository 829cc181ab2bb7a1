// A binary heap of timers, soonest first. Each timer knows its position, so any can be removed.
#ifndef POOLC_HEAP_H
#define POOLC_HEAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t due;
    union {
        struct {
            uint32_t position, slot; // In a heap.
        };
        struct {
            uint32_t earlier, later; // In one of a pool's queues: its neighbours' slots.
        };
    };
} slot_timer;

// `items` has room for every timer that could join, so adding never fails.
typedef struct {
    slot_timer **items;
    uint32_t count;
} timer_heap;

void poolc_heap_add(timer_heap *heap, slot_timer *timer);
void poolc_heap_remove(timer_heap *heap, const slot_timer *timer);

/// Call after changing `due`.
void poolc_heap_update(timer_heap *heap, slot_timer *timer);

#endif
