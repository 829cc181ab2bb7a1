// One pool for a class hierarchy, also across shared libraries. Built without exceptions or RTTI.
#include "shapes.hpp"
#include "support.hpp"

#include <cstring>

namespace {

using AnyShape = poolc::Any<Shape, 64>;

int destructions;

struct Labelled {
    virtual ~Labelled() {
        destructions++;
    }
    const char *label = "label";
};

// Its Shape is not at its start, and it has another as a member.
struct Triangle : Labelled, Shape {
    using Shape::Shape;
    int corners() const override {
        return 3;
    }
    Square shadow{0};
};

struct Tile : Square {
    using Square::Square;
};

void loops_gets_and_releases_work_with_the_base_of_any_subclass(void **) {
    destructions = 0;
    poolc::Manager pools = load<AnyShape>();
    auto three = pools.find<AnyShape>(POOL_Three);
    poolc::Handle<Shape> square = three.emplace<Square>(1);
    Triangle *triangle = three.create<Triangle>(2);
    three.emplace<Triangle>(3);
    assert_int_equal(pools.get(square)->corners(), 4);
    assert_ptr_equal(three.get(three.handle_of(*triangle)), static_cast<Shape *>(triangle));
    assert_true(numbers_in(poolc::Pool<const AnyShape>(three).newest_first()) ==
                (Numbers{3, 2, 1}));

    assert_false(three.release(triangle->shadow));
    assert_true(three.release(*triangle) && destructions == 1);
    three.update([&](Shape &shape) { assert_true(shape.corners() == 4 || three.release(shape)); });
    assert_true(numbers_in(three) == Numbers{1} && destructions == 2);
    three.emplace<Triangle>(4);
    pools = poolc::Manager();
    assert_int_equal(destructions, 3);
}

void a_handle_of_a_subclass_gets_only_exactly_that_type(void **) {
    poolc::Manager pools = load<AnyShape>();
    auto three = pools.find<AnyShape>(POOL_Three);
    poolc_handle tile = three.emplace<Tile>(1).raw(), triangle = three.emplace<Triangle>(2).raw();
    assert_int_equal(pools.get(poolc::Handle<Tile>(tile))->number, 1);
    assert_string_equal(pools.get(poolc::Handle<const Triangle>(triangle))->label, "label");
    assert_null(pools.get(poolc::Handle<Square>(tile)));
    assert_null(pools.get(poolc::Handle<Labelled>(triangle)));
    assert_false(pools.release(poolc::Handle<Square>(tile)));
    assert_true(pools.release(poolc::Handle<Tile>(tile)));
}

void a_subclass_may_be_as_aligned_as_the_pool_says(void **) {
    struct alignas(64) Wide : Square {
        using Square::Square;
    };
    poolc::Manager pools = load<poolc::Any<Shape, 64, 64>>();
    assert_false(static_cast<bool>(pools.find<AnyShape>(POOL_Many)));
    for (int number = 0; number < 20; number++) {
        const Wide *wide = pools.find<poolc::Any<Shape, 64, 64>>(POOL_Many).create<Wide>(number);
        assert_true(wide && reinterpret_cast<uintptr_t>(wide) % 64 == 0);
    }
}

void such_a_pool_cannot_be_saved(void **) {
    poolc_error error;
    assert_int_equal(poolc_save(load<AnyShape>().raw(), nullptr, 0, &error), 0);
    assert_true(error.code == POOLC_BAD_PREFAB && std::strstr(error.message, "poolc::Any"));
    assert_false(static_cast<bool>(load<AnyShape>(POOLC_SAVE_LIVES, &error)));
}

void a_plugin_with_hidden_symbols_shares_the_types_and_respects_the_loops(void **) {
    poolc::Manager pools = load<AnyShape, Private>();
    poolc::Handle<Shape> added = plugin_adds_a_square(pools);
    assert_int_equal(pools.get(poolc::Handle<Square>(added.raw()))->number, 7);
    for (const Shape &shape : pools.find<AnyShape>(POOL_One)) {
        assert_false(static_cast<bool>(plugin_adds_a_square(pools)));
        assert_ptr_equal(pools.get(added), &shape);
    }
    assert_true(pools.find<Private>(POOL_Other) && !plugin_finds_its_private_type(pools));
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(loops_gets_and_releases_work_with_the_base_of_any_subclass),
        cmocka_unit_test(a_handle_of_a_subclass_gets_only_exactly_that_type),
        cmocka_unit_test(a_subclass_may_be_as_aligned_as_the_pool_says),
        cmocka_unit_test(such_a_pool_cannot_be_saved),
        cmocka_unit_test(a_plugin_with_hidden_symbols_shares_the_types_and_respects_the_loops),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
