#ifndef CORE_ERROR_H
#define CORE_ERROR_H

#include <fixture/core.h>

void fx_error_set(fx_error *error, fx_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Blames the machine, and appends the text of errno. */
void fx_error_set_errno(fx_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Puts context, such as a file and line, before the message. */
void fx_error_prefix(fx_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* calloc that reports its failure. */
void *fx_allocate(size_t size, fx_error *error);

/* For `return fx_fail(…)`. Macros, so that analysers see the false. */
#define fx_fail(...) (fx_error_set(__VA_ARGS__), false)
#define fx_fail_errno(...) (fx_error_set_errno(__VA_ARGS__), false)

#endif
