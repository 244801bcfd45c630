#include "typestub/x11_keymap.h"

#include <string.h>
#include <xcb/xproto.h>
#include <xkbcommon/xkbcommon.h>

enum {
    ALT = XCB_MOD_MASK_1,
    NUM_LOCK = XCB_MOD_MASK_2,
    SUPER = XCB_MOD_MASK_4,
    ALT_GR = XCB_MOD_MASK_5,
    XKB_GROUP = 3 << 13,
};

void fx_keymap_set(fx_keymap *keymap, size_t first, size_t count, size_t columns,
                   const void *symbols, bool by_app) {
    size_t kept = columns < FX_KEYMAP_COLUMNS ? columns : FX_KEYMAP_COLUMNS;
    for (size_t i = 0; i < count && first + i < 256; i++) {
        uint32_t *row = keymap->symbols[first + i];
        memset(row, 0, sizeof keymap->symbols[0]);
        memcpy(row, (const char *)symbols + i * columns * sizeof *row, kept * sizeof *row);
        keymap->remapped[first + i] = by_app;
    }
}

/* The unshifted and shifted symbols that apply. */
static const uint32_t *symbol_pair(const fx_keymap *keymap, uint8_t keycode, uint16_t state) {
    const uint32_t *row = keymap->symbols[keycode];
    /* On a key that it borrowed, pynput means the second pair by AltGr. */
    if ((state & ALT_GR) && !keymap->remapped[keycode] && row[4])
        return row + 4;
    return (state & (ALT_GR | XKB_GROUP)) && row[2] ? row + 2 : row;
}

static uint32_t symbol_of(const fx_keymap *keymap, uint8_t keycode, uint16_t state) {
    const uint32_t *pair = symbol_pair(keymap, keycode, state);
    bool shifted = state & XCB_MOD_MASK_SHIFT;
    if ((state & NUM_LOCK) && pair[1] >= XKB_KEY_KP_Space && pair[1] <= XKB_KEY_KP_Equal)
        shifted = !shifted;
    uint32_t symbol = pair[shifted];
    if (!pair[1]) /* the core protocol reads a lone letter as both of its cases */
        symbol = shifted ? xkb_keysym_to_upper(pair[0]) : xkb_keysym_to_lower(pair[0]);
    if (state & XCB_MOD_MASK_LOCK)
        symbol = shifted ? xkb_keysym_to_lower(symbol) : xkb_keysym_to_upper(symbol);
    return symbol;
}

fx_key_effect fx_keymap_press(const fx_keymap *keymap, uint8_t keycode, uint16_t state) {
    if (state & (ALT | SUPER))
        return (fx_key_effect){0};
    return fx_key_effect_of(symbol_of(keymap, keycode, state), state & XCB_MOD_MASK_CONTROL,
                            state & XCB_MOD_MASK_SHIFT);
}
