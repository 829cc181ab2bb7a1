// The slowest single call, and the memory that a slot costs.
#include "ours.hpp"

#include <algorithm>
#include <random>

#include <sys/mman.h>
#include <unistd.h>

namespace {

using Times = std::vector<double>;

// Each call's least time over several identical runs, which leaves out the system's interruptions.
void print_slowest(const char *name, const std::function<void(Times &)> &run) {
    Times least;
    for (int repeat = 0; repeat < 5; repeat++) {
        Times times;
        times.reserve(1 << 21);
        run(times);
        least.resize(times.size(), 1e18);
        std::transform(times.begin(), times.end(), least.begin(), least.begin(),
                       [](double a, double b) { return std::min(a, b); });
    }
    std::sort(least.begin(), least.end());
    print_row({name, fixed(least[least.size() / 2], 0), fixed(least.back(), 0)});
}

void time_bounded(Times &times, std::uint32_t capacity, bool deadlines) {
    Poolc<> player(capacity);
    std::vector<poolc_handle> handles(capacity);
    std::mt19937 random(capacity);
    for (std::uint32_t step = 0; step < 2 * capacity + 200000; step++) {
        poolc_handle &handle = handles[random() % capacity];
        bool release = random() % 4 == 0;
        double delay = double(random() % 1000);
        times.push_back(nanoseconds_for([&] {
            if (release) {
                player.release(handle);
            } else if (player.acquire(handle) && deadlines) {
                poolc_release_after(player.manager, handle, delay);
            }
        }));
    }
}

void time_growth(Times &times, std::uint32_t others, std::uint32_t count) {
    poolc_manager *manager =
        load({pool_named("others", others), pool_named("growing", POOLC_UNLIMITED)});
    poolc_pool *pool = poolc_find(manager, "others", nullptr);
    for (std::uint32_t i = 0; i < others; i++) {
        poolc_acquire(pool);
    }
    pool = poolc_find(manager, "growing", nullptr);
    for (std::uint32_t i = 0; i < count; i++) {
        times.push_back(nanoseconds_for([&] { poolc_acquire(pool); }));
    }
    poolc_unload(manager);
}

// Hands out fresh pages, so that those which became resident can be counted.
struct Pages {
    static constexpr std::size_t size = std::size_t(1) << 28;
    char *start = static_cast<char *>(
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    std::size_t used = 0;

    std::size_t resident() const {
        auto page = std::size_t(sysconf(_SC_PAGESIZE));
        std::vector<unsigned char> flags(size / page);
        mincore(start, size, flags.data());
        return page * std::size_t(std::count(flags.begin(), flags.end(), 1));
    }
};

} // namespace

void bench_latency() {
    print_heading("Single calls, in nanoseconds", {"Calls", "Median", "Slowest"});
    print_slowest("Reading the clock, included below", [](Times &times) {
        std::generate_n(std::back_inserter(times), 1000, [] { return nanoseconds_for([] {}); });
    });
    print_slowest("Acquire, evict and release: 1,024",
                  [](Times &t) { time_bounded(t, 1024, false); });
    print_slowest("The same: 65,536", [](Times &t) { time_bounded(t, 65536, false); });
    print_slowest("The same: 1,048,576", [](Times &t) { time_bounded(t, 1048576, false); });
    print_slowest("The same with release_after: 65,536",
                  [](Times &t) { time_bounded(t, 65536, true); });
    print_slowest("Growing to 100,000 beside 1,000,000 live",
                  [](Times &t) { time_growth(t, 1000000, 100000); });
    print_slowest("Growing to 1,000,000", [](Times &t) { time_growth(t, 1, 1000000); });
}

void bench_memory() {
    const std::uint32_t slots = 1 << 20;
    Pages pages;
    madvise(pages.start, Pages::size, MADV_NOHUGEPAGE);
    poolc_options options{};
    options.allocator.user = &pages;
    options.allocator.allocate = [](void *user, std::size_t size) -> void * {
        auto *from = static_cast<Pages *>(user);
        from->used += size;
        return from->start + from->used - size;
    };
    poolc_manager *manager = load({pool_named("pool", slots)}, instance_prefab(), options);
    poolc_pool *pool = poolc_find(manager, "pool", nullptr);
    for (std::uint32_t i = 0; i < 2 * slots; i++) {
        poolc_acquired got = poolc_acquire(pool);
        if (i % 4 == 0) {
            poolc_release(manager, got.handle);
        }
    }
    auto per_slot = [](std::size_t bytes) { return double(bytes) / slots - sizeof(Instance); };
    print_heading("Bookkeeping for each slot of a plain pool, in bytes", {"Reserved", "Touched"});
    print_row({verdict(per_slot(pages.used), 42), verdict(per_slot(pages.resident()), 14)});
    poolc_unload(manager);
    munmap(pages.start, Pages::size);
}
