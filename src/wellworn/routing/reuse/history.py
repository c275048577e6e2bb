"""The plans that were handed out and handed in, in the order of time, as today's rows."""

from collections.abc import Collection
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from wellworn.core.names import in_natural_order
from wellworn.core.problem import Array, Experience
from wellworn.plans.votes import Precedent, in_order_of_time
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.sites import Rows
from wellworn.routing.model.tours import TourEnds
from wellworn.routing.model.week import ON
from wellworn.routing.reuse.cases import (
    UNNAMED,
    is_week,
    marked_vehicles,
    name_mark,
    recalled_visits,
    stored_sites,
    weekday_of,
)
from wellworn.routing.reuse.layouts import names_by_mark

GONE = "a vehicle that is gone"
ABSENT = -1
"""In `History.vehicles`. A vehicle that today lacks has its mark, which is lower."""


class History:
    """The recalled plans in today's terms. Its arrays have a row for each, the oldest first."""

    def __init__(
        self,
        instance: Instance,
        experience: Experience,
        found: list[Precedent],
        corrected: Collection[int],
    ) -> None:
        """`corrected` are the keys that corrections place today."""
        self.instance, self.experience, self._corrected = instance, experience, corrected
        self.precedents = in_order_of_time(found)
        self.is_given = np.array([precedent.use.given for precedent in self.precedents])
        self.overlaps = np.array([precedent.overlap for precedent in self.precedents])
        self.depot = len(instance)
        """In `sequences` it stands for every depot, and for the open end of a route."""

    @cached_property
    def sequences(self) -> list[Rows]:
        """Each plan's visits in one list, with `depot` before and after each route."""
        instance, sequences = self.instance, []
        nodes = np.append(np.where(instance.is_stop, np.arange(self.depot), self.depot), ABSENT)
        is_round = not instance.is_fleet and TourEnds.of(instance).closed
        for keys, rows in self._visits:
            visits = np.where(keys < 0, self.depot, nodes[rows])
            visits = visits[visits != ABSENT]
            ends = (visits[-1:], visits[:0]) if is_round else ([self.depot], [self.depot])
            sequences.append(np.concatenate((ends[0], visits, ends[1])))
        return sequences

    @cached_property
    def vehicles(self) -> NDArray[np.int64]:
        """The vehicle that served each stop, by plan and row."""
        vehicles = np.full((len(self.precedents), self.depot + 1), ABSENT)
        for own, (keys, rows), fleet in zip(vehicles, self._visits, self.fleets, strict=True):
            is_mark = keys < 0
            own[np.where(is_mark, ABSENT, rows)] = fleet[np.cumsum(is_mark) - is_mark]
        return np.where(self.instance.is_stop, vehicles[:, :-1], ABSENT)

    @cached_property
    def is_visited(self) -> NDArray[np.bool_]:
        """By plan and row. A stop that a correction placed has no vote, but it was there."""
        instance, count = self.instance, len(self.instance.places)
        keys = instance.places.key_of_row[instance.orders.place_of if instance.orders else ...]
        is_placed = np.zeros((len(self.precedents), count + 1), bool)
        for own, (case, use, _) in zip(is_placed, self.precedents, strict=True):
            places = self.experience.places(case).take(use.corrected.astype(int), mode="clip")
            own[np.minimum(places, count)] = True
        return (self.vehicles != ABSENT) | is_placed[:, keys]

    @cached_property
    def fleets(self) -> list[Rows]:
        """The vehicles that each plan lists, whether they went out or not."""
        if not self.instance.is_fleet:
            return [np.zeros(1, int)] * len(self.precedents)
        plans = (precedent.use.solution for precedent in self.precedents)
        marks = [plan[plan < 0] for plan in plans]
        if self.instance.has_named_vehicles or not (numbers := self._numbers()):
            pairs = zip(marks, self.precedents, strict=True)
            return [marked_vehicles(self.instance, own, case) for own, (case, _, _) in pairs]
        return [
            np.array(
                [
                    at if mark == UNNAMED else numbers.get(mark, mark)
                    for at, mark in enumerate(own.tolist())
                ],
                int,
            )
            for own in marks
        ]

    @cached_property
    def broken_down(self) -> list[Rows]:
        """The named vehicles that broke down on each plan's day."""
        return [
            fleet[np.isin(use.solution[use.solution < 0], case.features["broken down"])]
            if "broken down" in case.features
            else fleet[:0]
            for (case, use, _), fleet in zip(self.precedents, self.fleets, strict=True)
        ]

    @cached_property
    def last_at_work(self) -> dict[int, int]:
        """For each vehicle, the last plan in which it had a route or broke down."""
        last: dict[int, int] = {}
        for plan, (_, use, _) in enumerate(self.precedents if self.instance.is_fleet else ()):
            has_route = np.diff(np.flatnonzero(use.solution < 0), prepend=-1) > 1
            at_work = np.append(self.fleets[plan][has_route], self.broken_down[plan])
            last |= dict.fromkeys(at_work.tolist(), plan)
        return last

    @cached_property
    def spans(self) -> NDArray[np.float64]:
        """For each plan, the share of today's days that it covers, at most."""
        days = len(self.instance.week.days) if self.instance.week else 1
        return np.array([1 if is_week(own.case) else 1 / days for own in self.precedents])

    def name_of(self, vehicle: int) -> str:
        """The name of a vehicle, also of one that is not there today and so has only a mark."""
        if vehicle >= 0:
            today = self.instance.vehicle_names
            return today[vehicle] if vehicle < len(today) else f"vehicle {vehicle + 1}"
        for case, use, _ in self.precedents:
            marks, day = use.solution[use.solution < 0].tolist(), weekday_of(case)
            if vehicle in marks or (day and self.instance.has_days):
                names = names_by_mark(case.features.get("vehicles", ()), marks)
                names |= {name_mark(on := f"{own}{ON}{day}"): on for own in names.values() if day}
                if vehicle in names:
                    return names[vehicle]
        return GONE

    def _numbers(self) -> dict[int, int]:
        """Vehicle numbers by mark, for those that have names in the history and none today.

        Those that drove last get today's numbers, in the order of their names.
        """
        cases = dict.fromkeys(case for case, _, _ in reversed(self.precedents))
        names = dict.fromkeys(
            n for c in cases for n in np.ravel(c.features.get("vehicles", ())).tolist()
        )
        if any(
            len(case.features.get("vehicles", ())) != np.count_nonzero(case.habit < 0)
            for case in cases
            if "vehicles" in case.features
        ):
            return {}  # Those are the names of types, whose vehicles go by their places.
        marks = {name_mark(name): name for name in map(str, names)}
        latest = in_natural_order(list(marks.values())[: len(self.instance.vehicles)])
        return {name_mark(name): number for number, name in enumerate(latest)}

    @cached_property
    def _visits(self) -> list[tuple[Rows, Rows]]:
        return [
            recalled_visits(self.instance, self.experience, own.case, self.ballot(own))
            for own in self.precedents
        ]

    def ballot(self, precedent: Precedent) -> Array:
        """A stored plan without the stops that have no vote in it."""
        plan = precedent.use.solution
        if not len(silent := precedent.abstaining(self.experience, self._corrected)):
            return plan
        return plan[(plan < 0) | ~np.isin(stored_sites(precedent.case, plan), silent)]
