// What the host keeps for the game's library, and the one function that it calls there.
#ifndef POOLC_TEST_REBIND_GAME_H
#define POOLC_TEST_REBIND_GAME_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition)                                                                         \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: false: %s\n", __FILE__, __LINE__, #condition), exit(1)))

enum { ROUNDS = 3 };

typedef struct {
    int round;
    void *manager;
    uint64_t handles[2];
    long begun, ended, blocks, log_lines, trace_bytes;
} game_state;

#ifdef __cplusplus
extern "C" {
#endif
/// The library is opened anew for each round. The first loads, and the last unloads.
__attribute__((visibility("default"))) void play_round(game_state *state);
#ifdef __cplusplus
}
#endif

#endif
