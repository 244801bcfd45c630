/* Names a request for the log and for people, without any key that the client put in it. */
#ifndef NETSTUB_ADDRESS_H
#define NETSTUB_ADDRESS_H

#include "netstub/message.h"

enum {
    FX_ADDRESS_SIZE = 320
};

/* As much of a client's text as fits, with each word that looks like a key replaced. */
void fx_hide_keys(const char *text, char *shown, size_t size);

/* Without a user, parameters, a query or a fragment. `scheme` is "http" or "ws". */
void fx_request_path(const fx_request *request, char *path, size_t size);
void fx_request_address(const fx_request *request, const char *scheme,
                        char address[FX_ADDRESS_SIZE]);

#endif
