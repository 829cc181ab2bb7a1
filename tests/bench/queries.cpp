// Many short, nested loops over small pools, beside the same game on intrusive lists with `new`.
//
// There are five kinds of entity, with 0, 2, 16, 16 and 50 alive. A tick calls a virtual function
// of each, newest first. Those of the two kinds of 16 then look through all five kinds for the
// nearest entity in reach. After that, three entities are destroyed and three are created. The
// checksum depends on the order of the visits, except in the two rows whose loops promise none.
#include "ours.hpp"
#include "sections.hpp"

#include <poolc/poolc.hpp>

#include <tuple>

namespace {

using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

constexpr int kinds = 5;
constexpr uint32_t most = 64, script_length = 1 << 14, warm_up_ticks = 400, timed_ticks = 300;
constexpr uint32_t counts[kinds] = {0, 2, 16, 16, 50};

enum class Way { c_walk, c_each, newest_first, range_for, update, list };

// ---- The game ----

struct Birth {
    uint8_t kind, replaces, x, y, speed;
};

Birth script[script_length];

void write_script() {
    ScriptRandom random;
    for (Birth &birth : script) {
        birth.kind = uint8_t(2 + random.below(3));
        birth.replaces = random.below(counts[birth.kind]);
        birth.x = random.below(256);
        birth.y = random.below(256);
        birth.speed = random.below(8);
    }
}

struct Entity {
    Entity(const Birth &birth, uint32_t number)
        : x(birth.x), y(birth.y), speed(birth.speed), id(number) {}
    virtual ~Entity() = default;
    virtual void think() = 0;
    float x, y, speed, radius = 4;
    uint32_t id;
    Entity *next = nullptr, *previous = nullptr; // Only the lists use these.
};

template <int kind> struct Of final : Entity {
    using Entity::Entity;
    void think() override {
        x += speed * 0.25F;
        x = x < 256 ? x : x - 256;
        state[0]++;
    }
    uint32_t state[4 + 6 * kind] = {};
};

// Calls `act` with the kind as a constant.
template <class Act> inline void with_kind(int kind, Act act) {
    switch (kind) {
    case 0:
        return act(std::integral_constant<int, 0>());
    case 1:
        return act(std::integral_constant<int, 1>());
    case 2:
        return act(std::integral_constant<int, 2>());
    case 3:
        return act(std::integral_constant<int, 3>());
    default:
        return act(std::integral_constant<int, 4>());
    }
}

struct Game {
    bool is_ordered = false;
    uint32_t births = 0;
    uint64_t checksum = 0;
    Entity *alive[kinds][most] = {}, *lists[kinds] = {};
    poolc_handle handles[kinds][most] = {};
    poolc::Manager manager;
    poolc_pool *raw[kinds] = {};
    std::tuple<poolc::Pool<Of<0>>, poolc::Pool<Of<1>>, poolc::Pool<Of<2>>, poolc::Pool<Of<3>>,
               poolc::Pool<Of<4>>>
        pools;

