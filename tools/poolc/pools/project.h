// What the pool files say, before profiles are applied and entries are checked against each other.
#ifndef POOLC_POOLS_PROJECT_H
#define POOLC_POOLS_PROJECT_H

#include "pools/compile.h"
#include "pools/values.h"

enum { MOST_PROFILES = 10000, MOST_CHANGES = 1000000 }; // In all files together.

typedef struct entry entry;

typedef struct {
    entry *first, *last;
    size_t count;
    name_map by_name; ///< The first entry with each name.
    /// The last list that was read into it. A profile that has none has its last map here.
    yaml_value home;
} entry_list;

/// A pool, a group, a profile, a profile's change to a pool or a group, or a document's defaults.
struct entry {
    entry_key keys[KEY_COUNT];
    location at;
    const node *item; ///< As it stands in its list. NULL if that list comes from an alias.
    bool incomplete;  ///< An error may have hidden one of its keys.
    entry *next;
    long members;        ///< Of a group: how many pools are in it.
    entry_list *changes; ///< Of a profile: LIST_COUNT lists.
    entry *target;       ///< Of a change that has been checked: what it is for.
};

static inline site site_of_key(const entry *owner, pool_key key) {
    const entry_key *given = &owner->keys[key];
    return given->aliased || given->defaulted ? (site){owner->at, given->written->at}
                                              : here(given->written->at);
}

/// Set `found`, and leave the rest zero.
typedef struct {
    diagnostics *found;
    entry_list declared[LIST_COUNT], profiles;
    name_map prefabs; ///< The ids of the --prefabs list. Each value is the id itself.
    bool has_prefab_list;
    size_t change_count;
    bool incomplete; ///< An error may have hidden a pool, a group or a profile.
} project;

/// Adds the pools, groups and profiles of the first `count` sources in the diagnostics.
void project_read_files(project *all, size_t count);

/// Appends a copy of the entry, and returns that. `to` is the project's own lists, or a profile's.
entry *project_add(project *all, entry_list *to, section list, const entry *added);

/// Checks the entries against each other, and applies the chosen profile. It is in compile.c.
void check_project(project *all, compile_options options);

#endif
