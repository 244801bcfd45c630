"""What the kit costs inside a bench build."""
import re
import statistics
import subprocess

from launcher import headlines, run
from table import show, show_ratio


def signposts() -> None:
    def costs(output: str) -> list[tuple[float, float]]:
        return [(float(ours), float(floor)) for ours, floor in re.findall(r"cost (\S+) (\S+)", output)]

    warm_up, *runs = costs(run("-s launch --runs 5 -- signpost-cost")[1])
    ours, floor = sorted(runs, key=lambda cost: cost[0] / cost[1])[2]
    show_ratio("A signpost, recording", ours, "`clock_gettime`", floor, "ns", 1.5)
    show_ratio("A signpost, on log pages not touched yet", warm_up[0], "`clock_gettime`", warm_up[1], "ns")
    (idle, _), = costs(subprocess.check_output(["signpost-cost"], text=True))
    show("A signpost, linked but not recording", f"{idle:.2f} ns", target="< 2 ns", met=idle < 2)


def linked() -> None:
    kit: list[float] = []
    bare: list[float] = []
    for seed in range(5):
        kit += headlines(run(f"--runs 1 --trials 8 --seed {seed} --expect hello -- linked-app")[0])
        bare += map(float, subprocess.check_output(["eventfd-wake"]).split())
    show_ratio("The linked kit's share of key-up → typed", statistics.median(kit) * 1000,
               "an eventfd wake-up", statistics.median(bare) * 1000, "µs", 1.5)
