"""Why each job that a plan lacks is left out."""

from collections.abc import Collection, Iterable

import numpy as np

from wellworn.core.display import some_of
from wellworn.core.named import Name, Rows
from wellworn.scheduling.check import Timetable, check
from wellworn.scheduling.model.hours import Hours
from wellworn.scheduling.model.precedence import topological_order
from wellworn.scheduling.model.shop import ROUNDING, Shop
from wellworn.scheduling.model.timed_plans import with_row
from wellworn.scheduling.timing import NO_LINE

JOBS_CHECKED = 20_000
"""For all reasons together, in trying places for the jobs."""
LINES_SHOWN = 3


def reasons_left_out(
    shop: Shop, timetable: Timetable, locked: Collection[int] = ()
) -> dict[Name, str]:
    """The reason for each job, in the plan as it stands. `locked` lines take no more jobs."""
    left_out = np.flatnonzero(timetable.line == NO_LINE).tolist()
    trial = _Trial(shop, timetable, locked, JOBS_CHECKED // len(shop) // max(len(left_out), 1))
    return {shop.jobs.names[job]: trial.reason(job) for job in left_out}


def with_successors(shop: Shop, jobs: Iterable[int]) -> Rows:
    """These jobs and all that wait for them, apart from those that have begun."""
    found = set(jobs)
    for job in topological_order(shop.predecessors, shop.jobs):
        if not found.isdisjoint(shop.predecessors[job]) and not shop.is_done[job]:
            found.add(job)
    return np.array(sorted(found), np.int32)


class _Trial:
    """Tries to put a job into a plan."""

    def __init__(
        self, shop: Shop, timetable: Timetable, locked: Collection[int], places: int
    ) -> None:
        self.shop, self.timetable, self.locked, self._places = shop, timetable, locked, places
        self._hours = list(map(Hours, shop.lines.spells))
        self._faults = {(fault.rule, fault.job) for fault in timetable.violations}

    def reason(self, job: int) -> str:
        shop, pin = self.shop, self.shop.pinned.get(job)
        if shop.is_done[job]:
            return f"it has begun on {shop.run_of[job].line}, and must stay there"
        if job in shop.held:
            return "you took it out"
        for earlier in shop.predecessors[job]:
            if self.timetable.line[earlier] == NO_LINE:
                return f"it waits for {shop.jobs.names[earlier]!r}"
        if run := shop.run_of.get(job):
            pin = shop.lines.row(run.line)
        able = np.flatnonzero(shop.lines.can_make[:, job]).tolist() if pin is None else [pin]
        if not (lines := [line for line in able if self._has_hours(line, job)]):
            if pin is not None:
                return f"no room: it is pinned to {self._names(able)}, whose hours are too short"
            return f"no room: the hours that are left on {self._names(able)} are too short for it"
        for step in np.flatnonzero((shop.previous == job) & np.isfinite(shop.most_wait)).tolist():
            if self.timetable.line[step] == NO_LINE:  # Without that step, this one would spoil.
                return self._missed_wait(step)
        places = {line: self._allowed_places(line, job) for line in lines}
        for line in sorted(lines, key=self.locked.__contains__):
            if self._fits(line, job, places[line], self._places // len(lines)):
                return f"it fits on {shop.lines.names[line]}" + ", which is locked" * (
                    line in self.locked
                )
        allowed = list(map(len, places.values()))
        if not any(allowed):
            return "forbidden changeover: each place for it needs a change that is not allowed"
        if np.isfinite(shop.most_wait[job]):
            return self._missed_wait(job)
        verb = "make" if all(allowed) else "change over to"
        return f"no room: the lines that can {verb} it are full"

    def _missed_wait(self, step: int) -> str:
        shop = self.shop
        name, before = (shop.jobs.names[row] for row in (step, shop.previous[step]))
        most = f"{shop.most_wait[step]:g}" + " min" * shop.clock.is_minutes
        return f"no room: no line can start {name!r} within {most} of the end of {before!r}"

    def _names(self, lines: list[int]) -> str:
        return some_of([self.shop.lines.names[line] for line in lines], LINES_SHOWN)

    def _has_hours(self, line: int, job: int) -> bool:
        """Whether the job would fit the line, if that had nothing else to do."""
        shop, hours = self.shop, self._hours[line]
        earliest = max(shop.now, shop.earliest[job])
        _, end = hours.span(earliest, shop.lengths[line, job], shop.may_pause[job])
        return bool(end <= hours.close * (1 + ROUNDING))

    def _allowed_places(self, line: int, job: int) -> Rows:
        """The places at which the changes to the job and from it are allowed."""
        shop, begun = self.shop, len(self.shop.begun[line])
        own, setups = shop.setup[job], shop.setup[self.timetable.plan[line][begun:]]
        into = np.append(shop.next_changeovers(line)[job], shop.changeovers[setups, own])
        onward = np.append(shop.changeovers[own, setups], 0)
        return begun + np.flatnonzero(np.isfinite(into + onward))

    def _fits(self, line: int, job: int, places: Rows, most: int) -> bool:
        """Whether it breaks no further rule at one of the places, of which the last are tried."""
        plan = self.timetable.plan
        for place in places[::-1][:most].tolist():
            trial = with_row(plan, job, line, min(place, len(plan[line])))
            faults = check(self.shop, trial).violations
            if self._faults.issuperset((fault.rule, fault.job) for fault in faults):
                return True
        return False
