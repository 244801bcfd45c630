#include "netstub/body.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    MEBIBYTE = 1 << 20,
    LARGEST_SPARE = 4 * MEBIBYTE,
    /* Of each part. An audio file's length can be told from its two ends. */
    KEPT_HEAD = 4 * MEBIBYTE,
    KEPT_TAIL = MEBIBYTE
};

static fx_span span_of(const fx_buffer *body) {
    return (fx_span){fx_buffer_text(body), body->size};
}

static void begin_form(fx_message *message) {
    fx_form_begin(&message->form, fx_request_header(&message->request, "Content-Type"));
}

void fx_body_begin(fx_netstub *stub, fx_message *message, size_t size) {
    if (!message->body.data) {
        message->body = stub->spare_body;
        stub->spare_body = (fx_buffer){0};
    }
    fx_buffer_reserve(&message->body, size);
    bool is_packed = fx_message_is_packed(message);
    if (!is_packed)
        begin_form(message);
    message->forgotten = 0;
    message->is_thinned = !stub->keeps_requests && !is_packed &&
                          (message->form.delimiter_size > 0 || fx_message_is_audio(message));
}

/* No service listens to the audio, so an hour's upload need not cost its size. */
static void forget_middle(fx_message *message) {
    size_t from = fx_form_last_start(&message->form) + KEPT_HEAD;
    if (from < message->forgotten)
        from = message->forgotten;
    if (message->body.size < from + MEBIBYTE + KEPT_TAIL)
        return;
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    uintptr_t base = (uintptr_t)message->body.data;
    uintptr_t first = (base + from) / page * page;
    uintptr_t end = (base + message->body.size - KEPT_TAIL) / page * page;
    madvise((void *)first, end - first, MADV_DONTNEED);
    message->forgotten = end - base;
}

bool fx_body_append(fx_message *message, const void *bytes, size_t size) {
    fx_buffer *body = &message->body;
    if (size > FX_BODY_LIMIT - body->size)
        return false;
    if (body->data && bytes == body->data + body->size)
        fx_buffer_truncate(body, body->size + size);
    else
        fx_buffer_append(body, bytes, size);
    fx_form_search(&message->form, span_of(body));
    if (message->is_thinned)
        forget_middle(message);
    return !body->failed;
}

void fx_body_end(fx_message *message, fx_response *response) {
    if (message->body.size > 0 && fx_message_is_packed(message)) {
        fx_message_decode(message, response);
        begin_form(message);
        fx_form_search(&message->form, span_of(&message->body));
    }
    if (message->form.has_too_many_fields)
        fx_response_refuse(response, 413, "the form is over the limit of 1,024 fields");
}

void fx_body_release(fx_netstub *stub, fx_message *message) {
    fx_buffer *body = &message->body;
    if (body->capacity <= LARGEST_SPARE && body->capacity > stub->spare_body.capacity) {
        fx_buffer smaller = stub->spare_body;
        stub->spare_body = *body;
        fx_buffer_clear(&stub->spare_body);
        *body = smaller;
    }
    fx_buffer_finish(body);
}
