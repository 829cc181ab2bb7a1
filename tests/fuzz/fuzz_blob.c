// Any blob is refused with a message, or loads, plays and reloads.
#include "emit/listing.h"
#include "format/blob.h"
#include "format/bytes.h"
#include "fuzz.h"

static bool bind_any(void *user, const char *id, poolc_prefab *out) {
    (void)user;
    out->size = strlen(id) % 16;
    return true;
}

static void *allocate_little(void *user, size_t size) {
    (void)user;
    return size < 1 << 22 ? malloc(size) : NULL;
}

static void deallocate(void *user, void *block, size_t size) {
    (void)user;
    (void)size;
    free(block);
}

static void check_log(void *user, const char *message) {
    (void)user;
    require(!strchr(message, '\n'));
}

static void play(poolc_manager *manager) {
    poolc_pool *pools[8];
    size_t count = poolc_pools(manager, pools, 8);
    poolc_prewarm(manager, 100);
    for (size_t i = 0; i < count && i < 8; i++) {
        poolc_definition definition = poolc_pool_definition(pools[i]);
        require(poolc_find(manager, definition.name, NULL) == pools[i]);
        for (int priority = 0; priority < 4; priority++) {
            poolc_acquire_with(pools[i], priority, NULL);
        }
        require(poolc_pool_stats(pools[i]).live <= definition.max_count);
        for (uint32_t nth = 0; nth < definition.group_count; nth++) {
            require(poolc_release_group(manager, definition.groups[nth]) == POOLC_OK);
        }
    }
    require(poolc_advance(manager, 1e9) == POOLC_OK);
}

static void try_blob(unsigned char *blob, size_t size) {
    if (size >= BLOB_HEADER_SIZE) {
        write_le(blob + BLOB_AT_CHECKSUM, poolc_blob_checksum(blob, size), 4);
    }
    poolc_error error;
    poolc_options options = {.resolver.resolve = bind_any,
                             .allocator = {allocate_little, deallocate, NULL},
                             .log.write = check_log,
                             .flags = POOLC_DEFER_PREWARM};
    poolc_manager *manager = poolc_load(blob, size, &options, &error);
    require(manager ? error.code == POOLC_OK : error.code != POOLC_OK && *error.message);
    if (manager) {
        play(manager);
        require(poolc_reload(manager, blob, size, NULL) == POOLC_OK);
        play(manager);
        poolc_unload(manager);
    }
    pool_set set;
    if (!decompile_blob(blob, size, &set)) {
        buffer text = {0};
        emit_pool_table(&text, &set);
        emit_pool_json(&text, &set);
    }
}

// A key is a checksum of its name, so it would stop the fuzzer too.
static void repair_keys(unsigned char *blob, size_t size) {
    size_t strings = size - read_u32(blob + BLOB_AT_STRINGS_SIZE);
    size_t pools = read_u32(blob + BLOB_AT_POOL_COUNT);
    for (size_t at = BLOB_HEADER_SIZE; pools-- > 0 && at + RECORD_SIZE <= size; at += RECORD_SIZE) {
        size_t name = strings + read_u32(blob + at + RECORD_AT_NAME);
        if (name < size && memchr(blob + name, 0, size - name)) {
            write_le(blob + at + RECORD_AT_KEY, poolc_key_of((const char *)blob + name), 8);
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    void *mark = mark_memory();
    unsigned char *blob = memcpy(allocated(malloc(size ? size : 1)), data, size);
    try_blob(blob, size);
    if (size >= BLOB_HEADER_SIZE) {
        repair_keys(blob, size);
        try_blob(blob, size);
    }
    free(blob);
    free_since(mark);
    return 0;
}
