/* The X server's key map, followed change by change, since typing tools remap keys as they go. */
#ifndef TYPESTUB_X11_KEYMAP_H
#define TYPESTUB_X11_KEYMAP_H

#include "typestub/key_effect.h"

enum {
    FX_KEYMAP_COLUMNS = 6
};

typedef struct fx_keymap {
    uint32_t symbols[256][FX_KEYMAP_COLUMNS];
    bool remapped[256];
} fx_keymap;

/* `symbols` holds `columns` 32-bit keysyms for each of `count` keys, and need not be aligned. */
void fx_keymap_set(fx_keymap *keymap, size_t first, size_t count, size_t columns,
                   const void *symbols, bool by_app);

fx_key_effect fx_keymap_press(const fx_keymap *keymap, uint8_t keycode, uint16_t state);

#endif
