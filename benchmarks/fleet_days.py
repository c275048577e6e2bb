"""The fleets that the benchmarks solve: published instances, Iowa's days and made-up ones."""

import csv
from pathlib import Path

import numpy as np

import wellworn as ww
from benchmarks.workloads import DEPOT, iowa_orders, iowa_places

CAPACITY, LARGEST_ORDER = 9000, 4500
ROUNDINGS = {"cvrp": "nearest", "vrptw": "dimacs", "pcvrptw": "dimacs", "mtvrptwr": "dimacs"}
"""Those of the published solutions. The other variants' distances are exact."""


def published(data: Path, name: str) -> tuple[ww.Fleet, float]:
    """An instance such as "cvrp/X-n322-k28", and the cost of its best known solution."""
    variant, stem = name.split("/")
    folder = data / ("ortec" if variant == "ortec" else f"fleets/{variant}")
    if variant == "pdptw":
        with (folder / "best.csv").open() as file:
            costs = {row["file"]: float(row["cost"]) for row in csv.DictReader(file)}
        return ww.Fleet.read(folder / f"{stem}.txt"), costs[f"{stem}.txt"]
    (path,) = folder.glob(f"*{stem}*.gz")
    rounding = None if variant == "ortec" else ROUNDINGS.get(variant, "none")
    fleet = ww.Fleet.read(path, rounding=rounding)
    lines = path.with_suffix("").with_suffix(".sol").read_text().splitlines()
    routes = [line.partition(":")[2].split() for line in lines if line.startswith("Route")]
    return fleet, fleet.evaluate([[fleet.names[int(row)] for row in route] for route in routes])


def in_minutes(whole: ww.Fleet, **rules: object) -> ww.Fleet:
    """An ORTEC day with its seconds as minutes, and these rules in place of its windows."""
    return ww.Fleet(
        whole.sites.matrix,
        durations=whole.sites.matrix / 60,
        demand=whole.demand,
        capacity=whole.instance.vehicles[0].capacity,
        service=whole.service / 60,
        **rules,
    )


def iowa_days(data: Path, year: int) -> dict:
    """The arguments of each day's `Fleet`, by date."""
    places = iowa_places(data)
    return {
        day: {
            "latlon": np.array([DEPOT, *map(places.get, orders)]),
            "names": ["depot", *orders],
            "demand": np.clip([0, *orders.values()], 0, LARGEST_ORDER),
            "capacity": CAPACITY,
        }
        for day, orders in iowa_orders(data, year).items()
    }


def tight_fleet(seed: int, vehicles: int, each: int) -> ww.Fleet:
    """Windows and loads are fitted round a planted plan, which fills each vehicle to 99%."""
    rng = np.random.default_rng(seed)
    xy = np.vstack(([50, 50], rng.uniform(0, 100, (vehicles * each, 2))))
    demand, windows = np.zeros(len(xy)), np.tile([0.0, 100_000], (len(xy), 1))
    for route in np.arange(1, len(xy)).reshape(vehicles, each):
        demand[route] = 1 + rng.multinomial(990 - each, rng.dirichlet(np.full(each, 2)))
        arrivals = np.cumsum(np.hypot(*np.diff(xy[[0, *route]], axis=0).T) + 10) - 10
        windows[route] = np.ceil(arrivals[:, None] + rng.uniform(2, 60, (each, 2)) * (-1, 1)).clip(
            0
        )
    rules = {"demand": demand, "capacity": 1000, "windows": windows, "service": 10}
    return ww.Fleet(xy=xy, vehicles=vehicles, **rules)


def scattered_fleet(stops: int, *, short: bool, timed: bool = False) -> ww.Fleet:
    """Twenty stops fill a vehicle. If it is `short`, there is one vehicle too few."""
    rng = np.random.default_rng(stops)
    opens = rng.uniform(0, 500, (stops + 1, 1)) * (np.arange(stops + 1) > 0)[:, None]
    windows = opens + np.where(opens, (0, 300), (0, 2000)) if timed else None
    vehicles = stops // 20 - 1 if short else None
    xy = rng.uniform(0, 100, (stops + 1, 2))
    return ww.Fleet(xy=xy, demand=1, capacity=20, vehicles=vehicles, windows=windows)


def drawn_day(whole: ww.Fleet, stops: int, chance: float, swing: float, seed: int) -> dict:
    """A `Fleet`'s arguments: each of the first `stops` orders by chance, and its demand swings."""
    rng, (capacity,) = np.random.default_rng(seed), whole.instance.vehicles[0].capacity
    rows = np.flatnonzero(np.append(True, rng.random(stops) < chance))
    demand = np.rint(whole.demand[rows, 0] * rng.lognormal(0, swing, len(rows)))
    day = {
        "names": [f"stop {row}" for row in rows],
        "demand": demand.clip(max=capacity),
        "capacity": capacity,
    }
    if whole.sites.matrix is None:
        return day | {"xy": whole.sites.points[rows]}
    times = {"windows": whole.windows[rows], "service": whole.service[rows]}
    return day | times | {"costs": whole.sites.matrix[np.ix_(rows, rows)]}
