"""What the C++ header accepts, and what it says when it does not."""
import os
import subprocess
import unittest

from cli.support import ROOT

USE = """
#include <poolc/poolc.hpp>
struct Base { virtual ~Base() = default; };
struct Large : Base { char bytes[99]; };
struct alignas(32) Wide : Base {};
struct Unrelated {};
void use(poolc::Pool<poolc::Any<Base, 32>> pool, poolc::Pool<const int> numbers) { %s; }
"""


def errors_of(source, standard="c++17"):
    done = subprocess.run([os.environ["CXX"], f"-std={standard}", f"-I{ROOT}/runtime/include",
                           "-fsyntax-only", "-Wall", "-Werror", "-xc++", "-"],
                          input=source, capture_output=True, encoding="utf-8")
    return [line for line in done.stderr.splitlines() if " error: " in line]


class Header(unittest.TestCase):
    def test_it_compiles_after_the_macros_of_qt_and_of_a_debug_new(self):
        macros = ("#define slots\n#define signals public\n#define emit\n#define foreach for\n"
                  "#define forever for (;;)\n#define new new (__FILE__, __LINE__)\n")
        still_defined = "#ifndef new\n#error\n#endif\n"
        self.assertEqual(errors_of(macros + USE % "pool.emplace<Base>()" + still_defined), [])

    def test_before_cpp17_it_gives_one_error(self):
        errors = errors_of("#include <poolc/poolc.hpp>", "c++14")
        self.assertEqual(len(errors), 1)
        self.assertIn("C++17", errors[0])

    def test_in_cpp20_a_pool_is_a_range_but_not_a_sized_one(self):
        self.assertEqual(errors_of("""#include <poolc/poolc.hpp>
            #include <ranges>
            static_assert(std::ranges::input_range<poolc::Pool<int>>);
            static_assert(!std::ranges::sized_range<poolc::Pool<int>>);
            static_assert(!std::ranges::sized_range<const poolc::Pool<const int> &>);
            """, "c++20"), [])

    def test_the_keywords_in_msvcs_names_of_types_are_dropped(self):
        self.assertEqual(errors_of("""#include <poolc/poolc.hpp>
            #include <string_view>
            constexpr bool reads_as(std::string_view spelled, std::string_view expected) {
                char text[99] = {};
                poolc::detail::copy_without_keywords(text, spelled.data(), spelled.size());
                return text == expected;
            }
            static_assert(reads_as("struct Bullet", "Bullet"));
            static_assert(reads_as("class a::Pair<enum E,union U>", "a::Pair<E,U>"));
            static_assert(reads_as("struct subclass const", "subclass const"));
            """), [])

    def test_a_misuse_is_named(self):
        for code, message in [("pool.emplace<Large>()", "too large"),
                              ("pool.create<Wide>()", "too aligned"),
                              ("pool.emplace<Unrelated>()", "not a public subclass"),
                              ('poolc::prefab<poolc::Any<Unrelated, 8>>("")', "virtual destructor"),
                              ('poolc::prefab<Large, Unrelated>("")', "public base class"),
                              ("poolc::Manager().release(&pool)", "the object itself"),
                              ("numbers.update([](int) {})", "can only read")]:
            self.assertIn(message, errors_of(USE % code)[0])


unittest.main()
