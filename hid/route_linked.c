/* The launcher's end of fx_hotkey_attach. */
#include "core/error.h"
#include "core/file.h"
#include "hid/route.h"

typedef struct linked_route {
    fx_route base;
    int fifo;
} linked_route;

static bool available(const fx_route_host *host) {
    (void)host;
    return true;
}

static bool init(fx_route *route, fx_error *error) {
    linked_route *self = (linked_route *)route;
    self->fifo = fx_link_open_fifo(route->host->link, FX_HOTKEY_FIFO, error);
    return self->fifo >= 0;
}

static bool send_stroke(fx_route *route, const fx_stroke *stroke, fx_error *error) {
    static const uint8_t tap[] = {FX_KEY_DOWN, FX_KEY_UP};
    return fx_write_all(((linked_route *)route)->fifo, stroke->down ? tap : tap + 1,
                        (size_t)stroke->down + stroke->up) ||
           fx_fail_errno(error, "could not pass the hotkey to the app");
}

static void finish(fx_route *route) {
    fx_close(((linked_route *)route)->fifo);
}

const fx_route_table fx_key_route_linked = {
    .name = FX_LINKED_ROUTE,
    .size = sizeof(linked_route),
    .available = available,
    .init = init,
    .send = send_stroke,
    .finish = finish,
};
