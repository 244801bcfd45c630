// clang-format off
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
// clang-format on

#include <curl/curl.h>
#include <fixture/netstub.h>
#include <stdio.h>

/* The app's own client. */
static void transcribe(const char *origin, const char *audio, char *reply, size_t size) {
    char url[128];
    snprintf(url, sizeof url, "%s/v1/audio/transcriptions", origin);
    FILE *output = fmemopen(reply, size, "w");
    CURL *curl = curl_easy_init();
    curl_mime *form = curl_mime_init(curl);
    curl_mimepart *part = curl_mime_addpart(form);
    curl_mime_name(part, "file");
    curl_mime_data(part, audio, CURL_ZERO_TERMINATED);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_MIMEPOST, form);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, output);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    if (curl_easy_perform(curl) != CURLE_OK)
        curl_easy_perform(curl); /* one retry */
    curl_easy_cleanup(curl);
    curl_mime_free(form);
    fclose(output);
}

static void the_client_retries_after_a_server_error(void **state) {
    (void)state;
    char reply[128] = "";
    fx_netstub *stub = fx_netstub_start(NULL);
    fx_netstub_set_transcript(stub, "Good morning.", NULL);
    fx_netstub_add_reply(stub, &(fx_reply){.path = "*", .status = 500, .times = 1}, NULL);

    transcribe(fx_netstub_url(stub), "RIFF", reply, sizeof reply);

    assert_string_equal(reply, "{\"text\":\"Good morning.\"}");
    assert_int_equal(fx_netstub_request_count(stub), 2);
    const fx_request *retry = fx_netstub_request(stub, 1, 0, NULL);
    assert_int_equal(retry->audio_size, 4);
    assert_memory_equal(retry->audio, "RIFF", 4);
    fx_netstub_stop(stub);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_client_retries_after_a_server_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
