// The real `poolc` command, with its start-up and its files.
#include "ours.hpp"
#include "yaml.hpp"

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <sstream>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

void save(const char *path, const std::string &text) {
    std::ofstream(path, std::ios::binary) << text;
}

// Runs poolc, behind any `words`, and exits unless it gives the expected code.
void run(const std::string &arguments, int expected, std::vector<std::string> words = {}) {
    std::istringstream split(arguments);
    words.emplace_back(POOLC_COMMAND);
    words.insert(words.end(), std::istream_iterator<std::string>(split), {});
    std::vector<char *> argv(words.size() + 1);
    std::transform(words.begin(), words.end(), argv.begin(),
                   [](auto &word) { return word.data(); });
    posix_spawn_file_actions_t quiet;
    posix_spawn_file_actions_init(&quiet);
    posix_spawn_file_actions_addopen(&quiet, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&quiet, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    int status = -1;
    if (posix_spawnp(&child, argv[0], &quiet, nullptr, argv.data(), environ) == 0) {
        waitpid(child, &status, 0);
    }
    posix_spawn_file_actions_destroy(&quiet);
    if (!WIFEXITED(status) || WEXITSTATUS(status) != expected) {
        std::fprintf(stderr, "poolc %s: wait status %d\n", arguments.c_str(), status);
        std::exit(1);
    }
}

// Under a 512 MiB cap. GNU time starts the command from a small process, so the figure is the
// command's own.
double peak_mib(const std::string &arguments, int expected) {
    double kib = 0;
    run(arguments, expected, {"prlimit", "--as=536870912", "time", "-q", "-f%M", "-okib"});
    std::ifstream("kib") >> kib;
    return kib / 1024;
}

void race_compile(int pools) {
    std::string text = pool_file(pools);
    const char *arguments = "compile in.yaml -o out.bin";
    save("in.yaml", text);
    std::vector<double> times = race({{"poolc",
                                       [&] {
                                           run(arguments, 0);
                                           return std::uint64_t(pools);
                                       }},
                                      {"libyaml", [&] { return parse_only(text); }}},
                                     1000000);
    print_row({std::to_string(pools), fixed(times[0], 1), verdict(times[0] / times[1], 2),
               verdict(peak_mib(arguments, 0), 64)});
}

void time_input(const std::string &name, const std::string &text, int expected) {
    save("in.yaml", text);
    double time = race({{name,
                         [&] {
                             run("check in.yaml", expected);
                             return 0U;
                         }}},
                       1000000000, 3)[0];
    print_row({name, expected ? "refused" : "accepted",
               time > 2 ? verdict(time, 2) : fixed(time, 3),
               fixed(peak_mib("check in.yaml", expected), 0)});
}

void time_hostile_inputs() {
    using Text = const std::string &;
    print_heading("Large and hostile pool files", {"Input", "Result", "Seconds", "Peak MiB"});
    for (int count : {6000, 60000}) {
        std::string size = std::to_string(count);
        time_input(size + " pools", pool_file(count), 0);
        time_input(size + " anchors, each merged",
                   repeated("x-all:\n", count,
                            [](Text i) { return "- &a" + i + " {prefab: p, maxCount: 1}\n"; }) +
                       repeated("pools:\n", count,
                                [](Text i) { return "- {name: n" + i + (", <<: *a" + i) + "}\n"; }),
                   0);
        time_input(
            size + " errors",
            repeated("pools:\n", count,
                     [](Text i) { return "- {name: n" + i + ", prefab: p, maxCuont: 1}\n"; }),
            1);
    }
    time_input("65,536 pools", pool_file(65536), 1);
    time_input("A file past 64 MiB", std::string((64 << 20) + 1, '#'), 1);
    time_input("A million levels of nesting", "pools: " + std::string(1000000, '['), 1);
    auto bomb = [](Text open, Text close) {
        return repeated("x-0: &a0 {maxCount: 1}\n", 30, [&](Text i) {
            std::string next = std::to_string(std::stoi(i) + 1);
            return "x-" + next + ": &a" + next + " " + open +
                   repeated("*a" + i, 9, [&](Text) { return ", *a" + i; }) + close + "\n";
        });
    };
    time_input("Alias bomb, 10^30", bomb("[", "]") + "pools: *a30\n", 1);
    time_input("Merge bomb, 10^30", bomb("{<<: [", "]}") + "pools: [{<<: *a30}]\n", 1);
}

// Ten million calls on twenty pools: churn, and an advance in each thousand.
std::uint64_t play(const std::vector<std::uint32_t> &seats, FILE *trace) {
    std::vector<std::string> names(20);
    std::vector<poolc_definition> definitions;
    for (std::size_t i = 0; i < names.size(); i++) {
        names[i] = "Pool" + std::to_string(i);
        definitions.push_back(pool_named(names[i].c_str(), 20));
    }
    poolc_options options{};
    options.flags = POOLC_LIFT_LIMITS;
    options.trace = {trace ? poolc_write_to_file : nullptr, trace};
    poolc_manager *manager = load(definitions, instance_prefab(), options);
    poolc_pool *pools[20];
    poolc_pools(manager, pools, 20);
    std::vector<poolc_handle> handles(2000);
    for (std::size_t step = 0; step < seats.size(); step++) {
        poolc_release(manager, handles[seats[step]]);
        handles[seats[step]] = poolc_acquire(pools[seats[step] % 20]).handle;
        if (step % 500 == 0) {
            poolc_advance(manager, 1.0 / 60);
        }
    }
    poolc_unload(manager);
    return 0;
}

void race_tune() {
    std::vector<std::uint32_t> seats(5000000);
    std::mt19937 random(1);
    for (std::uint32_t &seat : seats) {
        seat = std::uint32_t(random() % 2000);
    }
    auto record = [&] {
        FILE *trace = std::fopen("a.trace", "wb");
        play(seats, trace);
        return std::uint64_t(std::fclose(trace));
    };
    auto tune = [](const char *arguments) {
        return [arguments] {
            run(arguments, 0);
            return 0U;
        };
    };
    const char *table = "tune in.yaml --trace a.trace";
    const char *report = "tune in.yaml --trace a.trace --report out.html";
    save("in.yaml", pool_file(20));
    std::vector<Contender> contenders = {
        {"The calls themselves", [&] { return play(seats, nullptr); }},
        {"The calls, recorded", record},
        {"`tune`, every pool too small", tune(table)},
        {"`tune --report`", tune(report)}};
    std::vector<double> times = race(contenders, 1000000000, 5);
    print_heading("Ten million events", {"Work", "Seconds", "To the calls"});
    for (std::size_t i = 0; i < times.size(); i++) {
        print_row({contenders[i].name, fixed(times[i], 3), fixed(times[i] / times[0], 1)});
    }
    std::printf("\nThe trace takes %.1f bytes an event, and `tune` %.1f MiB at its peak.\n",
                double(std::filesystem::file_size("a.trace")) / 1e7, peak_mib(table, 0));
}

} // namespace

void bench_commands() {
    std::string folder = (std::filesystem::temp_directory_path() / "poolc-bench-XXXXXX").string();
    std::filesystem::current_path(mkdtemp(folder.data()));
    print_heading("Compiling", {"Pools", "Milliseconds", "To libyaml", "Peak MiB"});
    race_compile(10000);
    race_compile(65000);
    time_hostile_inputs();
    race_tune();
    std::filesystem::remove_all(folder);
}
