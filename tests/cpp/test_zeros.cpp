// Every life starts as zeros, whatever its type.
#include "support.hpp"

namespace {

// As in games whose `operator new` clears the memory, the constructor sets only some fields.
template <size_t size> struct Entity {
    Entity() : number(7) {}
    virtual ~Entity() = default;
    int number;
    unsigned char rest[size];
};

template <size_t size> struct Laser : Entity<size> {
    Laser() {} // NOLINT(modernize-use-equals-default): that would clear it.
    unsigned char more[size];
};

[[gnu::noinline]] int sum_and_dirty(volatile unsigned char *bytes, size_t size) {
    int sum = 0;
    for (size_t i = 0; i < size; i++) {
        sum += bytes[i];
        bytes[i] = 1;
    }
    return sum;
}

// The lives begin in a new instance, in a victim's, and in an idle one.
template <class Stored, size_t size> int leftovers(uint32_t flags) {
    poolc::Manager pools = load<Stored>(flags);
    poolc::Pool<Stored> pool = pools.find<Stored>("One");
    int sum = 0;
    for (int life = 0; life < 6; life++) {
        auto *laser = pool.template create<Laser<size>>();
        if (!laser || laser->number != 7) {
            return -1;
        }
        sum += sum_and_dirty(laser->rest, size) + sum_and_dirty(laser->more, size);
        if (life % 2) {
            pool.clear();
        }
    }
    return sum;
}

template <size_t size> void a_constructor_runs_on_zeros_unless_the_bytes_are_kept(void **) {
    using AnyEntity = poolc::Any<Entity<size>, sizeof(Laser<size>)>;
    assert_int_equal((leftovers<Laser<size>, size>(0)), 0);
    assert_int_equal((leftovers<AnyEntity, size>(0)), 0);
    assert_int_equal((leftovers<AnyEntity, size>(POOLC_KEEP_BYTES)), 0);
    assert_true((leftovers<Laser<size>, size>(POOLC_KEEP_BYTES)) > 0);
}

void a_restored_life_starts_as_zeros_too(void **) {
    poolc::Manager pools = load<Laser<12>>(POOLC_SAVE_LIVES);
    auto handle = pools.find<Laser<12>>("One").emplace();
    for (int round = 0; round < 2; round++) {
        Laser<12> *laser = pools.get(handle);
        assert_true(laser && sum_and_dirty(laser->rest, 12) == 0);
        restore(pools, save(pools));
    }
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(a_constructor_runs_on_zeros_unless_the_bytes_are_kept<12>),
        cmocka_unit_test(a_constructor_runs_on_zeros_unless_the_bytes_are_kept<300>),
        cmocka_unit_test(a_restored_life_starts_as_zeros_too)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
