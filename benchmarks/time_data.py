"""The public records of trips, each as a fleet with the visits that it really made."""

import csv
import gzip
from collections.abc import Iterator
from datetime import date, datetime
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

import wellworn as ww
from wellworn.core.times.clock import minutes

COURIER_SPEED, COURIER_WAIT = 25, 5
"""In km/h and minutes. They are the guesses that learning starts from."""
NEVER_DRIVEN = 10_000


class Trip(NamedTuple):
    day: date
    arguments: dict
    """Those of its fleet, before it sets out."""
    visits: list[ww.Visit]
    facts: list[dict[str, str]]
    """The data's rows."""

    @property
    def plan(self) -> list[list]:
        return [[visit.stop for visit in self.visits]]

    def fleet(self, *, driven: bool = False) -> ww.Fleet:
        return ww.Fleet(**self.arguments, visits=self.visits * driven, label=str(self.day))


def _rows(path: Path) -> list[dict[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def lorries(data: Path) -> Iterator[Trip]:
    """The data have no stays, so a trip sets out when it is booked, and never stands still.

    A trip whose next leg begins elsewhere counts as two. A lorry takes after its type.
    """
    for number, rows in groupby(_rows(data / "times/lanes.csv.gz"), lambda row: row["trip"]):
        parts: list[list[dict[str, str]]] = []
        for row in rows:
            if not (parts and parts[-1][-1]["destination"] == row["origin"]):
                parts.append([])
            parts[-1].append(row)
        yield from (_lorry(f"{number}.{n}", legs) for n, legs in enumerate(parts))


def _lorry(number: str, legs: list[dict[str, str]]) -> Trip:
    booked = datetime.fromisoformat(legs[0]["created"])
    calls = [legs[0]["origin"], *(leg["destination"] for leg in legs)]
    hubs = [*dict.fromkeys(calls)]
    osrm = np.full((len(hubs),) * 2, NEVER_DRIVEN, float)
    for leg in legs:
        osrm[hubs.index(leg["origin"]), hubs.index(leg["destination"])] = float(leg["osrm_min"])
    start = booked.hour * 60.0 + booked.minute
    times = (start + np.cumsum([0, *(float(leg["actual_min"]) for leg in legs)])).tolist()
    lorry = ww.Vehicle(name=legs[0]["type"], start=False, end=False, hours=(start, None))
    orders = [ww.Order(f"{number}/{n}", hub) for n, hub in enumerate(calls)]
    visits = [
        ww.Visit(lorry.name, order.name, arrived=time, left=time)
        for order, time in zip(orders, times, strict=True)
    ]
    day = {"costs": osrm, "durations": osrm, "names": hubs, "orders": orders, "vehicles": lorry}
    return Trip(booked.date(), day, visits, legs)


def couriers(data: Path) -> Iterator[Trip]:
    """An order is a wait at its pickup, and then a ride. Its places have no names."""
    for row in _rows(data / "times/couriers.csv.gz"):
        arrived, left, delivered = (minutes(row[key]) for key in ("arrived", "left", "delivered"))
        if not arrived <= left <= delivered:
            continue
        ends = [[float(row[to + axis]) for axis in ("lat", "lon")] for to in ("", "to_")]
        rider = ww.Vehicle(name=row["rider"], start=False, end=False, hours=(arrived, None))
        ride = float(row["km"]) * 60 / COURIER_SPEED
        day = {"latlon": ends, "durations": [[0, ride], [ride, 0]], "service": [COURIER_WAIT, 0]}
        visits = [
            ww.Visit(rider.name, 0, arrived=arrived, left=left),
            ww.Visit(rider.name, 1, arrived=delivered),
        ]
        yield Trip(date(2019, 1, int(row["day"])), day | {"vehicles": rider}, visits, [row])
