fixture_component(hid SOURCES chord.c hotkey.c)
