/* A loop's bound on how late a callback is. */
#include "core/clock.h"
#include "core/file.h"
#include "core/loop.h"
#include "tests/support/support.h"

#include <unistd.h>

typedef struct listener {
    fx_loop *loop;
    fx_watch watch;
    int ends[2];
    int64_t stamp, lateness;
} listener;

static void on_byte(void *context) {
    listener *self = context;
    self->stamp = fx_now();
    self->lateness = fx_loop_lateness(self->loop, self->stamp);
    fx_drain(self->ends[0]);
}

static void listener_init(listener *self, fx_loop *loop) {
    *self = (listener){.loop = loop};
    REQUIRE(fx_pipe(self->ends, NULL));
    self->watch = (fx_watch){self->ends[0], on_byte, self};
    REQUIRE(fx_loop_add(loop, &self->watch, NULL));
}

static void an_event_that_queued_behind_others_is_known_to_be_late(void **state) {
    (void)state;
    fx_loop *loop = fx_loop_create(NULL);
    fx_loop_track_lateness(loop);
    listener all[3];
    for (size_t i = 0; i < 3; i++)
        listener_init(&all[i], loop);
    while (!fx_loop_lateness(loop, fx_now())) /* until it has slept once */
        fx_loop_turn(loop, fx_deadline_after(FX_MILLISECOND));

    for (size_t i = 0; i < 3; i++)
        fx_write_all(all[i].ends[1], "", 1);
    int64_t sent = fx_now();
    g_usleep(10000);
    for (size_t i = 0; i < 3; i++)
        fx_loop_turn(loop, FX_NEVER);
    for (size_t i = 0; i < 3; i++) {
        assert_true(all[i].lateness >= all[i].stamp - sent);
        close(all[i].ends[0]);
        close(all[i].ends[1]);
    }
    fx_loop_destroy(loop);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_event_that_queued_behind_others_is_known_to_be_late),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
