#include "audio/pacer.h"
#include "audio/voice.h"
#include "core/file.h"
#include "core/random.h"
#include "tests/support/support.h"

#include <sndfile.h>

static float *render(const fx_voice *voice, uint32_t rate, size_t *frames) {
    fx_take take;
    REQUIRE(voice && fx_voice_render(voice, rate, fx_scratch_file(NULL), &take, NULL));
    *frames = (size_t)take.shape.frames;
    float *samples = g_new0(float, *frames *take.shape.channels);
    fx_take_read(&take, 0, *frames, samples);
    fx_take_close(&take);
    return samples;
}

static const char *write_tone(void **state, int format, double hertz, double level, size_t frames) {
    const char *path = write_in_folder(state, "tone é.snd", "", 0);
    SNDFILE *file =
        sf_open(path, SFM_WRITE, &(SF_INFO){.samplerate = 44100, .channels = 1, .format = format});
    REQUIRE(file);
    for (size_t i = 0; i < frames; i++) {
        double sample = level * sin(2 * M_PI * hertz * (double)i / 44100);
        sf_write_double(file, &sample, 1);
    }
    sf_close(file);
    return path;
}

static double decibels_after_resampling(void **state, double hertz) {
    fx_voice *voice = fx_voice_from_file(
        write_tone(state, SF_FORMAT_WAV | SF_FORMAT_FLOAT, hertz, 1, 44100), NULL);
    size_t frames = 0;
    g_autofree float *samples = render(voice, 16000, &frames);
    fx_voice_destroy(voice);
    assert_int_equal(frames, 16000);
    double energy = 0;
    for (size_t i = 4000; i < 12000; i++)
        energy += (double)samples[i] * samples[i];
    return 10 * log10(energy / 4000 + 1e-30);
}

static void resampling_keeps_speech_and_removes_aliases(void **state) {
    assert_near(decibels_after_resampling(state, 1000), 0, 0.01);
    assert_true(decibels_after_resampling(state, 8500) < -90);
    assert_true(decibels_after_resampling(state, 15000) < -90);
}

static void lossless_forms_give_the_same_samples(void **state) {
    const int formats[] = {SF_FORMAT_WAV | SF_FORMAT_PCM_16,  SF_FORMAT_WAVEX | SF_FORMAT_PCM_24,
                           SF_FORMAT_RF64 | SF_FORMAT_PCM_32, SF_FORMAT_FLAC | SF_FORMAT_PCM_16,
                           SF_FORMAT_AIFF | SF_FORMAT_PCM_16, SF_FORMAT_CAF | SF_FORMAT_FLOAT};
    for (size_t f = 0; f < G_N_ELEMENTS(formats); f++) {
        fx_voice *voice = fx_voice_from_file(write_tone(state, formats[f], 440, 0.5, 9000), NULL);
        size_t frames = 0;
        g_autofree float *samples = render(voice, 44100, &frames);
        fx_voice_destroy(voice);
        assert_int_equal(frames, 9000);
        for (size_t i = 0; i < frames; i++)
            assert_near(samples[i], 0.5 * sin(2 * M_PI * 440 * (double)i / 44100), 2.0 / 32768);
    }
}

static void assert_refused(const char *path, const char *cause) {
    fx_error error;
    assert_null(fx_voice_from_file(path, &error));
    assert_int_equal(error.status, FX_BAD_INPUT);
    assert_contains(error.message, path);
    assert_contains(error.message, cause);
}

static void bad_recordings_are_refused_with_their_cause(void **state) {
    const int wav = SF_FORMAT_WAV | SF_FORMAT_PCM_16;
    assert_refused("/nonexistent.wav", "No such file");
    assert_refused(*state, "is a folder");
    assert_refused(write_in_folder(state, "a.wav", "", 0), "is empty");
    assert_refused(write_in_folder(state, "a.wav", "just some words, no sound", 25),
                   "is not audio");
    assert_refused(write_tone(state, wav, 440, 0.5, 0), "no samples");
    assert_refused(write_tone(state, wav, 440, 0.0002, 1000), "is nearly silent");
    assert_refused(write_tone(state, SF_FORMAT_WAV | SF_FORMAT_FLOAT, 440, NAN, 10), "not numbers");
}

