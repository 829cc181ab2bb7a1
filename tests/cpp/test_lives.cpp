// When constructors and destructors run, and what they may do. Most tests run for a type with a
// destructor, whose pool has a hook, and for a trivially copyable one, whose pool is plain.
#include "support.hpp"

#include <functional>
#include <memory>
#include <set>
#include <stdexcept>

namespace {

using Action = std::function<void()>;

struct Plain {
    explicit Plain(int given, const Action &meanwhile = nullptr) : number(given), self(this) {
        if (meanwhile) {
            meanwhile();
        }
    }
    int number;
    const void *self;
};
static_assert(std::is_trivially_copyable_v<Plain>);

std::set<const void *> alive;
Numbers destroyed;

struct Tracked : Plain {
    explicit Tracked(int given = -1, const Action &meanwhile = nullptr) : Plain(given, meanwhile) {
        assert_true(alive.insert(this).second);
    }
    Tracked(const Tracked &) = delete;
    ~Tracked() {
        assert_int_equal(alive.erase(this), 1);
        destroyed.push_back(number);
        if (at_end) {
            at_end();
        }
    }
    Action at_end;
};

poolc_handle oldest_in(const poolc_pool *pool) {
    poolc_walk walk = poolc_oldest_first(pool);
    poolc_step(&walk);
    return walk.handle;
}

int nothing_is_left_alive(void **) {
    destroyed.clear();
    return static_cast<int>(std::exchange(alive, {}).size());
}

void every_end_of_a_life_runs_the_destructor_once(void **) {
    {
        poolc::Manager pools = load<Tracked>();
        auto three = pools.find<Tracked>(POOL_Three);
        auto first = three.emplace(1);
        assert_true(pools.release(first));
        assert_false(pools.release(first));
        assert_null(pools.get(first));
        for (int number = 2; number <= 5; number++) {
            three.emplace(number); // The last evicts 2.
        }
        pools.find<Tracked>(POOL_Brief).emplace(6);
        poolc_advance(pools.raw(), 1);
        assert_int_equal(poolc_reload(pools.raw(), cpp_edited_blob, cpp_edited_blob_size, nullptr),
                         POOLC_OK);
        poolc_release_all(three.raw());
        poolc_discard(pools.raw(), three.emplace(7).raw());
        poolc_evict(pools.raw(), three.emplace(8).raw());
        three.emplace(9);
    }
    assert_true(destroyed == (Numbers{1, 2, 6, 3, 4, 5, 7, 8, 9}));
}

void arguments_are_forwarded_and_a_refusal_leaves_them_alone(void **) {
    struct Owner {
        Owner(std::unique_ptr<int> moved, int &referred, std::string copied)
            : owned(std::move(moved)), counter(referred), name(std::move(copied)) {}
        std::unique_ptr<int> owned;
        int &counter;
        const std::string name;
    };
    poolc::Manager pools = load<Owner>();
    auto strict = pools.find<Owner>(POOL_Strict);
    int counter = 0;
    std::string name(100, 'x');
    const Owner *owner = pools.get(strict.emplace(std::make_unique<int>(7), counter, name));
    assert_true(owner && *owner->owned == 7 && &owner->counter == &counter && owner->name == name);

    auto kept = std::make_unique<int>(8);
    const auto &still_kept = kept;
    assert_false(static_cast<bool>(strict.emplace(std::move(kept), counter, "refused")));
    assert_non_null(still_kept.get());
}

template <class T> void an_object_is_constructed_where_it_stays(void **) {
    poolc::Manager pools = load<T>();
    const T *object = pools.get(pools.find<T>(POOL_One).emplace(1));
    assert_true(object && object->self == static_cast<const Plain *>(object));
}

template <class T> void a_constructor_that_throws_leaves_no_life(void **) {
    poolc::Manager pools = load<T>();
    auto three = pools.find<T>(POOL_Three);
    auto fail = [] { throw std::out_of_range("no"); };
    int caught = 0;
    for (const Action &meanwhile : {Action(fail), Action([&] { three.emplace(2, fail); })}) {
        try {
            three.emplace(1, meanwhile);
        } catch (const std::out_of_range &) {
            caught++;
        }
    }
    assert_int_equal(caught, 2);
    assert_int_equal(three.size(), 0);
    assert_true(destroyed.empty());
    assert_int_equal(poolc_advance(pools.raw(), 1), POOLC_OK); // No hook is thought to be running.
    for (int number = 1; number <= 4; number++) {
        three.emplace(number);
    }
    assert_true(numbers_in(three.oldest_first()) == (Numbers{2, 3, 4}));
}

template <class T> void an_object_is_out_of_reach_until_its_constructor_ends(void **) {
    poolc::Manager pools = load<T>();
    auto three = pools.find<T>(POOL_Three);
    pools.release(three.emplace(1)); // Its bytes stay in the instance.
    auto handle = three.emplace(2, [&] {
        assert_true(numbers_in(three).empty());
        assert_true(numbers_in(three.oldest_first()).empty());
        assert_true(numbers_in(three.newest_first()).empty());
        poolc::Handle<T> own(oldest_in(three.raw()));
        assert_true(own && !pools.get(own));
    });
    assert_non_null(pools.get(handle));
}

template <class T> void a_constructor_may_emplace_and_release_in_its_own_pool(void **) {
    poolc::Manager pools = load<T>();
    auto many = pools.find<T>(POOL_Many);
    auto first = many.emplace(1);
    many.emplace(2, [&] {
        many.emplace(3, [&] { many.emplace(4); });
        assert_true(many.release(first));
    });
    assert_true(numbers_in(many.oldest_first()) == (Numbers{2, 3, 4}));
}

template <class T> void a_constructor_never_evicts_an_unfinished_object(void **) {
    poolc::Manager pools = load<T>();
    auto one = pools.find<T>(POOL_One), left = pools.find<T>(POOL_Left),
         right = pools.find<T>(POOL_Right);
    one.emplace(1, [&] { assert_false(static_cast<bool>(one.emplace(2))); });
    assert_true(numbers_in(one) == Numbers{1});
    left.emplace(
        3, [&] { right.emplace(4, [&] { assert_false(static_cast<bool>(right.emplace(5))); }); });
    assert_true(numbers_in(left) == Numbers{3} && numbers_in(right) == Numbers{4});

    // Once finished, they are victims like any other.
    one.emplace(6);
    left.emplace(7);
    left.emplace(8);
    assert_true(numbers_in(one) == Numbers{6} && right.size() == 0);
}

template <class T>
void a_constructor_that_ends_its_own_life_keeps_its_memory_until_it_returns(void **) {
    poolc::Manager pools = load<T>();
    auto three = pools.find<T>(POOL_Three);
    const void *own = nullptr;
    auto handle = three.emplace(1, [&] {
        poolc_handle self = oldest_in(three.raw());
        own = poolc_get(pools.raw(), self);
        assert_int_equal(poolc_advance(pools.raw(), 1), POOLC_BUSY);
        poolc_release(pools.raw(), self);
        assert_ptr_not_equal(three.create(2), own);
    });
    assert_false(static_cast<bool>(handle));
    assert_true(destroyed == (std::is_same_v<T, Tracked> ? Numbers{1} : Numbers{}));
    assert_true(numbers_in(three) == Numbers{2});
    assert_ptr_equal(three.create(3), own);
}

template <class T> void a_pin_that_a_constructor_sets_is_kept(void **) {
    poolc::Manager pools = load<T>();
    auto three = pools.find<T>(POOL_Three), one = pools.find<T>(POOL_One);
    one.emplace(0);
    three.emplace(1, [&] {
        poolc_pin(pools.raw(), oldest_in(three.raw()), true);
        one.emplace(2);
    });
    assert_int_equal(poolc_next_victim(three.raw()), 0);
}

void a_destructor_may_emplace_and_release_in_its_own_pool(void **) {
    poolc::Manager pools = load<Tracked>();
    auto three = pools.find<Tracked>(POOL_Three);
    auto parent = three.emplace(1), child = three.emplace(2);
    Tracked *dying = pools.get(parent);
    dying->at_end = [&] {
        assert_true(numbers_in(three) == Numbers{2});
        assert_false(three.release(*dying));
        assert_true(pools.release(child));
        for (int number = 3; number <= 5; number++) {
            three.emplace(number);
        }
    };
    pools.release(parent);
    assert_true(destroyed == (Numbers{1, 2, 3}));
    assert_true(numbers_in(three.oldest_first()) == (Numbers{4, 5}));
}

void a_victims_destructor_may_emplace_before_the_newcomer_is_constructed(void **) {
    poolc::Manager pools = load<Tracked>();
    auto one = pools.find<Tracked>(POOL_One), many = pools.find<Tracked>(POOL_Many);
    pools.get(one.emplace(1))->at_end = [&] {
        many.emplace(2);
        assert_false(static_cast<bool>(one.emplace(3)));
        poolc_acquire(many.raw());
    };
    one.emplace(4);
    assert_true(numbers_in(one) == Numbers{4} && numbers_in(many) == Numbers{2});
}

void destructors_may_use_a_manager_that_is_being_replaced(void **) {
    poolc::Manager pools = load<Tracked>();
    auto parent = pools.find<Tracked>(POOL_Three).emplace(1);
    auto child = pools.find<Tracked>(POOL_Many).emplace(2);
    int released = 0;
    pools.get(parent)->at_end = [&] { released += pools.release(child); };
    pools.get(child)->at_end = [&] { released += pools.release(parent); };
    pools = load<Tracked>();
    assert_int_equal(released, 1);
    assert_int_equal(destroyed.size(), 2);
}

template <class T> void a_life_that_a_c_call_began_has_no_object(void **) {
    poolc::Manager pools = load<T>();
    auto one = pools.find<T>(POOL_One);
    char unrelated = 0;
    for (void *arg : {static_cast<void *>(nullptr), static_cast<void *>(&unrelated)}) {
        one.emplace(1);
        poolc::Handle<T> handle(poolc_acquire_handle(one.raw(), 0, arg));
        assert_true(handle && !pools.get(handle));
        assert_true(numbers_in(one).empty() && numbers_in(one.oldest_first()).empty());
    }
}

void restoring_lives_destroys_the_present_objects_and_constructs_the_saved_ones(void **) {
    struct Counting : Tracked {
        Counting() : Tracked(static_cast<int>(numbers_in(pool()).size())) {}
        using Tracked::Tracked;
        static poolc::Pool<Counting> &pool() {
            static poolc::Pool<Counting> found;
            return found;
        }
    };
    poolc::Manager pools = load<Counting>(POOLC_SAVE_LIVES);
    auto three = Counting::pool() = pools.find<Counting>(POOL_Three);
    auto first = three.emplace(11);
    three.emplace(12);
    std::vector<char> saved = save(pools);
    three.emplace(13);
    restore(pools, saved);
    assert_int_equal(destroyed.size(), 3);
    assert_non_null(pools.get(first));
    // Each constructor saw only the objects that were finished before it.
    assert_true(numbers_in(three.oldest_first()) == (Numbers{0, 1}));
}

void a_constructor_that_throws_in_a_restore_leaves_nothing_to_get(void **) {
    struct Fussy : Tracked {
        Fussy() : Tracked(0, [] { throw std::out_of_range("no"); }) {}
        using Tracked::Tracked;
    };
    poolc::Manager pools = load<Fussy>(POOLC_SAVE_LIVES);
    auto handle = pools.find<Fussy>(POOL_One).emplace(1);
    restore(pools, save(pools));
    assert_null(pools.get(handle));
    assert_true(pools.release(handle));
    assert_true(destroyed == Numbers{1});
}

} // namespace

