/* Takes in a request's body, at little cost in time and memory. */
#ifndef NETSTUB_BODY_H
#define NETSTUB_BODY_H

#include "netstub/stub.h"

/* After the headers. `size` is 0 if they don't tell it. */
void fx_body_begin(fx_netstub *stub, fx_message *message, size_t size);

/* Bytes that were read into the body's own spare room are not copied. False if they don't fit. */
bool fx_body_append(fx_message *message, const void *bytes, size_t size);

/* Whether the next bytes are likely to be passed over, and so are best read somewhere warm. */
bool fx_body_is_in_samples(const fx_message *message);

/* Before sealing. Refuses through `response` what can't be read. */
void fx_body_end(fx_message *message, fx_response *response);

/* Frees the body, or keeps its memory for the next. */
void fx_body_release(fx_netstub *stub, fx_message *message);

#endif
