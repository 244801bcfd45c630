pkg_check_modules(FX_OPENSSL REQUIRED IMPORTED_TARGET GLOBAL openssl>=3)

fixture_component(netstub
  SOURCES audio_length.c authority.c connection.c dns.c exchange.c http1.c message.c multipart.c
    script.c service.c service_openai.c stub.c transport.c
  MODULES FX_OPENSSL FX_JANSSON FX_SNDFILE
  NEEDS http_parser)
