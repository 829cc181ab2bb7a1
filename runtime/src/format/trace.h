// The trace's layout, shared by the recorder and `poolc tune`. docs/formats.md specifies it.
#ifndef POOLC_TRACE_FORMAT_H
#define POOLC_TRACE_FORMAT_H

#include <stdbool.h>

#define TRACE_MAGIC "\x89POOLT\r\n"

enum {
    TRACE_VERSION = 4,
    TRACE_AT_VERSION = 8,
    TRACE_HEADER_SIZE = 12,

    // Chunks of whole records follow the header. Each starts with its size, the size's complement,
    // and the CRC-32 of all records so far.
    CHUNK_AT_COMPLEMENT = 2,
    CHUNK_AT_CHECKSUM = 4,
    CHUNK_HEADER_SIZE = 8,
    CHUNK_LARGEST = 8192,

    // A record's first byte is its kind, with an acquire's priority in the top three bits.
    // From TRACE_FLAGS on, those bits are part of the kind.
    TRACE_PRIORITY_SHIFT = 5,
    // The end record sets those bits, so that only a recording that was cut can end in a zero.
    TRACE_END_BYTE = 0xE0,

    // The second number of TRACE_LIVES has a bit for each of 32 ids. Above those bits is the first
    // of the ids, divided by 32.
    TRACE_IDS_A_RECORD = 32,

    TRACE_LONGEST_LABEL = 63
};

// Each comment lists the numbers that follow the first byte.
typedef enum {
    TRACE_END,         //
    TRACE_RELOAD,      //
    TRACE_RELEASE,     // id
    TRACE_VICTIM,      // id: evicted by the runtime
    TRACE_PIN,         // id
    TRACE_UNPIN,       // id
    TRACE_TOUCH,       // id
    TRACE_NO_DEADLINE, // id
    TRACE_ADVANCE,     // nanoseconds
    TRACE_REFUSE,      // pool: an acquire that gave nothing
    TRACE_CLEAR,       // pool: the game begins to clear it
    TRACE_RETIRE,      // pool: a reload begins to clear it
    TRACE_ACQUIRE,     // pool, id
    TRACE_RECYCLE,     // pool, id: version 1 wrote this for a victim and the acquire in its slot
    TRACE_DEADLINE,    // id, nanoseconds
    TRACE_POOL,        // pool, lifetime; then the name and a zero byte

    // Version 2 added these.
    TRACE_MAX_COUNT,    // pool, maxCount
    TRACE_BYTES,        // pool, the size of an instance
    TRACE_LIVES,        // pool, ids: these are live after the restore
    TRACE_EXPIRE,       // id
    TRACE_CLEARED,      // id
    TRACE_EVICT,        // id: poolc_evict
    TRACE_END_OF_CLEAR, // pool
    TRACE_BUSY,         // pool: an acquire that no maxCount would have allowed
    TRACE_LIFE_HOOK,    // pool: on_acquire or on_release begins, for the record before this one
    TRACE_SLOT_HOOK,    // pool: on_create or on_destroy begins
    TRACE_RETURN,       // The latest hook returns.
    TRACE_RESTORE,      //

    // Version 3 added these.
    TRACE_SPARE_NONE, // No life is spared from eviction any more.
    TRACE_SPARE,      // id

    // Version 4 added these two families.
    TRACE_FLAGS = 0x1E,  // pool, its POOLC_NEVER_EVICT and POOLC_NEVER_REFUSE
    TRACE_FULL = 0x3E,   // pool, FULL_POOL or FULL_CAP
    TRACE_STRIDE = 0x5E, // pool, the distance between its instances
    TRACE_ALIGN = 0x7E,  // pool, their alignment

    TRACE_EVICT_WITH_ROOM = 0x1F, // id: poolc_evict, in a pool that was not full
    TRACE_LABEL = 0x3F,           // id; then the text and a zero byte
    TRACE_PREFAB_BYTES = 0x5F     // the memory that all the bound prefabs take
} trace_kind;

enum { FULL_POOL = 1, FULL_CAP = 2 };

static inline unsigned trace_family(unsigned first_byte) {
    return first_byte % (1u << TRACE_PRIORITY_SHIFT);
}

static inline unsigned trace_kind_of(unsigned first_byte) {
    return trace_family(first_byte) < TRACE_FLAGS ? trace_family(first_byte) : first_byte;
}

static inline bool is_trace_kind(unsigned kind, unsigned long version) {
    unsigned last = version == 1                        ? TRACE_POOL
                    : version == 2                      ? TRACE_RESTORE
                    : version == 3                      ? TRACE_SPARE
                    : trace_family(kind) == TRACE_FLAGS ? TRACE_ALIGN
                                                        : TRACE_PREFAB_BYTES;
    return kind <= last && (kind != TRACE_RECYCLE || version == 1);
}

static inline int trace_number_count(unsigned first_byte) {
    unsigned kind = trace_family(first_byte);
    return kind < TRACE_RELEASE || (kind >= TRACE_RETURN && kind <= TRACE_SPARE_NONE) ? 0
           : (kind >= TRACE_ACQUIRE && kind <= TRACE_LIVES) || kind == TRACE_FLAGS    ? 2
                                                                                      : 1;
}

#endif
