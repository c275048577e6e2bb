"""Fleets with no memory, beside PyVRP with its own settings, on one thread, and then on two.

Our time is that of a whole solve, with the set-up and the checks. PyVRP's begins once its matrices
are made. The published instances were all used in tuning, but for Flanders2.
"""

import math
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import wellworn as ww
from benchmarks.fleet_days import iowa_days, published, scattered_fleet, tight_fleet
from benchmarks.harness import Arguments, Rows, print_table, resident_megabytes, run_sections, timed
from benchmarks.pyvrp_peer import NEVER, run_pyvrp
from benchmarks.race import time_to

ORTEC = ("n200", "n261", "n364", "n504", "n696")
VARIANTS = {
    "capacities": "cvrp/X-n322-k28",
    "mixed fleet": "hfvrp/X420-FSMD",
    "windows": "vrptw/RC2_10_4",
    "several depots": "mdvrptw/PR13B",
    "site restrictions": "sdvrptw/PR11A",
    "prizes": "pcvrptw/RC2_10_2",
    "reloads and releases": "mtvrptwr/R201R0.5",
    "shipments": "pdptw/LR1_2_3",
}
LARGE = {"cvrp/Brussels1": 30, "cvrp/Flanders2": 30}
LIMITS = tuple(0.0125 * 2**step for step in range(8))
SEEDS = range(3)
IOWA_YEAR, IOWA_DAYS = 2020, 8
"""Tuning used the year before."""


def gap(cost: float | None, best: float) -> float:
    return (math.inf if cost is None else cost) / best - 1


def our_time_to(target: float, fleets: list[tuple[ww.Fleet, float]], seeds: range) -> float:
    """When the mean gap passes the target, between limits that double."""
    curve = []
    for limit in LIMITS:
        runs = [(timed(ww.solve, f, seconds=limit, seed=s), b) for f, b in fleets for s in seeds]
        curve.append(np.mean([(took, gap(result.cost, b)) for (took, result), b in runs], axis=0))
        if curve[-1][1] <= target:
            break
    seconds, reached = time_to(curve, target)
    return seconds if reached else math.inf


def peer_time_to(target: float, traces: list[tuple[object, float]]) -> float:
    """The same for PyVRP, whose every improvement is known."""
    for seconds in sorted(when for trace, _ in traces for when in trace.costs.values()):
        if np.mean([gap(trace.cost_at(seconds), best) for trace, best in traces]) <= target:
            return seconds
    return math.inf


def ortec(args: Arguments) -> None:
    def rows() -> Rows:
        times = []
        for name in ORTEC[: 1 if args.quick else None]:
            fleet, best = published(args.data, f"ortec/{name}-")
            ww.solve(fleet, seconds=0)  # Imports are timed for neither solver.
            ours = our_time_to(0.02, [(fleet, best)], range(1 if args.quick else 5))
            limit = 0.1 if args.quick else 25
            runs = [run_pyvrp(fleet, limit, seed, enough=1.02 * best) for seed in SEEDS]
            # A run that never got there counts as if it had at its limit.
            peer = np.mean([min(run.time_to(1.02 * best), limit) for run in runs])
            if ours == math.inf:
                yield name, f"not in {LIMITS[-1]}", f"{peer:.1f}", ""
                continue
            times.append((ours, peer))
            yield name, f"{ours:.3f}", f"{peer:.1f}", f"{peer / ours:.0f}x"
        if times:
            ours, peer = np.sum(times, axis=0)
            yield "all that got there", f"{ours:.3f}", f"{peer:.1f}", f"{peer / ours:.0f}x"

    print_table(["ORTEC, seconds to 2%", "wellworn", "PyVRP", "sooner by"], rows())


def variants(args: Arguments) -> None:
    """Shipments' best known plan puts fewest vehicles first, so a shorter one may exist."""
    scale = 0.005 if args.quick else 1

    def rows() -> Rows:
        for variant, name in VARIANTS.items():
            fleet, best = published(args.data, name)
            costs = (
                np.mean(
                    [ww.solve(fleet, seconds=2 * scale, seed=s).cost or math.inf for s in SEEDS]
                ),
                ww.solve(fleet, seconds=20 * scale).cost,
                np.mean([run_pyvrp(fleet, 20 * scale, s).cost_at(20 * scale) for s in range(2)]),
            )
            gaps = (f"{gap(cost, best):.2%}".replace("inf%", "no plan") for cost in costs)
            yield variant, name.partition("/")[2], *gaps

    titles = ["wellworn, 2 s", "wellworn, 20 s", "PyVRP, 20 s"]
    print_table(["gap to the best known", "instance", *titles], rows(), left=2)


