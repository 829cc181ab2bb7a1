// What poolc.hpp costs: at run time, in a debug build, and to compile.
#include "ours.hpp"
#include "sections.hpp"

#include <poolc/poolc.hpp>

#include <fstream>
#include <random>

namespace {

// ---- Churn of objects with virtual functions ----

struct Particle {
    explicit Particle(std::uint64_t given) : serial(given) {}
    virtual ~Particle() = default;
    std::uint64_t serial;
};

struct Smoke : Particle {
    using Particle::Particle;
    float x = 0, y = 0, vx = 1, vy = 1;
};

using AnyParticle = poolc::Any<Particle, 64>;

void race_virtual_churn() {
    const char *row = "Virtual churn at 1024";
    if (!selection.has_row(row)) {
        return;
    }
    const std::vector<char> &blob = blob_of(pools_with("maxCount: 1024, prewarm: all"));
    auto pools =
        poolc::Manager::load(blob.data(), blob.size(), {poolc::prefab<AnyParticle>("instance")});
    auto pool = pools.find<AnyParticle>("Pool0");
    std::vector<poolc::Handle<Particle>> handles(768);
    std::vector<std::unique_ptr<Particle>> pointers(handles.size());
    std::vector<std::uint32_t> steps(1 << 18);
    std::mt19937 random(1);
    for (std::uint32_t &seat : steps) {
        seat = std::uint32_t(random() % handles.size());
    }
    auto in_pool = [&] {
        for (std::uint32_t seat : steps) {
            pool.release(handles[seat]);
            handles[seat] = pool.emplace<Smoke>(seat);
        }
        return pool.get(handles.back())->serial;
    };
    auto on_heap = [&] {
        for (std::uint32_t seat : steps) {
            pointers[seat].reset();
            pointers[seat] = std::make_unique<Smoke>(seat);
        }
        return pointers.back()->serial;
    };
    Comparison("One pool of poolc::Any", "ns", {"new"})
        .print(row, race({{"poolc", in_pool}, {"new", on_heap, [] {}, 2.5}}, steps.size()));
}

// ---- An update over a base class ----

struct Entity {
    virtual ~Entity() = default;
    virtual std::uint64_t tick() = 0;
    Entity *next = nullptr; // Only the list uses it.
};

template <int kind> struct Subclass : Entity {
    std::uint64_t tick() override {
        return state[0] += kind + 1;
    }
    std::uint64_t state[kind + 1] = {};
};

template <int... kinds>
void race_base_updates(const Comparison &table, std::size_t count,
                       std::integer_sequence<int, kinds...>) {
    std::string row = row_name("Update over a base class", count), file = "pools:\n";
    if (!selection.has_row(row)) {
        return;
    }
    const std::string names[] = {std::to_string(kinds)...};
    for (const std::string &name : names) {
        file.append("- {maxCount: unlimited, groups: world, name: ").append(name);
        file.append(", prefab: ").append(name) += "}\n";
    }
    const std::vector<char> &blob = blob_of(file);
    poolc::Manager pools =
        poolc::Manager::load(blob.data(), blob.size(),
                             {poolc::prefab<Subclass<kinds>, Entity>(names[kinds].c_str())...});
    std::vector<std::unique_ptr<Entity>> owned;
    const std::function<void()> spawners[] = {[&] {
        pools.find<Subclass<kinds>>(names[kinds]).emplace();
        owned.push_back(std::make_unique<Subclass<kinds>>());
    }...};
    std::mt19937 random(1);
    while (owned.size() < count) {
        spawners[random() % sizeof...(kinds)]();
    }
    for (std::size_t i = 1; i < count; i++) {
        owned[i - 1]->next = owned[i].get();
    }
    const std::size_t frames = 500000 / count;
    auto in_pools = [&] {
        std::uint64_t sum = 0;
        for (std::size_t frame = 0; frame < frames; frame++) {
            pools.update<Entity>("world", [&](Entity &entity) { sum += entity.tick(); });
        }
        return sum;
    };
    auto in_list = [&] {
        std::uint64_t sum = 0;
        for (std::size_t frame = 0; frame < frames; frame++) {
            for (Entity *entity = owned[0].get(); entity; entity = entity->next) {
                sum += entity->tick();
            }
        }
        return sum;
    };
    table.print(row, race({{"poolc", in_pools}, {"list", in_list}}, frames * count));
}

// ---- The compiler ----

void compile(const std::string &source, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(),
                     {CXX_COMMAND, "-std=c++17", "-O0", "-I", POOLC_INCLUDE_FOLDER,
                      write_scratch_file("game.cpp", source)});
    run(std::move(arguments));
}

void race_header() {
    const char *row = "Compile poolc.hpp";
    if (!selection.has_row(row)) {
        return;
    }
    auto side = [](const std::string &header) {
        return [header] {
            compile("#include <" + header + ">\n", {"-c", "-o", scratch_path("game.o")});
            return std::uint64_t(0);
        };
    };
    Comparison("Including the header", "milliseconds", {"vector"})
        .print(row,
               race({{"poolc", side("poolc/poolc.hpp")}, {"vector", side("vector"), [] {}, 1.8}},
                    1000000, 9));
}

// ---- A debug build ----

constexpr const char *debug_game = R"(
#include <poolc/poolc.hpp>
#include <cstdlib>
struct Spark { float x = 0; };
int main(int, char **argv) {
    auto pools = poolc::Manager::load_file(argv[1], {poolc::prefab<Spark>("instance")});
    auto sparks = pools.find<Spark>("Pool0");
    while (sparks.size() < 1000) { sparks.emplace(); }
    for (int frames = std::atoi(argv[2]); frames > 0; frames--) {
        for (Spark &spark : sparks) { spark.x += 1; }
    }
})";

double instructions_for(int frames) {
    std::string counts = scratch_path("callgrind.out");
    run({"valgrind", "-q", "--tool=callgrind", "--callgrind-out-file=" + counts,
         scratch_path("game"), scratch_path("game.bin"), std::to_string(frames)});
    std::ifstream file(counts);
    for (std::string word; file >> word && word != "summary:";) {
    }
    double count = 0;
    file >> count;
    return count;
}

void count_debug_loop() {
    const char *row = "Range-for at -O0";
    if (!selection.has_row(row)) {
        return;
    }
    const std::vector<char> &blob = blob_of(pools_with("maxCount: 1000"));
    write_scratch_file("game.bin", {blob.begin(), blob.end()});
    compile(debug_game, {POOLC_LIBRARY, "-o", scratch_path("game")});
    begin_table("A debug build", {"Workload", "Instructions for each object"});
    print_row({row, verdict((instructions_for(100) - instructions_for(0)) / 100000, 80)});
}

} // namespace

void bench_cpp() {
    race_virtual_churn();
    Comparison bases("Five pools with one base class, for each object", "ns", {"list"});
    race_base_updates(bases, 500, std::make_integer_sequence<int, 5>());
    race_base_updates(bases, 100000, std::make_integer_sequence<int, 5>());
    race_header();
    count_debug_loop();
}
