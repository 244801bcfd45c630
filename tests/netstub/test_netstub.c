#include "core/clock.h"
#include "core/file.h"
#include "fixtures/util/json.h"
#include "tests/support/support.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <fixture/netstub.h>
#include <unistd.h>

#define TRANSCRIBE "/v1/audio/transcriptions"
#define AWKWARD "She said \"été\" \\ 日本語"

static fx_netstub *stub;
static CURL *client;
static GString *reply;

static size_t gather(char *bytes, size_t size, size_t count, void *text) {
    g_string_append_len(text, bytes, (gssize)(size * count));
    return size * count;
}

static int start(void **state) {
    (void)state;
    stub = fx_netstub_start(NULL);
    client = curl_easy_init();
    reply = g_string_new("");
    curl_easy_setopt(client, CURLOPT_PROXY, "");
    curl_easy_setopt(client, CURLOPT_WRITEFUNCTION, gather);
    curl_easy_setopt(client, CURLOPT_WRITEDATA, reply);
    curl_easy_setopt(client, CURLOPT_TIMEOUT, 60L);
    curl_easy_setopt(client, CURLOPT_EXPECT_100_TIMEOUT_MS, 120000L);
    return stub && fx_netstub_set_transcript(stub, AWKWARD, NULL) ? 0 : -1;
}

static int stop(void **state) {
    (void)state;
    curl_easy_cleanup(client);
    fx_netstub_stop(stub);
    g_string_free(reply, TRUE);
    return 0;
}

/* The HTTP status, or minus curl's error. */
static long fetch(const char *origin, const char *path) {
    g_autofree char *url = g_strdup_printf("%s:%u%s", origin, fx_netstub_port(stub), path);
    long status = 0;
    g_string_truncate(reply, 0);
    curl_easy_setopt(client, CURLOPT_URL, url);
    CURLcode result = curl_easy_perform(client);
    curl_easy_getinfo(client, CURLINFO_RESPONSE_CODE, &status);
    return result == CURLE_OK ? status : -(long)result;
}

static long upload(const char *origin, const char *audio, size_t size, const char *format) {
    curl_mime *form = curl_mime_init(client);
    curl_mimepart *part = curl_mime_addpart(form);
    curl_mime_name(part, "file");
    curl_mime_filename(part, "; name=\"response_format\".wav");
    curl_mime_data(part, audio, size);
    if (format) {
        part = curl_mime_addpart(form);
        curl_mime_name(part, "response_format");
        curl_mime_data(part, format, CURL_ZERO_TERMINATED);
    }
    curl_easy_setopt(client, CURLOPT_MIMEPOST, form);
    long status = fetch(origin, TRANSCRIBE);
    curl_easy_setopt(client, CURLOPT_MIMEPOST, NULL);
    curl_easy_setopt(client, CURLOPT_HTTPGET, 1L);
    curl_mime_free(form);
    return status;
}

static void each_format_is_answered_on_one_connection(void **state) {
    (void)state;
    /* Half a second at 8 kHz, with the stale lengths of a recorder that was killed. */
    char wav[44 + 8000] =
        "RIFF\xff\xff\xff\x7fWAVEfmt "
        "\x10\0\0\0\1\0\1\0\x40\x1f\0\0\x80\x3e\0\0\2\0\x10\0data\xff\xff\xff\x7f";
    assert_int_equal(upload("http://127.0.0.1", wav, sizeof wav, "text"), 200);
    assert_string_equal(reply->str, AWKWARD "\n");
    const char *const formats[] = {NULL, "json", "verbose_json"};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        assert_int_equal(upload("http://127.0.0.1", wav, sizeof wav, formats[i]), 200);
        json_auto_t *answer = json_loads(reply->str, 0, NULL);
        assert_string_equal(text_at(answer, "text"), AWKWARD);
        assert_true(i < 2 ? json_object_size(answer) == 1 : number_at(answer, "duration") == 0.5);
        long new_connections = -1;
        curl_easy_getinfo(client, CURLINFO_NUM_CONNECTS, &new_connections);
        assert_int_equal(new_connections, 0);
    }
}

static void a_chunked_upload_that_awaits_continue_arrives_whole_over_tls(void **state) {
    (void)state;
    enum {
        SIZE = 3 << 20
    };
    g_autofree char *audio = g_malloc(SIZE);
    for (size_t i = 0; i < SIZE; i++)
        audio[i] = "\r\n--\0x"[i % 7];
    assert_int_equal(upload("https://localhost", "x", 1, NULL), -CURLE_PEER_FAILED_VERIFICATION);

    const char *pem = fx_netstub_authority(stub);
    struct curl_blob authority = {(void *)pem, strlen(pem), CURL_BLOB_COPY};
    struct curl_slist *headers = curl_slist_append(
        curl_slist_append(NULL, "Transfer-Encoding: chunked"), "Expect: 100-continue");
    curl_easy_setopt(client, CURLOPT_CAINFO_BLOB, &authority);
    curl_easy_setopt(client, CURLOPT_HTTPHEADER, headers);
    assert_int_equal(upload("https://localhost", audio, SIZE, "text"), 200);
    assert_int_equal(upload("https://127.0.0.1", "x", 1, "text"), 200);
    curl_slist_free_all(headers);
    const fx_request *request = fx_netstub_request(stub, 0, PATIENCE, NULL);
    REQUIRE(request);
    assert_true(request->tls);
    assert_string_equal(fx_request_header(request, "transfer-encoding"), "chunked");
    assert_int_equal(request->audio_size, SIZE);
    assert_memory_equal(request->audio, audio, SIZE);
}

