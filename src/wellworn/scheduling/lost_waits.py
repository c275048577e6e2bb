"""The most waits that what has happened has put out of reach, for which no plan is blamed."""

from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

import numpy as np

from wellworn.scheduling.model.shop import ROUNDING, Shop
from wellworn.scheduling.timing import NO_LINE, Timing, is_late

_LOST_WAITS = WeakKeyDictionary[Shop, set[int]]()


def lost_waits(shop: Shop) -> set[int]:
    """The operations that follow a begun one, and can no longer start within their most wait.

    They compete for lines and crews, so each is tried beside those that have found a place.
    Those with fewest lines go first, and then the most pressing.
    """
    if shop in _LOST_WAITS:
        return _LOST_WAITS[shop]
    best = _Trial(shop, shop.fixed)
    is_waiting = np.isfinite(shop.most_wait) & ~shop.is_done & shop.is_done[shop.previous]
    lines = {job: best.lines_to_try(job) for job in np.flatnonzero(is_waiting).tolist()}
    for job in sorted(lines, key=lambda job: (len(lines[job]), best.limit(job), shop.urgency[job])):
        trials, most = list[_Trial](), len(best.in_time(lines)) + 1
        for trial in (own for line in lines[job] for own in best.with_job(job, line)):
            trials.append(trial)
            if len(trial.in_time(lines)) == most:
                break
        # One that is late is placed too, as it may still take a crew from the others.
        best = max(trials, key=lambda own: len(own.in_time(lines)), default=best)
    return _LOST_WAITS.setdefault(shop, lines.keys() - best.in_time(lines))


class _Trial(Timing):
    """The times of what has begun, and of some operations that are to follow at once."""

    def limit(self, job: int) -> float:
        return self.times[self._previous[job]][3] + float(self.shop.most_wait[job])

    def in_time(self, jobs: Iterable[int]) -> set[int]:
        placed = (job for job in jobs if self.line[job] != NO_LINE)
        return {job for job in placed if not is_late(self.times[job][2], self.limit(job))}

    def lines_to_try(self, job: int) -> list[int]:
        """Those that may make an operation and are free in time, or else the first to be free."""
        shop = self.shop
        if self.line[job] != NO_LINE:  # Its changeover is under way.
            return []
        able = np.flatnonzero(shop.lines.can_make[:, job]).tolist()
        free = {
            line: max((self.times[own][3] for own in shop.begun[line][-1:]), default=0)
            for line in ([shop.pinned[job]] if job in shop.pinned else able)
        }
        lines = sorted(free, key=free.__getitem__)
        return [line for line in lines if not is_late(free[line], self.limit(job))] or lines[:1]

    def with_job(self, job: int, line: int) -> Iterator["_Trial"]:
        """This plan with the operation at each place that a line allows, the last first."""
        plan, rows = list(self.plan), self.plan[line]
        for place in range(len(rows), len(self.shop.fixed[line]) - 1, -1):
            plan[line] = np.insert(rows, place, job)
            trial = _Trial(self.shop, plan)
            fits = trial.times[plan[line][-1]][3] <= self.hours[line].close * (1 + ROUNDING)
            if fits and all(own.rule != "forbidden" for own in trial.violations):
                yield trial
