"""Random days with slowdowns, and a judge that prices their routes by brute force.

The best departure is no longer a whole number. So the judge tries every eighth of a minute, and the
departure that the checker claims: that must cost what it is said to, and no other may cost less.
"""

import math
from dataclasses import replace
from itertools import combinations_with_replacement, product

import numpy as np

import wellworn as ww
from tests.fleets.judge import DEPOTS, HORIZON, Judge, _trips, overtime_day, random_day, waiting_day
from wellworn.routing.check import Drive
from wellworn.routing.model.description import with_service_factors

MINUTES = np.arange(3 * 1440 + 1)
ROUNDING = 1e-9


def rush_day(seed, stops):
    """A day on which some hours are slower, and each vehicle has a pace of its own."""
    day = [random_day, waiting_day, overtime_day][seed % 3](seed, stops)
    rng = np.random.default_rng([seed, 5])

    def hours(count):
        spans = np.sort(rng.choice(45, 2 * count, replace=False)).reshape(-1, 2).tolist()
        return {tuple(span): float(rng.choice([0.5, 1.3, 2, 3])) for span in spans}

    slowdowns = [None, 0.75, 1.5, hours(1)][: 4 if seed % 5 else 3]
    day["vehicles"] = [
        replace(vehicle, slowdown=slowdowns[rng.integers(len(slowdowns))])
        for vehicle in day["vehicles"]
    ]
    return day | {
        "slowdown": hours(rng.integers(1, 5)) if seed % 5 else 1.25,
        "service_factors": rng.choice([1, 1, 0.5, 1.7], len(day["vehicles"])),
    }


def fleet_of(day):
    """Only the memory gives vehicles a `service_factor`, so no argument does."""
    fleet = ww.Fleet(**{key: own for key, own in day.items() if key != "service_factors"})
    fleet.stated = with_service_factors(fleet.stated, np.asarray(day["service_factors"]))
    return fleet.revised()


def odometer(*slowdowns):
    """The plain time that is driven up to each minute."""
    factors = np.ones(1440)
    for slowdown in filter(None, slowdowns):
        spans = slowdown if isinstance(slowdown, dict) else {(0, 1440): slowdown}
        for (start, end), factor in spans.items():
            factors[start:end] *= factor
    return np.append(0, np.cumsum(1 / np.tile(factors, 3)))


class PaceJudge(Judge):
    def __init__(self, day, fleet):
        super().__init__(day)
        self.instance = fleet.instance
        self.odometers = [odometer(day["slowdown"], own.slowdown) for own in day["vehicles"]]

    def _route_cost(self, number, route):
        self.number, self.route = number, np.array(route, np.int32)
        return super()._route_cost(number, route)

    def _time_cost(self, vehicle, path):
        claimed = Drive(self.instance, self.number, self.route).route.timetable.starts[0]
        starts = np.append(np.arange(vehicle.hours[0], HORIZON, 1 / 8), claimed)
        windows = [self.rule("windows", site, [(0, math.inf)]) for site in path]
        best = math.inf
        for chosen in product(*windows):
            for legs in combinations_with_replacement(range(len(path) + 1), len(vehicle.breaks)):
                best = min(best, self._drive(vehicle, path, chosen, legs, starts))
        return best

    def _drive(self, vehicle, path, windows, legs, starts):
        """The least cost of all these departures. Leg i leads to visit i."""
        readings = self.odometers[self.number]
        time, cost = np.full(len(starts), float(vehicle.hours[0])), np.zeros(len(starts))
        for i, site in enumerate([*path, None]):
            plain = self.day["durations"][path[i - 1], site] if i and site is not None else 0
            left, end = np.full(len(starts), float(plain)), time
            for ((earliest, latest), length), leg in zip(vehicle.breaks, legs, strict=True):
                if leg == i:
                    cost[time > latest + ROUNDING] = math.inf
                    begins = np.maximum(time, earliest)
                    left -= np.interp(begins, MINUTES, readings) - np.interp(
                        time, MINUTES, readings
                    )
                    time, left = begins + length, np.maximum(left, 0)
            if site is None:
                break
            time = np.interp(np.interp(time, MINUTES, readings) + left, readings, MINUTES)
            time = np.maximum(np.maximum(time, windows[i][0]), starts)
            if i == 0 or site < DEPOTS:
                trip = next(_trips(path[i + (site < DEPOTS) :]))
                time = time.clip(max([0, *(self.rule("release", stop, 0) for stop in trip)]))
            if i == 0:
                first = time
            is_late = time > windows[i][1] + ROUNDING
            cost[is_late] += self.rule("late", site, math.inf) * (time[is_late] - windows[i][1])
            if cost.min() == math.inf:
                return math.inf
            if site >= DEPOTS:
                time = time + self.day["service"][site] * self.day["service_factors"][self.number]
            elif i < len(path) - 1:
                time = time + self.day["service"][site]
        over = np.maximum(end - first - (vehicle.shift or math.inf), end - vehicle.hours[1]).clip(0)
        if vehicle.overtime is None:
            cost[(over > ROUNDING) | (time > vehicle.hours[1] + ROUNDING)] = math.inf
        pay = vehicle.cost_per_hour * (end - first) + (vehicle.overtime or 0) * over
        return (cost + pay / 60).min()
