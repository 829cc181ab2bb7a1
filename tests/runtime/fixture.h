// A manager with a counting allocator, a log and hooks that keep a journal. After each test it is
// unloaded, and must have destroyed all it created and freed all it allocated.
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
// none, and `wide` is another type.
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
