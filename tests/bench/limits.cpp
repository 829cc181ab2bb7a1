// The slowest single call, and the memory that a slot costs.
#include "ours.hpp"
#include "sections.hpp"

#include <algorithm>
#include <chrono>
#include <random>

#include <sys/mman.h>
#include <unistd.h>

namespace {

using Times = std::vector<double>;

// The wall clock, since asking for processor time takes far longer than one call.
template <class Call> double nanoseconds_for(Call &&call) {
    auto start = std::chrono::steady_clock::now();
    call();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start)
        .count();
}

// Each call's least time over several identical runs, which leaves out the system's interruptions.
void print_slowest(const char *row, const std::function<void(Times &)> &run,
                   double must = no_must) {
    if (!selection.has_row(row) || !selection.has_side("poolc")) {
        return;
    }
    Times least;
    for (int repeat = 0; repeat < 5; repeat++) {
        Times times;
        times.reserve(1 << 21);
        run(times);
        least.resize(times.size(), 1e18);
        std::transform(times.begin(), times.end(), least.begin(), least.begin(),
                       [](double a, double b) { return std::min(a, b); });
    }
    print_row({row, verdict(*std::max_element(least.begin(), least.end()) / 1000, must)});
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

// Every instance but the newest two is pinned, so an eviction that searched would pass them all.
void time_pinned(Times &times, std::uint32_t capacity) {
    Poolc<> player(capacity);
    poolc_handle handle = 0;
    for (std::uint32_t i = 0; i < capacity; i++) {
        player.acquire(handle);
        if (i + 2 < capacity) {
            poolc_pin(player.manager, handle, true);
        }
    }
    for (int step = 0; step < 100; step++) {
        times.push_back(nanoseconds_for([&] { player.acquire(handle); }));
    }
}

// Only the oldest instance has the lowest priority, so its eviction searches all the others.
void time_priorities(Times &times, std::uint32_t capacity) {
    Poolc<Feature::priority> player(capacity);
    poolc_acquire_with(player.pool, 0, nullptr);
    for (std::uint32_t i = 0; i < capacity; i++) {
        times.push_back(nanoseconds_for([&] { poolc_acquire_with(player.pool, 1, nullptr); }));
    }
}

// Hands out fresh pages, whatever ran before, and counts those that became resident.
struct Pages {
    static constexpr std::size_t size = std::size_t(1) << 28;
    char *start = static_cast<char *>(
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    std::size_t used = 0;

    Pages() {
        madvise(start, size, MADV_NOHUGEPAGE);
    }
    Pages(const Pages &) = delete;
    Pages &operator=(const Pages &) = delete;
    ~Pages() {
        munmap(start, size);
    }

    Manager load_pool(const std::string &max_count) {
        poolc_options options{};
        options.allocator.user = this;
        options.allocator.allocate = [](void *user, std::size_t bytes) -> void * {
            auto *from = static_cast<Pages *>(user);
            from->used += bytes;
            return from->start + from->used - bytes;
        };
        return load(pools_with("maxCount: " + max_count), {instance_prefab()}, options);
    }

    std::size_t resident() const {
        auto page = std::size_t(sysconf(_SC_PAGESIZE));
        std::vector<unsigned char> flags(size / page);
        mincore(start, size, flags.data());
        return page * std::size_t(std::count(flags.begin(), flags.end(), 1));
    }
};

void time_growth(Times &times, std::uint32_t count) {
    Pages pages;
    Manager manager = pages.load_pool("unlimited");
    poolc_pool *pool = pools_of(manager)[0];
    for (std::uint32_t i = 0; i < count; i++) {
        times.push_back(nanoseconds_for([&] { poolc_acquire(pool); }));
    }
}

} // namespace

void bench_latency() {
    begin_table("The slowest single call", {"Calls", "Microseconds"});
    print_slowest("Acquire, evict and release at 1024",
                  [](Times &times) { time_bounded(times, 1024, false); });
    print_slowest("Acquire, evict and release at 1048576",
                  [](Times &times) { time_bounded(times, 1048576, false); });
    print_slowest("With release_after at 65536",
                  [](Times &times) { time_bounded(times, 65536, true); });
    print_slowest("Evict with nearly all pinned at 1048576",
                  [](Times &times) { time_pinned(times, 1048576); });
    print_slowest("Evict the only low priority at 65536",
                  [](Times &times) { time_priorities(times, 65536); });
    print_slowest(
        "Growing to 1000000", [](Times &times) { time_growth(times, 1000000); }, 3300);
}

void bench_memory() {
    const std::uint32_t slots = 1 << 20;
    const char *row = "A plain pool";
    if (!selection.has_row(row) || !selection.has_side("poolc")) {
        return;
    }
    Pages pages;
    Manager manager = pages.load_pool(std::to_string(slots));
    poolc_pool *pool = pools_of(manager)[0];
    for (std::uint32_t i = 0; i < 2 * slots; i++) {
        poolc_acquired got = poolc_acquire(pool);
        if (i % 4 == 0) {
            poolc_release(manager.get(), got.handle);
        }
    }
    auto per_slot = [](std::size_t bytes) { return double(bytes) / slots - sizeof(Instance); };
    begin_table("Bookkeeping for each slot, in bytes", {"Pool", "Reserved", "Touched"});
    print_row({row, verdict(per_slot(pages.used), 56), verdict(per_slot(pages.resident()), 28)});
}
