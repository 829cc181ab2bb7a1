#include "pools/keys.h"

#include <inttypes.h>

#define FIELD(field)                                                                               \
    .offset = offsetof(poolc_definition, field), .size = sizeof(((poolc_definition *)0)->field)
#define WORDS(...) .words = ((const fixed_word[]){__VA_ARGS__, {NULL, 0}})
#define TEXT_UP_TO(bytes) .type = TYPE_TEXT, .least = 1, .most = (bytes)
#define COUNT_FROM(lowest) .type = TYPE_COUNT, .least = (lowest), .most = BLOB_LARGEST_COUNT
#define TIME .type = TYPE_TIME, .least = 1, .most = BLOB_LONGEST_TIME_NS, WORDS({"never", 0})
#define TRUE_OR_FALSE .type = TYPE_BOOL, WORDS({"true", 1}, {"false", 0})
#define REQUIRED(value) .example = (value)

const key_table pool_keys = {
    [KEY_NAME] = {"name", FIELD(name), TEXT_UP_TO(BLOB_LONGEST_NAME), REQUIRED("Bullet")},
    [KEY_PREFAB] = {"prefab", "prefabId", FIELD(prefab), TEXT_UP_TO(BLOB_LONGEST_PREFAB),
                    REQUIRED("bullets/basic")},
    [KEY_MAX_COUNT] = {"maxCount", FIELD(max_count), COUNT_FROM(1),
                       WORDS({"unlimited", POOLC_UNLIMITED}, {"disabled", 0}), REQUIRED("200")},
    [KEY_EVICTION] = {"eviction", "evictionPolicy", FIELD(eviction), .type = TYPE_WORD,
                      WORDS({"oldest", POOLC_EVICT_OLDEST}, {"none", POOLC_EVICT_NONE},
                            {"priority", POOLC_EVICT_PRIORITY})},
    [KEY_PREWARM] = {"prewarm", FIELD(prewarm), COUNT_FROM(0), WORDS({"all", PREWARM_ALL})},
    [KEY_LIFETIME] = {"lifetime", FIELD(lifetime_ns), TIME},
    [KEY_IDLE_TIMEOUT] = {"idleTimeout", FIELD(idle_timeout_ns), TIME},
    [KEY_GROUPS] = {"groups", FIELD(groups), .type = TYPE_NAMES, .least = 1,
                    .most = BLOB_LONGEST_NAME},
    [KEY_PRIORITY] = {"priority", FIELD(priority), .type = TYPE_COUNT, .most = POOLC_MAX_PRIORITY},
    [KEY_EXPECT_FULL] = {"expectFull", FIELD(expect_full), TRUE_OR_FALSE},
};

const key_table group_keys = {
    [KEY_NAME] = {"name", TEXT_UP_TO(BLOB_LONGEST_NAME), REQUIRED("effects")},
    [KEY_MAX_COUNT] = {"maxCount", COUNT_FROM(1), WORDS({"unlimited", POOLC_UNLIMITED}),
                       REQUIRED("64")},
    [KEY_EXPECT_FULL] = {"expectFull", TRUE_OR_FALSE},
};

const key_table document_keys = {
    [SECTION_POOLS] = {.name = "pools"},
    [SECTION_GROUPS] = {.name = "groups"},
    [SECTION_DEFAULTS] = {.name = "defaults"},
    [SECTION_PROFILES] = {.name = "profiles"},
};

const key_table profile_keys = {
    [SECTION_POOLS] = {.name = "pools"},
    [SECTION_GROUPS] = {.name = "groups"},
};

#define GROUP_EXAMPLE                                                                              \
    "'- {name: effects, maxCount: 64}'. If these are one pool's groups, line them up under its "   \
    "'name'"

const list_spec lists[LIST_COUNT] = {
    [SECTION_POOLS] = {"pool", pool_keys,
                       "'pools' must be a list; write 'pools: []' for none, or start each pool "
                       "like " POOL_EXAMPLE,
                       "a pool is a set of keys; write " POOL_EXAMPLE},
    [SECTION_GROUPS] = {"group", group_keys,
                        "here 'groups' must be a list of caps, such as " GROUP_EXAMPLE,
                        "here a group is a set of keys, such as " GROUP_EXAMPLE},
};

int find_key(const key_table keys, span typed) {
    for (int i = 0; i < KEY_COUNT; i++) {
        if ((keys[i].name && same_word(typed, keys[i].name)) ||
            (keys[i].synonym && same_word(typed, keys[i].synonym))) {
            return i;
        }
    }
    return -1;
}

