#!/usr/bin/python3
"""Plays a one-hour recording to arecord, and prints the memory that the kit holds.

Usage: long_voice.py FIXTURE_RUN [SECONDS_TO_WATCH]
"""
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SCRATCH_FOLDERS = ["run/fixture", "run", "tmp", "var/tmp", "dev/shm"]
KIT_MAPPINGS = ["libasound_module_pcm_fixture", "/run/fixture/"]


def family(pid: int) -> list[Path]:
    process = Path(f"/proc/{pid}")
    children = [child for task in process.glob("task/*/children") for child in task.read_text().split()]
    return [process] + [each for child in children for each in family(int(child))]


def named(processes: list[Path], name: str) -> list[Path]:
    return [process for process in processes if (process / "comm").read_text().strip() == name]


def peak_rss(process: Path) -> int:
    return int((process / "status").read_text().split("VmHWM:")[1].split()[0]) * 1024


def share_in_app(app: Path) -> int:
    total, is_kits = 0, False
    for line in (app / "smaps").read_text().splitlines():
        if not line.split()[0].endswith(":"):
            is_kits = any(name in line for name in KIT_MAPPINGS)
        elif is_kits and line.startswith("Rss:"):
            total += int(line.split()[1]) * 1024
    return total


def scratch_used(app: Path) -> int:
    file_systems = {place.stat().st_dev: place for place in (app / "root" / folder for folder in SCRATCH_FOLDERS)}
    usages = map(os.statvfs, file_systems.values())
    return sum((usage.f_blocks - usage.f_bfree) * usage.f_frsize for usage in usages)


def report(launcher: int, elapsed: int) -> None:
    processes = family(launcher)
    app, = named(processes, "arecord")
    parts = dict(zip(["launcher", "keeper", "runner"], map(peak_rss, named(processes, "fixture-run")), strict=True))
    parts |= {"in the app": share_in_app(app), "tmpfs": scratch_used(app)}
    parts["total"] = sum(parts.values())
    print(f"{elapsed:5} s  " + "  ".join(f"{name} {size / 1e6:.1f}" for name, size in parts.items()), "MB", flush=True)


def main() -> None:
    program = Path(sys.argv[1]).resolve()
    watched = int(sys.argv[2]) if len(sys.argv) > 2 else 3540
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        subprocess.run("sox -n -r 44100 -c 2 -b 16 hour.wav synth 10 sine 100-4000 vol 0.5 repeat 359".split(),
                       cwd=folder, check=True)
        line = "--voice hour.wav --noise 20dB --bound -- arecord -q -f S16_LE -r 16000 -F 20000 /dev/null"
        launcher = subprocess.Popen([str(program), *line.split()], cwd=folder)
        try:
            for elapsed in range(60, watched + 1, 60):
                time.sleep(60)
                report(launcher.pid, elapsed)
        finally:
            launcher.send_signal(signal.SIGINT)
            launcher.wait()


if __name__ == "__main__":
    main()
