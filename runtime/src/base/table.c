#include "base/table.h"

#include "base/allocation.h"

// uthash's macros expand in the functions below, and take these names from their scope.
#undef uthash_malloc
#undef uthash_free
#undef HASH_INITIAL_NUM_BUCKETS
#undef HASH_INITIAL_NUM_BUCKETS_LOG2
#define uthash_malloc(size) poolc_allocate(options, asked = (size))
#define uthash_free(block, size) poolc_deallocate(options, block, size)
#define HASH_INITIAL_NUM_BUCKETS ((unsigned)((size_t)1 << bucket_bits))
#define HASH_INITIAL_NUM_BUCKETS_LOG2 bucket_bits

// uthash takes the low bits, which are the weakest of FNV-1a.
static unsigned bucket_hash(poolc_key key) {
    return (unsigned)(key * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

bool poolc_table_add(const poolc_options *options, table_entry **table, table_entry *entry,
                     size_t expected, poolc_error *error) {
    POOLC_ASSERT(!poolc_table_find(*table, entry->key));
    unsigned bucket_bits = 3;
    while (!*table && bucket_bits < 20 && (size_t)1 << bucket_bits < expected) {
        bucket_bits++;
    }
    size_t asked = 0;
    HASH_ADD_BYHASHVALUE(hh, *table, key, sizeof entry->key, bucket_hash(entry->key), entry);
    return entry->hh.tbl || poolc_out_of_memory(error, asked);
}

table_entry *poolc_table_find(table_entry *table, poolc_key key) {
    table_entry *found = NULL;
    HASH_FIND_BYHASHVALUE(hh, table, &key, sizeof key, bucket_hash(key), found);
    return found;
}

size_t poolc_table_count(const table_entry *table) {
    return HASH_COUNT(table);
}

size_t poolc_table_bytes(const table_entry *table) {
    return HASH_OVERHEAD(hh, table) - poolc_table_count(table) * sizeof table->hh;
}

static int compare_keys(const table_entry *a, const table_entry *b) {
    return a->key < b->key ? -1 : 1;
}

void poolc_table_sort(table_entry **table) {
    HASH_SORT(*table, compare_keys);
}

table_entry *poolc_table_pop(const poolc_options *options, table_entry **table) {
    table_entry *last = (table_entry *)(*table)->hh.tbl->tail;
    HASH_DELETE(hh, *table, last);
    return last;
}

void poolc_table_clear(const poolc_options *options, table_entry **table) {
    HASH_CLEAR(hh, *table);
}