const fixed_word *find_word(const key_spec *key, span typed) {
    for (const fixed_word *each = key->words; each && each->word; each++) {
        if (same_word(typed, each->word)) {
            return each;
        }
    }
    return NULL;
}

const char *word_for(const key_spec *key, uint64_t number) {
    for (const fixed_word *each = key->words; each && each->word; each++) {
        if (each->number == number) {
            return each->word;
        }
    }
    return NULL;
}

int guess_pool_key(span word) {
    int key = find_key(pool_keys, word);
    char typed[24] = "";
    if (key >= 0 || span_size(word) >= sizeof typed) {
        return key;
    }
    // Too many ordinary words are one letter away from "name".
    suggestion nearest = {.typed = memcpy(typed, word.at, span_size(word))};
    for (key = KEY_NAME + 1; key < KEY_COUNT; key++) {
        suggestion_offer(&nearest, pool_keys[key].name);
    }
    return nearest.best ? find_key(pool_keys, span_of(nearest.best)) : -1;
}

const char *describe_values(const key_spec *key) {
    const char *most = with_commas(key->type == TYPE_NAMES ? BLOB_MOST_GROUPS_A_POOL : key->most);
    const char *values = key->type == TYPE_TEXT ? formatted("text of up to %s bytes", most)
                         : key->type == TYPE_COUNT
                             ? formatted("a whole number from %" PRIu64 " to %s", key->least, most)
                         : key->type == TYPE_TIME ? "a time in s or ms (2.5s, 500ms)"
                         : key->type == TYPE_NAMES
                             ? formatted("one name or a list of up to %s names", most)
                             : "";
    for (const fixed_word *each = key->words; each && each->word; each++) {
        values = joined(values, each[1].word ? ", " : " or ", quote_name(each->word));
    }
    return values;
}

const char *format_seconds(uint64_t nanoseconds) {
    span seconds = span_of(
        formatted("%" PRIu64 ".%09" PRIu64, nanoseconds / 1000000000, nanoseconds % 1000000000));
    while (seconds.end[-1] == '0') {
        seconds.end--;
    }
    return copy_of(seconds.at, span_size(seconds) - (seconds.end[-1] == '.'));
}

static const char *format_text(const char *text, notation form) {
    return form == AS_JSON ? for_json(text) : form == AS_YAML ? for_yaml(text) : text;
}

const char *format_setting(const key_spec *key, setting value, notation form) {
    if (key->type == TYPE_TEXT) {
        return format_text(value.text, form);
    }
    if (key->type == TYPE_NAMES) {
        buffer list = {0};
        for (size_t i = 0; value.names && value.names[i]; i++) {
            buffer_format(&list, "%s%s", i ? ", " : "", format_text(value.names[i], form));
        }
        return formatted(form == AS_CELL ? "%s" : "[%s]", buffer_finish(&list));
    }
    if (key->type == TYPE_TIME && (value.number || form == AS_JSON)) {
        return value.number
                   ? formatted(form == AS_JSON ? "%s" : "%ss", format_seconds(value.number))
                   : "null";
    }
    const char *word = word_for(key, value.number);
    return !word                                       ? formatted("%" PRIu64, value.number)
           : form == AS_JSON && key->type != TYPE_BOOL ? for_json(word)
                                                       : word;
}

// A count or a word is kept in 32 bits. Text, names and times are kept as they are in a setting.
setting get_field(const poolc_definition *record, const key_spec *key) {
    const void *field = (const char *)record + key->offset;
    setting value = {0};
    if (key->type == TYPE_BOOL) {
        value.number = *(const bool *)field;
    } else if (key->type == TYPE_COUNT || key->type == TYPE_WORD) {
        uint32_t number;
        memcpy(&number, field, sizeof number);
        value.number = number;
    } else {
        memcpy(&value, field, key->size);
    }
    return value;
}

void set_field(poolc_definition *record, const key_spec *key, setting value) {
    void *field = (char *)record + key->offset;
    if (key->type == TYPE_BOOL) {
        *(bool *)field = value.number != 0;
    } else if (key->type == TYPE_COUNT || key->type == TYPE_WORD) {
        memcpy(field, &(uint32_t){(uint32_t)value.number}, sizeof(uint32_t));
    } else {
        memcpy(field, &value, key->size);
    }
}
