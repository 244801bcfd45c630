/* Makes a voice into what a stream hears: resampled, then given its gain, lead-in and noise. */
#ifndef AUDIO_RENDER_H
#define AUDIO_RENDER_H

#include "audio/voice.h"

typedef struct fx_render fx_render;

/* What the whole will be, known before any of it is made. */
fx_take_shape fx_render_shape(const fx_voice *voice, uint32_t rate);

/* The voice must outlive it. */
fx_render *fx_render_create(const fx_voice *voice, uint32_t rate, fx_error *error);
void fx_render_destroy(fx_render *render);

/* Appends to `take`, which has had all that came before, until it holds `frames` frames. */
bool fx_render_until(fx_render *render, int64_t frames, fx_take *take, fx_error *error);

#endif
