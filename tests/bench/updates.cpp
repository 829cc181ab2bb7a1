// A game's main loop on poolc_update, beside the same game on the lists of Quake 3 and Doom.
//
// A frame updates every object, oldest first, and goes on to those that are spawned meanwhile. Each
// object spawns one other and dies later, after 50 frames on average, so 2% die in a frame. A new
// object starts as zeros: the lists clear it, and poolc must do so itself.
#include "ours.hpp"
#include "sections.hpp"

#include <cstdlib>
#include <cstring>

namespace {

using std::uint32_t;
using std::uint64_t;
using std::uint8_t;

constexpr uint32_t most_types = 10, script_length = 1 << 16, warm_up_frames = 400;
constexpr uint32_t sizes[most_types] = {120, 224, 48, 56, 64, 72, 88, 104, 160, 288};

// ---- The game ----

// Every type starts with this, and ends with a counter.
struct Object {
    float position[3], velocity[3];
    uint32_t id, size, spawns_at, dies_at;
};

struct Birth {
    uint8_t type, frames_to_spawn, frames_after_spawn, speed;
};

enum class Outcome { goes_on, spawns, dies };

Birth script[script_length];

void write_script(uint32_t types) {
    static ScriptRandom random;
    for (Birth &birth : script) {
        birth = {random.below(types), uint8_t(1 + random.below(49)), uint8_t(1 + random.below(49)),
                 random.below(20)};
    }
}

struct Game {
    uint32_t frame = 0, births = 0;
    uint64_t checksum = 0; // It depends on the order of the updates.

    const Birth &next_birth() const {
        return script[births % script_length];
    }

    void set_up(void *memory) {
        auto *object = static_cast<Object *>(memory);
        const Birth &birth = next_birth();
        object->id = births++;
        object->size = sizes[birth.type];
        object->velocity[0] = object->velocity[2] = birth.speed;
        object->spawns_at = frame + birth.frames_to_spawn;
        object->dies_at = object->spawns_at + birth.frames_after_spawn;
    }

    [[gnu::noinline]] Outcome think(void *memory) {
        auto *object = static_cast<Object *>(memory);
        // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a list unlinks each node before it frees it.
        object->velocity[2] -= 0.16F;
        for (int axis = 0; axis < 3; axis++) {
            object->velocity[axis] *= 0.99F;
            object->position[axis] += object->velocity[axis] * 0.016F;
        }
        object->position[2] = object->position[2] > -1 ? object->position[2] : -1; // The ground.
        uint32_t &counter = static_cast<uint32_t *>(memory)[object->size / sizeof(uint32_t) - 1];
        counter += uint32_t(object->position[0]);
        checksum = checksum * 31 + object->id + counter;
        return frame == object->dies_at     ? Outcome::dies
               : frame == object->spawns_at ? Outcome::spawns
                                            : Outcome::goes_on;
    }
};

// ---- poolc: one pool that is bounded, as Quake's array is, or a group of ten that grow ----

class PoolGame : public Game {
  public:
    PoolGame(uint32_t types, uint32_t capacity) : manager_(load_pools(types, capacity)) {
        poolc_pools(manager_.get(), pools_, most_types);
    }

    void spawn() {
        void *instance = poolc_acquire(pools_[next_birth().type]).instance;
        if (!instance) {
            fail("a pool refused");
        }
        set_up(instance);
    }

    void update() {
        if (pools_[1]) {
            poolc_update_group(manager_.get(), "all", POOLC_WITH_ARRIVALS, visit, this);
        } else {
            poolc_update(pools_[0], POOLC_WITH_ARRIVALS, visit, this);
        }
    }

  private:
    Manager manager_;
    poolc_pool *pools_[most_types] = {};

    static void visit(void *instance, poolc_handle handle, void *user) {
        auto *game = static_cast<PoolGame *>(user);
        Outcome outcome = game->think(instance);
        if (outcome == Outcome::spawns) {
            game->spawn();
        }
        if (outcome == Outcome::dies) {
            poolc_release(game->manager_.get(), handle);
        }
    }

