/* The headers of audio files. */
#include "audio/container.h"
#include "core/file.h"
#include "netstub/service.h"
#include "tests/fuzz/fuzz.h"

#include <math.h>
#include <sys/mman.h>

static void audio_length(fuzz_input input) {
    double seconds =
        fx_request_audio_seconds(&(fx_request){.audio = input.bytes, .audio_size = input.size});
    ENSURE(isfinite(seconds) && seconds >= 0);
}

static void container(fuzz_input input) {
    int fd = memfd_create("recording", MFD_CLOEXEC);
    ENSURE(fd >= 0 && fx_write_all(fd, input.bytes, input.size));
    fx_container found = fx_container_inspect(fd, (int64_t)input.size);
    ENSURE(found.kind == FX_FILE_UNKNOWN || found.name);
    ENSURE(found.repair_size <= sizeof found.repair && found.repair_at >= 0);
    ENSURE(!found.repair_size || (size_t)found.repair_at + found.repair_size <= input.size);
    fx_close(fd);
}

const fuzz_target audio_targets[] = {{"audio_length", audio_length}, {"container", container}, {0}};
