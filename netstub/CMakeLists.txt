pkg_check_modules(FX_OPENSSL REQUIRED IMPORTED_TARGET GLOBAL openssl>=3)
pkg_check_modules(FX_NGHTTP2 REQUIRED IMPORTED_TARGET GLOBAL libnghttp2)
pkg_check_modules(FX_ZLIB REQUIRED IMPORTED_TARGET GLOBAL zlib)

fixture_component(netstub
  SOURCES address.c audio_length.c authority.c body.c connection.c dns.c exchange.c form.c gzip.c
    http1.c http2.c lateness.c live.c live_speech.c message.c script.c service.c service_chat.c
    service_deepgram.c service_elevenlabs.c service_groq.c service_openai.c
    service_openai_realtime.c service_whisper_cpp.c stub.c transport.c websocket.c words.c
  MODULES FX_OPENSSL FX_JANSSON FX_SNDFILE FX_NGHTTP2 FX_ZLIB
  NEEDS http_parser wslay)
