// The lives of one recording, by their ids.
#ifndef POOLC_TUNE_RECORDED_LIVES_H
#define POOLC_TUNE_RECORDED_LIVES_H

#include "format/checksums.h"
#include "tune/measure.h"

#include <stdlib.h>

enum { RECENT_LIVES = 8192 };

// The latest life that the recording had with an id. Ids are reused, so these follow the peak.
typedef struct {
    uint32_t id;
    bool wanted;      // It is live in the recording.
    bool has_no_time; // It was live at a restore, so only an expire record says when it is due.
    subject *pool;
    poolc_handle handle;    // In the replay.
    subject *restored_pool; // While a restore is read: the pool that has a life with this id.
    UT_hash_handle hh;
} recorded_life;

/// Zero is empty.
typedef struct {
    recorded_life *all;
    recorded_life *recent[RECENT_LIVES]; // By the low bits of the id. It saves most lookups.
} life_table;

static inline recorded_life *find_recorded(life_table *table, uint32_t id) {
    recorded_life **recent = &table->recent[id % RECENT_LIVES];
    if (!*recent || (*recent)->id != id) {
        HASH_FIND_BYHASHVALUE(hh, table->all, &id, sizeof id, (unsigned)mix_bits(id), *recent);
    }
    return *recent;
}

static inline recorded_life *add_recorded(life_table *table, uint32_t id) {
    recorded_life *life = find_recorded(table, id);
    if (!life) {
        life = allocated(calloc(1, sizeof *life));
        life->id = id;
        HASH_ADD_BYHASHVALUE(hh, table->all, id, sizeof id, (unsigned)mix_bits(id), life);
    }
    return life;
}

static inline void remove_recorded(life_table *table, recorded_life *life) {
    table->recent[life->id % RECENT_LIVES] = NULL;
    HASH_DEL(table->all, life);
    free(life);
}

static inline void free_recorded(life_table *table) {
    FREE_HASH_TABLE(table->all);
}

#endif
