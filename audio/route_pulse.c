#include "audio/route.h"

#include <stddef.h>

static char script[] = FX_SERVER_FOLDER "/pulse.pa";

const fx_audio_route fx_audio_route_pulse = {
    .name = "pulse",
    .files = {"pulse.pa", "pulse-daemon.conf"},
    .programs = {{(char *const[]){"pulseaudio", "-n", "-F", script, NULL}, "pulse/native"}},
};
