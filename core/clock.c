#include "core/clock.h"

#include "core/error.h"

#include <errno.h>
#include <poll.h>
#include <sys/timerfd.h>

int64_t fx_now(void) {
    return fx_clock_read();
}

int64_t fx_deadline_after(int64_t duration) {
    int64_t now = fx_now();
    return duration >= FX_NEVER - now ? FX_NEVER : now + duration;
}

int fx_timer_open(fx_error *error) {
    int timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    if (timer < 0)
        fx_error_set_errno(error, "could not create a timer");
    return timer;
}

void fx_timer_arm(int timer, int64_t deadline) {
    struct itimerspec setting = {0};
    if (deadline != FX_NEVER)
        setting.it_value = fx_to_timespec(deadline > 0 ? deadline : 1); /* zero would disarm */
    timerfd_settime(timer, TFD_TIMER_ABSTIME, &setting, NULL);
}

bool fx_wait_readable(int fd, int64_t deadline) {
    struct pollfd watched = {.fd = fd, .events = POLLIN};
    for (;;) {
        int64_t left = deadline - fx_now();
        struct timespec timeout = fx_to_timespec(left > 0 ? left : 0);
        int ready = ppoll(&watched, 1, deadline == FX_NEVER ? NULL : &timeout, NULL);
        if (ready >= 0 || errno != EINTR)
            return ready > 0;
    }
}

bool fx_wait_signalled(pthread_cond_t *condition, pthread_mutex_t *mutex, int64_t deadline) {
    struct timespec until = fx_to_timespec(deadline);
    return pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &until) == 0;
}
