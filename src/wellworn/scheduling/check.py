"""The checker: a plan's timetable, its cost and every rule that it breaks.

It shares no code with the engine.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.core.named import Rows
from wellworn.plans.violation import Violation
from wellworn.scheduling.lost_waits import lost_waits
from wellworn.scheduling.model.shop import ROUNDING, Plan, Shop
from wellworn.scheduling.model.timed_plans import not_before, timed
from wellworn.scheduling.timing import NO_LINE, Timing, is_late

PLANS_KEPT = 4
_LATEST = WeakKeyDictionary[Shop, dict[object, "Timetable"]]()


class Timetable(NamedTuple):
    """Each array has a row for each job. For one that the plan leaves out, all times are 0."""

    plan: Plan
    """As it was given, but for repeated jobs' later places and for times that keep no job back."""
    line: Rows
    """`NO_LINE` for a job that is left out."""
    changeover: Floats
    """The working time that the change to this job takes. A forbidden one counts as 0."""
    changeover_start: Floats
    changeover_end: Floats
    start: Floats
    end: Floats
    tardiness: Floats
    """How long after its due date it ends, not weighted."""
    violations: Sequence[Violation]
    costs: dict[str, float]
    """By objective."""
    cost: float
    pauses: dict[int, list[tuple[float, float]]]
    """By job, when its line stops and goes on again."""
    cleaning: Floats
    """The part of `changeover` that is a cleaning."""
    since_cleaning: Floats
    """By line, its running time since its last cleaning, at the end of the plan."""
    start_limits: dict[int, float]
    """By job, the latest start that keeps its wait after an operation that has begun."""
    unavoidable: Sequence[Violation] = ()
    """The rules that what has happened breaks. No plan can mend those, so none is blamed."""


def check(shop: Shop, plan: Plan) -> Timetable:
    """A plan is often checked again, as to price, store and write it, so the latest are kept."""
    key = tuple(tuple(rows.tolist()) for rows in plan), frozenset(not_before(plan).items())
    if key not in (latest := _LATEST.get(shop, {})):
        timetable = Checker(shop, plan).timetable()
        latest = _LATEST[shop] = dict([*latest.items(), (key, timetable)][-PLANS_KEPT:])
    return latest[key]


class Checker(Timing):
    def timetable(self) -> Timetable:
        shop = self.shop
        self.unavoidable, self.start_limits = list[Violation](), dict[int, float]()
        *times, end = np.array(self.times).T
        self._check_times(times[2], end)
        tardiness = np.where(self.line == NO_LINE, 0, np.maximum(end - shop.due, 0))
        tardiness[tardiness <= ROUNDING * end] = 0
        costs = {
            "tardiness": math.fsum(shop.weight * tardiness),
            "changeovers": math.fsum(self.changeover),
            "makespan": float(end.max()),
        }
        changeover_start, changeover_end, start = times
        return Timetable(
            timed(self.plan, self._binding),
            self.line,
            self.changeover,
            changeover_start,
            changeover_end,
            start,
            end,
            tardiness,
            self.violations,
            costs,
            costs[shop.objective],
            self.pauses,
            self.cleaning,
            self.since_cleaning,
            self.start_limits,
            [*self._begun_too_soon(), *self.unavoidable],
        )

    def _begun_too_soon(self) -> Iterator[Violation]:
        """The jobs that began before their release, or before one that they wait for had ended."""
        shop, text = self.shop, self.shop.clock.text

        def is_before(start: float, time: float) -> bool:
            # Written times are rounded to the minute.
            return time - start >= 1 if shop.clock.is_minutes else time > start * (1 + 1e-9)

        for job, run in shop.run_of.items():
            if not shop.is_done[job] or self.line[job] == NO_LINE:
                continue
            start = self.times[job][2]
            began = f"{run.job!r} began at {text(start)}, before"
            if is_before(start, release := float(shop.release[job])):
                fault = f"{began} its release at {text(release)}"
                yield Violation("release", fault, run.line, run.job, release - start)
            for other in shop.predecessors[job]:
                if not shop.is_done[other] or is_before(start, self.times[other][3]):
                    fault = f"{began} {shop.jobs.names[other]!r} had ended"
                    yield Violation("after", fault, run.line, run.job)

    def _check_times(self, starts: Floats, ends: Floats) -> None:
        shop, rows = self.shop, np.concatenate(self.plan)
        rows = rows[~shop.is_done[rows]]
        closes = np.array([own.close for own in self.hours])[self.line]
        for job in rows[ends[rows] > closes[rows] * (1 + ROUNDING)].tolist():
            end = float(ends[job])
            self._note("hours", job, self._overrun(self.line[job], end), end - float(closes[job]))
        for job in rows[shop.may_pause[rows]].tolist():
            if pauses := self.hours[self.line[job]].pauses(starts[job], ends[job]):
                self.pauses[job] = pauses
        for job in np.flatnonzero(np.isfinite(shop.most_wait)).tolist():
            self._check_wait(job, self._previous[job], float(shop.most_wait[job]))
        places = list(map(len, shop.begun))
        for job, (line, start) in shop.frozen.items():
            is_in_turn = self._places.get(job, ())[:2] == (line, places[line])
            if job in self._places and (not is_in_turn or is_late(starts[job], start)):
                where = f"{shop.lines.names[line]} at {shop.clock.text(start)}"
                self._note("frozen", job, f"is frozen on {where}")
            places[line] += 1

    def _check_wait(self, job: int, before: int, most: float) -> None:
        shop, limit = self.shop, self.times[before][3] + most
        if self.line[before] == NO_LINE:
            return

        start, name = self.times[job][2], shop.jobs.names[job]
        fault = f"must start by {shop.clock.text(limit)}, after {shop.jobs.names[before]!r}"
        if self._is_done[job] or (self._is_done[before] and job in lost_waits(shop)):
            rounding = shop.clock.is_minutes and self._is_done[job]  # Of written times.
            if self.line[job] == NO_LINE or is_late(start - rounding, limit):
                self.unavoidable.append(Violation("wait", f"{name!r} {fault}", None, name))
            return
        if self._is_done[before]:
            self.start_limits[job] = limit
        if self.line[job] != NO_LINE and is_late(start, limit):
            self._note("wait", job, fault, start - limit)

    def _overrun(self, line: int, end: float) -> str:
        name, stop = self.shop.lines.names[line], self.shop.lines.stopped_for_good(line)
        if stop is None or end <= stop:
            return f"ends after the last hours of {name}"
        return f"cannot be finished on {name}, which is stopped from {self.shop.clock.text(stop)}"
