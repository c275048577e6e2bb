"""A fleet and its plans, as the page draws them. Every figure is the checker's."""

import math
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple, replace
from functools import lru_cache
from itertools import compress
from typing import Any

import numpy as np

from wellworn.core.corrections import Correction
from wellworn.core.display import counted, some_of
from wellworn.core.errors import InputError
from wellworn.core.result import Result
from wellworn.plans.violation import Violation
from wellworn.routing.check import check
from wellworn.routing.day.learned_visits import notes_on_promises
from wellworn.routing.day.promising import promised, true_windows
from wellworn.routing.fleet import Fleet
from wellworn.routing.model.plans import Evaluation, Route
from wellworn.routing.model.solutions import plan_of
from wellworn.routing.model.visits import without_cancelled
from wellworn.routing.reuse.week_corrections import rules_of
from wellworn.routing.vrp.day_engine import why_at_home
from wellworn.routing.workload import Balance
from wellworn.web.fleet_record import FleetRecord
from wellworn.web.kind import Day, Json, broken_rules, facts_of, rounded
from wellworn.web.work import Facts, Plan, Routes

DRAWN = ("latitude", "longitude", "latitude and longitude", "x", "y", "time window")
"""The page shows these columns in its own way."""
PLANS_KEPT = 4
"""The board and the reasons ask about the same plan, and planning again about a few."""


