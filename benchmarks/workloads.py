"""The tour workloads: problems to solve, the days that came before, and the best known costs."""

import csv
import datetime
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

import wellworn as ww

DEPOT = (41.73, -93.6)


@dataclass(eq=False)
class Instance:
    name: str
    build: Callable[[], ww.Tour]
    """Makes the problem from arrays, so that a solver's time includes that."""
    optimum: float | None = None
    text: str | None = None
    """A TSPLIB file's own text, if it gives coordinates."""


@dataclass
class Workload:
    instances: Sequence[Instance]
    history: Sequence[Instance] = field(default=())
    """Solved beforehand. Each instance then joins the memory as it is solved."""


def tsplib(data: Path, suffix: str, fewest: int, most: int) -> Workload:
    """The instances of that many stops, by size."""
    instances = []
    for name, optimum in optima(data / "tsplib").items():
        if name.endswith(suffix) and fewest <= _dimension(data / "tsplib" / name) <= most:
            instances.append(_from_file(data / "tsplib" / name, optimum))
    return Workload(instances)


def ortec(data: Path) -> Workload:
    return Workload([_from_file(path) for path in sorted(data.glob("ortec/*.txt.gz"))])


def iowa(data: Path, *, weeks: bool, cases: int, solves: int, year: int = 2020) -> Workload:
    """The last `solves` days or weeks before December of a year, and the `cases` before them."""
    places = iowa_places(data)
    periods = defaultdict(set)
    for day, orders in iowa_orders(data, year).items():
        periods[day - datetime.timedelta(day.weekday() * weeks)].update(orders)
    instances = []
    for day, stores in sorted(periods.items())[: -1 if weeks else None]:
        names = ["depot", *sorted(stores)]
        latlon = np.array([DEPOT, *map(places.get, names[1:])])
        instances.append(_from_arrays(str(day), latlon=latlon, names=names, start="depot"))
    return Workload(instances[-solves:], instances[-solves - cases : -solves])


def iowa_places(data: Path) -> dict[str, tuple[float, float]]:
    with (data / "iowa/stores.csv").open() as file:
        return {
            row["store"]: (float(row["lat"]), float(row["lon"])) for row in csv.DictReader(file)
        }


def iowa_orders(data: Path, year: int) -> dict[datetime.date, dict[str, int]]:
    """The bottles that each store ordered on each day, up to December of a year."""
    days = defaultdict(dict)
    with (data / "iowa/orders.csv").open() as file:
        for row in csv.DictReader(file):
            if (day := datetime.date.fromisoformat(row["date"])) < datetime.date(year, 12, 1):
                days[day][row["store"]] = int(row["bottles"])
    return dict(sorted(days.items()))


def regulars(data: Path, stops: int = 1_000, cases: int = 40, solves: int = 8) -> Workload:
    """Standing orders at Iowa stores: each day, one customer in twenty-five is skipped."""
    week = iowa(data, weeks=True, cases=0, solves=1).instances[0].build().sites
    rng = np.random.default_rng(0)
    days = [np.flatnonzero(rng.random(min(stops, len(week))) > 0.04) for _ in range(cases + solves)]
    instances = [
        _from_arrays(f"day {i}", latlon=week.points[d], names=d) for i, d in enumerate(days)
    ]
    return Workload(instances[cases:], instances[:cases])


def paper(cases: int = 600, solves: int = 30) -> Workload:
    """The 1995 paper's setting: tours of 100 cities drawn from a uniform world of 500."""
    rng = np.random.default_rng(1995)
    world = rng.uniform(0, 100, (500, 2))
    draws = [rng.choice(500, 100, replace=False) for _ in range(cases + solves)]
    instances = [_from_arrays(f"draw {i}", xy=world[d], names=d) for i, d in enumerate(draws)]
    return Workload(instances[cases:], instances[:cases])


def unrelated(cases: int) -> list[Instance]:
    """Random tours. Like TSPLIB's, their stops are only numbered, so each is recalled in vain."""
    rng = np.random.default_rng(0)
    sizes = rng.integers(200, 1_500, cases)
    return [_from_arrays(f"{stops} points", xy=rng.random((stops, 2))) for stops in sizes]


def optima(folder: Path) -> dict[str, float]:
    with (folder / "optima.csv").open() as file:
        return {row["file"]: float(row["optimum"]) for row in csv.DictReader(file)}


def _from_arrays(name: str, **arguments) -> Instance:
    return Instance(name, lambda: ww.Tour(**arguments))


def _from_file(path: Path, optimum: float | None = None) -> Instance:
    sites = ww.Tour.read(path).sites
    if sites.matrix is not None:
        return Instance(path.name, lambda: ww.Tour(sites.matrix), optimum)
    arguments = range(len(sites)), None, sites.points, sites.metric
    return Instance(path.name, lambda: ww.Tour(type(sites)(*arguments)), optimum, path.read_text())


def _dimension(path: Path) -> int:
    with path.open() as file:
        return next(int(line.split(":")[1]) for line in file if line.startswith("DIMENSION"))
