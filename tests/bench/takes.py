"""How alike two takes of a demo are, and how well sound meets picture, in the decoded files."""
import array
import itertools
import math
import statistics
import subprocess
import tempfile
import wave
from pathlib import Path

from launcher import Unmeasured
from table import show

TAKES = 4
FPS = 30
BEEPS = 7
# The example's meter shows each 5 ms block as it arrives. This is its newest bar, well above the middle.
APP = ["dictate", "--draw-on-level", "--block", "5"]
NEWEST_BAR = "crop=2:4:756:634"


def write_beeps(path: Path) -> None:
    """They begin at every seventh of a frame."""
    samples = array.array("h")
    for _ in range(BEEPS):
        samples.extend([0] * (4800 + 16000 // FPS // BEEPS))
        samples.extend(int(28000 * math.sin(index / 3)) for index in range(1600))
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(samples.tobytes())


def decode(path: Path, *how: str) -> bytes:
    return subprocess.run(["ffmpeg", "-v", "error", "-i", str(path), *how, "-"], check=True, capture_output=True).stdout


def onsets(loud: list[bool], rate: int) -> list[float]:
    times = [index / rate for index, is_loud in enumerate(loud) if is_loud]
    return [later for earlier, later in itertools.pairwise([-1.0, *times]) if later - earlier > 0.15]


def compare(videos: list[Path]) -> None:
    kind = videos[0].suffix
    sounds = [decode(each, "-f", "s16le") for each in videos]
    bars = [decode(each, "-vf", f"{NEWEST_BAR},format=gray", "-f", "rawvideo")[::8] for each in videos]
    offsets: list[float] = []
    for sound, bar in zip(sounds, bars):
        heard = onsets([abs(sample) > 8000 for sample in array.array("h", sound)], 48000)
        seen = onsets([brightness > 110 for brightness in bar], FPS)
        if not len(heard) == len(seen) == BEEPS:
            raise Unmeasured(f"{len(heard)} beeps were heard and {len(seen)} seen, of {BEEPS}")
        offsets += [(picture - beep) * 1000 for picture, beep in zip(seen, heard)]
    spread = max(map(len, bars)) - min(map(len, bars))
    show(f"Different sound tracks in {TAKES} takes, {kind}", str(len(set(sounds))), "", None, "1", len(set(sounds)) == 1)
    show(f"Longest take less shortest, {kind}", f"{spread} frames", f"of {len(bars[0])}", None, "≤ 2", spread <= 2)
    worst = max(max(offsets), -min(offsets))
    show(f"The app's meter against the sound, worst of {len(offsets)}, {kind}", f"{worst:.1f} ms",
         f"a frame, {1000 / FPS:.1f} ms; mean {statistics.mean(offsets):+.1f} ms", worst * FPS / 1000, "≤ 1.0 ×", worst <= 1000 / FPS)


def takes() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_beeps(folder / "beeps.wav")
        for take in range(TAKES):
            outputs = ["--video", f"{take}.mp4", "--video", f"{take}.webm", "--screenshot", f"{take}.png"]
            subprocess.run(["fixture-run", "demo", "--voice", "beeps.wav", "--captions", *outputs, "--", *APP],
                           cwd=folder, check=True, stdout=subprocess.DEVNULL)
        for kind in ("mp4", "webm"):
            compare(sorted(folder.glob(f"*.{kind}")))
        endings = len({each.read_bytes() for each in folder.glob("*.png")})
        show(f"Different final screenshots in {TAKES} takes", str(endings), "", None, "1", endings == 1)
