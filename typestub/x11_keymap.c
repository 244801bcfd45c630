#include "typestub/x11_keymap.h"

#include "core/event.h"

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

static fx_key_effect shortcut(uint32_t symbol) {
    switch (xkb_keysym_to_lower(symbol)) {
    case XKB_KEY_BackSpace:
    case XKB_KEY_w:
        return (fx_key_effect){.erased = FX_ERASE_WORD};
    case XKB_KEY_u:
        return (fx_key_effect){.erased = FX_ERASE_LINE};
    default:
        return (fx_key_effect){.pastes = xkb_keysym_to_lower(symbol) == XKB_KEY_v};
    }
}

fx_key_effect fx_keymap_press(const fx_keymap *keymap, uint8_t keycode, uint16_t state) {
    uint32_t symbol = symbol_of(keymap, keycode, state);
    fx_key_effect effect = {0};
    if (state & (ALT | SUPER))
        return effect;
    if (state & XCB_MOD_MASK_CONTROL)
        return shortcut(symbol);
    uint32_t character = xkb_keysym_to_utf32(symbol);
    if (character == '\b')
        effect.erased = 1;
    else if (symbol == XKB_KEY_Insert)
        effect.pastes = state & XCB_MOD_MASK_SHIFT;
    else if (character == '\r' || character == '\n')
        effect.inserted[0] = '\n';
    else if (character == '\t' || (character >= ' ' && character != 0x7f))
        xkb_keysym_to_utf8(symbol, effect.inserted, sizeof effect.inserted);
    return effect;
}
