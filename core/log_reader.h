/* Reads a log while others write it. It trusts nothing there, since the app can reach the file. */
#ifndef CORE_LOG_READER_H
#define CORE_LOG_READER_H

#include "core/buffer.h"
#include "core/log.h"

/* Start from zeroes. */
typedef struct fx_log_reader {
    uint64_t next;
    fx_buffer pending; /* uint64_t indexes that were reserved but not written when last seen */
    fx_buffer text;
    uint64_t damaged; /* records that no writer of this version would make */
} fx_log_reader;

/* The event and its text last until the callback returns. */
typedef void fx_event_handler(void *context, const fx_event *event);

/* Hands over each event completed since the last call. A writer that is stopped halfway through
 * a record holds up nobody else's events. */
void fx_log_read(fx_log_reader *reader, const fx_log *log, fx_event_handler *handle, void *context);
void fx_log_reader_finish(fx_log_reader *reader);

#endif
