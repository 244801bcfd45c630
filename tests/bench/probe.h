/* What the benchmarks' small programs share. The floors among them link nothing of the kit. */
#ifndef TESTS_BENCH_PROBE_H
#define TESTS_BENCH_PROBE_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define MILLISECOND INT64_C(1000000)
#define SECOND (1000 * MILLISECOND)

static inline int64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

static inline struct timespec to_timespec(int64_t time) {
    return (struct timespec){.tv_sec = time / SECOND, .tv_nsec = time % SECOND};
}

static inline void sleep_for(int64_t duration) {
    struct timespec left = to_timespec(duration);
    while (duration > 0 && nanosleep(&left, &left) != 0) {
    }
}

_Noreturn static inline void give_up(const char *complaint) {
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, complaint);
    exit(EXIT_FAILURE);
}

static inline void require(bool condition, const char *complaint) {
    if (!condition)
        give_up(complaint);
}

static inline long whole_number(const char *text) {
    char *end = NULL;
    long number = strtol(text, &end, 10);
    require(end != text && !*end && number >= 0, "an argument is not a whole number");
    return number;
}

#endif
