#include "trace/recorder.h"

#include "base/allocation.h"
#include "base/error.h"
#include "format/blob.h"
#include "format/bytes.h"
#include "format/checksums.h"

#include <string.h>

enum { LONGEST_NUMBER = 10, LONGEST_RECORD = 1 + 2 * LONGEST_NUMBER + BLOB_LONGEST_NAME + 1 };

// A game that exits without unloading loses what is buffered: less than this much game time.
#define FLUSH_INTERVAL_NS UINT64_C(1000000000)

struct trace_recorder {
    const poolc_options *options;
    size_t used;
    size_t hook_start, hook_end; // Of the latest hook's record. The end is 0 if it is not buffered.
    uint64_t buffered_time;
    uint64_t spared; // A hash of the lives that the trace says are spared.
    uint32_t checksum;
    bool begun, failed;
    unsigned char chunk[CHUNK_HEADER_SIZE + CHUNK_LARGEST];
    crc_tables tables;
};

bool poolc_trace_open(trace_recorder **out, const poolc_options *options, poolc_error *error) {
    if (!options->trace.write) {
        return true;
    }
    *out = poolc_allocate(options, sizeof **out, error);
    if (!*out) {
        return false;
    }
    memset(*out, 0, offsetof(trace_recorder, chunk));
    (*out)->options = options;
    poolc_crc_init(&(*out)->tables);
    return true;
}

static void write_trace(trace_recorder *recorder, const unsigned char *bytes, size_t size) {
    const poolc_options *options = recorder->options;
    if (!recorder->failed && !options->trace.write(options->trace.user, bytes, size)) {
        recorder->failed = true;
        poolc_log(options, "the trace could not be written, so recording has stopped; "
                           "'poolc tune' can use what was written before");
    }
}

bool poolc_trace_flush(trace_recorder *recorder) {
    if (recorder && recorder->used > 0) {
        unsigned char *chunk = recorder->chunk;
        recorder->checksum = poolc_crc(&recorder->tables, recorder->checksum,
                                       chunk + CHUNK_HEADER_SIZE, recorder->used);
        write_le(chunk, recorder->used, 2);
        write_le(chunk + CHUNK_AT_COMPLEMENT, ~recorder->used, 2);
        write_le(chunk + CHUNK_AT_CHECKSUM, recorder->checksum, 4);
        write_trace(recorder, chunk, CHUNK_HEADER_SIZE + recorder->used);
        recorder->used = recorder->hook_end = 0;
        recorder->buffered_time = 0;
    }
    return !recorder || !recorder->failed;
}

static unsigned char *write_number(unsigned char *at, uint64_t number) {
    for (; number >= 0x80; number >>= 7) {
        *at++ = (unsigned char)(number | 0x80);
    }
    *at = (unsigned char)number;
    return at + 1;
}

static void make_room(trace_recorder *recorder) {
    if (recorder->used > CHUNK_LARGEST - LONGEST_RECORD) {
        poolc_trace_flush(recorder);
    }
}

NEVER_INLINE void poolc_trace_record(trace_recorder *recorder, unsigned first_byte, uint64_t a,
                                     uint64_t b) {
    make_room(recorder);
    unsigned char *records = recorder->chunk + CHUNK_HEADER_SIZE;
    unsigned char *at = records + recorder->used;
    int numbers = trace_number_count(first_byte);
    *at++ = (unsigned char)first_byte;
    at = numbers > 0 ? write_number(at, a) : at;
    at = numbers > 1 ? write_number(at, b) : at;
    recorder->used = (size_t)(at - records);
}

void poolc_trace_load(trace_recorder *recorder) {
    if (recorder->begun) {
        trace(recorder, TRACE_RELOAD, 0, 0);
    } else {
        unsigned char header[TRACE_HEADER_SIZE] = TRACE_MAGIC;
        write_le(header + TRACE_AT_VERSION, TRACE_VERSION, 4);
        write_trace(recorder, header, sizeof header);
        recorder->begun = true;
    }
}

// It ends the latest record, which has made room for it.
static void add_text(trace_recorder *recorder, const char *text, size_t size) {
    unsigned char *end = recorder->chunk + CHUNK_HEADER_SIZE + recorder->used;
    memcpy(end, text, size);
    end[size] = 0;
    recorder->used += size + 1;
}

void poolc_trace_pool(trace_recorder *recorder, uint32_t number,
                      const poolc_definition *definition) {
    trace(recorder, TRACE_POOL, number, definition->lifetime_ns);
    add_text(recorder, definition->name, strlen(definition->name));
    trace(recorder, TRACE_MAX_COUNT, number, definition->max_count);
}

NEVER_INLINE void poolc_trace_label(trace_recorder *recorder, uint32_t id, const char *label) {
    size_t size = 0;
    while (size < TRACE_LONGEST_LABEL && label[size]) {
        size++;
    }
    // A character of UTF-8 has up to three bytes that continue it.
    for (int i = 0; i < 3 && ((unsigned char)label[size] & 0xC0) == 0x80; i++) {
        size--;
    }
    trace(recorder, TRACE_LABEL, id, 0);
    add_text(recorder, label, size);
}

void poolc_trace_lives(trace_recorder *recorder, uint32_t pool, uint32_t first_id, uint64_t live) {
    for (uint64_t part = first_id / TRACE_IDS_A_RECORD; live; live >>= TRACE_IDS_A_RECORD, part++) {
        if ((uint32_t)live != 0) {
            trace(recorder, TRACE_LIVES, pool, part << TRACE_IDS_A_RECORD | (uint32_t)live);
        }
    }
}

bool poolc_trace_new_spared(trace_recorder *recorder, uint64_t hash) {
    bool is_new = hash != recorder->spared;
    if (is_new && recorder->spared != 0) {
        trace(recorder, TRACE_SPARE_NONE, 0, 0);
    }
    recorder->spared = hash;
    return is_new;
}

void poolc_trace_advance(trace_recorder *recorder, uint64_t step) {
    if (recorder) {
        trace(recorder, TRACE_ADVANCE, step, 0);
        recorder->buffered_time += step;
        if (recorder->buffered_time >= FLUSH_INTERVAL_NS) {
            poolc_trace_flush(recorder);
        }
    }
}

NEVER_INLINE void poolc_trace_hook(trace_recorder *recorder, trace_kind kind, uint64_t number) {
    if (recorder) {
        make_room(recorder);
        recorder->hook_start = recorder->used;
        trace(recorder, kind, number, 0);
        recorder->hook_end = recorder->used;
    }
}

NEVER_INLINE void poolc_trace_return(trace_recorder *recorder) {
    if (!recorder) {
        return;
    }
    if (recorder->hook_end > 0 && recorder->hook_end == recorder->used) {
        recorder->used = recorder->hook_start;
    } else {
        trace(recorder, TRACE_RETURN, 0, 0);
    }
    recorder->hook_end = 0;
}

void poolc_trace_close(trace_recorder *recorder) {
    if (!recorder) {
        return;
    }
    if (recorder->begun) {
        trace(recorder, TRACE_END_BYTE, 0, 0);
        poolc_trace_flush(recorder);
    }
    poolc_deallocate(recorder->options, recorder, sizeof *recorder);
}
