// An index of blocks by the address of their instances.
//
// Each pool has one. While a trace is being recorded, the manager has one for all the pools.
#ifndef POOLC_ADDRESSES_H
#define POOLC_ADDRESSES_H

#include "base/platform.h"

typedef struct poolc_impl_block slot_block;

typedef struct {
    const struct poolc_impl_manager *table;
    uint32_t *ranges; // The range of ids that each block has there. The owner provides the memory.
    uint32_t count;
} address_index;

POOLC_PRIVATE void poolc_addresses_add(address_index *index, const slot_block *block);
POOLC_PRIVATE void poolc_addresses_remove(address_index *index, const slot_block *block);

/// The block with an instance that holds this address, and that instance's slot. NULL if there is
/// none.
POOLC_PRIVATE const slot_block *poolc_addresses_find(const address_index *index,
                                                     const void *address, uint32_t *slot);

/// The life whose instance holds this address, or 0.
POOLC_PRIVATE poolc_handle poolc_addresses_life(const address_index *index, const void *address);

#endif
