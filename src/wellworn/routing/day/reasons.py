"""Why a plan leaves a stop out: what keeps each vehicle from taking it, as things stand now."""

import math
from collections.abc import Collection, Iterator, Mapping

import numpy as np

from wellworn.core.display import some_of
from wellworn.plans.violation import Violation
from wellworn.routing.check import Drive
from wellworn.routing.day.goods import states
from wellworn.routing.model.instance import Instance
from wellworn.routing.model.plans import Evaluation, Plan, padded
from wellworn.routing.model.sites import Rows
from wellworn.routing.model.vehicles import NOWHERE
from wellworn.routing.revising import places_by_detour

VISITS_CHECKED = 4000
"""For all the reasons of one plan. Stops that come after get none of their own."""
PLACES_TRIED, VEHICLES_TRIED, VEHICLES_NAMED = 6, 12, 3
NOT_FOUND = "no vehicle was found that could take it too, within its limits"
HEADINGS = {
    "capacity": "no room",
    "window": "no time",
    "break": "no time",
    "hours": "the day is too short",
    "shift": "the day is too short",
    "max_stops": "too many stops",
    "max_distance": "too far",
    "forbidden": "no way there",
}


def reasons(
    instance: Instance,
    plan: Plan,
    schedule: Evaluation,
    proved: Mapping[int, str],
    locked: Collection[int] = (),
    visits: int = VISITS_CHECKED,
) -> dict[int, str]:
    """For each row that the plan leaves out. `proved` says why no plan at all serves some."""
    if not len(schedule.unassigned):
        return {}
    finder = _Finder(instance, plan, schedule, locked, visits)
    return {row: finder.reason(row, proved.get(row)) for row in schedule.unassigned.tolist()}


def without_days(instance: Instance, row: int) -> str:
    """Why a stop of a week has no day left on which a vehicle could take it, if that is so."""
    week = instance.week
    assert week
    assert week.is_wanted is not None
    if (pin := instance.pinned.get(row)) is not None and (why := week.obstacle(row, pin)):
        return f"no day: it {why}, and is pinned to {week.names[pin]}"
    if not (wanted := np.flatnonzero(week.is_wanted[row]).tolist()):
        return f"no day: it {week.day_obstacle(row, 0)}"
    driver = week.pinned.get(row)
    worked = week.vehicles_of[driver].keys() if driver else {*week.day_of}
    causes: dict[str, list[int]] = {}
    for day in wanted:
        if not week.allowed[row, day]:
            cause = "it is closed on"
        elif day < week.today:
            cause = "it is too late for"
        elif day not in worked:
            cause = f"it is pinned to {driver}, who is off on" if driver else "no vehicle works on"
        else:
            return ""
        causes.setdefault(cause, []).append(day)
    return "no day: " + "; ".join(f"{cause} {week.named(days)}" for cause, days in causes.items())


