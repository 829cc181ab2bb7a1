// From a pool file to a pool: compiling, loading and finding. The first two are set beside merely
// parsing the YAML.
#include "ours.hpp"
#include "sections.hpp"
#include "workloads.hpp"

#include <yaml.h>

namespace {

std::string prefab_id(std::size_t pool) {
    return "prefabs/thing_" + std::to_string(pool);
}

std::string pool_file(std::size_t pools) {
    std::string text = "pools:\n";
    for (std::size_t i = 0; i < pools; i++) {
        text += "  - name: Pool" + std::to_string(i) + "\n    prefab: " + prefab_id(i) +
                "\n    maxCount: 20\n    eviction: oldest\n";
    }
    return text;
}

// One bare pass of libyaml's event parser. Returns the number of pools that it saw.
std::uint64_t parse_only(const std::string &text) {
    yaml_parser_t parser;
    yaml_event_t event;
    std::uint64_t mappings = 0;
    yaml_parser_initialize(&parser);
    yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char *>(text.data()),
                                 text.size());
    for (bool more = true; more && yaml_parser_parse(&parser, &event); yaml_event_delete(&event)) {
        mappings += event.type == YAML_MAPPING_START_EVENT;
        more = event.type != YAML_STREAM_END_EVENT;
    }
    yaml_parser_delete(&parser);
    return mappings - 1;
}

Side libyaml_side(const std::string &text, double must) {
    return {"libyaml", [&text] { return parse_only(text); }, [] {}, must};
}

void race_load(const Comparison &table, std::size_t count) {
    std::string row = "Load " + std::to_string(count) + " pools";
    if (!selection.has_row(row)) {
        return;
    }
    std::string text = pool_file(count);
    const std::vector<char> &blob = blob_of(text);
    std::vector<std::string> ids(count);
    std::vector<poolc_prefab> prefabs(count);
    for (std::size_t i = 0; i < count; i++) {
        ids[i] = prefab_id(i);
        prefabs[i] = instance_prefab(ids[i].c_str());
    }
    poolc_options options{};
    options.prefabs = prefabs.data();
    options.prefab_count = count;
    Manager manager(nullptr, poolc_unload);
    auto load_blob = [&] {
        manager.reset(poolc_load(blob.data(), blob.size(), &options, nullptr));
        return poolc_pools(manager.get(), nullptr, 0);
    };
    auto unload = [&] { manager.reset(); };
    table.print(row, race({{"poolc", load_blob, unload}, libyaml_side(text, 0.65)}, 1000, 41));
}

// `find` takes a pool's number, and the trace has random ones.
template <class Find> void time_find(const char *row, const Trace &trace, Find find) {
    if (!selection.has_row(row)) {
        return;
    }
    auto find_all = [&] {
        return std::uint64_t(std::count_if(trace.steps.begin(), trace.steps.end(), find));
    };
    for (const Timing &timing : race({{"poolc", find_all}}, trace.steps.size(), 7)) {
        print_row({row, fixed(median(timing.samples), 1)});
    }
}

void time_finds() {
    const Trace trace(Work::get, 800);
    Manager manager = load(pools_with("maxCount: 1", trace.filled));
    std::vector<poolc_definition> pools;
    for (const poolc_pool *pool : pools_of(manager)) {
        pools.push_back(poolc_pool_definition(pool));
    }
    begin_table("Finding one of " + std::to_string(pools.size()) + " pools", {"Call", "ns"});
    time_find("Find by key", trace, [&](std::uint32_t i) {
        return poolc_find_key(manager.get(), pools[i].key, nullptr);
    });
    time_find("Find by name", trace,
              [&](std::uint32_t i) { return poolc_find(manager.get(), pools[i].name, nullptr); });
}

std::vector<std::string> compile_arguments(const std::string &text) {
    return {"compile", write_scratch_file("large.yaml", text), "-o", scratch_path("large.bin")};
}

// The whole command, with its start-up and its files.
void race_compile(const Comparison &table, std::size_t count) {
    std::string row = "Compile " + std::to_string(count) + " pools";
    if (!selection.has_row(row)) {
        return;
    }
    std::string text = pool_file(count);
    std::vector<std::string> arguments = compile_arguments(text);
    auto compile = [&] {
        run_poolc(arguments);
        return count;
    };
    table.print(row, race({{"poolc", compile}, libyaml_side(text, 4)}, 1000000, 7));
}

} // namespace

void bench_loading() {
    Comparison table("Loading, with a prefab for each pool", "microseconds", {"libyaml"});
    race_load(table, 100);
    race_load(table, 10000);
    time_finds();
}

void bench_compiling() {
    Comparison table("Compiling", "milliseconds", {"libyaml"});
    race_compile(table, 10000);
    race_compile(table, 65000);

    const char *row = "Compile 65000 pools";
    begin_table("The compiler's memory", {"Workload", "Peak MiB"});
    if (selection.has_row(row) && selection.has_side("poolc")) {
        print_row({row, verdict(peak_mib_of_poolc(compile_arguments(pool_file(65000))), 128)});
    }
}
