"""The sheets of a made-up dairy and a made-up joinery, on which `overhead` times each feature."""

import random
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.addresses import made_up, typed, write_register

Columns = dict[str, list[Any]]

MONDAY, WEEKDAYS = "2027-03-01", ("Mon", "Tue", "Wed", "Thu", "Fri")
ORDERS_A_VAN, ORDERS_A_HALL = 25, 120
WINDOWS = ("", "", "6:00-11:00", "9:00-15:00", "7:00-12:00, 13:00-16:00")
STEPS = (("saw", 1, 25), ("glue", 2, 50), ("press", 2, 45), ("varnish", 3, 80))
"""Each with the number of its lines in one hall, and its usual minutes."""
WOODS = ("ash", "beech", "birch", "cherry", "larch", "maple", "oak", "pine", "teak", "walnut")


@dataclass
class Day:
    kind: str
    date: str
    sheets: dict[str, Columns]
    settings: dict[str, str]
    """The reader's options, as they are typed."""
    search: dict[str, float] = field(default_factory=dict)


def working_day(number: int) -> str:
    return str(np.busday_offset(MONDAY, number))


def columns(titles: str, rows: list[tuple]) -> Columns:
    return dict(zip(titles.split(","), map(list, zip(*rows, strict=True)), strict=True))


class Dairy:
    """Its customers lie along four valleys. Each day, two in three of them place all the orders."""

    def __init__(self, orders: int) -> None:
        rng, self._orders = np.random.default_rng(orders), orders
        self.customers = [f"Shop {number}" for number in range(orders * 2 // 3)]
        self.vans = [f"Van {number + 1}" for number in range(orders // ORDERS_A_VAN + 2)]
        count = len(self.customers)
        bearing, reach = rng.choice([0.3, 1.4, 3.3, 4.9], count), rng.uniform(0.01, 0.25, count)
        offsets = reach * [np.sin(bearing), np.cos(bearing)] + rng.normal(0, 0.012, (2, count))
        self._lat, self._lon = (offsets + np.array([[47], [11]])).round(5).tolist()
        self._windows = rng.choice(WINDOWS, count).tolist()
        self._round = np.lexsort((reach, bearing)).argsort()

    def day(self, number: int = 0, **settings: str) -> Day:
        vans = [(van, 200, "6:00-16:30", "11:00-13:00 30 min") for van in self.vans]
        sites = zip(self.customers, self._lat, self._lon, self._windows, strict=True)
        lines = enumerate(self._lines(number), 10_000 * (number + 1))
        sheets = {
            "sites": columns("Customer,Lat,Lon,Window", [("Depot", 47, 11, ""), *sites]),
            "vehicles": columns("Name,Capacity,Hours,Break", vans),
            "orders": columns(
                "Order No,Customer,Crates",
                [(f"N{order}", self.customers[site], crates) for order, (site, crates) in lines],
            ),
        }
        settings = {"speed": "45", "service": "8", **settings}
        return Day("deliveries", working_day(number), sheets, settings)

    def week(self) -> Day:
        day, rng = self.day(), random.Random(0)
        days = ("Mon-Tue", "Wed-Fri", "Mon-Fri", "Tue, Thu", *WEEKDAYS)
        day.sheets["orders"]["Delivery days"] = rng.choices(days, k=self._orders)
        vans = day.sheets["vehicles"]
        day.sheets["vehicles"] = {title: own[: len(own) // 4 + 1] for title, own in vans.items()}
        return day

    def by_address(self, register: Path) -> Day:
        """The register has ten houses for each order, and the sites are typed with slips."""
        day, rng = self.day(), random.Random(0)
        houses = [*made_up(max(2_000, 10 * self._orders), rng)]
        write_register(register, houses)
        sites = day.sheets["sites"]
        del sites["Lat"], sites["Lon"]
        texts = (typed(house, rng) for house in rng.sample(houses, len(self.customers)))
        sites["Address"] = ["{} {}, {} {}".format(*houses[len(houses) // 2]), *texts]
        return day

    def stamps(self, days: int) -> Columns:
        """The visits of the days before the first, as telematics export them."""
        rng, rows = random.Random(0), []
        for number in range(-days, 0):
            sites = sorted({site for site, _ in self._lines(number)}, key=self._round.__getitem__)
            for van, own in zip(self.vans, np.array_split(sites, len(self.vans)), strict=True):
                left, here = datetime.fromisoformat(f"{working_day(number)} 06:00"), (47, 11)
                for site in own:
                    there = self._lat[site], self._lon[site]
                    km = np.hypot(111 * (there[0] - here[0]), 76 * (there[1] - here[1]))
                    arrived = left + timedelta(minutes=1 + km * rng.uniform(1.3, 1.7))
                    left = arrived + timedelta(minutes=(5 + site % 9) * rng.uniform(0.8, 1.2))
                    times = f"{arrived:%H:%M:%S}", f"{left:%H:%M:%S}"
                    rows.append((working_day(number), van, self.customers[site], 5, *times))
                    here = there
        return columns("Date,Vehicle,Customer,Crates,Arrived,Left", rows)

    def _lines(self, number: int) -> list[tuple[int, int]]:
        rng = random.Random(number + 1_000)
        ordering = rng.sample(range(len(self.customers)), len(self.customers) * 2 // 3)
        ordering += rng.choices(ordering, k=self._orders - len(ordering))
        return [(site, rng.randint(1, 9)) for site in ordering]


def joinery(operations: int) -> Day:
    """Glued work must be pressed within three hours, and the saws and presses share a crew."""
    rng, count = random.Random(operations), operations // len(STEPS)
    halls = -(-count // ORDERS_A_HALL)
    lines = {step: [f"{step} {n + 1}" for n in range(own * halls)] for step, own, _ in STEPS}
    routings = []
    for wood in WOODS:
        for step, _, usual in STEPS:
            waits = (10, 180) if step == "press" else ("", "")
            rules = *waits, int(step in ("saw", "press"))
            minutes = (round(usual * rng.uniform(0.7, 1.3)) for _ in lines[step])
            routings += [
                (wood, step, *own, *rules) for own in zip(lines[step], minutes, strict=True)
            ]
    due = (f"{working_day(rng.randrange(6))} 18:00" for _ in range(count))
    orders = [(f"W{number}", rng.choice(WOODS), when) for number, when in enumerate(due)]
    hours = [(line, "Mon-Fri 6:00-22:00") for own in lines.values() for line in own]
    changeovers = {to: [0 if to == wood else rng.randint(4, 15) for wood in WOODS] for to in WOODS}
    sheets = {
        "matrix": {"": [*WOODS], **changeovers},
        "lines": columns("Name,Hours", hours),
        "routings": columns("Product,Step,Line,Duration (min),Min wait,Max wait,Crew", routings),
        "orders": columns("Job,Product,Due", orders),
    }
    return Day(
        "production", MONDAY, sheets, {"resources": f"crew={2 * halls}", "now": f"{MONDAY} 6:00"}
    )
