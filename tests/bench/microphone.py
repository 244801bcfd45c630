"""How evenly the microphone's blocks come, and whether they keep time."""
import contextlib
import itertools
import os
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import peers
from launcher import Launch, launched, numbers_after
from table import show, show_ratio

BLOCK_NS = 20_000_000
BLOCKS_PER_SECOND = 50
ROUNDS = 5
ROUND_BLOCKS = 250
SETTLING_BLOCKS = 10
DRIFT_SECONDS = 600


@contextlib.contextmanager
def dictation(reads: int, stride: int) -> Iterator[Launch]:
    """Its first run is all that is needed, so the rest is interrupted."""
    scenario = f"steps: [start, speak: {reads * stride // BLOCKS_PER_SECOND + 5}s, stop]"
    with launched(f"--start 'block-timing alsa {reads} {stride}' --stop true --timeout 60 -- sleep infinity", scenario) as launch:
        yield launch


def arrivals_from_the_kit(reads: int, stride: int) -> list[float]:
    with dictation(reads, stride) as launch:
        return [float(launch.await_line("arrived")) for _ in range(reads)]


def arrivals_from(source: str, environment: peers.Environment) -> list[float]:
    command = ["block-timing", source, str(ROUND_BLOCKS), "1"]
    return numbers_after("arrived", subprocess.check_output(command, env=os.environ | environment, text=True, timeout=60))


def write_tone(path: Path, seconds: float) -> None:
    subprocess.run(["sox", "-R", "-n", "-r", "16000", "-c", "1", "-b", "16", path, "synth", str(seconds), "sine", "200-900"], check=True)


def arrivals_from_a_null_sink() -> list[float]:
    with peers.null_sink() as server, tempfile.TemporaryDirectory() as folder:
        write_tone(Path(folder, "voice.wav"), ROUND_BLOCKS / BLOCKS_PER_SECOND + 5)
        with peers.running("paplay", Path(folder, "voice.wav"), env=os.environ | server):
            return arrivals_from("pulse", server)


def errors_us(arrivals: list[float]) -> list[float]:
    return [abs(later - earlier - BLOCK_NS) / 1000 for earlier, later in itertools.pairwise(arrivals[SETTLING_BLOCKS:])]


def microphone() -> None:
    kit: list[float] = []
    timer: list[float] = []
    sink: list[float] = []
    for _ in range(ROUNDS):
        kit += errors_us(arrivals_from_the_kit(ROUND_BLOCKS, 1))
        timer += errors_us(arrivals_from("timer", {}))
        sink += errors_us(arrivals_from_a_null_sink())
    for name, percentile in [("median", 50), ("p99", 99)]:
        ours, floor, peer = (statistics.quantiles(each, n=100)[percentile - 1] for each in (kit, timer, sink))
        show_ratio(f"Microphone block timing error, {name}", ours, "a bare timerfd", floor, "µs", 2)
        show_ratio(f"Microphone block timing error, {name}", ours, "null sink + paplay", peer, "µs", 0.5)


@contextlib.contextmanager
def drift_meanwhile() -> Iterator[None]:
    """Its reader wakes once a second, so other benchmarks can run beside it."""
    reads = DRIFT_SECONDS + 10
    with dictation(reads, BLOCKS_PER_SECOND) as launch:
        yield
        offsets = [float(launch.await_line("arrived")) - second * 1e9 for second in range(reads)]
    drifted = statistics.median(offsets[-10:]) - statistics.median(offsets[:10])
    show("Microphone drift over 10 minutes", f"{drifted / 1000:+,.0f} µs", "the clock; a block is 20 ms", abs(drifted) / BLOCK_NS,
         "< 1 block", abs(drifted) < BLOCK_NS)
