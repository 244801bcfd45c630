/* Finds the name that was meant. */
#ifndef CORE_SUGGEST_H
#define CORE_SUGGEST_H

#include <stddef.h>

/* Start with only `given` set, offer each valid name, then read `best`. */
typedef struct fx_suggestion {
    const char *given;
    const char *best; /* NULL while nothing is close */
    size_t distance;
} fx_suggestion;

void fx_suggestion_offer(fx_suggestion *suggestion, const char *name);

#endif
