"""The most waits that what has happened has put out of reach, for which no plan is blamed."""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from weakref import WeakKeyDictionary

import numpy as np

from wellworn.scheduling.model.shop import ROUNDING, Shop
from wellworn.scheduling.model.timed_plans import timed, with_row
from wellworn.scheduling.timing import NO_LINE, Timing, is_late

MOST_RIVALS, BEAM_WIDTH = 8, 6
_LOST_WAITS = WeakKeyDictionary[Shop, set[int]]()


def lost_waits(shop: Shop) -> set[int]:
    """The operations that follow a begun one, and can no longer start within their most wait.

    They compete for lines and crews, so each is tried beside those that have found a place.
    Those with fewest lines go first, and then the most pressing.
    """
    if shop not in _LOST_WAITS:
        begun = _Trial(shop, shop.fixed)
        is_waiting = np.isfinite(shop.most_wait) & ~shop.is_done & shop.is_done[shop.previous]
        lines = {job: begun.lines_to_try(job) for job in np.flatnonzero(is_waiting).tolist()}
        kept = _first_fit(begun, lines)
        if len(kept) < len(lines) <= MOST_RIVALS:
            kept = max(kept, _beam_search(begun, lines), key=len)
        _LOST_WAITS[shop] = lines.keys() - kept
    return _LOST_WAITS[shop]


def _first_fit(best: "_Trial", lines: Mapping[int, list[int]]) -> set[int]:
    """The operations that start in time if each takes the first place in which all do."""
    for job in best.in_turn(lines):
        trials, most = list[_Trial](), len(best.in_time(lines)) + 1
        for trial in best.with_job(job, lines[job]):
            trials.append(trial)
            if len(trial.in_time(lines)) == most:
                break
        # One that is late is placed too, as it may still take a crew from the others.
        best = max(trials, key=lambda own: len(own.in_time(lines)), default=best)
    return best.in_time(lines)


def _beam_search(begun: "_Trial", lines: Mapping[int, list[int]]) -> set[int]:
    """The same, if a few plans are followed at once: those with most in time that end first."""
    beam = [begun]
    for job in begun.in_turn(lines):
        trials = [trial for own in beam for trial in own.with_job(job, lines[job])]
        trials.sort(key=lambda own: (-len(own.in_time(lines)), sum(own.times[j][3] for j in lines)))
        beam = trials[:BEAM_WIDTH] or beam
    return beam[0].in_time(lines)


class _Trial(Timing):
    """The times of what has begun, and of some operations that are to follow at once."""

    def _note_left_out(self) -> None:
        """Nearly all jobs are, and there are many trials."""

    def limit(self, job: int) -> float:
        return self.times[self._previous[job]][3] + float(self.shop.most_wait[job])

    def in_turn(self, lines: Mapping[int, list[int]]) -> list[int]:
        urgency = self.shop.urgency
        return sorted(lines, key=lambda job: (len(lines[job]), self.limit(job), urgency[job]))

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

    def with_job(self, job: int, lines: list[int]) -> Iterator["_Trial"]:
        """This plan with the operation at each place that those lines allow, the last first.

        It may also leave the crews to all that have a place, and start after them.
        """
        shop, floors = self.shop, [self._not_before]
        if shop.resources and (starts := [self.times[own][2] for own in self._places]):
            floors.append({**self._not_before, job: math.nextafter(max(starts), math.inf)})
        for line, floor in product(lines, floors):
            for place in range(len(self.plan[line]), len(shop.fixed[line]) - 1, -1):
                trial = _Trial(shop, timed(with_row(self.plan, job, line, place), floor))
                end = trial.times[trial.plan[line][-1]][3]
                fits = end <= self.hours[line].close * (1 + ROUNDING)
                if fits and all(own.rule != "forbidden" for own in trial.violations):
                    yield trial
