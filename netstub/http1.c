#include "netstub/http1.h"

#include <http_parser.h>
#include <stdlib.h>
#include <strings.h>

struct fx_http1 {
    http_parser parser;
    fx_message *message;
    fx_http1_progress progress;
    bool in_value;
    bool keep_alive;
};

static int halt(http_parser *parser, fx_http1_progress progress) {
    ((fx_http1 *)parser->data)->progress = progress;
    http_parser_pause(parser, 1);
    return 0;
}

static int on_begin(http_parser *parser) {
    fx_http1 *http = parser->data;
    fx_message_clear(http->message);
    http->in_value = false;
    return 0;
}

static int on_target(http_parser *parser, const char *bytes, size_t size) {
    fx_buffer_append(&((fx_http1 *)parser->data)->message->target, bytes, size);
    return 0;
}

/* Names and values arrive in pieces, so one ends only when the other begins. */
static int add_header_text(fx_http1 *http, bool is_value, const char *bytes, size_t size) {
    if (http->in_value != is_value)
        fx_buffer_append(&http->message->headers, "", 1);
    http->in_value = is_value;
    fx_buffer_append(&http->message->headers, bytes, size);
    return http->message->headers.size > 2 * HTTP_MAX_HEADER_SIZE; /* trailers count too */
}

static int on_name(http_parser *parser, const char *bytes, size_t size) {
    return add_header_text(parser->data, false, bytes, size);
}

static int on_value(http_parser *parser, const char *bytes, size_t size) {
    return add_header_text(parser->data, true, bytes, size);
}

static int on_headers_end(http_parser *parser) {
    fx_message *message = ((fx_http1 *)parser->data)->message;
    if (parser->flags & F_CONTENTLENGTH) {
        if (parser->content_length > FX_BODY_LIMIT)
            return halt(parser, FX_HTTP1_TOO_LARGE);
        fx_buffer_reserve(&message->body, parser->content_length);
    }
    /* An offer to change protocol is declined by answering as usual. */
    parser->upgrade = 0;
    const char *expectation = fx_request_header(&message->request, "Expect");
    if (expectation && strcasecmp(expectation, "100-continue") == 0)
        ((fx_http1 *)parser->data)->progress = FX_HTTP1_AWAITS_CONTINUE;
    return 0;
}

static int on_body(http_parser *parser, const char *bytes, size_t size) {
    fx_buffer *body = &((fx_http1 *)parser->data)->message->body;
    if (body->size + size > FX_BODY_LIMIT)
        return halt(parser, FX_HTTP1_TOO_LARGE);
    fx_buffer_append(body, bytes, size);
    return body->failed ? halt(parser, FX_HTTP1_TOO_LARGE) : 0;
}

static int on_end(http_parser *parser) {
    ((fx_http1 *)parser->data)->keep_alive = http_should_keep_alive(parser);
    return halt(parser, FX_HTTP1_COMPLETE);
}

fx_http1 *fx_http1_create(fx_message *message) {
    fx_http1 *http = calloc(1, sizeof *http);
    if (http) {
        http_parser_init(&http->parser, HTTP_REQUEST);
        http->parser.data = http;
        http->message = message;
    }
    return http;
}

void fx_http1_destroy(fx_http1 *http) {
    free(http);
}

fx_http1_progress fx_http1_feed(fx_http1 *http, const char *bytes, size_t size, size_t *used) {
    static const http_parser_settings settings = {
        .on_message_begin = on_begin,
        .on_url = on_target,
        .on_header_field = on_name,
        .on_header_value = on_value,
        .on_headers_complete = on_headers_end,
        .on_body = on_body,
        .on_message_complete = on_end,
    };
    http->progress = FX_HTTP1_NEEDS_MORE;
    http->keep_alive = false;
    *used = http_parser_execute(&http->parser, &settings, bytes, size);
    if (HTTP_PARSER_ERRNO(&http->parser) == HPE_PAUSED)
        http_parser_pause(&http->parser, 0);
    return HTTP_PARSER_ERRNO(&http->parser) == HPE_OK ? http->progress : FX_HTTP1_MALFORMED;
}

const char *fx_http1_method(const fx_http1 *http) {
    return http_method_str(http->parser.method);
}

void fx_http1_write_continue(fx_buffer *output) {
    fx_buffer_printf(output, "HTTP/1.1 100 Continue\r\n\r\n");
}

bool fx_http1_write_response(const fx_http1 *http, const fx_response *response, fx_buffer *output) {
    bool bodiless = response->status == 204 || response->status == 304;
    fx_buffer_printf(
        output,
        "HTTP/1.1 %d %s\r\nContent-Type: %s\r\nContent-Length: %zu\r\nConnection: %s\r\n\r\n",
        response->status, http_status_str((enum http_status)response->status),
        response->content_type, bodiless ? 0 : response->body.size,
        http->keep_alive ? "keep-alive" : "close");
    if (!bodiless && http->parser.method != HTTP_HEAD)
        fx_buffer_append(output, response->body.data, response->body.size);
    return http->keep_alive;
}
