// The same with C++ prefabs. Their destructors and the identities of their types are in the old
// code.
#include "game.h"

#include "rebind_pools.h"

#include <poolc/poolc.hpp>

struct Enemy {
    Enemy(game_state *owner, int given) : state(owner), health(given) {
        state->begun++;
    }
    Enemy(const Enemy &) = delete;
    ~Enemy() {
        state->ended++;
    }
    game_state *state;
    int health;
};

namespace {
struct Crate {
    int weight = 3;
};
} // namespace

void play_round(game_state *state) {
    const poolc_prefab prefabs[] = {poolc::prefab<Enemy>("enemy"), poolc::prefab<Crate>("crate")};
    poolc_options options{};
    options.prefabs = prefabs;
    options.prefab_count = 2;
    if (state->round == 0) {
        state->manager = new poolc::Manager(
            poolc::Manager::load(rebind_pools_blob, rebind_pools_blob_size, {}, options));
    }
    auto *pools = static_cast<poolc::Manager *>(state->manager);
    if (state->round > 0) {
        REQUIRE(poolc_rebind(pools->raw(), &options, nullptr) == POOLC_OK);
        REQUIRE(pools->get(poolc::Handle<Enemy>(state->handles[0]))->health == state->round - 1);
        REQUIRE(pools->get(poolc::Handle<Crate>(state->handles[1]))->weight == 3);
    }
    REQUIRE(poolc_advance(pools->raw(), 1) == POOLC_OK && state->ended == state->round);
    state->handles[0] = pools->find<Enemy>(POOL_Enemy).emplace(state, state->round).raw();
    state->handles[1] = pools->find<Crate>(POOL_Crate).emplace().raw();
    if (state->round == ROUNDS - 1) {
        delete pools;
    }
}
