// Pool workloads, beside the peers.
#include "peers.hpp"
#include "workloads.hpp"

#include <map>
#include <unordered_map>

namespace {

const char *const columns[] = {"boost::pool", "malloc", "plf::colony", "EnTT", "limit"};
const std::uint32_t capacities[] = {1024, 65536};
using Musts = std::map<std::string, double>;

// poolc is the first contender. Each peer's cell is poolc's time divided by the peer's.
void print_race(const std::string &name, std::uint32_t capacity,
                const std::vector<Contender> &contenders, std::size_t operations, Musts musts) {
    std::vector<double> times = race(contenders, operations);
    std::vector<std::string> cells = {name, std::to_string(capacity), fixed(times[0], 1)};
    for (const char *column : columns) {
        cells.emplace_back();
        for (std::size_t i = 1; i < contenders.size(); i++) {
            if (contenders[i].name == column) {
                cells.back() = verdict(times[0] / times[i], musts[column]);
            }
        }
    }
    print_row(cells);
}

void race_on(const char *name, Work work, std::uint32_t capacity, Musts musts) {
    Trace trace(work, capacity);
    std::vector<Contender> contenders = {contender<Poolc<>>("poolc", trace)};
    if (work != Work::get) {
        contenders.push_back(contender<Listed<BoostStore>>("boost::pool", trace));
        contenders.push_back(contender<Listed<MallocStore>>("malloc", trace));
        contenders.push_back(contender<Listed<ColonyStore>>("plf::colony", trace));
    }
    if (work == Work::evict) {
        contenders.push_back(contender<RingBuffer>("limit", trace));
    } else if (work == Work::get) {
        contenders.push_back(contender<Listed<BoostStore>>("limit", trace)); // A raw pointer.
    }
#ifdef HAVE_ENTT
    contenders.push_back(contender<Listed<EnttStore>>("EnTT", trace));
#endif
    musts["EnTT"] = 0.9;
    print_race(name, capacity, contenders, trace.steps.size(), musts);
}

void race_with_hooks(const char *name, Work work, std::uint32_t capacity, const Musts &musts) {
    Trace trace(work, capacity);
    print_race(name, capacity,
               {contender<Poolc<Feature::hooks>>("poolc", trace),
                contender<Listed<BoostStore, true>>("boost::pool", trace)},
               trace.steps.size(), musts);
}

struct DenseArray {
    std::vector<Instance> instances;
    template <class Visit> void each(Visit visit) {
        for (Instance &instance : instances) {
            visit(instance);
        }
    }
};

// A bullet's update: move, and test a bound. Without the test, gcc's dense loop takes about one
// cycle an instance, which shows the iterator's own cost.
template <bool bounds, class Pool> [[gnu::noinline]] std::uint64_t move_all(Pool &pool, float dt) {
    std::uint64_t sum = 0;
    pool.each([&sum, dt](Instance &instance) {
        instance.x += instance.vx * dt;
        instance.y += instance.vy * dt;
        if (bounds && instance.y > 1e9F) {
            instance.vy = -instance.vy;
        }
        sum += instance.serial;
    });
    return sum;
}

struct Visits {
    std::size_t frames;
    bool bounds;
};

template <class Pool>
Contender visitor(const char *name, const std::shared_ptr<Pool> &pool, Visits visits) {
    return {name, [pool, visits] {
                auto *update = visits.bounds ? move_all<true, Pool> : move_all<false, Pool>;
                std::uint64_t sum = 0;
                for (std::size_t frame = 0; frame < visits.frames; frame++) {
                    sum += update(*pool, float(frame % 2));
                }
                return sum;
            }};
}

// Fills a pool, then releases all but the instances in `kept`.
template <class Pool> std::shared_ptr<Pool> thinned(const std::vector<bool> &kept) {
    auto pool = std::make_shared<Pool>(std::uint32_t(kept.size()));
    std::vector<typename Pool::Handle> handles(kept.size());
    for (std::size_t i = 0; i < kept.size(); i++) {
        *pool->acquire(handles[i]) = Instance{0, 0, 1, 1, i, 0};
    }
    for (std::size_t i = 0; i < kept.size(); i++) {
        if (!kept[i]) {
            pool->release(handles[i]);
        }
    }
    return pool;
}

void race_visits(std::uint32_t capacity, std::uint32_t percent, bool bounds, double must) {
    std::size_t live = capacity * percent / 100;
    std::vector<bool> kept(capacity);
    std::fill_n(kept.begin(), live, true);
    std::shuffle(kept.begin(), kept.end(), std::mt19937(capacity));
    auto dense = std::make_shared<DenseArray>();
    for (std::size_t i = 0; i < capacity; i++) {
        if (kept[i]) {
            dense->instances.push_back({0, 0, 1, 1, i, 0});
        }
    }
    Visits visits = {(1 << 21) / live, bounds};
    std::vector<Contender> contenders = {
        visitor("poolc", thinned<Poolc<>>(kept), visits), visitor("limit", dense, visits),
        visitor("plf::colony", thinned<Listed<ColonyStore>>(kept), visits)};
#ifdef HAVE_ENTT
    contenders.push_back(visitor("EnTT", thinned<Listed<EnttStore>>(kept), visits));
#endif
    print_race((bounds ? "Visit all, " : "Bare visit, ") + std::to_string(percent) + "% full",
               capacity, contenders, visits.frames * live,
               bounds ? Musts{{"limit", must}, {"EnTT", 0.9}} : Musts{});
}

void race_lookups() {
    std::vector<std::string> names;
    std::vector<poolc_key> keys;
    std::vector<poolc_definition> pools;
    names.reserve(600);
    for (int i = 0; i < 600; i++) {
        names.push_back("BulletEnemy" + std::to_string(i));
        keys.push_back(poolc_key_of(names.back().c_str()));
        pools.push_back(pool_named(names.back().c_str(), 1));
    }
    poolc_manager *manager = load(pools);
    std::unordered_map<std::string, poolc_pool *> map;
    for (const std::string &name : names) {
        map[name] = poolc_find(manager, name.c_str(), nullptr);
    }
    Trace trace(Work::get, 800);
    auto finder = [&](const char *name, auto find) {
        return Contender{name, [&trace, find] {
                             std::uint64_t sum = 0;
                             for (std::uint32_t i : trace.steps) {
                                 sum += reinterpret_cast<std::uintptr_t>(find(i));
                             }
                             return sum;
                         }};
    };
    std::vector<Contender> finders = {
        finder("poolc_find_key", [&](auto i) { return poolc_find_key(manager, keys[i], nullptr); }),
        finder("poolc_find",
               [&](auto i) { return poolc_find(manager, names[i].c_str(), nullptr); }),
        finder("std::unordered_map by name", [&](auto i) { return map.find(names[i])->second; })};
    std::vector<double> times = race(finders, trace.steps.size());
    print_heading("Finding one of 600 pools", {"Call", "ns"});
    for (std::size_t i = 0; i < finders.size(); i++) {
        print_row({finders[i].name, fixed(times[i], 1)});
    }
    poolc_unload(manager);
}

} // namespace

