#include "netstub/authority.h"

#include "core/buffer.h"
#include "core/error.h"

#include <netdb.h>
#include <openssl/err.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>
#include <stdlib.h>

enum {
    DAY = 24 * 60 * 60,
    HOST_LIMIT = 256,
    CACHED_HOSTS = 32,
    READ_AHEAD = 96 * 1024
};

struct fx_authority {
    EVP_PKEY *key;
    EVP_PKEY *host_key;
    X509 *root;
    SSL_CTX *context;
    fx_buffer pem;
    struct {
        char host[HOST_LIMIT];
        X509 *certificate;
    } cache[CACHED_HOSTS];
    size_t minted;
};

static bool extend(X509 *certificate, X509 *issuer, int kind, const char *value) {
    X509V3_CTX context;
    X509V3_set_ctx(&context, issuer, certificate, NULL, NULL, 0);
    X509_EXTENSION *extension = X509V3_EXT_conf_nid(NULL, &context, kind, value);
    bool added = extension && X509_add_ext(certificate, extension, -1);
    X509_EXTENSION_free(extension);
    return added;
}

static bool name_host(X509 *certificate, const char *host) {
    ASN1_OCTET_STRING *address = a2i_IPADDRESS(host);
    GENERAL_NAME *name = a2i_GENERAL_NAME(NULL, NULL, NULL, address ? GEN_IPADD : GEN_DNS, host, 0);
    GENERAL_NAMES *names = GENERAL_NAMES_new();
    bool listed = name && names && sk_GENERAL_NAME_push(names, name) > 0;
    bool named = listed && X509_add1_ext_i2d(certificate, NID_subject_alt_name, names, 0, 0) == 1;
    if (!listed)
        GENERAL_NAME_free(name);
    GENERAL_NAMES_free(names);
    ASN1_OCTET_STRING_free(address);
    return named;
}

/* The root when `host` is NULL. Strict clients insist on every extension here. */
static X509 *mint(const fx_authority *authority, const char *host) {
    X509 *made = X509_new();
    X509 *issuer = host ? authority->root : made;
    const char *title = host ? "fixturekit stub" : "fixturekit authority for one run";
    uint64_t serial = 0;
    if (made && RAND_bytes((unsigned char *)&serial, sizeof serial) == 1 &&
        X509_set_version(made, X509_VERSION_3) &&
        ASN1_INTEGER_set_uint64(X509_get_serialNumber(made), serial | 1) &&
        X509_gmtime_adj(X509_getm_notBefore(made), -DAY) &&
        X509_gmtime_adj(X509_getm_notAfter(made), 30L * DAY) &&
        X509_set_pubkey(made, host ? authority->host_key : authority->key) &&
        X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "CN", MBSTRING_ASC,
                                   (const unsigned char *)title, -1, -1, 0) &&
        X509_set_issuer_name(made, X509_get_subject_name(issuer)) &&
        extend(made, issuer, NID_basic_constraints, host ? "CA:FALSE" : "critical,CA:TRUE") &&
        extend(made, issuer, NID_key_usage,
               host ? "critical,digitalSignature" : "critical,keyCertSign,cRLSign") &&
        extend(made, issuer, NID_subject_key_identifier, "hash") &&
        extend(made, issuer, NID_authority_key_identifier, "keyid:always") &&
        (!host ||
         (extend(made, issuer, NID_ext_key_usage, "serverAuth") && name_host(made, host))) &&
        X509_sign(made, authority->key, EVP_sha256()) > 0)
        return made;
    X509_free(made);
    return NULL;
}

static X509 *certificate_for(fx_authority *authority, const char *host) {
    for (size_t i = 0; i < CACHED_HOSTS; i++)
        if (strcmp(authority->cache[i].host, host) == 0)
            return authority->cache[i].certificate;
    size_t slot = authority->minted++ % CACHED_HOSTS;
    X509_free(authority->cache[slot].certificate);
    snprintf(authority->cache[slot].host, HOST_LIMIT, "%s", host);
    authority->cache[slot].certificate = mint(authority, host);
    return authority->cache[slot].certificate;
}

/* A client that names no host has dialled an address. */
static const char *dialled_address(int socket, char text[HOST_LIMIT]) {
    static const char mapped[] = "::ffff:";
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    if (getsockname(socket, (struct sockaddr *)&address, &size) != 0 ||
        getnameinfo((struct sockaddr *)&address, size, text, HOST_LIMIT, NULL, 0, NI_NUMERICHOST))
        return "localhost";
    return strncmp(text, mapped, strlen(mapped)) == 0 ? text + strlen(mapped) : text;
}

