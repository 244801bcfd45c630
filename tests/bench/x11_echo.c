/* The least that an X11 app can be: it types "a" as soon as a hotkey comes up. It prints when it is
 * ready, and a line some time after each of the kit's dictations. */
#include "tests/bench/x11_keys.h"

#include <alsa/asoundlib.h>

/* A dictation needs one. It is never read, so that nothing wakes while the key is down. */
static snd_pcm_t *open_microphone(void) {
    snd_pcm_t *card = NULL;
    require(snd_pcm_open(&card, "default", SND_PCM_STREAM_CAPTURE, 0) == 0 &&
                snd_pcm_set_params(card, SND_PCM_FORMAT_S16, SND_PCM_ACCESS_RW_INTERLEAVED, 1,
                                   16000, 0, 80000) == 0 &&
                snd_pcm_start(card) == 0,
            "there is no microphone");
    return card;
}

int main(void) {
    xcb_window_t root = 0;
    xcb_connection_t *connection = connect_to_display(&root);
    const uint8_t hotkeys[] = {BARE_HOTKEY, KIT_HOTKEY};
    for (size_t i = 0; i < sizeof hotkeys; i++)
        xcb_grab_key(connection, 0, root, XCB_MOD_MASK_ANY, hotkeys[i], XCB_GRAB_MODE_ASYNC,
                     XCB_GRAB_MODE_ASYNC);
    focused_window(connection);
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("ready");
    for (snd_pcm_t *microphone = NULL;;) {
        xcb_key_press_event_t key = await_key(connection);
        if (key.response_type == XCB_KEY_PRESS) {
            microphone = key.detail == KIT_HOTKEY ? open_microphone() : NULL;
            continue;
        }
        fake_key(connection, XCB_KEY_PRESS, ECHOED_KEY);
        fake_key(connection, XCB_KEY_RELEASE, ECHOED_KEY);
        xcb_flush(connection);
        if (microphone) {
            sleep_for(50 * MILLISECOND); /* so that the rest falls outside the measurement */
            snd_pcm_close(microphone);
            microphone = NULL;
            puts("echoed");
        }
    }
}
