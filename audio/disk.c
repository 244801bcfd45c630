#include "audio/disk.h"

#include "core/error.h"
#include "core/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <unistd.h>

#define MOST_IN_MEMORY (INT64_C(4) << 20)

static int real_folder = -1;

void fx_disk_remember(void) {
    const char *folder = secure_getenv("TMPDIR");
    fx_close(real_folder);
    real_folder = open(folder && *folder ? folder : "/var/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC);
}

bool fx_take_is_long(const fx_take_shape *shape) {
    return shape->frames * shape->channels * (int64_t)sizeof(float) > MOST_IN_MEMORY;
}

int fx_disk_scratch(const fx_take_shape *shape, fx_error *error) {
    int fd = real_folder >= 0 && fx_take_is_long(shape)
                 ? openat(real_folder, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600)
                 : -1;
    return fd >= 0 ? fd : fx_scratch_file(error);
}

/* Only a file with a name can be mounted, but the mount outlives the name. */
static int mount_real_file(const char *place) {
    char name[FX_LINK_PATH];
    snprintf(name, sizeof name, "/proc/self/fd/%d/fixture-voice-XXXXXX", real_folder);
    int fd = mkostemp(name, O_CLOEXEC);
    if (fd < 0)
        return -1;
    bool mounted = mount(name, place, "none", MS_BIND, NULL) == 0;
    unlink(name);
    if (!mounted)
        close(fd);
    return mounted ? fd : -1;
}

int fx_disk_create(const char *path, const fx_take_shape *shape, fx_error *error) {
    int in_place = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (in_place < 0) {
        fx_error_set_errno(error, "could not create %s", path);
        return -1;
    }
    int on_disk = real_folder >= 0 && fx_take_is_long(shape) ? mount_real_file(path) : -1;
    if (on_disk < 0)
        return in_place;
    close(in_place);
    return on_disk;
}

void fx_disk_remove(const char *path) {
    if (unlink(path) != 0 && real_folder >= 0 && umount2(path, MNT_DETACH | UMOUNT_NOFOLLOW) == 0)
        unlink(path);
}
