// Loading a blob, beside merely parsing the YAML that it came from.
#include "ours.hpp"
#include "yaml.hpp"

namespace {

void race_load(std::size_t count) {
    std::string text = pool_file(int(count));
    std::vector<std::string> names(count), ids(count);
    std::vector<poolc_definition> pools;
    std::vector<poolc_prefab> prefabs;
    for (std::size_t i = 0; i < count; i++) {
        names[i] = "Pool" + std::to_string(i);
        ids[i] = "prefabs/thing_" + std::to_string(i);
        pools.push_back(pool_named(names[i].c_str(), 20));
        pools.back().prefab = ids[i].c_str();
        prefabs.push_back(instance_prefab(ids[i].c_str()));
    }
    std::vector<unsigned char> blob = blob_of(pools);
    poolc_options options{};
    options.prefabs = prefabs.data();
    options.prefab_count = count;
    poolc_manager *manager = nullptr;
    std::vector<double> times =
        race({{"poolc",
               [&] {
                   manager = poolc_load(blob.data(), blob.size(), &options, nullptr);
                   return poolc_pools(manager, nullptr, 0);
               },
               [&] { poolc_unload(manager); }},
              {"libyaml", [&] { return parse_only(text); }}},
             1000, 41);
    poolc_unload(manager);
    print_row({std::to_string(count), fixed(times[0], 0), verdict(times[0] / times[1], 0.35)});
}

} // namespace

void bench_loading() {
    print_heading("Loading, with a prefab for each pool", {"Pools", "Microseconds", "To libyaml"});
    race_load(100);
    race_load(10000);
}
