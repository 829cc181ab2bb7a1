// The keys of a pool file. Reading, defaults, profiles, suggestions and inspect all work from these
// tables.
#ifndef POOLC_POOLS_KEYS_H
#define POOLC_POOLS_KEYS_H

#include "base/text.h"
#include "format/blob.h"

typedef enum {
    KEY_NAME,
    KEY_PREFAB,
    KEY_MAX_COUNT,
    KEY_EVICTION,
    KEY_PREWARM,
    KEY_LIFETIME,
    KEY_IDLE_TIMEOUT,
    KEY_GROUPS,
    KEY_PRIORITY, ///< The first release had only the keys above this one.
    KEY_EXPECT_FULL,
    KEY_COUNT
} pool_key;

/// The top-level keys. The first two hold lists of entries, and a profile has them too.
typedef enum { SECTION_POOLS, SECTION_GROUPS, SECTION_DEFAULTS, SECTION_PROFILES } section;
enum { LIST_COUNT = SECTION_GROUPS + 1 };

typedef enum { TYPE_TEXT, TYPE_COUNT, TYPE_WORD, TYPE_BOOL, TYPE_TIME, TYPE_NAMES } value_type;

#define PREWARM_ALL UINT32_MAX

/// Zero is the default of every key that is not required.
typedef union {
    uint64_t number; ///< A count, nanoseconds, or what a word stands for.
    const char *text;
    const char *const *names; ///< NULL, or a list that ends in a NULL.
} setting;

typedef struct {
    const char *word;
    uint64_t number;
} fixed_word;

typedef struct {
    const char *name, *synonym;
    size_t offset, size;     ///< Of a pool key's field in a poolc_definition.
    uint64_t least, most;    ///< Of a number, or of the bytes in a text.
    const fixed_word *words; ///< NULL, or a list that ends in a NULL word.
    const char *example;     ///< NULL unless the key is required.
    value_type type;
} key_spec;

/// A row without a name is a key that the table does not have.
typedef key_spec key_table[KEY_COUNT];

extern const key_table pool_keys, group_keys;       ///< By pool_key.
extern const key_table document_keys, profile_keys; ///< By section. They have only names.

#define POOL_EXAMPLE "'- name: Bullet', with its other keys lined up under 'name'"

typedef struct {
    const char *noun;
    const key_spec *keys;
    const char *wanted_list, *wanted_item; ///< The messages for a value of another kind.
} list_spec;

/// What the entries of each list are.
extern const list_spec lists[LIST_COUNT];

/// The index of the key that `typed` spells, or -1.
int find_key(const key_table keys, span typed);

/// The fixed word that `typed` spells, or NULL.
const fixed_word *find_word(const key_spec *key, span typed);

/// The word that stands for `number`, or NULL.
const char *word_for(const key_spec *key, uint64_t number);

/// The pool key that `word` spells or misspells, or -1. Much slower than find_key.
int guess_pool_key(span word);

/// What the key takes: "a whole number from 0 to 16,777,216 or 'all'".
const char *describe_values(const key_spec *key);

/// 2500000000 gives "2.5".
const char *format_seconds(uint64_t nanoseconds);

typedef enum { AS_CELL, AS_YAML, AS_JSON } notation;

/// As JSON, a time is seconds or null.
const char *format_setting(const key_spec *key, setting value, notation form);

static inline const char *format_max_count(uint32_t max_count, notation form) {
    return format_setting(&pool_keys[KEY_MAX_COUNT], (setting){.number = max_count}, form);
}

/// `key` is one of pool_keys.
setting get_field(const poolc_definition *record, const key_spec *key);
void set_field(poolc_definition *record, const key_spec *key, setting value);

#endif
