#include "typestub/route.h"

const fx_route_table *const fx_typing_routes[] = {
    &fx_typing_route_x11,
    &fx_typing_route_wayland,
    &fx_typing_route_uinput,
    &fx_typing_route_clipboard,
    NULL,
};
