/* Random cases that are the same on every run. FIXTURE_TEST_SEED picks others. */
#ifndef TESTS_PROPERTIES_CASES_H
#define TESTS_PROPERTIES_CASES_H

#include "core/random.h"
#include "tests/support/support.h"

static uint64_t random_state;
static size_t case_number;

static inline uint64_t test_seed(void) {
    const char *text = g_getenv("FIXTURE_TEST_SEED");
    return text ? g_ascii_strtoull(text, NULL, 10) : 1;
}

/* Each case has numbers of its own, whatever the cases before it drew. */
#define FOR_EACH_CASE(count)                                                               \
    for (case_number = 0;                                                                  \
         random_state = fx_random_derive(test_seed(), case_number), case_number < (count); \
         case_number++)

#define HOLDS(property)                                                                         \
    do {                                                                                        \
        if (!(property)) {                                                                      \
            fail_msg("case %zu of seed %llu: %s", case_number, (unsigned long long)test_seed(), \
                     #property);                                                                \
            abort();                                                                            \
        }                                                                                       \
    } while (0)

/* Both ends included. */
static inline int64_t any_whole(int64_t least, int64_t most) {
    return least + (int64_t)(fx_random_next(&random_state) % ((uint64_t)(most - least) + 1));
}

static inline size_t any_index(size_t count) {
    return (size_t)any_whole(0, (int64_t)count - 1);
}

/* Small numbers as often as large ones. */
static inline int64_t any_magnitude(int64_t most) {
    return any_whole(0, most >> any_whole(0, (int64_t)g_bit_storage((gulong)most) - 1));
}

static inline double any_real(double least, double most) {
    return fx_random_between(&random_state, least, most);
}

#define ANY_OF(array) ((array)[any_index(G_N_ELEMENTS(array))])

#endif
