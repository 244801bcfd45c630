"""The results, as a Markdown table that can be pasted into the docs."""
import os
import platform
import re
from pathlib import Path

COLUMNS = {"What": 57, "Measured": 14, "Beside": 38, "Ratio": 8, "Target": 17, "Result": 6}
misses: list[str] = []


def print_cells(*cells: str) -> None:
    print("|", " | ".join(cell.ljust(width) for cell, width in zip(cells, COLUMNS.values())), "|", flush=True)


def begin() -> None:
    processor = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    print(f"{os.cpu_count()} × {processor[1] if processor else platform.machine()}, Linux {platform.release()}, "
          f"load {os.getloadavg()[0]:.2f} at the start.\n")
    print_cells(*COLUMNS)
    print_cells(*("-" * width for width in COLUMNS.values()))


def factor(ratio: float, met: bool) -> str:
    if ratio < 0.1:
        return f"{ratio:.4f} ×"
    looks_met = not met and round(ratio, 2) == round(ratio, 1)
    return f"{ratio:.{3 if looks_met else 2}f} ×"


def show(what: str, measured: str, beside: str = "", ratio: float | None = None, target: str = "", met: bool = True) -> None:
    """A row without a target is only for information."""
    if target and not met:
        misses.append(what)
    print_cells(what, measured, beside, "" if ratio is None else factor(ratio, met), target, "" if not target else "met" if met else "MISSED")


def show_ratio(what: str, ours: float, peer: str, theirs: float, unit: str, most: float | None = None) -> None:
    def amount(value: float) -> str:
        return f"{value:,.{0 if value >= 100 else 1}f} {unit}"

    show(what, amount(ours), f"{peer}, {amount(theirs)}", ours / theirs,
         "" if most is None else f"≤ {most:.1f} ×", most is None or ours <= most * theirs)
