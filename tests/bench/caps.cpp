// Evicting in a capped group of twenty pools, beside evicting in one plain pool of the same size.
#include "ours.hpp"
#include "sections.hpp"

#include <random>

namespace {

constexpr std::uint32_t pool_count = 20, cap = 1024;
constexpr std::size_t step_count = 1 << 17;

// Each acquire is from `next_pool(step)`. Returns how many of them evicted.
template <class NextPool> [[gnu::noinline]] std::uint64_t acquire_many(NextPool next_pool) {
    std::uint64_t evictions = 0;
    for (std::size_t step = 0; step < step_count; step++) {
        poolc_acquired got = poolc_acquire(next_pool(step));
        if (got.instance) {
            static_cast<Instance *>(got.instance)->serial = step;
        }
        evictions += got.evicted != 0;
    }
    return evictions;
}

} // namespace

void bench_caps() {
    const char *row = "Evict in a group of 20 pools";
    if (!selection.has_row(row)) {
        return;
    }
    // Any one pool could hold the whole cap, so every victim is the group's choice.
    std::string limit = "maxCount: " + std::to_string(cap);
    Manager group = load("groups: [{name: all, " + limit + "}]\n" +
                         pools_with(limit + ", prewarm: all, groups: all", pool_count));
    std::vector<poolc_pool *> members = pools_of(group);
    std::vector<poolc_pool *> steps(step_count);
    std::mt19937 random(1);
    for (poolc_pool *&pool : steps) {
        pool = members[random() % pool_count];
    }
    Poolc<> plain(cap);

    auto in_group = [&] {
        return acquire_many([pools = steps.data()](std::size_t step) { return pools[step]; });
    };
    auto in_plain = [&] { return acquire_many([pool = plain.pool](std::size_t) { return pool; }); };
    in_group(); // These fill the pools.
    in_plain();
    Comparison("Shared caps", "ns", {"plain"})
        .print(row, race({{"poolc", in_group}, {"plain", in_plain, [] {}, 20}}, step_count));
}
