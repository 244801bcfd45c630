/* Prints the milliseconds of bare eventfd wake-ups between two processes. Each comes after a pause
 * as long as a dictation, since a process that has slept that long wakes more slowly. */
#include "tests/bench/probe.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WAKES = 8
};

int main(void) {
    int event = eventfd(0, 0);
    pid_t child = fork();
    for (int i = 0; i <= WAKES; i++) {
        eventfd_t sent = 0;
        if (child) {
            sleep_for(700 * MILLISECOND);
            eventfd_write(event, (eventfd_t)now_ns());
            continue;
        }
        poll(&(struct pollfd){.fd = event, .events = POLLIN}, 1, -1);
        eventfd_read(event, &sent);
        double taken = (double)(now_ns() - (int64_t)sent) / 1e6;
        if (i > 0) /* the first pays for page faults, as a run's opening dictation does */
            printf("%f\n", taken);
    }
    if (child)
        waitpid(child, NULL, 0);
    return 0;
}
