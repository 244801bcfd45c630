#include "typestub/route.h"

#include "core/error.h"

#include <stdlib.h>

const fx_typing_route_table *const fx_typing_routes[] = {
    &fx_typing_route_x11,
    &fx_typing_route_wayland,
    &fx_typing_route_uinput,
    &fx_typing_route_clipboard,
    NULL,
};

fx_typing_route *fx_typing_route_create(const fx_typing_route_table *table,
                                        const fx_route_host *host, fx_error *error) {
    fx_typing_route *route = fx_allocate(table->size, error);
    if (!route)
        return NULL;
    *route = (fx_typing_route){.table = table, .host = host};
    if (table->init(route, error))
        return route;
    fx_typing_route_destroy(route);
    return NULL;
}

void fx_typing_route_destroy(fx_typing_route *route) {
    if (route)
        route->table->finish(route);
    free(route);
}
