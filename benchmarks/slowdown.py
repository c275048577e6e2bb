"""What travel times that vary cost the search, on ORTEC's days. All times are CPU times."""

import re
import time
from collections.abc import Iterator
from dataclasses import replace
from statistics import geometric_mean

import numpy as np

import wellworn as ww
from benchmarks.fleet_days import in_minutes, published
from benchmarks.harness import Arguments, Rows, arguments, print_table
from benchmarks.race import time_to
from wellworn.core.options import Options
from wellworn.core.problem import Experience
from wellworn.routing.check import check
from wellworn.routing.vrp.engine import FleetEngine
from wellworn.routing.vrp.tuning import Tuning

DAYS = ("n200", "n261")
FIRST_HOUR = 6
RULES = {
    "windows": ww.Vehicle(),
    "and shifts": ww.Vehicle(shift="8:00"),
    "and shifts and a break": ww.Vehicle(shift="8:00", breaks=[(("11:00", "13:00"), 30)]),
    "and paid hours": ww.Vehicle(cost_per_hour=1200),
}
HOURS = [0] * 6 + [1, 4, 5, 3, 1, 0, 1, 1, 2, 3, 5, 6, 3, 1, 0, -1, -1, 0]
"""Each hour's slowdown, in steps of 6%."""
SLOWDOWNS = {
    "by vehicle": (None, True),
    "rush hours": ({"7:00-9:00": 1.5, "16:00-18:00": 1.4}, False),
    "hourly, by vehicle": ({(60 * h, 60 * h + 60): 1.06**n for h, n in enumerate(HOURS)}, True),
}
"""The fleet's, and whether each vehicle has a factor of its own."""
EFFORTS = {0.015: 6, 0.04: 6, 0.1: 4, 1: 1}
"""Shares of the default work, each with its number of seeds."""
VEHICLES, GAP = 40, 0.03


def fleet(whole: ww.Fleet, van: ww.Vehicle, slowdown: dict | None, vans: list[dict]) -> ww.Fleet:
    """The day with its seconds as minutes from `FIRST_HOUR`."""
    return in_minutes(
        whole,
        windows=whole.windows / 60 + 60 * FIRST_HOUR,
        prize=20_000,  # A slower day may have a stop that is out of reach.
        vehicles=[replace(van, **own) for own in vans],
        slowdown=slowdown,
    )


def run(day: ww.Fleet, effort: float, seed: int) -> tuple[float, float, int]:
    """The seconds, cost and steps of a search with a share of the default work, and its check."""
    instance, options = replace(day.instance), Options(seed=seed, threads=1)
    tuning = Tuning(work_per_stop=round(effort * Tuning.work_per_stop))
    started = time.process_time()
    found = FleetEngine(instance, options, tuning).search(Experience(), options.budget(), 1)
    cost = check(instance, found.plan).cost
    seconds = time.process_time() - started
    return seconds, cost, int(re.search(r"([\d,]+) steps", found.notes[-1])[1].replace(",", ""))


def measured(day: ww.Fleet, efforts: dict[float, int]) -> np.ndarray:
    """The seconds for a step, for the longest search, and to come within `GAP` of its cost."""
    means = [np.mean([run(day, own, n) for n in range(seeds)], 0) for own, seeds in efforts.items()]
    seconds, best, steps = means[-1]
    curve = [(own, max(cost / best - 1, 1e-3)) for own, cost, _ in means]
    return np.array([seconds / steps, seconds, time_to(curve, GAP)[0]])


def ratios(args: Arguments, van: ww.Vehicle) -> Iterator[tuple[str, list[float]]]:
    """Vehicles with factors of their own are compared with as many that differ in a trifle."""
    efforts = {0.01: 1} if args.quick else EFFORTS
    days = [published(args.data, f"ortec/{name}")[0] for name in DAYS[: 1 if args.quick else None]]
    alike = [{"count": VEHICLES}]
    plain = {
        is_own: [measured(fleet(day, van, None, vans), efforts) for day in days]
        for is_own, vans in enumerate((alike, [{"fixed_cost": n / 1e6} for n in range(VEHICLES)]))
    }
    for title, (slowdown, is_own) in SLOWDOWNS.items():
        vans = [{"slowdown": own} for own in np.linspace(0.9, 1.1, VEHICLES)] if is_own else alike
        own = [measured(fleet(day, van, slowdown, vans), efforts) for day in days]
        yield title, list(map(geometric_mean, np.divide(own, plain[is_own]).T))


def rows(args: Arguments) -> Rows:
    for rules, van in RULES.items():
        for title, figures in ratios(args, van):
            yield rules, title, *(f"{figure:.2f}x" for figure in figures)


if __name__ == "__main__":
    titles = "rules", "slowdown", "a step", "a default solve", f"time to {GAP:.0%}"
    print_table(titles, rows(arguments(__doc__)), left=2)
