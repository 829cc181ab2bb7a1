// A game for test_gdb.py to stop in.
#include "debug_pools.h"

#include <poolc/poolc.hpp>

namespace {

struct Bullet {
    int speed = 10;
};

struct Effect {
    virtual ~Effect() = default;
};

struct Smoke : Effect {
    int density = 7;
};

using AnyEffect = poolc::Any<Effect, 32>;

void stop_here(poolc::Pool<Bullet> bullets, poolc::Pool<AnyEffect> effects,
               poolc::Handle<Effect> live, poolc::Handle<Bullet> stale) {
    (void)bullets, (void)effects, (void)live, (void)stale;
}

} // namespace

int main() {
    auto pools =
        poolc::Manager::load(debug_pools_blob, debug_pools_blob_size,
                             {poolc::prefab<Bullet>("bullet"), poolc::prefab<AnyEffect>("effect")});
    auto bullets = pools.find<Bullet>(POOL_Bullet);
    auto effects = pools.find<AnyEffect>(POOL_Effect);
    auto stale = bullets.emplace();
    bullets.emplace(11);
    bullets.release(stale);
    poolc_acquire(bullets.raw());
    stop_here(bullets, effects, effects.emplace<Smoke>(), stale);
}
