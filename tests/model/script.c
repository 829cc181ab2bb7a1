#include "script.h"

#include "game.h"
#include "model.h"

#include <string.h>

// ---- The transcript: the first play writes it, and the second must repeat it ----

static struct {
    uint64_t *values;
    size_t count, capacity, repeated;
    bool is_written;
} transcript;

void note(uint64_t value) {
    if (game.in_wrong_future) {
        return;
    }
    if (transcript.is_written) {
        REQUIRE(transcript.repeated < transcript.count);
        REQUIRE(value == transcript.values[transcript.repeated++]);
        return;
    }
    if (transcript.count == transcript.capacity) {
        transcript.capacity = 2 * transcript.capacity + 1024;
        transcript.values = realloc(transcript.values, transcript.capacity * sizeof value);
        REQUIRE(transcript.values);
    }
    transcript.values[transcript.count++] = value;
}

// ---- Plays ----

static size_t play(const uint8_t *bytes, size_t size, comparison compared, bool is_second) {
    enum { LEFT_FOR_THE_UNLOAD = 32 };
    memset(&model, 0, sizeof model);
    game = (struct game){.script = {bytes, bytes, bytes + size},
                         .compared = compared,
                         .watched = compared == WITH_MODEL && !is_second,
                         .rolls_back = compared == WITH_ROLLBACKS && is_second};
    game.defers = one_in(4);
    game.lifts = one_in(16);
    game.has_arena = one_in(8);
    game.has_gaps = one_in(4);
    game.never_reloads = one_in(5);
    game.only_bounded = one_in(4);
    game.is_peaceful = one_in(3);
    game.lives_pools = choose(1 << POOLS);
    game.never_refusing = one_in(2) ? choose(1 << POOLS) : 0;
    bool recorded = choose(8) == (is_second ? 7 : 6);
    game.file = choose_file();
    load_manager(1 + choose(255), recorded);
    while (game.script.end - game.script.at > (size < 64 ? 0 : LEFT_FOR_THE_UNLOAD)) {
        act();
    }
    unload_manager();
    free(game.saved.bytes);
    return game.memory.calls;
}

static size_t play_twice(const uint8_t *bytes, size_t size, comparison compared) {
    size_t calls = play(bytes, size, compared, false);
    transcript.is_written = true;
    play(bytes, size, compared, true);
    REQUIRE(transcript.repeated == transcript.count);
    free(transcript.values);
    memset(&transcript, 0, sizeof transcript);
    return calls;
}

size_t check_against_model(const uint8_t *bytes, size_t size) {
    return play_twice(bytes, size, WITH_MODEL);
}

size_t check_rollbacks(const uint8_t *bytes, size_t size) {
    return play_twice(bytes, size, WITH_ROLLBACKS);
}
