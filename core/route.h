/* What the launcher hands to a route: one way in which an app reaches the outside. */
#ifndef CORE_ROUTE_H
#define CORE_ROUTE_H

#include "core/link.h"
#include "core/loop.h"

#define FX_LINKED_ROUTE "linked"
#define FX_X11_ROUTE "x11"

/* An X keycode is a Linux key code plus this. */
#define FX_X11_KEYCODE_OFFSET 8

/* One request or delivered event, as the X server saw it. */
typedef struct fx_x11_datum {
    bool is_event;
    uint32_t client; /* who sent the request, or got the event */
    int64_t time;    /* by the server's clock: good to a millisecond */
    const uint8_t *bytes;
    size_t size;
} fx_x11_datum;

typedef struct fx_x11_observer {
    void (*observe)(void *context, const fx_x11_datum *datum);
    void *context;
    struct fx_x11_observer *next;
} fx_x11_observer;

/* The private display, and the record of its keyboard traffic in the server's own order. */
typedef struct fx_x11_access {
    char display[16];
    uint8_t xtest_opcode;
    uint8_t xinput_opcode;
    uint8_t record_opcode;
    uint32_t keyboard_client; /* the kit's own keys come from this client */
    fx_x11_observer *observers;
    /* The server holds recorded data back until it has other output. This makes some. */
    void (*nudge)(struct fx_x11_access *access);
} fx_x11_access;

typedef struct fx_route_host {
    fx_link *link;
    fx_loop *loop;
    fx_x11_access *x11; /* NULL when there is no display */

    /* Starts the command that is bound to a tap; NULL unless the app has one. */
    bool (*run_command)(void *context, fx_role role, fx_error *error);
    void *command_context;
} fx_route_host;

/* Turns the X server's wrapping milliseconds into the kit's time, given a time near them. */
static inline int64_t fx_x11_time(uint32_t server_ms, int64_t near) {
    int64_t near_ms = near / FX_MILLISECOND;
    return (near_ms + (int32_t)(server_ms - (uint32_t)near_ms)) * FX_MILLISECOND;
}

#endif
