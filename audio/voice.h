#ifndef AUDIO_VOICE_H
#define AUDIO_VOICE_H

#include "audio/take.h"

#include <fixture/audio.h>

enum {
    FX_SPEECH_RATE = 22050 /* espeak-ng's, in mono */
};

/* Decoded once, so that a file which changes during a comparison changes nothing. */
struct fx_voice {
    fx_take take;
};

/* An empty voice to append to. */
fx_voice *fx_voice_begin(uint32_t rate, uint32_t channels, fx_error *error);

/* Decodes an open audio file, which stays the caller's. `name` is for messages. */
fx_voice *fx_voice_decode(int fd, const char *name, fx_error *error);

/* Appends what fx_voice_from_text made, from its first sound on. */
bool fx_voice_append_sound(fx_take *take, const fx_voice *speech, fx_error *error);

/* Writes the voice at `rate` into the empty file `fd`, which `take` owns even after a failure. */
bool fx_voice_render(const fx_voice *voice, uint32_t rate, int fd, fx_take *take, fx_error *error);

#endif
