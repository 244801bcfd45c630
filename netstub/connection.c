/* One client: moves bytes between its socket and its protocol, and stamps them on the way. */
#include "core/clock.h"
#include "core/file.h"
#include "netstub/protocol.h"
#include "netstub/transport.h"

#include <stdlib.h>

typedef struct fx_connection {
    struct fx_connection *next;
    fx_wire wire;
    fx_transport transport;
    fx_watch socket;
    fx_interest interest;
    fx_watch timer;
    int64_t armed_for;
    size_t sent;
    size_t parsed, filled;
    char input[64 * 1024];
} fx_connection;

static void close_connection(fx_connection *self) {
    fx_netstub *stub = self->wire.stub;
    fx_connection **place = &stub->connections;
    while (*place != self)
        place = &(*place)->next;
    *place = self->next;
    stub->connection_count--;
    /* Removed by hand: a child that the host process forked may hold copies of these. */
    fx_loop_remove(stub->loop, &self->socket);
    if (self->timer.fd >= 0)
        fx_loop_remove(stub->loop, &self->timer);
    fx_close(self->timer.fd);
    fx_transport_finish(&self->transport);
    if (self->wire.protocol)
        self->wire.protocol->table->destroy(self->wire.protocol);
    fx_buffer_finish(&self->wire.output);
    free(self);
}

static ssize_t receive(fx_connection *self) {
    fx_wire *wire = &self->wire;
    ssize_t count = fx_transport_read(&self->transport, self->input, sizeof self->input);
    wire->read_time = fx_clock_read();
    self->parsed = 0;
    self->filled = count > 0 ? (size_t)count : 0;
    if (count == FX_TRANSPORT_DISTRUSTED && wire->stub->link)
        fx_link_announce_text(wire->stub->link, FX_EVENT_TLS_REFUSED, wire->read_time, 0,
                              fx_transport_tls_host(&self->transport));
    if (count > 0 && !wire->protocol) {
        wire->tls = self->transport.tls != NULL;
        wire->protocol =
            fx_transport_is_http2(&self->transport) ? fx_http2_open(wire) : fx_http1_open(wire);
        wire->closing = !wire->protocol;
    }
    return count;
}

static void log_reply(const fx_link *link, const fx_stamp *stamp) {
    fx_log_values(&link->log, FX_EVENT_REPLY, fx_clock_read(),
                  FX_VALUES(stamp->request, stamp->status, stamp->carries_transcript));
    if (fx_link_awaits(link, "reply"))
        fx_link_ring(link);
}

static ssize_t send_output(fx_connection *self) {
    /* Stamped before the write: the app may wake, and even type, before the write returns. For
     * the same reason a reply small enough for one write is logged before it. */
    fx_wire *wire = &self->wire;
    size_t left = wire->output.size - self->sent;
    size_t last_part = SSL3_RT_MAX_PLAIN_LENGTH;
    if (wire->stamp.status && left <= last_part) {
        if (wire->stub->link)
            log_reply(wire->stub->link, &wire->stamp);
        wire->stamp = (fx_stamp){0};
    }
    ssize_t count = fx_transport_write(&self->transport, wire->output.data + self->sent,
                                       left > last_part ? left - last_part : left);
    self->sent += count > 0 ? (size_t)count : 0;
    if (self->sent == wire->output.size) {
        fx_buffer_clear(&wire->output);
        self->sent = 0;
    }
    return count;
}

static void want(fx_connection *self, fx_interest interest) {
    if (interest != self->interest)
        fx_loop_want(self->wire.stub->loop, &self->socket, interest);
    self->interest = interest;
}

static bool wake_at(fx_connection *self, int64_t time) {
    if (time == self->armed_for)
        return true;
    if (self->timer.fd < 0) {
        self->timer.fd = fx_timer_open(NULL);
        if (!fx_loop_add(self->wire.stub->loop, &self->timer, NULL))
            return false;
    }
    fx_timer_arm(self->timer.fd, time);
    self->armed_for = time;
    return true;
}

static void enter_tunnel(fx_connection *self) {
    self->wire.protocol->table->destroy(self->wire.protocol);
    self->wire.protocol = NULL;
    self->wire.tunnels = self->transport.sniffed = false;
    self->parsed = self->filled;
}

static void serve(fx_connection *self) {
    fx_wire *wire = &self->wire;
    ssize_t outcome = 1;
    int64_t next_due = FX_NEVER;
    while (outcome > 0) {
        if (wire->protocol && wire->output.size == 0 && !wire->closing)
            next_due = wire->protocol->table->produce(wire->protocol);
        if (wire->output.failed || (wire->closing && wire->output.size == 0))
            outcome = FX_TRANSPORT_CLOSED;
        else if (wire->output.size > 0)
            outcome = send_output(self);
        else if (wire->tunnels && wire->protocol)
            enter_tunnel(self);
        else if (wire->holds_input)
            outcome = FX_TRANSPORT_AWAITS_READ;
        else if (wire->protocol && self->parsed < self->filled)
            self->parsed += wire->protocol->table->consume(
                wire->protocol, self->input + self->parsed, self->filled - self->parsed);
        else
            outcome = receive(self);
    }
    /* Nothing can be sent behind stuck output, so a timer would only spin. */
    if (outcome == FX_TRANSPORT_AWAITS_WRITE && wake_at(self, FX_NEVER))
        want(self, FX_WANT_WRITE);
    else if (outcome == FX_TRANSPORT_AWAITS_READ &&
             wake_at(self, wire->output.size ? FX_NEVER : next_due))
        want(self, wire->holds_input ? FX_WANT_NOTHING : FX_WANT_READ);
    else
        close_connection(self);
}

static void on_socket_ready(void *context) {
    fx_connection *self = context;
    if (self->interest == FX_WANT_NOTHING)
        close_connection(self); /* only a hang-up is reported then */
    else
        serve(self);
}

static void on_due(void *context) {
    serve(context);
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
    self->wire.stub = stub;
    self->next = stub->connections;
    stub->connections = self;
    stub->connection_count++;
    fx_transport_init(&self->transport, socket, stub->authority);
    self->socket = (fx_watch){socket, on_socket_ready, self};
    self->interest = FX_WANT_READ;
    self->timer = (fx_watch){-1, on_due, self};
    self->armed_for = FX_NEVER;
    if (fx_loop_add(stub->loop, &self->socket, NULL))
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
