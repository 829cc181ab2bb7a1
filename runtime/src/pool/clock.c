// Seconds become nanoseconds in integers alone. Floating-point results would differ where the
// processor fuses operations or keeps extra precision, and -ffast-math removes tests for NaN.
#include "pool/clock.h"

#include <string.h>

#define SIGN_BIT (UINT64_C(1) << 63)
#define INFINITY_BITS UINT64_C(0x7FF0000000000000)

typedef struct {
    uint64_t whole;
    int64_t parts; // In CLOCK_FRACTIONS. It may be negative, or more than a nanosecond.
} nanoseconds;

static uint64_t bits_of(double number) {
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static bool is_not_a_number(double number) {
    return (bits_of(number) & ~SIGN_BIT) > INFINITY_BITS;
}

static bool is_negative(double number) {
    return bits_of(number) > SIGN_BIT;
}

// A time that is a whole number of nanoseconds, such as 0.016, is taken as exactly that. Any other,
// such as 1/30, has been rounded on its way here, perhaps to a float. It is moved by twice a
// float's largest error, up for a step and down for a delay, so that 30 steps of 1/30 do make a
// second.
static nanoseconds to_nanoseconds(double seconds, int direction) {
    if ((bits_of(seconds) & ~SIGN_BIT) > bits_of(5e9)) {
        return (nanoseconds){CLOCK_END, 0};
    }
    const uint64_t billion = 1000000000;
    int64_t whole_seconds = (int64_t)seconds;
    uint64_t rest = (uint64_t)(int64_t)((seconds - (double)whole_seconds) * 0x1p62);
    uint64_t parts =
        rest / CLOCK_FRACTIONS * billion + rest % CLOCK_FRACTIONS * billion / CLOCK_FRACTIONS;
    uint64_t nearest = (parts + CLOCK_FRACTIONS / 2) / CLOCK_FRACTIONS;
    nanoseconds time = {(uint64_t)whole_seconds * billion + nearest,
                        (int64_t)parts - (int64_t)(nearest * CLOCK_FRACTIONS)};
    int64_t double_error = (int64_t)(time.whole >> 19) + 2; // 2^-50 of the time.
    bool is_whole = time.parts <= double_error && time.parts >= -double_error;
    time.parts = is_whole ? 0 : time.parts + direction * (int64_t)(time.whole << 8); // 2^-23 of it.
    return time;
}

// Rounds down, and leaves what is over in `fraction`.
static uint64_t round_down(nanoseconds time, uint32_t *fraction) {
    *fraction = (uint32_t)((uint64_t)time.parts % CLOCK_FRACTIONS);
    return time.whole + (uint64_t)((time.parts - *fraction) / CLOCK_FRACTIONS);
}

bool poolc_clock_step(game_clock *clock, double seconds, uint64_t *step) {
    if (is_not_a_number(seconds) || is_negative(seconds)) {
        return false;
    }
    nanoseconds time = to_nanoseconds(seconds, +1);
    time.parts += clock->fraction;
    uint32_t fraction = 0;
    *step = round_down(time, &fraction);
    bool fits = *step < CLOCK_END - clock->now;
    clock->fraction = fits ? fraction : clock->fraction;
    return fits;
}

bool poolc_clock_delay(double seconds, uint64_t *delay) {
    if (is_not_a_number(seconds)) {
        return false;
    }
    uint32_t fraction = 0;
    *delay = is_negative(seconds) ? 0 : round_down(to_nanoseconds(seconds, -1), &fraction);
    *delay = *delay < CLOCK_END ? *delay : NEVER;
    return true;
}

double poolc_clock_seconds_until(const game_clock *clock, uint64_t time) {
    volatile double billion = 1e9; // -ffast-math would multiply by 1e-9, which is not exact.
    uint64_t left = time > clock->now ? time - clock->now : 0;
    uint64_t bits = time == NEVER ? INFINITY_BITS : bits_of((double)left / billion);
    double seconds = 0;
    memcpy(&seconds, &bits, sizeof seconds);
    return seconds;
}
