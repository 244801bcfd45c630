fixture_component(typestub SOURCES sink.c text.c)
