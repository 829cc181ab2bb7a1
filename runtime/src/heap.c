#include "heap.h"

static void put_timer(timer_heap *heap, size_t position, slot_timer *timer) {
    heap->items[position] = timer;
    timer->position = (uint32_t)position;
}

void poolc_heap_update(timer_heap *heap, slot_timer *timer) {
    slot_timer **items = heap->items;
    size_t at = timer->position;
    while (at > 0 && timer->due < items[(at - 1) / 2]->due) {
        put_timer(heap, at, items[(at - 1) / 2]);
        at = (at - 1) / 2;
    }
    for (size_t child = 2 * at + 1; child < heap->count; child = 2 * at + 1) {
        if (child + 1 < heap->count && items[child + 1]->due < items[child]->due) {
            child++;
        }
        if (timer->due <= items[child]->due) {
            break;
        }
        put_timer(heap, at, items[child]);
        at = child;
    }
    put_timer(heap, at, timer);
}

void poolc_heap_add(timer_heap *heap, slot_timer *timer) {
    timer->position = heap->count++;
    poolc_heap_update(heap, timer);
}

void poolc_heap_remove(timer_heap *heap, const slot_timer *timer) {
    slot_timer *last = heap->items[--heap->count];
    if (last != timer) {
        last->position = timer->position;
        poolc_heap_update(heap, last);
    }
}
