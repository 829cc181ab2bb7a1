// This is uthash, set up to use the game's allocator and to report failure where it would exit.
#include "base/table.h"

#include "base/allocation.h"

#define HASH_NONFATAL_OOM 1
#include <uthash.h>
// An older uthash ignores that setting, and would exit the game when memory runs out.
#ifndef uthash_nonfatal_oom
#error "poolc needs uthash 2.1 or later, first included here or with HASH_NONFATAL_OOM set to 1"
#endif

// uthash's macros expand in the functions below, and take these names from their scope.
#undef uthash_malloc
#undef uthash_free
#undef HASH_INITIAL_NUM_BUCKETS
#undef HASH_INITIAL_NUM_BUCKETS_LOG2
#define uthash_malloc(size) poolc_allocate(options, size, error)
#define uthash_free(block, size) poolc_deallocate(options, block, size)
#define HASH_INITIAL_NUM_BUCKETS ((unsigned)((size_t)1 << bucket_bits))
#define HASH_INITIAL_NUM_BUCKETS_LOG2 bucket_bits

// Its block follows it, and 32-bit x86 would align that to 4.
struct table_entry {
    UT_hash_handle hh;
    _Alignas(8) poolc_key key;
    uint64_t size;
};

// uthash takes the low bits, which are the weakest of FNV-1a.
static unsigned bucket_hash(poolc_key key) {
    return (unsigned)(key * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

void *poolc_table_add(const poolc_options *options, table_entry **table, poolc_key key,
                      uint64_t size, size_t expected, poolc_error *error) {
    POOLC_ASSERT(!poolc_table_find(*table, key));
    unsigned bucket_bits = 3;
    while (!*table && bucket_bits < 20 && (size_t)1 << bucket_bits < expected) {
        bucket_bits++;
    }
    table_entry *entry = poolc_allocate(options, size += sizeof *entry, error);
    if (entry) {
        *entry = (table_entry){.key = key, .size = size};
        HASH_ADD_BYHASHVALUE(hh, *table, key, sizeof key, bucket_hash(key), entry);
    }
    if (entry && entry->hh.tbl) {
        return entry + 1;
    }
    poolc_deallocate(options, entry, size);
    return NULL;
}

void *poolc_table_find(table_entry *table, poolc_key key) {
    table_entry *found = NULL;
    HASH_FIND_BYHASHVALUE(hh, table, &key, sizeof key, bucket_hash(key), found);
    return found ? found + 1 : NULL;
}

size_t poolc_table_count(const table_entry *table) {
    return HASH_COUNT(table);
}

uint64_t poolc_table_bytes(const table_entry *table) {
    uint64_t bytes = HASH_OVERHEAD(hh, table);
    for (; table; table = table->hh.next) {
        bytes += allocation_size(table->size) - sizeof table->hh;
    }
    return bytes;
}

void poolc_table_shrink(const poolc_options *options, table_entry **table, size_t kept) {
    while (*table && HASH_COUNT(*table) > kept) {
        table_entry *last = (table_entry *)(*table)->hh.tbl->tail;
        HASH_DELETE(hh, *table, last);
        poolc_deallocate(options, last, last->size);
    }
}
