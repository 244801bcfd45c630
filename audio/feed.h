/* The launcher's half of the microphone: it renders voices for the streams, and cues them. */
#ifndef AUDIO_FEED_H
#define AUDIO_FEED_H

#include "audio/samples.h"

#include <fixture/audio.h>

typedef struct fx_feed fx_feed;

fx_feed *fx_feed_create(const fx_link *link, fx_error *error);
void fx_feed_destroy(fx_feed *feed);

/* Makes `voice` the next one, rendered at every rate asked for so far. It must outlive its use. */
bool fx_feed_load(fx_feed *feed, const fx_voice *voice, fx_error *error);

/* Answers a stream that wants the loaded voice at a new rate. A long voice starts to play while
 * the rest of it is being rendered. */
bool fx_feed_render(fx_feed *feed, int64_t rate, fx_error *error);

/* Open streams hear the loaded voice from their next block, and new ones from their start. */
void fx_feed_cue(fx_feed *feed);

/* Streams that start from now on hear silence. */
void fx_feed_close_cue(fx_feed *feed);

/* Hands over the first `frames` frames of the loaded voice, exactly as a stream got them. */
void fx_feed_replay(const fx_feed *feed, int64_t rate, const fx_sample_format *format,
                    int64_t frames, fx_bytes_handler *handle, void *context);

#endif
