"""Fleets beside PyVRP with its own settings: Iowa days with memory, ORTEC instances without.

The history and the best known costs come from counted work, and are kept for the next run. A
solver's time runs from arrays to a plan, so it includes the distances, the recall and the write.
"""

import json
import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pyvrp
from pyvrp.stop import MaxIterations

import wellworn as ww
from benchmarks.harness import Arguments, print_table, run_sections, timed
from benchmarks.race import time_to
from benchmarks.workloads import DEPOT, iowa_orders, iowa_places
from wellworn.io.routing.fleet_reader import FleetReader
from wellworn.io.routing.history import read_plan
from wellworn.routing.travel.metrics import great_circle

CAPACITY, LARGEST_ORDER = 9000, 4500
LIMITS = (0.025, 0.05, 0.1, 0.2, 0.4, 0.8)
PEER_LIMITS = (*LIMITS, 1.6, 3.2, 6.4)
TARGET = 0.01
YEAR = 2020
"""Tuning used the year before."""
REFINEMENTS = 3


def iowa_days(data: Path, year: int, count: int) -> dict[str, dict]:
    """The arguments of each day's `Fleet`."""
    places = iowa_places(data)
    return {
        str(day): {
            "latlon": np.array([DEPOT, *map(places.get, orders)]),
            "names": ["depot", *orders],
            "demand": np.clip([0, *orders.values()], 0, LARGEST_ORDER),
            "capacity": CAPACITY,
        }
        for day, orders in list(iowa_orders(data, year).items())[-count:]
    }


def peer_iowa(day: dict, stop: Callable[[int], bool]) -> list[list[str]]:
    """PyVRP in metres, with twice the vehicles that the load calls for."""
    metres = np.rint(1000 * great_circle(day["latlon"][:, None], day["latlon"])).astype(np.int64)
    demand = day["demand"].tolist()
    data = pyvrp.ProblemData(
        [pyvrp.Location(0, 0)] * len(demand),
        [pyvrp.Client(row, [demand[row]]) for row in range(1, len(demand))],
        [pyvrp.Depot(0)],
        [pyvrp.VehicleType(2 * math.ceil(sum(demand) / CAPACITY), [CAPACITY])],
        [metres],
        [np.zeros_like(metres)],
    )
    routes = pyvrp.solve(data, stop, collect_stats=False).best.routes()
    return [[day["names"][v.idx + 1] for v in route if v.is_client()] for route in routes]


class Trace:
    """A stopping rule for PyVRP that notes when each best cost was reached."""

    def __init__(self, seconds: float) -> None:
        self.started, self.seconds, self.costs = time.perf_counter(), seconds, {}

    def __call__(self, cost: int) -> bool:
        elapsed = time.perf_counter() - self.started
        self.costs.setdefault(cost, elapsed)
        return elapsed >= self.seconds

    def at(self, seconds: float) -> float:
        """The first plan counts, however late it came."""
        reached = [cost for cost, when in self.costs.items() if when <= seconds]
        return min(reached, default=max(self.costs))


def filled_cache(path: Path, days: dict[str, dict], tested: list[str], iterations: int) -> dict:
    """Each day's plan by one default solve, and for the tested days a best known cost."""
    cache = json.loads(path.read_text()) if path.exists() else {"plans": {}, "best": {}}
    with ww.Memory() as memory:
        for date, day in days.items():
            fleet = ww.Fleet(**day)
            if date in cache["plans"]:
                memory.remember(fleet, cache["plans"][date])
            else:
                cache["plans"][date] = memory.solve(fleet).solution
            if date in tested and date not in cache["best"]:
                memory.remember(fleet, peer_iowa(day, MaxIterations(iterations)))
                costs = [memory.solve(fleet, seed=1 + seed).cost for seed in range(REFINEMENTS)]
                cache["best"][date] = min(costs)
            path.write_text(json.dumps(cache))
    return cache


def remembering(days: dict[str, dict], plans: dict, dates: list[str]) -> ww.Memory:
    memory = ww.Memory()
    for date in dates:
        memory.remember(ww.Fleet(**days[date]), plans[date])
    return memory


