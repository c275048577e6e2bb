"""How soon each solver reaches a mean gap, on each tour workload.

python -m benchmarks.tours DATA_FOLDER [WORKLOAD ...]
"""

import argparse
import json
import math
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import wellworn as ww
from benchmarks import workloads
from benchmarks.peers import FastTsp, Lkh, OrTools, TimeLimited, time_limit
from benchmarks.workloads import Instance, Workload

WORKLOADS = {
    "days": lambda data: workloads.iowa(data, weeks=False, cases=150, solves=30),
    "weeks": lambda data: workloads.iowa(data, weeks=True, cases=40, solves=8),
    "regulars": workloads.regulars,
    "paper": lambda data: workloads.paper(),
    "tsplib": lambda data: workloads.tsplib(data, ".tsp", 200, 1_500),
    "large": lambda data: workloads.tsplib(data, ".tsp", 2_000, 15_000),
    "asymmetric": lambda data: workloads.tsplib(data, ".atsp", 30, 1_500),
    "ortec": workloads.ortec,
}
GAPS = defaultdict(lambda: (0.01, 0.001), large=(0.01, 0.005))
DIRECTED = ("asymmetric", "ortec")
LKH_SHORT_ASCENT = "INITIAL_PERIOD = 100, MOVE_TYPE = 3"
LKH_FOR_POINTS = {
    "Delaunay": f"{LKH_SHORT_ASCENT}, CANDIDATE_SET_TYPE = DELAUNAY",
    "Delaunay and quadrants": f"{LKH_SHORT_ASCENT}, CANDIDATE_SET_TYPE = DELAUNAY, "
    "EXTRA_CANDIDATES = 4",
    "POPMUSIC": "INITIAL_PERIOD = 100, CANDIDATE_SET_TYPE = POPMUSIC, POPMUSIC_SOLUTIONS = 10, "
    "POPMUSIC_TRIALS = 1",
}
LKH_FOR_MATRICES = {
    "3-opt": f"{LKH_SHORT_ASCENT}, MAX_CANDIDATES = 8",
    "patching": f"{LKH_SHORT_ASCENT}, MAX_CANDIDATES = 6, PATCHING_C = 3, PATCHING_A = 2",
}
REFERENCE_SECONDS_PER_STOP = 1e-3
PEERS = ("fast-tsp", "LKH-3", "OR-Tools")


class Cold(TimeLimited):
    def __init__(self, threads: int = 1) -> None:
        self.threads = threads

    def solve(self, tour: ww.Tour, **options) -> ww.Result:
        return ww.solve(tour, threads=self.threads, **options)

    def run(self, instance: Instance, effort: float, seed: int) -> tuple[float, float]:
        started = time.perf_counter()
        tour = instance.build()
        cost = self.solve(tour, seconds=time_limit(effort, len(tour)), seed=seed).cost
        return time.perf_counter() - started, cost


class Remembering(Cold):
    """Each pass over the instances starts from the stored history, in a file, and adds to it."""

    def __init__(self, workload: Workload, history: Path) -> None:
        self.workload, self.history, self.memory = workload, history, ww.Memory()
        if not history.exists():
            with ww.Memory(history) as memory:
                for instance in workload.history:
                    memory.solve(instance.build())

    def solve(self, tour: ww.Tour, **options) -> ww.Result:
        return self.memory.solve(tour, **options)

    def run(self, instance: Instance, effort: float, seed: int) -> tuple[float, float]:
        if instance is self.workload.instances[0]:
            self.memory.close()
            self.memory = ww.Memory(shutil.copy(self.history, self.history.with_stem("in-use")))
            for earlier in self.workload.history[-20:]:  # As in a process that solved those too.
                self.memory.solve(earlier.build(), seconds=0)
        return super().run(instance, effort, seed)


class Yesterday(Remembering):
    """A memory in RAM that holds the problem before, well solved, and nothing else."""

    def __init__(self, workload: Workload) -> None:
        before = [workload.history[-1].build(), *(each.build() for each in workload.instances)]
        solved = ((tour, ww.solve(tour).solution) for tour in before)
        self.cases = dict(zip(workload.instances, solved, strict=False))

    def run(self, instance: Instance, effort: float, seed: int) -> tuple[float, float]:
        self.memory = ww.Memory()
        self.memory.remember(*self.cases[instance])
        return Cold.run(self, instance, effort, seed)


def solvers(name: str, workload: Workload, folder: Path) -> Iterator[tuple[str, object]]:
    if workload.history:
        yield "wellworn, with memory", Remembering(workload, folder / f"{name}.db")
        yield "wellworn, yesterday only", Yesterday(workload)
    yield "wellworn, no memory", Cold()
    if name in ("weeks", "large"):
        yield "wellworn, no memory, 2 threads", Cold(threads=2)
    if name not in DIRECTED:
        for candidates in ("nearest", "alpha")[name == "large" :]:
            yield f"fast-tsp ({candidates})", FastTsp(candidates)
    for title, settings in (LKH_FOR_MATRICES if name in DIRECTED else LKH_FOR_POINTS).items():
        yield f"LKH-3 ({title})", Lkh(settings)
    if name != "large":  # It is nowhere near 1% on a tenth of that size.
        yield "OR-Tools", OrTools()


