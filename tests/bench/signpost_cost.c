/* Prints the nanoseconds of one signpost and of one clock_gettime, measured in alternating batches,
 * then says that it is ready and waits if fixture-run started it. */
#include <fixture/fixture.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    BATCHES = 101,
    BATCH = 9000
};

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(void) {
    double signposts[BATCHES];
    double clocks[BATCHES];
    for (size_t batch = 0; batch < BATCHES; batch++) {
        struct timespec now;
        int64_t start = fx_now();
        for (int i = 0; i < BATCH; i++)
            clock_gettime(CLOCK_MONOTONIC, &now);
        int64_t middle = fx_now();
        for (int i = 0; i < BATCH; i++) {
            FX_EVENT("reply_parsed");
            __asm__ volatile("" ::: "memory"); /* so that each turn tests the flag afresh */
        }
        signposts[batch] = (double)(fx_now() - middle) / BATCH;
        clocks[batch] = (double)(middle - start) / BATCH;
    }
    qsort(signposts, BATCHES, sizeof *signposts, ascending);
    qsort(clocks, BATCHES, sizeof *clocks, ascending);
    printf("cost %f %f\n", signposts[BATCHES / 2], clocks[BATCHES / 2]);
    fflush(stdout);
    FX_EVENT("ready");
    return fx_under_launcher() ? pause() : 0;
}
