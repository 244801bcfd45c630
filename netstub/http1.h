/* HTTP/1.1 on the wire. The only file that knows which parser is used. */
#ifndef NETSTUB_HTTP1_H
#define NETSTUB_HTTP1_H

#include "netstub/message.h"

typedef enum fx_http1_progress {
    FX_HTTP1_NEEDS_MORE,
    FX_HTTP1_AWAITS_CONTINUE, /* the client holds its body back until it is told to go on */
    FX_HTTP1_COMPLETE,
    FX_HTTP1_MALFORMED,
    FX_HTTP1_TOO_LARGE,
} fx_http1_progress;

typedef struct fx_http1 fx_http1;

/* Requests are gathered into `message`, one at a time. */
fx_http1 *fx_http1_create(fx_message *message);
void fx_http1_destroy(fx_http1 *http);

/* Stops early at anything but NEEDS_MORE; `used` says where. */
fx_http1_progress fx_http1_feed(fx_http1 *http, const char *bytes, size_t size, size_t *used);
const char *fx_http1_method(const fx_http1 *http);

void fx_http1_write_continue(fx_buffer *output);

/* Returns whether the connection may stay open. */
bool fx_http1_write_response(const fx_http1 *http, const fx_response *response, fx_buffer *output);

#endif
