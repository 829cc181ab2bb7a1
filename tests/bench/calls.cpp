// Single calls on one pool, beside the peers and beside a plain pool.
#include "peers.hpp"
#include "sections.hpp"
#include "workloads.hpp"

namespace {

struct Musts {
    double boost = no_must, malloc = no_must, entt = 0.95;
};

void race_peers(const Comparison &table, const char *name, Work work, std::uint32_t capacity,
                Musts musts) {
    std::string row = row_name(name, capacity);
    if (!selection.has_row(row)) {
        return;
    }
    Trace trace(work, capacity);
    std::vector<Side> sides = {side_of<Poolc<>>("poolc", trace)};
    if (work != Work::get) { // These peers have pointers, and no handles.
        sides.push_back(side_of<Listed<BoostStore>>("boost::pool", trace, musts.boost));
        sides.push_back(side_of<Listed<MallocStore>>("malloc", trace, musts.malloc));
        sides.push_back(side_of<Listed<ColonyStore>>("plf::colony", trace));
    }
#ifdef HAVE_ENTT
    sides.push_back(side_of<Listed<EnttStore>>("EnTT", trace, musts.entt));
#endif
    table.print(row, race(sides, trace.steps.size()));
}

template <class Ours, class Peer>
void race_pair(const Comparison &table, const std::string &row, Work work, std::uint32_t capacity,
               const char *peer, double must) {
    if (selection.has_row(row)) {
        Trace trace(work, capacity);
        table.print(row, race({side_of<Ours>("poolc", trace), side_of<Peer>(peer, trace, must)},
                              trace.steps.size()));
    }
}

template <Feature feature>
void race_plain(const Comparison &table, const char *name, std::uint32_t capacity, double must) {
    race_pair<Poolc<feature>, Poolc<>>(table, row_name(name, capacity), Work::churn, capacity,
                                       "plain", must);
}

} // namespace

void bench_calls() {
    Comparison table("Single calls", "ns", {"boost::pool", "malloc", "plf::colony", "EnTT"});
    for (std::uint32_t capacity : capacities) {
        race_peers(table, "Churn", Work::churn, capacity, {3.7, 1.15});
        race_peers(table, "Evict, freshly filled", Work::evict, capacity, {2.7});
        race_peers(table, "Evict, shuffled ages", Work::evict_shuffled, capacity,
                   {capacity == 65536 ? 1.2 : no_must});
        race_peers(table, "Evict, 25% releases", Work::evict_mixed, capacity, {2.2});
        race_pair<Poolc<Feature::hooks>, Listed<BoostStore, true>>(
            table, row_name("Evict, with hooks", capacity), Work::evict, capacity, "boost::pool",
            5.4);
        race_peers(table, "Handle to pointer", Work::get, capacity, {no_must, no_must, 0.8});
    }
}

void bench_features() {
    Comparison table("Beside a plain pool", "ns", {"plain"});
    for (std::uint32_t capacity : capacities) {
        race_plain<Feature::lifetime>(table, "Lifetime churn", capacity, 2.6);
        race_plain<Feature::priority>(table, "Priority churn", capacity, 1.8);
    }
    race_plain<Feature::zeroing>(table, "Churn with zeroing", 1024, no_must);
    race_plain<Feature::pin>(table, "Churn with one pin", 1024, 1.1);
    race_plain<Feature::idle_timeout>(table, "Churn with an idleTimeout", 1024, 2.6);
    race_plain<Feature::cap>(table, "Churn under an unreached cap", 1024, 2.2);
}

void bench_scaling() {
    begin_table("Nanoseconds as the pool gets larger",
                {"Capacity", "Churn: poolc", "Churn: boost::pool", "Evict, shuffled: poolc",
                 "Evict, shuffled: boost::pool"});
    for (std::uint32_t capacity = 1024; capacity <= 1048576; capacity *= 4) {
        std::vector<std::string> cells = {std::to_string(capacity)};
        if (!selection.has_row(cells[0]) || !selection.side.empty()) {
            continue;
        }
        for (Work work : {Work::churn, Work::evict_shuffled}) {
            Trace trace(work, capacity, 1 << 20);
            for (const Timing &timing : race({side_of<Poolc<>>("poolc", trace),
                                              side_of<Listed<BoostStore>>("boost::pool", trace)},
                                             trace.steps.size(), 7)) {
                cells.push_back(fixed(median(timing.samples), 1));
            }
        }
        print_row(cells);
    }
}
