#include "audio/level.h"

enum {
    STRETCHES_PER_SECOND = 50,
    SPEECH_RANGE_DB = 30,
    QUIETEST_DB = -160,
    BANDS = 200, /* of 1 dB each, so that one pass will do for any length */
};

typedef struct moments {
    double sum, squares;
} moments;

/* The stretches of one loudness. */
typedef struct band {
    double energy;
    int64_t frames, from, to;
} band;

static void add_sample(moments *self, double sample) {
    self->sum += sample;
    self->squares += sample * sample;
}

/* About the mean, since a constant offset makes no sound. */
static double power_of(moments self, int64_t frames) {
    double mean = self.sum / (double)frames;
    return fmax(self.squares / (double)frames - mean * mean, 0);
}

/* Returns the power of the mix. */
static double measure_stretch(const fx_take *take, int64_t from, int64_t to, fx_level *level) {
    size_t channels = take->shape.channels;
    int64_t chunk = FX_CHUNK_SAMPLES / (int64_t)channels;
    float samples[FX_CHUNK_SAMPLES];
    moments each[FX_MAX_CHANNELS] = {0};
    moments mix = {0};
    float peak = 0;
    for (int64_t first = from; first < to; first += chunk) {
        size_t count = (size_t)(to - first < chunk ? to - first : chunk);
        fx_take_read(take, first, count, samples);
        for (const float *sample = samples; sample < samples + count * channels;) {
            double sum = 0;
            for (size_t channel = 0; channel < channels; channel++, sample++) {
                peak = fabsf(*sample) > peak ? fabsf(*sample) : peak;
                add_sample(&each[channel], *sample);
                sum += *sample;
            }
            add_sample(&mix, sum / (double)channels);
        }
    }
    level->peak = isfinite(mix.sum) ? fmax(level->peak, peak) : NAN;
    for (size_t channel = 0; channel < channels; channel++)
        level->loudest = fmax(level->loudest, sqrt(power_of(each[channel], to - from)));
    return power_of(mix, to - from);
}

static int band_of(double rms) {
    return (int)fmin(fmax(fx_to_decibels(rms) - QUIETEST_DB, 0), BANDS - 1);
}

static void add_band(band *self, const band *more) {
    if (more->frames == 0)
        return;
    self->from = self->frames == 0 || more->from < self->from ? more->from : self->from;
    self->to = more->to > self->to ? more->to : self->to;
    self->energy += more->energy;
    self->frames += more->frames;
}

fx_level fx_level_measure(const fx_take *take) {
    fx_level level = {0};
    band bands[BANDS] = {0};
    int64_t stretch = take->shape.rate / STRETCHES_PER_SECOND;
    for (int64_t from = 0; from < take->shape.frames; from += stretch) {
        int64_t to = from + stretch < take->shape.frames ? from + stretch : take->shape.frames;
        double power = measure_stretch(take, from, to, &level);
        if (isnan(level.peak))
            return level;
        level.loudest_mix = fmax(level.loudest_mix, sqrt(power));
        add_band(&bands[band_of(sqrt(power))],
                 &(band){power * (double)(to - from), to - from, from, to});
    }
    band speech = {0};
    int top = band_of(level.loudest_mix);
    for (int i = top; i >= 0 && i >= top - SPEECH_RANGE_DB; i--)
        add_band(&speech, &bands[i]);
    level.speech = speech.frames ? sqrt(speech.energy / (double)speech.frames) : 0;
    level.speech_from = speech.from;
    level.speech_to = speech.to;
    return level;
}
