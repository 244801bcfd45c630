/* Typing into a focused Wayland window, which also holds the session's clipboard offer. */
#include "core/buffer.h"
#include "core/clock.h"
#include "core/error.h"
#include "core/file.h"
#include "core/lateness.h"
#include "typestub/key_effect.h"
#include "typestub/route.h"
#include "typestub/wayland_window.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct wayland_route {
    fx_route base;
    fx_wayland_window window;
    fx_watch events;
    fx_typist typist;
    int64_t read_time, lateness;
    bool has_focus;

    struct xkb_context *xkb;
    struct xkb_state *state;
    char *pending_keymap; /* compiled only after a key's stamp, since that takes a millisecond */
    uint32_t modifiers[4];

    pthread_mutex_t offer_lock; /* a paste may come from another route's thread */
    struct wl_data_offer *offer;
} wayland_route;

static void on_keymap(void *context, struct wl_keyboard *keyboard, uint32_t format, int32_t fd,
                      uint32_t size) {
    (void)keyboard, (void)format;
    wayland_route *self = context;
    free(self->pending_keymap);
    self->pending_keymap = calloc(1, (size_t)size + 1);
    if (self->pending_keymap)
        fx_read_at(fd, self->pending_keymap, size, 0);
    fx_close(fd);
}

static void compile_keymap(wayland_route *self) {
    struct xkb_keymap *keymap = xkb_keymap_new_from_string(
        self->xkb, self->pending_keymap, XKB_KEYMAP_FORMAT_TEXT_V1, XKB_KEYMAP_COMPILE_NO_FLAGS);
    xkb_state_unref(self->state);
    self->state = keymap ? xkb_state_new(keymap) : NULL;
    xkb_keymap_unref(keymap);
    free(self->pending_keymap);
    self->pending_keymap = NULL;
}

static void on_key(void *context, struct wl_keyboard *keyboard, uint32_t serial, uint32_t time,
                   uint32_t key, uint32_t state) {
    (void)keyboard, (void)serial, (void)time;
    wayland_route *self = context;
    if (self->pending_keymap)
        compile_keymap(self);
    if (state != WL_KEYBOARD_KEY_STATE_PRESSED || !self->state)
        return;
    const uint32_t *held = self->modifiers;
    xkb_state_update_mask(self->state, held[0], held[1], held[2], 0, 0, held[3]);
    fx_key_effect effect = fx_key_effect_in(self->state, key);
    fx_link_note_lateness(self->base.host->link, self->read_time, self->lateness, "a typed key");
    fx_typist_apply(&self->typist, &effect, self->read_time);
}

static void on_modifiers(void *context, struct wl_keyboard *keyboard, uint32_t serial,
                         uint32_t down, uint32_t latched, uint32_t locked, uint32_t group) {
    (void)keyboard, (void)serial;
    memcpy(((wayland_route *)context)->modifiers, (uint32_t[]){down, latched, locked, group},
           4 * sizeof down);
}

static void on_enter(void *context, struct wl_keyboard *keyboard, uint32_t serial,
                     struct wl_surface *surface, struct wl_array *keys) {
    (void)keyboard, (void)serial, (void)surface, (void)keys;
    ((wayland_route *)context)->has_focus = true;
}

static void on_leave(void *context, struct wl_keyboard *keyboard, uint32_t serial,
                     struct wl_surface *surface) {
    (void)keyboard, (void)serial, (void)surface;
    ((wayland_route *)context)->has_focus = false;
}

static void on_offer(void *context, struct wl_data_device *device, struct wl_data_offer *offer) {
    (void)context, (void)device, (void)offer; /* it is kept when it becomes the selection */
}

static void on_selection(void *context, struct wl_data_device *device,
                         struct wl_data_offer *offer) {
    (void)device;
    wayland_route *self = context;
    pthread_mutex_lock(&self->offer_lock);
    if (self->offer)
        wl_data_offer_destroy(self->offer);
    self->offer = offer;
    pthread_mutex_unlock(&self->offer_lock);
    const fx_clipboard *clipboard = self->base.host->clipboard;
    if (offer && clipboard->changed)
        clipboard->changed(clipboard->observer, self->read_time, self->lateness);
}