#define TEST(test) cmocka_unit_test_teardown(test, nothing_is_left_alive)
// NOLINTNEXTLINE(bugprone-macro-parentheses): the name of a template cannot be in parentheses.
#define TEST_BOTH(test) TEST(test<Tracked>), TEST(test<Plain>)

int main() {
    const CMUnitTest tests[] = {
        TEST(every_end_of_a_life_runs_the_destructor_once),
        TEST(arguments_are_forwarded_and_a_refusal_leaves_them_alone),
        TEST_BOTH(an_object_is_constructed_where_it_stays),
        TEST_BOTH(a_constructor_that_throws_leaves_no_life),
        TEST_BOTH(an_object_is_out_of_reach_until_its_constructor_ends),
        TEST_BOTH(a_constructor_may_emplace_and_release_in_its_own_pool),
        TEST_BOTH(a_constructor_never_evicts_an_unfinished_object),
        TEST_BOTH(a_constructor_that_ends_its_own_life_keeps_its_memory_until_it_returns),
        TEST_BOTH(a_pin_that_a_constructor_sets_is_kept),
        TEST(a_destructor_may_emplace_and_release_in_its_own_pool),
        TEST(a_victims_destructor_may_emplace_before_the_newcomer_is_constructed),
        TEST(destructors_may_use_a_manager_that_is_being_replaced),
        TEST_BOTH(a_life_that_a_c_call_began_has_no_object),
        TEST(restoring_lives_destroys_the_present_objects_and_constructs_the_saved_ones),
        TEST(a_constructor_that_throws_in_a_restore_leaves_nothing_to_get),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
