// What the pool files say, before profiles are applied and pools are checked against each other.
#ifndef POOLC_POOLS_PROJECT_H
#define POOLC_POOLS_PROJECT_H

#include "pools/values.h"

enum {
    MOST_PROFILES = 10000,
    MOST_CHANGES = 1000000,        // In all profiles together.
    LOCATED_KEYS = KEY_PREWARM + 1 // The later keys need no check after they have been read.
};

/// A pool, a profile's change to one, or a document's defaults. Each mask has a bit for each key.
typedef struct entry {
    setting values[POOL_KEY_COUNT];
    location written[LOCATED_KEYS];
    location at;
    uint8_t given;    ///< The entry itself has a value, valid or not.
    uint8_t valid;    ///< `values` and `written` are set.
    uint8_t borrowed; ///< It is written elsewhere, at an anchor or in the defaults.
    bool doubtful;    ///< An error may explain why a key is not given.
    struct entry *next;
} entry;

static inline bool has_key(unsigned mask, pool_key key) {
    return mask >> key & 1;
}

static inline site site_of_key(const entry *pool, pool_key key) {
    return has_key(pool->borrowed, key) ? (site){pool->at, pool->written[key]}
                                        : here(pool->written[key]);
}

typedef struct {
    entry *first, *last;
} entry_list;

/// Set `values.found` and `values.memory`, and leave the rest zero.
typedef struct {
    value_reader values;
    arena entries;
    entry_list pools;
    entry_list unfinished; ///< The current document's pools, which await its defaults.
    size_t pool_count, change_count;
    name_map profiles;          ///< Each value is the entry_list of its changes.
    name_map profile_spellings; ///< By the name in lower case, without `_` and `-`.
    bool has_pools_key;
    bool incomplete; ///< An error may have hidden a pool or a profile.
} project;

/// Adds the pools and profiles of the diagnostics' source number `index`.
void project_read_file(project *all, uint16_t index);

/// Adds those of one document.
void project_read_document(project *all, const node *root);

/// Gives `pool` what `from` has for `keys`. They do not count as given.
void copy_keys(entry *pool, const entry *from, unsigned keys);

void project_free(project *all);

#endif
