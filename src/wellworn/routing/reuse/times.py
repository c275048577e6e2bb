"""Times of day: those of a plan as the memory stores them, and how far a plan keeps the last."""

import math
from dataclasses import replace

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.problem import Array, Experience
from wellworn.plans.votes import in_order_of_time, precedents
from wellworn.routing.check import check
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import Evaluation, Plan
from wellworn.routing.model.usual_times import UsualTimes

MISSED_TIME_PENALTY = 1.0
"""Beside 1 for a customer who leaves the vehicle that we last gave them."""


def visit_times(instance: Instance, schedule: Evaluation) -> Floats:
    """When each site is first served, or NaN."""
    times = np.full(len(instance.places), math.nan)
    for route in schedule.routes:
        if route.timetable:
            is_stop = instance.is_stop[route.visits]
            rows = route.visits[is_stop]
            places = instance.orders.place_of[rows] if instance.orders else rows
            np.fmin.at(times, places, np.array(route.timetable.starts)[is_stop])
    return times


def stored_times(instance: Instance, schedule: Evaluation) -> Array:
    return visit_times(instance, schedule)[instance.places.by_name].astype(np.float32)


def last_times(instance: Instance, experience: Experience) -> dict[str, float]:
    """Each of today's sites with its time in the last plan that counts and has it."""
    keys, times = instance.places.keys, dict[int, float]()
    for case, use, _ in in_order_of_time(precedents(experience, trials=False)):
        places = experience.places(case)[: len(use.times)]
        own = use.times[: len(places)]
        is_known = (places >= 0) & (places < len(keys)) & np.isfinite(own)
        times.update(zip(places[is_known].tolist(), own[is_known].tolist(), strict=True))
    return {keys[place]: time for place, time in times.items()}


class TimeKeeping:
    """Plans of one day, held against its customers' usual times."""

    def __init__(self, instance: Instance, usual: UsualTimes) -> None:
        self._plain = replace(instance, usual_times=None) if instance.usual_times else instance
        self._usual = usual
        self._timed = replace(instance, usual_times=usual)

    def misses(self, plan: Plan) -> tuple[int, int]:
        """How many regular customers a plan serves at another time, and how many it serves."""
        times = visit_times(self._timed, check(self._timed, plan))
        shifts = np.abs(times - self._usual.of(self._timed.places.names))
        return int((shifts > self._usual.tolerance).sum()), int(np.isfinite(shifts).sum())

    def waiting(self, plan: Plan) -> float:
        """The working time that the waits add."""
        timed, plain = (
            sum(own.timetable.duration for own in check(day, plan).routes if own.timetable)
            for day in (self._timed, self._plain)
        )
        return max(timed - plain, 0.0)
