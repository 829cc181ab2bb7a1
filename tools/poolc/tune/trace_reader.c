#include "tune/trace_reader.h"

#include "format/blob.h"
#include "format/bytes.h"

#include <errno.h>

enum { MAGIC_SIZE = TRACE_AT_VERSION };

static bool end_recording(trace_reader *reader) {
    reader->at = reader->end;
    reader->queued.kind = TRACE_END;
    reader->has_more_chunks = false;
    return false;
}

static bool fail(trace_reader *reader, const char *fault) {
    reader->fault = reader->fault ? reader->fault : fault;
    return end_recording(reader);
}

bool trace_damaged(trace_reader *reader, const char *how) {
    return fail(reader, formatted("the trace is damaged near byte %s: %s; record it again",
                                  with_commas(reader->offset), how));
}

// ---- Bytes ----

static const unsigned char *next_bytes(const trace_reader *reader) {
    return reader->ahead + reader->ahead_start;
}

// Returns how many of the next bytes can be looked at: `wanted` or more, unless the file ends.
static size_t look_ahead(trace_reader *reader, size_t wanted) {
    size_t kept = reader->ahead_end - reader->ahead_start;
    if (kept < wanted && reader->unread > 0) {
        memmove(reader->ahead, next_bytes(reader), kept);
        size_t room = sizeof reader->ahead - kept;
        size_t asked = room < reader->unread ? room : (size_t)reader->unread;
        size_t got = fread(reader->ahead + kept, 1, asked, reader->file);
        if (ferror(reader->file)) {
            reader->is_unreadable = true;
            fail(reader, formatted("cannot read the file: %s", strerror(errno)));
        }
        reader->unread = got == asked ? reader->unread - got : 0;
        reader->ahead_start = 0;
        reader->ahead_end = kept + got;
    }
    return reader->ahead_end - reader->ahead_start;
}

static void skip(trace_reader *reader, size_t size) {
    reader->ahead_start += size;
    reader->offset += size;
}

static uint64_t skip_zeros(trace_reader *reader) {
    uint64_t start = reader->offset;
    while (look_ahead(reader, 1) > 0 && *next_bytes(reader) == 0) {
        skip(reader, 1);
    }
    return reader->offset - start;
}

static bool is_magic(const unsigned char *bytes, size_t available) {
    return available >= MAGIC_SIZE && memcmp(bytes, TRACE_MAGIC, MAGIC_SIZE) == 0;
}

static bool is_between_recordings(trace_reader *reader) {
    size_t available = look_ahead(reader, MAGIC_SIZE);
    return available == 0 || is_magic(next_bytes(reader), available);
}

// ---- Recordings ----

void trace_open(trace_reader *reader, FILE *file, uint64_t size) {
    *reader = (trace_reader){.file = file, .unread = size};
    poolc_crc_init(&reader->tables);
}

// 0 unless a whole header comes next.
static uint32_t next_version(trace_reader *reader) {
    size_t available = look_ahead(reader, TRACE_HEADER_SIZE);
    return available >= TRACE_HEADER_SIZE && is_magic(next_bytes(reader), available)
               ? read_u32(next_bytes(reader) + TRACE_AT_VERSION)
               : 0;
}

// After a recording there may be zeros, and the start of a header that was cut short.
static bool find_later_header(trace_reader *reader) {
    skip_zeros(reader);
    for (size_t available; (available = look_ahead(reader, TRACE_HEADER_SIZE)) > 0;) {
        if (next_version(reader) > 0) {
            return true;
        }
        size_t same = 0;
        while (same < available && same < MAGIC_SIZE &&
               next_bytes(reader)[same] == (unsigned char)TRACE_MAGIC[same]) {
            same++;
        }
        skip(reader, same == MAGIC_SIZE && available < TRACE_HEADER_SIZE ? available : same);
        skip_zeros(reader);
        if (!is_between_recordings(reader) || same == 0) {
            return trace_damaged(reader, "a recording has ended, and what follows is not another");
        }
        reader->was_cut = true;
    }
    return false;
}

bool trace_next_recording(trace_reader *reader) {
    if (reader->fault || (reader->version > 0 && !find_later_header(reader))) {
        return false;
    }
    reader->version = next_version(reader);
    if (reader->version == 0) {
        return fail(reader,
                    formatted("this is %s a poolc trace; give the file that the game's trace "
                              "writer wrote, in binary mode",
                              look_ahead(reader, 1) == 0 ? "an empty file, not" : "not"));
    }
    if (reader->version > TRACE_VERSION) {
        return fail(reader,
                    formatted("the trace has format version %lu, but poolc " POOLC_VERSION
                              " reads up to version %d; use the poolc that matches the game's "
                              "runtime",
                              (unsigned long)reader->version, TRACE_VERSION));
    }
    skip(reader, TRACE_HEADER_SIZE);
    reader->checksum = 0;
    reader->chunk_is_cut = false;
    reader->has_more_chunks = !reader->fault;
    return reader->has_more_chunks;
}

// ---- Chunks ----

// `size` includes the chunk's header.
static void take_chunk(trace_reader *reader, size_t size) {
    size_t records = size > CHUNK_HEADER_SIZE ? size - CHUNK_HEADER_SIZE : 0;
    memcpy(reader->chunk, next_bytes(reader) + size - records, records);
    reader->at = reader->chunk;
    reader->end = reader->chunk + records;
    skip(reader, size);
}

