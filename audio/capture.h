/* The microphone engine behind every audio route: what a capture stream hears at each frame. */
#ifndef AUDIO_CAPTURE_H
#define AUDIO_CAPTURE_H

#include "audio/pacer.h"
#include "audio/samples.h"

typedef struct fx_capture {
    const fx_link *link; /* NULL: it plays `take` from each start, and logs nothing */
    const char *route;
    fx_sample_format format;
    fx_pacer pacer;
    fx_take take;

    bool running;
    uint32_t id;
    uint32_t cue_serial;
    int64_t voice_start; /* the stream's frame at which the take begins */
    int64_t read_end;
} fx_capture;

/* Set the format and the pacer's rate and block before each start. */
void fx_capture_init(fx_capture *capture, const fx_link *link, const char *route);
void fx_capture_finish(fx_capture *capture);

/* Frame 0 is heard now. */
void fx_capture_start(fx_capture *capture);
void fx_capture_stop(fx_capture *capture);

/* Reading the same frames twice gives the same samples. */
void fx_capture_read(fx_capture *capture, int64_t first, size_t frames, const fx_plane *planes);

/* The app fell behind, and frames were lost. */
void fx_capture_note_overrun(const fx_capture *capture);

#endif
