"""A schedule and its plans, as the page draws them. Every figure is the checker's."""

import math
from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from wellworn.core.corrections import Correction, Layout
from wellworn.core.display import counted
from wellworn.core.named import Name
from wellworn.scheduling.check import Timetable
from wellworn.scheduling.formats.family_colours import OTHER_FAMILIES, family_colours, ink_on
from wellworn.scheduling.formats.plan_table import row_noun
from wellworn.scheduling.model.clock import Clock
from wellworn.scheduling.model.solutions import plan_of, solution_of
from wellworn.scheduling.reuse.corrections import LineRules
from wellworn.scheduling.revising import with_steps_in_order
from wellworn.scheduling.schedule import Schedule
from wellworn.scheduling.usage import Usage, usage
from wellworn.web.kind import Day, Json, broken_rules, facts_of, rounded
from wellworn.web.schedule_record import ScheduleRecord
from wellworn.web.work import Facts, Plan, Routes

MEANINGS = {"tardiness": "late", "changeovers": "of changeovers", "makespan": "to the end"}


class ScheduleDay(Day):
    problem: Schedule
    record: ScheduleRecord

    def __init__(self, record: ScheduleRecord) -> None:
        self.record, schedule = record, record.schedule
        self.problem, self._shop = schedule, schedule.shop
        self._texts, self.lanes = schedule.shop.jobs.texts, schedule.shop.lines.texts
        self.stops = self.names = dict.fromkeys(self._texts).keys()
        self.done = {self._texts[row] for row in schedule.shop.run_of}
        self.bound = {
            self._texts[row]: self.lanes[line] for row, line in schedule.shop.pinned.items()
        }
        self.bound |= {str(run.job): run.line for run in schedule.shop.run_of.values()}
        self.out_of_service = record.standing_still()
        self.is_linked = len(self.lanes) > 1 and len(schedule.shop.precedences) > 0
        self._minutes = "min " * schedule.shop.clock.is_minutes

    def under_way(self, facts: Facts, now: str) -> "ScheduleDay":
        return ScheduleDay(ScheduleRecord(self.problem, facts, now))

    def without_rest(self, orders: Collection[str]) -> "ScheduleDay":
        states, record = self.record.states(), copy(self.record)
        if not (rest := [s for s in self.stops if s not in states and self.order_of(s) in orders]):
            return self
        record.schedule = self.problem.revised(without=rest)
        return ScheduleDay(record)

    def restated(self, problem: Schedule) -> "ScheduleDay":
        return ScheduleDay(ScheduleRecord(problem, {}, ""))

    def outline(self) -> Json:
        shop = self._shop
        colours = family_colours(shop)
        return {
            "title": self.problem.label,
            "summary": f"{counted(shop.job_count, 'job')} on {counted(len(shop.lines), 'line')}",
            "map": None,
            "has_steps": bool(shop.routings),
            "clock": shop.clock.is_minutes,
            "first_day": shop.clock.origin and str(shop.clock.origin),
            "zone": _zone(shop.clock),
            "families": [[shop.family_names.texts[own], colour] for own, colour in colours.items()],
            "places": [self._place(row, colours) for row in range(len(shop))],
        }

    def board(self, routes: Routes) -> Json:
        shop, timetable = self._shop, self.problem.timetable(routes)
        is_weighted = shop.objective == "tardiness" and (shop.weight != 1).any()
        figures: list[list[object]] = [["late", int(np.count_nonzero(timetable.tardiness))]]
        figures = figures if shop.has_due_dates else []
        second = None
        if shop.objective != "changeovers":
            unit, time = self._unit("changeovers"), rounded(timetable.costs["changeovers"])
            figures.append([unit, time])
            second = {"cost": time, "unit": unit}
        return {
            "cost": rounded(timetable.cost),
            "unit": self._unit(shop.objective) + ", weighted" * bool(is_weighted),
            "second": second,  # What an edit costs where it leaves the first as it was.
            "figures": figures,
            "lanes": [self._lane(line, timetable) for line in range(len(shop.lines))],
            "resources": list(map(_resource, usage(shop, timetable))),
            "broken": broken_rules(timetable.violations),
        }

    def best_place(self, stop: str, lane: str, routes: Routes) -> int:
        return self.problem.best_place(stop, lane, routes)

    def order_of(self, stop: str) -> str:
        routings = self._shop.routings
        return str(routings.job[self._shop.jobs.row(stop)]) if routings else stop

    def after_move(self, routes: Routes, stop: str, lane: str, place: int) -> Routes:
        if not (shop := self._shop).routings:
            return {}
        plan, row, line = plan_of(shop, routes), shop.jobs.row(stop), shop.lines.row(lane)
        moved = solution_of(shop, with_steps_in_order(shop, plan, row, line, place))
        return {name: [*map(str, own)] for name, own in zip(self.lanes, moved, strict=True) if own}

    def _revised(self, plan: Plan, pins: Mapping[str, str], **revision: Any) -> Schedule:
        pinned = {job: line for job, line in pins.items() if job not in self.done}
        after = self._turns(plan) if self.is_linked and plan.placed else None
        return self.problem.revised(pinned=pinned, after=after, held=plan.taken_out, **revision)

    def _turns(self, plan: Plan) -> dict[Name, list[Name]]:
        """What waits for what, so that a search plans the other lines around the placed jobs.

        Nothing is held up for a line that stands still, or while its most wait is running out.
        """
        shop, after = self._shop, dict[Name, list[Name]]()
        if any(own.rule == "after" for own in self.judged(plan.routes).violations):
            return after
        is_bound = shop.is_done | shop.is_done[shop.previous] & np.isfinite(shop.most_wait)
        for lane in plan.routes.keys() - self.out_of_service:
            route = [name for name in plan.routes[lane] if not is_bound[shop.jobs.row(name)]]
            for turn in (turn for turn, name in enumerate(route) if name in plan.placed):
                after.setdefault(route[turn], []).extend(route[:turn])
                for later in route[turn + 1 :]:
                    after.setdefault(later, []).append(route[turn])
        return after

    def unkept(self, corrections: Sequence[Correction], routes: Routes) -> dict[Correction, str]:
        return LineRules(self._shop, corrections).unkept(plan_of(self._shop, routes))

    def layout(self, routes: Routes) -> Layout:
        shop, layout = self._shop, super().layout(routes)
        if shop.families is None:
            return layout
        families = (shop.families.texts[own] for own in shop.family)
        return layout._replace(families=dict(zip(self._texts, families, strict=True)))

    def changeovers(self, routes: Routes) -> float:
        is_apart = self._shop.objective != "changeovers"
        return self.judged(routes).costs["changeovers"] if is_apart else 0.0

    def judged(self, routes: Routes, lane: str | None = None) -> Timetable:
        return self.problem.timetable(routes)

    def to_remember(self, routes: Routes) -> Schedule:
        runs = [replace(own, estimated=True) for own in self._shop.runs] or None
        return self.problem.revised(without=self.problem.result_of(routes).unassigned, runs=runs)

    def _unit(self, objective: str) -> str:
        return self._minutes + MEANINGS[objective]

    def _place(self, row: int, colours: dict[int, str]) -> Json:
        shop, name = self._shop, self._texts[row]
        window = [shop.release[row], shop.due[row]]
        colour = colours.get(shop.family[row], OTHER_FAMILIES)
        return {
            "name": name,
            "label": name,
            "job": self.order_of(name),
            "is_depot": False,
            "colours": [colour, ink_on(colour)],
            "windows": [] if window == [0, math.inf] else [list(map(rounded, window))],
            "facts": facts_of(row, shop.jobs.columns),
        }

    def _lane(self, line: int, timetable: Timetable) -> Json:
        rows = timetable.plan[line]
        changeover = timetable.changeover_start, timetable.changeover_end
        times = np.array([*changeover, timetable.start, timetable.end, timetable.tardiness])
        late = np.count_nonzero(timetable.tardiness[rows])
        summary = counted(len(rows), row_noun(self._shop)) + f" · {late:,} late" * bool(late)
        return {
            "name": self.lanes[line],
            "number": line,
            "hours": [list(map(rounded, spell)) for spell in self._shop.lines.spells[line]],
            "down": [list(map(rounded, stop)) for stop in self._shop.lines.down[line]],
            "summary": summary if len(rows) else "Stands idle",
            "fill": None,
            "breaks": [],
            "parts": [
                {"name": str(run.job), "start": rounded(run.started), "end": rounded(run.ended)}
                for run in self._shop.parts
                if run.line == self.lanes[line] and run.started is not None
            ],
            "visits": [
                self._visit(row, own, timetable) | self._step(row, timetable)
                for row, own in zip(rows.tolist(), times.T[rows].round(2).tolist(), strict=True)
            ],
        }

    def _step(self, row: int, timetable: Timetable) -> Json:
        """The step before an operation, if it is planned, and the least wait since its end."""
        before = self._shop.previous[row]
        if before < 0 or timetable.line[before] < 0:
            return {}
        return {"after": self._texts[before], "least_wait": rounded(self._shop.least_wait[row])}

    def _visit(self, row: int, times: list[float], timetable: Timetable) -> Json:
        begins, ready, start, end, late = times
        return {
            "name": self._texts[row],
            "arrive": begins if ready > begins else start,
            "setup": [begins, ready],
            "start": start,
            "end": end,
            "late": late,
            "pauses": [list(map(rounded, own)) for own in timetable.pauses.get(row, ())],
            "is_rest": row in self._shop.rests,
        }


def _resource(own: Usage) -> Json:
    spans = zip(own.times.tolist(), own.times[1:].tolist(), own.amounts.tolist(), strict=False)
    used = [[rounded(start), rounded(end), amount] for start, end, amount in spans if amount]
    return {"name": own.name, "capacity": own.capacity, "used": used}


def _zone(clock: Clock) -> Json | None:
    """What the page needs to show times across a change to summer time."""
    name = getattr(clock.zone, "key", None)
    return {"name": name, "midnight": clock.moment(0).isoformat()} if name else None
