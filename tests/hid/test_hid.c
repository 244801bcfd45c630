#include "core/keys.h"
#include "core/random.h"
#include "hid/chord.h"
#include "tests/support/support.h"

static void usual_spellings_are_understood(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"F9", "F9"},
        {"f24", "F24"},
        {"ctrl+alt+space", "Ctrl+Alt+Space"},
        {"Super+D", "Super+D"},
        {"rightctrl", "RightCtrl"},
        {"Right Ctrl", "RightCtrl"},
        {"Control_R", "RightCtrl"},
        {"KEY_RIGHTALT", "RightAlt"},
        {"Key.ctrl_r", "RightCtrl"},
        {"Ctrl + Space", "Ctrl+Space"},
        {"<Control><Alt>d", "Ctrl+Alt+D"},
        {"<ctrl>+<shift>+v", "Ctrl+Shift+V"},
        {"ctrl-alt-r", "Ctrl+Alt+R"},
        {"ctrl-r", "Ctrl+R"},
        {"space+ctrl", "Ctrl+Space"},
        {"ctrl++", "Ctrl+Equal"},
        {"ctrl+-", "Ctrl+Minus"},
        {"cmd+`", "Super+Grave"},
        {"alt+page down", "Alt+PageDown"},
        {"Scroll_Lock", "ScrollLock"},
        {"ctrl+win", "Ctrl+Super"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        fx_chord chord;
        char text[FX_CHORD_TEXT];
        assert_true(fx_chord_parse(cases[i][0], &chord, NULL));
        fx_chord_format(&chord, text);
        assert_string_equal(text, cases[i][1]);
    }
}

static void mistakes_are_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"ctrl+spcae", "did you mean \"Space\""},
        {"F99", "no key is called \"F99\""},
        {"", "lacks a key"},
        {"ctrl+", "lacks a key"},
        {"ctrl+control+a", "twice"},
        {"a+b+c+d+e+f+g", "at most 6"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        fx_chord chord;
        fx_error error;
        assert_false(fx_chord_parse(cases[i][0], &chord, &error));
        assert_contains(error.message, cases[i][1]);
    }
}

static void any_chord_survives_formatting_and_packing(void **state) {
    (void)state;
    uint64_t random = 3;
    size_t parsed = 0;
    for (int i = 0; i < 5000; i++) {
        g_autoptr(GString) written = g_string_new("");
        for (uint64_t keys = 1 + fx_random_next(&random) % 4; keys > 0;) {
            const char *name = fx_key_name((uint16_t)(fx_random_next(&random) % 200));
            if (name)
                g_string_append_printf(written, "%s%s", name, --keys ? "+" : "");
        }
        fx_chord chord;
        fx_chord again;
        char text[FX_CHORD_TEXT];
        if (!fx_chord_parse(written->str, &chord, NULL))
            continue; /* a key twice */
        fx_chord unpacked = fx_chord_unpack(fx_chord_pack(&chord));
        fx_chord_format(&unpacked, text);
        assert_true(fx_chord_parse(text, &again, NULL));
        assert_int_equal(fx_chord_pack(&again), fx_chord_pack(&chord));
        parsed++;
    }
    assert_true(parsed > 4500);
}

static void note_event(fx_key_event event, void *events) {
    g_string_append_c(events, event == FX_KEY_DOWN ? 'v' : '^');
}

static void a_callback_gets_each_event_and_the_hook_is_inert(void **state) {
    (void)state;
    g_autoptr(GString) events = g_string_new("");
    fx_error error;
    fx_hotkey *hotkey = fx_hotkey_create(note_event, events, NULL);
    assert_true(fx_hotkey_send(hotkey, FX_KEY_DOWN, NULL) &&
                fx_hotkey_send(hotkey, FX_KEY_UP, NULL));
    assert_string_equal(events->str, "v^");
    assert_int_equal(fx_hotkey_fd(hotkey), -1);
    assert_false(fx_hotkey_send(hotkey, FX_KEY_NONE, &error));
    fx_hotkey_destroy(hotkey);
    assert_null(fx_hotkey_attach(NULL, NULL, &error));
    assert_int_equal(error.status, FX_INERT);
    assert_contains(error.message, "not running under fixture-run");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(usual_spellings_are_understood),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(any_chord_survives_formatting_and_packing),
        cmocka_unit_test(a_callback_gets_each_event_and_the_hook_is_inert),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
