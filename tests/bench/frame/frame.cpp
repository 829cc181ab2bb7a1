// A whole game frame on poolc, beside the same game on other pools.
//
// The game has 20 pools of 48-byte objects. A frame advances time, updates every live object and
// releases those that hit the ground, looks up remembered handles, some of them stale, and spawns
// in bursts, which evict.
#include "frame/dense_pools.hpp"
#include "frame/game.hpp"
#include "frame/poolc_pools.hpp"
#include "frame/quake_pools.hpp"
#include "sections.hpp"
#ifdef HAVE_ENTT
#include "frame/entt_pools.hpp"
#endif

#include <cinttypes>
#include <cstdio>

namespace frame {
namespace {

// The musts are for the usual build alone.
#ifdef FRAME_ONLY_BUILD
constexpr const char *title = "A whole frame: " FRAME_ONLY_BUILD;
constexpr bool has_musts = false;
#else
constexpr const char *title = "A whole frame";
constexpr bool has_musts = true;
#endif

struct Workload {
    const char *name;
    uint32_t life, live;
    double must_dense, must_quake_scan, must_entt;
};

constexpr Workload workloads[] = {
    {"frame", 60, 2000, 1.42, 0.9, 1.0},
    {"frame", 60, 100000, 1.28, 0.9, 0.5},
    {"frame_busy", 10, 2000, 1.7, 1.0, 1.0},
    {"frame_busy", 10, 100000, 1.42, 0.97, 0.38},
};

// Each round starts from new pools, to vary where they are in memory.
constexpr uint32_t rounds = 3, passes = 11;

// Without the optimiser, the large games and long passes would take minutes.
#ifdef __OPTIMIZE__
constexpr uint32_t most_live = UINT32_MAX, updates_per_pass = 400000;
#else
constexpr uint32_t most_live = 2000, updates_per_pass = 100000;
#endif

using MakeGame = std::unique_ptr<AnyGame> (*)(const Script &);

struct Sides {
    std::vector<MakeGame> makers;
    std::vector<Timing> timings;

    template <class Pools> void add(const char *name, double must = no_must) {
        if (selection.has_side(name)) {
            makers.push_back([](const Script &script) -> std::unique_ptr<AnyGame> {
                return std::make_unique<Game<Pools>>(script);
            });
            timings.push_back({name, has_musts ? must : no_must, {}});
        }
    }
};

Sides chosen_sides(const Workload &workload) {
    Sides sides;
    sides.add<PoolcPools>("poolc");
    sides.add<QuakePools<QuakeLoop::list>>("quake3_list");
    sides.add<QuakePools<QuakeLoop::scan>>("quake3_scan", workload.must_quake_scan);
    sides.add<DensePools>("dense_slot_map", workload.must_dense);
#ifdef HAVE_ENTT
    sides.add<EnttPools>("EnTT", workload.must_entt);
#endif
    return sides;
}

// Nanoseconds for each frame. One more frame comes first, to bring this side back into the cache.
double time_frames(AnyGame &game, const Frame *frames, uint32_t count) {
    game.play(frames, 1);
    double start = cpu_nanoseconds();
    game.play(frames + 1, count);
    return (cpu_nanoseconds() - start) / count;
}

void race_frames(const Comparison &table, const Workload &workload) {
    std::string row = row_name(workload.name, workload.live);
    Sides sides = chosen_sides(workload);
    if (!selection.has_row(row) || sides.makers.empty()) {
        return;
    }
    const uint32_t warm_up = 4 * workload.life,
                   timed = std::max(8U, updates_per_pass / workload.live);
    const Script script(workload.life, workload.live, warm_up + passes * (timed + 1));
    Census latest{};
    for (uint32_t round = 0; round < rounds; round++) {
        std::vector<std::unique_ptr<AnyGame>> games;
        for (MakeGame make : sides.makers) {
            games.push_back(make(script));
            games.back()->play(script.frames.data(), warm_up);
        }
        for (uint32_t pass = 0; pass < passes; pass++) {
            const Frame *frames = &script.frames[warm_up + pass * (timed + 1)];
            for (std::size_t turn = 0; turn < games.size(); turn++) {
                std::size_t side = (turn + round + pass) % games.size();
                sides.timings[side].samples.push_back(time_frames(*games[side], frames, timed));
                Census census = games[side]->census();
                if (turn > 0 && census.checksum != latest.checksum) {
                    fail(sides.timings[side].side + " played another game than the side before it");
                }
                latest = census;
            }
        }
    }
    table.print(row, sides.timings);
    if (sides.makers.size() == 1) { // No other side has checked the result.
        std::fprintf(stderr, "%s ended with %" PRIu64 " live and checksum %016" PRIx64 "\n",
                     row.c_str(), latest.live, latest.checksum);
    }
}

} // namespace
} // namespace frame

void bench_frame() {
    Comparison table(frame::title, "ns", {"dense_slot_map", "quake3_scan", "quake3_list", "EnTT"});
    for (const frame::Workload &workload : frame::workloads) {
        if (workload.live <= frame::most_live) {
            frame::race_frames(table, workload);
        }
    }
}
