/* One client: reads a request whole, sends its reply when that is due, and goes on. */
#include "core/clock.h"
#include "core/file.h"
#include "netstub/http1.h"
#include "netstub/stub.h"
#include "netstub/transport.h"

#include <stdlib.h>

typedef struct fx_connection {
    struct fx_connection *next;
    fx_netstub *stub;
    fx_transport transport;
    fx_watch socket;
    fx_interest interest;
    fx_watch delay_timer;
    fx_http1 *http;
    fx_message message;
    fx_response response;
    uint32_t request_id; /* of the reply in `output`, if that is to be logged */
    int64_t reply_due;
    bool closes_after_reply;
    fx_buffer output;
    size_t sent;
    int64_t read_time;
    size_t parsed, filled;
    char input[64 * 1024];
} fx_connection;

static void close_connection(fx_connection *self) {
    fx_connection **place = &self->stub->connections;
    while (*place != self)
        place = &(*place)->next;
    *place = self->next;
    self->stub->connection_count--;
    /* Removed by hand: a child that the host process forked may hold copies of these. */
    fx_loop_remove(self->stub->loop, &self->socket);
    if (self->delay_timer.fd >= 0)
        fx_loop_remove(self->stub->loop, &self->delay_timer);
    fx_close(self->delay_timer.fd);
    fx_transport_finish(&self->transport);
    fx_http1_destroy(self->http);
    fx_message_finish(&self->message);
    fx_buffer_finish(&self->response.body);
    fx_buffer_finish(&self->output);
    free(self);
}

static void prepare_reply(fx_connection *self, fx_http1_progress progress) {
    fx_response *response = &self->response;
    *response = (fx_response){.status = 200, .body = response->body};
    fx_buffer_clear(&response->body);
    fx_message_seal(&self->message, fx_http1_method(self->http), self->transport.tls != NULL,
                    self->read_time);
    if (progress == FX_HTTP1_TOO_LARGE)
        fx_response_refuse(response, 413, "the body is over the limit of 256 MiB");
    else if (progress == FX_HTTP1_MALFORMED)
        fx_response_refuse(response, 400, "this is not HTTP/1.1, or its headers are over 80 KiB");
    self->request_id = fx_netstub_exchange(self->stub, &self->message, response);
    self->reply_due = response->delay > 0 ? self->read_time + response->delay : 0;
    self->closes_after_reply = !fx_http1_write_response(self->http, response, &self->output);
}

static void parse_input(fx_connection *self) {
    size_t used = 0;
    fx_http1_progress progress =
        fx_http1_feed(self->http, self->input + self->parsed, self->filled - self->parsed, &used);
    self->parsed += used;
    if (progress == FX_HTTP1_AWAITS_CONTINUE)
        fx_http1_write_continue(&self->output);
    else if (progress != FX_HTTP1_NEEDS_MORE)
        prepare_reply(self, progress);
}

static ssize_t receive(fx_connection *self) {
    ssize_t count = fx_transport_read(&self->transport, self->input, sizeof self->input);
    self->read_time = fx_clock_read();
    self->parsed = 0;
    self->filled = count > 0 ? (size_t)count : 0;
    if (count == FX_TRANSPORT_DISTRUSTED && self->stub->link)
        fx_link_announce_text(self->stub->link, FX_EVENT_TLS_REFUSED, self->read_time, 0,
                              fx_transport_tls_host(&self->transport));
    return count;
}

static ssize_t send_output(fx_connection *self) {
    /* Stamped before the write: the app may wake, and even type, before the write returns. For
     * the same reason a reply small enough for one write is logged before it. */
    const fx_link *link = self->stub->link;
    size_t left = self->output.size - self->sent;
    size_t last_part = SSL3_RT_MAX_PLAIN_LENGTH;
    if (self->request_id && left <= last_part) {
        fx_log_values(
            &link->log, FX_EVENT_REPLY, fx_clock_read(),
            FX_VALUES(self->request_id, self->response.status, self->response.carries_transcript));
        self->request_id = 0;
        if (fx_link_awaits(link, "reply"))
            fx_link_ring(link);
    }
    ssize_t count = fx_transport_write(&self->transport, self->output.data + self->sent,
                                       left > last_part ? left - last_part : left);
    self->sent += count > 0 ? (size_t)count : 0;
    if (self->sent < self->output.size)
        return count;
    fx_buffer_clear(&self->output);
    self->sent = 0;
    return self->closes_after_reply ? FX_TRANSPORT_CLOSED : count;
}

static void want(fx_connection *self, fx_interest interest) {
    if (interest != self->interest)
        fx_loop_want(self->stub->loop, &self->socket, interest);
    self->interest = interest;
}

static bool hold_reply(fx_connection *self) {
    if (self->delay_timer.fd < 0) {
        self->delay_timer.fd = fx_timer_open(NULL);
        if (!fx_loop_add(self->stub->loop, &self->delay_timer, NULL))
            return false;
    }
    fx_timer_arm(self->delay_timer.fd, self->reply_due);
    want(self, FX_WANT_NOTHING);
    return true;
}

static void serve(fx_connection *self) {
    ssize_t outcome = 1;
    while (outcome > 0 && !self->output.failed) {
        if (self->reply_due) {
            if (hold_reply(self))
                return;
            break;
        }
        if (self->output.size > 0)
            outcome = send_output(self);
        else if (self->parsed < self->filled)
            parse_input(self);
        else
            outcome = receive(self);
    }
    if (outcome == FX_TRANSPORT_AWAITS_READ)
        want(self, FX_WANT_READ);
    else if (outcome == FX_TRANSPORT_AWAITS_WRITE)
        want(self, FX_WANT_WRITE);
    else
        close_connection(self);
}

static void on_socket_ready(void *context) {
    fx_connection *self = context;
    if (self->reply_due)
        close_connection(self); /* only a hang-up is reported while a reply is held */
    else
        serve(self);
}

static void on_reply_due(void *context) {
    fx_connection *self = context;
    fx_timer_arm(self->delay_timer.fd, FX_NEVER);
    self->reply_due = 0;
    serve(self);
}

void fx_connection_open(fx_netstub *stub, int socket) {
    fx_connection *self =
        stub->connection_count < FX_CONNECTION_LIMIT ? calloc(1, sizeof *self) : NULL;
    if (!self) {
        if (stub->link)
            fx_log_text(&stub->link->log, FX_EVENT_WARNING, fx_now(), 0,
                        "The stub refused a connection: the app holds 256 open already.");
        fx_close(socket);
        return;
    }
    self->stub = stub;
    self->next = stub->connections;
    stub->connections = self;
    stub->connection_count++;
    fx_transport_init(&self->transport, socket, stub->authority);
    self->socket = (fx_watch){socket, on_socket_ready, self};
    self->interest = FX_WANT_READ;
    self->delay_timer = (fx_watch){-1, on_reply_due, self};
    self->http = fx_http1_create(&self->message);
    if (self->http && fx_loop_add(stub->loop, &self->socket, NULL))
        serve(self);
    else
        close_connection(self);
}

void fx_connections_close(fx_netstub *stub) {
    for (fx_connection *next = stub->connections; next;) {
        fx_connection *connection = next;
        next = connection->next;
        close_connection(connection);
    }
}
