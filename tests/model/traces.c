#include "game.h"
#include "tune/trace_reader.h"

#include <string.h>

// What the present manager has written, and a hash of the labels that it was given.
static buffer written;
static uint64_t labels_given;

bool keep_trace(void *user, const void *bytes, size_t size) {
    (void)user;
    buffer_add(&written, bytes, size);
    return true;
}

static void add_label(uint64_t *hash, uint32_t id, const char *text, size_t size) {
    *hash = (*hash + id) * 31 + poolc_xxh64((const unsigned char *)text, size);
}

// The trace ends before an unload runs any hook.
static bool is_unloading(void) {
    const call *made = game.call;
    while (made && made->kind != UNLOAD) {
        made = made->outer;
    }
    return made != NULL;
}

#define TWENTY "12345678901234567890"
#define SIXTY TWENTY TWENTY TWENTY

void label(poolc_handle handle) {
    static const struct {
        const char *text;
        size_t kept;
    } labels[] = {{"boss", 4},         {NULL, 0},          {"", 0},
                  {SIXTY "123", 63},   {SIXTY "1234", 63}, {SIXTY "소리", 63},
                  {SIXTY "1소리", 61}, {SIXTY "🙂", 60}};
    unsigned nth = choose(COUNT_OF(labels));
    const char *text = labels[nth].text;
    bool is_live = poolc_get(game.manager, handle) != NULL;
    REQUIRE(poolc_label(game.manager, handle, text) == (is_live ? POOLC_OK : POOLC_STALE));
    if (is_live && !is_unloading()) {
        add_label(&labels_given, (uint32_t)handle, text ? text : "", labels[nth].kept);
    }
}

void check_trace(void) {
    if (written.size > 0) {
        FILE *file = fmemopen(written.data, written.size, "rb");
        REQUIRE(file);
        static trace_reader reader;
        trace_open(&reader, file, written.size);
        REQUIRE(trace_next_recording(&reader));
        uint64_t labels_read = 0;
        for (trace_record record; trace_next(&reader, &record);) {
            if (record.kind == TRACE_LABEL) {
                add_label(&labels_read, (uint32_t)record.a, record.text, strlen(record.text));
            }
        }
        REQUIRE(!trace_next_recording(&reader) && !reader.fault && !reader.was_cut);
        REQUIRE(labels_read == labels_given);
        fclose(file);
    }
    written.size = 0;
    labels_given = 0;
}
