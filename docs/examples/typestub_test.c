// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
// clang-format on

#include <fixture/typestub.h>

/* The app's own typing code. */
static void post_keys(const char *text) {
    if (fx_type(text))
        return;
    fail_msg("the real keyboard would be used here");
}

static void a_placeholder_is_replaced(void **state) {
    (void)state;
    fx_sink *sink = fx_sink_create(NULL);
    post_keys("...");
    fx_erase(3);
    int64_t replied = fx_now();
    post_keys("Grüße");

    assert_string_equal(fx_sink_text(sink), "Grüße");
    assert_true(fx_sink_typed_at(sink) >= replied);
    fx_sink_destroy(sink);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_placeholder_is_replaced)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
