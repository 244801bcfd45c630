#include "audio/route.h"

#include <stddef.h>

const fx_server *const fx_audio_routes[] = {
    &fx_audio_route_pulse,
    &fx_audio_route_pipewire,
    NULL,
};
