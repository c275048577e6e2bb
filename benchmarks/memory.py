"""The memory at scale: recall, growth, kills, start-up, batches, and size on disk."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import wellworn as ww
from benchmarks import workloads
from benchmarks.harness import (
    Arguments,
    Rows,
    print_table,
    python_seconds,
    resident_megabytes,
    run_sections,
    scratch,
    timed,
)
from benchmarks.kills import kill_writers
from wellworn.core.options import Options
from wellworn.core.problem import Experience
from wellworn.memory.answer import Answer
from wellworn.memory.steps import retrieve
from wellworn.memory.store.fingerprint import Fingerprint
from wellworn.routing.travel.metrics import great_circle

SITES, STOPS, BUSY_SITES = 5000, 200, 250
WORLD = np.random.default_rng(0).uniform(0, 100, (SITES, 2))


def day(number: int, stops: int = STOPS) -> ww.Tour:
    """Even days are drawn from all sites, and odd days from one of twenty districts."""
    rng = np.random.default_rng(number)
    if number % 2:
        rows = BUSY_SITES * (number // 2 % 20) + rng.choice(BUSY_SITES, stops, replace=False)
    else:
        rows = rng.choice(SITES, stops, replace=False)
    return ww.Tour(xy=WORLD[rows], names=rows)


def scale(args: Arguments) -> None:
    with scratch() as folder:
        growth = list(
            flat(folder, 2 if args.quick else 1_000)
        )  # While this process is still small.
        rows = [
            *recall(folder, 20 if args.quick else 100_000),
            *growth,
            *kills(folder, 2 if args.quick else 200),
            *start(folder, 3 if args.quick else 300),
            *deadline(folder, 50 if args.quick else 50_000),
        ]
    print_table(["measure", "figure"], rows, left=2)


def recall(folder: Path, count: int) -> Rows:
    _fill(path := folder / "recall.db", count)
    megabytes, tours = path.stat().st_size / 1e6, f"{count:,} tours"
    script = f"""import wellworn as ww, numpy as np
