#include "netstub/transport.h"

#include "core/file.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <string.h>
#include <sys/socket.h>

static void enable(int socket, int option) {
    const int on = 1;
    setsockopt(socket, IPPROTO_TCP, option, &on, sizeof on);
}

void fx_transport_init(fx_transport *transport, int socket, fx_authority *authority) {
    *transport = (fx_transport){.socket = socket, .authority = authority};
    enable(socket, TCP_NODELAY);
}

void fx_transport_finish(fx_transport *transport) {
    SSL_free(transport->tls);
    fx_close(transport->socket);
}

static ssize_t plain_outcome(ssize_t result, ssize_t when_blocked) {
    if (result >= 0)
        return result;
    return errno == EAGAIN || errno == EINTR ? when_blocked : FX_TRANSPORT_CLOSED;
}

static ssize_t tls_outcome(const fx_transport *transport, int result) {
    if (result > 0)
        return result;
    int problem = SSL_get_error(transport->tls, result);
    int alert = ERR_GET_REASON(ERR_peek_error()) - SSL_AD_REASON_OFFSET;
    ERR_clear_error();
    if (problem == SSL_ERROR_WANT_READ)
        return FX_TRANSPORT_AWAITS_READ;
    if (problem == SSL_ERROR_WANT_WRITE)
        return FX_TRANSPORT_AWAITS_WRITE;
    return alert == SSL_AD_UNKNOWN_CA || alert == SSL_AD_BAD_CERTIFICATE ||
                   alert == SSL_AD_CERTIFICATE_UNKNOWN
               ? FX_TRANSPORT_DISTRUSTED
               : FX_TRANSPORT_CLOSED;
}

static ssize_t read_bytes(fx_transport *transport, void *bytes, size_t size) {
    if (!transport->sniffed) {
        uint8_t first = 0;
        ssize_t peeked = recv(transport->socket, &first, 1, MSG_PEEK);
        if (peeked <= 0)
            return plain_outcome(peeked, FX_TRANSPORT_AWAITS_READ);
        transport->sniffed = true;
        if (first == SSL3_RT_HANDSHAKE) {
            transport->tls = fx_authority_accept(transport->authority, transport->socket);
            if (!transport->tls)
                return FX_TRANSPORT_CLOSED;
        }
    }
    if (transport->tls)
        return tls_outcome(transport, SSL_read(transport->tls, bytes, (int)size));
    return plain_outcome(recv(transport->socket, bytes, size, 0), FX_TRANSPORT_AWAITS_READ);
}

ssize_t fx_transport_read(fx_transport *transport, void *bytes, size_t size) {
    ssize_t result = read_bytes(transport, bytes, size);
    /* A client under Nagle's algorithm would otherwise wait 40 ms for a delayed ACK. */
    if (result == FX_TRANSPORT_AWAITS_READ)
        enable(transport->socket, TCP_QUICKACK);
    return result;
}

ssize_t fx_transport_write(fx_transport *transport, const void *bytes, size_t size) {
    if (transport->tls)
        return tls_outcome(transport, SSL_write(transport->tls, bytes, (int)size));
    return plain_outcome(send(transport->socket, bytes, size, MSG_NOSIGNAL),
                         FX_TRANSPORT_AWAITS_WRITE);
}

const char *fx_transport_tls_host(const fx_transport *transport) {
    const char *host = SSL_get_servername(transport->tls, TLSEXT_NAMETYPE_host_name);
    return host ? host : "an address";
}

bool fx_transport_is_http2(const fx_transport *transport) {
    const unsigned char *name = NULL;
    unsigned size = 0;
    if (transport->tls)
        SSL_get0_alpn_selected(transport->tls, &name, &size);
    return size == 2 && memcmp(name, "h2", size) == 0;
}
