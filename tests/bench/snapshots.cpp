// Saving and restoring twenty plain pools, beside a memcpy of their live instances.
#include "ours.hpp"
#include "sections.hpp"

#include <algorithm>
#include <cstring>
#include <random>

namespace {

constexpr std::size_t pool_count = 20;

// The pools are 75% full, and churn has shuffled their ages.
Manager pools_in_play(std::size_t live) {
    std::size_t capacity = live / pool_count * 4 / 3;
    Manager manager = load(pools_with("maxCount: " + std::to_string(capacity), pool_count));
    std::vector<poolc_pool *> pools = pools_of(manager);
    std::vector<poolc_handle> handles(live);
    std::mt19937 random(1);
    for (std::size_t step = 0; step < 5 * live; step++) {
        std::size_t seat = step < live ? step : random() % live;
        poolc_release(manager.get(), handles[seat]);
        poolc_acquired got = poolc_acquire(pools[seat % pool_count]);
        *static_cast<Instance *>(got.instance) = {0, 0, 1, 1, step, 0};
        handles[seat] = got.handle;
    }
    return manager;
}

// A side whose checksum is the number of times that `work` succeeded.
template <class Work>
Side repeating(const char *name, std::size_t rounds, Work work, double must = no_must) {
    auto run = [rounds, work] {
        std::uint64_t successes = 0;
        for (std::size_t round = 0; round < rounds; round++) {
            successes += work();
        }
        return successes;
    };
    return {name, run, [] {}, must};
}

void race_snapshots(const Comparison &table, std::size_t live) {
    Manager manager = pools_in_play(live);
    std::vector<char> snapshot(poolc_save(manager.get(), nullptr, 0, nullptr));
    auto save = [&] {
        std::size_t size = poolc_save(manager.get(), snapshot.data(), snapshot.size(), nullptr);
        return size > 0 && size == snapshot.size();
    };
    auto restore = [&] {
        return poolc_restore(manager.get(), snapshot.data(), snapshot.size(), nullptr) == POOLC_OK;
    };
    if (!save()) {
        fail("cannot save the pools");
    }

    std::vector<Instance> from(live), to(live);
    auto copy = [&] {
        std::memcpy(to.data(), from.data(), live * sizeof(Instance));
        asm volatile("" : : "r"(to.data()) : "memory"); // Or the compiler drops the copy.
        return true;
    };
    std::size_t rounds = std::max<std::size_t>(8, 400000 / live);
    auto race_copy = [&](const char *name, auto work, double must) {
        std::string row = row_name(name, live);
        if (selection.has_row(row)) {
            table.print(row, race({repeating("poolc", rounds, work),
                                   repeating("memcpy", rounds, copy, must)},
                                  rounds * 1000));
        }
    };
    race_copy("Save", save, 18);
    race_copy("Restore", restore, 28);
}

} // namespace

void bench_snapshots() {
    Comparison table("Saving and restoring 20 plain pools", "microseconds", {"memcpy"});
    race_snapshots(table, 2000);
    race_snapshots(table, 100000);
}
