/* Unpacks a request's body. */
#include "netstub/message.h"

#define ZLIB_CONST
#include <strings.h>
#include <zlib.h>

enum {
    GZIP_OR_ZLIB = MAX_WBITS + 32,
    STEP = 256 * 1024
};

/* Z_STREAM_END if all of it was unpacked, and Z_MEM_ERROR if it is too large. */
static int unpack(const fx_buffer *packed, fx_buffer *plain) {
    z_stream stream = {.next_in = (const Bytef *)packed->data, .avail_in = (uInt)packed->size};
    int result = inflateInit2(&stream, GZIP_OR_ZLIB);
    while (result == Z_OK) {
        if (!fx_buffer_reserve(plain, STEP)) {
            result = Z_MEM_ERROR;
            break;
        }
        stream.next_out = (Bytef *)plain->data + plain->size;
        stream.avail_out = STEP;
        result = inflate(&stream, Z_NO_FLUSH);
        fx_buffer_truncate(plain, plain->size + STEP - stream.avail_out);
        if (plain->size > FX_BODY_LIMIT)
            result = Z_MEM_ERROR;
        else if (result == Z_STREAM_END && stream.avail_in > 0)
            result = inflateReset(&stream); /* a gzip file may have several members */
    }
    inflateEnd(&stream);
    return result;
}

bool fx_message_is_packed(const fx_message *message) {
    const char *encoding = fx_request_header(&message->request, "Content-Encoding");
    return encoding && *encoding && strcasecmp(encoding, "identity") != 0;
}

void fx_message_decode(fx_message *message, fx_response *response) {
    const char *encoding = fx_request_header(&message->request, "Content-Encoding");
    if (strcasecmp(encoding, "gzip") != 0 && strcasecmp(encoding, "deflate") != 0) {
        fx_response_refuse(response, 415, "Content-Encoding is not gzip or deflate");
        return;
    }
    fx_buffer plain = {0};
    int result = unpack(&message->body, &plain);
    if (result == Z_STREAM_END) {
        fx_buffer_finish(&message->body);
        message->body = plain;
        return;
    }
    fx_buffer_finish(&plain);
    if (result == Z_MEM_ERROR)
        fx_response_refuse(response, 413, FX_BODY_TOO_LARGE);
    else
        fx_response_refuse(response, 400,
                           "the body is cut short, or not packed as Content-Encoding says");
}
