// Any trace, up to its end or its first fault, gives a table, JSON and a report.
#include "format/bytes.h"
#include "fuzz.h"
#include "tune/output.h"

// Chunks keep their sizes, but the last takes whatever is left, so that insertions survive.
static void repair_chunks(unsigned char *trace, size_t size) {
    crc_tables tables;
    poolc_crc_init(&tables);
    uint32_t checksum = 0;
    for (size_t at = TRACE_HEADER_SIZE; at + CHUNK_HEADER_SIZE <= size;) {
        unsigned char *chunk = trace + at;
        if (memcmp(chunk, TRACE_MAGIC, TRACE_AT_VERSION) == 0) {
            at += TRACE_HEADER_SIZE;
            checksum = 0;
            continue;
        }
        size_t left = size - at - CHUNK_HEADER_SIZE;
        size_t length =
            read_u16(chunk) + CHUNK_HEADER_SIZE > left && left % 8 ? left : read_u16(chunk);
        checksum =
            poolc_crc(&tables, checksum, chunk + CHUNK_HEADER_SIZE, length < left ? length : left);
        write_le(chunk, length, 2);
        write_le(chunk + CHUNK_AT_COMPLEMENT, ~length, 2);
        write_le(chunk + CHUNK_AT_CHECKSUM, checksum, 4);
        at += CHUNK_HEADER_SIZE + length;
    }
}

static void replay_bytes(sizing *work, size_t index) {
    const buffer *trace = (const buffer *)work->user + index;
    FILE *file = allocated(fmemopen(trace->data, trace->size + 1, "rb"));
    trace_reader reader;
    trace_open(&reader, file, trace->size);
    replay(work, &reader);
    fclose(file);
    require(!reader.is_unreadable && (!reader.fault || *reader.fault));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    void *mark = mark_memory();
    // The pools of the frozen traces, which are the seeds.
    static const char *const effects[] = {"effects", "level"};
    static poolc_definition pools[] = {
        {.name = "Bullet", .max_count = 2, .lifetime_ns = 2500000000},
        {.name = "Spark", .max_count = 3, .eviction = POOLC_EVICT_PRIORITY},
        {.name = "Coin", .max_count = 1, .eviction = POOLC_EVICT_NONE},
        {.name = "Tile", .max_count = POOLC_UNLIMITED},
        {.name = "Rain"},
        {.name = "Explosion",
         .max_count = POOLC_UNLIMITED,
         .groups = effects,
         .group_count = 1,
         .priority = 5},
        {.name = "Smoke",
         .max_count = 3,
         .lifetime_ns = 2500000000,
         .groups = effects,
         .group_count = 2,
         .expect_full = true},
        {.name = "Shout", .max_count = 2, .eviction = POOLC_EVICT_NONE},
    };
    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        pools[i].prefab = pools[i].name;
    }
    static poolc_definition cap = {.name = "effects", .max_count = 4};
    const pool_set given = {
        .pools = pools, .count = COUNT_OF(pools), .groups = &cap, .group_count = 1};
    buffer trace = {0};
    buffer_add(&trace, (const char *)data, size);
    // The others keep their faults, and so reach the handling of cuts.
    if (size % 4 != 0) {
        repair_chunks((unsigned char *)trace.data, size);
    }
    sizing results = {.given = given,
                      .trace_names = (const char *[]){"a.trace"},
                      .trace_count = 1,
                      .replay_trace = replay_bytes,
                      .user = &trace,
                      .headroom = 2500,
                      .charts = true,
                      .ages = true};
    size_pools(&results);
    buffer text = {0};
    emit_sizing_table(&text, &results);
    emit_sizing_json(&text, &results);
    require(!strchr(text.data, '\033'));
    span page = emit_report(&results, NULL, 0, NULL);
    require(!span_find(page, "=\"nan") && !span_find(page, "=\"-nan"));
    free_since(mark);
    return 0;
}
