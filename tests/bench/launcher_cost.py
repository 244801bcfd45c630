"""What the launcher itself costs in time, wake-ups and memory, and that it lasts."""
import contextlib
import itertools
import json
import re
import statistics
import time
from pathlib import Path

import peers
from launcher import HEADLINE, Launch, launched, run
from table import show, show_ratio

SHORT_DICTATION = "steps: [start, speak: 100ms, stop]"
WATCHED_SECONDS = 15


def gaps_between_runs(line: str, scenario: str) -> list[float]:
    """Milliseconds from the end of one counted run's trial to the next run's exec."""
    with launched(f"--keep-traces --runs 9 --trials 1 --hotkey F9 {line} -- x11-echo", scenario) as launch:
        launch.finish()
        traces = [json.loads(path.read_text())["traceEvents"] for path in sorted(launch.results.glob("traces/*.json"))[1:]]
    return [(min(event["ts"] for event in later if event["name"] == "exec")
             - max(event["ts"] for event in earlier if event["name"] == "trial")) / 1000
            for earlier, later in itertools.pairwise(traces)]


def sandbox() -> None:
    plain: list[float] = []
    with_servers: list[float] = []
    alone: list[float] = []
    for _ in range(3):
        plain += gaps_between_runs("--expect a", f"opening_dictation: false\n{SHORT_DICTATION}")
        for _ in range(8):
            start = time.monotonic()
            with peers.xvfb():
                alone.append((time.monotonic() - start) * 1000)
        # A suite that dictates nothing can't find the app's routes, so it offers them all.
        with_servers += gaps_between_runs("-s launch", "ready: {output: ready}")
    floor = statistics.median(alone)
    show_ratio("Sandbox up and down, per run, on X11 and ALSA", statistics.median(plain), "Xvfb starting alone", floor, "ms", 1.5)
    show_ratio("The same, with both sound servers on offer", statistics.median(with_servers), "Xvfb starting alone", floor, "ms")


def launcher_processes(pid: int) -> list[Path]:
    """The launcher and its forks, without the app and the servers."""
    process = Path(f"/proc/{pid}")
    with contextlib.suppress(OSError):
        if (process / "comm").read_text().strip() == "fixture-run":
            children = [int(child) for listing in process.glob("task/*/children") for child in listing.read_text().split()]
            return [process, *(each for child in children for each in launcher_processes(child))]
    return []


def status_of(task: Path) -> dict[str, int]:
    return {name: int(value) for name, value in re.findall(r"^(\w+):\s+(\d+)", (task / "status").read_text(), re.MULTILINE)}


def context_switches(launch: Launch) -> int:
    threads = [status_of(task) for process in launcher_processes(launch.pid) for task in process.glob("task/*")]
    if not threads:
        raise launch.failure()
    return sum(each["voluntary_ctxt_switches"] + each["nonvoluntary_ctxt_switches"] for each in threads)


def wakeups() -> None:
    scenario = f"steps: [wait: 500ms, idle: {WATCHED_SECONDS + 4}s]\nready: {{output: started}}"
    count = 0
    with launched("-s idle --runs 1 --hotkey F9 -- sh -c 'echo started; exec dictate'", scenario) as launch:
        for _ in ("warm-up", "run"):
            launch.await_line("started")
            time.sleep(2)
            count -= context_switches(launch)
            time.sleep(WATCHED_SECONDS)
            count += context_switches(launch)
        launch.finish()
    rate = count / (2 * WATCHED_SECONDS)
    show("Launcher wake-ups while the app idles", f"{rate:.2f} a second", "zero", None, "< 0.2", rate < 0.2)


def peak_kib(trials: int) -> tuple[int, float]:
    """The launcher's peak of memory that no file backs, and the size of its results."""
    peak = 0
    with launched(f"--hotkey F9 --runs 1 --trials {trials} -- dictate", SHORT_DICTATION) as launch:
        while launch.process.poll() is None:
            with contextlib.suppress(OSError, KeyError):  # one has just ended
                statuses = map(status_of, launcher_processes(launch.pid))
                peak = max(peak, sum(each["RssAnon"] + each["RssShmem"] for each in statuses))
            time.sleep(0.002)
        launch.finish()
        return peak, (launch.results / "summary.json").stat().st_size / 1024


def memory() -> None:
    before, (many, results), after = peak_kib(8)[0], peak_kib(80), peak_kib(8)[0]
    few = (before + after) / 2
    show("Launcher memory at 80 trials a run", f"{many:,} KiB", f"at 8, {few:,.0f} KiB; results, {results:.0f} KiB", many / few,
         "≤ 1.2 × + results", many <= 1.2 * few + results)


def thousand() -> None:
    summary = run("--hotkey F9 --runs 1 --trials 1000 -- dictate", SHORT_DICTATION)[0]
    last = summary["runs"][-1]
    kept = sum(HEADLINE in trial["metrics"] and trial["typed"] == trial["expected"] for trial in last["trials"])
    codes = sorted({each["excluded"]["code"] for each in (last, *last["trials"]) if each.get("excluded")})
    reason = f"excluded as {', '.join(codes)}" if codes else ""
    show("1,000 trials in a row", f"{1000 - kept} lost", reason, None, "none lost", kept == 1000 and not reason)