def references(name: str, workload: Workload, folder: Path) -> np.ndarray:
    """Published optima, or else the cost after a long search of ours. Any solver may beat that."""
    if workload.instances[0].optimum:
        return np.array([instance.optimum for instance in workload.instances])
    if not (path := folder / f"{name}-references.json").exists():
        tours = [instance.build() for instance in workload.instances]
        costs = [
            ww.solve(t, seconds=REFERENCE_SECONDS_PER_STOP * len(t), seed=99).cost for t in tours
        ]
        path.write_text(json.dumps(costs))
    return np.array(json.loads(path.read_text()))


def measure(solver, workload: Workload, best: np.ndarray, goal: float, patience: float) -> list:
    """Seconds and costs, by seed and instance, at rising efforts, until the goal is passed.

    Quick settings are repeated with up to five seeds. It gives up near `patience` a solve.
    """
    points = []
    for effort in solver.efforts():
        runs, started = [], time.perf_counter()
        while len(runs) < 5 and time.perf_counter() - started < 1:
            runs.append([solver.run(each, effort, len(runs)) for each in workload.instances])
        seconds, costs = np.moveaxis(runs, 2, 0)
        points.append((seconds, costs))
        if (costs / best - 1).mean() < 0.9 * goal or seconds.mean() > 0.7 * patience:
            break
    return points


def curves_of(measured: dict[str, list], best: np.ndarray, which: slice) -> dict[str, list]:
    """For each solver, its mean seconds and mean gap at each effort, on some of the instances."""
    return {
        title: [
            (times[:, which].mean(), (costs / best - 1)[:, which].mean()) for times, costs in runs
        ]
        for title, runs in measured.items()
    }


def time_to(curve: list[tuple[float, float]], gap: float) -> float:
    """Where a curve of (seconds, gap) first passes the gap, interpolated on log scales."""
    for i, (seconds, reached) in enumerate(curve):
        if reached <= gap:
            if i == 0:
                return seconds
            before, missed = curve[i - 1]
            share = math.log(missed / gap) / math.log(missed / max(reached, 1e-5))
            return before * (seconds / before) ** share
    return math.inf


def report(name: str, curves: dict[str, list[tuple[float, float]]]) -> None:
    gaps = GAPS[name]
    print(f"\n| {name} | " + " | ".join(f"to {gap:.1%}" for gap in gaps) + " |\n|---|---|---|")
    for solver, curve in curves.items():
        short = f"{curve[-1][1]:.2%} at {1e3 * curve[-1][0]:,.0f} ms"
        times = (time_to(curve, gap) for gap in gaps)
        cells = [f"{1e3 * seconds:,.1f} ms" if seconds < math.inf else short for seconds in times]
        print(f"| {solver} | {' | '.join(cells)} |", flush=True)


def plot(results: dict[str, dict], path: Path) -> None:
    from matplotlib.figure import Figure

    columns = min(len(results), 3)
    rows = math.ceil(len(results) / columns)
    figure = Figure((4.6 * columns, 3.4 * rows + 0.9), layout="constrained")
    lines = {}
    for place, (name, curves) in enumerate(results.items(), 1):
        axes = figure.add_subplot(rows, columns, place)
        axes.set(title=name, xlabel="mean milliseconds a solve", ylabel="mean gap, %")
        axes.axhline(100 * GAPS[name][-1], color="0.8", linewidth=1)
        for solver, curve in curves.items():
            seconds, gaps = np.array(curve).T
            colour = lines[solver].get_color() if solver in lines else f"C{len(lines)}"
            style = "--" if solver.startswith(PEERS) else "-"
            (lines[solver],) = axes.loglog(
                1e3 * seconds, 100 * gaps.clip(1e-4), style, color=colour, marker="."
            )
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=columns, frameon=False)
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS), help=", ".join(WORKLOADS))
    parser.add_argument("--out", type=Path, default=Path("build/benchmarks"))
    parser.add_argument("--only", default="", help="only solvers whose name holds this")
    parser.add_argument("--patience", type=float, default=1.0, help="milliseconds a stop")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)

    saved = args.out / "tours.json"
    results = json.loads(saved.read_text()) if saved.exists() else {}
    for name in args.workloads:
        workload = WORKLOADS[name](args.data)
        best = references(name, workload, args.out)
        stops = np.mean([len(each.build()) for each in workload.instances])
        measured = {
            title: measure(solver, workload, best, GAPS[name][-1], 1e-3 * args.patience * stops)
            for title, solver in solvers(name, workload, args.out)
            if args.only in title
        }
        best = np.vstack([best, *(costs for runs in measured.values() for _, costs in runs)]).min(0)
        results[name] = curves_of(measured, best, slice(None))
        report(name, results[name])
        if name == "tsplib":
            report("tsplib, the half not tuned on", curves_of(measured, best, slice(1, None, 2)))
        saved.write_text(json.dumps(results))
    plot(results, args.out / "tours.png")


if __name__ == "__main__":
    main()
