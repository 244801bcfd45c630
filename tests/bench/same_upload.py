"""Whether the example uploads the same bytes whenever it is given the same trial."""
import collections
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import peers
from launcher import Unmeasured, run
from microphone import write_tone
from table import show

TAP = Path(__file__).with_name("upload_tap.py")
ROUNDS = 3
RUNS = 4
TRIALS = 5


def uploads_under_the_kit() -> dict[tuple[int, int], str]:
    """By pair and trial, from the runs that count."""
    summary, output = run(f"--hotkey F9 --expect heard --runs {RUNS} --trials {TRIALS} -- {sys.executable} '{TAP}'")
    outputs = re.split(r"^started\n", output, flags=re.MULTILINE)[-len(summary["runs"]):]
    hashes = [[line for line in each.splitlines() if line.startswith("upload ")] for each in outputs]
    if any(len(uploads) != 1 + TRIALS for each, uploads in zip(summary["runs"], hashes) if not each["excluded"]):
        raise Unmeasured("the uploads that the tap saw don't match the trials")
    return {(each["pair"], trial): upload for each, uploads in zip(summary["runs"], hashes)
            if not each["warmup"] and not each["excluded"] for trial, upload in enumerate(uploads[1:])}


def uploads_from_a_null_sink() -> list[str]:
    """The usual way: press the key, play the voice, and release the key at a fixed time."""
    with peers.xvfb() as display, peers.null_sink() as sound, tempfile.TemporaryDirectory() as folder:
        environment = os.environ | display | sound | {"OPENAI_API_KEY": "placeholder", "JACK_NO_START_SERVER": "1"}
        write_tone(Path(folder, "voice.wav"), 0.6)
        with peers.running(sys.executable, TAP, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as tap:
            assert tap.stdout
            time.sleep(2)  # nothing here shows when the example listens
            for _ in range(1 + TRIALS):
                subprocess.run(["xdotool", "keydown", "F9"], env=environment, check=True)
                key_up = time.monotonic() + 0.9
                subprocess.run(["paplay", Path(folder, "voice.wav")], env=environment, check=True)
                time.sleep(max(key_up - time.monotonic(), 0))
                subprocess.run(["xdotool", "keyup", "F9"], env=environment, check=True)
                time.sleep(0.3)
            tap.terminate()
            uploads = [line for line in tap.stdout if line.startswith("upload ")]
    if len(uploads) != 1 + TRIALS:
        raise Unmeasured(f"on the null sink the example uploaded {len(uploads)} of {1 + TRIALS} dictations")
    return uploads[1:]


def agreement(groups: list[list[str]]) -> tuple[int, int]:
    """Of the repeats in each group, how many equal its commonest upload; and how many there are."""
    return (sum(max(collections.Counter(group).values()) - 1 for group in groups), sum(len(group) - 1 for group in groups))


def uploads() -> None:
    kit: dict[tuple[int, int], list[str]] = collections.defaultdict(list)
    sink: list[str] = []
    for _ in range(ROUNDS):
        for trial, upload in uploads_under_the_kit().items():
            kit[trial].append(upload)
        sink += uploads_from_a_null_sink()
    (same, repeats), (peer_same, peer_repeats) = agreement(list(kit.values())), agreement([sink])
    if repeats == 0:
        raise Unmeasured("no trial counted twice; close other programs")
    show("The example's upload is byte-identical", f"{same / repeats:.0%} of {repeats}",
         f"null sink + paplay, {peer_same / peer_repeats:.0%} of {peer_repeats}", None, "≥ 95%", same >= 0.95 * repeats)
