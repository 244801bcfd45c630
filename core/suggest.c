#include "core/suggest.h"

#include <ctype.h>
#include <string.h>

enum {
    LONGEST = 48
};

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static int folded(char c) {
    return tolower((unsigned char)c);
}

/* Insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + (folded(a[i - 1]) != folded(b[j - 1])));
            if (i > 1 && j > 1 && folded(a[i - 1]) == folded(b[j - 2]) &&
                folded(a[i - 2]) == folded(b[j - 1]))
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

void fx_suggestion_offer(fx_suggestion *suggestion, const char *name) {
    size_t given_length = strlen(suggestion->given);
    size_t length = strlen(name);
    if (given_length > LONGEST || length > LONGEST)
        return;
    size_t distance = edit_distance(suggestion->given, given_length, name, length);
    if (distance <= (given_length + 1) / 3 &&
        (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = name;
        suggestion->distance = distance;
    }
}
