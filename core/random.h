/* SplitMix64: the same numbers from the same seed on every machine. */
#ifndef CORE_RANDOM_H
#define CORE_RANDOM_H

#include <stdint.h>

static inline uint64_t fx_random_next(uint64_t *state) {
    uint64_t mixed = (*state += UINT64_C(0x9e3779b97f4a7c15));
    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ (mixed >> 31);
}

/* In [low, high). */
static inline double fx_random_between(uint64_t *state, double low, double high) {
    return low + (high - low) * (double)(fx_random_next(state) >> 11) * 0x1p-53;
}

/* An unrelated seed for each index. */
static inline uint64_t fx_random_derive(uint64_t seed, uint64_t index) {
    uint64_t state = fx_random_next(&seed) + index;
    return fx_random_next(&state);
}

#endif
