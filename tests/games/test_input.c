#include "common/input.h"
#include "testing.h"

typedef struct {
    Input *input;
    int calls;
    Keys last;
} Log;

static void record(void *user, Keys keys) {
    Log *log = user;
    log->calls++;
    log->last = keys;
}

static void hand_over(void *user, Keys keys) {
    (void)keys;
    Log *log = user;
    input_subscribe(log->input, record, log);
    input_unsubscribe(log->input, hand_over, log);
}

static void delivers_a_held_key_every_frame_and_nothing_without_keys(void **state) {
    (void)state;
    Input input = {0};
    Log log = {0};
    input_subscribe(&input, record, &log);
    const Keys frames[] = {{KEY_UP, KEY_UP}, {KEY_UP, 0}, {KEY_UP | KEY_FIRE, KEY_FIRE}};
    for (int i = 0; i < 3; i++) {
        input_update(&input, frames[i].held);
        assert_int_equal(log.calls, i + 1);
        assert_memory_equal(&log.last, &frames[i], sizeof(Keys));
    }
    input_update(&input, 0);
    assert_int_equal(log.calls, 3);
    input_update(&input, KEY_UP);
    assert_int_equal(log.last.pressed, KEY_UP);
}

static void subscribing_twice_delivers_once_and_one_unsubscribe_ends_it(void **state) {
    (void)state;
    Input input = {0};
    Log twice = {0}, other = {0};
    assert_true(input_subscribe(&input, record, &twice));
    assert_true(input_subscribe(&input, record, &other));
    assert_true(input_subscribe(&input, record, &twice));
    input_update(&input, KEY_FIRE);
    input_unsubscribe(&input, record, &twice);
    input_unsubscribe(&input, hand_over, &other);
    input_update(&input, KEY_FIRE);
    assert_int_equal(twice.calls, 1);
    assert_int_equal(other.calls, 2);
}

static void a_listener_added_during_an_update_first_hears_the_next(void **state) {
    (void)state;
    Input input = {0};
    Log log = {.input = &input};
    input_subscribe(&input, hand_over, &log);
    input_update(&input, KEY_FIRE);
    assert_int_equal(log.calls, 0);
    input_update(&input, KEY_FIRE);
    assert_int_equal(log.calls, 1);
}

static void refuses_a_listener_when_there_is_no_room(void **state) {
    (void)state;
    Input input = {0};
    Log logs[MAX_LISTENERS + 1] = {0};
    for (int i = 0; i <= MAX_LISTENERS; i++) {
        assert_int_equal(input_subscribe(&input, record, &logs[i]), i < MAX_LISTENERS);
    }
    input_unsubscribe(&input, record, &logs[2]);
    assert_true(input_subscribe(&input, record, &logs[MAX_LISTENERS]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(delivers_a_held_key_every_frame_and_nothing_without_keys),
        cmocka_unit_test(subscribing_twice_delivers_once_and_one_unsubscribe_ends_it),
        cmocka_unit_test(a_listener_added_during_an_update_first_hears_the_next),
        cmocka_unit_test(refuses_a_listener_when_there_is_no_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
