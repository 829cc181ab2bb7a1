// A tournament tree: it knows which of its players has the least key, and a key changes in
// O(log n) with no branch to mispredict. Between equal keys, the lower player wins.
#ifndef POOLC_TOURNAMENT_H
#define POOLC_TOURNAMENT_H

#include "base/platform.h"

// The key of a player who is out. Every other key is lower.
#define NO_KEY (UINT64_C(1) << 63)

typedef struct {
    uint64_t key;
    uint32_t player; // With 64 bits, gcc would use slower vector operations on the two.
} contender;

typedef struct {
    contender *nodes; // Node n holds the winner of nodes 2n and 2n + 1. The players come last.
    size_t players;
} tournament;

static inline uint64_t tournament_nodes(uint64_t players) {
    return 2 * players + 2;
}

/// Puts every player out.
static inline void tournament_clear(tournament *of) {
    for (size_t node = 0; node < tournament_nodes(of->players); node++) {
        of->nodes[node] = (contender){NO_KEY, 0};
    }
}

static inline contender tournament_winner(const tournament *of) {
    return of->nodes[1];
}

static inline uint64_t tournament_key(const tournament *of, size_t player) {
    return of->nodes[of->players + player].key;
}

static inline void tournament_set(tournament *of, size_t player, uint64_t key) {
    POOLC_ASSERT(player < of->players && key <= NO_KEY);
    contender *nodes = of->nodes;
    contender winner = {key, (uint32_t)player};
    size_t node = of->players + player;
    for (nodes[node] = winner; node > 1; nodes[node /= 2] = winner) {
        contender other = nodes[node ^ 1];
        uint64_t if_beaten =
            0 - (uint64_t)(other.key < winner.key + (other.player < winner.player));
        winner.key ^= (winner.key ^ other.key) & if_beaten;
        winner.player ^= (winner.player ^ other.player) & (uint32_t)if_beaten;
    }
}

#endif
