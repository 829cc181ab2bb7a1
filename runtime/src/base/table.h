// uthash, set up to use the game's allocator and to report failure where it would exit.
// A table is a pointer to its first entry, and NULL when empty. Embed the entry as a first member.
#ifndef POOLC_TABLE_H
#define POOLC_TABLE_H

#include "base/platform.h"

#define HASH_NONFATAL_OOM 1
#include <uthash.h>
// An older uthash ignores that setting, and would exit the game when memory runs out.
#ifndef uthash_nonfatal_oom
#error "poolc needs uthash 2.1 or later, first included here or with HASH_NONFATAL_OOM set to 1"
#endif

typedef struct table_entry {
    UT_hash_handle hh;
    poolc_key key;
} table_entry;

/// `entry->key` must be new to the table. `expected` sizes it on the first call.
POOLC_PRIVATE bool poolc_table_add(const poolc_options *options, table_entry **table,
                                   table_entry *entry, size_t expected, poolc_error *error);

POOLC_PRIVATE table_entry *poolc_table_find(table_entry *table, poolc_key key);
POOLC_PRIVATE size_t poolc_table_count(const table_entry *table);

/// The memory that it has allocated, which leaves out its entries.
POOLC_PRIVATE size_t poolc_table_bytes(const table_entry *table);

/// Puts the entries in the order of their keys, which table_next then follows.
POOLC_PRIVATE void poolc_table_sort(table_entry **table);

static inline table_entry *table_next(const table_entry *entry) {
    return entry->hh.next;
}

/// Removes and returns the entry that was added last.
POOLC_PRIVATE table_entry *poolc_table_pop(const poolc_options *options, table_entry **table);

/// Frees the table, but not its entries.
POOLC_PRIVATE void poolc_table_clear(const poolc_options *options, table_entry **table);

#endif
