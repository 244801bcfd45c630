#include "core/keys.h"
#include "hid/chord.h"
#include "tests/properties/cases.h"

#include <linux/input-event-codes.h>

enum {
    CASES = 2000
};

static bool holds_key(const fx_chord *chord, uint16_t key) {
    for (size_t i = 0; i < chord->count; i++)
        if (chord->keys[i] == key)
            return true;
    return false;
}

/* Different keys in any order, about half of them modifiers. */
static fx_chord any_keys(size_t count) {
    fx_chord keys = {0};
    while (keys.count < count) {
        bool wants_modifier = any_whole(0, 1);
        uint16_t key = 0;
        while (!fx_key_name(key) || fx_key_is_modifier(key) != wants_modifier)
            key = (uint16_t)any_whole(1, KEY_MICMUTE);
        if (!holds_key(&keys, key))
            keys.keys[keys.count++] = key;
    }
    return keys;
}

static fx_chord with_modifiers_first(const fx_chord *keys) {
    fx_chord chord = {0};
    for (int modifiers = 1; modifiers >= 0; modifiers--)
        for (size_t i = 0; i < keys->count; i++)
            if (fx_key_is_modifier(keys->keys[i]) == modifiers)
                chord.keys[chord.count++] = keys->keys[i];
    return chord;
}

static GString *any_spelling(const fx_chord *keys) {
    static const char *const joints[] = {"+", " + ", "+ ", "\t+"};
    GString *text = g_string_new(any_whole(0, 3) ? "" : " ");
    for (size_t i = 0; i < keys->count; i++) {
        bool is_bracketed = fx_key_is_modifier(keys->keys[i]) && any_whole(0, 3) == 0;
        g_string_append(text, is_bracketed ? "<" : "");
        for (const char *c = fx_key_name(keys->keys[i]); *c; c++)
            g_string_append_c(text, any_whole(0, 1) ? g_ascii_toupper(*c) : g_ascii_tolower(*c));
        g_string_append(text, is_bracketed ? ">" : "");
        g_string_append(text, i + 1 < keys->count ? ANY_OF(joints) : "");
    }
    return text;
}

static bool are_equal(const fx_chord *a, const fx_chord *b) {
    return a->count == b->count && memcmp(a->keys, b->keys, a->count * sizeof *a->keys) == 0;
}

static void any_spelling_gives_its_keys_with_the_modifiers_first(void **state) {
    (void)state;
    FOR_EACH_CASE(CASES) {
        fx_chord keys = any_keys(1 + any_index(FX_CHORD_KEYS));
        fx_chord wanted = with_modifiers_first(&keys);
        g_autoptr(GString) text = any_spelling(&keys);
        fx_chord parsed = {0};
        HOLDS(fx_chord_parse(text->str, &parsed, NULL) && are_equal(&parsed, &wanted));
    }
}

static void a_chord_survives_formatting_and_packing(void **state) {
    (void)state;
    FOR_EACH_CASE(CASES) {
        fx_chord keys = any_keys(1 + any_index(FX_CHORD_KEYS));
        fx_chord chord = with_modifiers_first(&keys);
        fx_chord unpacked = fx_chord_unpack(fx_chord_pack(&chord));
        fx_chord parsed = {0};
        char text[FX_CHORD_TEXT];
        fx_chord_format(&chord, text);
        HOLDS(fx_chord_parse(text, &parsed, NULL) && are_equal(&parsed, &chord));
        HOLDS(are_equal(&unpacked, &chord));
    }
}

static void a_spoiled_chord_is_refused_with_its_fault_and_changes_nothing(void **state) {
    (void)state;
    FOR_EACH_CASE(CASES) {
        const fx_chord keys = any_keys(1 + any_index(FX_CHORD_KEYS));
        const char *const faults[][2] = {{fx_key_name(keys.keys[any_index(keys.count)]), "twice"},
                                         {"nokey", "\"nokey\""},
                                         {"", "lacks a key"}};
        const char *const *fault = ANY_OF(faults);
        g_autoptr(GString) text = any_spelling(&keys);
        g_string_append_printf(text, "+%s", fault[0]);
        fx_chord kept = keys;
        fx_error error;
        HOLDS(!fx_chord_parse(text->str, &kept, &error) && strstr(error.message, fault[1]));
        HOLDS(are_equal(&kept, &keys));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_spelling_gives_its_keys_with_the_modifiers_first),
        cmocka_unit_test(a_chord_survives_formatting_and_packing),
        cmocka_unit_test(a_spoiled_chord_is_refused_with_its_fault_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
