// For any pool files and any new numbers, the edit of `poolc tune --write` is refused with an
// error, or gives files that compile to the same pools but for those numbers. A second run changes
// nothing.
//
// A form feed in the input begins a second file. The numbers come from the input's hash, so that
// any pool file is a seed.
#include "format/checksums.h"
#include "fuzz_diagnostics.h"
#include "pools/compile.h"
#include "pools/resize.h"

static const char *const profiles[] = {NULL, "mobile", "web"};

enum { MOST_FILES = 2, PROFILES = COUNT_OF(profiles), MOST_RESIZES = 16, ROUNDS = 3 };

typedef struct {
    source files[MOST_FILES];
    size_t count;
    buffer edited[MOST_FILES];
} file_set;

typedef struct {
    const char *profile;
    resize resizes[MOST_RESIZES];
    size_t count;
} request;

static bool compile(const file_set *from, const char *profile, pool_set *out) {
    diagnostics found = {.files = from->files};
    return compile_pools(&found, from->count, (compile_options){.profile = profile}, out);
}

static bool edit(const file_set *from, request *wanted, file_set *out) {
    *out = (file_set){.count = from->count};
    diagnostics found = {.files = from->files};
    bool applied = resize_pools(&found, from->count, wanted->profile, wanted->resizes,
                                wanted->count, out->edited);
    check_diagnostics(&found, applied);
    for (size_t i = 0; i < from->count; i++) {
        out->files[i] = from->files[i];
        if (out->edited[i].data) {
            out->files[i].text = out->edited[i].data;
            out->files[i].size = out->edited[i].size;
        }
    }
    return applied;
}

// ---- The new numbers

static uint64_t choices;

static size_t choose(size_t options) {
    choices = choices * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (size_t)(choices >> 33) % options;
}

static uint32_t choose_number(void) {
    static const uint32_t numbers[] = {1, 2, 3, 7, 10, 64, 1000, BLOB_LARGEST_COUNT};
    return numbers[choose(COUNT_OF(numbers))];
}

static void maybe_resize(request *wanted, section list, const char *name, uint32_t max_count) {
    resize next = {.list = list, .name = name, .from[KEY_MAX_COUNT] = max_count};
    next.to[KEY_MAX_COUNT] = choose(2) ? choose_number() : 0;
    next.to[KEY_PREWARM] = list == SECTION_POOLS && choose(4) == 0 ? choose_number() : 0;
    if ((next.to[KEY_MAX_COUNT] || next.to[KEY_PREWARM]) && wanted->count < MOST_RESIZES) {
        wanted->resizes[wanted->count++] = next;
    }
}

static request choose_request(const pool_set *set, const char *profile) {
    request wanted = {.profile = profile};
    for (size_t i = 0; i < set->count; i++) {
        maybe_resize(&wanted, SECTION_POOLS, set->pools[i].name, set->pools[i].max_count);
    }
    for (size_t i = 0; i < set->group_count; i++) {
        maybe_resize(&wanted, SECTION_GROUPS, set->groups[i].name, set->groups[i].max_count);
    }
    return wanted;
}

// ---- What the edited files must compile to

// How an edit bears on what one profile compiles to.
typedef enum { UNTOUCHED, INHERITED, EDITED } effect;

static uint32_t new_number(const request *wanted, section list, const char *name, pool_key key) {
    for (const resize *each = wanted->resizes; each < wanted->resizes + wanted->count; each++) {
        if (each->list == list && strcmp(each->name, name) == 0) {
            return each->to[key];
        }
    }
    return 0;
}

// A profile keeps a number of its own, and inherits any other.
static bool is_allowed(effect how, bool is_asked_for, bool is_new, bool is_old) {
    return how == UNTOUCHED || !is_asked_for ? is_old : is_new || (how == INHERITED && is_old);
}

static void compare_max_counts(effect how, uint32_t asked, uint32_t before, uint32_t after) {
    require(is_allowed(how, asked > 0, after == asked, after == before));
}

