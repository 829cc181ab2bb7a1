// What the benchmarks share: choosing rows, interleaved timing and the tables' format.
#ifndef POOLC_BENCH_HPP
#define POOLC_BENCH_HPP

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

[[noreturn]] void fail(const std::string &message);

// ---- What the command line chose ----

struct Selection {
    std::string row;  // Run only the rows whose names contain this.
    std::string side; // Unless empty, run only the side with this name.

    bool has_row(const std::string &name) const {
        return name.find(row) != std::string::npos;
    }
    bool has_side(const std::string &name) const {
        return side.empty() || side == name;
    }
};
extern Selection selection;

/// The numbers that a game's script is made from. Every build gives the same ones.
class ScriptRandom {
  public:
    /// `limit` is at most 256.
    std::uint8_t below(std::uint32_t limit) {
        seed_ = seed_ * 6364136223846793005U + 1442695040888963407U;
        return std::uint8_t((seed_ >> 33) % limit);
    }

  private:
    std::uint64_t seed_ = 1;
};

// ---- Timing ----

/// A `must` is the most that a figure may be. For a peer, that figure is poolc's time divided by
/// the peer's. The musts are set for the processor that docs/performance.md names.
constexpr double no_must = 0;

struct Side {
    std::string name;
    std::function<std::uint64_t()> run; // The timed work. It returns a checksum of what it saw.
    std::function<void()> prepare = [] {};
    double must = no_must;
};

struct Timing {
    std::string side;
    double must;
    std::vector<double> samples;
};

/// Of this thread and of the commands that it has run, so other programs' time is left out.
double cpu_nanoseconds();

double median(std::vector<double> values);

/// Times the chosen sides in turn, and fails if their checksums differ. Each sample is nanoseconds
/// divided by `divisor`, which is usually the number of operations.
std::vector<Timing> race(std::vector<Side> sides, std::size_t divisor, int repeats = 21);

// ---- Tables ----

/// "Churn at 1024".
std::string row_name(const std::string &workload, std::size_t size);

std::string fixed(double value, int digits = 2);

/// "0.52", "0.52 (must 0.90)" or "0.95 (must 0.90) MISSED".
std::string verdict(double value, double must);

/// The heading is printed with the first row, so a table whose rows were not chosen is left out.
void begin_table(const std::string &title, const std::vector<std::string> &columns);
void print_row(const std::vector<std::string> &cells);
std::size_t rows_printed();

/// A table of poolc's time, and of that time divided by each peer's.
class Comparison {
  public:
    Comparison(const std::string &title, const std::string &unit, std::vector<std::string> peers);

    /// The first timing is poolc's, or that of the one side that was chosen.
    void print(const std::string &row, const std::vector<Timing> &timings) const;

  private:
    std::vector<std::string> peers_;
};

#endif
