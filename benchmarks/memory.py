"""The memory at scale: python -m benchmarks.memory DATA_FOLDER [--size 0.01] [--only PART]."""

import argparse
import multiprocessing
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import wellworn as ww
from benchmarks import workloads
from benchmarks.kills import kill_writers
from wellworn.memory.answer import Answer, Fingerprint
from wellworn.memory.attempt import Errand
from wellworn.options import Options
from wellworn.problem import Experience
from wellworn.sites.metrics import great_circle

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


def recall(args: argparse.Namespace, folder: Path) -> None:
    count = round(100_000 * args.size)
    cached = (args.cache or folder) / f"tours-{count}.db"
    if not cached.exists():
        cached.parent.mkdir(exist_ok=True)
        _fill(folder / "filling.db", count)
        shutil.move(folder / "filling.db", cached)
    path = shutil.copy(cached, folder / "recall.db")
    print(f"{count:,} tours of {STOPS} stops: {cached.stat().st_size / 1e6:.0f} MB")
    script = f"""import wellworn as ww, numpy as np
rows = np.random.default_rng(1).choice({BUSY_SITES}, {STOPS}, replace=False)[1:]
xy = np.random.default_rng(0).uniform(0, 100, ({SITES}, 2))[rows]
assert ww.Memory({str(path)!r}).solve(ww.Tour(xy=xy, names=rows), remember=False).solution"""
    print(f"  a new process with one solve: {_run('-c', script):.3f} s")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        print(fresh.submit(_recall_in, path, count).result())


def _fill(path: Path, count: int) -> None:
    """With plans that sweep the map in strips, in one write and without recall, to save time."""
    with ww.Memory(path) as memory, memory._cases.opened(write=True):
        for tour in map(day, range(count)):
            plan = tour.plan(np.lexsort((tour.sites.points[:, 1], tour.sites.points[:, 0] // 10)))
            encoded = tour.encode(plan)
            answer = Answer(encoded, tour.evaluate(plan), "full", encoded, {})
            memory._cases.keep(Fingerprint(tour.describe()), answer, Experience(series=1))


def _recall_in(path: Path, count: int) -> str:
    seconds, found = [], 0
    with ww.Memory(path) as memory:
        for tour in map(day, range(count, count + 400)):
            started = time.perf_counter()
            Errand(memory._cases, tour, Options(), remember=False)
            seconds.append(time.perf_counter() - started)
        memory.solve(day(count))
        oldest = range(0, min(count, 400), 2)
        for number in oldest:
            half = ww.Tour(day(number).sites.subset(np.arange(STOPS // 2)))
            errand = Errand(memory._cases, half, Options(), remember=False)
            found += errand.attempt.experience.cases[0].id == number + 1
    median, slow = 1e3 * np.quantile(seconds, [0.5, 0.95])
    return (
        f"  recall: median {median:.2f} ms, 95th percentile {slow:.2f} ms\n"
        f"  oldest cases found first from half of their stops: {found} of {len(oldest)}\n"
        f"  peak memory: {_megabytes('VmHWM'):.0f} MB"
    )


def disk(args: argparse.Namespace, folder: Path) -> None:
    count = round(528 * args.size)
    days = workloads.iowa(args.data, weeks=False, cases=0, solves=count, year=2021).instances
    tours = [instance.build() for instance in days]
    points = {n: p for tour in tours for n, p in zip(tour.names, tour.sites.points, strict=True)}
    row, latlon = dict(zip(points, range(len(points)), strict=True)), np.array([*points.values()])
    km = great_circle(latlon[:, None], latlon)
    detours = km * np.random.default_rng(0).uniform(1.2, 1.3, km.shape)
    forms = {
        "coordinates": None,
        "symmetric floats": np.maximum(km, km.T),
        "one-way whole seconds": (60 * detours).round(),
        "one-way km to 3 decimals": detours.round(3),
        "one-way floats": detours,
    }
    for name, matrix in forms.items():
        with ww.Memory(path := folder / f"{name}.db") as memory:
            for tour in tours:
                if matrix is not None:
                    rows = [row[stop] for stop in tour.names]
                    tour = ww.Tour(matrix[np.ix_(rows, rows)], names=tour.names, start="depot")
                memory.remember(tour, tour.names)
        print(f"{len(tours)} Iowa days as {name}: {path.stat().st_size / 1e6:.1f} MB")


def flat(args: argparse.Namespace, folder: Path) -> None:
    stage = round(1000 * args.size)
    with ww.Memory(folder / "flat.db") as memory:
        for end in range(stage, 11 * stage, stage):
            # With no time to search, what is left is the part that could grow.
            seconds = [memory.solve(day(n), seconds=0).seconds for n in range(end - stage, end)]
            median = 1e3 * np.median(seconds)
            print(f"{end:,} solves: median {median:.2f} ms, {_megabytes('VmRSS'):.0f} MB")


def kills(args: argparse.Namespace, folder: Path) -> None:
    count = round(200 * args.size)
    print(f"{count} kills among 8 writers: {kill_writers(folder, 8, count)}")


def batch(args: argparse.Namespace, folder: Path) -> None:
    def timed(name: str, count: int, jobs: int, seconds: float) -> float:
        tours = [day(2 * n + 1) for n in range(max(round(count * args.size), 2))]
        with ww.Memory(folder / f"{name}.db") as memory:
            for n in range(64):
                memory.solve(day(2 * n + 100_001), seconds=0.002)
            started, own = time.perf_counter(), time.process_time()
            if jobs:
                memory.solve_many(tours, jobs=jobs, seconds=seconds)
                own = (time.process_time() - own) / len(tours)
                print(f"the parent's work for an item of {seconds} s: {1e3 * own:.2f} ms")
            else:
                for tour in tours:
                    memory.solve(tour, seconds=seconds)
            return time.perf_counter() - started

    print(f"two workers on 0.2 s solves: {timed('a', 40, 0, 0.2) / timed('b', 40, 2, 0.2):.2f}x")
    timed("c", 500, 2, 0.005)


def start(args: argparse.Namespace, folder: Path) -> None:
    with ww.Memory(path := folder / "start.db") as memory:
        for n in range(300):
            memory.solve(day(2 * n + 1, 150), seconds=0.002)
    today, file = day(1001, 150), folder / "today.csv"
    table = np.column_stack([today.names, today.sites.points])
    np.savetxt(file, table, ["%d", "%.17g", "%.17g"], ",", header="name,x,y", comments="")
    ours = _run("-m", "wellworn", "solve", str(file), "--memory", str(path))
    print(f"wellworn solve with 300 cases: {ours / _run('-c', 'import numpy'):.2f}x numpy's import")
    large = ww.Tour(xy=np.random.default_rng(0).random((round(50_000 * args.size), 2)))
    with ww.Memory(folder / "large.db") as memory:
        print(f"{len(large):,} stops, seconds=1: {memory.solve(large, seconds=1).seconds:.2f} s")


def _run(*words: str) -> float:
    seconds = []
    for _ in range(5):
        started = time.perf_counter()
        subprocess.run([sys.executable, *words], check=True, stdout=subprocess.DEVNULL)
        seconds.append(time.perf_counter() - started)
    return float(np.median(seconds))


def _megabytes(field: str) -> float:
    return int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0]) * 1.024e-3


def main() -> None:
    parts = {part.__name__: part for part in (flat, recall, start, batch, kills, disk)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--size", type=float, default=1, help="a share of the full size")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--cache", type=Path, help="a folder that keeps the large memory")
    args = parser.parse_args()
    for name in args.only:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](args, Path(folder))


if __name__ == "__main__":
    main()
