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

// It has no stamp, so its saved size can only mean that it has lost a field.
struct PlainShip {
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

std::vector<char> read_frozen() {
    std::vector<char> frozen(4096);
    FILE *file = std::fopen(FROZEN_SNAPSHOT, "rb");
    frozen.resize(std::fread(frozen.data(), 1, frozen.size(), file));
    std::fclose(file);
    return frozen;
}

poolc::Manager load_with(poolc_prefab ship) {
    return poolc::Manager::load(cpp_frozen_blob, cpp_frozen_blob_size,
                                {ship, poolc::prefab<Tag>("tag")});
}

void it_restores_and_is_saved_again(void **) {
    poolc::Manager pools = load_with(poolc::prefab<Ship>("ship"));
    restore(pools, read_frozen());
    check_objects<Ship>(pools);
    restore(pools, save(pools));
    check_objects<Ship>(pools);
}

void a_type_without_a_stamp_needs_migrate_for_the_four_more_bytes(void **) {
    const std::vector<char> frozen = read_frozen();
    poolc_prefab ship = poolc::prefab<PlainShip>("ship");
    poolc_error error;
    assert_int_equal(poolc_restore(load_with(ship).raw(), frozen.data(), frozen.size(), &error),
                     POOLC_BAD_PREFAB);
    ship.migrate = [](void *instance, const void *saved, size_t size, uint32_t, void *) {
        memcpy(instance, saved, sizeof(PlainShip));
        return size == 12;
    };
    poolc::Manager pools = load_with(ship);
    restore(pools, frozen);
    check_objects<PlainShip>(pools);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(it_restores_and_is_saved_again),
        cmocka_unit_test(a_type_without_a_stamp_needs_migrate_for_the_four_more_bytes)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
