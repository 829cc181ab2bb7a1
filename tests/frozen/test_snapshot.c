// A released snapshot restores all that a game is promised. That leaves out which idle slot is
// reused, the bytes of an idle instance, and the handles of new lives. A sample never changes.
//
// The sample has an entry in every list of the format, and a value other than 0 in every field. Its
// game had the handle_seed 2026, and saved at 1.333333373 s with these lives, oldest first:
//
//   Spark   s0, s2, s4. Two more instances have been idle since 0.75 s and 1 s. Five others timed
//           out, which emptied the pool's second block.
//   소리    One life, without its bytes. Two instances of the deferred prewarm are still owed.
//   Bullet  b1: priority 0, pinned, and its lifetime ends at 3 s.
//           b2: priority 5, and poolc_release_after set its deadline to 1.5 s.
//           b3: priority 1, and its deadline was cancelled.
//           b0: priority 2, and its lifetime ends at 3 s. It was acquired first, and touched last.
//           One more instance is idle.
//
// Earlier, a reload removed a pool of 130 slots after 900 acquires. Bullet and 소리 took two of its
// three ranges of ids, and the third is free.
#include "fixture.h"
#include "frozen_pools.h"

#include <math.h>

// What differs between two samples of that game.
typedef struct {
    const char *path;
    uint32_t spark_version;
    poolc_handle b0, b1, b2, b3, s0, s2, s4, voice;
    const poolc_handle *stale;
    size_t stale_count;
} sample;

// Text, so that the sample reads the same on every platform.
typedef struct {
    char text[3];
} Label;

static poolc_pool *bullets, *sparks, *voices;
static char ended_labels[40];

static void note_ended(const poolc_event *event) {
    if (strlen(ended_labels) + sizeof(Label) < sizeof ended_labels) {
        strncat(ended_labels, event->instance, sizeof(Label));
    }
}

static void bind_prefabs(void) {
    static const Label blank = {"--"};
    f.prefabs[0].id = "lives";
    f.prefabs[0].flags = POOLC_SAVE_LIVES;
    f.prefabs[1] = (poolc_prefab){
        .id = "bytes", POOLC_TYPE(Label), .on_release = note_ended, .flags = POOLC_SAVE_BYTES};
    f.prefabs[2] = (poolc_prefab){.id = "initial", POOLC_TYPE(Label), .initial = &blank};
    f.options.flags = POOLC_DEFER_PREWARM;
}

static void restore_in_new_manager(blob snapshot) {
    assert_valid();
    poolc_unload(f.manager);
    f.manager = poolc_load(frozen_pools_blob, frozen_pools_blob_size, &f.options, NULL);
    bullets = find("Bullet");
    sparks = find("Spark");
    voices = find("소리");
    f.journal[0] = ended_labels[0] = '\0';
    assert_ok(restore_snapshot(snapshot));
    assert_journal("CA"); // For the one life whose bytes were not saved.
}

static poolc_handle spawn(poolc_pool *pool, int priority, Label label) {
    poolc_handle handle = take_with(pool, priority);
    *(Label *)poolc_get(f.manager, handle) = label;
    return handle;
}

static void assert_labels(const poolc_pool *pool, const char *oldest_first) {
    char labels[40] = "";
    for (poolc_walk walk = poolc_oldest_first(pool); poolc_step(&walk);) {
        strncat(labels, walk.instance, sizeof(Label));
    }
    assert_string_equal(labels, oldest_first);
}

static void assert_life(poolc_handle handle, const poolc_pool *pool, const char *label) {
    assert_ptr_equal(poolc_pool_of(f.manager, handle), pool);
    assert_memory_equal(poolc_get(f.manager, handle), label, sizeof(Label));
}

static void check_handles_and_bytes(const sample *saved) {
    assert_life(saved->b0, bullets, "b0");
    assert_life(saved->b1, bullets, "b1");
    assert_life(saved->b2, bullets, "b2");
    assert_life(saved->b3, bullets, "b3");
    assert_life(saved->s0, sparks, "s0");
    assert_life(saved->s2, sparks, "s2");
    assert_life(saved->s4, sparks, "s4");
    assert_ptr_equal(poolc_pool_of(f.manager, saved->voice), voices);
    assert_stat(bullets, live, 4);
    assert_stat(sparks, live, 3);
    assert_stat(voices, live, 1);
}

static void check_ages(const sample *saved) {
    (void)saved;
    spawn(bullets, 0, (Label){"b5"});
    assert_labels(bullets, "b1b2b3b0b5");
    spawn(sparks, 0, (Label){"s5"});
    assert_labels(sparks, "s0s2s4s5");
}

// No call returns a priority, but it is the lowest with which an acquire can evict that life.
// Bullet must be full. The victim's replacement has the highest priority.
static void assert_next_victim(poolc_handle victim, int priority) {
    if (priority > 0) {
        assert_int_equal(poolc_acquire_with(bullets, priority - 1, NULL).result, POOLC_FULL);
    }
    poolc_acquired got = poolc_acquire_with(bullets, priority, NULL);
    assert_int_equal(got.evicted, victim);
    assert_ok(poolc_release(f.manager, got.handle));
    take_with(bullets, POOLC_MAX_PRIORITY);
}