    template <int kind> poolc::Pool<Of<kind>> &pool() {
        return std::get<kind>(pools);
    }
};

// ---- The six ways to loop ----

template <Way way, int kind, class Body>
[[gnu::always_inline]] inline void loop(Game &game, Body body) {
    if constexpr (way == Way::c_walk) {
        for (poolc_walk walk = poolc_newest_first(game.raw[kind]); poolc_step(&walk);) {
            body(*static_cast<Entity *>(walk.instance));
        }
    } else if constexpr (way == Way::c_each) {
        for (poolc_iter it = poolc_each(game.raw[kind]); poolc_next(&it);) {
            body(*static_cast<Entity *>(it.instance));
        }
    } else if constexpr (way == Way::newest_first) {
        for (Entity &entity : game.pool<kind>().newest_first()) {
            body(entity);
        }
    } else if constexpr (way == Way::range_for) {
        for (Entity &entity : game.pool<kind>()) {
            body(entity);
        }
    } else if constexpr (way == Way::update) {
        game.pool<kind>().update([&](Entity &entity) { body(entity); }, POOLC_NEWEST_FIRST);
    } else {
        for (Entity *entity = game.lists[kind]; entity; entity = entity->next) {
            body(*entity);
        }
    }
}

// The id of the first of the nearest entities in reach, or 0. Without an order, how many are in
// reach.
template <Way way, int kind> [[gnu::noinline]] uint32_t look(Game &game, const Entity &from) {
    const float x = from.x, y = from.y;
    float least = 1e9F;
    uint32_t nearest = 0, in_reach = 0;
    loop<way, kind>(game, [&](const Entity &other) {
        float square = (other.x - x) * (other.x - x) + (other.y - y) * (other.y - y);
        float reach = 12 + other.radius;
        if (square < reach * reach && &other != &from) {
            in_reach++;
            if (square < least) {
                least = square;
                nearest = other.id;
            }
        }
    });
    return game.is_ordered ? nearest : in_reach;
}

template <Way way, int... kind> inline uint32_t look_around(Game &game, const Entity &from) {
    return (look<way, kind>(game, from) + ...);
}

// ---- A tick ----

template <Way way> void create(Game &game, int which, uint32_t place, const Birth &birth) {
    with_kind(which, [&](auto kind) {
        if constexpr (way == Way::list) {
            Entity *made = game.alive[kind][place] = new Of<kind>(birth, ++game.births);
            made->next = game.lists[kind];
            if (made->next) {
                made->next->previous = made;
            }
            game.lists[kind] = made;
        } else {
            game.handles[kind][place] = game.pool<kind>().emplace(birth, ++game.births).raw();
            if (!game.handles[kind][place]) {
                fail("a pool refused");
            }
        }
    });
}

template <Way way> void destroy(Game &game, int kind, uint32_t place) {
    if constexpr (way == Way::list) {
        Entity *gone = game.alive[kind][place];
        (gone->previous ? gone->previous->next : game.lists[kind]) = gone->next;
        if (gone->next) {
            gone->next->previous = gone->previous;
        }
        delete gone;
    } else {
        poolc_release(game.manager.raw(), game.handles[kind][place]);
    }
}

template <Way way, int... kind> [[gnu::noinline]] void tick(Game &game) {
    auto think = [&](Entity &entity) {
        Entity *unknown = &entity;
        asm("" : "+r"(unknown)); // The call is virtual on both sides.
        unknown->think();
    };
    (loop<way, kind>(game, think), ...);
    auto scan = [&](Entity &entity) {
        uint64_t found = look_around<way, kind...>(game, entity);
        game.checksum = game.checksum * (game.is_ordered ? 31 : 1) + found * entity.id;
    };
    loop<way, 2>(game, scan);
    loop<way, 3>(game, scan);
    for (int i = 0; i < 3; i++) {
        const Birth &birth = script[game.births % script_length];
        destroy<way>(game, birth.kind, birth.replaces);
        create<way>(game, birth.kind, birth.replaces, birth);
    }
}

// ---- The race ----

template <int... kind> void load_pools(Game &game) {
    static const char *const ids[kinds] = {"a", "b", "c", "d", "e"};
    std::string text = "defaults: {maxCount: " + std::to_string(most) + "}\npools:\n";
    for (const char *id : ids) {
        text += std::string("  - {name: ") + id + ", prefab: " + id + "}\n";
    }
    const std::vector<char> &blob = blob_of(text);
    game.manager =
        poolc::Manager::load(blob.data(), blob.size(), {poolc::prefab<Of<kind>>(ids[kind])...});
    ((game.raw[kind] = (game.pool<kind>() = game.manager.find<Of<kind>>(ids[kind])).raw()), ...);
}

template <Way way> uint64_t play(Game &game, uint32_t ticks) {
    for (uint32_t i = 0; i < ticks; i++) {
        tick<way, 0, 1, 2, 3, 4>(game);
    }
    return game.checksum;
}

// The warm-up makes age and address unrelated. Two ticks before each timed pass bring that side
// back into the cache.
template <Way way> Side side_of(const char *name, Game &game, double must) {
    play<way>(game, warm_up_ticks);
    return {name, [&game] { return play<way>(game, timed_ticks); }, [&game] { play<way>(game, 2); },
            must};
}

template <Way way> void race_queries(const Comparison &table, const char *row, double must) {
    if (!selection.has_row(row)) {
        return;
    }
    Game ours, list;
    ours.is_ordered = list.is_ordered = way != Way::c_each && way != Way::range_for;
    load_pools<0, 1, 2, 3, 4>(ours);
    for (int kind = 0; kind < kinds; kind++) {
        for (uint32_t place = 0; place < counts[kind]; place++) {
            create<way>(ours, kind, place, script[ours.births]);
            create<Way::list>(list, kind, place, script[list.births]);
        }
    }
    table.print(row,
                race({side_of<way>("poolc", ours, no_must), side_of<Way::list>("list", list, must)},
                     timed_ticks, 31));
    for (int kind = 0; kind < kinds; kind++) {
        for (uint32_t place = 0; place < counts[kind]; place++) {
            destroy<Way::list>(list, kind, place);
        }
    }
}

} // namespace

void bench_queries() {
    write_script();
    Comparison table("Short loops", "ns", {"list"});
    race_queries<Way::c_walk>(table, "C walk", 2.0);
    race_queries<Way::c_each>(table, "poolc_each", 0.9);
    race_queries<Way::newest_first>(table, "C++ newest_first", 2.3);
    race_queries<Way::range_for>(table, "C++ range-for", 1.5);
    race_queries<Way::update>(table, "C++ update", 1.7);
}
