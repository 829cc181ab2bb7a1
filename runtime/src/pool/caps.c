#include "pool/caps.h"

life poolc_group_victim(pool_group *cap, uint32_t rank) {
    for (contender least;
         (least = tournament_winner(&cap->victims)).key < eviction_key(rank + 1, 0);) {
        poolc_pool *pool = cap->pools[least.player];
        uint32_t slot = choose_victim(pool, POOLC_MAX_PRIORITY);
        uint64_t word = slot == NO_SLOT ? 0 : age_word(&pool->storage, slot);
        uint64_t key = slot == NO_SLOT ? NO_KEY : eviction_key(rank_in_group(pool, word), word);
        if (key == least.key) {
            return life_at(pool, slot);
        }
        POOLC_ASSERT(key > least.key);
        tournament_set(&cap->victims, (size_t)least.player, key);
    }
    return (life){NULL, NULL, NO_SLOT};
}

static void attach_cap(pool_group *cap) {
    cap->live = 0;
    tournament_clear(&cap->victims);
    for (uint32_t i = 0; i < cap->count; i++) {
        cap->pools[i]->cap = cap;
        cap->pools[i]->number_in_cap = i;
        cap->live += live_count(cap->pools[i]);
        tournament_set(&cap->victims, i, 0);
    }
    cap->peak = cap->live > cap->peak ? cap->live : cap->peak;
}

void poolc_attach_caps(pool_group *groups, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (groups[i].limit > 0) {
            attach_cap(&groups[i]);
        }
    }
}
