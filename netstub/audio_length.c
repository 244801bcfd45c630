/* Asks libsndfile how long an upload is, in memory. */
#include "netstub/service.h"

#include <sndfile.h>
#include <string.h>

typedef struct memory_file {
    const char *bytes;
    sf_count_t size;
    sf_count_t position;
} memory_file;

static sf_count_t size_of(void *file) {
    return ((memory_file *)file)->size;
}

static sf_count_t tell(void *file) {
    return ((memory_file *)file)->position;
}

static sf_count_t seek(sf_count_t offset, int whence, void *context) {
    memory_file *file = context;
    sf_count_t base = whence == SEEK_CUR ? file->position : whence == SEEK_END ? file->size : 0;
    file->position = offset < -base ? 0 : offset > file->size - base ? file->size : base + offset;
    return file->position;
}

static sf_count_t read_bytes(void *bytes, sf_count_t count, void *context) {
    memory_file *file = context;
    if (count > file->size - file->position)
        count = file->size - file->position;
    memcpy(bytes, file->bytes + file->position, (size_t)count);
    file->position += count;
    return count;
}

double fx_request_audio_seconds(const fx_request *request) {
    SF_VIRTUAL_IO access = {.get_filelen = size_of, .seek = seek, .read = read_bytes, .tell = tell};
    memory_file upload = {request->audio, (sf_count_t)request->audio_size, 0};
    if (!request->audio) /* some clients send a bare file under no type, or the wrong one */
        upload = (memory_file){request->body, (sf_count_t)request->body_size, 0};
    SF_INFO info = {0};
    SNDFILE *file = upload.size > 0 ? sf_open_virtual(&access, SFM_READ, &info, &upload) : NULL;
    if (!file)
        return 0;
    sf_close(file);
    return info.frames == SF_COUNT_MAX ? 0 : (double)info.frames / info.samplerate;
}
