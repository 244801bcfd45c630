/* A request and its response, whatever protocol carried them. */
#ifndef NETSTUB_MESSAGE_H
#define NETSTUB_MESSAGE_H

#include "core/buffer.h"

#include <fixture/netstub.h>

/* Ten times what OpenAI takes. */
#define FX_BODY_LIMIT ((size_t)256 << 20)

/* Start from zeroes. */
typedef struct fx_message {
    fx_request request; /* first, so that a request leads back here; filled by fx_message_seal */
    fx_buffer target;
    fx_buffer headers; /* name, NUL, value, NUL, and so on */
    fx_buffer body;
} fx_message;

typedef struct fx_response {
    int status;
    const char *content_type;
    fx_buffer body;
    int64_t delay;
    bool carries_transcript;
    const char *complaint; /* why the stub could not serve the request, or NULL */
} fx_response;

typedef struct fx_span {
    const char *bytes; /* NULL when absent */
    size_t size;
} fx_span;

/* `method` must be a string that outlives the message. */
void fx_message_seal(fx_message *message, const char *method, bool tls, int64_t time);
void fx_message_clear(fx_message *message);
void fx_message_finish(fx_message *message);

/* Matches the path, less its query, against a pattern in which `*` is any text. */
bool fx_request_matches(const fx_request *request, const char *method, const char *pattern);

/* A field of a multipart/form-data body. */
fx_span fx_request_form_field(const fx_request *request, const char *name);
bool fx_span_is(fx_span span, const char *text);

/* An error in the shape that OpenAI's clients can show. */
void fx_response_error(fx_response *response, int status, const char *text);

/* The same, for a request that the stub doesn't know how to serve. `why` must be static. */
void fx_response_refuse(fx_response *response, int status, const char *why);

/* Takes over the reference to `json`, a json_t that may be NULL. */
struct json_t;
void fx_response_json(fx_response *response, struct json_t *json);

#endif
