#include "audio/pacer.h"
#include "tests/properties/cases.h"

#define YEAR (365 * 24 * INT64_C(3600))

__extension__ typedef __int128 wide;

enum {
    CASES = 200000
};

static fx_pacer any_pacer(void) {
    static const int64_t usual[] = {8000, 11025, 16000, 22050, 44100, 48000, 192000};
    fx_pacer pacer = {.start = any_magnitude(10 * YEAR * FX_SECOND)};
    pacer.rate = any_whole(0, 1) ? ANY_OF(usual) : any_whole(1000, 384000);
    pacer.block = 1 + any_magnitude(1 << 20);
    return pacer;
}

static void a_frame_is_never_early_and_under_a_nanosecond_late_even_after_a_year(void **state) {
    (void)state;
    FOR_EACH_CASE(CASES) {
        fx_pacer pacer = any_pacer();
        int64_t frame = any_magnitude(YEAR * pacer.rate);
        wide elapsed = fx_pacer_time_of(&pacer, frame) - pacer.start;
        HOLDS(elapsed * pacer.rate >= (wide)frame * FX_SECOND);
        HOLDS((elapsed - 1) * pacer.rate < (wide)frame * FX_SECOND);
    }
}

static void what_is_due_is_the_whole_blocks_that_have_passed(void **state) {
    (void)state;
    FOR_EACH_CASE(CASES) {
        fx_pacer pacer = any_pacer();
        int64_t elapsed = any_magnitude(YEAR * FX_SECOND);
        wide blocks = (wide)elapsed * pacer.rate / ((wide)FX_SECOND * pacer.block);
        HOLDS(fx_pacer_due(&pacer, pacer.start + elapsed) == blocks * pacer.block);
        HOLDS(fx_pacer_due(&pacer, pacer.start - elapsed) == 0);
    }
}

/* Sooner, a reader would wake and find nothing; later, the kit would add a delay. */
static void a_deadline_is_the_first_nanosecond_at_which_its_frames_are_due(void **state) {
    (void)state;
    FOR_EACH_CASE(CASES) {
        fx_pacer pacer = any_pacer();
        int64_t frames = 1 + any_magnitude(YEAR * pacer.rate);
        int64_t deadline = fx_pacer_deadline(&pacer, frames);
        HOLDS(fx_pacer_due(&pacer, deadline) >= frames);
        HOLDS(fx_pacer_due(&pacer, deadline) < frames + pacer.block);
        HOLDS(fx_pacer_due(&pacer, deadline - 1) < frames);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_is_never_early_and_under_a_nanosecond_late_even_after_a_year),
        cmocka_unit_test(what_is_due_is_the_whole_blocks_that_have_passed),
        cmocka_unit_test(a_deadline_is_the_first_nanosecond_at_which_its_frames_are_due),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
