/* The sound servers that the launcher can run. Each is real, and records from the fake ALSA card,
 * so every route hears the one engine. ALSA itself needs no server, and is always there. */
#ifndef AUDIO_ROUTE_H
#define AUDIO_ROUTE_H

/* Tells the ALSA plugin, inside a server, which route it is part of. */
#define FX_AUDIO_ROUTE_VARIABLE "FIXTURE_AUDIO_ROUTE"

typedef struct fx_server_program {
    char *const *argv;  /* NULL ends the list */
    const char *socket; /* under XDG_RUNTIME_DIR once it serves; NULL if it has none */
} fx_server_program;

typedef struct fx_audio_route {
    const char *name;
    const char *files[3]; /* of this source folder; it finds them in its working folder */
    char *settings[4];    /* NAME=VALUE */
    const char *folder;   /* that it needs to exist, or NULL */
    fx_server_program programs[3];
} fx_audio_route;

/* Ends with NULL. */
extern const fx_audio_route *const fx_audio_routes[];

extern const fx_audio_route fx_audio_route_pulse, fx_audio_route_pipewire;

#endif
