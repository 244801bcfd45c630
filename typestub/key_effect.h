/* What a key press does to the text, whichever route it came by. */
#ifndef TYPESTUB_KEY_EFFECT_H
#define TYPESTUB_KEY_EFFECT_H

#include "core/route.h"

#include <xkbcommon/xkbcommon.h>

/* All zeroes: nothing. */
typedef struct fx_key_effect {
    char inserted[8];
    int64_t erased; /* characters, or an fx_erasure */
    bool pastes;
} fx_key_effect;

/* `symbol` is an X keysym. */
fx_key_effect fx_key_effect_of(uint32_t symbol, bool control, bool shift);

/* `key` is a Linux key code. */
fx_key_effect fx_key_effect_in(struct xkb_state *state, uint32_t key);

typedef struct fx_typist {
    const fx_route_host *host;
    const char *route;
    bool has_typed;
    int64_t last_paste;
} fx_typist;

/* Logs the effect. For a paste it waits for the clipboard's owner, as an editor would. */
void fx_typist_apply(fx_typist *typist, const fx_key_effect *effect, int64_t time);

#endif
