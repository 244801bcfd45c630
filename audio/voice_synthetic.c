/* A voice from a seed: a buzzing source through vowel resonances, in syllables. */
#include "audio/voice.h"
#include "core/error.h"
#include "core/random.h"

#include <math.h>

enum {
    RATE = 16000,
    FORMANTS = 3,
    LONGEST_SYLLABLE = RATE / 2,
    SHORTEST_SYLLABLE = RATE / 8,
};

static const double vowels[][FORMANTS] = {
    {730, 1090, 2440}, {530, 1840, 2480}, {270, 2290, 3010}, {570, 840, 2410}, {300, 870, 2240},
};

typedef struct resonator {
    double feedback, damping, gain;
    double last, before_last;
} resonator;

static resonator tune(double frequency) {
    double radius = exp(-M_PI * (60 + frequency * 0.05) / RATE);
    resonator tuned = {.feedback = 2 * radius * cos(2 * M_PI * frequency / RATE),
                       .damping = radius * radius};
    tuned.gain = 1 - tuned.feedback + tuned.damping;
    return tuned;
}

static double resonate(resonator *filter, double input) {
    double output = filter->gain * input + filter->feedback * filter->last -
                    filter->damping * filter->before_last;
    filter->before_last = filter->last;
    filter->last = output;
    return output;
}

/* Starts at a fifth of its loudness, so that the very first sample sounds, and fades out. */
static double envelope(double progress) {
    return fmin(0.2 + progress * 8, 1) * fmin((1 - progress) * 5, 1);
}

static void utter_syllable(uint64_t *random, float *samples, size_t frames) {
    const double *vowel = vowels[fx_random_next(random) % (sizeof vowels / sizeof *vowels)];
    resonator tract[FORMANTS];
    for (size_t i = 0; i < FORMANTS; i++)
        tract[i] = tune(vowel[i] * fx_random_between(random, 0.95, 1.05));
    double pitch = fx_random_between(random, 105, 165);
    double glide = fx_random_between(random, -25, 20);
    double phase = 0;
    double peak = 0;
    /* The frames before zero let the resonances build up. */
    for (int64_t frame = -RATE / 50; frame < (int64_t)frames; frame++) {
        double progress = (double)frame / (double)frames;
        phase = fmod(phase + (pitch + glide * progress) / RATE, 1);
        double sound = 1 - 2 * phase + fx_random_between(random, -0.05, 0.05);
        for (size_t i = 0; i < FORMANTS; i++)
            sound = resonate(&tract[i], sound);
        if (frame < 0)
            continue;
        samples[frame] = (float)(sound * envelope(progress));
        peak = fmax(peak, fabs(sound));
    }
    double loudness = fx_random_between(random, 0.35, FX_SYNTHETIC_PEAK);
    for (size_t frame = 0; frame < frames; frame++)
        samples[frame] *= (float)(loudness / peak);
    if (frames > 0 && fabsf(samples[0]) < 0.02F)
        samples[0] = copysignf(0.02F, samples[0]); /* audible even in 8 bits */
}

static bool utter(fx_take *take, uint64_t random, int64_t total, fx_error *error) {
    static const float pause[RATE / 8];
    float samples[LONGEST_SYLLABLE] = {0};
    while (take->shape.frames < total) {
        int64_t left = total - take->shape.frames;
        int64_t syllable = (int64_t)(fx_random_between(&random, 0.13, 0.22) * RATE);
        bool ends_word = fx_random_next(&random) % 3 == 0;
        int64_t gap = (int64_t)(fx_random_between(&random, 0.02, ends_word ? 0.12 : 0.04) * RATE);
        if (left - syllable - gap < SHORTEST_SYLLABLE) {
            syllable = left; /* the voice ends on sound */
            gap = 0;
        }
        utter_syllable(&random, samples, (size_t)syllable);
        if (!fx_take_append(take, samples, (size_t)syllable, error) ||
            !fx_take_append(take, pause, (size_t)gap, error))
            return false;
    }
    return true;
}

fx_voice *fx_voice_synthetic(uint64_t seed, int64_t duration_ns, fx_error *error) {
    if (duration_ns < 10 * FX_MILLISECOND || duration_ns > 3600 * FX_SECOND) {
        fx_error_set(error, FX_BAD_INPUT, "a synthetic voice lasts from 10 ms to an hour");
        return NULL;
    }
    int64_t frames = duration_ns * RATE / FX_SECOND;
    fx_voice *voice = fx_voice_begin((fx_take_shape){RATE, 1, frames}, error);
    if (voice && utter(&voice->take, seed, frames, error) && fx_voice_seal(voice, error))
        return voice;
    fx_voice_destroy(voice);
    return NULL;
}