void bench_pools() {
    std::vector<std::string> heading = {"Workload", "Capacity", "poolc, ns"};
    heading.insert(heading.end(), std::begin(columns), std::end(columns));
    print_heading("poolc's time divided by each peer's", heading);
    for (std::uint32_t capacity : capacities) {
        race_on("Churn", Work::churn, capacity, {{"malloc", 0.8}, {"boost::pool", 2.4}});
        race_on("Evict, freshly filled", Work::evict, capacity, {{"boost::pool", 2.0}});
        race_on("Evict, shuffled ages", Work::evict_shuffled, capacity,
                {{"boost::pool", capacity == 65536 ? 0.8 : 0}});
        race_on("Evict, 25% releases", Work::evict_mixed, capacity, {{"boost::pool", 1.7}});
        race_with_hooks("Evict, with hooks", Work::evict, capacity, {{"boost::pool", 3.0}});
        race_with_hooks("Churn, with hooks", Work::churn, capacity, {});
        race_on("Handle to pointer", Work::get, capacity, {});
        for (bool bounds : {true, false}) {
            race_visits(capacity, 100, bounds, 1.3);
            race_visits(capacity, 50, bounds, 2.3);
            race_visits(capacity, 5, bounds, 3.3);
        }
    }
}

void bench_features() {
    print_heading("Nanoseconds with other settings",
                  {"Workload", "Capacity", "Plain", "Lifetime", "Priority", "Tutorial scan"});
    for (std::uint32_t capacity : capacities) {
        for (Work work : {Work::churn, Work::evict}) {
            Trace trace(work, capacity);
            std::vector<std::string> cells = {work == Work::churn ? "Churn" : "Evict",
                                              std::to_string(capacity)};
            for (double time : race({contender<Poolc<>>("plain", trace),
                                     contender<Poolc<Feature::lifetime>>("lifetime", trace),
                                     contender<Poolc<Feature::priority>>("priority", trace)},
                                    trace.steps.size())) {
                cells.push_back(fixed(time, 1));
            }
            cells.emplace_back();
            if (work == Work::churn) {
                Trace brief(work, capacity, 1 << 13);
                brief.shuffle.clear();
                cells.back() = fixed(race({contender<Poolc<>>("plain", brief),
                                           contender<Listed<ScanStore>>("scan", brief)},
                                          brief.steps.size(), 3)[1],
                                     0);
            }
            print_row(cells);
        }
    }
    race_lookups();
}

void bench_scaling() {
    print_heading("Nanoseconds as the pool gets larger",
                  {"Capacity", "Churn: poolc", "Churn: boost::pool", "Evict, shuffled: poolc",
                   "Evict, shuffled: boost::pool"});
    for (std::uint32_t capacity = 1024; capacity <= 1048576; capacity *= 4) {
        std::vector<std::string> cells = {std::to_string(capacity)};
        for (Work work : {Work::churn, Work::evict_shuffled}) {
            Trace trace(work, capacity, 1 << 20);
            for (double time : race({contender<Poolc<>>("poolc", trace),
                                     contender<Listed<BoostStore>>("boost::pool", trace)},
                                    trace.steps.size(), 7)) {
                cells.push_back(fixed(time, 1));
            }
        }
        print_row(cells);
    }
}