static char *paste(void *context, int64_t *arrival) {
    wayland_route *self = context;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    pthread_mutex_lock(&self->offer_lock);
    if (self->offer)
        wl_data_offer_receive(self->offer, "text/plain;charset=utf-8", ends[1]);
    pthread_mutex_unlock(&self->offer_lock);
    wl_display_flush(self->window.display);
    close(ends[1]);
    fx_buffer text = {0};
    char bytes[4096];
    int64_t deadline = fx_deadline_after(FX_CLIPBOARD_PATIENCE);
    for (ssize_t count; text.size < FX_TEXT_LIMIT && fx_wait_readable(ends[0], deadline) &&
                        (count = read(ends[0], bytes, sizeof bytes)) > 0;) {
        *arrival = fx_now();
        fx_buffer_append(&text, bytes, (size_t)count);
    }
    close(ends[0]);
    return text.data;
}

static void on_events(void *context) {
    wayland_route *self = context;
    struct wl_display *display = self->window.display;
    bool alive = wl_display_prepare_read(display) != 0 || wl_display_read_events(display) == 0;
    self->read_time = fx_clock_read();
    self->lateness = fx_loop_lateness(self->base.host->loop, self->read_time);
    if (!alive || wl_display_dispatch_pending(display) < 0)
        fx_loop_remove(self->base.host->loop, &self->events);
    wl_display_flush(display);
}

static bool available(const fx_route_host *host) {
    return host->wayland_socket != NULL;
}

static bool init(fx_route *route, fx_error *error) {
    static const struct wl_keyboard_listener keys = {on_keymap, on_enter,     on_leave,
                                                     on_key,    on_modifiers, NULL};
    static const struct wl_data_device_listener offers = {.data_offer = on_offer,
                                                          .selection = on_selection};
    wayland_route *self = (wayland_route *)route;
    fx_wayland_window *window = &self->window;
    fx_loop_track_lateness(route->host->loop);
    pthread_mutex_init(&self->offer_lock, NULL);
    self->typist = (fx_typist){.host = route->host, .route = route->table->name};
    self->xkb = xkb_context_new(XKB_CONTEXT_NO_ENVIRONMENT_NAMES);
    if (!self->xkb)
        return fx_fail(error, FX_MACHINE, "there are no key maps; try `sudo apt install xkb-data`");
    xkb_context_set_log_level(self->xkb, XKB_LOG_LEVEL_CRITICAL);
    if (!fx_wayland_connect(window, route->host->wayland_socket, error))
        return false;
    wl_keyboard_add_listener(fx_wayland_keep(window, wl_seat_get_keyboard(window->seat)), &keys,
                             self);
    wl_data_device_add_listener(
        fx_wayland_keep(window, wl_data_device_manager_get_data_device(window->clipboard_manager,
                                                                       window->seat)),
        &offers, self);
    route->host->clipboard->paste = paste;
    route->host->clipboard->owner = self;
    self->events = (fx_watch){wl_display_get_fd(window->display), on_events, self};
    if (!fx_wayland_show(window, error))
        return false;
    for (int64_t deadline = fx_deadline_after(30 * FX_SECOND); !self->has_focus; on_events(self))
        if (wl_display_get_error(window->display) || !fx_wait_readable(self->events.fd, deadline))
            return fx_fail(error, FX_MACHINE,
                           "the private compositor never focused the kit's window");
    return fx_loop_add(route->host->loop, &self->events, error);
}

static void finish(fx_route *route) {
    wayland_route *self = (wayland_route *)route;
    if (self->offer)
        wl_proxy_destroy((struct wl_proxy *)self->offer);
    fx_wayland_finish(&self->window);
    free(self->pending_keymap);
    xkb_state_unref(self->state);
    xkb_context_unref(self->xkb);
    pthread_mutex_destroy(&self->offer_lock);
}

const fx_route_table fx_typing_route_wayland = {
    .name = "wayland",
    .size = sizeof(wayland_route),
    .available = available,
    .init = init,
    .finish = finish,
};