static float *synthesise(uint64_t seed, int64_t milliseconds) {
    fx_voice *voice = fx_voice_synthetic(seed, milliseconds * FX_MILLISECOND, NULL);
    size_t frames = 0;
    float *samples = render(voice, 16000, &frames);
    fx_voice_destroy(voice);
    assert_int_equal(frames, milliseconds * 16);
    return samples;
}

static void the_synthetic_voice_is_seeded_and_has_syllables(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 40; seed++) {
        g_autofree float *voice = synthesise(seed, 600);
        g_autofree float *again = synthesise(seed, 600);
        g_autofree float *other = synthesise(seed + 1, 600);
        g_autofree float *odd_length = synthesise(seed, 10 + (int64_t)seed * 37);
        assert_memory_equal(voice, again, 9600 * sizeof *voice);
        assert_memory_not_equal(voice, other, 9600 * sizeof *voice);
        assert_true(fabsf(voice[0]) >= 0.02F && fabsf(odd_length[0]) >= 0.02F);
        size_t silent = 0;
        float peak = 0;
        for (size_t i = 0; i < 9600; i++) {
            silent += voice[i] == 0;
            peak = fmaxf(peak, fabsf(voice[i]));
        }
        assert_in_range(silent, 320, 4000);
        assert_true(peak > 0.2F && peak < 0.7F);
    }
}

static void text_is_spoken_the_same_each_time_and_ends_on_sound(void **state) {
    (void)state;
    fx_voice *voices[] = {fx_voice_from_text("--version is a word", NULL),
                          fx_voice_from_text("--version is a word", NULL)};
    size_t frames = 0;
    g_autofree float *first = render(voices[0], 22050, &frames);
    g_autofree float *second = render(voices[1], 22050, &frames);
    assert_in_range(fx_voice_duration_ns(voices[0]), FX_SECOND / 2, 3 * FX_SECOND);
    assert_memory_equal(first, second, frames * sizeof *first);
    assert_true(fabsf(first[frames - 1]) > 0.001F);
    fx_voice_destroy(voices[0]);
    fx_voice_destroy(voices[1]);
    fx_error error;
    assert_null(fx_voice_from_text(" ", &error));
    assert_contains(error.message, "nothing to say");
}

static void blocks_fall_due_exactly_at_their_deadlines(void **state) {
    (void)state;
    uint64_t random = 7;
    for (int i = 0; i < 100000; i++) {
        fx_pacer pacer = {.start = (int64_t)(fx_random_next(&random) >> 10),
                          .rate = (int64_t)fx_random_between(&random, FX_MIN_RATE, FX_MAX_RATE),
                          .block = (int64_t)fx_random_between(&random, 1, 9000)};
        int64_t frames = pacer.block * (int64_t)fx_random_between(&random, 1, 1e7);
        int64_t deadline = fx_pacer_deadline(&pacer, frames);
        REQUIRE(fx_pacer_due(&pacer, deadline) == frames);
        REQUIRE(fx_pacer_due(&pacer, deadline - 1) == frames - pacer.block);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_IN_FOLDER(resampling_keeps_speech_and_removes_aliases),
        TEST_IN_FOLDER(lossless_forms_give_the_same_samples),
        TEST_IN_FOLDER(bad_recordings_are_refused_with_their_cause),
        cmocka_unit_test(the_synthetic_voice_is_seeded_and_has_syllables),
        cmocka_unit_test(text_is_spoken_the_same_each_time_and_ends_on_sound),
        cmocka_unit_test(blocks_fall_due_exactly_at_their_deadlines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
