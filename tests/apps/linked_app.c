/* A bench build that types at once. Its arguments are words that change what it does. */
#include <curl/curl.h>
#include <fixture/fixture.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char **words;
static FILE *heard;

/* What follows "name=", or "" for the bare word, or NULL. */
static const char *word(const char *name) {
    size_t length = strlen(name);
    for (char **each = words; *each; each++)
        if (strncmp(*each, name, length) == 0 && (!(*each)[length] || (*each)[length] == '='))
            return *each + length + ((*each)[length] == '=');
    return NULL;
}

static int on_block(const void *input, void *output, unsigned long frames,
                    const PaStreamCallbackTimeInfo *times, PaStreamCallbackFlags flags,
                    void *user) {
    (void)output, (void)times, (void)flags, (void)user;
    FX_FRAME();
    FX_VALUE("block", frames);
    if (heard)
        fwrite(input, sizeof(int16_t), frames, heard);
    return paContinue;
}

static void *emit_ticks(void *count) {
    for (long i = 0; i < *(long *)count; i++)
        FX_EVENT("tick");
    return NULL;
}

static void flood(long total) {
    long each = total / 8;
    pthread_t threads[4];
    pid_t child = fork();
    for (size_t i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, emit_ticks, &each);
    for (size_t i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    if (child == 0)
        _exit(0);
    waitpid(child, NULL, 0);
}

static void type_reply_of(const fx_netstub *stub) {
    char url[128];
    char reply[256] = "";
    snprintf(url, sizeof url, "%s/listen", fx_netstub_url(stub));
    FILE *file = fmemopen(reply, sizeof reply - 1, "w");
    CURL *client = curl_easy_init();
    curl_easy_setopt(client, CURLOPT_URL, url);
    curl_easy_setopt(client, CURLOPT_WRITEDATA, file);
    FX_BEGIN("upload");
    curl_easy_perform(client);
    FX_END("upload");
    curl_easy_cleanup(client);
    fclose(file);
    fx_type("…");
    fx_erase(1);
    fx_type(reply);
}

int main(int argc, char **argv) {
    (void)argc;
    words = argv;
    fx_error error;
    fx_mic *mic = fx_mic_attach(&(fx_mic_config){16000, 1, paInt16, 320, on_block, NULL}, &error);
    if (!mic) {
        printf("%s, and fx_type gives %d\n", error.message, fx_type("text"));
        return 0;
    }
    fx_netstub *stub = word("stub") ? fx_netstub_start(NULL) : NULL;
    if (stub)
        fx_netstub_add_reply(
            stub, &(fx_reply){.path = "/listen", .content_type = "text/plain", .body = "{text}"},
            NULL);
    const char *flood_size = word("flood");
    const char *dump = word("dump");
    if (flood_size)
        flood(strtol(flood_size, NULL, 10));
    fx_hotkey *hotkey = fx_hotkey_attach(NULL, NULL, NULL);
    while (poll(&(struct pollfd){.fd = fx_hotkey_fd(hotkey), .events = POLLIN}, 1, -1) > 0) {
        if (fx_hotkey_next(hotkey) == FX_KEY_DOWN) {
            heard = dump ? fopen(dump, "w") : NULL;
            fx_mic_start(mic, NULL);
            continue;
        }
        if (stub)
            type_reply_of(stub);
        else
            fx_type("hello");
        fx_mic_abort(mic);
        if (heard)
            fclose(heard);
    }
    return 1;
}
