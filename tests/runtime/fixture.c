#include "fixture.h"

#include "../blobs.h"
#include "pools/compile.h"
#include "validate.h"

#include <stdlib.h>

struct fixture f;

static bool fails_now(long *countdown) {
    return *countdown > 0 && --*countdown == 0;
}

static void note(char letter, reaction react, const poolc_event *event) {
    size_t length = strlen(f.journal);
    if (length + 1 < sizeof f.journal) {
        f.journal[length] = letter;
        f.journal[length + 1] = '\0';
    }
    if (react) {
        react(event);
    }
}

static bool on_create(const poolc_event *event) {
    bool created = !fails_now(&f.failing_create);
    note('C', f.on_create, event);
    f.creates += created;
    return created;
}

static void on_acquire(const poolc_event *event) {
    note('A', f.on_acquire, event);
}

static void on_release(const poolc_event *event) {
    note("rexc"[event->reason], f.on_release, event);
}

static void on_destroy(const poolc_event *event) {
    f.destroys++;
    note('D', f.on_destroy, event);
}

// Blocks are dirty and only 8-aligned, the least that the runtime asks for. The size lies before.
static void *allocate(void *user, size_t size) {
    (void)user;
    uint64_t *block = fails_now(&f.failing_allocation) ? NULL : malloc(size + sizeof *block);
    if (!block) {
        return NULL;
    }
    f.allocations++;
    f.allocated_bytes += size;
    f.held_bytes += *block = size;
    return memset(block + 1, 0xA5, size < 1 << 20 ? size : 1 << 20);
}

static void deallocate(void *user, void *start, size_t size) {
    (void)user;
    uint64_t *block = (uint64_t *)start - 1;
    assert_int_equal(*block, size);
    f.held_bytes -= size;
    free(block);
}

static void write_log(void *user, const char *message) {
    (void)user;
    size_t length = strlen(f.log);
    snprintf(f.log + length, sizeof f.log - length, "%s\n", message);
    f.log_lines++;
}

#define HOOKS                                                                                      \
    .on_create = on_create, .on_acquire = on_acquire, .on_release = on_release,                    \
    .on_destroy = on_destroy

static const poolc_prefab prefabs[] = {
    {.id = "thing", POOLC_TYPE(Thing), HOOKS, .user = "thing"},
    {.id = "twin", POOLC_TYPE(Thing), HOOKS, .user = "twin"},
    {.id = "plain", POOLC_TYPE(Thing)},
    {.id = "wide", POOLC_TYPE(poolc_stats)},
    {.id = "lively", POOLC_TYPE(Thing), .on_acquire = on_acquire, .on_release = on_release},
};

int set_up(void **state) {
    (void)state;
    f = (struct fixture){.options = {.prefabs = f.prefabs,
                                     .prefab_count = COUNT(prefabs),
                                     .allocator = {allocate, deallocate, NULL},
                                     .log = {write_log, NULL}}};
    _Static_assert(sizeof f.prefabs == sizeof prefabs, "the fixture holds a copy of each prefab");
    memcpy(f.prefabs, prefabs, sizeof prefabs);
    return 0;
}

poolc_prefab *prefab_named(const char *id) {
    poolc_prefab *found = f.prefabs;
    while (strcmp(found->id, id) != 0) {
        found++;
    }
    return found;
}

void assert_valid(void) {
    const char *fault = f.manager ? poolc_validate(f.manager) : NULL;
    if (fault) {
        fail_msg("this invariant does not hold: %s", fault);
    }
}

int tear_down(void **state) {
    (void)state;
    f.on_create = f.on_acquire = f.on_release = f.on_destroy = NULL;
    assert_valid();
    poolc_unload(f.manager);
    free(f.blob.bytes);
    for (size_t i = 0; i < COUNT(f.snapshots); i++) {
        free(f.snapshots[i].bytes);
    }
    assert_int_equal(f.creates, f.destroys);
    assert_int_equal(f.held_bytes, 0);
    return 0;
}

blob compile(const char *pools) {
    void *mark = mark_memory();
    buffer text = {0};
    buffer_format(&text, "defaults: {prefab: thing}\npools: [%s]\n", pools);
    if (f.groups) {
        buffer_format(&text, "groups: [%s]\n", f.groups);
    }
    source file = {"test.yaml", text.data, text.size, NULL};
    pool_set set;
    diagnostics found = {.files = &file};
    bool valid = compile_pools(&found, 1, (compile_options){0}, &set);
    print_diagnostics(&found);
    assert_true(valid);
    free(f.blob.bytes);
    f.blob.bytes = make_blob(set, &f.blob.size);
    free_since(mark);
    return f.blob;
}

poolc_manager *try_load(const char *pools) {
    blob compiled = compile(pools);
    assert_valid();
    poolc_unload(f.manager);
    return f.manager = poolc_load(compiled.bytes, compiled.size, &f.options, &f.error);
}

poolc_pool *load(const char *pools) {
    poolc_pool *first = NULL;
    assert_non_null(try_load(pools));
    poolc_pools(f.manager, &first, 1);
    return first;
}

poolc_result reload(const char *pools) {
    blob compiled = compile(pools);
    return poolc_reload(f.manager, compiled.bytes, compiled.size, &f.error);
}

poolc_pool *find(const char *name) {
    return poolc_find(f.manager, name, NULL);
}

poolc_handle take_with(poolc_pool *pool, int priority) {
    poolc_acquired got = poolc_acquire_with(pool, priority, NULL);
    assert_ok(got.result);
    assert_non_null(got.instance);
    assert_ptr_equal(poolc_get(f.manager, got.handle), got.instance);
    return got.handle;
}

poolc_handle take(poolc_pool *pool) {
    return take_with(pool, 0);
}

void fill(poolc_pool *pool, poolc_handle *handles, size_t count) {
    for (size_t i = 0; i < count; i++) {
        poolc_handle handle = take(pool);
        if (handles) {
            handles[i] = handle;
        }
    }
}

blob take_snapshot(void) {
    blob *kept = &f.snapshots[f.snapshot_count++ % COUNT(f.snapshots)];
    free(kept->bytes);
    kept->size = poolc_save(f.manager, NULL, 0, &f.error);
    kept->bytes = malloc(kept->size);
    assert_ok(f.error.code);
    assert_int_equal(poolc_save(f.manager, kept->bytes, kept->size, &f.error), kept->size);
    return *kept;
}

poolc_result restore_snapshot(blob snapshot) {
    poolc_result result = poolc_restore(f.manager, snapshot.bytes, snapshot.size, &f.error);
    assert_int_equal(f.error.code, result);
    assert_valid();
    return result;
}

void assert_saves(blob expected) {
    unsigned char *bytes = test_malloc(expected.size);
    assert_int_equal(poolc_save(f.manager, bytes, expected.size, &f.error), expected.size);
    assert_memory_equal(bytes, expected.bytes, expected.size);
    test_free(bytes);
}
