#include "hid/route.h"

const fx_route_table *const fx_key_routes[] = {
    &fx_key_route_command, &fx_key_route_linked, &fx_key_route_x11, &fx_key_route_evdev, NULL,
};
