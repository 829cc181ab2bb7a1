// A hash table from keys to blocks of memory, which it owns. It is NULL when empty.
#ifndef POOLC_TABLE_H
#define POOLC_TABLE_H

#include "base/platform.h"

typedef struct table_entry table_entry;

/// A new block for a key that the table lacks, or NULL and an error. `expected` sizes the table on
/// the first call.
POOLC_PRIVATE void *poolc_table_add(const poolc_options *options, table_entry **table,
                                    poolc_key key, uint64_t size, size_t expected,
                                    poolc_error *error);

POOLC_PRIVATE void *poolc_table_find(table_entry *table, poolc_key key);
POOLC_PRIVATE size_t poolc_table_count(const table_entry *table);

/// All the memory that it has allocated.
POOLC_PRIVATE uint64_t poolc_table_bytes(const table_entry *table);

/// Frees the blocks that were added last, until `kept` are left.
POOLC_PRIVATE void poolc_table_shrink(const poolc_options *options, table_entry **table,
                                      size_t kept);

#endif
