// A manager with a counting allocator, a log and hooks that keep a journal. After each test it is
// validated and unloaded, and must have destroyed all it created and freed all it allocated.
#ifndef POOLC_TEST_FIXTURE_H
#define POOLC_TEST_FIXTURE_H

#include <poolc/poolc.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define TEST(name) static void name(__attribute__((unused)) void **state)
#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
#define RUN(...)                                                                                   \
    int main(void) {                                                                               \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests(tests, NULL, NULL);                                          \
    }

// Prefabs: `thing` (the default) and `twin` are Things with all four hooks, `plain` is a Thing with
// none, `wide` is another type, and `lively` is a Thing with on_acquire and on_release alone.
typedef struct {
    int64_t value;
} Thing;

typedef struct {
    unsigned char *bytes;
    size_t size;
} blob;

typedef void (*reaction)(const poolc_event *);

extern struct fixture {
    poolc_manager *manager;
    poolc_options options; // Tests may change these before loading.
    poolc_prefab prefabs[5];
    const char *groups; // Entries for the pool file's `groups` list, or NULL.
    poolc_error error;
    reaction on_create, on_acquire, on_release, on_destroy;
    // One letter a hook: Create, Acquire, Destroy, and for on_release r, e, x or c by its reason.
    char journal[256];
    char log[4096];
    int log_lines;
    long creates, destroys;
    long failing_create, failing_allocation; // Counts down to the one that fails. 0: none does.
    size_t allocations, allocated_bytes, held_bytes;
    blob blob;
    blob snapshots[16];
    size_t snapshot_count;
} f;

int set_up(void **state);
int tear_down(void **state);

/// Compiles a flow list's entries, such as "{name: a, maxCount: 2}". Valid until the next call.
blob compile(const char *pools);

poolc_manager *try_load(const char *pools);

/// Returns the first pool.
poolc_pool *load(const char *pools);
poolc_result reload(const char *pools);
poolc_pool *find(const char *name);

/// These must succeed.
poolc_handle take(poolc_pool *pool);
poolc_handle take_with(poolc_pool *pool, int priority);
void fill(poolc_pool *pool, poolc_handle *handles, size_t count);

/// For a test to change before it loads.
poolc_prefab *prefab_named(const char *id);

/// This must succeed. The bytes last until the test ends or has taken 16 more snapshots.
blob take_snapshot(void);

/// Validates the manager afterwards, whatever the result.
poolc_result restore_snapshot(blob snapshot);

/// The manager must save exactly these bytes.
void assert_saves(blob expected);

/// Checks every invariant of the manager, if there is one.
void assert_valid(void);

static inline void pass_time(double seconds) {
    assert_int_equal(poolc_advance(f.manager, seconds), POOLC_OK);
}

/// The handle must be live.
static inline Thing *thing_of(poolc_handle handle) {
    Thing *thing = POOLC_IMPL_FROM_VOID(Thing *, poolc_get(f.manager, handle));
    assert_non_null(thing);
    return thing;
}

static inline bool alive(poolc_handle handle) {
    return poolc_get(f.manager, handle) != NULL;
}

/// Asserts the hooks that ran since the last call.
#define assert_journal(expected)                                                                   \
    do {                                                                                           \
        assert_string_equal(f.journal, expected);                                                  \
        f.journal[0] = '\0';                                                                       \
    } while (0)

#define assert_contains(text, part) assert_non_null(strstr(text, part))
#define assert_ok(result) assert_int_equal(result, POOLC_OK)
#define assert_stat(pool, field, expected) assert_int_equal(poolc_pool_stats(pool).field, expected)

#endif
