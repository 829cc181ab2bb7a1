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

    def test_a_misuse_is_named(self):
        for code, message in [("pool.emplace<Large>()", "too large"),
                              ("pool.create<Wide>()", "too aligned"),
                              ("pool.emplace<Unrelated>()", "not a public subclass"),
                              ('poolc::prefab<poolc::Any<Unrelated, 8>>("")', "virtual destructor"),
                              ("numbers.update([](int) {})", "can only read")]:
            self.assertIn(message, errors_of(USE % code)[0])


unittest.main()
