#include "netstub/lateness.h"

#include "core/clock.h"
#include "core/lateness.h"

#define CPU_READING_LASTS (FX_LATE_STAMP / 10) /* since each is a system call */

static int64_t thread_cpu_time(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * FX_SECOND + used.tv_nsec;
}

int64_t fx_netstub_check_lateness(fx_netstub *stub, int64_t since, const char *what) {
    int64_t now = fx_clock_read();
    if (!stub->link ||
        (now - since <= FX_LATE_STAMP && now - stub->cpu_read_at < CPU_READING_LASTS))
        return now;
    int64_t cpu = thread_cpu_time();
    int64_t worked = cpu > stub->cpu_used ? cpu - stub->cpu_used : 0; /* it may be a new thread */
    int64_t late = now - since - worked;
    stub->cpu_used = cpu;
    stub->cpu_read_at = now;
    fx_link_note_lateness(stub->link, now, late, what);
    return now;
}
