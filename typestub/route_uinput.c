/* Typing through /dev/uinput, read as a US keyboard. */
#include "core/error.h"
#include "typestub/key_effect.h"
#include "typestub/route.h"

#include <errno.h>
#include <linux/uinput.h>
#include <xkbcommon/xkbcommon.h>

enum {
    KEYBOARD_LIMIT = 16
};

typedef struct keyboard {
    int socket;
    struct xkb_state *state; /* NULL: the place is free */
    bool is_down[KEY_CNT];
} keyboard;

typedef struct uinput_route {
    fx_route base;
    fx_device device;
    fx_typist typist;
    struct xkb_keymap *keymap;
    keyboard keyboards[KEYBOARD_LIMIT];
} uinput_route;

static keyboard *keyboard_on(uinput_route *self, int socket) {
    keyboard *found = self->keyboards;
    while (!found->state || found->socket != socket)
        found++;
    return found;
}

static bool on_opened(void *context, int socket) {
    uinput_route *self = context;
    for (keyboard *place = self->keyboards; place < self->keyboards + KEYBOARD_LIMIT; place++) {
        if (!place->state) {
            *place = (keyboard){.socket = socket, .state = xkb_state_new(self->keymap)};
            return place->state != NULL;
        }
    }
    return false;
}

static void on_closed(void *context, int socket) {
    keyboard *gone = keyboard_on(context, socket);
    xkb_state_unref(gone->state);
    gone->state = NULL;
}

static int on_control(void *context, int socket, uint32_t command, void *data) {
    (void)context, (void)socket;
    if (command == UI_GET_VERSION)
        memcpy(data, &(unsigned){UINPUT_VERSION}, sizeof(unsigned));
    /* The device has no name in /sys, and no force feedback. Setting it up always succeeds. */
    bool asks_something = _IOC_DIR(command) & _IOC_READ;
    return _IOC_TYPE(command) != UINPUT_IOCTL_BASE || (asks_something && command != UI_GET_VERSION)
               ? -EINVAL
               : 0;
}

static void take_key(uinput_route *self, keyboard *keys, uint16_t code, bool down, int64_t time) {
    if (code >= KEY_CNT || keys->is_down[code] == down)
        return; /* the kernel drops these too */
    keys->is_down[code] = down;
    xkb_keycode_t key = code + FX_X11_KEYCODE_OFFSET;
    if (down) {
        fx_key_effect effect = fx_key_effect_in(keys->state, code);
        fx_typist_apply(&self->typist, &effect, time);
        fx_link_ring(self->base.host->link);
    }
    xkb_state_update_key(keys->state, key, down ? XKB_KEY_DOWN : XKB_KEY_UP);
}

static void on_received(void *context, int socket, const void *bytes, size_t size, int64_t time) {
    struct input_event event;
    if (size % sizeof event != 0)
        return; /* the old way to set a device up */
    for (size_t at = 0; at < size; at += sizeof event) {
        memcpy(&event, (const char *)bytes + at, sizeof event);
        if (event.type == EV_KEY)
            take_key(context, keyboard_on(context, socket), event.code, event.value != 0, time);
    }
}

static struct xkb_keymap *us_keymap(void) {
    struct xkb_context *context = xkb_context_new(XKB_CONTEXT_NO_ENVIRONMENT_NAMES);
    if (!context)
        return NULL;
    xkb_context_set_log_level(context, XKB_LOG_LEVEL_CRITICAL);
    struct xkb_keymap *keymap = xkb_keymap_new_from_names(
        context, &(struct xkb_rule_names){.rules = "evdev", .model = "pc105", .layout = "us"},
        XKB_KEYMAP_COMPILE_NO_FLAGS);
    xkb_context_unref(context);
    return keymap;
}

static bool available(const fx_route_host *host) {
    return host->devices != NULL;
}

static bool init(fx_route *route, fx_error *error) {
    uinput_route *self = (uinput_route *)route;
    self->typist = (fx_typist){.host = route->host, .route = route->table->name};
    self->device = (fx_device){"/dev/uinput", self, on_opened, on_control, on_received, on_closed};
    self->keymap = us_keymap();
    if (!self->keymap)
        return fx_fail(error, FX_MACHINE,
                       "there is no US key map; try `sudo apt install xkb-data`");
    return route->host->devices->add(route->host->devices, &self->device, error) >= 0;
}

static void finish(fx_route *route) {
    uinput_route *self = (uinput_route *)route;
    for (size_t i = 0; i < KEYBOARD_LIMIT; i++)
        xkb_state_unref(self->keyboards[i].state);
    xkb_keymap_unref(self->keymap);
}

const fx_route_table fx_typing_route_uinput = {
    .name = "uinput",
    .size = sizeof(uinput_route),
    .available = available,
    .init = init,
    .finish = finish,
};
