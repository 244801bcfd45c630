/* The ways in which the launcher can deliver a trigger. */
#ifndef HID_ROUTE_H
#define HID_ROUTE_H

#include "core/route.h"

#include <fixture/hid.h>

/* The linked route: each byte in this FIFO of the link is an fx_key_event. */
#define FX_HOTKEY_FIFO "hotkey"

typedef struct fx_stroke {
    fx_chord chord;
    bool down; /* with `up`, a tap */
    bool up;
    bool ends_dictation;
} fx_stroke;

typedef struct fx_key_route {
    const struct fx_key_route_table *table;
    const fx_route_host *host;
} fx_key_route;

/* A route is taken once a LISTENING event bears its name. */
typedef struct fx_key_route_table {
    const char *name;
    size_t size;      /* of the route's struct, which begins with an fx_key_route */
    bool sends_chord; /* false: it has the one trigger, whatever the chord */
    bool (*available)(const fx_route_host *host);
    bool (*init)(fx_key_route *route, fx_error *error);
    bool (*send)(fx_key_route *route, const fx_stroke *stroke, fx_error *error);
    void (*finish)(fx_key_route *route);
} fx_key_route_table;

/* Best first; ends with NULL. */
extern const fx_key_route_table *const fx_key_routes[];

extern const fx_key_route_table fx_key_route_command, fx_key_route_linked, fx_key_route_x11,
    fx_key_route_evdev;

fx_key_route *fx_key_route_create(const fx_key_route_table *table, const fx_route_host *host,
                                  fx_error *error);
void fx_key_route_destroy(fx_key_route *route);

#endif