def iowa(args: Arguments) -> None:
    cases, tested, iterations = (1, 1, 10) if args.quick else (60, 12, 10_000)
    limits = PEER_LIMITS[: 2 if args.quick else None]
    days = iowa_days(args.data, YEAR, cases + tested)
    dates = list(days)
    cache = filled_cache(args.out / f"iowa-{YEAR}.json", days, dates[cases:], iterations)
    ww.solve(ww.Fleet(**days[dates[0]]), seconds=0)  # Imports are not timed, for either solver.
    points = defaultdict(list)
    for first, date in enumerate(dates[cases:]):
        earlier = partial(remembering, days, cache["plans"], dates[first : first + cases])
        runs = one_day(days[date], earlier, limits)
        best = min(cache["best"][date], *(cost for each in runs.values() for _, cost in each))
        for solver, each in runs.items():
            points[solver].append([(seconds, cost / best - 1) for seconds, cost in each])

    columns = []
    for curve in (np.mean(each, axis=0) for each in points.values()):
        seconds, reached = time_to(curve, TARGET)
        gaps = [f"{gap:.1%}" for _, gap in curve] + [""] * (len(limits) - len(curve))
        columns.append([*gaps, f"{'' if reached else 'over '}{seconds:.2g} s"])
    print_table(
        ["seconds", *points], zip([*limits, f"to reach {TARGET:.0%}"], *columns, strict=True)
    )


def one_day(day: dict, earlier: Callable[[], ww.Memory], limits: Sequence[float]) -> dict:
    """Each solver's seconds and cost at each limit. Only PyVRP needs the longest."""

    def cost(solve: Callable[..., ww.Result], limit: float) -> float:
        return solve(ww.Fleet(**day), seconds=limit).cost

    runs = defaultdict(list)
    for limit in limits[: len(LIMITS)]:
        with earlier() as memory:
            runs["with memory"].append(timed(cost, memory.solve, limit))
        runs["no memory"].append(timed(cost, ww.solve, limit))
    peer_iowa(day, trace := Trace(limits[-1]))
    runs["PyVRP"] = [(limit, trace.at(limit) / 1000) for limit in limits]
    return runs


def peer_ortec(fleet: ww.Fleet, seconds: float) -> float:
    trace = Trace(seconds)
    matrix = fleet.sites.matrix.astype(np.int64)
    stops = np.column_stack((fleet.demand, fleet.service, fleet.windows)).astype(int).tolist()
    (kind,) = fleet.instance.types
    data = pyvrp.ProblemData(
        [pyvrp.Location(0, 0)] * len(stops),
        [pyvrp.Client(row, stop[:1], [], *stop[1:]) for row, stop in enumerate(stops) if row],
        [pyvrp.Depot(0)],
        [
            pyvrp.VehicleType(
                len(fleet.instance.vehicles), [int(kind.capacity[0])], 0, 0, 0, *stops[0][2:]
            )
        ],
        [matrix],
        [matrix],
    )
    return pyvrp.solve(data, trace, collect_stats=False).cost()


def ortec(args: Arguments) -> None:
    """The unrelated memory holds the other instances, whose stops have the same names."""
    seconds, solved, gaps = 0.1 if args.quick else 3, {}, defaultdict(list)
    for path in sorted(args.data.glob("ortec/*.sol"))[: 2 if args.quick else None]:
        fleet = ww.Fleet.read(path.with_suffix(".txt.gz"))
        solved[fleet] = read_plan(path, fleet.instance, FleetReader())
    for fleet, published in solved.items():
        with ww.Memory() as memory:
            for other in solved:
                if other is not fleet:
                    memory.remember(other, solved[other])
            costs = {
                "no memory": ww.solve(fleet, seconds=seconds).cost,
                "an unrelated memory": memory.solve(fleet, seconds=seconds).cost,
                "PyVRP": peer_ortec(fleet, seconds),
            }
        for solver, cost in costs.items():
            gaps[solver].append((cost or math.inf) / fleet.evaluate(published) - 1)
    means = (f"{np.mean(each):.1%}" for each in gaps.values())
    print_table(
        [f"{len(solved)} ORTEC instances", *gaps], [(f"mean gap after {seconds} s", *means)]
    )


if __name__ == "__main__":
    run_sections(__doc__, iowa, ortec)