    static Manager load_pools(uint32_t types, uint32_t capacity) {
        static const char *const ids[most_types] = {"a", "b", "c", "d", "e",
                                                    "f", "g", "h", "i", "j"};
        std::string text = "defaults: {maxCount: " +
                           (types == 1 ? std::to_string(capacity) : "unlimited, groups: all") +
                           "}\npools:\n";
        std::vector<poolc_prefab> prefabs(types);
        for (uint32_t i = 0; i < types; i++) {
            text += std::string("  - {name: ") + ids[i] + ", prefab: " + ids[i] + "}\n";
            prefabs[i].id = ids[i];
            prefabs[i].size = sizes[i];
            prefabs[i].align = 8;
        }
        return load(text, prefabs);
    }
};

// ---- The lists: Quake 3 takes its nodes from a free list, and Doom from the heap ----

template <bool quake> class ListGame : public Game {
  public:
    explicit ListGame(uint32_t capacity) : array_(quake ? capacity * words_a_node : 0) {
        for (std::size_t at = array_.size(); at > 0; at -= words_a_node) {
            give_back(reinterpret_cast<Link *>(&array_[at - words_a_node]));
        }
    }
    ListGame(const ListGame &) = delete;
    ListGame &operator=(const ListGame &) = delete;
    ~ListGame() {
        for (Link *node = active_.next, *next = nullptr; node != &active_; node = next) {
            next = node->next;
            give_back(node);
        }
    }

    void spawn() {
        std::size_t size = sizes[quake ? 0 : next_birth().type];
        Link *node = quake ? spare_ : static_cast<Link *>(std::malloc(sizeof(Link) + size));
        if (!node) {
            fail("a list is out of nodes");
        }
        if (quake) {
            spare_ = node->next;
        }
        *node = {&active_, active_.previous};
        active_.previous = node->previous->next = node;
        set_up(std::memset(static_cast<void *>(node + 1), 0, size));
    }

    void update() {
        for (Link *node = active_.next, *next = nullptr; node != &active_; node = next) {
            Outcome outcome = think(node + 1);
            if (outcome == Outcome::spawns) {
                spawn();
            }
            next = node->next;
            if (outcome == Outcome::dies) {
                node->previous->next = node->next;
                node->next->previous = node->previous;
                give_back(node);
            }
        }
    }

  private:
    struct Link { // An object follows it.
        Link *next, *previous;
    };
    static constexpr std::size_t words_a_node = (sizeof(Link) + sizes[0]) / sizeof(void *);
    Link active_ = {&active_, &active_};
    Link *spare_ = nullptr;
    std::vector<void *> array_;

    void give_back(Link *node) {
        if (quake) {
            node->next = spare_;
            spare_ = node;
        } else {
            std::free(node);
        }
    }
};

// ---- The race ----

template <class AnyGame> [[gnu::noinline]] uint64_t play(AnyGame &game, uint32_t frames) {
    for (uint32_t i = 0; i < frames; i++) {
        game.frame++;
        game.update();
    }
    return game.checksum;
}

// Two frames before each timed pass bring that side back into the cache.
template <class AnyGame>
Side side_of(const char *name, AnyGame &game, uint32_t frames, double must) {
    return {name, [&game, frames] { return play(game, frames); }, [&game] { play(game, 2); }, must};
}

template <bool quake> void race_updates(const Comparison &table, uint32_t live, double must) {
    std::string row = row_name(quake ? "Update, one type" : "Update, ten types", live);
    if (!selection.has_row(row)) {
        return;
    }
    const uint32_t types = quake ? 1 : most_types, capacity = live + live / 2;
    write_script(types);
    PoolGame ours(types, capacity);
    ListGame<quake> list(capacity);
    // The number of objects doubles in the warm-up, which also makes age and address unrelated.
    for (uint32_t i = 0; i < live / 2; i++) {
        ours.spawn();
        list.spawn();
    }
    play(ours, warm_up_frames);
    play(list, warm_up_frames);
    uint32_t frames = 500000 / live;
    table.print(row,
                race({side_of("poolc", ours, frames, no_must), side_of("list", list, frames, must)},
                     frames, 31));
}

} // namespace

void bench_updates() {
    Comparison table("A main loop, by age", "ns", {"list"});
    race_updates<true>(table, 500, 1.32);
    race_updates<true>(table, 100000, 0.8);
    race_updates<false>(table, 500, 1.27);
    race_updates<false>(table, 100000, 0.7);
}