def iowa(args: Arguments) -> None:
    """The best known cost is the least of both solvers' long runs."""
    days = list(iowa_days(args.data, IOWA_YEAR).values())[-(1 if args.quick else IOWA_DAYS) :]
    fleets, limit = [ww.Fleet(**day) for day in days], 0.05 if args.quick else 6
    traces = [run_pyvrp(fleet, limit) for fleet in fleets]
    bests = [
        min(
            trace.cost_at(limit),
            *(ww.solve(fleet, seconds=limit / 3, seed=9 + s).cost for s in SEEDS),
        )
        for fleet, trace in zip(fleets, traces, strict=True)
    ]
    ours = our_time_to(0.01, list(zip(fleets, bests, strict=True)), SEEDS)
    peer = peer_time_to(0.01, list(zip(traces, bests, strict=True)))
    row = (
        f"{len(days)} Iowa days",
        f"{ours:.3f}",
        f"{peer:.1f}" if peer < limit else f"over {limit}",
    )
    print_table(["seconds to 1%", "wellworn", "PyVRP"], [row])


def threads(args: Arguments) -> None:
    """One thread's time to the cost of two is read off its costs in that time and in twice that."""
    days = list(iowa_days(args.data, IOWA_YEAR).values())[-IOWA_DAYS:]
    works = {
        "ORTEC": (
            [published(args.data, f"ortec/{name}-")[0] for name in ORTEC],
            0.2,
            range(16),
        ),
        f"{len(days)} Iowa days": ([ww.Fleet(**day) for day in days], 0.2, range(5)),
        "Brussels1, 15,000 points": ([published(args.data, "cvrp/Brussels1")[0]], 2.5, range(2)),
    }

    def rows() -> Rows:
        for name, (fleets, seconds, seeds) in works.items():
            if args.quick:
                fleets, seconds, seeds = fleets[:1], 0.02, range(1)
            ww.solve(fleets[0], seconds=0.05, threads=2)  # Imports are not timed.
            runs = (seconds, 1), (seconds, 2), (2 * seconds, 1)
            costs = [
                [ww.solve(fleet, seconds=s, threads=t, seed=seed).cost for s, t in runs]
                for fleet in fleets
                for seed in seeds
            ]
            one, two, longer = np.log(costs).mean(axis=0)
            sooner = f"{2 ** ((one - two) / (one - longer)):.2f}x" if longer < one else ""
            yield name, seconds, f"{two - one:+.2%}", f"{longer - one:+.2%}", sooner

    titles = ["seconds", "two threads", "twice the time", "same cost sooner by"]
    print_table(["cost against one thread", *titles], rows())


def large(args: Arguments) -> None:
    """Each runs in a process of its own, whose peak memory is then known."""

    def rows() -> Rows:
        for name, seconds in LARGE.items():
            code = f"from benchmarks.fleets import *; solve_alone({str(args.data)!r}, {name!r}, "
            code += f"{0.5 if args.quick else seconds})"
            yield subprocess.check_output([sys.executable, "-c", code], text=True).split()

    print_table(["instance", "stops", "seconds", "gap", "MB"], rows())


def solve_alone(data: str, name: str, seconds: float) -> None:
    fleet, best = published(Path(data), name)
    took, result = timed(ww.solve, fleet, seconds=seconds)
    megabytes = resident_megabytes()
    print(name, f"{len(fleet) - 1:,} {took:.1f} {gap(result.cost, best):.2%} {megabytes:.0f}")


def tight(args: Arguments) -> None:
    limit = 0.05 if args.quick else 3

    def first_plans(fleet: ww.Fleet) -> Iterator[float]:
        stop = threading.Event()
        took, result = timed(
            ww.solve, fleet, seconds=2 * limit, stop=stop, progress=lambda _: stop.set()
        )
        yield limit if result.solution is None else min(took, limit)
        yield min(run_pyvrp(fleet, limit, enough=NEVER / 1e6).costs.values(), default=limit)

    def rows() -> Rows:
        for vehicles, each in ((66, 3), (40, 5), (20, 10), (100, 4)):
            times = [list(first_plans(tight_fleet(seed, vehicles, each))) for seed in range(10, 15)]
            yield (
                f"{vehicles * each} stops, {vehicles} vehicles",
                *(f"{t:.3f}" for t in np.median(times, 0)),
            )

    print_table(["99% full, median seconds to a plan", "wellworn", "PyVRP"], rows())


def effort(args: Arguments) -> None:
    def rows() -> Rows:
        for name in ("cvrp/X-n322-k28", "ortec/n261-", "sdvrptw/PR11A")[
            : 1 if args.quick else None
        ]:
            fleet, best = published(args.data, name)
            results = [ww.solve(fleet, seed=seed) for seed in SEEDS]
            seconds, cost = np.mean([(result.seconds, result.cost) for result in results], axis=0)
            yield name.rstrip("-"), len(fleet) - 1, f"{seconds:.2f}", f"{gap(cost, best):.2%}"

    print_table(["default effort", "stops", "seconds", "gap"], rows())


def limits(args: Arguments) -> None:
    def rows() -> Rows:
        for stops in (100, 5_000, 50_000)[: 1 if args.quick else None]:
            kinds = {"short": False}, {"short": True}, {"short": False, "timed": True}
            fleets = [scattered_fleet(stops, **kind) for kind in kinds]
            yield f"{stops:,}", *(f"{timed(ww.solve, fleet, seconds=1)[0]:.2f}" for fleet in fleets)

    print_table(["stops, with seconds=1", "capacities", "a vehicle too few", "windows"], rows())


if __name__ == "__main__":
    run_sections(__doc__, ortec, variants, iowa, threads, large, tight, effort, limits)
