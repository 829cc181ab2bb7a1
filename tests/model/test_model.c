// Seeded scripts against the model. An argument gives the number of seeds.
#include "script.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static unsigned long seeds = 400;

static void random_calls_follow_the_rules(void **state) {
    (void)state;
    size_t calls = 0;
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        uint8_t bytes[4000];
        uint64_t random = seed;
        for (size_t i = 0; i < sizeof bytes; i++) {
            random = random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
            bytes[i] = (uint8_t)(random >> 56);
        }
        calls += play_script(bytes, sizeof bytes);
    }
    print_message("%lu calls\n", (unsigned long)calls);
    assert_true(calls > 300 * seeds);
}

int main(int argc, char **argv) {
    seeds = argc > 1 ? strtoul(argv[1], NULL, 10) : seeds;
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_calls_follow_the_rules)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
