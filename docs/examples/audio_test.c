// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
// clang-format on

#include <fixture/audio.h>

/* The app's own PortAudio callback. */
static int count_frames(const void *input, void *output, unsigned long frames,
                        const PaStreamCallbackTimeInfo *time, PaStreamCallbackFlags flags,
                        void *total) {
    (void)input, (void)output, (void)time, (void)flags;
    *(unsigned long *)total += frames;
    return paContinue;
}

static void a_minute_of_audio_takes_milliseconds(void **state) {
    (void)state;
    unsigned long total = 0;
    fx_mic_config config = {.sample_rate = 16000,
                            .channels = 1,
                            .format = paInt16,
                            .callback = count_frames,
                            .user_data = &total};
    fx_voice *voice = fx_voice_synthetic(1, 60 * FX_SECOND, NULL);
    fx_mic *mic = fx_mic_create(&config, voice, FX_MIC_STEPPED, NULL);
    assert_non_null(mic);

    assert_true(fx_mic_start(mic, NULL));
    assert_true(fx_mic_step(mic, 60 * FX_SECOND, NULL));
    assert_int_equal(total, 60 * 16000);

    fx_mic_destroy(mic);
    fx_voice_destroy(voice);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_minute_of_audio_takes_milliseconds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
