/* What libsndfile doesn't tell about a file: what else it might be, and whether it is as long as
 * its header says. */
#ifndef AUDIO_CONTAINER_H
#define AUDIO_CONTAINER_H

#include <fixture/core.h>

typedef enum fx_file_class {
    FX_FILE_UNKNOWN,
    FX_FILE_AUDIO,        /* libsndfile reads the usual codecs in it */
    FX_FILE_NEEDS_FFMPEG, /* libsndfile doesn't read it */
    FX_FILE_NOT_AUDIO,
} fx_file_class;

typedef struct fx_container {
    fx_file_class kind;
    const char *name; /* "WAV", or for what isn't audio, "a web page"… */
    bool is_mpeg;
    bool is_cut_off;

    /* Bytes to read in place of a length field that is wrong. */
    int64_t repair_at;
    size_t repair_size;
    uint8_t repair[8];
} fx_container;

fx_container fx_container_inspect(int fd, int64_t size);

/* Whether an MP3 or one of its frames begins here. */
bool fx_is_mpeg_at(int fd, int64_t at);

#endif
