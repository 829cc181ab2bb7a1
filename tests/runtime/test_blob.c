#include "fixture.h"

#include "base/memory.h"
#include "format/blob.h"
#include "format/bytes.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const sample =
    "{name: a, maxCount: 5, prewarm: 2, groups: [x, y], lifetime: 1s},"
    "{name: b, maxCount: unlimited, groups: y, idleTimeout: 2s}";

// From a buffer of exactly its size, at an odd address, which is gone before the manager is used.
static poolc_result try_bytes(const unsigned char *bytes, size_t size) {
    unsigned char *copy = allocated(malloc(size + 1));
    memcpy(copy + 1, bytes, size);
    poolc_manager *manager = poolc_load(copy + 1, size, &f.options, &f.error);
    free(copy);
    assert_int_equal(manager != NULL, f.error.code == POOLC_OK);
    assert_int_equal(manager == NULL, strlen(f.error.message) > 0);
    poolc_release_group(manager, "y");
    poolc_unload(manager);
    return f.error.code;
}

TEST(every_truncation_and_any_extra_byte_is_refused) {
    blob good = compile(sample);
    assert_ok(try_bytes(good.bytes, good.size));
    for (size_t size = 0; size < good.size; size++) {
        assert_int_equal(try_bytes(good.bytes, size), POOLC_BAD_BLOB);
        assert_contains(f.error.message, "truncated");
    }
    unsigned char longer[512] = {0};
    assert_int_equal(try_bytes(memcpy(longer, good.bytes, good.size), good.size + 1),
                     POOLC_BAD_BLOB);
    assert_null(poolc_load(NULL, 9, NULL, &f.error));
    assert_int_equal(f.error.code, POOLC_BAD_ARGUMENT);
}

TEST(every_flipped_bit_is_refused) {
    blob good = compile(sample);
    for (size_t bit = 0; bit < good.size * 8; bit++) {
        bool later_version = bit / 32 == BLOB_AT_VERSION / 4 && bit % 32 != 1;
        good.bytes[bit / 8] ^= (unsigned char)(1 << bit % 8);
        assert_int_equal(try_bytes(good.bytes, good.size),
                         later_version ? POOLC_BAD_VERSION : POOLC_BAD_BLOB);
        good.bytes[bit / 8] ^= (unsigned char)(1 << bit % 8);
    }
}

TEST(a_later_version_is_named_with_the_remedy) {
    blob later = compile(sample);
    later.bytes[BLOB_AT_VERSION] = 7;
    assert_int_equal(try_bytes(later.bytes, later.size), POOLC_BAD_VERSION);
    assert_contains(f.error.message, "version 7");
    assert_contains(f.error.message, "reads versions up to 2; upgrade");
}

static poolc_result try_with_right_checksum(blob forged) {
    write_le(forged.bytes + BLOB_AT_CHECKSUM, poolc_blob_checksum(forged.bytes, forged.size), 4);
    return try_bytes(forged.bytes, forged.size);
}

TEST(offsets_counts_and_values_are_checked_under_a_right_checksum) {
    enum { A = BLOB_HEADER_SIZE, B = A + RECORD_SIZE, GROUPS = B + RECORD_SIZE };
    enum {
        MEMBERS = GROUPS + 2 * GROUP_SIZE,
        STRINGS = MEMBERS + 12
    }; // "a\0thing\0b\0thing\0x\0y\0"
    const struct {
        size_t at, size;
        uint64_t value;
    } edits[] = {
        {A + RECORD_AT_KEY, 1, 0},
        {A + RECORD_AT_LIFETIME, 8, UINT64_MAX},
        {A + RECORD_AT_IDLE_TIMEOUT, 8, BLOB_LONGEST_TIME_NS + 1},
        {A + RECORD_AT_NAME, 4, UINT32_MAX},
        {A + RECORD_AT_PREFAB, 4, 3},
        {A + RECORD_AT_MAX_COUNT, 4, BLOB_LARGEST_COUNT + 1},
        {A + RECORD_AT_PREWARM, 4, 6},
        {B + RECORD_AT_PREWARM, 4, BLOB_LARGEST_COUNT + 1},
        {B + RECORD_AT_FIRST_MEMBERSHIP, 4, UINT32_MAX},
        {B + RECORD_AT_GROUP_COUNT, 2, 0},
        {B + RECORD_AT_GROUP_COUNT, 2, 2},
        {B + RECORD_AT_GROUP_COUNT, 2, 65},
        {B + RECORD_AT_EVICTION, 2, BLOB_LAST_EVICTION + 1},
        {B + RECORD_AT_PRIORITY, 2, POOLC_MAX_PRIORITY + 1},
        {B + RECORD_AT_EXPECT_FULL, 2, 2},
        {BLOB_AT_VERSION, 4, 1},
        {GROUPS + GROUP_AT_NAME, 4, 999},
        {GROUPS + GROUP_AT_MAX_COUNT, 4, BLOB_LARGEST_COUNT + 1},
        {GROUPS + GROUP_AT_EXPECT_FULL, 4, 1}, // It is not listed.
        {MEMBERS, 4, 1},
        {MEMBERS, 4, 2},
        {STRINGS, 1, 0},
        {STRINGS + 3, 1, '\n'},
        {STRINGS + 16, 1, 'z'},
        {STRINGS + 19, 1, 'y'},
    };
    for (size_t i = 0; i < COUNT(edits); i++) {
        blob forged = compile(sample);
        assert_int_equal(forged.size, STRINGS + 20);
        write_le(forged.bytes + edits[i].at, edits[i].value, edits[i].size);
        assert_int_equal(try_with_right_checksum(forged), POOLC_BAD_BLOB);
    }
    blob repeated = compile(sample);
    repeated.bytes[STRINGS + 8] = 'a';
    write_le(repeated.bytes + B + RECORD_AT_KEY, poolc_key_of("a"), 8);
    assert_int_equal(try_with_right_checksum(repeated), POOLC_BAD_BLOB);
    assert_contains(f.error.message, "same key");
}

