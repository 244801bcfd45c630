/* What the stub answers, and what it remembers. */
#include "core/clock.h"
#include "core/error.h"
#include "netstub/stub.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

bool fx_netstub_set_transcript(fx_netstub *stub, const char *text, fx_error *error) {
    json_t *valid = json_string(text);
    if (!valid)
        return fx_fail(error, FX_BAD_INPUT, "the transcript is NULL or is not UTF-8");
    json_decref(valid);
    pthread_mutex_lock(&stub->lock);
    fx_buffer_clear(&stub->transcript);
    fx_buffer_append(&stub->transcript, text, strlen(text) + 1); /* so that "" counts as set */
    bool stored = !stub->transcript.failed || fx_fail(error, FX_MACHINE, "out of memory");
    pthread_mutex_unlock(&stub->lock);
    return stored;
}

bool fx_netstub_add_reply(fx_netstub *stub, const fx_reply *reply, fx_error *error) {
    pthread_mutex_lock(&stub->lock);
    bool added = fx_script_add(&stub->script, reply, error);
    pthread_mutex_unlock(&stub->lock);
    return added;
}

static size_t kept_count(const fx_netstub *stub) {
    return stub->requests.size / sizeof(void *);
}

size_t fx_netstub_request_count(fx_netstub *stub) {
    pthread_mutex_lock(&stub->lock);
    size_t count = kept_count(stub);
    pthread_mutex_unlock(&stub->lock);
    return count;
}

const fx_request *fx_netstub_request(fx_netstub *stub, size_t index, int64_t timeout_ns,
                                     fx_error *error) {
    int64_t deadline = fx_deadline_after(timeout_ns);
    void *message = NULL;
    pthread_mutex_lock(&stub->lock);
    while (index >= kept_count(stub) &&
           fx_wait_signalled(&stub->request_arrived, &stub->lock, deadline)) {
    }
    if (index < kept_count(stub))
        memcpy(&message, stub->requests.data + index * sizeof message, sizeof message);
    else
        fx_error_set(error, FX_TIMEOUT, "request %zu did not come; the stub has read %zu", index,
                     kept_count(stub));
    pthread_mutex_unlock(&stub->lock);
    return message;
}

static void keep(fx_netstub *stub, fx_message *message) {
    void *kept = fx_buffer_reserve(&stub->requests, sizeof kept) ? malloc(sizeof *message) : NULL;
    if (!kept)
        return;
    memcpy(kept, message, sizeof *message);
    *message = (fx_message){0};
    fx_buffer_append(&stub->requests, &kept, sizeof kept);
    pthread_cond_broadcast(&stub->request_arrived);
}

static const char *transcript_of(const fx_netstub *stub) {
    if (stub->transcript.size > 0)
        return stub->transcript.data;
    const char *of_trial = stub->link ? stub->link->control->transcript : NULL;
    return of_trial && memchr(of_trial, '\0', FX_TRANSCRIPT_LIMIT) ? of_trial : "Hello world.";
}

static uint32_t log_request(const fx_link *link, const fx_request *request, const char *complaint) {
    /* Without the query, where some services put the key. */
    char line[512];
    const char *scheme = request->tls ? "https" : "http";
    int path_length = (int)strcspn(request->path, "?");
    snprintf(line, sizeof line, "%s %s://%.100s%.*s", request->method, scheme, request->host,
             path_length < 200 ? path_length : 200, request->path);
    uint32_t id = fx_link_new_id(link);
    fx_link_note_route(link, FX_COMPONENT_NETWORK, scheme);
    fx_log_text(&link->log, FX_EVENT_REQUEST, request->received_ns, id, line);
    if (fx_link_awaits(link, "request"))
        fx_link_ring(link);
    if (complaint) {
        snprintf(line + strlen(line), sizeof line - strlen(line), " (%s)", complaint);
        fx_log_text(&link->log, FX_EVENT_UNANSWERED, request->received_ns, 0, line);
    }
    return id;
}

uint32_t fx_netstub_exchange(fx_netstub *stub, fx_message *message, fx_response *response) {
    fx_request *request = &message->request;
    pthread_mutex_lock(&stub->lock);
    if (!response->complaint)
        fx_script_answer(&stub->script, request, transcript_of(stub), response);
    if (stub->link && response->carries_transcript)
        response->delay += atomic_load(&stub->link->control->reply_delay);
    uint32_t id = stub->link ? log_request(stub->link, request, response->complaint) : 0;
    request->status = response->status;
    if (stub->keeps_requests)
        keep(stub, message);
    pthread_mutex_unlock(&stub->lock);
    return id;
}