static uint32_t smaller(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

// A prewarm that filled its pool may have been cut to fit, or be `all`, so it may rise with the
// limit. So may the 0 that `all` means in a pool without a limit.
static bool keeps_prewarm(const poolc_definition *before, const poolc_definition *after) {
    uint32_t kept = smaller(before->prewarm, after->max_count);
    bool may_rise = before->max_count != after->max_count &&
                    (before->prewarm == before->max_count ||
                     (before->prewarm == 0 && before->max_count == POOLC_UNLIMITED));
    return after->prewarm == kept || (may_rise && after->prewarm > kept);
}

static void compare_pools(effect how, const request *wanted, const poolc_definition *before,
                          const poolc_definition *after) {
    require(strcmp(before->name, after->name) == 0 && strcmp(before->prefab, after->prefab) == 0);
    require(before->eviction == after->eviction && before->priority == after->priority);
    require(before->lifetime_ns == after->lifetime_ns);
    require(before->idle_timeout_ns == after->idle_timeout_ns);
    require(before->expect_full == after->expect_full && before->group_count == after->group_count);
    for (size_t i = 0; i < before->group_count; i++) {
        require(strcmp(before->groups[i], after->groups[i]) == 0);
    }
    compare_max_counts(how, new_number(wanted, SECTION_POOLS, before->name, KEY_MAX_COUNT),
                       before->max_count, after->max_count);
    uint32_t prewarm = new_number(wanted, SECTION_POOLS, before->name, KEY_PREWARM);
    require(is_allowed(how, prewarm > 0, after->prewarm == smaller(prewarm, after->max_count),
                       keeps_prewarm(before, after)));
}

static void compare_sets(effect how, const request *wanted, const pool_set *before,
                         const pool_set *after) {
    require(before->count == after->count && before->group_count == after->group_count);
    for (size_t i = 0; i < before->count; i++) {
        compare_pools(how, wanted, &before->pools[i], &after->pools[i]);
    }
    for (size_t i = 0; i < before->group_count; i++) {
        const poolc_definition *old = &before->groups[i], *now = &after->groups[i];
        require(strcmp(old->name, now->name) == 0 && old->expect_full == now->expect_full);
        compare_max_counts(how, new_number(wanted, SECTION_GROUPS, old->name, KEY_MAX_COUNT),
                           old->max_count, now->max_count);
    }
}

static void check_every_profile(const file_set *original, const file_set *edited,
                                const request *wanted) {
    for (size_t i = 0; i < PROFILES; i++) {
        pool_set before, after;
        bool compiled = compile(original, profiles[i], &before);
        require(compile(edited, profiles[i], &after) || !compiled);
        if (compiled) {
            effect how = profiles[i] == wanted->profile ? EDITED
                         : wanted->profile              ? UNTOUCHED
                                                        : INHERITED;
            compare_sets(how, wanted, &before, &after);
        }
    }
}

// Advice for the old limits is refused. Given the new ones, there is nothing to change.
static void check_second_run(const file_set *edited, request stale) {
    request fresh = stale;
    bool has_new_limit = false;
    for (resize *each = fresh.resizes; each < fresh.resizes + fresh.count; each++) {
        if (each->to[KEY_MAX_COUNT]) {
            has_new_limit |= each->from[KEY_MAX_COUNT] != each->to[KEY_MAX_COUNT];
            each->from[KEY_MAX_COUNT] = each->to[KEY_MAX_COUNT];
        }
    }
    file_set again;
    require(edit(edited, &stale, &again) == !has_new_limit);
    require(edit(edited, &fresh, &again));
    for (size_t i = 0; i < edited->count; i++) {
        const source *first = &edited->files[i], *second = &again.files[i];
        require(first->size == second->size && memcmp(first->text, second->text, first->size) == 0);
    }
}

// False if the files do not compile with this profile.
static bool check_edits(const file_set *original, const char *profile) {
    pool_set set;
    bool compiles = compile(original, profile, &set);
    for (int round = 0; compiles && round < ROUNDS; round++) {
        request wanted = choose_request(&set, profile);
        file_set edited;
        if (edit(original, &wanted, &edited)) {
            check_every_profile(original, &edited, &wanted);
            check_second_run(&edited, wanted);
        }
    }
    return compiles;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    void *mark = mark_memory();
    const char *text = size ? (const char *)data : "";
    const char *feed = memchr(text, '\f', size);
    size_t first_size = feed ? (size_t)(feed - text) : size;
    file_set original = {.files = {{"pools.yaml", text, first_size, NULL}}, .count = 1};
    if (feed) {
        original.files[original.count++] =
            (source){"more.yaml", feed + 1, size - first_size - 1, NULL};
    }
    choices = poolc_xxh64((const unsigned char *)text, size);
    if (check_edits(&original, NULL)) {
        for (size_t i = 1; i < PROFILES; i++) {
            check_edits(&original, profiles[i]);
        }
    }
    free_since(mark);
    return 0;
}
