"""Random days that mix all the rules, and a judge that prices a route by brute force.

Times are whole numbers, so the judge can try every time of setting out, with every choice of
windows and of legs for the breaks.
"""

import math
from dataclasses import replace
from functools import cache
from itertools import (
    combinations,
    combinations_with_replacement,
    pairwise,
    permutations,
    product,
    zip_longest,
)

import numpy as np

import wellworn as ww

DEPOTS = 2
HORIZON = 60


def random_day(seed, stops, vehicles=2):
    """The arguments of a fleet. Rows 0 and 1 are depots, and each rule is in use by chance."""
    rng, size = np.random.default_rng(seed), stops + DEPOTS

    def chance(share=0.35):
        return rng.random() < share

    def window(width):
        opens = int(rng.integers(0, HORIZON - 20))
        return opens, opens + int(rng.integers(0, width))

    def for_some(value):
        return [None] * DEPOTS + [value() if chance(0.5) else None for _ in range(stops)]

    points, units = rng.integers(0, 5, (size, 2)), 1 + chance()
    durations = np.abs(points[:, None] - points).sum(axis=2)
    day = {
        "costs": (durations if chance(0.5) else rng.integers(1, 9, (size, size))).astype(float),
        "durations": rng.integers(1, 7, (size, size)) if chance() else durations,
        "depot": 0,
        "demand": rng.integers(0, 5, (size, units)) * (np.arange(size) >= DEPOTS)[:, None],
        "service": rng.integers(0, 3, size),
        "shipments": [],
    }
    rules = {
        "windows": lambda: [window(12), window(5)] if chance() else [window(30)],
        "late": lambda: float(rng.choice([0, 0.5, 3])),
        "release": lambda: int(rng.integers(0, 25)),
        "skills": lambda: ["crane"],
        "priority": lambda: int(rng.integers(1, 3)),
        "prize": lambda: int(rng.integers(0, 12)),
    }
    day |= {
        rule: for_some(value)
        for rule, value in rules.items()
        if chance(0.7 if rule == "windows" else 0.3)
    }
    if chance():
        day["pickup"] = np.roll(day["demand"], 1, axis=1) * rng.integers(0, 3, (size, 1))
    if chance():
        ends = DEPOTS + rng.permutation(stops)[: 2 * rng.integers(1, stops // 2 + 1)]
        day["shipments"] = [
            (a, b, rng.integers(1, 4, units)) for a, b in ends.reshape(-1, 2).tolist()
        ]
    if chance(0.15):
        day["costs"][rng.random((size, size)) < 0.15] = math.inf
    if chance(0.2):
        day["pinned"] = {DEPOTS: "v0"}
    day["vehicles"] = [
        ww.Vehicle(
            name=f"v{number}",
            capacity=tuple(rng.integers(4, 14, units)),
            fixed_cost=int(rng.integers(0, 9)) * chance(),
            start=1 if number == 1 else False if chance(0.1) else 0,
            end=int(rng.integers(2)) if chance(0.8) else False,
            hours=(int(rng.integers(0, 9)), int(rng.integers(45, HORIZON)))
            if chance()
            else (0, HORIZON),
            shift=int(rng.integers(15, 35)) if chance() else None,
            breaks=[((12, 18), 3), ((25, 34), 2)][: rng.integers(1, 3)] if chance() else [],
            skills=["crane"] if chance(0.6) else [],
            cost_per_distance=float(rng.choice([1, 1, 2.5, 0])),
            cost_per_hour=30 * chance(),
            max_stops=int(rng.integers(1, 5)) if chance(0.2) else None,
            max_distance=int(rng.integers(12, 30)) if chance(0.2) else None,
            reload=int(rng.integers(2)) if chance() else None,
        )
        for number in range(vehicles)
    ]
    return day


def dear_day(seed, stops):
    """A day with too little room, on which prizes or lateness cost vastly more than legs."""
    day, rng = random_day(seed, stops), np.random.default_rng([seed, 1])
    vast = float(rng.choice([1e4, 1e6, 1e9]))
    day["vehicles"] = [
        replace(vehicle, capacity=tuple(rng.integers(3, 7, len(vehicle.capacity))))
        for vehicle in day["vehicles"]
    ]
    prices = [None] * DEPOTS + (vast * rng.integers(1, 9, stops)).tolist()
    if seed % 3:
        return day | {"prize": prices}
    windows = [None] * DEPOTS + [[(0, closes)] for closes in rng.integers(2, 12, stops).tolist()]
    return day | {"late": prices, "windows": windows}


def waiting_day(seed, stops):
    """A day on which a later departure saves waiting, at the price of lateness."""
    day, rng = random_day(seed, stops), np.random.default_rng([seed, 2])
    windows, late = [None] * DEPOTS, [None] * DEPOTS
    for stop in range(stops):
        opens = rng.integers(0, 12, 2) + (30 if stop % 2 else np.array([0, 12]))
        windows.append([(at, at + 3) for at in sorted(opens.tolist())][: rng.integers(1, 3)])
        late.append([None, 0.25, 0.5, 1, 3][rng.integers(stop % 2 == 0, 5)])
    day["vehicles"] = [
        replace(
            vehicle,
            shift=[None, 18, 26][rng.integers(3)],
            cost_per_hour=[0, 30, 45, 120][rng.integers(4)],
        )
        for vehicle in day["vehicles"]
    ]
    return day | {"windows": windows, "late": late}


def overtime_day(seed, stops):
    """A day with short hours or shifts, which a vehicle may pass at a price."""
    day, rng = waiting_day(seed, stops), np.random.default_rng([seed, 4])
    day["vehicles"] = [
        replace(
            vehicle,
            hours=(vehicle.hours[0], int(rng.integers(15, 45))),
            shift=[None, 8, 18][rng.integers(3)],
            breaks=[(((12, 14), 1))] if seed % 3 == 0 else [],
            overtime=[0, 15, 60, 240][rng.integers(4)],
        )
        for vehicle in day["vehicles"]
    ]
    return day


def stranded_day(seed, stops):
    """A day under way, on which few stops have a leg to a depot, and the done ones may not."""
    day, rng = random_day(seed, stops), np.random.default_rng([seed, 3])
    for rule in ("windows", "late", "release", "skills", "pinned"):
        day.pop(rule, None)
    costs = np.where(np.isinf(day["costs"]), 5, day["costs"])
    is_forbidden = rng.random(costs.shape) < np.where(np.arange(len(costs)) < DEPOTS, 0.5, 0.25)
    is_forbidden[:DEPOTS], is_forbidden[DEPOTS, :DEPOTS] = False, True
    np.fill_diagonal(is_forbidden, False)
    done = {"v0": [DEPOTS], "v1": [DEPOTS + 1]} if seed % 3 else {"v0": [DEPOTS]}
    vehicles = [replace(vehicle, breaks=[], shift=None) for vehicle in day["vehicles"]]
    costs[is_forbidden] = math.inf
    return day | {"costs": costs, "done": done, "shipments": [], "vehicles": vehicles}


def required_day(seed, stops):
    """A day on which one vehicle or both must go out, and may be unable to."""
    day = random_day(seed, stops)
    day["vehicles"] = [
        replace(vehicle, required=seed % 3 != number)
        for number, vehicle in enumerate(day["vehicles"])
    ]
    return day


class Judge:
    def __init__(self, day):
        self.day, self.stops = day, range(DEPOTS, len(day["costs"]))
        self.route_cost = cache(self._route_cost)

    def rule(self, name, stop, default):
        value = self.day[name][stop] if name in self.day else None
        return default if value is None else value

    def best(self):
        """The least `rank` of any plan."""
        options = [self._best_routes(number) for number in range(len(self.day["vehicles"]))]
        scores = []
        for routes in product(*(each.items() for each in options)):
            served = [stop for stops, _ in routes for stop in stops]
            if len(served) == len(set(served)):
                scores.append(
                    self.rank([stops for stops, _ in routes], [cost for _, cost in routes])
                )
        return min(scores)

    def rank(self, routes, costs):
        """Routes that break a rule, stops left out by priority, required vans at home, and cost."""
        sound = [cost for cost in costs if cost < math.inf]
        missing, cost = self.score([stop for route in routes for stop in route], sum(sound))
        pairs = zip_longest(self.day["vehicles"], routes)
        idle = sum(vehicle.required and not route for vehicle, route in pairs)
        return len(costs) - len(sound), missing, idle, cost

    def score(self, served, cost):
        missing = [0, 0, 0]
        for stop in set(self.stops) - set(served):
            ends = next((s[:2] for s in self.day["shipments"] if stop in s[:2]), [stop])
            if sum(self.rule("prize", end, math.inf) for end in ends) < math.inf:
                cost += self.rule("prize", stop, 0)
            else:
                missing[2 - max(self.rule("priority", end, 0) for end in ends)] += 1
        return missing, cost

    def routes(self, number):
        """Every order of every set of stops, with every way to reload between them."""
        reload = self.day["vehicles"][number].reload
        for count in range(1, len(self.stops) + 1):
            for order in permutations(self.stops, count):
                for reloads in range(1 if reload is None else count):
                    for gaps in combinations(range(1, count), reloads):
                        yield tuple(
                            v for i, s in enumerate(order) for v in [reload, s][i not in gaps :]
                        )

    def _best_routes(self, number):
        """A vehicle that has begun may stop where it is, even if that breaks a rule."""
        done = tuple(self.day.get("done", {}).get(f"v{number}", ()))
        best = {frozenset(done): math.inf if done else 0}
        for route in self.routes(number):
            if route[: len(done)] != done:
                continue
            stops = frozenset(route).intersection(self.stops)
            if (cost := self.route_cost(number, route)) < best.get(stops, math.inf):
                best[stops] = cost
        return best

    def _route_cost(self, number, route):
        day, vehicle = self.day, self.day["vehicles"][number]
        stops = [stop for stop in route if stop >= DEPOTS]
        path = [site for site in (vehicle.start, *route, vehicle.end) if site is not False]
        distance = sum(day["costs"][leg] for leg in pairwise(path))
        breaks_a_rule = (
            distance > (vehicle.max_distance or 1e9)
            or len(stops) > (vehicle.max_stops or math.inf)
            or any(self.rule("skills", stop, 0) and not vehicle.skills for stop in stops)
            or any(day.get("pinned", {}).get(stop, vehicle.name) != vehicle.name for stop in stops)
            or any(
                [stop for stop in stops if stop in (a, b)] not in ([], [a, b])
                for a, b, _ in day["shipments"]
            )
            or self._is_overloaded(vehicle, route)
        )
        if breaks_a_rule:
            return math.inf
        return (
            vehicle.fixed_cost
            + vehicle.cost_per_distance * distance
            + self._time_cost(vehicle, path)
        )

    def _is_overloaded(self, vehicle, route):
        shipped = {a: amount for a, _, amount in self.day["shipments"]}
        shipped |= {b: -amount for _, b, amount in self.day["shipments"]}
        aboard = 0
        for trip in _trips(route):
            load = aboard + sum(self.day["demand"][stop] for stop in trip)
            for stop in [None, *trip]:
                if stop is not None:
                    change = shipped.get(stop, 0)
                    load = load + change + self.rule("pickup", stop, 0) - self.day["demand"][stop]
                    aboard = aboard + change
                if (load > vehicle.capacity).any():
                    return True
        return False

    def _time_cost(self, vehicle, path):
        """The least lateness and pay, over all departures that keep the shift."""
        windows = [self.rule("windows", site, [(0, math.inf)]) for site in path]
        best = math.inf
        for chosen in product(*windows):
            for legs in combinations_with_replacement(range(len(path) + 1), len(vehicle.breaks)):
                for start in range(vehicle.hours[0], HORIZON):
                    if (driven := self._drive(vehicle, path, chosen, legs, start)) is None:
                        break
                    lateness, duration, end = driven
                    if lateness >= best:  # A later start is no more punctual.
                        break
                    cost = lateness + vehicle.cost_per_hour / 60 * duration
                    over = max(0, duration - (vehicle.shift or math.inf), end - vehicle.hours[1])
                    if vehicle.overtime is not None:
                        best = min(best, cost + vehicle.overtime / 60 * over)
                    elif not over:
                        best = min(best, cost)
        return best

    def _drive(self, vehicle, path, windows, legs, start):
        """Minute by minute. Leg i leads to visit i, so the first and the last are off the clock."""
        time, lateness, first = vehicle.hours[0], 0, None
        for i, site in enumerate([*path, None]):
            left = self.day["durations"][path[i - 1], site] if i and site is not None else 0
            end = time
            for ((earliest, latest), length), leg in zip(vehicle.breaks, legs, strict=True):
                while leg == i and time < earliest:
                    time, left = time + 1, max(left - 1, 0)
                if leg == i and time > latest:
                    return None
                time += length * (leg == i)
            if site is None:
                break
            time = max(time + left, windows[i][0], start)
            if i == 0 or site < DEPOTS:
                trip = next(_trips(path[i + (site < DEPOTS) :]))
                time = max([time, *(self.rule("release", stop, 0) for stop in trip)])
            first = time if first is None else first
            if time > windows[i][1]:
                lateness += self.rule("late", site, math.inf) * (time - windows[i][1])
                if lateness == math.inf:
                    return None
            time += 0 if site < DEPOTS and i == len(path) - 1 else self.day["service"][site]
        may_end = time <= vehicle.hours[1] or vehicle.overtime is not None
        return (lateness, end - first, end) if may_end else None


def _trips(route):
    trip = []
    for site in route:
        if site < DEPOTS:
            yield trip
        trip = [] if site < DEPOTS else [*trip, site]
    yield trip
