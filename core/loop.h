/* An event loop that sleeps on descriptors and one absolute deadline. */
#ifndef CORE_LOOP_H
#define CORE_LOOP_H

#include <fixture/core.h>

/* Lives in its owner, for as long as it is watched. */
typedef struct fx_watch {
    int fd;
    void (*ready)(void *context);
    void *context;
} fx_watch;

typedef enum fx_interest {
    FX_WANT_NOTHING,
    FX_WANT_READ,
    FX_WANT_WRITE,
} fx_interest;

typedef struct fx_loop fx_loop;

fx_loop *fx_loop_create(fx_error *error);
void fx_loop_destroy(fx_loop *loop);

/* Watches for reading. */
bool fx_loop_add(fx_loop *loop, fx_watch *watch, fx_error *error);
void fx_loop_want(fx_loop *loop, fx_watch *watch, fx_interest interest);
void fx_loop_remove(fx_loop *loop, const fx_watch *watch);

/* Serves one descriptor, or returns at the deadline. */
void fx_loop_turn(fx_loop *loop, int64_t deadline);

/* Call it before the first turn. Each turn then costs two more system calls before it sleeps. */
void fx_loop_track_lateness(fx_loop *loop);

/* In a callback, straight after its stamp: at most how long before that its event came. */
int64_t fx_loop_lateness(const fx_loop *loop, int64_t stamp);

/* Turns the loop on a thread of its own, with signals blocked, until fx_loop_stop_thread. */
bool fx_loop_start_thread(fx_loop *loop, fx_error *error);
void fx_loop_stop_thread(fx_loop *loop);

#endif
