#include "hid/route.h"

#include "core/error.h"

#include <stdlib.h>

const fx_key_route_table *const fx_key_routes[] = {
    &fx_key_route_command, &fx_key_route_linked, &fx_key_route_x11, &fx_key_route_evdev, NULL,
};

fx_key_route *fx_key_route_create(const fx_key_route_table *table, const fx_route_host *host,
                                  fx_error *error) {
    fx_key_route *route = fx_allocate(table->size, error);
    if (!route)
        return NULL;
    *route = (fx_key_route){.table = table, .host = host};
    if (table->init(route, error))
        return route;
    fx_key_route_destroy(route);
    return NULL;
}

void fx_key_route_destroy(fx_key_route *route) {
    if (route && route->table->finish)
        route->table->finish(route);
    free(route);
}
