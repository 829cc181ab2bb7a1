// A class hierarchy that test_any.cpp shares with a plugin.
#ifndef TESTS_CPP_SHAPES_HPP
#define TESTS_CPP_SHAPES_HPP

#include <poolc/poolc.hpp>

struct Shape {
    explicit Shape(int given) : number(given) {}
    virtual ~Shape() = default;
    virtual int corners() const = 0;
    int number;
};

struct Square : Shape {
    using Shape::Shape;
    int corners() const override {
        return 4;
    }
};

namespace {
struct Private {
    int number;
};
} // namespace

// From plugin.cpp, whose other symbols are hidden. It adds a square to the pool One.
__attribute__((visibility("default"))) poolc::Handle<Shape>
plugin_adds_a_square(poolc::Manager &pools);
__attribute__((visibility("default"))) bool plugin_finds_its_private_type(poolc::Manager &pools);

#endif
