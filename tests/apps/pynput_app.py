#!/usr/bin/python3
"""Hold Ctrl+Space to dictate: pynput, PyAudio and requests, and nothing of the kit."""
import io
import os
import wave

import pyaudio
import requests
from pynput import keyboard

audio = pyaudio.PyAudio()
typist = keyboard.Controller()
blocks = []
stream = None
control_is_down = False


def keep(block, *_):
    blocks.append(block)
    return None, pyaudio.paContinue


def transcribe():
    recording = io.BytesIO()
    with wave.open(recording, "wb") as file:
        file.setparams((1, 2, 44100, 0, "NONE", ""))
        file.writeframes(b"".join(blocks))
    return requests.post(
        "https://api.openai.com/v1/audio/transcriptions",
        headers={"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]},
        files={"file": ("speech.wav", recording.getvalue())},
        data={"model": "whisper-1"},
    ).json()["text"]


def on_press(key):
    global stream, control_is_down
    control_is_down |= key == keyboard.Key.ctrl
    if key == keyboard.Key.space and control_is_down and not stream:
        blocks.clear()
        stream = audio.open(44100, 1, pyaudio.paInt16, input=True, frames_per_buffer=2048, stream_callback=keep)


def on_release(key):
    global stream, control_is_down
    control_is_down &= key != keyboard.Key.ctrl
    if key == keyboard.Key.space and stream:
        stream.stop_stream()
        stream.close()
        stream = None
        typist.type(transcribe() + " ")


with keyboard.Listener(on_press=on_press, on_release=on_release) as listener:
    listener.join()
