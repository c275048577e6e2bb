"""Fleets with capacities alone, beside FILO2, the fastest peer on those. One thread each.

FILO2 is under the GPL, so it is not built here: set FILO2 to the path of its program. Both sides'
times include reading the instance's file, and FILO2's includes the start of its process.
"""

import gzip
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

import wellworn as ww
from benchmarks.fleet_days import published
from benchmarks.harness import (
    Arguments,
    Rows,
    print_table,
    resident_megabytes,
    run_sections,
    scratch,
    timed,
)
from benchmarks.race import Curve, Time, time_to

X = (
    *("X-n214-k11", "X-n251-k28", "X-n322-k28", "X-n411-k19", "X-n502-k39"),
    *("X-n655-k131", "X-n733-k159", "X-n837-k142", "X-n979-k58", "X-n1001-k43"),
)
LARGE = "Leuven1", "Brussels1"
GAPS = 0.007, 0.0045
LIMITS = tuple(0.2 * 2**step for step in range(8))
ITERATIONS = 2_000, 6_000, 18_000, 54_000
LONG, PEER_SECONDS = 30, 15


class Case(NamedTuple):
    path: Path
    best: float


Solve = Callable[[Path, float, int], float]
"""From a file, an effort and a seed to a cost."""


def unpacked(data: Path, name: str, folder: Path) -> Case:
    path = folder / f"{name}.vrp"
    path.write_bytes(gzip.decompress((data / f"fleets/cvrp/{name}.vrp.gz").read_bytes()))
    return Case(path, published(data, f"cvrp/{name}")[1])


def ours(path: Path, seconds: float, seed: int) -> float:
    return ww.solve(ww.Fleet.read(path, rounding="nearest"), seconds=seconds, seed=seed).cost


def filo2(path: Path, iterations: float, seed: int) -> float:
    """Fewer neighbours and fewer rounds of route minimisation than its defaults make it sooner."""
    settings = {
        "--outpath": f"{path.parent}/",
        "--neighbors-num": 300,
        "--coreopt-iterations": int(iterations),
        "--routemin-iterations": min(int(iterations) // 10, 1_000),
        "--seed": seed,
    }
    words = [str(word) for setting in settings.items() for word in setting]
    subprocess.run([os.environ["FILO2"], path, *words], check=True, capture_output=True)
    return float(Path(f"{path}_seed-{seed}.out").read_text().split()[0])


def mean_run(solve: Solve, cases: Sequence[Case], effort: float, seeds: int) -> tuple[float, float]:
    """Seconds and gap."""
    runs = []
    for case in cases:
        for seed in range(seeds):
            seconds, cost = timed(solve, case.path, effort, seed)
            runs.append((seconds, cost / case.best - 1))
    return tuple(np.mean(runs, axis=0))


def curve_to(
    gap: float, solve: Solve, cases: Sequence[Case], efforts: Sequence[float], seeds: int = 1
) -> Curve:
    curve = []
    for effort in efforts:
        curve.append(mean_run(solve, cases, effort, seeds))
        if curve[-1][1] <= gap:
            break
    return curve


def beside(own: Time, peer: Time) -> tuple[str, str, str]:
    cells = (f"{'' if time.reached else 'over '}{time.seconds:.2f}" for time in (own, peer))
    ratio = f"{'' if peer.reached else 'over '}{peer.seconds / own.seconds:.1f}x"
    return *cells, ratio if own.reached else ""


def x_instances(args: Arguments) -> None:
    count = 1 if args.quick else None
    with scratch() as folder:
        cases = [unpacked(args.data, name, folder) for name in X[:count]]
        own = curve_to(min(GAPS), ours, cases, LIMITS[:count], seeds=2)
        peer = curve_to(min(GAPS), filo2, cases, ITERATIONS[:count])
    print_table(
        [f"{len(cases)} X instances, mean seconds", "wellworn", "FILO2", "sooner by"],
        ((f"to {gap:.2%}", *beside(time_to(own, gap), time_to(peer, gap))) for gap in GAPS),
    )


def long_runs(args: Arguments) -> None:
    with scratch() as folder:
        cases = [unpacked(args.data, name, folder) for name in X[: 1 if args.quick else None]]
        gaps = [mean_run(ours, [case], 0.1 if args.quick else LONG, 1)[1] for case in cases]
    row = f"{np.mean(gaps):.2%}", f"{min(gaps):.2%}", f"{max(gaps):.2%}"
    print_table([f"gap after {LONG} s", "mean", "least", "most"], [("wellworn", *row)])


def large(args: Arguments) -> None:
    """FILO2's iterations are scaled from a trial run, so that it takes about `PEER_SECONDS`."""

    def rows() -> Rows:
        for name in LARGE[: 1 if args.quick else None]:
            case, trial = unpacked(args.data, name, folder), 100 if args.quick else 15_000
            scale = 1 if args.quick else PEER_SECONDS / mean_run(filo2, [case], trial, 1)[0]
            seconds, gap = mean_run(filo2, [case], scale * trial, 2)
            own = time_to(curve_to(gap, ours, [case], seconds / np.array([8, 4, 2, 1]), 2), gap)
            stops, megabytes = peak_memory(case.path, own.seconds)
            yield name, f"{stops:,}", f"{gap:.2%}", *beside(own, Time(seconds, True)), megabytes

    titles = ["stops", "FILO2's gap", "wellworn, s", "FILO2, s", "sooner by", "our MB"]
    with scratch() as folder:
        print_table(["instance", *titles], rows())


def peak_memory(path: Path, seconds: float) -> list[int]:
    """The stops and the megabytes, from a process that does nothing else."""
    code = f"from benchmarks.filo2 import *; solve_alone({str(path)!r}, {seconds})"
    return [*map(int, subprocess.check_output([sys.executable, "-c", code]).split())]


def solve_alone(path: str, seconds: float) -> None:
    ww.solve(fleet := ww.Fleet.read(path, rounding="nearest"), seconds=seconds)
    print(len(fleet) - 1, round(resident_megabytes()))


if __name__ == "__main__":
    if "FILO2" not in os.environ:
        sys.exit("Set FILO2 to the path of its program. See docs/internals/benchmarks.md.")
    run_sections(__doc__, x_instances, long_runs, large)
