"""Tiny random weeks, and their best plans by enumeration. It shares no code with the package."""

import math
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, permutations, product

import numpy as np

import wellworn as ww

DAYS = ["Mon", "Tue", "Wed"]
ALWAYS = (0, math.inf)


@dataclass(eq=False)
class TinyWeek:
    xy: np.ndarray
    hours: list[dict]
    """For each site, its window on each day that it is open. The first is the depot."""
    orders: list[dict]
    drivers: list[dict]
    pinned: dict

    def fleet(self, orders=None, **more):
        windows = [{**dict.fromkeys(DAYS, "closed"), **own} for own in self.hours]
        arguments = {
            "xy": self.xy,
            "names": ["depot", *(f"site {n}" for n in range(1, len(self.xy)))],
            "windows": windows,
            "service": 10,
            "speed": 60,
            "days": DAYS,
            "vehicles": [ww.Vehicle(**own) for own in self.drivers],
            "orders": [
                ww.Order(**own | {"site": f"site {own['site']}"}) for own in orders or self.orders
            ],
            "pinned": self.pinned,
        }
        return ww.Fleet(**arguments | more)

    def route_cost(self, day, driver, route):
        """The cost of these orders in turn, or inf if that breaks a rule."""
        if not route:
            return 0
        sites = [0, *(order["site"] for order in route), 0]
        if day not in driver["days"] or any(day not in self.hours[site] for site in sites):
            return math.inf
        if any(day not in own["days"] for own in route):
            return math.inf
        if any(self.pinned.get(own["name"], driver["name"]) != driver["name"] for own in route):
            return math.inf
        if sum(order["demand"] for order in route) > driver["capacity"]:
            return math.inf
        ready = [own["release"] for own in route if day == self.first_day(own)]
        time, cost = max(driver["hours"][0], self.hours[0][day][0], *ready), 0
        for here, there in pairwise(sites):
            if here != there:
                leg = math.dist(self.xy[here], self.xy[there])
                opens, closes = self.hours[there][day]
                time, cost = max(time + leg, opens), cost + leg
                if time > closes + 1e-9:
                    return math.inf
                time += 10 * (there != 0)
        return cost if time <= driver["hours"][1] + 1e-9 else math.inf

    def first_day(self, order):
        return next((d for d in order["days"] if d in self.hours[order["site"]]), None)

    def cost(self, days):
        """That of a plan as `Result.days` has it."""
        orders, drivers = ({own["name"]: own for own in of} for of in (self.orders, self.drivers))
        return sum(
            self.route_cost(day, drivers[name], [orders[own] for own in route])
            for day, routes in days.items()
            for name, route in routes.items()
        )

    def best(self, days=DAYS, orders=None):
        """The most orders that a plan can serve, and the least that such a plan costs."""
        orders, lanes = self.orders if orders is None else orders, [*product(days, self.drivers)]

        @cache
        def cheapest(lane, chosen):
            ways = permutations(orders[number] for number in chosen)
            return min(self.route_cost(*lanes[lane], way) for way in ways)

        @cache
        def from_lane(lane, left):
            if lane == len(lanes):
                return len(left), 0
            found = []
            for takes in product([False, True], repeat=len(left)):
                own, rest = (
                    [n for n, t in zip(left, takes, strict=True) if t == k] for k in (1, 0)
                )
                if (cost := cheapest(lane, tuple(own))) < math.inf:
                    lacking, more = from_lane(lane + 1, tuple(rest))
                    found.append((lacking, cost + more))
            return min(found)

        lacking, cost = from_lane(0, tuple(range(len(orders))))
        return len(orders) - lacking, cost


def random_week(seed, *, releases=True):
    rng = np.random.default_rng(seed)

    def some_days(chance):
        return [day for day in DAYS if rng.random() < chance] or [DAYS[rng.integers(3)]]

    def window():
        opens = int(rng.integers(480, 600))
        return opens, opens + int(rng.integers(20, 120))

    def hours():
        same, differ = window() if seed % 3 else ALWAYS, seed % 3 == 2 and rng.random() < 0.7
        return {day: window() if differ else same for day in some_days(0.9)}

    depot = {day: (int(rng.choice([0, 500])), int(rng.choice([640, 1000]))) for day in DAYS}
    depot = depot if seed % 4 == 0 else dict.fromkeys(DAYS, ALWAYS)
    orders = [
        {
            "name": f"order {number}",
            "site": int(rng.integers(1, 5)),
            "demand": int(rng.integers(1, 6)),
            "days": some_days(0.65),
            "release": 560 * (releases and seed % 5 == 0 and rng.random() < 0.4),
        }
        for number in range(5)
    ]
    drivers = [
        {"name": name, "capacity": int(rng.integers(6, 12)), "days": some_days(0.8), "hours": own}
        for name, own in (("Ann", (450, 720)), ("Bob", (480, 680)))
    ]
    pinned = {"order 0": "Bob"} if seed % 7 == 0 else {}
    sites = [depot, *(hours() for _ in range(4))]
    return TinyWeek(rng.uniform(0, 50, (5, 2)), sites, orders, drivers, pinned)
