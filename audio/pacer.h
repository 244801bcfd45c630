/* When a stream's blocks fall due. Everything derives from the start, so nothing drifts. */
#ifndef AUDIO_PACER_H
#define AUDIO_PACER_H

#include <fixture/core.h>

typedef struct fx_pacer {
    int64_t start;
    int64_t rate;
    int64_t block; /* frames */
} fx_pacer;

/* How long `frames` frames last, rounded up. */
static inline int64_t fx_frames_to_ns(int64_t frames, int64_t rate) {
    return frames / rate * FX_SECOND + (frames % rate * FX_SECOND + rate - 1) / rate;
}

/* To the nearest frame. */
static inline int64_t fx_ns_to_frames(int64_t duration, int64_t rate) {
    return duration / FX_SECOND * rate + (duration % FX_SECOND * rate + FX_SECOND / 2) / FX_SECOND;
}

static inline int64_t fx_pacer_time_of(const fx_pacer *pacer, int64_t frame) {
    return pacer->start + fx_frames_to_ns(frame, pacer->rate);
}

static inline int64_t fx_pacer_round_up(const fx_pacer *pacer, int64_t frames) {
    return (frames + pacer->block - 1) / pacer->block * pacer->block;
}

/* Frames in the blocks that are complete at `now`. */
static inline int64_t fx_pacer_due(const fx_pacer *pacer, int64_t now) {
    int64_t elapsed = now > pacer->start ? now - pacer->start : 0;
    int64_t frames =
        elapsed / FX_SECOND * pacer->rate + elapsed % FX_SECOND * pacer->rate / FX_SECOND;
    return frames - frames % pacer->block;
}

/* The first moment at which `frames` frames are due. */
static inline int64_t fx_pacer_deadline(const fx_pacer *pacer, int64_t frames) {
    return fx_pacer_time_of(pacer, fx_pacer_round_up(pacer, frames));
}

#endif
