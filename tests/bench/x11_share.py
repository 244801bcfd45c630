"""The kit's share of key-up → typed on X11."""
import os
import statistics
import subprocess

import peers
from launcher import headlines, numbers_after, run
from table import show_ratio

ROUNDS = 5
TRIALS = 8
HOLD_MS = 200


def bare_trips_without_the_kit() -> list[float]:
    with peers.xvfb() as display, peers.running("x11-echo", env=os.environ | display, stdout=subprocess.PIPE) as app:
        assert app.stdout
        app.stdout.readline()
        output = subprocess.check_output(["x11-bare", str(HOLD_MS)], env=os.environ | display, text=True,
                                         input="echoed\n" * (TRIALS + 1), timeout=60)
    return numbers_after("bare", output)


def x11() -> None:
    # The bare trip takes its turn in the pause that opens each trial. Key-up comes 30 ms after the voice on average.
    scenario = f"steps: [wait: {HOLD_MS + 200}ms, start, speak: {HOLD_MS - 30}ms, stop]"
    kit: list[float] = []
    beside: list[float] = []
    alone: list[float] = []
    for _ in range(ROUNDS):
        summary, output = run(f"--hotkey F9 --expect a --runs 1 --trials {TRIALS} -- sh -c 'x11-echo | x11-bare {HOLD_MS}'", scenario)
        kit += headlines(summary)
        beside += numbers_after("bare", output)[-(TRIALS - 1):]  # the counted run's
        alone += bare_trips_without_the_kit()
    ours, same, other = (statistics.median(each) * 1000 for each in (kit, beside, alone))
    show_ratio("Kit's share of key-up → typed on X11", ours, "XTEST on the same Xvfb", same, "µs", 1.2)
    show_ratio("The same", ours, "XTEST on an unrecorded Xvfb", other, "µs")
