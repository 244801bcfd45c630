#include "audio/render.h"

#include "audio/pacer.h"
#include "core/error.h"
#include "core/random.h"

#include <soxr.h>
#include <stdlib.h>

/* The noise is one signal, resampled like the voice, so that apps which open the microphone at
 * different rates still hear the same room. It is white noise that falls away above 1 kHz. */
#define NOISE_RATE 16000
#define NOISE_SMOOTHING 0.325

/* A signal at the stream's rate. */
typedef struct source {
    soxr_input_fn_t supply;
    soxr_t resampler; /* NULL: the samples pass untouched */
    size_t channels;
    float input[FX_CHUNK_SAMPLES];
} source;

struct fx_render {
    const fx_voice *voice;
    int64_t lead_in; /* frames */
    source speech, noise;
    int64_t frames_supplied;
    uint64_t random;
    double last_noise;
};

static size_t supply_speech(void *context, soxr_in_t *samples, size_t frames) {
    fx_render *self = context;
    int64_t left = self->voice->take.shape.frames - self->frames_supplied;
    size_t count = left < (int64_t)frames ? (size_t)left : frames;
    fx_take_read(&self->voice->take, self->frames_supplied, count, self->speech.input);
    self->frames_supplied += (int64_t)count;
    *samples = self->speech.input;
    return count;
}

static size_t supply_noise(void *context, soxr_in_t *samples, size_t frames) {
    fx_render *self = context;
    double rms = sqrt(NOISE_SMOOTHING / (2 - NOISE_SMOOTHING) / 3);
    double scale = fx_voice_noise_level(self->voice) / rms;
    for (size_t i = 0; i < frames; i++) {
        double white = fx_random_between(&self->random, -1, 1);
        self->last_noise += NOISE_SMOOTHING * (white - self->last_noise);
        self->noise.input[i] = (float)(self->last_noise * scale);
    }
    *samples = self->noise.input;
    return frames;
}

static bool resample(fx_render *self, source *signal, uint32_t from, uint32_t to, fx_error *error) {
    if (from == to)
        return true;
    soxr_error_t problem = NULL;
    soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, 0);
    soxr_runtime_spec_t one_thread = soxr_runtime_spec(1);
    signal->resampler =
        soxr_create(from, to, (unsigned)signal->channels, &problem, NULL, &quality, &one_thread);
    if (problem)
        return fx_fail(error, FX_MACHINE, "could not resample to %u Hz: %s", to, problem);
    soxr_set_input_fn(signal->resampler, signal->supply, self, FX_CHUNK_SAMPLES / signal->channels);
    return true;
}

/* What lies past the signal's end is left as it was. */
static bool draw(fx_render *self, source *signal, size_t frames, float *samples, fx_error *error) {
    if (!signal->resampler) {
        soxr_in_t input = NULL;
        size_t count = signal->supply(self, &input, frames);
        memcpy(samples, input, count * signal->channels * sizeof *samples);
        return true;
    }
    soxr_output(signal->resampler, samples, frames);
    soxr_error_t problem = soxr_error(signal->resampler);
    return !problem || fx_fail(error, FX_MACHINE, "could not resample the voice: %s", problem);
}

fx_take_shape fx_render_shape(const fx_voice *voice, uint32_t rate) {
    const fx_take_shape *own = &voice->take.shape;
    int64_t speech = (own->frames * rate + own->rate / 2) / own->rate;
    return (fx_take_shape){rate, own->channels,
                           fx_ns_to_frames(voice->treatment.lead_in, rate) + speech};
}

fx_render *fx_render_create(const fx_voice *voice, uint32_t rate, fx_error *error) {
    fx_render *self = fx_allocate(sizeof *self, error);
    if (!self)
        return NULL;
    self->voice = voice;
    self->lead_in = fx_ns_to_frames(voice->treatment.lead_in, rate);
    self->random = voice->treatment.noise_seed;
    self->speech.supply = supply_speech;
    self->speech.channels = voice->take.shape.channels;
    self->noise.supply = supply_noise;
    self->noise.channels = 1;
    if (resample(self, &self->speech, voice->take.shape.rate, rate, error) &&
        (!voice->treatment.has_noise || resample(self, &self->noise, NOISE_RATE, rate, error)))
        return self;
    fx_render_destroy(self);
    return NULL;
}

void fx_render_destroy(fx_render *render) {
    if (!render)
        return;
    soxr_delete(render->speech.resampler);
    soxr_delete(render->noise.resampler);
    free(render);
}

static bool treat(fx_render *self, size_t frames, float *samples, fx_error *error) {
    const fx_treatment *treatment = &self->voice->treatment;
    if (treatment->gain_db == 0 && !treatment->has_noise)
        return true;
    float noise[FX_CHUNK_SAMPLES] = {0};
    if (treatment->has_noise && !draw(self, &self->noise, frames, noise, error))
        return false;
    double gain = fx_from_decibels(treatment->gain_db);
    for (size_t frame = 0; frame < frames; frame++)
        for (size_t channel = 0; channel < self->speech.channels; channel++, samples++)
            *samples = (float)fmax(-1, fmin(*samples * gain + noise[frame], 1));
    return true;
}

bool fx_render_until(fx_render *render, int64_t frames, fx_take *take, fx_error *error) {
    int64_t chunk = FX_CHUNK_SAMPLES / take->shape.channels;
    while (take->shape.frames < frames) {
        bool speaks = take->shape.frames >= render->lead_in;
        int64_t left =
            (speaks || frames < render->lead_in ? frames : render->lead_in) - take->shape.frames;
        size_t count = (size_t)(left < chunk ? left : chunk);
        float samples[FX_CHUNK_SAMPLES] = {0};
        if ((speaks && !draw(render, &render->speech, count, samples, error)) ||
            !treat(render, count, samples, error) || !fx_take_append(take, samples, count, error))
            return false;
    }
    return true;
}

bool fx_voice_render(const fx_voice *voice, uint32_t rate, int fd, fx_take *take, fx_error *error) {
    fx_take_shape shape = fx_render_shape(voice, rate);
    if (!fx_take_begin(take, fd, rate, shape.channels, error))
        return false;
    fx_render *render = fx_render_create(voice, rate, error);
    bool rendered =
        render && fx_render_until(render, shape.frames, take, error) && fx_take_seal(take, error);
    fx_render_destroy(render);
    return rendered;
}