static void check_priorities_and_pins(const sample *saved) {
    take_with(bullets, POOLC_MAX_PRIORITY);
    assert_next_victim(saved->b3, 1);
    assert_next_victim(saved->b0, 2);
    assert_next_victim(saved->b2, 5);
    assert_ok(poolc_pin(f.manager, saved->b1, false));
    assert_next_victim(saved->b1, 0);

    // Spark has no limit of its own, so only its group evicts from it, once that is full.
    take(sparks);
    assert_int_equal(poolc_acquire(voices).evicted, saved->s0);
    assert_int_equal(poolc_acquire(voices).evicted, saved->s2);
    assert_int_equal(poolc_acquire(voices).evicted, saved->s4);
    assert_int_equal(poolc_acquire(voices).evicted, saved->voice);
}

static void check_deadlines(const sample *saved) {
    const poolc_handle endless[] = {saved->b3, saved->s0, saved->s2, saved->s4, saved->voice};
    for (size_t i = 0; i < COUNT(endless); i++) {
        assert_true(isinf(poolc_time_left(f.manager, endless[i])));
    }
    pass_time(0.166666);
    assert_string_equal(ended_labels, "");
    pass_time(0.000001);
    assert_string_equal(ended_labels, "b2");
    pass_time(1.499999);
    assert_string_equal(ended_labels, "b2");
    pass_time(0.000001);
    assert_string_equal(ended_labels, "b2b0b1"); // Equal deadlines run in the order they were set.
    assert_labels(bullets, "b3");
}

static void check_idle_instances(const sample *saved) {
    (void)saved;
    assert_stat(bullets, idle, 1);
    assert_stat(voices, idle, 0);
    pass_time(0.416666);
    assert_stat(sparks, idle, 2);
    pass_time(0.000001);
    assert_stat(sparks, idle, 1);
    pass_time(0.249999);
    assert_stat(sparks, idle, 1);
    pass_time(0.000001);
    assert_stat(sparks, idle, 0);
}

static void check_deferred_prewarm(const sample *saved) {
    (void)saved;
    assert_int_equal(poolc_prewarm(f.manager, 0), 2);
    assert_int_equal(poolc_prewarm(f.manager, SIZE_MAX), 0);
    assert_journal("CC");
    assert_stat(voices, idle, 2);
}

static void assert_stale(const sample *saved) {
    for (size_t i = 0; i < saved->stale_count; i++) {
        assert_false(alive(saved->stale[i]));
    }
}

// A slot that had lost its generation would repeat an old handle within these rounds.
static void reuse_every_slot(const sample *saved, poolc_pool *pool, size_t slots) {
    for (int round = 0; round < 10; round++) {
        poolc_release_all(pool);
        fill(pool, NULL, slots);
        assert_stale(saved);
    }
}

static void check_stale_handles(const sample *saved) {
    assert_stale(saved);
    // Without the group's cap, Spark can grow into its second block. New can take the free ids.
    assert_ok(reload("{name: New, prefab: bytes, maxCount: 64},"
                     "{name: Bullet, prefab: bytes, maxCount: 5},"
                     "{name: Spark, prefab: initial, maxCount: unlimited},"
                     "{name: 소리, prefab: lives, maxCount: 4}"));
    reuse_every_slot(saved, bullets, 5);
    reuse_every_slot(saved, sparks, 16);
    reuse_every_slot(saved, voices, 4);
    reuse_every_slot(saved, find("New"), 64);
}

static blob read_file(const char *path) {
    static unsigned char bytes[4096];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    blob contents = {bytes, fread(bytes, 1, sizeof bytes, file)};
    fclose(file);
    return contents;
}

static void check_snapshot(const sample *saved, blob snapshot) {
    void (*const checks[])(const sample *) = {check_handles_and_bytes,   check_ages,
                                              check_priorities_and_pins, check_deadlines,
                                              check_idle_instances,      check_deferred_prewarm,
                                              check_stale_handles};
    for (size_t i = 0; i < COUNT(checks); i++) {
        restore_in_new_manager(snapshot);
        checks[i](saved);
    }
}

static void check_sample(const sample *saved) {
    bind_prefabs();
    f.prefabs[2].version = saved->spark_version;
    blob original = read_file(saved->path);
    check_snapshot(saved, original);

    // A player who loads an old game saves it again, in the newest version.
    restore_in_new_manager(original);
    check_snapshot(saved, take_snapshot());
}

// The sample of version 2 is that of version 1, restored and saved again.
TEST(each_version_restores_all_that_was_saved) {
    static const poolc_handle stale[] = {
        // s1, s3 and the idle bullet.
        0xEA7C8ACD00000101, 0x2652F13400000103, 0x48EB5F7500000084,
        // Earlier sparks: in the slot of s0, in a slot that timed out, and in the empty block.
        0xC9587E2400000100, 0x582CB76A00000105, 0x539F245500000140,
        // The removed pool's first and last lives in a slot of each range.
        0x811C745600000041, 0x811C745C00000041, 0x48EB5F6E00000084, 0x48EB5F7400000084,
        0xB434729F000000C0, 0xB43472A4000000C0};
    sample game = {.path = TEST_DATA "/frozen/snapshot-v1/game.snapshot",
                   .b0 = 0xAF4E2F7C00000080,
                   .b1 = 0x5C8C2EFA00000081,
                   .b2 = 0xFEE0AB6C00000082,
                   .b3 = 0x7510981E00000083,
                   .s0 = 0xC9587E2500000100,
                   .s2 = 0xDC10136000000102,
                   .s4 = 0x6D60090C00000104,
                   .voice = 0x5CD45E7900000040,
                   .stale = stale,
                   .stale_count = COUNT(stale)};
    check_sample(&game);
    game.path = TEST_DATA "/frozen/snapshot-v2/game.snapshot";
    game.spark_version = 7;
    check_sample(&game);
}

RUN(CASE(each_version_restores_all_that_was_saved))
