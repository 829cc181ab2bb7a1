// What the fuzzers of the compiler's readers require of every diagnostic.
#ifndef POOLC_FUZZ_DIAGNOSTICS_H
#define POOLC_FUZZ_DIAGNOSTICS_H

#include "base/diagnostics.h"
#include "fuzz.h"

static inline void check_location(location at) {
    if (at.file) {
        require(at.start <= at.end && at.end <= at.file->size);
        require(text_at(at).at <= line_at(at).end);
    }
}

/// `valid` is what the reader returned.
static inline void check_diagnostics(diagnostics *found, bool valid) {
    size_t errors = 0;
    for (const diagnostic *each = found->kept; each < found->kept + found->kept_count; each++) {
        errors += each->severity == SEVERITY_ERROR;
        for (span text = span_of(each->text); text.at < text.end;) {
            uint32_t character = take_character(&text);
            require(character < NOT_UTF8 && !is_control(character));
        }
        check_location(each->where.at);
        check_location(each->where.origin);
        check_location(each->note_at);
    }
    require(valid == (errors == 0));
}

#endif
