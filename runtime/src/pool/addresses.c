#include "pool/addresses.h"

#include <string.h>

// How many blocks start at or before this address.
static uint32_t blocks_up_to(const address_index *index, const void *address) {
    uint32_t low = 0;
    for (uint32_t high = index->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if ((uintptr_t)index->table->ranges[index->ranges[middle]].instances <=
            (uintptr_t)address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

void poolc_addresses_add(address_index *index, const slot_block *block) {
    POOLC_ASSERT(block->range != 0);
    uint32_t at = blocks_up_to(index, block->instances);
    memmove(index->ranges + at + 1, index->ranges + at,
            (index->count++ - at) * sizeof *index->ranges);
    index->ranges[at] = block->range;
}

void poolc_addresses_remove(address_index *index, const slot_block *block) {
    uint32_t at = blocks_up_to(index, block->instances) - 1;
    POOLC_ASSERT(at < index->count && index->ranges[at] == block->range);
    memmove(index->ranges + at, index->ranges + at + 1,
            (--index->count - at) * sizeof *index->ranges);
}

const slot_block *poolc_addresses_find(const address_index *index, const void *address,
                                       uint32_t *slot) {
    uint32_t count = blocks_up_to(index, address);
    if (count == 0) {
        return NULL;
    }
    const slot_block *block = index->table->ranges[index->ranges[count - 1]].block;
    uintptr_t place = ((uintptr_t)address - (uintptr_t)block->instances) / block->stride;
    *slot = block->first_slot + (uint32_t)place;
    return place < POOLC_IMPL_BLOCK_SLOTS && (block->occupied >> place & 1) ? block : NULL;
}

poolc_handle poolc_addresses_life(const address_index *index, const void *address) {
    uint32_t slot = 0;
    const slot_block *block = poolc_addresses_find(index, address, &slot);
    return block && (block->live & poolc_impl_bit(slot))
               ? block->handles[slot % POOLC_IMPL_BLOCK_SLOTS]
               : 0;
}
