#include "core/clock.h"
#include "tests/support/support.h"

#include <fixture/audio.h>
#include <semaphore.h>

enum {
    RATE = 16000,
    BLOCK = 320,
    VOICE_FRAMES = 3200,
    KEPT = 2 * VOICE_FRAMES
};

static fx_voice *voice;

typedef struct listener {
    int16_t samples[KEPT];
    size_t frames;
    size_t stop_after;
    double first_time;
    bool has_dishonest_time;
    sem_t finished;
} listener;

static int listen_to(const void *input, void *output, unsigned long frames,
                     const PaStreamCallbackTimeInfo *times, PaStreamCallbackFlags flags,
                     void *data) {
    listener *self = data;
    if (self->frames == 0)
        self->first_time = times->inputBufferAdcTime;
    double expected = self->first_time + (double)self->frames / RATE;
    self->has_dishonest_time |= output ||
                                (!flags && fabs(times->inputBufferAdcTime - expected) > 1e-6) ||
                                times->currentTime < expected + (double)frames / RATE - 1e-6;
    if (self->frames + frames <= KEPT)
        memcpy(self->samples + self->frames, input, frames * sizeof(int16_t));
    self->frames += frames;
    if (self->frames != self->stop_after)
        return paContinue;
    sem_post(&self->finished);
    return paComplete;
}

static fx_mic *start(fx_mic_config config, fx_mic_clock clock) {
    fx_mic *mic = fx_mic_create(&config, voice, clock, NULL);
    REQUIRE(mic && fx_mic_start(mic, NULL));
    return mic;
}

static void read_as(PaSampleFormat format, int channels, void *buffer, unsigned long frames) {
    fx_mic *mic = start((fx_mic_config){RATE, channels, format, BLOCK, NULL, NULL}, FX_MIC_STEPPED);
    assert_true(fx_mic_read(mic, buffer, frames, NULL));
    fx_mic_destroy(mic);
}

static void real_time_gives_the_stepped_samples_and_never_early(void **state) {
    (void)state;
    listener heard = {.stop_after = KEPT};
    sem_init(&heard.finished, 0, 0);
    int64_t before = fx_now();
    fx_mic *mic =
        start((fx_mic_config){RATE, 1, paInt16, BLOCK, listen_to, &heard}, FX_MIC_REAL_TIME);
    sem_wait(&heard.finished);
    assert_true(fx_now() - before >= 400 * FX_MILLISECOND);
    fx_mic_stop(mic);
    fx_mic_destroy(mic);
    assert_int_equal(heard.frames, KEPT);
    assert_true(heard.first_time >= fx_to_seconds(before));
    assert_false(heard.has_dishonest_time);
    int16_t stepped[KEPT];
    read_as(paInt16, 1, stepped, KEPT);
    assert_memory_equal(heard.samples, stepped, sizeof stepped);
    assert_int_not_equal(stepped[0], 0);
    assert_memory_equal(stepped + VOICE_FRAMES, (int16_t[VOICE_FRAMES]){0}, sizeof stepped / 2);
}

static void steps_deliver_whole_blocks_and_stop_waits_for_the_last(void **state) {
    (void)state;
    listener heard = {0};
    fx_mic *mic = start((fx_mic_config){RATE, 1, paInt16, 0, listen_to, &heard}, FX_MIC_STEPPED);
    assert_true(fx_mic_step(mic, 20 * FX_MILLISECOND - 1, NULL));
    assert_int_equal(heard.frames, 0);
    assert_true(fx_mic_step(mic, 60 * FX_SECOND - 19 * FX_MILLISECOND, NULL));
    assert_int_equal(heard.frames, 60 * RATE);
    fx_mic_stop(mic);
    assert_int_equal(heard.frames, 60 * RATE + BLOCK);
    assert_false(heard.has_dishonest_time);

    int16_t first = heard.samples[0];
    heard = (listener){0};
    assert_true(fx_mic_start(mic, NULL) && fx_mic_step(mic, 30 * FX_MILLISECOND, NULL));
    fx_mic_abort(mic);
    assert_true(fx_mic_step(mic, FX_SECOND, NULL));
    assert_int_equal(heard.frames, BLOCK);
    assert_int_equal(heard.samples[0], first);
    fx_mic_destroy(mic);
}

static void every_format_holds_the_same_sound(void **state) {
    (void)state;
    float exact[BLOCK];
    int32_t wide[BLOCK][2];
    uint8_t packed[BLOCK][3];
    uint8_t narrow[BLOCK];
    float left[BLOCK];
    float right[BLOCK];
    read_as(paFloat32, 1, exact, BLOCK);
    read_as(paInt32, 2, wide, BLOCK);
    read_as(paInt24, 1, packed, BLOCK);
    read_as(paUInt8, 1, narrow, BLOCK);
    read_as(paFloat32 | paNonInterleaved, 2, (float *[]){left, right}, BLOCK);
    assert_memory_equal(left, exact, sizeof exact);
    assert_memory_equal(right, exact, sizeof exact);
    for (size_t i = 0; i < BLOCK; i++) {
        assert_near(wide[i][1] / 0x1p31, exact[i], 0x1p-32);
        assert_near(((int8_t)packed[i][2] * 65536 + packed[i][1] * 256 + packed[i][0]) / 0x1p23,
                    exact[i], 0x1p-24);
        assert_near((narrow[i] - 128) / 0x1p7, exact[i], 0x1p-8);
    }
}

static void a_reader_sees_only_what_is_due(void **state) {
    (void)state;
    int16_t samples[100];
    fx_mic *mic = start((fx_mic_config){RATE, 1, paInt16, BLOCK, NULL, NULL}, FX_MIC_STEPPED);
    assert_int_equal(fx_mic_available(mic), 0);
    assert_true(fx_mic_read(mic, samples, 100, NULL));
    assert_int_equal(fx_mic_available(mic), BLOCK - 100);
    fx_mic_destroy(mic);
}

static void misuse_is_named(void **state) {
    (void)state;
    fx_error error;
    fx_mic_config config = {RATE, 1, paInt16, BLOCK, NULL, NULL};
    assert_null(fx_mic_attach(&config, &error));
    assert_int_equal(error.status, FX_INERT);
    fx_mic *mic = start(config, FX_MIC_REAL_TIME);
    assert_false(fx_mic_start(mic, &error));
    assert_contains(error.message, "already started");
    assert_false(fx_mic_step(mic, 1, &error));
    assert_contains(error.message, "FX_MIC_STEPPED");
    fx_mic_abort(mic);
    assert_false(fx_mic_read(mic, &config, 1, &error));
    assert_contains(error.message, "fx_mic_start");
    fx_mic_destroy(mic);
    config.channels = 0;
    assert_null(fx_mic_create(&config, voice, FX_MIC_STEPPED, &error));
    assert_contains(error.message, "channels is 0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_time_gives_the_stepped_samples_and_never_early),
        cmocka_unit_test(steps_deliver_whole_blocks_and_stop_waits_for_the_last),
        cmocka_unit_test(every_format_holds_the_same_sound),
        cmocka_unit_test(a_reader_sees_only_what_is_due),
        cmocka_unit_test(misuse_is_named),
    };
    voice = fx_voice_synthetic(1, 200 * FX_MILLISECOND, NULL);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    fx_voice_destroy(voice);
    return failures;
}
