// Measures the figures of docs/performance.md, and marks each one that misses its target.
#include "bench.hpp"
#include "sections.hpp"

#include <algorithm>
#include <cstdio>

#include <sched.h>

namespace {

struct Section {
    const char *name;
    void (*run)();
    const char *summary;
};

const Section sections[] = {
    {"frame", bench_frame, "a whole game frame, beside other pools"},
#ifndef FRAME_ONLY_BUILD
    {"updates", bench_updates, "a main loop that runs by age and spawns, beside two lists"},
    {"queries", bench_queries, "many short loops over small pools, beside intrusive lists"},
    {"calls", bench_calls, "acquire, release, evict and get, beside other pools"},
    {"visits", bench_visits, "a loop or a walk over every live instance"},
    {"features", bench_features, "what a pool's settings cost, beside a plain pool"},
    {"caps", bench_caps, "evicting in a capped group"},
    {"snapshots", bench_snapshots, "saving and restoring"},
    {"cpp", bench_cpp, "what the C++ layer costs, also in a debug build"},
    {"csharp", bench_csharp, "acquire and release from C#, beside a Stack<T>"},
    {"scaling", bench_scaling, "churn and eviction as the pool gets larger"},
    {"latency", bench_latency, "the slowest single call"},
    {"memory", bench_memory, "the bookkeeping for each slot"},
    {"loading", bench_loading, "loading a blob, and finding a pool"},
    {"compiling", bench_compiling, "the compiler's time and memory"},
    {"recording", bench_recording, "recording a trace, and poolc tune"},
    {"jobs", bench_jobs, "migrating, trimming, rebinding, create and import, at two sizes"},
#endif
};

int usage() {
    std::fputs("usage: tools/dev bench [SECTION...] [--row TEXT] [--side NAME]\n"
               "  --row TEXT   only the rows whose names contain TEXT, such as 'frame at 2000'\n"
               "  --side NAME  only poolc, or only the peer with that name, for a profiler\n"
               "sections:\n",
               stderr);
    for (const Section &section : sections) {
        std::fprintf(stderr, "  %-12s %s\n", section.name, section.summary);
    }
    std::fputs("the frame in other builds, which run when named, or with no arguments at all:\n"
               "  frame-clang  the game and the runtime built by clang\n"
               "  frame-O0     the game and its peers at -O0, with an optimised runtime\n"
               "  frame-all-O0 the runtime at -O0 too\n",
               stderr);
    return 2;
}

const Section *find_section(const std::string &name) {
    const Section *found = std::find_if(std::begin(sections), std::end(sections),
                                        [&](const Section &each) { return each.name == name; });
    return found == std::end(sections) ? nullptr : found;
}

// Two processors may differ in speed. Child processes inherit this.
void stay_on_one_processor() {
    cpu_set_t here;
    CPU_ZERO(&here);
    CPU_SET(std::size_t(sched_getcpu()), &here);
    sched_setaffinity(0, sizeof here, &here);
}

} // namespace

int main(int argc, char **argv) {
    std::vector<Section> chosen;
    for (int i = 1; i < argc; i++) {
        std::string argument = argv[i];
        if (argument == "--row" && i + 1 < argc) {
            selection.row = argv[++i];
        } else if (argument == "--side" && i + 1 < argc) {
            selection.side = argv[++i];
        } else if (const Section *section = find_section(argument)) {
            chosen.push_back(*section);
        } else {
            return usage();
        }
    }
    if (chosen.empty()) {
        chosen.assign(std::begin(sections), std::end(sections));
    }
    stay_on_one_processor();
    for (const Section &section : chosen) {
        section.run();
    }
    if (rows_printed() == 0) {
        std::fputs("bench: no row has that name and side\n", stderr);
        return usage();
    }
}
