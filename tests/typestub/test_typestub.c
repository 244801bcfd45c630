#include "core/event.h"
#include "tests/support/support.h"
#include "typestub/text.h"
#include "typestub/x11_keymap.h"

#include <fixture/typestub.h>
#include <xcb/xproto.h>
#include <xkbcommon/xkbcommon-keysyms.h>

static void erasing_goes_by_characters_words_and_lines(void **state) {
    (void)state;
    fx_text text = {0};
    fx_text_erase(&text, 3);
    fx_text_insert(&text, "one\ntwo three é日🎤", 10);
    fx_text_erase(&text, 2);
    assert_string_equal(text.bytes.data, "one\ntwo three é");
    fx_text_erase(&text, FX_ERASE_WORD);
    assert_string_equal(text.bytes.data, "one\ntwo three ");
    fx_text_erase(&text, FX_ERASE_LINE);
    fx_text_insert(&text, "x", 30);
    assert_string_equal(text.bytes.data, "one\nx");
    assert_int_equal(fx_text_first_time(&text, 0), 10);
    assert_int_equal(fx_text_first_time(&text, 11), 30);
    assert_int_equal(fx_text_first_time(&text, 31), 0);
    fx_text_finish(&text);
}

static void keys_mean_what_x_says_they_do(void **state) {
    (void)state;
    static fx_keymap keymap;
    const uint32_t symbols[][4] = {{XKB_KEY_v, XKB_KEY_V},
                                   {XKB_KEY_Eacute},
                                   {0x10065e5, 0x100672c, 0x101f3a4, XKB_KEY_EuroSign},
                                   {XKB_KEY_BackSpace},
                                   {XKB_KEY_Return},
                                   {XKB_KEY_F9}};
    fx_keymap_set(&keymap, 10, 6, 4, symbols, true);
    const struct {
        uint8_t key;
        uint16_t state;
        const char *text;
    } cases[] = {
        {10, 0, "v"},
        {10, XCB_MOD_MASK_SHIFT, "V"},
        {10, XCB_MOD_MASK_LOCK, "V"},
        {10, XCB_MOD_MASK_CONTROL, ""},
        {10, XCB_MOD_MASK_4, ""},
        {11, 0, "é"},
        {11, XCB_MOD_MASK_SHIFT, "É"},
        {12, XCB_MOD_MASK_SHIFT, "本"},
        {12, XCB_MOD_MASK_5, "🎤"},
        {12, XCB_MOD_MASK_5 | XCB_MOD_MASK_SHIFT, "€"},
        {14, 0, "\n"},
        {15, 0, ""},
        {200, 0, ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        fx_key_effect effect = fx_keymap_press(&keymap, cases[i].key, cases[i].state);
        assert_string_equal(effect.inserted, cases[i].text);
    }
    assert_int_equal(fx_keymap_press(&keymap, 13, 0).erased, 1);
    assert_true(fx_keymap_press(&keymap, 10, XCB_MOD_MASK_CONTROL | XCB_MOD_MASK_SHIFT).pastes);
}

static void *type_a_word(void *word) {
    fx_type(word);
    return NULL;
}

static void a_sink_waits_for_another_thread(void **state) {
    (void)state;
    fx_error error;
    assert_false(fx_type("nobody listens"));
    fx_sink *sink = fx_sink_create(NULL);
    assert_null(fx_sink_create(&error));
    assert_contains(error.message, "has a sink already");
    GThread *typist = g_thread_new("typist", type_a_word, "word");
    assert_true(fx_sink_wait(sink, "word", PATIENCE, NULL));
    g_thread_join(typist);
    assert_false(fx_sink_wait(sink, "other", 0, &error));
    assert_int_equal(error.status, FX_TIMEOUT);
    assert_contains(error.message, "the text is \"word\"");
    fx_sink_clear(sink);
    assert_int_equal(fx_sink_typed_at(sink), 0);
    fx_sink_destroy(sink);
    assert_false(fx_erase(1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(erasing_goes_by_characters_words_and_lines),
        cmocka_unit_test(keys_mean_what_x_says_they_do),
        cmocka_unit_test(a_sink_waits_for_another_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