rows = np.random.default_rng(1).choice({BUSY_SITES}, {STOPS}, replace=False)[1:]
xy = np.random.default_rng(0).uniform(0, 100, ({SITES}, 2))[rows]
assert ww.Memory({str(path)!r}).solve(ww.Tour(xy=xy, names=rows), remember=False).solution"""
    starting = _median_seconds("-c", script)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        seconds, found, peak = fresh.submit(_recall_in, path, count).result()
    median, slow = 1e3 * np.quantile(seconds, [0.5, 0.95])
    yield f"{tours}: recall, median and 95th percentile", f"{median:.1f} and {slow:.1f} ms"
    yield f"{tours}: a new process with one solve", f"{starting:.2f} s"
    yield f"{tours}: file, and peak memory of the process", f"{megabytes:.0f} MB and {peak:.0f} MB"
    yield (
        f"{tours}: oldest cases found first from half of their stops",
        f"{sum(found)} of {len(found)}",
    )


def _fill(path: Path, count: int) -> None:
    """With plans that sweep the map in strips, in one write and without recall, to save time."""
    with ww.Memory(path) as memory, memory._cases.opened(write=True):
        for tour in map(day, range(count)):
            plan = tour.sites.named(
                np.lexsort((tour.sites.points[:, 1], tour.sites.points[:, 0] // 10))
            )
            encoded = tour.encode(plan)
            answer = Answer(encoded, tour.evaluate(plan), "full", encoded, {})
            memory._cases.keep(Fingerprint(tour.describe()), answer, Experience(series=1))


def _recall_in(path: Path, count: int) -> tuple[list[float], list[bool], float]:
    """The seconds of each recall, which of the oldest cases were found, and the peak in MB."""
    found, trials = [], min(count, 400)
    with ww.Memory(path) as memory:

        def recalled(tour: ww.Tour) -> Experience:
            return retrieve(memory._cases, tour, Options(), remember=False).query.experience

        seconds = [timed(recalled, day(count + trial))[0] for trial in range(trials)]
        memory.solve(day(count))
        for number in range(0, trials, 2):
            half = ww.Tour(day(number).sites.subset(np.arange(STOPS // 2)))
            found.append(recalled(half).cases[0].id == number + 1)
    return seconds, found, resident_megabytes()


def flat(folder: Path, stage: int) -> Rows:
    times, sizes = [], []
    with ww.Memory(folder / "flat.db") as memory:
        for first in range(0, 10 * stage, stage):
            # With no time to search, what is left is the part that could grow.
            seconds = [memory.solve(day(first + n), seconds=0).seconds for n in range(stage)]
            times.append(1e3 * np.median(seconds))
            sizes.append(resident_megabytes("VmRSS"))
    solves, stages = f"{10 * stage:,} solves", f"the second and the last {stage:,}"
    yield (
        f"{solves}: time a solve with `seconds=0`, {stages}",
        f"{times[1]:.1f} and {times[-1]:.1f} ms",
    )
    yield f"{solves}: memory after {stages}", f"{sizes[1]:.0f} and {sizes[-1]:.0f} MB"


def kills(folder: Path, count: int) -> Rows:
    figures = "{lost}, {half} and {errors}".format_map(kill_writers(folder, 8, count))
    yield f"{count} kills among 8 writers: cases lost, half cases, errors", figures


def start(folder: Path, cases: int) -> Rows:
    with ww.Memory(path := folder / "start.db") as memory:
        for n in range(cases):
            memory.solve(day(2 * n + 1, 150), seconds=0.002)
    today, file = day(1001, 150), folder / "today.csv"
    table = np.column_stack([today.names, today.sites.points])
    np.savetxt(file, table, ["%d", "%.17g", "%.17g"], ",", header="name,x,y", comments="")
    ours = _median_seconds("-m", "wellworn", "solve", file, "--memory", path)
    yield (
        f"`wellworn solve` on 150 stops and {cases} cases, against `import numpy`",
        f"{ours / _median_seconds('-c', 'import numpy'):.1f} times as long",
    )


def deadline(folder: Path, stops: int) -> Rows:
    with ww.Memory(folder / "large.db") as memory:
        result = memory.solve(ww.Tour(xy=np.random.default_rng(0).random((stops, 2))), seconds=1)
    yield f"{stops:,} stops with `seconds=1`, write included", f"{result.seconds:.2f} s"


def disk(args: Arguments) -> None:
    count = 3 if args.quick else 528
    days = workloads.iowa(args.data, weeks=False, cases=0, solves=count, year=2021).instances
    print_table(["given as", "on disk"], _sizes([instance.build() for instance in days]), left=2)


def _sizes(tours: list[ww.Tour]) -> Rows:
    points = {n: p for tour in tours for n, p in zip(tour.names, tour.sites.points, strict=True)}
    row, latlon = {name: row for row, name in enumerate(points)}, np.array([*points.values()])
    km = great_circle(latlon[:, None], latlon)
    detours = km * np.random.default_rng(0).uniform(1.2, 1.3, km.shape)
    forms = {
        "Coordinates": None,
        "A matrix of whole seconds, different each way": (60 * detours).round(),
        "A matrix of km to three decimals, different each way": detours.round(3),
        "A symmetric matrix of unrounded doubles": np.maximum(km, km.T),
        "A matrix of unrounded doubles, different each way": detours,
    }
    for form, matrix in forms.items():
        with scratch() as folder:
            with ww.Memory(path := folder / "days.db") as memory:
                for tour in tours:
                    if matrix is not None:
                        rows = [row[stop] for stop in tour.names]
                        tour = ww.Tour(matrix[np.ix_(rows, rows)], names=tour.names, start="depot")
                    memory.remember(tour, tour.names)
            yield form, f"{path.stat().st_size / 1e6:.1f} MB"


def batch(args: Arguments) -> None:
    few, many = (2, 2) if args.quick else (40, 500)
    (alone, _), (shared, _) = _batch_seconds(few, 0.2, jobs=0), _batch_seconds(few, 0.2, jobs=2)
    parent = _batch_seconds(many, 0.005, jobs=2)[1] / many
    speed_up = f"{alone / shared:.2f} times as fast"
    rows = {
        "Two local workers on solves of 0.2 s, against one process": speed_up,
        "The parent's work for an item": f"{1e3 * parent:.1f} ms",
        "Workers that one parent can feed with solves of 0.2 s": f"About {0.2 / parent:.0f}",
    }
    print_table(["measure", "figure"], rows.items(), left=2)


def _batch_seconds(count: int, seconds: float, jobs: int) -> tuple[float, float]:
    """On the clock, and of this process's own work. With no jobs it solves them itself."""
    tours = [day(2 * n + 1) for n in range(count)]
    with scratch() as folder, ww.Memory(folder / "batch.db") as memory:
        for n in range(64):
            memory.solve(day(2 * n + 100_001), seconds=0.002)
        began = time.process_time()
        if jobs:
            clock, _ = timed(memory.solve_many, tours, jobs=jobs, seconds=seconds)
        else:
            clock = sum(timed(memory.solve, tour, seconds=seconds)[0] for tour in tours)
        return clock, time.process_time() - began


def _median_seconds(*words: object) -> float:
    return np.median([python_seconds(*words) for _ in range(5)])


if __name__ == "__main__":
    run_sections(__doc__, scale, disk, batch)
