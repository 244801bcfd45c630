/* How loud a take is, and where its sound lies. Levels are fractions of full scale. */
#ifndef AUDIO_LEVEL_H
#define AUDIO_LEVEL_H

#include "audio/take.h"

#include <math.h>

/* Speech is the 20 ms stretches within 30 dB of the loudest, so that pauses don't count. */
typedef struct fx_level {
    double peak;         /* NaN if a sample is no number */
    double speech;       /* RMS of the channels' mix */
    double loudest;      /* RMS of the loudest stretch of any one channel */
    double loudest_mix;  /* the same of the mix */
    int64_t speech_from; /* frames */
    int64_t speech_to;
} fx_level;

fx_level fx_level_measure(const fx_take *take);

static inline double fx_to_decibels(double factor) {
    return 20 * log10(factor);
}

static inline double fx_from_decibels(double decibels) {
    return pow(10, decibels / 20);
}

#endif
