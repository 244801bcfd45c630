#include "audio/take.h"

#include "core/error.h"
#include "core/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define WRITE_FAILED "could not store the voice (set TMPDIR to a folder with room)"

void fx_take_path(const fx_link *link, uint32_t voice, uint32_t rate, char path[FX_LINK_PATH]) {
    char name[40];
    snprintf(name, sizeof name, "voice-%u-%u", voice, rate);
    fx_link_path(link, name, path);
}

bool fx_take_open(fx_take *take, const char *path) {
    fx_take_shape *shape = &take->shape;
    take->fd = open(path, O_RDONLY | O_CLOEXEC);
    if (take->fd >= 0 && fx_read_at(take->fd, shape, sizeof *shape, 0) == sizeof *shape &&
        shape->channels >= 1 && shape->channels <= FX_MAX_CHANNELS && shape->frames >= 0)
        return true;
    fx_take_close(take);
    return false;
}

void fx_take_close(fx_take *take) {
    fx_close(take->fd);
    *take = FX_NO_TAKE;
}

void fx_take_read(const fx_take *take, int64_t first, size_t frames, float *samples) {
    size_t frame_size = take->shape.channels * sizeof(float);
    memset(samples, 0, frames * frame_size);
    int64_t begin = first > 0 ? first : 0;
    int64_t end = first + (int64_t)frames;
    if (end > take->shape.frames)
        end = take->shape.frames;
    if (begin < end)
        fx_read_at(take->fd, samples + (begin - first) * take->shape.channels,
                   (size_t)(end - begin) * frame_size,
                   (int64_t)sizeof take->shape + begin * (int64_t)frame_size);
}

bool fx_take_begin(fx_take *take, int fd, uint32_t rate, uint32_t channels, fx_error *error) {
    *take = (fx_take){.fd = fd, .shape = {.rate = rate, .channels = channels}};
    return fd >= 0 && (fx_write_all(fd, &take->shape, sizeof take->shape) ||
                       fx_fail_errno(error, WRITE_FAILED));
}

bool fx_take_append(fx_take *take, const float *samples, size_t frames, fx_error *error) {
    take->shape.frames += (int64_t)frames;
    return fx_write_all(take->fd, samples, frames * take->shape.channels * sizeof *samples) ||
           fx_fail_errno(error, WRITE_FAILED);
}

bool fx_take_append_silence(fx_take *take, int64_t frames, fx_error *error) {
    /* A hole, which takes no room. */
    take->shape.frames += frames;
    off_t end = lseek(take->fd, frames * take->shape.channels * (off_t)sizeof(float), SEEK_CUR);
    return (end >= 0 && ftruncate(take->fd, end) == 0) || fx_fail_errno(error, WRITE_FAILED);
}

bool fx_take_seal(const fx_take *take, fx_error *error) {
    return pwrite(take->fd, &take->shape, sizeof take->shape, 0) == sizeof take->shape ||
           fx_fail_errno(error, WRITE_FAILED);
}
