// `poolc compile --watch`.
#include "cli/files.h"
#include "cli/system.h"
#include "format/checksums.h"

enum { POLL_MILLISECONDS = 200, SETTLE_MILLISECONDS = 50 };

// NULL after the last.
static const char *input_at(const invocation *call, size_t index) {
    return index < call->operand_count ? call->operands[index]
                                       : option_nth(call, "prefabs", index - call->operand_count);
}

// It goes by each path, and not by an open file, because an editor may save by renaming.
static uint64_t hash_inputs(const invocation *call) {
    uint64_t hash = 0;
    for (size_t i = 0; input_at(call, i); i++) {
        path_info info = system_inspect(input_at(call, i));
        hash = mix_bits(mix_bits(mix_bits(hash ^ info.number) ^ info.size) ^ info.written_at);
    }
    return hash;
}

void watch_inputs(invocation *call, void (*run)(invocation *call)) {
    for (size_t i = 0; input_at(call, i); i++) {
        require_file(call, input_at(call, i), "--watch reads its inputs again");
    }
    for (uint64_t runs = 0, seen = 0;;) {
        void *mark = mark_memory();
        // An editor may take a moment to save. The wait also lets the files' clock move on, so that
        // a later save gets another time.
        uint64_t hash = hash_inputs(call);
        bool changed = runs == 0 || hash != seen;
        system_sleep(changed ? SETTLE_MILLISECONDS : POLL_MILLISECONDS);
        if (changed && hash_inputs(call) == hash) {
            seen = hash;
            invocation once = *call;
            if (run_to_end(&once, run) == EXIT_BAD_USAGE && runs == 0) {
                end_run(call, EXIT_BAD_USAGE);
            }
            runs++;
        }
        free_since(mark);
    }
}
