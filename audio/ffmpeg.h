/* Recordings that only the ffmpeg program can decode. */
#ifndef AUDIO_FFMPEG_H
#define AUDIO_FFMPEG_H

#include "audio/container.h"

/* Returns a scratch file that libsndfile reads, or -1. Sets `container->is_cut_off` if ffmpeg
 * could decode only a part. `name` is for messages. */
int fx_ffmpeg_convert(int fd, const char *name, fx_container *container, fx_error *error);

#endif