TEST(a_pool_in_two_listed_groups_is_refused) {
    blob forged = compile(sample);
    unsigned char *groups = forged.bytes + BLOB_HEADER_SIZE + (size_t)2 * RECORD_SIZE;
    write_le(groups + GROUP_AT_MAX_COUNT, 3, 4);
    assert_ok(try_with_right_checksum(forged));
    write_le(groups + GROUP_SIZE + GROUP_AT_MAX_COUNT, POOLC_UNLIMITED, 4);
    assert_int_equal(try_with_right_checksum(forged), POOLC_BAD_BLOB);
    assert_contains(f.error.message, "two listed groups");
}

TEST(a_group_without_a_pool_is_refused) {
    blob forged = compile("{name: a, maxCount: 1, groups: x}, {name: b, maxCount: 1, groups: y}");
    write_le(forged.bytes + BLOB_HEADER_SIZE + (size_t)2 * (RECORD_SIZE + GROUP_SIZE), 1, 4);
    assert_int_equal(try_with_right_checksum(forged), POOLC_BAD_BLOB);
    assert_contains(f.error.message, "a group has no pool");
}

static void save(const char *path, blob saved, const char *extra) {
    FILE *file = fopen(path, "wb");
    assert_true(poolc_write_to_file(file, saved.bytes, saved.size));
    assert_true(poolc_write_to_file(file, extra, strlen(extra)));
    fclose(file);
}

TEST(files_load_and_reload) {
    save("test_blob.bin", compile(sample), "");
    assert_non_null(f.manager = poolc_load_file("test_blob.bin", &f.options, &f.error));
    save("test_blob.bin", compile("{name: a, maxCount: 9}"), "\n");
    assert_int_equal(poolc_reload_file(f.manager, "test_blob.bin", &f.error), POOLC_BAD_BLOB);
    save("test_blob.bin", f.blob, "");
    f.failing_allocation = 1;
    assert_int_equal(poolc_reload_file(f.manager, "test_blob.bin", &f.error), POOLC_NO_MEMORY);
    assert_ok(poolc_reload_file(f.manager, "test_blob.bin", &f.error));
    assert_int_equal(poolc_pool_definition(find("a")).max_count, 9);
    remove("test_blob.bin");
}

TEST(file_errors_name_the_path_and_the_cause) {
    const struct {
        const char *path, *says;
        poolc_result code;
    } cases[] = {{"missing.bin", "missing.bin: cannot read it: No such file", POOLC_IO_ERROR},
                 {".", "Is a directory", POOLC_IO_ERROR},
                 {TEST_DATA "/pool-files/clean.yaml", "not a poolc blob", POOLC_BAD_BLOB},
                 {NULL, "NULL", POOLC_BAD_ARGUMENT}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_null(poolc_load_file(cases[i].path, NULL, &f.error));
        assert_int_equal(f.error.code, cases[i].code);
        assert_contains(f.error.message, cases[i].says);
    }
    char long_path[600] = "";
    memcpy((char *)memset(long_path, '/', 590) + 590, "x.bin", 6);
    assert_null(poolc_load_file(long_path, NULL, &f.error));
    assert_contains(f.error.message, "/x.bin: cannot read it");
}

RUN(CASE(every_truncation_and_any_extra_byte_is_refused), CASE(every_flipped_bit_is_refused),
    CASE(a_later_version_is_named_with_the_remedy),
    CASE(offsets_counts_and_values_are_checked_under_a_right_checksum),
    CASE(a_pool_in_two_listed_groups_is_refused), CASE(a_group_without_a_pool_is_refused),
    CASE(files_load_and_reload), CASE(file_errors_name_the_path_and_the_cause))
