#include "shapes.hpp"

poolc::Handle<Shape> plugin_adds_a_square(poolc::Manager &pools) {
    return pools.find<poolc::Any<Shape, 64, alignof(Shape)>>("One").emplace<Square>(7);
}

bool plugin_finds_its_private_type(poolc::Manager &pools) {
    return static_cast<bool>(pools.find<Private>("Other"));
}