// A chunk that fails its checks was cut if it stops early, or ends in zeros, and then the file ends
// or another recording begins. False if it is damaged instead.
static bool take_cut_chunk(trace_reader *reader, size_t size, size_t available) {
    const unsigned char *bytes = next_bytes(reader);
    size_t kept = 0;
    while (kept < size && kept < available && !is_magic(bytes + kept, available - kept)) {
        kept++;
    }
    bool stops_early = kept < size;
    while (kept > 0 && bytes[kept - 1] == 0) {
        kept--;
    }
    take_chunk(reader, kept);
    // A whole recording of version 1 ends in a zero, and may end in a few.
    uint64_t fewest_zeros = reader->version == 1 ? 8 : 1;
    bool ends_in_zeros = skip_zeros(reader) >= fewest_zeros && kept < size;
    reader->has_more_chunks = false;
    reader->chunk_is_cut = reader->was_cut = true;
    return (stops_early || ends_in_zeros) && is_between_recordings(reader);
}

static bool next_chunk(trace_reader *reader) {
    size_t available = look_ahead(reader, CHUNK_HEADER_SIZE + CHUNK_LARGEST + MAGIC_SIZE);
    const unsigned char *header = next_bytes(reader);
    if (available < CHUNK_HEADER_SIZE || read_u16(header) > CHUNK_LARGEST ||
        (read_u16(header) ^ read_u16(header + CHUNK_AT_COMPLEMENT)) != 0xFFFF) {
        return take_cut_chunk(reader, CHUNK_HEADER_SIZE, available) ||
               trace_damaged(reader, "a chunk's size is wrong");
    }
    size_t size = CHUNK_HEADER_SIZE + read_u16(header);
    uint32_t checksum = read_u32(header + CHUNK_AT_CHECKSUM);
    if (size > available || checksum != poolc_crc(&reader->tables, reader->checksum,
                                                  header + CHUNK_HEADER_SIZE, read_u16(header))) {
        return take_cut_chunk(reader, size, available) ||
               trace_damaged(reader, "a checksum does not match, which also happens when two "
                                     "managers write to one file at the same time");
    }
    reader->checksum = checksum;
    take_chunk(reader, size);
    return true;
}

// ---- Records ----

static bool stop_at_incomplete_record(trace_reader *reader) {
    return reader->chunk_is_cut ? end_recording(reader)
                                : trace_damaged(reader, "a record is incomplete");
}

static inline bool read_number(trace_reader *reader, uint64_t *out) {
    uint64_t number = 0;
    const unsigned char *at = reader->at;
    for (unsigned shift = 0; at < reader->end; shift += 7) {
        if (shift > 56) {
            return trace_damaged(reader, "a number is too large");
        }
        number |= (uint64_t)(*at & 0x7F) << shift;
        if (*at++ < 0x80) {
            reader->at = at;
            *out = number;
            return true;
        }
    }
    return stop_at_incomplete_record(reader);
}

static bool read_text(trace_reader *reader, trace_record *record) {
    const unsigned char *zero = memchr(reader->at, 0, (size_t)(reader->end - reader->at));
    if (!zero) {
        return stop_at_incomplete_record(reader);
    }
    if (record->kind == TRACE_LABEL ? zero - reader->at > TRACE_LONGEST_LABEL
                                    : zero == reader->at || zero - reader->at > BLOB_LONGEST_NAME) {
        return trace_damaged(reader, "a pool's name is empty, or a name or a label is too long");
    }
    record->text = (const char *)reader->at;
    reader->at = zero + 1;
    return true;
}

static inline bool has_record(trace_reader *reader) {
    while (reader->at == reader->end) {
        if (!reader->has_more_chunks || !next_chunk(reader)) {
            return false;
        }
    }
    return true;
}

bool trace_next_is(trace_reader *reader, trace_kind kind) {
    return reader->queued.kind != TRACE_END
               ? reader->queued.kind == kind
               : has_record(reader) && trace_kind_of(*reader->at) == (unsigned)kind;
}

// Version 1 does not mark hooks, and one may have moved a deadline that was due. So its timers wait
// until their effect matters.
static void convert_version_1(trace_reader *reader, trace_record *record) {
    record->may_precede_timers = record->kind < TRACE_ADVANCE || record->kind > TRACE_RECYCLE;
    if (record->kind == TRACE_CLEAR || record->kind == TRACE_RETIRE) {
        reader->queued = (trace_record){.kind = TRACE_END_OF_CLEAR, .a = record->a};
    } else if (record->kind == TRACE_RECYCLE) {
        reader->queued = *record;
        reader->queued.kind = TRACE_ACQUIRE;
        *record = (trace_record){.kind = TRACE_VICTIM, .a = record->b};
    }
}

bool trace_next(trace_reader *reader, trace_record *record) {
    if (reader->queued.kind != TRACE_END) {
        *record = reader->queued;
        reader->queued.kind = TRACE_END;
        return true;
    }
    if (!has_record(reader)) {
        return false;
    }
    unsigned first = *reader->at++;
    unsigned kind = trace_kind_of(first);
    if (!is_trace_kind(kind, reader->version)) {
        return trace_damaged(reader, "a record is of no known kind");
    }
    if (kind == TRACE_END) {
        return reader->at == reader->end ? end_recording(reader)
                                         : trace_damaged(reader, "records follow the end record");
    }
    int numbers = trace_number_count(kind);
    *record =
        (trace_record){.kind = (trace_kind)kind,
                       .priority = (int)(first >> TRACE_PRIORITY_SHIFT),
                       .may_precede_timers = kind == TRACE_EXPIRE || kind == TRACE_LIFE_HOOK ||
                                             kind == TRACE_SLOT_HOOK};
    bool is_whole = (numbers < 1 || read_number(reader, &record->a)) &&
                    (numbers < 2 || read_number(reader, &record->b)) &&
                    ((kind != TRACE_POOL && kind != TRACE_LABEL) || read_text(reader, record));
    if (is_whole && reader->version == 1) {
        convert_version_1(reader, record);
    }
    return is_whole;
}
