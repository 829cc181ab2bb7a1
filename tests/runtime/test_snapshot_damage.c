// Snapshots are not trusted.
#include "fixture.h"
#include "format/bytes.h"
#include "format/checksums.h"
#include "format/snapshot.h"

#include <time.h>

static blob original, copy;

// A snapshot with an entry in each of its lists, and a manager that has moved on since.
static blob save_and_move_on(void) {
    prefab_named("thing")->flags = POOLC_SAVE_LIVES;
    load("{name: gone, maxCount: 1, prewarm: 1}");
    assert_ok(reload("{name: a, maxCount: 5, eviction: priority, lifetime: 2s},"
                     "{name: b, maxCount: unlimited, prefab: plain, idleTimeout: 1s}"));
    for (int i = 0; i < 14; i++) {
        poolc_handle handle = take_with(find(i < 4 ? "a" : "b"), i % 3);
        poolc_pin(f.manager, handle, i % 4 == 0);
        poolc_release_after(f.manager, i % 3 == 1 ? handle : 0, i % 2 ? 0.25 : 3);
    }
    pass_time(1.0 / 3);
    original = take_snapshot();
    copy = take_snapshot();
    take(find("a"));
    pass_time(1);
    f.journal[0] = '\0';
    return take_snapshot();
}

static void repair_checksum(blob damaged) {
    write_u64(damaged.bytes + SNAPSHOT_AT_CHECKSUM,
              poolc_snapshot_checksum(damaged.bytes, damaged.size));
}

TEST(every_truncation_and_any_extra_byte_is_refused_whatever_the_checksum_says) {
    blob present = save_and_move_on();
    for (size_t size = 0; size <= original.size + 1; size += size + 1 == original.size ? 2 : 1) {
        blob cut = {test_calloc(size, 1), size};
        memcpy(cut.bytes, original.bytes, size < original.size ? size : original.size);
        assert_int_equal(restore_snapshot(cut), POOLC_BAD_SNAPSHOT);
        if (size >= SNAPSHOT_AT_POOL_COUNT) {
            repair_checksum(cut);
            assert_int_equal(restore_snapshot(cut), POOLC_BAD_SNAPSHOT);
        }
        test_free(cut.bytes);
    }
    assert_journal("");
    assert_saves(present);
}

TEST(every_flipped_bit_is_refused) {
    blob present = save_and_move_on();
    for (size_t bit = 0; bit < 8 * copy.size; bit++) {
        copy.bytes[bit / 8] ^= (unsigned char)(1u << bit % 8);
        bool is_later = read_u32(copy.bytes + SNAPSHOT_AT_VERSION) > SNAPSHOT_VERSION;
        assert_int_equal(restore_snapshot(copy), is_later ? POOLC_BAD_VERSION : POOLC_BAD_SNAPSHOT);
        copy.bytes[bit / 8] = original.bytes[bit / 8];
    }
    assert_journal("");
    assert_saves(present);
}

// The values are those that the xxHash project publishes for checking an implementation.
TEST(the_checksum_is_xxh64) {
    unsigned char bytes[222];
    uint64_t generator = 2654435761U;
    for (size_t i = 0; i < sizeof bytes; i++, generator *= UINT64_C(11400714785074694797)) {
        bytes[i] = (unsigned char)(generator >> 56);
    }
    assert_int_equal(poolc_xxh64(bytes, 0), 0xEF46DB3751D8E999);
    assert_int_equal(poolc_xxh64(bytes, 1), 0xE934A84ADB052768);
    assert_int_equal(poolc_xxh64(bytes, 4), 0x9136A0DCA57457EE);
    assert_int_equal(poolc_xxh64(bytes, 14), 0x8282DCC4994E35C8);
    assert_int_equal(poolc_xxh64(bytes, 222), 0xB641AE8CB691C174);
}

TEST(every_two_flipped_bits_of_a_small_snapshot_are_refused) {
    take(load("{name: a, maxCount: 1, prefab: plain}"));
    blob saved = take_snapshot();
    for (size_t first = 0; first < 8 * saved.size; first++) {
        saved.bytes[first / 8] ^= (unsigned char)(1u << first % 8);
        for (size_t second = 0; second < first; second++) {
            saved.bytes[second / 8] ^= (unsigned char)(1u << second % 8);
            snapshot_view view;
            assert_false(poolc_snapshot_open(&view, saved.bytes, saved.size, &f.error));
            saved.bytes[second / 8] ^= (unsigned char)(1u << second % 8);
        }
        saved.bytes[first / 8] ^= (unsigned char)(1u << first % 8);
    }
    assert_ok(restore_snapshot(saved));
}