static int choose_certificate(SSL *session, void *context) {
    fx_authority *authority = context;
    char address[HOST_LIMIT];
    const char *host = SSL_get_servername(session, TLSEXT_NAMETYPE_host_name);
    X509 *certificate =
        certificate_for(authority, host ? host : dialled_address(SSL_get_fd(session), address));
    return certificate && SSL_use_cert_and_key(session, certificate, authority->host_key, NULL, 1);
}

static int choose_protocol(SSL *session, const unsigned char **chosen, unsigned char *chosen_size,
                           const unsigned char *offered, unsigned int offered_size, void *context) {
    static const unsigned char spoken[] = "\x02h2\x08http/1.1";
    (void)context;
    SSL_set_num_tickets(session, 1);
    return SSL_select_next_proto((unsigned char **)chosen, chosen_size, spoken, sizeof spoken - 1,
                                 offered, offered_size) == OPENSSL_NPN_NEGOTIATED
               ? SSL_TLSEXT_ERR_OK
               : SSL_TLSEXT_ERR_NOACK;
}

static bool write_pem(fx_authority *authority) {
    BIO *memory = BIO_new(BIO_s_mem());
    char *text = NULL;
    if (memory && PEM_write_bio_X509(memory, authority->root)) {
        long size = BIO_get_mem_data(memory, &text);
        fx_buffer_append(&authority->pem, text, (size_t)size);
    }
    BIO_free(memory);
    return authority->pem.size > 0;
}

fx_authority *fx_authority_create(fx_error *error) {
    fx_authority *authority = fx_allocate(sizeof *authority, error);
    if (!authority)
        return NULL;
    authority->key = EVP_EC_gen("P-256");
    authority->host_key = EVP_EC_gen("P-256");
    authority->root = authority->key ? mint(authority, NULL) : NULL;
    authority->context = SSL_CTX_new(TLS_server_method());
    if (!authority->host_key || !authority->root || !authority->context || !write_pem(authority)) {
        fx_error_set(error, FX_MACHINE, "OpenSSL could not make the stub's certificate: %s",
                     ERR_error_string(ERR_get_error(), NULL));
        fx_authority_destroy(authority);
        return NULL;
    }
    SSL_CTX_set_cert_cb(authority->context, choose_certificate, authority);
    SSL_CTX_set_alpn_select_cb(authority->context, choose_protocol, NULL);
    /* Only a client that names its protocols gets a ticket. Python's threaded websockets client
     * names none, and can hang if a ticket arrives while it writes its handshake. */
    SSL_CTX_set_num_tickets(authority->context, 0);
    SSL_CTX_set_mode(authority->context, SSL_MODE_ENABLE_PARTIAL_WRITE |
                                             SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER |
                                             SSL_MODE_NO_AUTO_CHAIN);
    /* Or each record would take two system calls. */
    SSL_CTX_set_read_ahead(authority->context, 1);
    SSL_CTX_set_default_read_buffer_len(authority->context, READ_AHEAD);
    /* So that no dictation pays for minting the usual ones. */
    static const char *const hosts[] = {"api.openai.com", "api.groq.com", "api.mistral.ai",
                                        "api.deepgram.com", "api.elevenlabs.io"};
    for (size_t i = 0; i < sizeof hosts / sizeof *hosts; i++)
        certificate_for(authority, hosts[i]);
    return authority;
}

void fx_authority_destroy(fx_authority *authority) {
    if (!authority)
        return;
    for (size_t i = 0; i < CACHED_HOSTS; i++)
        X509_free(authority->cache[i].certificate);
    SSL_CTX_free(authority->context);
    X509_free(authority->root);
    EVP_PKEY_free(authority->host_key);
    EVP_PKEY_free(authority->key);
    fx_buffer_finish(&authority->pem);
    free(authority);
}

const char *fx_authority_pem(const fx_authority *authority) {
    return authority->pem.data;
}

SSL *fx_authority_accept(fx_authority *authority, BIO *socket) {
    SSL *session = SSL_new(authority->context);
    if (!session) {
        BIO_free(socket);
        return NULL;
    }
    SSL_set_bio(session, socket, socket);
    SSL_set_accept_state(session);
    return session;
}
