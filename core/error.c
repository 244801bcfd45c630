#include "core/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void append(fx_error *error, const char *text) {
    size_t used = strlen(error->message);
    size_t length = strnlen(text, sizeof error->message - used - 1);
    memcpy(error->message + used, text, length);
    error->message[used + length] = '\0';
}

void fx_error_set(fx_error *error, fx_status status, const char *format, ...) {
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
}

void fx_error_set_errno(fx_error *error, const char *format, ...) {
    int number = errno;
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    append(error, ": ");
    append(error, strerror(number));
    error->status = FX_MACHINE;
    errno = number;
}

void fx_error_prefix(fx_error *error, const char *format, ...) {
    if (!error)
        return;
    fx_error cause = *error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    append(error, cause.message);
}

void *fx_allocate(size_t size, fx_error *error) {
    void *memory = calloc(1, size);
    if (!memory)
        fx_error_set(error, FX_MACHINE, "out of memory: could not allocate %zu bytes", size);
    return memory;
}
