// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
// clang-format on

#include <fixture/hid.h>
#include <poll.h>

static void a_press_wakes_the_apps_own_loop(void **state) {
    (void)state;
    fx_hotkey *hotkey = fx_hotkey_create(NULL, NULL, NULL);
    struct pollfd watched = {.fd = fx_hotkey_fd(hotkey), .events = POLLIN};
    assert_int_equal(poll(&watched, 1, 0), 0);

    assert_true(fx_hotkey_send(hotkey, FX_KEY_DOWN, NULL));
    assert_int_equal(poll(&watched, 1, -1), 1);
    assert_int_equal(fx_hotkey_next(hotkey), FX_KEY_DOWN);
    assert_int_equal(fx_hotkey_next(hotkey), FX_KEY_NONE);

    fx_hotkey_destroy(hotkey);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_press_wakes_the_apps_own_loop)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
