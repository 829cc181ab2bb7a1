// Loads pools.yaml for the tests of poolc.hpp.
#ifndef TESTS_CPP_SUPPORT_HPP
#define TESTS_CPP_SUPPORT_HPP

#include "cpp_edited.h"
#include "cpp_pools.h"

#include <poolc/poolc.hpp>

#include <csetjmp>
#include <cstdarg>
#include <string>
#include <vector>

extern "C" {
#include <cmocka.h>
}

using Numbers = std::vector<int>;

inline std::string logged;

inline poolc_options quiet_options() {
    logged.clear();
    poolc_options options{};
    options.handle_seed = 1;
    options.log.write = [](void *, const char *message) { logged += message; };
    return options;
}

/// The pool `Other` holds an `Other`, and the rest hold a `Thing`.
template <class Thing, class Other = int>
poolc::Manager load(uint32_t flags = 0, poolc_error *error = nullptr) {
    return poolc::Manager::load(cpp_pools_blob, cpp_pools_blob_size,
                                {poolc::prefab<Thing>("thing", flags),
                                 poolc::prefab<Other>("other"), poolc::prefab<int>("later")},
                                quiet_options(), error);
}

template <class Range> Numbers numbers_in(const Range &range) {
    Numbers numbers;
    for (const auto &object : range) {
        numbers.push_back(object.number);
    }
    return numbers;
}

inline std::vector<char> save(const poolc::Manager &pools) {
    std::vector<char> bytes(poolc_save(pools.raw(), nullptr, 0, nullptr));
    assert_true(poolc_save(pools.raw(), bytes.data(), bytes.size(), nullptr) > 0);
    return bytes;
}

inline void restore(poolc::Manager &pools, const std::vector<char> &bytes) {
    assert_int_equal(poolc_restore(pools.raw(), bytes.data(), bytes.size(), nullptr), POOLC_OK);
}

/// From other_unit.cpp, which has its own type named `Hidden`.
poolc_prefab hidden_prefab_of_other_unit(const char *id);
bool other_unit_finds_its_hidden(poolc::Manager &pools, const char *name);
bool other_unit_finds_int(poolc::Manager &pools, const char *name);

#endif
