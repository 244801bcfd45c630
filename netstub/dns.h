#ifndef NETSTUB_DNS_H
#define NETSTUB_DNS_H

#include <netinet/in.h>
#include <stddef.h>

enum {
    FX_DNS_ANSWER_SIZE = 16
};

/* Turns the query into its reply, in place, so `packet` needs room for an answer past `size`.
 * Returns the reply's size, or 0 for no reply. */
size_t fx_dns_answer(uint8_t *packet, size_t size, struct in_addr address);

#endif
