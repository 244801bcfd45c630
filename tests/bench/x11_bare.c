/* The floor of key-up → typed on X11: releases a key through XTEST, and times x11-echo's answer in
 * a window of its own. It does so once for each line "echoed" on stdin.
 * Usage: x11-bare HOLD_MS */
#include "tests/bench/x11_keys.h"

#include <string.h>

static xcb_window_t show_window(xcb_connection_t *connection, xcb_window_t root) {
    xcb_window_t window = xcb_generate_id(connection);
    const uint32_t events = XCB_EVENT_MASK_KEY_PRESS;
    xcb_create_window(connection, XCB_COPY_FROM_PARENT, window, root, 700, 0, 64, 64, 0,
                      XCB_WINDOW_CLASS_INPUT_OUTPUT, XCB_COPY_FROM_PARENT, XCB_CW_EVENT_MASK,
                      &events);
    xcb_map_window(connection, window);
    return window;
}

static int64_t round_trip(xcb_connection_t *connection, xcb_window_t window, int64_t hold) {
    xcb_window_t before = focused_window(connection);
    xcb_set_input_focus(connection, XCB_INPUT_FOCUS_PARENT, window, XCB_CURRENT_TIME);
    fake_key(connection, XCB_KEY_PRESS, BARE_HOTKEY);
    xcb_flush(connection);
    sleep_for(hold);
    int64_t start = now_ns();
    fake_key(connection, XCB_KEY_RELEASE, BARE_HOTKEY);
    xcb_flush(connection);
    uint8_t key = await_key(connection).detail;
    int64_t taken = now_ns() - start;
    require(key == ECHOED_KEY, "a key came that x11-echo did not type");
    xcb_set_input_focus(connection, XCB_INPUT_FOCUS_PARENT, before, XCB_CURRENT_TIME);
    xcb_flush(connection);
    return taken;
}

int main(int argc, char **argv) {
    require(argc == 2, "usage: x11-bare HOLD_MS");
    int64_t hold = whole_number(argv[1]) * MILLISECOND;
    xcb_window_t root = 0;
    xcb_connection_t *connection = connect_to_display(&root);
    xcb_window_t window = show_window(connection, root);
    setvbuf(stdout, NULL, _IOLBF, 0);
    size_t trips = 0;
    for (char line[64]; fgets(line, sizeof line, stdin);) {
        if (strcmp(line, "echoed\n") != 0)
            continue;
        int64_t taken = round_trip(connection, window, hold);
        if (trips++ > 0) /* the first pays for page faults, as a run's opening dictation does */
            printf("bare %f\n", (double)taken / MILLISECOND);
    }
    xcb_disconnect(connection);
    return 0;
}
