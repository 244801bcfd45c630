/* The ways in which the launcher catches typing. Each logs TYPED and ERASED events. A linked app
 * logs its own, so that route has no table here. */
#ifndef TYPESTUB_ROUTE_H
#define TYPESTUB_ROUTE_H

#include "core/route.h"

typedef struct fx_typing_route {
    const struct fx_typing_route_table *table;
    const fx_route_host *host;
} fx_typing_route;

typedef struct fx_typing_route_table {
    const char *name;
    size_t size; /* of the route's struct, which begins with an fx_typing_route */
    bool (*available)(const fx_route_host *host);
    bool (*init)(fx_typing_route *route, fx_error *error);
    void (*finish)(fx_typing_route *route);
} fx_typing_route_table;

/* Ends with NULL. */
extern const fx_typing_route_table *const fx_typing_routes[];

extern const fx_typing_route_table fx_typing_route_x11, fx_typing_route_wayland,
    fx_typing_route_uinput, fx_typing_route_clipboard;

fx_typing_route *fx_typing_route_create(const fx_typing_route_table *table,
                                        const fx_route_host *host, fx_error *error);
void fx_typing_route_destroy(fx_typing_route *route);

#endif