class FleetDay(Day):
    problem: Fleet
    _record_type = FleetRecord

    def __init__(self, fleet: Fleet, *, in_minutes: bool) -> None:
        """`in_minutes` says that driving times are all that tells how far apart the stops are."""
        self.problem, self._instance = fleet, fleet.instance
        self._texts, self._degrees = fleet.sites.texts, fleet.sites.degrees
        self.names, self.lanes = {*self._texts}, fleet.instance.vehicle_names
        self.stops = dict.fromkeys(compress(self._texts, fleet.instance.is_stop)).keys()
        self.done = {self._texts[row] for row in fleet.instance.done_rows} & self.stops
        self.record = self._record_type(fleet)
        self.bound = {self._texts[row]: self.lanes[v] for row, v in fleet.instance.pinned.items()}
        self._holders = {
            order: vehicle
            for order, (state, vehicle) in self.record.states().items()
            if vehicle and state != "stranded"
        }
        self.bound |= self._holders
        self.out_of_service = {self.lanes[number] for number in fleet.instance.broken_down}
        self._sites = dict(zip(self._texts, map(str, fleet.instance.site_names), strict=True))
        self._checked = lru_cache(PLANS_KEPT)(self._check)
        self._unit = "min" if in_minutes else "km"

    def under_way(self, facts: Facts, now: str) -> "FleetDay":
        visits = without_cancelled(facts["visits"], self.names)
        fleet = self.problem.revised(visits=visits, broken_down=facts["broken_down"], now=now)
        return self.restated(fleet)

    def restated(self, problem: Fleet) -> "FleetDay":
        return type(self)(problem, in_minutes=self._unit == "min")

    def _on_promises(self, routes: Routes) -> list[str]:
        return notes_on_promises(self._instance, self.judged(routes))

    def on_balance(self, plan: Plan) -> Json:
        try:
            workload = self.problem.workload()
        except InputError as error:
            return {"spread": f"{str(error).capitalize()}.", "price": None}
        schedule, found = self.judged(plan.routes), self._balance(plan)
        return {
            "spread": f"{workload.title(schedule)}: {workload.spread(schedule)}.",
            "price": found and found.price,
        }

    def result(self, plan: Plan) -> Result[Any]:
        return replace(super().result(plan), balance=self._balance(plan))

    def _balance(self, plan: Plan) -> Balance | None:
        """What the last search said, unless the plan or the day has changed since."""
        if not plan.balance or self.has_other_measure(plan):
            return None
        found = Balance.from_dict(plan.balance)
        with suppress(InputError):
            now = self.problem.workload().spread(self.judged(plan.routes))
            return found if np.allclose(astuple(now), astuple(found.after)) else None
        return None

    def _with_times(self, usual_times: Mapping[str, float]) -> Day:
        if not (usual_times and self.problem.same_time):
            return super()._with_times(usual_times)
        return self.restated(self.problem.revised(usual_times=usual_times))

    def reasons(self, plan: Plan) -> dict[str, str]:
        reasons, states = super().reasons(plan), self.record.states()
        for stop in reasons.keys() & states.keys() & {*plan.taken_out}:
            state, vehicle = states[stop]
            if state == "on board":
                reasons[stop] += f"; it stays on board of {vehicle}"
        return reasons

    def outline(self) -> Json:
        instance, sites = self._instance, self.problem.sites
        points = sites.points if self._degrees is None else self._degrees[:, ::-1]
        names = [self._texts[row] for row in instance.depots]
        depots = f" from {some_of(names, 3)}" if names else ""
        is_open = any(kind.is_unlimited for kind in instance.types)
        vehicles = (
            "as many vehicles as it takes" if is_open else counted(len(self.lanes), "vehicle")
        )
        used = {t: use for report in self.problem.column_reports for t, use in report.used.items()}
        facts = {t: cells for t, cells in sites.columns.items() if used.get(t, t) not in DRAWN}
        return {
            "title": self.problem.label,
            "summary": f"{counted(len(self.stops), 'order')}{depots}, with {vehicles}",
            "map": None if points is None else "plane" if self._degrees is None else "earth",
            "has_streets": sites.by_road,
            "clock": instance.clock,
            "places": [
                {
                    "name": name,
                    "site": str(instance.site_names[row]),
                    "is_depot": name not in self.stops,
                    "at": None if points is None else points[row, :2].tolist(),
                    "windows": [] if name in self.done else self._windows(row),
                    "facts": facts_of(row, facts),
                }
                for row, name in enumerate(self._texts)
            ],
        }

    def board(self, routes: Routes) -> Json:
        instance = self._instance
        schedule = self.judged(routes)
        driven = {route.vehicle: route for route in schedule.routes}
        distance = math.fsum(route.distance for route in schedule.routes)
        figures: list[list[object]] = [["vehicles" if len(driven) != 1 else "vehicle", len(driven)]]
        if schedule.cost != distance:
            figures.append([self._unit, rounded(distance)])
        if instance.clock:
            minutes = sum(route.timetable.duration for route in schedule.routes if route.timetable)
            figures.append(["hours", rounded(minutes / 60)])
        return {
            "cost": rounded(schedule.cost),
            "unit": self._unit if schedule.cost == distance else "",
            "figures": figures,
            "lanes": [self._lane(number, driven.get(number)) for number in self._shown(driven)],
            "broken": broken_rules(self._explained(schedule.violations, routes)),
        }

    def _explained(self, violations: Sequence[Violation], routes: Routes) -> Sequence[Violation]:
        """The violations, with the reason why each required vehicle cannot go out."""
        if not any(own.rule == "required" for own in violations):
            return violations
        proved = why_at_home(self._instance, plan_of(self._instance, routes))
        return [
            replace(own, message=f"{own}: {proved[own.vehicle]}")
            if own.rule == "required" and own.vehicle in proved
            else own
            for own in violations
        ]

    def best_place(self, stop: str, lane: str, routes: Routes) -> int:
        others = [other for other in routes.get(lane, ()) if other != stop]
        return self.problem.best_place(stop, lane, others)

    def _revised(self, plan: Plan, pins: Mapping[str, str], **revision: Any) -> Fleet:
        pinned = {stop: lane for stop, lane in pins.items() if stop not in self._holders}
        return self.problem.revised(pinned=pinned, optional=plan.taken_out, **revision)

    def unkept(self, corrections: Sequence[Correction], routes: Routes) -> dict[Correction, str]:
        return rules_of(self._instance, corrections).unkept(plan_of(self._instance, routes))

    def judged(self, routes: Routes, lane: str | None = None) -> Evaluation:
        concerned = routes if lane is None else {lane: routes.get(lane, [])}
        return self._checked(tuple((own, tuple(route)) for own, route in concerned.items()))

    def _check(self, routes: tuple[tuple[str, tuple[str, ...]], ...]) -> Evaluation:
        return check(self._instance, plan_of(self._instance, dict(routes)))

    def _reasons(self, plan: Plan) -> dict[Any, str]:
        checked = self.judged(plan.routes)
        return self.problem.reasons(plan.routes, locked=plan.locked, checked=checked)

    def served(self, stops: Collection[str]) -> list[float]:
        rules, rows = self._instance.stops, self.problem.sites.rows(self.stops & {*stops})
        return sorted(rules.priority[rows][np.isinf(rules.prize[rows])].tolist(), reverse=True)

    def lanes_of(self, routes: Routes) -> list[str]:
        out = {number for number, lane in enumerate(self.lanes) if routes.get(lane)}
        return [self.lanes[number] for number in self._shown(out)]

    def tidied(self, lane: str, route: list[str]) -> list[str]:
        if self._instance.vehicle_number(lane) in self._instance.progress:
            return self.record.continued({lane: route})[lane]
        rows = self._instance.without_idle_reloads(self.problem.sites.rows(route))
        return [self._texts[row] for row in rows]

    def to_remember(self, routes: Routes) -> Fleet:
        visits = [replace(own, estimated=True) for own in self.problem.visits] or None
        left_out = self.problem.result_of(routes).unassigned
        return self.problem.revised(optional=left_out, visits=visits)

    def order_of(self, stop: str) -> str:
        parts = self._instance.orders.parts if self._instance.orders else {}
        return str(parts.get(self.problem.sites.row(stop), [stop])[0])

    def site_of(self, stop: str) -> str:
        return self._sites[stop]

    def streets(self, path: list[str]) -> list[list[float]]:
        return self.problem.path(path)[:, ::-1].round(5).tolist()

    def _windows(self, row: int, day: int | None = None) -> list[list[float | None]]:
        stated = self.problem.stated
        stops = (stated if day is None else stated.on_day(day)).stops
        windows = dict.fromkeys(map(tuple, stops.windows[row].tolist()))
        return [list(map(rounded, window)) for window in windows if window != (0, math.inf)]

    def _shown(self, driven: Collection[int]) -> list[int]:
        """The vehicles that get a lane. Of a type with no count, those out and one to spare."""
        vehicles = list(enumerate(self._instance.vehicles))
        spare = {kind: number for number, kind in reversed(vehicles) if number not in driven}
        return [
            n for n, kind in vehicles if not kind.is_unlimited or n in driven or n == spare[kind]
        ]

    def _lane(self, number: int, route: Route | None) -> Json:
        kind = self.problem.stated.vehicles[number]
        state = "broken down" * (number in self._instance.broken_down)
        lane = {
            "name": self.lanes[number],
            "number": number,
            "hours": [[kind.earliest, rounded(kind.regular_end)]],
        }
        if route is None:
            return lane | {
                "summary": state.capitalize() or "Stays at home",
                "fill": None,
                "visits": [],
                "breaks": [],
            }
        stops = counted(int(self._instance.is_stop[route.visits].sum()), "stop")
        held = np.array(kind.capacity)
        is_limited = (held > 0) & (held < math.inf)
        fills = (route.loads[:, is_limited] / held[is_limited]).max(axis=1, initial=0)
        breaks = route.timetable.breaks if route.timetable else ()
        return lane | {
            "summary": f"{stops} · " + (state or f"{route.distance:,.0f} {self._unit}"),
            "fill": rounded(fills.max()) if is_limited.any() else None,
            "visits": self._visits(route, fills.round(3).tolist()),
            "breaks": [[rounded(start), rounded(start + length)] for _, start, length in breaks],
        }

    def _visits(self, route: Route, fills: list[float]) -> list[Json]:
        """A route's visits. With no times, each stands at the distance that was driven to it."""
        so_far = np.nan_to_num(route.legs, posinf=0).cumsum()
        times = np.round(route.timetable[:3] if route.timetable else [so_far] * 3, 2)
        promises: list[Json] = [{} for _ in fills]
        if (learned := self._instance.learned) and learned.promise:
            times[1] = true_windows(self._instance, route)[1].round(2)
            times[2] = times[1:].max(axis=0)
            promises = [{"by": rounded(own)} for own in promised(self._instance, route).tolist()]
        rows = zip(route.visits.tolist(), *times.tolist(), fills, promises, strict=True)
        return [
            {"name": self._texts[row], "arrive": arrive, "start": start, "end": end, "fill": fill}
            | promise
            for row, arrive, start, end, fill, promise in rows
        ]
