// Prints the tables of docs/performance.md. Arguments choose sections.
#include "bench.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include <sched.h>

std::vector<double> race(const std::vector<Contender> &contenders, std::size_t operations,
                         int repeats) {
    std::vector<std::vector<double>> times(contenders.size());
    for (int repeat = 0; repeat < repeats; repeat++) {
        std::uint64_t expected = 0;
        for (std::size_t i = 0; i < contenders.size(); i++) {
            std::uint64_t checksum = 0;
            contenders[i].prepare();
            times[i].push_back(nanoseconds_for([&] { checksum = contenders[i].run(); }));
            if (i > 0 && checksum != expected) {
                std::fprintf(stderr, "%s did other work than %s\n", contenders[i].name.c_str(),
                             contenders[0].name.c_str());
                std::exit(1);
            }
            expected = checksum;
        }
    }
    std::vector<double> medians;
    for (auto &samples : times) {
        std::sort(samples.begin(), samples.end());
        medians.push_back(samples[samples.size() / 2] / double(operations));
    }
    return medians;
}

std::string fixed(double value, int digits) {
    char text[32];
    std::snprintf(text, sizeof text, "%.*f", digits, value);
    return text;
}

std::string verdict(double value, double must) {
    return fixed(value) + (must > 0 && value > must ? " MISSED" : "");
}

void print_row(const std::vector<std::string> &cells) {
    for (const std::string &cell : cells) {
        std::printf("| %s ", cell.c_str());
    }
    std::puts("|");
    std::fflush(stdout);
}

void print_heading(const std::string &title, const std::vector<std::string> &columns) {
    std::printf("\n### %s\n\n", title.c_str());
    print_row(columns);
    print_row(std::vector<std::string>(columns.size(), "---"));
}

int main(int argc, char **argv) {
    const std::pair<const char *, void (*)()> sections[] = {
        {"pools", bench_pools},      {"features", bench_features}, {"scaling", bench_scaling},
        {"latency", bench_latency},  {"memory", bench_memory},     {"loading", bench_loading},
        {"commands", bench_commands}};
    // Contenders, child processes included, share one processor, since two may differ in speed.
    cpu_set_t here;
    CPU_ZERO(&here);
    CPU_SET(std::size_t(sched_getcpu()), &here);
    sched_setaffinity(0, sizeof here, &here);
    std::vector<std::string> chosen(argv + 1, argv + argc);
    bool ran = false;
    for (auto [name, run] : sections) {
        if (chosen.empty() || std::count(chosen.begin(), chosen.end(), name) > 0) {
            run();
            ran = true;
        }
    }
    if (!ran) {
        std::fputs("sections: pools features scaling latency memory loading commands\n", stderr);
    }
    return ran ? 0 : 2;
}
