#!/usr/bin/python3
"""Hold Super+D to dictate, with no X11: python-evdev reads the keyboard and types through uinput."""
import subprocess

import evdev
import pyudev
from evdev import ecodes


def tap(*keys):
    for key, value in [(key, 1) for key in keys] + [(key, 0) for key in reversed(keys)]:
        typist.write(ecodes.EV_KEY, key, value)
        typist.syn()


def type_text(text):
    for character in text:
        key = ecodes.ecodes["KEY_" + {" ": "SPACE", ".": "DOT"}.get(character, character.upper())]
        tap(*[ecodes.KEY_LEFTSHIFT] * character.isupper(), key)


typist = evdev.UInput(name="typist")
(keyboard,) = [device for device in map(evdev.InputDevice, evdev.list_devices())
               if ecodes.KEY_A in device.capabilities().get(ecodes.EV_KEY, [])]
(by_udev,) = filter(None, [device.device_node for device in
                           pyudev.Context().list_devices(subsystem="input", ID_INPUT_KEYBOARD="1")])
second_reader = evdev.InputDevice(by_udev)
for event in keyboard.read_loop():
    if event.type != ecodes.EV_KEY or event.code != ecodes.KEY_D:
        continue
    if event.value == 1:
        assert ecodes.KEY_LEFTMETA in keyboard.active_keys()
        recorder = subprocess.Popen("arecord -q -f S16_LE -r 16000 /tmp/speech.wav".split())
        type_text("xx")
        continue
    recorder.terminate()
    recorder.wait()
    assert ecodes.KEY_D in [each.code for each in second_reader.read()]
    tap(ecodes.KEY_BACKSPACE)
    tap(ecodes.KEY_BACKSPACE)
    type_text(subprocess.check_output(
        "curl -fsS api.openai.com/v1/audio/transcriptions -F file=@/tmp/speech.wav -F response_format=text".split(),
        text=True).strip())
