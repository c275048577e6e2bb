"""The corrections of a week. One names a driver or a weekday, so several vehicles may keep it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from wellworn.core.corrections import Correction
from wellworn.core.times.days import SHORT_NAMES
from wellworn.plans.corrections import ABSENT, AnyOf, lanes_in, lanes_of
from wellworn.routing.check import Drive
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import Plan, padded
from wellworn.routing.reuse.cases import name_mark
from wellworn.routing.reuse.corrections import RouteRules
from wellworn.routing.revising import best_place

MOST_TRIED = 24
"""Vehicles, for the best place of one stop."""


def rules_of(instance: Instance, corrections: Sequence[Correction]) -> RouteRules:
    return (WeekRules if instance.has_days else RouteRules)(instance, corrections)


class WeekRules(RouteRules):
    def __init__(self, instance: Instance, corrections: Sequence[Correction]) -> None:
        super().__init__(instance, corrections)
        assert instance.week
        self._week = instance.week

    @cached_property
    def _wishes(self) -> dict[int, list[Correction]]:
        """Each row's latest word on its driver and on its day. The later of the two is first."""
        wishes: dict[int, dict[str, Correction]] = {}
        for own in (own for own in self.corrections if own.about != "position"):
            for row in self._rows(own):
                is_whole = self._lane(own.choice) is not None  # It names a driver and a day.
                others = {} if is_whole else wishes.get(row, {})
                wishes[row] = {own.about: own} | {k: v for k, v in others.items() if k != own.about}
        return {row: [*own.values()] for row, own in wishes.items()}

    @cached_property
    def _vehicles(self) -> dict[tuple[str, int], list[int]]:
        """Those that keep a correction, by what it is about and the mark of its choice."""
        week, found = self._week, dict[tuple[str, int], list[int]]()
        for vehicle, (driver, day) in enumerate(zip(week.drivers, week.day_of, strict=True)):
            found.setdefault(("lane", name_mark(driver)), []).append(vehicle)
            weekday = SHORT_NAMES[week.days[day].weekday]
            found.setdefault(("day", name_mark(weekday)), []).append(vehicle)
        return found

    def vehicles_for(self, correction: Correction) -> list[int]:
        if (lane := self._lane(correction.choice)) is not None:
            return [lane]
        return self._vehicles.get((correction.about, name_mark(correction.choice)), [])

    @cached_property
    def of_row(self) -> dict[int, Correction]:
        return {row: own[0] for row, own in self._wishes.items()}

    @cached_property
    def wanted(self) -> dict[int, int]:
        """The vehicles that keep both of a row's corrections, or else the later that can be."""
        wanted: dict[int, int] = {}
        for row, wishes in self._wishes.items():
            lanes: list[int] = []
            for own in wishes:
                able = [v for v in self.vehicles_for(own) if not self.obstacle(row, v)]
                lanes = sorted({*lanes} & {*able}) or lanes or able
            if lanes:
                wanted[row] = AnyOf(lanes)
        return wanted

    def with_row(self, plan: Plan, row: int, lane: int) -> Plan:
        """Of several vehicles, it takes the one where it passes limits by least and costs least."""
        instance, lanes = self.instance, lanes_in(lane)
        rest = [rows[rows != row] for rows in padded(plan, lanes)]

        def added(vehicle: int) -> tuple[float, float]:
            rows = rest[vehicle]
            place = best_place(instance, vehicle, rows, row)
            drive = Drive(instance, vehicle, np.insert(rows, place, row))
            before = Drive(instance, vehicle, rows).route.cost if len(rows) else 0
            return sum(own.amount or 1 for own in drive.violations()), drive.route.cost - before

        tried = sorted(lanes, key=lambda vehicle: not len(rest[vehicle]))[:MOST_TRIED]
        return super().with_row(plan, row, min(tried, key=added) if tried[1:] else tried[0])

    def unkept(self, plan: Plan) -> dict[Correction, str]:
        """A customer's weekday concerns only those of its orders that can have it, if any can."""
        lanes, reasons = lanes_of(plan, self.size).tolist(), dict[Correction, str]()
        rows_of: dict[Correction, list[int]] = {}
        for row, wishes in self._wishes.items():
            for own in wishes if lanes[row] != ABSENT else ():
                rows_of.setdefault(own, []).append(row)
        for own, rows in rows_of.items():
            vehicles = self.vehicles_for(own)
            able = {row: [v for v in vehicles if not self.obstacle(row, v)] for row in rows}
            if own.about == "day":
                rows = [row for row in rows if able[row]] or rows
            for row in [row for row in rows if lanes[row] not in vehicles][:1]:
                if able[row]:
                    reasons[own] = self._why(plan, self.with_row(plan, row, AnyOf(able[row])))
                else:
                    reasons[own] = self._hindrance(own, row, vehicles)
        return reasons | self.unkept_positions(plan)

    def _hindrance(self, correction: Correction, row: int, vehicles: Sequence[int]) -> str:
        week, choice = self._week, correction.choice
        if not vehicles:
            is_day = correction.about == "day"
            return f"no vehicle works on {choice}" if is_day else f"{choice} is not there this week"
        on_its_days = [vehicle for vehicle in vehicles if week.allowed[row, week.day_of[vehicle]]]
        if correction.about == "lane" and not on_its_days and self._lane(choice) is None:
            return f"{choice} does not work on {week.named(week.allowed[row].nonzero()[0])}"
        return self.obstacle(row, (on_its_days or vehicles)[-1])
