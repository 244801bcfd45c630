/* The keys that x11-echo and x11-bare agree on. */
#ifndef TESTS_BENCH_X11_KEYS_H
#define TESTS_BENCH_X11_KEYS_H

#include "tests/bench/probe.h"

#include <linux/input-event-codes.h>
#include <xcb/xtest.h>

/* An X keycode is Linux's plus 8. */
enum {
    KIT_HOTKEY = KEY_F9 + 8,
    BARE_HOTKEY = KEY_F10 + 8,
    ECHOED_KEY = KEY_A + 8
};

static inline xcb_connection_t *connect_to_display(xcb_window_t *root) {
    xcb_connection_t *connection = xcb_connect(NULL, NULL);
    require(!xcb_connection_has_error(connection), "there is no display");
    *root = xcb_setup_roots_iterator(xcb_get_setup(connection)).data->root;
    xcb_get_extension_data(connection, &xcb_test_id); /* now, and not at the first key */
    return connection;
}

static inline void fake_key(xcb_connection_t *connection, uint8_t type, uint8_t key) {
    xcb_test_fake_input(connection, type, key, XCB_CURRENT_TIME, XCB_NONE, 0, 0, 0);
}

/* The next press or release. Exits when the display goes. */
static inline xcb_key_press_event_t await_key(xcb_connection_t *connection) {
    xcb_key_press_event_t key = {0};
    while (key.response_type != XCB_KEY_PRESS && key.response_type != XCB_KEY_RELEASE) {
        xcb_generic_event_t *event = xcb_wait_for_event(connection);
        if (!event)
            exit(EXIT_SUCCESS);
        key = *(xcb_key_press_event_t *)event;
        free(event);
    }
    return key;
}

/* Also waits until the server has handled all that was sent. */
static inline xcb_window_t focused_window(xcb_connection_t *connection) {
    xcb_get_input_focus_reply_t *reply =
        xcb_get_input_focus_reply(connection, xcb_get_input_focus(connection), NULL);
    require(reply, "the display has gone");
    xcb_window_t window = reply->focus;
    free(reply);
    return window;
}

#endif
