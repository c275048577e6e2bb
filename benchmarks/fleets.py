"""Fleets beside PyVRP with its own settings: Iowa days with memory, ORTEC instances without.

    python -m benchmarks.fleets DATA_FOLDER --cache FOLDER [--days 12] [--only iowa|ortec|cache]

The history and the best known costs come from counted work, and are kept in the cache. A solver's
time runs from arrays to a plan, so it includes the distances, the recall and the write.
"""

import argparse
import json
import math
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import pyvrp
from pyvrp.stop import MaxIterations

import wellworn as ww
from benchmarks.workloads import DEPOT, iowa_orders, iowa_places
from wellworn.display import text_table
from wellworn.fleets.history import read_plan
from wellworn.sites.metrics import great_circle

CAPACITY, LARGEST_ORDER = 9000, 4500
LIMITS = (0.025, 0.05, 0.1, 0.2, 0.4, 0.8)
PEER_LIMITS = (*LIMITS, 1.6, 3.2, 6.4)
TARGET = 0.01
REFINEMENTS, PEER_ITERATIONS = 3, 10_000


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


def peer_iowa(day: dict, stop, seed: int = 0) -> list[list[str]]:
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
    routes = pyvrp.solve(data, stop, seed, collect_stats=False).best.routes()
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


def filled_cache(path: Path, days: dict[str, dict], tested: list[str]) -> dict:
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
                memory.remember(fleet, peer_iowa(day, MaxIterations(PEER_ITERATIONS)))
                costs = [memory.solve(fleet, seed=1 + seed).cost for seed in range(REFINEMENTS)]
                cache["best"][date] = min(costs)
            path.write_text(json.dumps(cache))
    return cache


def remembering(days: dict[str, dict], plans: dict, dates: list[str]) -> ww.Memory:
    memory = ww.Memory()
    for date in dates:
        memory.remember(ww.Fleet(**days[date]), plans[date])
    return memory


def iowa(args: argparse.Namespace) -> None:
    days = iowa_days(args.data, args.year, args.cases + args.days)
    dates = list(days)
    cache = filled_cache(args.cache / f"iowa-{args.year}.json", days, dates[args.cases :])
    if args.only == "cache":
        return
    ww.solve(ww.Fleet(**days[dates[0]]), seconds=0)  # Imports are not timed, for either solver.
    gaps, spent = defaultdict(list), defaultdict(list)
    for first, date in enumerate(dates[args.cases :]):
        day, costs = days[date], {}
        for limit in LIMITS:
            with remembering(days, cache["plans"], dates[first : first + args.cases]) as memory:
                for solver, solve in (("memory", memory.solve), ("no memory", ww.solve)):
                    started = time.perf_counter()
                    result = solve(ww.Fleet(**day), seconds=limit, seed=args.seed)
                    spent[solver, limit].append(time.perf_counter() - started)
                    costs[solver, limit] = result.cost
        peer_iowa(day, trace := Trace(PEER_LIMITS[-1]), args.seed)
        for limit in PEER_LIMITS:
            costs["PyVRP", limit] = trace.at(limit) / 1000
            spent["PyVRP", limit].append(limit)
        best = min(cache["best"][date], *costs.values())
        for key, cost in costs.items():
            gaps[key].append(cost / best - 1)

    table = {"limit (s)": [*map(str, PEER_LIMITS), f"seconds to {TARGET:.0%}"]}
    for solver in ("memory", "no memory", "PyVRP"):
        keys = [key for key in gaps if key[0] == solver]
        means, times = ([np.mean(figures[key]) for key in keys] for figures in (gaps, spent))
        cells = [f"{gap:.2%}" for gap in means] + [""] * (len(PEER_LIMITS) - len(keys))
        table[solver] = [*cells, crossing(times, means)]
    print(f"Iowa {args.year}, {args.days} days: mean gap to the best known cost")
    print(text_table(table))


def crossing(times: list[float], gaps: list[float]) -> str:
    """When the mean gap falls to the target for good, between two limits on a log scale."""
    above = [index for index, gap in enumerate(gaps) if gap > TARGET]
    if not above or above[-1] == len(gaps) - 1:
        return f"over {times[-1]:.3g}" if above else f"under {times[0]:.3g}"
    last = above[-1]
    share = (gaps[last] - TARGET) / (gaps[last] - gaps[last + 1])
    return f"{times[last] * (times[last + 1] / times[last]) ** share:.3g}"


def peer_ortec(fleet: ww.Fleet, seconds: float, seed: int) -> float:
    trace = Trace(seconds)
    matrix = fleet.sites.matrix.astype(np.int64)
    stops = np.column_stack((fleet.demand, fleet.service, fleet.windows)).astype(int).tolist()
    (kind,) = fleet.types
    data = pyvrp.ProblemData(
        [pyvrp.Location(0, 0)] * len(stops),
        [pyvrp.Client(row, stop[:1], [], *stop[1:]) for row, stop in enumerate(stops) if row],
        [pyvrp.Depot(0)],
        [pyvrp.VehicleType(kind.count, [int(kind.capacity[0])], 0, 0, 0, *stops[0][2:])],
        [matrix],
        [matrix],
    )
    return pyvrp.solve(data, trace, seed, collect_stats=False).cost()


def ortec(args: argparse.Namespace) -> None:
    """The unrelated memory holds the other instances, whose stops have the same names."""
    solved = {}
    for path in sorted(args.data.glob("ortec/*.sol")):
        fleet = ww.Fleet.read(path.with_suffix(".txt.gz"))
        solved[fleet] = read_plan(path, fleet)
    table = defaultdict(list)
    for fleet, published in sorted(solved.items(), key=lambda pair: len(pair[0]))[: args.days]:
        options = {"seconds": args.seconds, "seed": args.seed}
        with ww.Memory() as memory:
            for other in solved.keys() - {fleet}:
                memory.remember(other, solved[other])
            costs = {
                "unrelated memory": memory.solve(fleet, **options).cost,
                "no memory": ww.solve(fleet, **options).cost,
                "PyVRP": peer_ortec(fleet, **options),
            }
        table["stops"].append(len(fleet) - 1)
        for solver, cost in costs.items():
            table[solver].append(f"{(cost or math.inf) / fleet.evaluate(published) - 1:.2%}")
    print(f"ORTEC: gap to the published solution after {args.seconds} s")
    print(text_table(table))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, default=Path("build/fleets"))
    parser.add_argument("--only", choices=("iowa", "ortec", "cache"))
    parser.add_argument("--days", type=int, default=12, help="the most problems of each kind")
    parser.add_argument("--cases", type=int, default=60)
    parser.add_argument("--year", type=int, default=2020, help="2019 was used for tuning")
    parser.add_argument("--seconds", type=float, default=3, help="for each ORTEC solve")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    if args.only != "ortec":
        iowa(args)
    if args.only in (None, "ortec"):
        ortec(args)


if __name__ == "__main__":
    main()
