"""Tours: default quality, time limits, the largest instance, and steadiness."""

from pathlib import Path

import numpy as np

import wellworn as ww
from benchmarks import workloads
from benchmarks.harness import Arguments, Rows, print_table, resident_megabytes, run_sections, timed

STEADY, STOPS, LEAVING = 0.02, 200, 13


def checks(args: Arguments) -> None:
    first = list(largest(args))  # So that the peak of memory is its own.
    print_table(
        ["check", "figure"], [*default(args), *steel(args), *first, *deadline(args)], left=2
    )


def default(args: Arguments) -> Rows:
    most = 60 if args.quick else 1_000
    for kind, suffix in ("symmetric", ".tsp"), ("asymmetric", ".atsp"):
        instances = workloads.tsplib(args.data, suffix, 1, most).instances
        results = [ww.solve(instance.build()) for instance in instances]
        gaps = np.divide([r.cost for r in results], [each.optimum for each in instances]) - 1
        quality = f"Mean gap {gaps.mean():.2%}, worst {gaps.max():.2%}"
        seconds = np.mean([result.seconds for result in results])
        yield (
            f"No time limit, {len(gaps)} {kind} TSPLIB instances up to {most:,} stops",
            f"{quality if gaps.any() else 'All optimal'}, in {1e3 * seconds:.0f} ms each",
        )


def steel(args: Arguments) -> Rows:
    optima = list(workloads.optima(args.data / "steel").items())[: 1 if args.quick else None]
    shuffles = 1 if args.quick else 5
    tours = [
        (shuffled(args.data / "steel" / name, seed), optimum)
        for name, optimum in optima
        for seed in range(shuffles)
    ]

    def outcome(seconds: float | None) -> tuple[str, float]:
        results = [(ww.solve(tour, seconds=seconds), optimum) for tour, optimum in tours]
        reached = sum(result.cost == optimum for result, optimum in results)
        return f"{reached} of {len(tours)} optimal", max(result.seconds for result, _ in results)

    (limited, _), (unlimited, slowest) = outcome(1), outcome(None)
    yield (
        f"{len(optima)} steel sequences, {shuffles} shuffles each",
        f"{limited} with `seconds=1`; with no limit, {unlimited} within {slowest:.1f} s",
    )


def shuffled(path: Path, seed: int) -> ww.Tour:
    costs = np.loadtxt(path, delimiter=";")
    costs[costs < 0] = np.inf
    order = np.random.default_rng(seed).permutation(len(costs))
    return ww.Tour(costs[np.ix_(order, order)], closed=False)


def largest(args: Arguments) -> Rows:
    (instance,) = workloads.tsplib(args.data, ".tsp", 80_000, 90_000).instances
    figures = []
    for seconds in (1,) if args.quick else (2, 10, 60):
        result = ww.solve(instance.build(), seconds=seconds)
        figures.append(f"{result.cost / instance.optimum - 1:.2%} in {result.seconds:.0f} s")
    yield Path(instance.name).stem, f"{', '.join(figures)}, within {resident_megabytes():.0f} MB"


def deadline(args: Arguments) -> Rows:
    points = np.random.default_rng(0).random((50 if args.quick else 50_000, 2))
    seconds, _ = timed(lambda: ww.solve(ww.Tour(xy=points), seconds=1))
    yield f"{len(points):,} points with `seconds=1`", f"{seconds:.2f} s"


def steady(args: Arguments) -> None:
    titles = ["stops", "days in a row", "by default", f"`steady={STEADY}`", "its mean price"]
    print_table(titles, steadiness(args))


def steadiness(args: Arguments) -> Rows:
    (week,) = workloads.iowa(args.data, weeks=True, cases=0, solves=1).instances
    rng = np.random.default_rng(0)
    for world, geometry, places in (
        ("Iowa stores", "latlon", week.build().sites.points),
        ("Uniform", "xy", rng.random((1000, 2))),
    ):
        for days, runs in [(2, 1)] if args.quick else [(2, 30), (31, 2)]:
            plain, steadied = [], []
            for _ in range(runs):
                stops = rng.permutation(len(places))
                rosters = [stops[LEAVING * day :][:STOPS] for day in range(days)]
                tours = [ww.Tour(**{geometry: places[names]}, names=names) for names in rosters]
                plain += daily_changes(tours, None)
                steadied += daily_changes(tours, STEADY)
            kept = (f"{np.mean([day.kept for day in each]):.0%}" for each in (plain, steadied))
            yield world, days, *kept, f"{np.mean([day.extra for day in steadied]):.1%}"


def daily_changes(tours: list[ww.Tour], steady: float | None) -> list:
    with ww.Memory() as memory:
        return [memory.solve(tour, steady=steady).changes for tour in tours][1:]


if __name__ == "__main__":
    run_sections(__doc__, checks, steady)
