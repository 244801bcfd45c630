"""The kit's cost beside its floors, and how well it finds what was planted.

Usage: bench.py BUILD_FOLDER [NAME...]
"""
import contextlib
import json
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

Summary = dict[str, Any]
HEADLINE = "keyup_to_typed_ms"
BUILD = Path(sys.argv[1]).resolve()
misses = 0


def run(line: str) -> tuple[Summary, str]:
    """Returns the summary, and what the apps said."""
    search_path = f"{BUILD}/bin:{BUILD}/tests/bin:/usr/bin:/bin"
    words = shlex.split(line)
    command = [words.pop(0)] if words[0] == "compare" else []
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(["fixture-run", *command, "--json", "--show-output", *words], cwd=folder,
                              env={"PATH": search_path}, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"fixture-run {line} failed:\n{done.stderr[-2000:]}")
    return json.loads(done.stdout), done.stderr


def compare(old: str, new: str, options: str = "") -> Summary:
    return run(f"compare --hotkey F9 {options} '{old}' '{old} {new}'")[0]


def comparison(summary: Summary, metric: str) -> Summary:
    return next(each for each in summary["comparisons"] if each["metric"] == metric)


def median(summary: Summary, metric: str, app: int = 0) -> float:
    return float(summary["apps"][app]["metrics"][metric]["median"])


def show(what: str, measured: str, target: str = "", met: bool = True) -> None:
    global misses
    misses += not met
    print(f"{what:<48} {measured:<58} {target}{'' if met else '  MISSED'}", flush=True)


def describe(found: Summary) -> str:
    interval = f"{found['low']:+.3f} to {found['high']:+.3f}" if found["low"] is not None else "no interval"
    return f"{found['difference']:+.3f} ({interval}), {found['verdict']}, {found['pairs']} pairs"


def show_difference(what: str, summary: Summary, metric: str, wanted: float, tolerance: float) -> None:
    found = comparison(summary, metric)
    show(what, describe(found), f"{wanted} ± {tolerance}", abs(found["difference"] - wanted) <= tolerance)


def signposts() -> None:
    def costs(output: str) -> list[tuple[float, float]]:
        return [(float(ours), float(floor)) for ours, floor in re.findall(r"cost (\S+) (\S+)", output)]

    warm_up, *runs = costs(run("-s launch --runs 5 -- signpost-cost")[1])
    ours, floor = sorted(runs, key=lambda cost: cost[0] / cost[1])[2]
    show("A signpost, recording", f"{ours:.1f} ns, {ours / floor:.2f} × clock_gettime", "≤ 1.5 ×", ours <= 1.5 * floor)
    show("  on log pages that are not touched yet", f"{warm_up[0]:.1f} ns, {warm_up[0] / warm_up[1]:.2f} ×")
    (idle, _), = costs(subprocess.check_output([BUILD / "tests/bin/signpost-cost"], text=True))
    show("A signpost, linked but not recording", f"{idle:.2f} ns", "< 2 ns", idle < 2)


def linked() -> None:
    kit: list[float] = []
    bare: list[float] = []
    for seed in range(5):
        summary = run(f"--runs 1 --trials 8 --seed {seed} --expect hello -- linked-app")[0]
        kit += [trial["metrics"][HEADLINE] for trial in summary["runs"][-1]["trials"]]
        bare += map(float, subprocess.check_output([BUILD / "tests/bin/eventfd-wake"]).split())
    ours, floor = statistics.median(kit) * 1000, statistics.median(bare) * 1000
    show("The linked kit's share of key-up → typed", f"{ours:.0f} µs, {ours / floor:.2f} × an eventfd wake-up ({floor:.0f} µs)",
         "≤ 1.5 ×", ours <= 1.5 * floor)


def stages() -> None:
    summary = compare("dictate", "--type-delay 5")
    for metric, wanted in [(HEADLINE, 5), ("reply_to_typed_ms", 5), ("keyup_to_request_ms", 0), ("request_to_reply_ms", 0)]:
        show_difference(f"5 ms before typing: {metric}", summary, metric, wanted, 0.3)


def find_slowdown(what: str, app: str, options: str = "", has_target: bool = True) -> None:
    start = time.monotonic()
    found = comparison(compare(app, "--type-delay 0.3", options), HEADLINE)
    seconds = time.monotonic() - start
    met = found["verdict"] == "higher" and found["low"] <= 0.3 <= found["high"] and seconds < 180
    show(f"0.3 ms slower: {what}", f"{describe(found)}, {seconds:.0f} s",
         "higher, holds 0.3, < 180 s" if has_target else "", met or not has_target)


def slowdown() -> None:
    find_slowdown("the example", "dictate")
    find_slowdown("its bench build", "dictate-bench")
    find_slowdown("waiting in Pa_StopStream", "dictate --wait-for-block", "--margin 0.1ms")


@contextlib.contextmanager
def cpu_hogs(count: int) -> Iterator[None]:
    hogs = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(count)]
    try:
        yield
    finally:
        for each in hogs:
            each.kill()
            each.wait()


def hog() -> None:
    for count in (1, 2):
        with cpu_hogs(count):
            find_slowdown(f"beside {count} busy core(s)", "dictate", has_target=False)


def faults() -> None:
    summary = compare("dictate", "--draw-on-level", "-s pacing --runs 6")
    for metric, wanted in [("held_long_pct", 20), ("cadence_change_pct", 40)]:
        smooth, juddering = median(summary, metric), median(summary, metric, 1)
        show(f"Drawing at 50 Hz: {metric}", f"{juddering:.1f}, against {smooth:.1f} at 60 Hz",
             f"about {wanted}, against < 2", abs(juddering - wanted) <= wanted / 10 and smooth < 2)
    show_difference("A 250 ms poll: wakeups_per_s", compare("dictate", "--poll 250", "-s idle --runs 6"), "wakeups_per_s", 4, 0.5)
    show_difference("A 100 ms slower start: launch_ms", compare("dictate", "--start-delay 100", "-s launch"), "launch_ms", 100, 10)


def blocks() -> None:
    for block in (20, 100):
        for voice, options in [("0.6 s voice", ""), ("spoken text", "--say Wonderful")]:
            summary = compare(f"dictate --block {block}", "--wait-for-block", f"--runs 6 {options}")
            extra = median(summary, HEADLINE, 1) - median(summary, HEADLINE)
            show(f"Waiting for a {block} ms block, {voice}", f"{extra:.1f} ms, {extra / block:.2f} of a block",
                 "0.5 ± 0.1", abs(extra / block - 0.5) <= 0.1)


def itself() -> None:
    verdicts = [comparison(compare("dictate", "", f"--seed {seed}"), HEADLINE)["verdict"] for seed in range(1, 11)]
    counts = ", ".join(f"{verdicts.count(verdict)} {verdict}" for verdict in ("same", "unclear", "higher", "lower"))
    show("The example against itself, 10 times", counts)


BENCHMARKS: dict[str, Callable[[], None]] = {
    each.__name__: each for each in (signposts, linked, stages, slowdown, hog, faults, blocks, itself)}

if unknown := set(sys.argv[2:]) - set(BENCHMARKS):
    sys.exit(f"There is no benchmark {unknown.pop()}; choose from {', '.join(BENCHMARKS)}.")
for name in sys.argv[2:] or BENCHMARKS:
    BENCHMARKS[name]()
sys.exit(f"{misses} target(s) missed." if misses else 0)