static void what_it_cannot_serve_is_refused_with_the_reason(void **state) {
    (void)state;
    assert_int_equal(fetch("http://127.0.0.1", "/v2/listen"), 404);
    assert_contains(reply->str, "no service is known");
    assert_int_equal(upload("http://127.0.0.1", "", 0, NULL), 400);
    assert_contains(reply->str, "no audio");
    assert_int_equal(upload("http://127.0.0.1", "x", 1, "srt"), 400);
    assert_contains(reply->str, "response_format");
}

static void added_replies_come_first_in_order_and_run_out(void **state) {
    (void)state;
    fx_error error;
    assert_true(fx_netstub_add_reply(
        stub, &(fx_reply){.path = TRANSCRIBE, .status = 429, .times = 1}, NULL));
    assert_true(fx_netstub_add_reply(stub,
                                     &(fx_reply){.method = "GET",
                                                 .path = "/v*/listen",
                                                 .body = "{\"heard\":\"{text}\"}",
                                                 .delay_ns = 50 * FX_MILLISECOND},
                                     NULL));
    assert_int_equal(upload("http://127.0.0.1", "x", 1, NULL), 429);
    assert_int_equal(upload("http://127.0.0.1", "x", 1, NULL), 200);
    int64_t before = fx_now();
    assert_int_equal(fetch("http://127.0.0.1", "/v2/listen?model=a"), 200);
    assert_true(fx_now() - before >= 50 * FX_MILLISECOND);
    json_auto_t *answer = json_loads(reply->str, 0, NULL);
    assert_string_equal(text_at(answer, "heard"), AWKWARD);
    assert_false(
        fx_netstub_add_reply(stub, &(fx_reply){.path = "/", .content_type = "a\r\nX: y"}, &error));
    assert_contains(error.message, "one line");
    assert_false(fx_netstub_set_transcript(stub, "\xff", &error));
    assert_null(fx_netstub_request(stub, 3, 0, &error));
    assert_int_equal(error.status, FX_TIMEOUT);
}

static int send_raw(const char *text) {
    struct sockaddr_in address = {
        AF_INET, htons(fx_netstub_port(stub)), {htonl(INADDR_LOOPBACK)}, {0}};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE(connect(fd, (void *)&address, sizeof address) == 0 &&
            fx_write_all(fd, text, strlen(text)));
    return fd;
}

static const char *read_to_end(int fd) {
    char bytes[1024];
    g_string_truncate(reply, 0);
    for (ssize_t count; (count = read(fd, bytes, sizeof bytes)) > 0;)
        g_string_append_len(reply, bytes, count);
    close(fd);
    return reply->str;
}

static void nothing_is_answered_before_the_last_byte(void **state) {
    (void)state;
    int slow = send_raw("POST /x HTTP/1.1\r\nConnection: close\r\nContent-Length: 4\r\n\r\nabc");
    assert_int_equal(fetch("http://127.0.0.1", "/v1/models"), 200); /* it has had its turn by now */
    assert_false(fx_wait_readable(slow, 0));
    assert_int_equal(fx_netstub_request_count(stub), 1);
    assert_true(fx_write_all(slow, "d", 1));
    assert_contains(read_to_end(slow), "HTTP/1.1 404");
}

static void odd_clients_are_served_or_refused(void **state) {
    (void)state;
    close(send_raw("")); /* a connectivity check */
    assert_contains(read_to_end(send_raw("GET /v1/models HTTP/1.1\r\n\r\nGET /b HTTP/1.0\r\n\r\n")),
                    "]}HTTP/1.1 404");
    assert_contains(read_to_end(send_raw("not http\r\n\r\n")), "HTTP/1.1 400");
    assert_contains(
        read_to_end(send_raw("POST / HTTP/1.1\r\nContent-Length: 999999999999\r\n\r\n")),
        "HTTP/1.1 413");
    assert_contains(
        read_to_end(send_raw("POST " TRANSCRIBE
                             " HTTP/1.1\r\nConnection: Upgrade, close\r\nUpgrade: h2c\r\nEmpty:\r\n"
                             "Content-Type: audio/wav\r\nContent-Length: 1\r\n\r\nx")),
        "HTTP/1.1 200");
}

#define WITH_STUB(test) cmocka_unit_test_setup_teardown(test, start, stop)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_STUB(each_format_is_answered_on_one_connection),
        WITH_STUB(a_chunked_upload_that_awaits_continue_arrives_whole_over_tls),
        WITH_STUB(what_it_cannot_serve_is_refused_with_the_reason),
        WITH_STUB(added_replies_come_first_in_order_and_run_out),
        WITH_STUB(nothing_is_answered_before_the_last_byte),
        WITH_STUB(odd_clients_are_served_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
