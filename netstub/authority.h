/* A certificate authority that lives only in memory, and vouches for any host. */
#ifndef NETSTUB_AUTHORITY_H
#define NETSTUB_AUTHORITY_H

#include <fixture/core.h>
#include <openssl/ssl.h>

typedef struct fx_authority fx_authority;

fx_authority *fx_authority_create(fx_error *error);
void fx_authority_destroy(fx_authority *authority);

const char *fx_authority_pem(const fx_authority *authority);

/* A server's session over `socket`, which it takes over, and which must tell its descriptor.
 * A host's certificate is minted when it is first asked for. */
SSL *fx_authority_accept(fx_authority *authority, BIO *socket);

#endif
