#include "emit/blob_writer.h"

#include "format/bytes.h"

// The parts of a blob, in their order. The first starts with the header.
enum { POOLS, GROUPS, MEMBERSHIPS, STRINGS, PARTS };

static unsigned char *add_record(buffer *part, size_t size) {
    buffer_repeat(part, '\0', size);
    return (unsigned char *)part->data + part->size - size;
}

// Returns its offset.
static size_t add_string(buffer *strings, const char *text) {
    size_t offset = strings->size;
    buffer_add(strings, text, strlen(text) + 1);
    return offset;
}

static void add_pool(buffer *parts, const poolc_definition *pool, const name_map *groups) {
    unsigned char *record = add_record(&parts[POOLS], RECORD_SIZE);
    write_le(record + RECORD_AT_KEY, poolc_key_of(pool->name), 8);
    write_le(record + RECORD_AT_LIFETIME, pool->lifetime_ns, 8);
    write_le(record + RECORD_AT_IDLE_TIMEOUT, pool->idle_timeout_ns, 8);
    write_le(record + RECORD_AT_NAME, add_string(&parts[STRINGS], pool->name), 4);
    write_le(record + RECORD_AT_PREFAB, add_string(&parts[STRINGS], pool->prefab), 4);
    write_le(record + RECORD_AT_MAX_COUNT, pool->max_count, 4);
    write_le(record + RECORD_AT_PREWARM, pool->prewarm, 4);
    write_le(record + RECORD_AT_FIRST_MEMBERSHIP, parts[MEMBERSHIPS].size / 4, 4);
    write_le(record + RECORD_AT_GROUP_COUNT, pool->group_count, 2);
    write_le(record + RECORD_AT_EVICTION, pool->eviction, 2);
    write_le(record + RECORD_AT_PRIORITY, pool->priority, 2);
    write_le(record + RECORD_AT_EXPECT_FULL, pool->expect_full, 2);
    for (size_t nth = 0; nth < pool->group_count; nth++) {
        const char *group = name_map_get(groups, pool->groups[nth]);
        write_le(add_record(&parts[MEMBERSHIPS], 4),
                 (size_t)(group - parts[GROUPS].data) / GROUP_SIZE, 4);
    }
}

static int compare_slots(const name_slot *a, const name_slot *b) {
    return strcmp(a->name, b->name);
}

// Adds a record for each group that a pool is in, all but the offset of its name. The map that it
// gives leads to those records, in their order.
static name_map add_groups(buffer *part, const pool_set *set) {
    name_map groups = groups_of(set);
    HASH_SORT(groups.first, compare_slots);
    unsigned char *record = add_record(part, name_map_count(&groups) * GROUP_SIZE);
    for (name_slot *each = groups.first; each; each = each->hh.next, record += GROUP_SIZE) {
        const poolc_definition *listed = each->value;
        write_le(record + GROUP_AT_MAX_COUNT, listed ? listed->max_count : 0, 4);
        write_le(record + GROUP_AT_EXPECT_FULL, listed && listed->expect_full, 4);
        each->value = record;
    }
    return groups;
}

span blob_write(const pool_set *set) {
    buffer parts[PARTS] = {0}, *whole = &parts[POOLS];
    buffer_reserve(whole, 2 * set->count * RECORD_SIZE); // Growing would leave large copies behind.
    add_record(whole, BLOB_HEADER_SIZE);
    name_map groups = add_groups(&parts[GROUPS], set);
    for (size_t i = 0; i < set->count; i++) {
        add_pool(parts, &set->pools[i], &groups);
    }
    for (const name_slot *each = groups.first; each; each = each->hh.next) {
        write_le((unsigned char *)each->value + GROUP_AT_NAME,
                 add_string(&parts[STRINGS], each->name), 4);
    }
    for (int part = GROUPS; part < PARTS; part++) {
        add_span(whole, buffer_span(&parts[part]));
    }
    unsigned char *blob = memcpy(whole->data, BLOB_MAGIC, BLOB_AT_VERSION);
    write_le(blob + BLOB_AT_VERSION, BLOB_VERSION, 4);
    write_le(blob + BLOB_AT_POOL_COUNT, set->count, 4);
    write_le(blob + BLOB_AT_GROUP_COUNT, name_map_count(&groups), 4);
    write_le(blob + BLOB_AT_MEMBERSHIP_COUNT, parts[MEMBERSHIPS].size / 4, 4);
    write_le(blob + BLOB_AT_STRINGS_SIZE, parts[STRINGS].size, 4);
    write_le(blob + BLOB_AT_CHECKSUM, poolc_blob_checksum(blob, whole->size), 4);
    return buffer_span(whole);
}
