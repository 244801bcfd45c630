#include "audio/feed.h"

#include "audio/voice.h"
#include "core/error.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    RATE_LIMIT = 16
};

struct fx_feed {
    const fx_link *link;
    const fx_voice *voice;
    uint32_t voice_number;
    uint32_t rates[RATE_LIMIT];
    size_t rate_count;
};

fx_feed *fx_feed_create(const fx_link *link, fx_error *error) {
    fx_feed *feed = fx_allocate(sizeof *feed, error);
    if (feed)
        feed->link = link;
    return feed;
}

void fx_feed_destroy(fx_feed *feed) {
    free(feed);
}

static bool render(const fx_feed *feed, uint32_t rate, fx_error *error) {
    char draft[FX_LINK_PATH];
    char path[FX_LINK_PATH];
    fx_link_path(feed->link, "voice-draft", draft);
    fx_take_path(feed->link, feed->voice_number, rate, path);
    int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (fd < 0)
        return fx_fail_errno(error, "could not create %s", draft);
    fx_take take = FX_NO_TAKE;
    bool rendered = fx_voice_render(feed->voice, rate, fd, &take, error) &&
                    (rename(draft, path) == 0 || fx_fail_errno(error, "could not make %s", path));
    fx_take_close(&take);
    fx_link_advance(&feed->link->control->renders);
    return rendered;
}

bool fx_feed_load(fx_feed *feed, const fx_voice *voice, fx_error *error) {
    feed->voice = voice;
    feed->voice_number++;
    for (size_t i = 0; i < feed->rate_count; i++) {
        /* The voice before this one stays, for a slow reader that has yet to reach it. */
        char stale[FX_LINK_PATH];
        fx_take_path(feed->link, feed->voice_number - 2, feed->rates[i], stale);
        unlink(stale);
        if (!render(feed, feed->rates[i], error))
            return false;
    }
    return true;
}

bool fx_feed_render(fx_feed *feed, int64_t rate, fx_error *error) {
    for (size_t i = 0; i < feed->rate_count; i++)
        if (feed->rates[i] == rate)
            return true;
    if (!feed->voice || rate < FX_MIN_RATE || rate > FX_MAX_RATE || feed->rate_count == RATE_LIMIT)
        return fx_fail(error, FX_BAD_INPUT,
                       "the app asked for audio at %lld Hz; a run serves up to %d rates from %d to "
                       "%d Hz",
                       (long long)rate, RATE_LIMIT, FX_MIN_RATE, FX_MAX_RATE);
    feed->rates[feed->rate_count++] = (uint32_t)rate;
    return render(feed, (uint32_t)rate, error);
}

void fx_feed_cue(fx_feed *feed) {
    fx_cue *cue = &feed->link->control->cue;
    atomic_store(&cue->time, fx_now());
    atomic_store(&cue->voice, feed->voice_number);
    atomic_fetch_add(&cue->serial, 1);
    atomic_store(&cue->open, true);
}

void fx_feed_close_cue(fx_feed *feed) {
    atomic_store(&feed->link->control->cue.open, false);
}

void fx_feed_replay(const fx_feed *feed, int64_t rate, const fx_sample_format *format,
                    int64_t frames, fx_bytes_handler *handle, void *context) {
    char path[FX_LINK_PATH];
    fx_take take;
    fx_take_path(feed->link, feed->voice_number, (uint32_t)rate, path);
    if (!fx_take_open(&take, path))
        return;
    uint8_t bytes[FX_CHUNK_SAMPLES * sizeof(double)];
    fx_plane planes[FX_MAX_CHANNELS];
    fx_planes_interleaved(format, bytes, planes);
    int64_t chunk = FX_CHUNK_SAMPLES / format->channels;
    if (frames > take.shape.frames)
        frames = take.shape.frames;
    for (int64_t done = 0; done < frames; done += chunk) {
        size_t count = (size_t)(frames - done < chunk ? frames - done : chunk);
        fx_samples_copy(&take, done, count, format, planes);
        handle(context, bytes, count * planes[0].stride);
    }
    fx_take_close(&take);
}
