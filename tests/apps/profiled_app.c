/* A bench build whose costs are known. It does each kind of work once at launch, and a different
 * amount between key-up and typing. Its arguments are NAME=NUMBER. */
#define FIXTURE_ENABLE
#include <fixture/audio.h>
#include <fixture/hid.h>
#include <fixture/signpost.h>
#include <fixture/typestub.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* The barrier keeps a last call from becoming a jump, which would leave no frame. */
#define OWN_FRAME __attribute__((noinline))
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")

static char **words;
static void *volatile kept;

static long amount(const char *name) {
    size_t length = strlen(name);
    for (char **each = words; *each; each++)
        if (strncmp(*each, name, length) == 0 && (*each)[length] == '=')
            return strtol(*each + length + 1, NULL, 10);
    return 0;
}

static inline __attribute__((always_inline)) void count_to(long limit) {
    for (long i = 0; i < limit; i++)
        KEEP_FRAME();
}

static inline __attribute__((always_inline)) long cpu_microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* By the thread's own CPU time, so that a busy machine changes nothing. */
static inline __attribute__((always_inline)) void burn(const char *name) {
    for (long end = cpu_microseconds() + 1000 * amount(name); cpu_microseconds() < end;)
        count_to(100000);
}

static OWN_FRAME void burn_at_launch(void) {
    burn("launch");
}

static OWN_FRAME void burn_in_trial(void) {
    burn("trial");
}

static OWN_FRAME void burn_steadily(void) {
    burn("steady");
}

static OWN_FRAME void *burn_in_thread(void *unused) {
    burn("thread");
    return unused;
}

static OWN_FRAME void burn_in_library(void) {
    static char text[1 << 20];
    for (long end = cpu_microseconds() + 1000 * amount("library"); cpu_microseconds() < end;)
        kept = memfrob(text, sizeof text);
}

static OWN_FRAME void allocate_at_launch(void) {
    for (long i = 0; i < amount("kept"); i++)
        kept = malloc(1 << 20);
}

static OWN_FRAME void allocate_in_trial(void) {
    for (long i = 0, count = amount("allocations"); i < count; i++) {
        kept = malloc(1024);
        free(kept);
    }
}

static OWN_FRAME void touch_pages(long count) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t size = (size_t)count * page;
    volatile char *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((void *)memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        memory[at] = 1;
    munmap((void *)memory, size);
}

static OWN_FRAME void answer(void) {
    long pages = amount("pages");
    long steps = amount("steps");
    long naps = amount("naps");
    touch_pages(pages);
    FX_BEGIN("work");
    touch_pages(pages);
    count_to(steps);
    for (long i = 0; i < naps; i++)
        usleep(1000);
    allocate_in_trial();
    FX_END("work");
    touch_pages(pages);
    burn_in_trial();
    burn_steadily();
    burn_in_library();
    pthread_t worker;
    if (amount("thread") && pthread_create(&worker, NULL, burn_in_thread, NULL) == 0)
        pthread_join(worker, NULL);
    fx_type("hello");
    KEEP_FRAME();
}

static int on_block(const void *input, void *output, unsigned long frames,
                    const PaStreamCallbackTimeInfo *times, PaStreamCallbackFlags flags,
                    void *user) {
    (void)input, (void)output, (void)frames, (void)times, (void)flags, (void)user;
    return paContinue;
}

int main(int argc, char **argv) {
    (void)argc;
    words = argv;
    burn_at_launch();
    allocate_at_launch();
    fx_mic *mic = fx_mic_attach(&(fx_mic_config){16000, 1, paInt16, 320, on_block, NULL}, NULL);
    fx_hotkey *hotkey = fx_hotkey_attach(NULL, NULL, NULL);
    FX_EVENT("ready");
    while (hotkey &&
           poll(&(struct pollfd){.fd = fx_hotkey_fd(hotkey), .events = POLLIN}, 1, -1) > 0) {
        if (fx_hotkey_next(hotkey) == FX_KEY_DOWN) {
            fx_mic_start(mic, NULL);
            continue;
        }
        fx_mic_abort(mic);
        answer();
    }
    return 1;
}
