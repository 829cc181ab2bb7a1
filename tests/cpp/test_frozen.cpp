// A snapshot that the C++ layer of 0.2 wrote. There, a type with a default member value took 4 more
// bytes. Its members are bytes, so that the sample reads the same on every platform.
#include "cpp_frozen.h"
#include "support.hpp"

#include <cstdio>

namespace {

struct Ship {
    char name[4];
    unsigned char health = 100;
};

struct ShipWithoutDefault {
    char name[4];
    unsigned char health;
};

struct Tag {
    char text[3];
};

template <class T> void check_objects(poolc::Manager &pools) {
    const T *one = pools.get(poolc::Handle<T>(0x5CD45E7200000040));
    const T *two = pools.get(poolc::Handle<T>(0x0BC59BC100000042));
    const Tag *tag = pools.get(poolc::Handle<Tag>(0xAF4E2F7500000080));
    assert_true(one && one->name == std::string("one") && one->health == 100);
    assert_true(two && two->name == std::string("two") && two->health == 7);
    assert_true(tag && tag->text == std::string("hi"));
    assert_null(pools.get(poolc::Handle<T>(0x811C745600000041)));
}

template <class T> void it_restores_and_is_saved_again(void **) {
    std::vector<char> frozen(4096);
    FILE *file = std::fopen(FROZEN_SNAPSHOT, "rb");
    frozen.resize(std::fread(frozen.data(), 1, frozen.size(), file));
    std::fclose(file);
    poolc::Manager pools =
        poolc::Manager::load(cpp_frozen_blob, cpp_frozen_blob_size,
                             {poolc::prefab<T>("ship"), poolc::prefab<Tag>("tag")});
    restore(pools, frozen);
    check_objects<T>(pools);
    restore(pools, save(pools));
    check_objects<T>(pools);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(it_restores_and_is_saved_again<Ship>),
        cmocka_unit_test(it_restores_and_is_saved_again<ShipWithoutDefault>)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
