// Pool files to measure with, and the yardstick for reading them.
#ifndef POOLC_BENCH_YAML_HPP
#define POOLC_BENCH_YAML_HPP

#include <cstdint>
#include <string>

#include <yaml.h>

/// `line(i)` for each i below `count`, after `head`.
template <class Line> std::string repeated(std::string head, int count, Line line) {
    for (int i = 0; i < count; i++) {
        head += line(std::to_string(i));
    }
    return head;
}

inline std::string pool_file(int pools) {
    return repeated("pools:\n", pools, [](const std::string &i) {
        return "  - name: Pool" + i + "\n    prefab: prefabs/thing_" + i +
               "\n    maxCount: 20\n    eviction: oldest\n";
    });
}

/// One bare pass of libyaml's event parser. Returns the number of pools that it saw.
inline std::uint64_t parse_only(const std::string &text) {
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

#endif
