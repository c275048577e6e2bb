"""What travel times that vary cost the search, on ORTEC's days. All times are CPU times."""

import re
import time
from collections.abc import Iterator
from dataclasses import replace
from statistics import geometric_mean

import numpy as np

import wellworn as ww
from benchmarks.fleet_days import published
from benchmarks.harness import Arguments, Rows, arguments, print_table
from benchmarks.race import time_to

DAYS = ("n200", "n364")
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
VEHICLES, GAP = 40, 0.02


def fleet(whole: ww.Fleet, van: ww.Vehicle, slowdown: dict | None, vans: list[dict]) -> ww.Fleet:
    """The day with its seconds as minutes from `FIRST_HOUR`."""
    return ww.Fleet(
        whole.sites.matrix,
        durations=whole.sites.matrix / 60,
        demand=whole.demand,
        capacity=whole.instance.vehicles[0].capacity,
        service=whole.service / 60,
        windows=whole.windows / 60 + 60 * FIRST_HOUR,
        prize=50_000,  # A slower day may have a stop that is out of reach.
        vehicles=[replace(van, **own) for own in vans],
        slowdown=slowdown,
    )


def measured(day: ww.Fleet, limits: list[float]) -> np.ndarray:
    """The seconds for a step, for a default solve, and to come within `GAP` of the best cost."""

    def run(seconds: float | None, seed: int) -> tuple[float, float, int]:
        started = time.process_time()
        result = ww.solve(day, seconds=seconds, seed=seed, threads=1)
        steps = re.search(r"([\d,]+) steps", " ".join(result.notes))
        return time.process_time() - started, result.cost, steps and int(steps[1].replace(",", ""))

    runs = np.array([[run(limit, seed) for seed in range(3)] for limit in limits], float)
    default = run(None, 0) if len(limits) > 1 else runs[0, 0]
    best = min(runs[..., 1].min(), default[1])
    curve = [(seconds, max(cost / best - 1, 1e-4)) for seconds, cost, _ in runs.mean(axis=1)]
    step = runs[-1, :, 0].sum() / runs[-1, :, 2].sum()
    return np.array([step, default[0], time_to(curve, GAP)[0]])


def ratios(args: Arguments, van: ww.Vehicle) -> Iterator[tuple[str, list[float]]]:
    """Vehicles with factors of their own are compared with as many that differ in a trifle."""
    limits = [0.05] if args.quick else [0.02, 0.05, 0.12, 0.3]
    days = [published(args.data, f"ortec/{name}")[0] for name in DAYS[: 1 if args.quick else None]]
    alike = [{"count": VEHICLES}]
    plain = {
        is_own: [measured(fleet(day, van, None, vans), limits) for day in days]
        for is_own, vans in enumerate((alike, [{"fixed_cost": n / 1e6} for n in range(VEHICLES)]))
    }
    for title, (slowdown, is_own) in SLOWDOWNS.items():
        vans = [{"slowdown": own} for own in np.linspace(0.9, 1.1, VEHICLES)] if is_own else alike
        own = [measured(fleet(day, van, slowdown, vans), limits) for day in days]
        yield title, list(map(geometric_mean, np.divide(own, plain[is_own]).T))


def rows(args: Arguments) -> Rows:
    for rules, van in RULES.items():
        for title, figures in ratios(args, van):
            yield rules, title, *(f"{figure:.2f}x" for figure in figures)


if __name__ == "__main__":
    titles = "rules", "slowdown", "a step", "a default solve", f"time to {GAP:.0%}"
    print_table(titles, rows(arguments(__doc__)), left=2)
