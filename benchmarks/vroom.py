"""Working days with skills, breaks and shipments: VROOM at its best, and a tenth of its time.

Both get the same request as a file and one thread, and are timed until they have a response.
"""

import json
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import vroom

import wellworn as ww
from benchmarks.harness import Rows, arguments, print_table, scratch, timed
from wellworn.vroom import routes_in, to_response

Json = dict[str, Any]

HOUR = 3600
EXPLORATION = 5
TIME_SHARE = 0.1
FINISHING = 0.03
"""The share of our time that is kept back for the response."""
DEPOTS = 2
COOLED, TAIL_LIFT = 1, 2
VEHICLE_TYPES = (  # Capacity in kilograms and pallets, skills, fixed cost, cost an hour.
    ([600, 8], [], 2000, 3600),
    ([600, 8], [COOLED], 2500, 4000),
    ([1500, 18], [TAIL_LIFT], 4000, 5000),
    ([1500, 18], [COOLED, TAIL_LIFT], 5000, 5600),
)


def working_day(seed: int, tasks: int) -> Json:
    """Three tasks in ten are ends of shipments. There are vehicles enough to serve all."""
    rng, shipments = np.random.default_rng(seed), tasks * 3 // 20
    places = iter(range(DEPOTS, DEPOTS + tasks))

    def task(*windows: tuple[int, int]) -> Json:
        place, hours = next(places), [[a * HOUR, b * HOUR] for a, b in windows]
        service = 60 * int(rng.integers(3, 13))
        return {"id": place, "location_index": place, "service": service, "time_windows": hours}

    def amount() -> list[int]:
        return [int(rng.integers(10, 120)), int(rng.random() < 0.7)]

    def skills() -> list[int]:
        return [skill for skill in (COOLED, TAIL_LIFT) if rng.random() < 0.15]

    def job() -> Json:
        opens = int(rng.integers(8, 15))
        windows = [[(opens, opens + 2)], [(8, 10), (14, 16)], [(8, 17)]]
        load = {"pickup" if rng.random() < 0.15 else "delivery": amount()}
        return {**task(*windows[rng.choice(3, p=(0.5, 0.2, 0.3))]), **load, "skills": skills()}

    def shipment() -> Json:
        opens = int(rng.integers(8, 13))
        ends = {"pickup": task((opens, opens + 2)), "delivery": task((opens + 1, opens + 5))}
        return {**ends, "amount": amount(), "skills": skills()}

    return {
        "vehicles": [_vehicle(number) for number in range(max(tasks // 8, 8))],
        "jobs": [job() for _ in range(tasks - 2 * shipments)],
        "shipments": [shipment() for _ in range(shipments)],
        "matrices": {"car": {"durations": _durations(rng, tasks)}},
    }


def _vehicle(number: int) -> Json:
    capacity, skills, fixed, per_hour = VEHICLE_TYPES[number // DEPOTS % len(VEHICLE_TYPES)]
    return {
        "id": number,
        "start_index": number % DEPOTS,
        "end_index": number % DEPOTS,
        "capacity": capacity,
        "skills": skills,
        "costs": {"fixed": fixed, "per_hour": per_hour},
        "time_window": [7 * HOUR, 18 * HOUR],
        "breaks": [{"id": 1, "time_windows": [[11 * HOUR, 13 * HOUR]], "service": HOUR // 2}],
    }


def _durations(rng: np.random.Generator, tasks: int) -> list[list[int]]:
    """Six towns in a square of 40 km, at about 40 km/h, and not the same both ways."""
    towns = rng.uniform(0, 40, (6, 2))
    points = np.vstack((towns[:DEPOTS], rng.choice(towns, tasks) + rng.normal(0, 3, (tasks, 2))))
    km = np.linalg.norm(points[:, None] - points, axis=2)
    return np.rint(km * 90 * rng.uniform(1, 1.15, km.shape)).astype(int).tolist()


def with_vroom(path: Path) -> Json:
    return vroom.Input.from_json(path).solve(EXPLORATION, nb_threads=1).to_dict()


def with_wellworn(path: Path, seconds: float, seed: int) -> Json:
    reading, fleet = timed(ww.Fleet.read, path)
    left = max(seconds * (1 - FINISHING) - reading, 0.001)
    return to_response(ww.solve(fleet, seconds=left, seed=seed))


def compared(path: Path, days: int, seeds: int, tasks: int, ratios: list[float]) -> Rows:
    for day in range(days):
        path.write_text(json.dumps(working_day(day, tasks)))
        allowed, theirs = timed(with_vroom, path)
        fleet, their_cost = ww.Fleet.read(path), theirs["summary"]["cost"]
        fleet.evaluate(routes_in(theirs))  # It raises unless all tasks are served, by our rules.
        if day == 0:
            with_wellworn(path, 0.01, 0)  # Imports are not timed, for either.
        yield day, "VROOM", *_figures(theirs, tasks, allowed), ""
        for seed in range(seeds):
            seconds, ours = timed(with_wellworn, path, allowed * TIME_SHARE, seed)
            is_full = not ours["unassigned"]
            ratios.append(ours["summary"]["cost"] / their_cost if is_full else np.inf)
            gap = f"{ratios[-1] - 1:+.2%}"
            yield day, f"wellworn, seed {seed}", *_figures(ours, tasks, seconds), gap


def _figures(response: Json, tasks: int, seconds: float) -> tuple[object, ...]:
    summary = response["summary"]
    served = tasks - summary["unassigned"]
    return served, summary["routes"], f"{summary['cost']:,}", f"{seconds:.2f}"


def main() -> None:
    args = arguments(__doc__, days=5, seeds=3, tasks=200)
    size = (1, 1, 40) if args.quick else (args.days, args.seeds, args.tasks)
    titles = "day", "solver", "tasks served", "vehicles", "cost", "seconds", "to VROOM"
    ratios: list[float] = []
    with scratch() as folder:
        print_table(titles, compared(folder / "day.json", *size, ratios), left=2)
    wins = f"{sum(ratio <= 1 for ratio in ratios)} of {len(ratios)} runs"
    print(f"As good as VROOM in {wins}; the mean cost is {geometric_mean(ratios) - 1:+.2%}.")


if __name__ == "__main__":
    main()
