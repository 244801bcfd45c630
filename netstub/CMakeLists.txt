pkg_check_modules(FX_OPENSSL REQUIRED IMPORTED_TARGET GLOBAL openssl>=3)

fixture_component(netstub
  SOURCES audio_length.c authority.c connection.c dns.c exchange.c http1.c message.c multipart.c
    script.c service.c service_openai.c stub.c transport.c
  NEEDS PkgConfig::FX_OPENSSL PkgConfig::FX_JANSSON PkgConfig::FX_SNDFILE http_parser)
