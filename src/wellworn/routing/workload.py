"""Each vehicle's work in a checked plan, and how equally a plan shares it out."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias, get_args

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.errors import InputError, option
from wellworn.routing.check import windows_and_service
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import Evaluation, Route
from wellworn.routing.model.vehicles import NOWHERE, VehicleType

Measure: TypeAlias = Literal["hours", "stops", "load"]
MEASURES: tuple[Measure, ...] = get_args(Measure)
FULL_DAY = 8 * 60
"""In minutes, the least that a vehicle with no limit on its time is taken to be there for."""


@dataclass(frozen=True)
class Spread:
    """The work of the vehicles that go out or are required, each scaled to their mean size."""

    least: float
    most: float
    mean: float
    deviation: float
    """The standard deviation."""

    def __str__(self) -> str:
        least, most, deviation = (
            f"{round(own, 1 + (self.mean < 20)):,.10g}"
            for own in (self.least, self.most, self.deviation)
        )
        return f"{least} to {most} (standard deviation {deviation})"


@dataclass(frozen=True)
class Balance:
    """The spread of a plan, that of the plan which it would otherwise be, and the price."""

    by: Measure
    before: Spread
    after: Spread
    extra_cost: float
    """As a share of the best plan's cost."""
    title: str
    """What is measured, in words."""

    def __str__(self) -> str:
        return f"{self.title}: {self.after}. {self.price}"

    @property
    def price(self) -> str:
        if self.after.deviation >= self.before.deviation:
            return "No plan within the allowance was found to be more equal."
        return f"It was {self.before}, and evening out costs {self.extra_cost:.1%}."

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        spreads: dict[str, Any] = {key: Spread(**saved[key]) for key in ("before", "after")}
        return cls(**saved | spreads)


def measure_of(given: object) -> Measure:
    for measure in MEASURES:
        if isinstance(given, str) and given.strip().lower() == measure:
            return measure
    raise InputError(f"{option('balance_by')} is 'hours', 'stops' or 'load', not {given!r}")


class Workload:
    def __init__(self, instance: Instance, by: Measure, stated: Sequence[VehicleType]) -> None:
        """`stated` are the vehicles before any of their day has passed."""
        if by == "load" and not instance.stops.units:
            raise InputError(
                "the stops have no loads to balance", remedy="balance by hours or by stops"
            )
        self.instance, self.by, self._stated = instance, by, stated

    def work(self, schedule: Evaluation) -> dict[int, float]:
        """By vehicle, with what it has done so far. One that has broken down does not count."""
        instance = self.instance
        work = dict.fromkeys(instance.required, 0.0)
        work |= {route.vehicle: self._of_route(route) for route in schedule.routes}
        return {
            vehicle: own for vehicle, own in work.items() if vehicle not in instance.broken_down
        }

    def sizes(self, vehicles: Sequence[int]) -> Floats:
        """Each one's time or capacity, as a multiple of their mean. Work is shared by these."""
        sizes = np.array([self._size(self._stated[vehicle]) for vehicle in vehicles])
        if not (is_limited := np.isfinite(sizes) & (sizes > 0)).any():
            return np.ones(len(sizes))
        full = FULL_DAY if self.instance.clock and self.by != "load" else 0
        sizes[~is_limited] = max(sizes[is_limited].max(), full)
        return sizes / sizes.mean()

    def fair_shares(self, work: dict[int, float]) -> Floats:
        """What each of these vehicles would do, were all equal.

        In a week, a light day's shares are its own, as its orders may be bound to it.
        """
        sizes, week = self.sizes([*work]), self.instance.week
        days = np.unique([week.day_of[v] if week else 0 for v in work], return_inverse=True)[1]
        of_days = np.bincount(days, [*work.values()]) / np.bincount(days, sizes)
        mean = sum(work.values()) / len(sizes)
        return sizes * np.where(of_days > 0, np.minimum(of_days, mean), mean)[days]

    def spread(self, schedule: Evaluation) -> Spread:
        work = self.work(schedule)
        scaled = np.array([*work.values()]) / self.sizes([*work]) if work else np.zeros(1)
        scaled /= 60 if self.by == "hours" and self.instance.clock else 1
        return Spread(*(float(of(scaled)) for of in (np.min, np.max, np.mean, np.std)))

    def title(self, schedule: Evaluation) -> str:
        title = "Time" if self.by == "hours" and not self.instance.clock else self.by.capitalize()
        title += " per vehicle and day" if self.instance.has_days else " per vehicle"
        if np.allclose(self.sizes([*self.work(schedule)]), 1):
            return title
        size = "capacity" if self.by == "load" else "shift"
        return f"{title}, scaled to the mean {size}"

    def balance(self, before: Evaluation, after: Evaluation, extra_cost: float) -> Balance:
        spreads = self.spread(before), self.spread(after)
        return Balance(self.by, *spreads, extra_cost, self.title(after))

    def amounts(self, instance: Instance) -> Floats | None:
        """What each row adds to a route's work, here or in an engine's instance. None for hours."""
        if self.by == "load":
            stops = instance.stops
            return (stops.demand + stops.pickup + instance.shipped.clip(min=0))[:, self._unit]
        return np.ones(len(instance)) if self.by == "stops" else None

    @cached_property
    def _unit(self) -> int:
        """That in which the vehicles are fullest."""
        instance, stops = self.instance, self.instance.stops
        totals = (stops.demand + stops.pickup + instance.shipped.clip(min=0)).sum(axis=0)
        held = np.max([kind.capacity for kind in instance.types], axis=0)
        return int(np.lexsort((totals > 0, totals / np.where(held > 0, held, math.inf)))[-1])

    @cached_property
    def _amounts(self) -> Floats | None:
        return self.amounts(self.instance)

    def _of_route(self, route: Route) -> float:
        instance, visits = self.instance, route.visits
        if self.by == "stops":
            return instance.visit_count(visits)
        if self._amounts is not None:
            return float(self._amounts[visits].sum())
        if route.timetable:
            return route.timetable.duration
        kind = instance.vehicles[route.vehicle]
        _, service = windows_and_service(instance, kind, visits)
        served = service[: len(visits) - (kind.end != NOWHERE)].sum()
        return float(instance.travel(visits[:-1], visits[1:]).sum() + served)

    def _size(self, kind: VehicleType) -> float:
        if self.by == "load":
            return kind.capacity[self._unit]
        opens = 0 if kind.start == NOWHERE else self.instance.stops.windows[kind.start, 0, 0]
        shift = kind.overtime.shift if kind.overtime else kind.shift
        return min(shift, kind.regular_end - max(kind.earliest, opens))
