// An emplace destroys no object that its caller is using.
#include <map>
#include <stdexcept>
#include <thread>
#include <unordered_set>

// Last, because cmocka has macros with common names.
#include "support.hpp"

namespace {

struct Simple {
    explicit Simple(const int &given) : number(given) {}
    explicit Simple(const Simple *other) : number(other->number) {}
    int number;
};

struct Owning : Simple {
    using Simple::Simple;
    ~Owning() {
        *static_cast<volatile int *>(&number) = -1;
    }
};

// The pool Three is full, with 1 as its oldest, and has logged its first eviction.
template <class T> poolc::Pool<T> fill_three(poolc::Manager &pools) {
    auto three = pools.find<T>(POOL_Three);
    for (int number = 0; number <= 3; number++) {
        three.emplace(number);
    }
    return three;
}

template <class T> void a_range_for_spares_its_current_object(void **) {
    poolc::Manager pools = load<T>();
    auto three = fill_three<T>(pools);
    auto spawn_from_the_oldest = [&](const auto &range) {
        for (const T &object : range) {
            if (object.number == 1) {
                assert_true(three.emplace(4) && three.emplace(5) && three.emplace(6));
                assert_int_equal(object.number, 1);
                break;
            }
        }
        assert_true(numbers_in(three.oldest_first()) == (Numbers{1, 5, 6}));
    };
    spawn_from_the_oldest(three);
    spawn_from_the_oldest(three.oldest_first());
    spawn_from_the_oldest(poolc::Pool<const T>(three).newest_first());
    three.emplace(7);
    assert_true(numbers_in(three.oldest_first()) == (Numbers{5, 6, 7}));
}

template <class T> void nested_loops_and_copies_of_iterators_each_spare_theirs(void **) {
    poolc::Manager pools = load<T>();
    auto left = pools.find<T>(POOL_Left), right = pools.find<T>(POOL_Right);
    left.emplace(1);
    right.emplace(2);
    auto kept = left.end();
    for (auto outer = left.begin(); outer != left.end(); ++outer) {
        kept = outer;
        for (T &inner : right) {
            assert_false(static_cast<bool>(right.emplace(3)));
            assert_int_equal(inner.number, 2);
        }
    }
    right.emplace(4);
    assert_true(numbers_in(left) == Numbers{1} && numbers_in(right) == Numbers{4});
    kept = left.end();
    right.emplace(5);
    assert_true(left.empty());
}

template <class T> void more_iterators_than_the_manager_has_cells_each_spare_theirs(void **) {
    poolc::Manager pools = load<T>();
    auto three = fill_three<T>(pools);
    std::vector<decltype(three.oldest_first().begin())> kept(9, three.oldest_first().begin());
    ++kept[7];
    three.emplace(4);
    assert_true(numbers_in(three.oldest_first()) == (Numbers{1, 2, 4}));
    kept.erase(kept.begin(), kept.begin() + 7);
    kept.pop_back();
    three.emplace(5);
    assert_true(numbers_in(three.oldest_first()) == (Numbers{2, 4, 5}));
    kept.resize(9, kept[0]); // These outlive the manager.
    pools = poolc::Manager();
}

template <class T> void an_object_that_an_argument_points_into_is_spared(void **) {
    poolc::Manager pools = load<T>();
    auto three = fill_three<T>(pools);
    const T *oldest = &*three.oldest_first().begin();
    three.emplace(oldest->number);
    three.emplace(static_cast<const Simple *>(oldest));
    assert_true(numbers_in(three.oldest_first()) == (Numbers{1, 1, 1}));

    auto one = pools.find<T>(POOL_One);
    assert_null(one.create(one.create(8)->number));
    assert_true(numbers_in(one) == Numbers{8});
}

void an_argument_is_also_spared_from_the_emplaces_of_the_constructor(void **) {
    struct Parent {
        Parent(const poolc::Pool<Owning> &children, const int &given) {
            children.emplace(7);
            children.emplace(8);
            children.emplace(9);
            number = given;
        }
        int number;
    };
    poolc::Manager pools = load<Owning, Parent>();
    auto three = fill_three<Owning>(pools);
    const int &oldest = three.oldest_first().begin()->number;
    assert_int_equal(pools.find<Parent>(POOL_Other).create(three, oldest)->number, 1);
}

void a_release_checks_the_type_as_a_get_does(void **) {
    poolc::Manager pools = load<Simple>();
    auto other = pools.find<int>(POOL_Other).emplace(1);
    poolc::Handle<Simple> wrong(other.raw());
    assert_false(pools.release(wrong) || pools.find<Simple>(POOL_One).release(wrong));
    assert_true(pools.release(other));
}

void a_manager_may_be_destroyed_inside_a_loop_that_is_then_left(void **) {
    poolc::Manager pools = load<Owning>();
    for (const Owning &object : fill_three<Owning>(pools)) {
        assert_true(object.number > 0);
        pools = poolc::Manager();
        break;
    }
    assert_false(static_cast<bool>(pools));
}

void several_threads_may_loop_at_once(void **) {
    poolc::Manager pools = load<Simple>();
    auto three = fill_three<Simple>(pools);
    int sums[5] = {}; // More than the manager has cells.
    std::vector<std::thread> threads;
    for (int &sum : sums) {
        threads.emplace_back([&] {
            for (int round = 0; round < 20000; round++) {
                for (const Simple &object : three) {
                    sum += object.number;
                }
            }
        });
    }
    for (std::thread &thread : threads) {
        thread.join();
    }
    for (int sum : sums) {
        assert_int_equal(sum, 120000);
    }
    three.emplace(4);
    assert_true(numbers_in(three.oldest_first()) == (Numbers{2, 3, 4}));
}

template <class T> void an_update_goes_by_age_and_an_exception_ends_it(void **) {
    poolc::Manager pools = load<T>();
    auto three = fill_three<T>(pools);
    Numbers visited;
    auto visit = [&](T &object) {
        visited.push_back(object.number);
        if (object.number == 1) {
            three.emplace(4);
            assert_true(three.release(object));
        } else if (object.number == 4) {
            three.emplace(5);
            throw std::out_of_range("no");
        }
    };
    try {
        three.update(visit, POOLC_WITH_ARRIVALS);
    } catch (const std::out_of_range &) {
        visited.push_back(0);
    }
    assert_true(visited == (Numbers{1, 3, 4, 0}));
    assert_int_equal(poolc_advance(pools.raw(), 1), POOLC_OK);
    three.clear();
    assert_true(three.empty());
}

void handles_are_keys_and_a_find_takes_a_string(void **) {
    poolc::Manager pools = load<Simple>();
    auto many = pools.find<Simple>(std::string("Many"));
    auto first = many.emplace(1), second = many.emplace(2);
    assert_int_equal((std::unordered_set<poolc::Handle<Simple>>{first, second, first}.size()), 2);
    assert_int_equal((std::map<poolc::Handle<Simple>, int>{{first, 1}, {second, 2}}.at(second)), 2);
    assert_int_equal(std::as_const(pools).find<Simple>(std::string("Many")).size(), 2);
}

} // namespace

#define TEST(test) cmocka_unit_test(test)
// NOLINTNEXTLINE(bugprone-macro-parentheses): the name of a template cannot be in parentheses.
#define TEST_BOTH(test) TEST(test<Simple>), TEST(test<Owning>)

int main() {
    const CMUnitTest tests[] = {
        TEST_BOTH(a_range_for_spares_its_current_object),
        TEST_BOTH(nested_loops_and_copies_of_iterators_each_spare_theirs),
        TEST_BOTH(more_iterators_than_the_manager_has_cells_each_spare_theirs),
        TEST_BOTH(an_object_that_an_argument_points_into_is_spared),
        TEST(an_argument_is_also_spared_from_the_emplaces_of_the_constructor),
        TEST(a_release_checks_the_type_as_a_get_does),
        TEST(a_manager_may_be_destroyed_inside_a_loop_that_is_then_left),
        TEST(several_threads_may_loop_at_once),
        TEST_BOTH(an_update_goes_by_age_and_an_exception_ends_it),
        TEST(handles_are_keys_and_a_find_takes_a_string),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