TEST(under_a_right_checksum_any_flipped_bit_changes_nothing_or_gives_a_sound_manager) {
    blob present = save_and_move_on();
    size_t refused = 0;
    for (size_t bit = (size_t)8 * SNAPSHOT_AT_POOL_COUNT; bit < 8 * copy.size; bit++) {
        copy.bytes[bit / 8] ^= (unsigned char)(1u << bit % 8);
        repair_checksum(copy);
        if (restore_snapshot(copy) == POOLC_OK) {
            fill(find("b"), NULL, 10);
            poolc_acquire(find("a"));
            poolc_advance(f.manager, 2);
            assert_valid();
            assert_ok(restore_snapshot(present));
        } else {
            refused++;
        }
        assert_saves(present);
        copy.bytes[bit / 8] = original.bytes[bit / 8];
    }
    assert_in_range(refused, 8 * copy.size / 3, 8 * copy.size);
}

TEST(pools_that_are_out_of_order_or_listed_twice_are_refused) {
    load("{name: X, maxCount: 1, prefab: plain}, {name: Y, maxCount: 1, prefab: plain}");
    blob saved = take_snapshot();
    saved_pool first;
    poolc_snapshot_read_pool(&first, saved.bytes + SNAPSHOT_HEADER_SIZE, SNAPSHOT_VERSION);
    unsigned char *name = saved.bytes + ((const unsigned char *)first.name - saved.bytes);
    const unsigned char names[2] = {name[0], name[first.size]};
    for (int way = 0; way < 4; way++) {
        name[0] = names[way / 2];
        name[first.size] = names[way % 2];
        repair_checksum(saved);
        assert_int_equal(restore_snapshot(saved), way == 1 ? POOLC_OK : POOLC_BAD_SNAPSHOT);
    }
    assert_contains(f.error.message, "out of order");
}

TEST(a_later_version_and_a_file_of_another_kind_are_named) {
    save_and_move_on();
    write_u32(copy.bytes + SNAPSHOT_AT_VERSION, SNAPSHOT_VERSION + 1);
    assert_int_equal(restore_snapshot(copy), POOLC_BAD_VERSION);
    assert_contains(f.error.message, "later build");
    assert_int_equal(restore_snapshot(f.blob), POOLC_BAD_SNAPSHOT);
    assert_contains(f.error.message, "not a poolc snapshot");
}

TEST(missing_arguments_are_refused_and_without_an_error_the_message_is_logged) {
    save_and_move_on();
    assert_int_equal(poolc_save(NULL, NULL, 0, &f.error), 0);
    assert_int_equal(f.error.code, POOLC_BAD_ARGUMENT);
    assert_int_equal(poolc_restore(NULL, copy.bytes, copy.size, &f.error), POOLC_BAD_ARGUMENT);
    assert_int_equal(restore_snapshot((blob){NULL, 100}), POOLC_BAD_ARGUMENT);
    assert_int_equal(poolc_restore(f.manager, NULL, 0, NULL), POOLC_BAD_SNAPSHOT);
    assert_contains(f.log, "the snapshot is damaged");
}

static time_t pretended_time;

// Takes the place of the C library's, so that one process can stand for two runs of a game.
time_t time(time_t *unused) { // NOLINT(readability-inconsistent-declaration-parameter-name)
    (void)unused;
    return pretended_time;
}

// The counter in a seed starts again in each run, so the saved one may be that of any manager here.
TEST(a_seed_from_another_run_is_not_that_of_a_manager_in_this_one) {
    const char *pools = "{name: a, maxCount: 1, prefab: plain}";
    for (uint32_t saved_in = 1; saved_in <= 4; saved_in++) {
        pretended_time = 1000;
        load(pools);
        blob saved = take_snapshot();
        unsigned char *counter = saved.bytes + SNAPSHOT_AT_SEED;
        write_u32(counter, read_u32(counter) + saved_in);
        repair_checksum(saved);

        pretended_time = 2000;
        poolc_handle earlier = take(load(pools));
        load(pools);
        assert_ok(restore_snapshot(saved));
        poolc_handle restored = take(find("a"));
        assert_false(alive(earlier));
        for (int level = 0; level < 3; level++) {
            take(load(pools));
            assert_false(alive(restored));
        }
    }
}

RUN(CASE(every_truncation_and_any_extra_byte_is_refused_whatever_the_checksum_says),
    CASE(every_flipped_bit_is_refused), CASE(the_checksum_is_xxh64),
    CASE(every_two_flipped_bits_of_a_small_snapshot_are_refused),
    CASE(under_a_right_checksum_any_flipped_bit_changes_nothing_or_gives_a_sound_manager),
    CASE(pools_that_are_out_of_order_or_listed_twice_are_refused),
    CASE(a_later_version_and_a_file_of_another_kind_are_named),
    CASE(missing_arguments_are_refused_and_without_an_error_the_message_is_logged),
    CASE(a_seed_from_another_run_is_not_that_of_a_manager_in_this_one))
