#include "core/route.h"

#include "core/error.h"

#include <stdlib.h>

fx_route *fx_route_create(const fx_route_table *table, const fx_route_host *host, fx_error *error) {
    fx_route *route = fx_allocate(table->size, error);
    if (!route)
        return NULL;
    *route = (fx_route){.table = table, .host = host};
    if (table->init(route, error))
        return route;
    fx_route_destroy(route);
    return NULL;
}

void fx_route_destroy(fx_route *route) {
    if (route && route->table->finish)
        route->table->finish(route);
    free(route);
}
