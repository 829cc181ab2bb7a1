// The manager's table from ids to blocks, and the generations that make handles differ.
//
// A block owns a range of 64 ids for as long as it has instances. A slot's first generation is
// mixed from the manager's seed and its id, so a handle of another manager matches only by chance.
// A range that is freed remembers how many generations it has used, and its next owner starts after
// those.
//
// Each life adds 1 to its slot's generation. After a restore, that would repeat the handles that
// were given out since the save. Unless the game wants that, and says so with a seed, the step and
// the first generations become random.
#ifndef POOLC_HANDLES_H
#define POOLC_HANDLES_H

#include "base/platform.h"
#include "format/snapshot.h"
#include "pool/addresses.h"

#define BLOCK_SLOTS POOLC_IMPL_BLOCK_SLOTS
#define NO_SLOT POOLC_IMPL_NO_SLOT

enum { MOST_BLOCKS = 1 << 25 }; // 2^31 slots.

typedef struct {
    struct poolc_impl_manager *table;
    uint32_t *used_generations; // Of each range that is free.
    address_index by_address;   // storage.c fills it, if a trace is being recorded.
    uint32_t capacity;
    uint32_t first_free; // No range before this one is free.
    uint32_t blocks;     // That the pools have memory for. The table has room for all of them.
    uint64_t seed;
    uint64_t random; // 0 until a restore without a handle_seed. It is not saved.
    const poolc_options *options;
    slot_block empty; // What a pool reuses until it has a block.
} handle_table;

// What the table takes for each block.
enum {
    RANGE_BYTES =
        sizeof(struct poolc_impl_range) + BLOCK_SLOTS * sizeof(poolc_handle) + 2 * sizeof(uint32_t)
};

/// With the first, which is never used.
static inline uint32_t range_count(const handle_table *handles) {
    return (uint32_t)(handles->table->id_count / BLOCK_SLOTS);
}

POOLC_PRIVATE void poolc_handles_init(handle_table *handles, struct poolc_impl_manager *table,
                                      const poolc_options *options);
POOLC_PRIVATE void poolc_handles_free(handle_table *handles);

/// The bytes that poolc_handles_reserve would allocate.
POOLC_PRIVATE uint64_t poolc_handles_growth(const handle_table *handles, uint64_t ranges);

/// Makes room for this many ranges. `error` may be NULL.
POOLC_PRIVATE bool poolc_handles_reserve(handle_table *handles, uint64_t ranges,
                                         poolc_error *error);

/// Gives a block the lowest free ids, and its first generations.
POOLC_PRIVATE void poolc_handles_assign(handle_table *handles, slot_block *block, poolc_pool *pool);

/// Frees a block's ids. Their handles stay stale.
POOLC_PRIVATE void poolc_handles_unassign(handle_table *handles, slot_block *block);

// ---- Snapshots ----

/// Writes every range as a free one. The pools then fill in those that they own.
POOLC_PRIVATE void poolc_handles_save(const handle_table *handles, unsigned char *ranges);

/// Takes the seed, and makes every range free. The pools then take those that they owned.
POOLC_PRIVATE void poolc_handles_restore(handle_table *handles, const snapshot_view *view);

/// Gives a block its saved range and generations. `live` must be set.
POOLC_PRIVATE void poolc_handles_restore_block(handle_table *handles, slot_block *block,
                                               poolc_pool *pool, uint32_t range,
                                               const unsigned char *generations);

/// Frees a saved pool's ids, whose handles stay stale. A pool that is restored takes them back.
POOLC_PRIVATE void poolc_handles_drop(handle_table *handles, const saved_pool *saved);

#endif
