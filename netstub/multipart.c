/* Finds a field in a multipart/form-data body (RFC 7578) without copying anything. */
#include "netstub/message.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum {
    BOUNDARY_LIMIT = 200
};

/* The value of a `; name=value` parameter in a block of headers, quoted or not. */
static fx_span parameter(fx_span headers, const char *name) {
    size_t length = strlen(name);
    const char *end = headers.bytes + headers.size;
    bool quoted = false;
    for (const char *at = headers.bytes; at < end; at++) {
        quoted = quoted != (*at == '"');
        if (quoted || *at != ';')
            continue;
        const char *key = at + 1;
        while (key < end && (*key == ' ' || *key == '\t'))
            key++;
        if ((size_t)(end - key) < length + 2 || strncasecmp(key, name, length) != 0 ||
            key[length] != '=')
            continue;
        const char *value = key + length + 1;
        const char *stops = *value == '"' ? "\"" : "; \r\n";
        value += *value == '"';
        const char *stop = value;
        while (stop < end && !strchr(stops, *stop))
            stop++;
        return (fx_span){value, (size_t)(stop - value)};
    }
    return (fx_span){0};
}

static const char *find(const char *from, const char *end, const char *text) {
    return memmem(from, (size_t)(end - from), text, strlen(text));
}

fx_span fx_request_form_field(const fx_request *request, const char *name) {
    const char *type = fx_request_header(request, "Content-Type");
    fx_span boundary = type ? parameter((fx_span){type, strlen(type)}, "boundary") : (fx_span){0};
    if (boundary.size == 0 || boundary.size > BOUNDARY_LIMIT)
        return (fx_span){0};
    char delimiter[BOUNDARY_LIMIT + 8];
    snprintf(delimiter, sizeof delimiter, "\r\n--%.*s", (int)boundary.size, boundary.bytes);

    const char *end = (const char *)request->body + request->body_size;
    const char *part = find(request->body, end, delimiter + 2); /* the first has no line break */
    while (part) {
        const char *blank_line = find(part, end, "\r\n\r\n");
        const char *next = blank_line ? find(blank_line + 4, end, delimiter) : NULL;
        if (next &&
            fx_span_is(parameter((fx_span){part, (size_t)(blank_line - part)}, "name"), name))
            return (fx_span){blank_line + 4, (size_t)(next - blank_line - 4)};
        part = next;
    }
    return (fx_span){0};
}
