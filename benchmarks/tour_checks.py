"""Default quality, time limits, the largest tours, steadiness, and what a useless memory costs.

python -m benchmarks.tour_checks DATA_FOLDER [CHECK ...]
"""

import argparse
import csv
import resource
import tempfile
import time
from pathlib import Path

import numpy as np

import wellworn as ww
from benchmarks import workloads


def default(data: Path) -> None:
    for suffix in (".tsp", ".atsp"):
        instances = workloads.tsplib(data, suffix, 1, 1_000).instances
        results = [(ww.solve(each.build()), each.optimum) for each in instances]
        gaps = [result.cost / optimum - 1 for result, optimum in results]
        seconds = np.mean([result.seconds for result, _ in results])
        print(
            f"No time limit, {len(gaps)} {suffix} files up to 1,000 stops: mean gap "
            f"{np.mean(gaps):.4%}, worst {max(gaps):.3%}, {1e3 * seconds:.0f} ms each"
        )


def steel(data: Path, shuffles: int = 5) -> None:
    with (data / "steel/optima.csv").open() as file:
        optima = {row["file"]: int(row["optimum"]) for row in csv.DictReader(file)}
    for seconds in (1, None):
        reached, slowest = 0, 0.0
        for name, optimum in optima.items():
            costs = np.loadtxt(data / "steel" / name, delimiter=";")
            costs[costs < 0] = np.inf
            for seed in range(shuffles):
                order = np.random.default_rng(seed).permutation(len(costs))
                result = ww.solve(
                    ww.Tour(costs[np.ix_(order, order)], closed=False), seconds=seconds
                )
                reached, slowest = reached + (result.cost == optimum), max(slowest, result.seconds)
        print(
            f"Steel, seconds={seconds}: {reached} of {shuffles * len(optima)} shuffles reach the "
            f"optimum, the slowest ending after {slowest:.2f} s"
        )


def deadline(_: Path) -> None:
    points = np.random.default_rng(0).random((50_000, 2))
    with tempfile.TemporaryDirectory() as folder, ww.Memory(Path(folder, "m.db")) as memory:
        for name, solve in (("no memory", ww.solve), ("a memory file", memory.solve)):
            started = time.perf_counter()
            cost = solve(ww.Tour(xy=points), seconds=1).cost
            seconds = time.perf_counter() - started
            print(f"50,000 points, seconds=1, {name}: {seconds:.2f} s, length {cost:.1f}")


def largest(data: Path) -> None:
    """It runs first, so that the peak of memory is its own."""
    (instance,) = workloads.tsplib(data, ".tsp", 80_000, 90_000).instances
    for seconds in (2, 10, 60):
        result = ww.solve(instance.build(), seconds=seconds)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        gap = result.cost / instance.optimum - 1
        print(f"{instance.name}: {gap:.2%} after {result.seconds:.1f} s, peak {peak:.0f} MB")


def unrelated(data: Path) -> None:
    """TSPLIB files all name their stops 1, 2, 3 and so on, so every case is recalled in vain."""
    instances = workloads.tsplib(data, ".tsp", 200, 1_500).instances
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder, ww.Memory(Path(folder, "m.db")) as memory:
        for stops in rng.integers(200, 1_500, 100):
            memory.solve(ww.Tour(xy=rng.random((stops, 2))), seconds=0.01)
        pairs = [(ww.solve(each.build()), memory.solve(each.build())) for each in instances]
    cold, warm = np.sum([[result.seconds for result in pair] for pair in pairs], axis=0)
    same = sum(first.cost == second.cost for first, second in pairs)
    print(f"100 unrelated cases: {warm / cold - 1:+.1%} time; {same} of {len(pairs)} costs equal")


def steady(data: Path) -> None:
    """Each day, 13% of the stops change: half of them leave, and half are new."""
    week = workloads.iowa(data, weeks=True, cases=0, solves=1).instances[0].build().sites.points
    rng = np.random.default_rng(0)
    for world, points in (
        ("Iowa stores", {"latlon": week}),
        ("uniform", {"xy": rng.random((1000, 2))}),
    ):
        ((geometry, places),) = points.items()
        for days, runs in ((2, 30), (31, 2)):
            kept, extra = {None: [], 0.02: []}, []
            for _ in range(runs):
                stops = rng.permutation(len(places))
                memories = {steady: ww.Memory() for steady in kept}
                for day in range(days):
                    names = stops[13 * day : 13 * day + 200]
                    tour = ww.Tour(**{geometry: places[names]}, names=names)
                    for steady, memory in memories.items():
                        if changes := memory.solve(tour, steady=steady).changes:
                            kept[steady].append(changes.kept)
                            extra += [changes.extra] * bool(steady)
            print(
                f"{world}, {days} days in a row: legs kept {np.mean(kept[None]):.1%} by default, "
                f"{np.mean(kept[0.02]):.1%} with steady=0.02, for {np.mean(extra):.2%} more "
                f"(at most {max(extra):.3%})"
            )


CHECKS = {check.__name__: check for check in (largest, default, steel, deadline, unrelated, steady)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("checks", nargs="*", default=list(CHECKS), help=", ".join(CHECKS))
    arguments = parser.parse_args()
    for name in arguments.checks:
        CHECKS[name](arguments.data)
