// What the benchmarks share: the instance, interleaved timing and the tables' format.
#ifndef POOLC_BENCH_HPP
#define POOLC_BENCH_HPP

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

struct Instance {
    float x, y, vx, vy;
    std::uint64_t serial, spare;
};
static_assert(sizeof(Instance) == 32);

struct Contender {
    std::string name;
    std::function<std::uint64_t()> run; // The timed work. It returns a checksum of what it saw.
    std::function<void()> prepare = [] {};
};

/// Median nanoseconds for each of `operations`, for each contender. The runs are interleaved, and
/// it exits if their checksums differ.
std::vector<double> race(const std::vector<Contender> &contenders, std::size_t operations,
                         int repeats = 21);

template <class Work> double nanoseconds_for(Work &&work) {
    auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start)
        .count();
}

std::string fixed(double value, int digits = 2);
void print_heading(const std::string &title, const std::vector<std::string> &columns);
void print_row(const std::vector<std::string> &cells);

/// "0.52", with "MISSED" after it if it is above `must`. A `must` of 0 is no target.
std::string verdict(double value, double must);

void bench_pools();
void bench_features();
void bench_scaling();
void bench_latency();
void bench_memory();
void bench_loading();
void bench_commands();

#endif
