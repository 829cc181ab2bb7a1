// The keys of a pool file. Parsing, defaults, suggestions, inspect, the schema and the starter file
// all work from these tables.
#ifndef POOLC_POOLS_KEYS_H
#define POOLC_POOLS_KEYS_H

#include "base/text.h"

#include <poolc/poolc.h>

typedef enum {
    KEY_NAME,
    KEY_PREFAB,
    KEY_MAX_COUNT,
    KEY_EVICTION,
    KEY_PREWARM,
    KEY_LIFETIME,
    KEY_IDLE_TIMEOUT,
    KEY_GROUPS,
    POOL_KEY_COUNT
} pool_key;

enum { KEY_DEFAULTS, KEY_POOLS, KEY_PROFILES, DOCUMENT_KEY_COUNT };

typedef enum { TYPE_TEXT, TYPE_COUNT, TYPE_WORD, TYPE_TIME, TYPE_NAMES } value_type;

#define PREWARM_ALL UINT32_MAX

/// Zero is the default of every key that is not required.
typedef union {
    uint64_t number; ///< A count, nanoseconds, or what a word stands for.
    const char *text;
    const char *const *names; ///< Ends in a NULL.
} setting;

typedef struct {
    const char *word;
    uint64_t number;
} fixed_word;

typedef struct {
    const char *name, *synonym;
    const char *description, *example;
    value_type type;
    bool required;
    uint64_t least, most; ///< Of a number, or of the bytes in a text.
    fixed_word words[4];  ///< Ends in a NULL word.
} key_spec;

extern const key_spec pool_keys[POOL_KEY_COUNT];

/// These have only a name and a description.
extern const key_spec document_keys[DOCUMENT_KEY_COUNT];

/// The index of the key that `typed` spells, or -1.
int find_key(const key_spec *keys, int count, span typed);

/// Takes the characters that a key may hold off the front of `text`, and returns them.
span take_key_word(span *text);

/// The pool key that `word` spells or misspells, or -1. Much slower than find_key.
int guess_pool_key(span word);

/// What the key takes: "a whole number from 0 to 16,777,216 or 'all'".
phrase describe_values(const key_spec *key);

/// 2500000000 gives "2.5".
phrase format_seconds(uint64_t nanoseconds);

/// A count, word or time as a pool file has it.
phrase format_number(const key_spec *key, uint64_t number);

/// A count or word as JSON: a word is in quotes.
phrase format_json_number(const key_spec *key, uint64_t number);

poolc_definition definition_of(const setting values[POOL_KEY_COUNT]);

/// The reverse. The definition's `groups` must end in a NULL, as those from definition_of do.
setting setting_of(const poolc_definition *pool, pool_key key);

#endif
