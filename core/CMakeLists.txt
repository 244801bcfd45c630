fixture_component(core
  SOURCES buffer.c clock.c error.c file.c keys.c lateness.c link.c log.c log_reader.c loop.c
    route.c signpost.c suggest.c
  NEEDS pthread)