class _Finder:
    def __init__(
        self,
        instance: Instance,
        plan: Plan,
        schedule: Evaluation,
        locked: Collection[int],
        visits: int,
    ) -> None:
        self.instance, self.who, self.visits = instance, instance.vehicle_names, visits
        self.finished = dict.fromkeys(locked, "is locked") | {**instance.finished}
        self.routes = {route.vehicle: route for route in schedule.routes}
        idle = np.setdiff1d(np.arange(len(self.who)), [*self.routes, *self.finished])
        spare = idle[np.unique(instance.interchangeable[idle], return_index=True)[1]].tolist()
        self.vehicles = sorted({*self.routes, *self.finished, *spare})
        self.plan = padded(plan, self.vehicles)
        self.states = states(instance) if instance.progress else {}
        self.shipments = {end: own for own in instance.shipments for end in own[:2]}

    def reason(self, row: int, proved: str | None) -> str:
        instance, prize = self.instance, self.instance.stops.prize[row]
        state, holder = self.states.get(row, ("", None))
        if state == "failed":
            origin = instance.sites.names[self.shipments[row].origin]
            return f"its goods could not be collected at {origin!r}"
        if state == "stranded" and row in self.shipments:
            return f"its goods are stranded on {holder}, which has broken down"
        if instance.week and (why := without_days(instance, row)):
            return why
        barred = {} if proved and not self.finished else self._barred(row)
        if barred and len(barred) == len(self._candidates(row)):
            why = some_of(list(barred.values()), VEHICLES_NAMED)
        elif closed := self._closed(row):
            why = closed
        elif proved:
            why = proved
        elif prize < math.inf:
            why = f"optional: no place for it was worth its prize of {prize:.12g}"
        else:
            why = self._tried(row, barred)
        why += self._margin(row) * (not why.startswith(HEADINGS["capacity"]))
        if state == "stranded":
            return f"{why}; its goods are stranded on {holder}"
        if state == "on board":
            return f"{why}; it stays on board of {holder}"
        if (pin := instance.pinned.get(row)) is not None:
            return f"{why}; it is pinned to {self.who[pin]}"
        return why

    def _margin(self, row: int) -> str:
        """That its window was cut short for a promise, if it was."""
        day, text = self.instance, self.instance.time_text
        own, closes = (one.stops.windows[row, :, 1].max() for one in (day, day.given or day))
        return f"; to be promised by {text(closes)}, it is due at {text(own)}" * bool(own < closes)

    def _closed(self, row: int) -> str | None:
        """That its last window is over, if it may not be served late."""
        instance, now, text = self.instance, self.instance.now, self.instance.time_text
        if (week := instance.week) and week.allowed[row, week.today + 1 :].any():
            return None
        stops = (instance.given or instance).on_day(week.today if week else 0).stops
        closes = stops.windows[row, :, 1].max()
        if now is None or now <= closes or stops.late[row] < math.inf:
            return None
        return f"too late: its window closed at {text(closes)}, and it is {text(now)}"

    def _candidates(self, row: int) -> list[int]:
        instance, week = self.instance, self.instance.week
        if row in instance.pinned:
            return [instance.pinned[row]]
        return [
            v
            for v in self.vehicles
            if not week or (week.allows(row, v) and not instance.is_over(v))
        ]

    def _barred(self, row: int) -> dict[int, str]:
        """What keeps vehicles from a stop, wherever it would go in their routes."""
        instance, barred = self.instance, {}
        needs = instance.stops.skills.get(row, frozenset())
        if not (needs or self.finished or instance.progress):
            return {}
        for vehicle in self._candidates(row):
            kind, progress = instance.vehicles[vehicle], instance.progress.get(vehicle)
            if vehicle in self.finished:
                why = self.finished[vehicle]
            elif lacking := needs - kind.skills:
                why = f"lacks {', '.join(sorted(lacking))}"
            elif progress and kind.reload == NOWHERE and instance.is_unloaded(row, progress):
                why = "has left without it and may not reload"
            else:
                continue
            barred[vehicle] = f"{self.who[vehicle]} {why}"
        return barred

    def _tried(self, row: int, barred: Mapping[int, str]) -> str:
        """What stands in the way of the vehicle that comes nearest to taking it."""
        if self.visits <= 0:
            return NOT_FOUND
        vehicles = [vehicle for vehicle in self._candidates(row) if vehicle not in barred]
        vehicles.sort(key=lambda vehicle: self._distance(vehicle, row))
        trials: list[list[Violation]] = []
        for vehicle in vehicles[:VEHICLES_TRIED]:
            for rows in self._trials(vehicle, row):
                self.visits -= len(rows) + 10
                if not (faults := list(Drive(self.instance, vehicle, rows).violations())):
                    return f"not planned: it fits on {self.who[vehicle]}"
                if all(fault.rule in HEADINGS for fault in faults):
                    trials.append(faults)
        if not trials:
            return NOT_FOUND
        fault = min(trials, key=_distance_from_fitting)[0]
        others = f"; {some_of(list(barred.values()), VEHICLES_NAMED)}" if barred else ""
        return f"{HEADINGS[fault.rule]}: with it, {fault}{others}"

    def _distance(self, vehicle: int, row: int) -> float:
        if vehicle not in self.routes:
            return -math.inf
        return float(self.instance.sites.legs(self.routes[vehicle].visits, np.array([row])).min())

    def _trials(self, vehicle: int, row: int) -> Iterator[Rows]:
        """The route with the stop at its shortest detours, and on a last trip of its own."""
        instance, route, stops = self.instance, self.plan[vehicle], [row]
        if (shipment := self.shipments.get(row)) and not any(
            end in own for own in self.plan for end in shipment[:2]
        ):
            stops = [shipment.origin, shipment.destination]
        for place in places_by_detour(instance, vehicle, route, row)[:PLACES_TRIED]:
            yield np.insert(route, place, stops)
        yield np.append(route, stops)
        reload = instance.vehicles[vehicle].reload
        if reload != NOWHERE and (len(route) or vehicle in instance.progress):
            yield np.append(route, [reload, *stops])


def _distance_from_fitting(faults: list[Violation]) -> tuple[bool, int, float]:
    """A vehicle with room for the stop comes nearer than any without."""
    is_full = any(fault.rule == "capacity" for fault in faults)
    return is_full, len({fault.rule for fault in faults}), sum(own.amount or 0 for own in faults)
