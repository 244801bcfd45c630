#include "audio/voice.h"

#include "audio/pacer.h"
#include "core/error.h"
#include "core/file.h"

#include <soxr.h>
#include <stdlib.h>

fx_voice *fx_voice_begin(uint32_t rate, uint32_t channels, fx_error *error) {
    fx_voice *voice = fx_allocate(sizeof *voice, error);
    if (voice && fx_take_begin(&voice->take, fx_scratch_file(error), rate, channels, error))
        return voice;
    fx_voice_destroy(voice);
    return NULL;
}

void fx_voice_destroy(fx_voice *voice) {
    if (voice)
        fx_take_close(&voice->take);
    free(voice);
}

int64_t fx_voice_duration_ns(const fx_voice *voice) {
    return fx_frames_to_ns(voice->take.shape.frames, voice->take.shape.rate);
}

/* With no resampler the samples pass untouched. */
static bool pour(const fx_take *from, soxr_t resampler, fx_take *to, fx_error *error) {
    size_t chunk = FX_CHUNK_SAMPLES / from->shape.channels;
    float input[FX_CHUNK_SAMPLES];
    float output[FX_CHUNK_SAMPLES];
    for (int64_t done = 0;;) {
        int64_t left = from->shape.frames - done;
        size_t offered = left < (int64_t)chunk ? (size_t)left : chunk;
        size_t taken = offered;
        size_t made = offered;
        fx_take_read(from, done, offered, input);
        soxr_error_t problem = resampler ? soxr_process(resampler, offered ? input : NULL, offered,
                                                        &taken, output, chunk, &made)
                                         : NULL;
        if (problem)
            return fx_fail(error, FX_MACHINE, "could not resample the voice: %s", problem);
        if (offered == 0 && made == 0)
            return true;
        if (!fx_take_append(to, resampler ? output : input, made, error))
            return false;
        done += (int64_t)taken;
    }
}

bool fx_voice_render(const fx_voice *voice, uint32_t rate, int fd, fx_take *take, fx_error *error) {
    const fx_take_shape *shape = &voice->take.shape;
    if (!fx_take_begin(take, fd, rate, shape->channels, error))
        return false;
    soxr_t resampler = NULL;
    if (rate != shape->rate) {
        soxr_error_t problem = NULL;
        soxr_quality_spec_t quality = soxr_quality_spec(SOXR_HQ, 0);
        soxr_runtime_spec_t one_thread = soxr_runtime_spec(1);
        resampler =
            soxr_create(shape->rate, rate, shape->channels, &problem, NULL, &quality, &one_thread);
        if (problem)
            return fx_fail(error, FX_MACHINE, "could not resample to %u Hz: %s", rate, problem);
    }
    bool rendered = pour(&voice->take, resampler, take, error) && fx_take_seal(take, error);
    soxr_delete(resampler);
    return rendered;
}
