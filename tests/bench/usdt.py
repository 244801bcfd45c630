"""Signpost intervals as the kit stamped them, beside the same as perf did through the USDT probes. Needs root.

Usage: usdt.py BUILD_FOLDER
"""
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import table

TARGET_MICROSECONDS = 20
EVENTS = ["sdt_fixture:begin", "sdt_fixture:end"]


def lengths(stamps: list[float]) -> list[float]:
    return [end - begin for begin, end in zip(stamps[::2], stamps[1::2], strict=True)]


def disagreements(folder: Path, order: int) -> list[float]:
    events = json.loads((folder / f"{order:03}.trace.json").read_text())["traceEvents"]
    ours = [each["ts"] for each in events if each["name"] == "work"]
    listing = subprocess.check_output(["perf", "script", "--ns", "-F", "time", "-i", folder / f"{order:03}.wrap/perf.data"], text=True)
    theirs = [float(line.strip(" :")) * 1e6 for line in listing.splitlines()]
    return [abs(one - other) for one, other in zip(lengths(ours), lengths(theirs), strict=True)]


def measure(build: Path, folder: Path) -> list[float]:
    wrapper = f"perf record -B -N -k CLOCK_MONOTONIC -e {','.join(EVENTS)} -o {{out}}/perf.data {{}}"
    subprocess.run([build / "bin/fixture-run", "profile", "--wrap", wrapper, "--keep-traces", "-o", "results", "--runs", "3",
                    "--trials", "10", "--expect", "hello", "--", build / "bin/profiled-app", "steps=5000000"],
                   cwd=folder, stdout=subprocess.DEVNULL, check=True)
    runs = json.loads((folder / "results/summary.json").read_text())["runs"]
    return [gap for order, run in enumerate(runs) if "raw" in run for gap in disagreements(folder / "results/traces", order)]


def main(build: Path) -> None:
    if os.geteuid() != 0:
        sys.exit("Only root may place probes; run `sudo ./dev bench usdt`.")
    with tempfile.TemporaryDirectory() as folder:
        perf = ["perf", "--buildid-dir", folder]
        subprocess.run([*perf, "buildid-cache", "--add", build / "bin/profiled-app"], check=True)
        subprocess.run([*perf, "probe", "-q", "-x", build / "bin/profiled-app", *(f"--add=%{each}" for each in EVENTS)], check=True)
        try:
            gaps = measure(build, Path(folder))
        finally:
            subprocess.run([*perf, "probe", "-q", *(f"--del={each}" for each in EVENTS)], check=True)
    table.begin()
    for name, gap in [("median", statistics.median(gaps)), ("worst", max(gaps))]:
        table.show(f"An interval's two lengths differ by, {name} of {len(gaps)}", f"{gap:.1f} µs", "perf's USDT stamps",
                   target=f"≤ {TARGET_MICROSECONDS} µs", met=gap <= TARGET_MICROSECONDS)
    sys.exit(bool(table.misses))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
