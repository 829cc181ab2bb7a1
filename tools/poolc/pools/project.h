// What the pool files say, before profiles are applied and entries are checked against each other.
#ifndef POOLC_POOLS_PROJECT_H
#define POOLC_POOLS_PROJECT_H

#include "base/name_map.h"
#include "pools/compile.h"
#include "pools/values.h"

enum { MOST_PROFILES = 10000, MOST_CHANGES = 1000000 }; // In all files together.

typedef struct {
    const node *written; ///< NULL if the key is not given.
    setting value;       ///< Set if it is valid.
    bool valid;
    bool aliased, defaulted; ///< It is written at an anchor, or in the defaults.
} entry_key;

/// A pool, a group, a profile's change to either, or a document's defaults.
typedef struct entry {
    entry_key keys[KEY_COUNT];
    location at;
    const node *item; ///< As it stands in its list. NULL if that list comes from an alias.
    bool incomplete;  ///< An error may have hidden one of its keys.
    struct entry *next;
    struct entry *change,
        *target;  ///< Link a pool or group to its change while a profile is checked.
    long members; ///< Of a group: how many pools are in it.
} entry;

static inline site site_of_key(const entry *owner, pool_key key) {
    const entry_key *given = &owner->keys[key];
    return given->aliased || given->defaulted ? (site){owner->at, given->written->at}
                                              : here(given->written->at);
}

typedef struct {
    entry *first, *last;
    size_t count;
    /// The last list that was read into it, and the last document or profile that could hold one.
    yaml_value written, holder;
} entry_list;

/// Set `found` and `memory`, and leave the rest zero.
typedef struct {
    diagnostics *found;
    arena *memory;   ///< Holds the nodes and the entries.
    bool finds_ends; ///< As in yaml_input.
    entry_list declared[LIST_COUNT];
    name_map by_name[LIST_COUNT]; ///< The declared entries.
    name_map prefabs;             ///< The ids of the --prefabs list. Each value is the id itself.
    name_map profiles;            ///< Each value is LIST_COUNT lists of changes.
    name_map profile_spellings;   ///< Nodes, by the name in lower case without `_` and `-`.
    size_t change_count;
    bool has_pools_key;
    bool incomplete; ///< An error may have hidden a pool, a group or a profile.
} project;

/// Adds the pools, groups and profiles of the first `count` sources in the diagnostics.
void project_read_files(project *all, size_t count);

/// Adds a pool whose values come from another kind of file. Those that are NULL are not given.
void project_add_pool(project *all, location at, const node *const values[KEY_COUNT]);

/// Checks the entries against each other, and applies the chosen profile. It is in compile.c.
void check_project(project *all, compile_options options);

void project_free(project *all);

#endif
