"""Routes that people really drove: a firm's fleet with named customers, and parcel rounds."""

import csv
import gzip
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

import wellworn as ww
from wellworn.routing.travel.metrics import great_circle


class DrivenDay(NamedTuple):
    weekday: int
    arguments: dict
    """Of its `Fleet`. Stop 0 is the depot."""
    routes: list[list[int]]


def driven_days(data: Path) -> list[DrivenDay]:
    """Most days overload a vehicle, so a day's capacity is the most that one of them carried."""
    distances = np.loadtxt(data / "driven/distance.csv", delimiter=",")
    routes, demands = defaultdict(lambda: defaultdict(list)), defaultdict(dict)
    with (data / "driven/routes.csv").open() as file:
        for visit in csv.DictReader(file):
            routes[visit["day"]][visit["route"]].append(int(visit["stop"]))
            demands[visit["day"]][int(visit["stop"])] = float(visit["demand"])
    days = []
    with (data / "driven/days.csv").open() as file:
        for day in csv.DictReader(file):
            demand, driven = {0: 0, **demands[day["day"]]}, list(routes[day["day"]].values())
            stops = sorted(demand)
            loads = [sum(demand[stop] for stop in route) for route in driven]
            arguments = {
                "costs": distances[np.ix_(stops, stops)],
                "names": stops,
                "demand": [demand[stop] for stop in stops],
                "capacity": max(float(day["capacity"]), *loads),
                "vehicles": max(int(day["vehicles"]), len(driven)),
            }
            days.append(DrivenDay(int(day["weekday"]), arguments, driven))
    return days


def legs(routes: list[list[int]]) -> set[tuple[int, int]]:
    return {leg for route in routes if route for leg in pairwise([0, *route, 0])}


def markov_routes(today: DrivenDay, earlier: list[DrivenDay], seconds: float) -> list[list[int]]:
    """The likeliest plan by counts of legs on the same weekday, after Canoy and Guns (2019)."""
    alike = [day for day in earlier if day.weekday == today.weekday]
    taken = Counter(leg for day in alike for leg in legs(day.routes))
    stops = today.arguments["names"]
    counts = np.array([[taken[a, b] for b in stops] for a in stops]) + 0.1
    costs = -np.log(counts / counts.sum(axis=1, keepdims=True))
    costs[0] -= costs[0].min()  # It uses every vehicle, so leaving the depot must not be dear.
    return list(
        ww.solve(ww.Fleet(**today.arguments | {"costs": costs}), seconds=seconds).routes.values()
    )


def parcel_rounds(data: Path) -> list[dict]:
    """Each round's arguments of `Tour`, the oldest first, with its stops in the driven order."""
    rounds = defaultdict(list)
    with gzip.open(data / "parcels/austin.csv.gz", "rt") as file:
        for visit in csv.DictReader(file):
            rounds[visit["date"], visit["route"]].append(visit)
    return [
        {
            "latlon": np.array([(visit["lat"], visit["lon"]) for visit in visits], float),
            "names": [visit["stop"] for visit in visits],
            "zones": [visit["zone"] or None for visit in visits],
            "start": "station",
            "label": date,
        }
        for (date, _), visits in sorted(rounds.items())
    ]


def amazon_score(round_: dict, order: list[str]) -> float:
    """The challenge's score on straight lines, with no gaps in its edit distance. 0 is the best.

    It is the deviation of the sequence times the mean distance, in standard deviations, between
    the two stops at each position where the plan and the driver differ.
    """
    driven = {name: position for position, name in enumerate(round_["names"])}
    positions = np.array([driven[name] for name in order])
    count = len(positions) - 1
    deviation = 2 / (count * (count - 1)) * (np.abs(np.diff(positions[1:])) - 1).sum()
    distances = great_circle(round_["latlon"][:, None], round_["latlon"])
    differs = np.flatnonzero(positions != np.arange(len(positions)))
    if not len(differs):
        return 0.0
    return deviation * distances[differs, positions[differs]].mean() / distances.std()
