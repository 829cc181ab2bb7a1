// A trace file as a stream of recordings, and each recording as a stream of records. It holds only
// a few chunks at a time. The records of version 1 are converted to those of later versions.
#ifndef POOLC_TUNE_TRACE_READER_H
#define POOLC_TUNE_TRACE_READER_H

#include "base/text.h"
#include "format/checksums.h"
#include "format/trace.h"

typedef struct {
    trace_kind kind;
    int priority;
    uint64_t a, b;    ///< As format/trace.h lists them.
    const char *text; ///< A name or a label. Valid until the next record is read.
    /// It may have been made while an advance was running its timers, also outside a marked hook.
    bool may_precede_timers;
} trace_record;

typedef struct {
    const char *fault;  ///< NULL, or why it is refused.
    bool is_unreadable; ///< That is the system's fault, and not the file's.
    bool was_cut;       ///< A recording had no end record.
    uint32_t version;   ///< Of the present recording. 0 before the first.
    uint64_t offset;    ///< Of the next byte to be used.

    FILE *file;
    uint64_t unread;
    unsigned char ahead[4 * CHUNK_LARGEST]; // Bytes that have been read from the file.
    size_t ahead_start, ahead_end;
    unsigned char chunk[CHUNK_LARGEST];
    const unsigned char *at, *end; // The records that are left in `chunk`.
    bool has_more_chunks, chunk_is_cut;
    trace_record queued; // The second part of a converted record, unless its kind is TRACE_END.
    uint32_t checksum;
    crc_tables tables;
} trace_reader;

/// It reads only `size` bytes, so that a trace that is still growing is the same in each replay.
void trace_open(trace_reader *reader, FILE *file, uint64_t size);

/// False at the end of the file, or after a fault.
bool trace_next_recording(trace_reader *reader);

/// False at the end of the recording, or after a fault.
bool trace_next(trace_reader *reader, trace_record *record);

/// Looks at the next record's kind, and leaves the record to be read.
bool trace_next_is(trace_reader *reader, trace_kind kind);

/// For a record that is well formed but makes no sense. Returns false.
bool trace_damaged(trace_reader *reader, const char *how);

#endif
