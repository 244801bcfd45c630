/* A take is a voice at one sample rate, in a file: a header, then interleaved floats. */
#ifndef AUDIO_TAKE_H
#define AUDIO_TAKE_H

#include "core/link.h"

enum {
    FX_MAX_CHANNELS = 128,
    FX_MIN_RATE = 1000,
    FX_MAX_RATE = 768000,
    FX_CHUNK_SAMPLES = 4096, /* how much is handled at once, on the stack */
};

typedef struct fx_take_shape {
    uint32_t rate;
    uint32_t channels;
    int64_t frames;
} fx_take_shape;

typedef struct fx_take {
    int fd; /* -1 when there is none */
    fx_take_shape shape;
} fx_take;

#define FX_NO_TAKE ((fx_take){.fd = -1})

/* Where the launcher puts a voice that it has rendered. */
void fx_take_path(const fx_link *link, uint32_t voice, uint32_t rate, char path[FX_LINK_PATH]);

/* False if the file is missing or is no take. */
bool fx_take_open(fx_take *take, const char *path);
void fx_take_close(fx_take *take);

/* Frames before the start and after the end are silence. */
void fx_take_read(const fx_take *take, int64_t first, size_t frames, float *samples);

/* Writing: begin with an empty file, which the take then owns; append; seal. */
bool fx_take_begin(fx_take *take, int fd, uint32_t rate, uint32_t channels, fx_error *error);
bool fx_take_append(fx_take *take, const float *samples, size_t frames, fx_error *error);
bool fx_take_append_silence(fx_take *take, int64_t frames, fx_error *error);
bool fx_take_seal(const fx_take *take, fx_error *error);

#endif
