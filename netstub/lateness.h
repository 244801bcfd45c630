/* Notices when the stub's thread was stopped or starved while a client waited for it. That time
 * would pass for the app's, so it is logged, and the run does not count. */
#ifndef NETSTUB_LATENESS_H
#define NETSTUB_LATENESS_H

#include "netstub/stub.h"

/* The thread has had work for a client since `since`. The time that it spent working is not
 * lateness, so call this after each read. Returns the time now. */
int64_t fx_netstub_check_lateness(fx_netstub *stub, int64_t since, const char *what);

#endif
