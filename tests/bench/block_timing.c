/* Reads 20 ms blocks from a source, STRIDE at a time, and then prints when each read returned.
 * Usage: block-timing timer|alsa|pulse READS STRIDE */
#include "tests/bench/probe.h"

#include <alsa/asoundlib.h>
#include <inttypes.h>
#include <pulse/simple.h>
#include <sys/timerfd.h>

#define BLOCK (20 * MILLISECOND)

enum {
    RATE = 16000,
    BLOCK_FRAMES = RATE / 50,
    BUFFER_BLOCKS = 200
};

static int16_t samples[BUFFER_BLOCKS * BLOCK_FRAMES];
static long stride;
static int timer;
static snd_pcm_t *card;
static pa_simple *server;

static bool open_timer(void) {
    timer = timerfd_create(CLOCK_MONOTONIC, 0);
    return timer >= 0;
}

static bool read_timer(void) {
    static int64_t deadline;
    deadline = (deadline ? deadline : now_ns()) + stride * BLOCK;
    struct itimerspec setting = {.it_value = to_timespec(deadline)};
    uint64_t count = 0;
    return timerfd_settime(timer, TFD_TIMER_ABSTIME, &setting, NULL) == 0 &&
           read(timer, &count, sizeof count) == sizeof count;
}

static bool shape_card(void) {
    snd_pcm_hw_params_t *shape = NULL;
    bool shaped = snd_pcm_hw_params_malloc(&shape) == 0 &&
                  snd_pcm_hw_params_any(card, shape) >= 0 &&
                  snd_pcm_hw_params_set_access(card, shape, SND_PCM_ACCESS_RW_INTERLEAVED) == 0 &&
                  snd_pcm_hw_params_set_format(card, shape, SND_PCM_FORMAT_S16) == 0 &&
                  snd_pcm_hw_params_set_channels(card, shape, 1) == 0 &&
                  snd_pcm_hw_params_set_rate(card, shape, RATE, 0) == 0 &&
                  snd_pcm_hw_params_set_period_size(card, shape, BLOCK_FRAMES, 0) == 0 &&
                  snd_pcm_hw_params_set_periods(card, shape, BUFFER_BLOCKS, 0) == 0 &&
                  snd_pcm_hw_params(card, shape) == 0;
    snd_pcm_hw_params_free(shape);
    return shaped;
}

static bool open_alsa(void) {
    snd_pcm_sw_params_t *waking = NULL;
    snd_pcm_uframes_t frames = (snd_pcm_uframes_t)stride * BLOCK_FRAMES;
    bool opened = snd_pcm_open(&card, "default", SND_PCM_STREAM_CAPTURE, 0) == 0 && shape_card() &&
                  snd_pcm_sw_params_malloc(&waking) == 0 &&
                  snd_pcm_sw_params_current(card, waking) == 0 &&
                  snd_pcm_sw_params_set_avail_min(card, waking, frames) == 0 &&
                  snd_pcm_sw_params(card, waking) == 0 && snd_pcm_start(card) == 0;
    snd_pcm_sw_params_free(waking);
    return opened;
}

static bool read_alsa(void) {
    long frames = stride * BLOCK_FRAMES;
    /* A read alone would take what there is and then wait for a whole stride, so that one late read
     * would make all the rest as late. */
    return snd_pcm_wait(card, -1) == 1 &&
           snd_pcm_readi(card, samples, (snd_pcm_uframes_t)frames) == frames;
}

static bool open_pulse(void) {
    const pa_sample_spec format = {PA_SAMPLE_S16NE, RATE, 1};
    const pa_buffer_attr buffering = {.maxlength = UINT32_MAX,
                                      .fragsize = BLOCK_FRAMES * sizeof *samples};
    server = pa_simple_new(NULL, "block-timing", PA_STREAM_RECORD, NULL, "blocks", &format, NULL,
                           &buffering, NULL);
    return server != NULL;
}

static bool read_pulse(void) {
    size_t size = (size_t)stride * BLOCK_FRAMES * sizeof *samples;
    return pa_simple_read(server, samples, size, NULL) == 0;
}

static const struct source {
    const char *name;
    bool (*open)(void);
    bool (*read)(void);
} sources[] = {
    {"timer", open_timer, read_timer},
    {"alsa", open_alsa, read_alsa},
    {"pulse", open_pulse, read_pulse},
    {0},
};

int main(int argc, char **argv) {
    const struct source *source = sources;
    while (argc == 4 && source->name && strcmp(source->name, argv[1]) != 0)
        source++;
    require(argc == 4 && source->name, "usage: block-timing timer|alsa|pulse READS STRIDE");
    size_t reads = (size_t)whole_number(argv[2]);
    stride = whole_number(argv[3]);
    require(reads > 0 && stride > 0 && stride <= BUFFER_BLOCKS / 2, "READS or STRIDE is too odd");
    int64_t *arrivals = calloc(reads, sizeof *arrivals);
    require(arrivals && source->open(), "the source could not be opened");
    for (size_t i = 0; i < reads; i++) {
        require(source->read(), "a read failed, or the source overran");
        arrivals[i] = now_ns();
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (size_t i = 0; i < reads; i++)
        printf("arrived %" PRId64 "\n", arrivals[i]);
    free(arrivals);
    return 0;
}
