/* Voices from recordings. */
#include "audio/voice.h"
#include "core/error.h"
#include "core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sndfile.h>
#include <sys/stat.h>

#define CONVERT_HINT "convert it to WAV, for example with `ffmpeg -i FILE voice.wav`"

/* -60 dBFS: below this no app would take it for speech. */
static const float quietest_peak = 0.001F;

/* Reads to the end, since the frame count in a header can be far off. */
static bool copy_frames(SNDFILE *file, const char *name, fx_take *take, fx_error *error) {
    float samples[FX_CHUNK_SAMPLES];
    float peak = 0;
    sf_count_t frames = 0;
    while ((frames = sf_readf_float(file, samples, FX_CHUNK_SAMPLES / take->shape.channels)) > 0) {
        for (sf_count_t i = 0; i < frames * take->shape.channels; i++) {
            if (!isfinite(samples[i]))
                return fx_fail(error, FX_BAD_INPUT,
                               "%s holds samples that are not numbers; export it again", name);
            peak = fmaxf(peak, fabsf(samples[i]));
        }
        if (!fx_take_append(take, samples, (size_t)frames, error))
            return false;
        if (sf_error(file) != SF_ERR_NO_ERROR)
            break;
    }
    if (sf_error(file) != SF_ERR_NO_ERROR)
        return fx_fail(error, FX_BAD_INPUT, "%s is damaged or cut off (%s); export it again", name,
                       sf_strerror(file));
    if (take->shape.frames == 0)
        return fx_fail(error, FX_BAD_INPUT, "%s has a header but no samples; record it again",
                       name);
    if (peak < quietest_peak)
        return fx_fail(error, FX_BAD_INPUT,
                       "%s is silent (nothing in it reaches -60 dBFS); check the microphone and "
                       "record it again",
                       name);
    return fx_take_seal(take, error);
}

fx_voice *fx_voice_decode(int fd, const char *name, fx_error *error) {
    /* Its own descriptor, since libsndfile closes one that it fails to open. */
    SF_INFO info = {0};
    SNDFILE *file = sf_open_fd(fcntl(fd, F_DUPFD_CLOEXEC, 0), SFM_READ, &info, SF_TRUE);
    if (!file) {
        fx_error_set(error, FX_BAD_INPUT,
                     "%s is not audio in a form that libsndfile reads (WAV, FLAC, Ogg, MP3, AIFF, "
                     "CAF…); " CONVERT_HINT,
                     name);
        return NULL;
    }
    fx_voice *voice = NULL;
    if (info.channels > FX_MAX_CHANNELS || info.samplerate < FX_MIN_RATE ||
        info.samplerate > FX_MAX_RATE)
        fx_error_set(error, FX_BAD_INPUT,
                     "%s has %d channels at %d Hz; the limits are %d channels and %d to %d Hz",
                     name, info.channels, info.samplerate, FX_MAX_CHANNELS, FX_MIN_RATE,
                     FX_MAX_RATE);
    else
        voice = fx_voice_begin((uint32_t)info.samplerate, (uint32_t)info.channels, error);
    if (voice && !copy_frames(file, name, &voice->take, error)) {
        fx_voice_destroy(voice);
        voice = NULL;
    }
    sf_close(file);
    return voice;
}

fx_voice *fx_voice_from_file(const char *path, fx_error *error) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    fx_voice *voice = NULL;
    if (fd < 0 || fstat(fd, &status) != 0)
        fx_error_set(error, FX_BAD_INPUT, "cannot open the recording %s: %s", path,
                     strerror(errno));
    else if (S_ISDIR(status.st_mode))
        fx_error_set(error, FX_BAD_INPUT, "%s is a folder; name a recording in it", path);
    else if (S_ISREG(status.st_mode) && status.st_size == 0)
        fx_error_set(error, FX_BAD_INPUT, "%s is empty; record or copy it again", path);
    else
        voice = fx_voice_decode(fd, path, error);
    fx_close(fd);
    return voice;
}
