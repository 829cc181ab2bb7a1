// A linear congruential generator, so that a seed means the same game with any C library.
// C leaves the order of arguments and initialisers open: draw once per statement.
#ifndef EXAMPLES_RANDOM_H
#define EXAMPLES_RANDOM_H

#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint32_t random_next(Random *random) {
    random->state = random->state * 6364136223846793005u + 1442695040888963407u;
    // Folding and multiplying again keeps neighbouring seeds from starting alike.
    return (uint32_t)((random->state ^ random->state >> 32) * 0x9E3779B97F4A7C15u >> 32);
}

/// From `least` to `most`, both included.
static inline int random_int(Random *random, int least, int most) {
    return least + (int)(random_next(random) % (uint32_t)(most - least + 1));
}

static inline float random_float(Random *random, float least, float most) {
    return least + (most - least) * (float)(random_next(random) >> 8) / 0x1p24f;
}

#endif
