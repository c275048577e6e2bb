"""The public records of trips, as the stamps that the memory would keep of them."""

import csv
import gzip
import math
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from pathlib import Path

from wellworn.core.times.clock import minutes
from wellworn.learning.stamps import Stamp, Stamps

SECONDS_A_DAY = 86_400
COURIER_SPEED = 25
"""In km/h. It is the guess that learning starts from."""


def _rows(path: Path) -> list[dict[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def lorries(folder: Path) -> Stamps:
    """Each leg follows the last at once, as the data have no stays. The vehicle is its type.

    The time of day is that of the booking, plus the legs so far.
    """

    def stamps() -> Iterator[Stamp]:
        for _, trip in groupby(_rows(folder / "lanes.csv.gz"), lambda row: row["trip"]):
            legs = list(trip)
            booked = datetime.fromisoformat(legs[0]["created"])
            day, time = booked.toordinal() * SECONDS_A_DAY, booked.hour * 60.0 + booked.minute
            here = None
            for leg in legs:
                if leg["origin"] != here:
                    yield Stamp(leg["type"], leg["origin"], left=time, day=day)
                time, here = time + float(leg["actual_min"]), leg["destination"]
                way = float(leg["osrm_min"])
                yield Stamp(leg["type"], here, time, time + 1e-6, way=way, day=day)

    return Stamps.of(list(stamps()))


def couriers(folder: Path) -> Stamps:
    """An order is a wait at its pickup, for which there is no guess, and then a ride."""

    def stamps() -> Iterator[Stamp]:
        for row in _rows(folder / "couriers.csv.gz"):
            arrived, left, delivered = (minutes(row[k]) for k in ("arrived", "left", "delivered"))
            shared = {"reach": 0.01, "day": int(row["day"]) * SECONDS_A_DAY}
            ends = (row["lat"], row["lon"]), (row["to_lat"], row["to_lon"])
            pickup, drop = (
                Stamp(row["rider"], f"{x} {y}", x=float(x), y=float(y), **shared) for x, y in ends
            )
            yield pickup._replace(arrived=arrived, left=left, stay=0.0)
            way = float(row["km"]) * 60 / COURIER_SPEED
            yield drop._replace(arrived=delivered, left=math.nan, way=way)

    return Stamps.of(list(stamps()))
