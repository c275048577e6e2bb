"""The checker's timetable where operations share resources, or may wait only so long.

Operations are timed in the order of their starts, and the more urgent goes first in a tie. Each
holds its resources from its start to its end. If one would wait too long, the operation before it
is put off by as much, and all that was timed since then is timed again.
"""

import heapq
import math
from bisect import insort
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from wellworn.core.arrays import Floats
from wellworn.scheduling.model.shop import SLACK, Plan, Shop

MOST_POSTPONED, MOST_RETIMED = 24, 200
"""To keep a wait, an operation is put off so often at most, and each is timed so often again."""
Times = tuple[float, float, float, float]
"""The start and the end of a job's changeover, and then its own."""
Holder = tuple[float, float, float]
"""Until when how much of a resource is held, and since when."""


class Contention:
    def __init__(
        self,
        shop: Shop,
        plan: Plan,
        times: list[Times],
        waits: Mapping[int, Sequence[int]],
        timed: Callable[[int, float], Times],
        not_before: Mapping[int, float],
        is_past: bool,
    ) -> None:
        """It changes the `times` of the jobs in `waits`, which has the jobs that each waits for.

        `timed` gives a job's times if it may not start before some moment. If the plan `is_past`,
        nobody put work off for what was still to come, nor kept a crew free for it.
        """
        self.shop, self.times, self.waits, self._timed = shop, times, waits, timed
        self._not_before, self._is_past = not_before, is_past
        self.queues = [[job for job in rows.tolist() if job in waits] for rows in plan]
        self.line = {job: line for line, jobs in enumerate(self.queues) for job in jobs}
        self.places, self.order = [0] * len(plan), list[int]()
        self.is_timed, self.postponed = [True] * len(shop), [0] * len(shop)
        for job in waits:
            self.is_timed[job] = False
        self.floors = {job: not_before.get(job, 0.0) for job in waits}
        self.urgency, self.retimed = shop.urgency.tolist(), 0
        self.capacity = shop.resources.capacity.tolist() if shop.resources else []
        self.needs: dict[int, list[tuple[int, float]]] = {job: [] for job in waits}
        self.begun: list[list[Holder]] = [[] for _ in self.capacity]
        if shop.resources:
            self._set_needs(shop.resources.needs)
        self._find_holders()
        self.later: dict[int, list[int]] = {}
        for job, earlier in waits.items():
            for other in earlier:
                self.later.setdefault(other, []).append(job)

    def _set_needs(self, needs: Floats) -> None:
        """Those of the jobs to be timed, and what the begun ones hold."""
        shop, jobs, lines = self.shop, [*self.line], [*self.line.values()]
        is_held = (needs[jobs] != 0) & (shop.lengths[lines, jobs] != 0)[:, None]
        for index, resource in np.argwhere(is_held).tolist():
            self.needs[jobs[index]].append((resource, float(needs[jobs[index], resource])))
        if self._is_past:
            for job, resource in np.argwhere(needs * shop.is_done[:, None]).tolist():
                *_, start, end = self.times[job]
                self.begun[resource].append((end, float(needs[job, resource]), start))
        else:
            for rows in shop.begun:
                until, held = holding(shop, rows, np.array([self.times[job][3] for job in rows]))
                for holders, need in zip(self.begun, held, strict=True):
                    holders.append((until, need, 0))

    def run(self) -> None:
        heap = self._heads()
        while heap:
            start, urgency, job = heapq.heappop(heap)
            if self.is_timed[job]:
                continue
            if (times := self._soonest(job))[2] > start:
                heapq.heappush(heap, (times[2], urgency, job))
            elif not self._is_past and self._postpones(job, times[2]):
                heap = self._heads()
            else:
                self.times[job], self.is_timed[job] = times, True
                self.order.append(job)
                self._hold(job)
                self.places[line := self.line[job]] += 1
                following = self.queues[line][self.places[line] : self.places[line] + 1]
                for other in filter(self._is_next, (*following, *self.later.get(job, ()))):
                    heapq.heappush(heap, (times[2], self.urgency[other], other))

    def _heads(self) -> list[tuple[float, int, int]]:
        turns = zip(self.queues, self.places, strict=True)
        jobs = (job for queue, place in turns for job in queue[place : place + 1])
        return sorted((0.0, self.urgency[job], job) for job in jobs if self._is_next(job))

    def _is_next(self, job: int) -> bool:
        line = self.line[job]
        is_first = self.queues[line][self.places[line]] == job
        return is_first and all(self.is_timed[other] for other in self.waits[job])

    def _soonest(self, job: int) -> Times:
        time = max(self.floors[job], self.times[self.order[-1]][2] if self.order else 0)
        for resource, need in self.needs[job]:
            used, spare = 0.0, self.capacity[resource] - need + SLACK
            for end, amount, since in reversed(self.holders[resource]):
                if end <= time or (used := used + amount * (since <= time)) > spare:
                    time = max(time, end)
                    break
        return self._timed(job, time)

    def _hold(self, job: int) -> None:
        for resource, need in self.needs[job]:
            insort(self.holders[resource], (self.times[job][3], need, 0))

    def _find_holders(self) -> None:
        """By resource, until when how much is held. Only a line's latest job can still run."""
        self.holders = list(map(sorted, self.begun))
        for queue, place in zip(self.queues, self.places, strict=True):
            for job in queue[max(place - 1, 0) : place]:
                self._hold(job)

    def _postpones(self, job: int, start: float) -> bool:
        """Whether the operation before this one had to be put off, and was."""
        shop, most = self.shop, self.shop.most_wait[job]
        if most == math.inf or (before := int(shop.previous[job])) not in self.waits[job]:
            return False
        if before not in self.waits or start - self.times[before][3] <= most + SLACK * (1 + start):
            return False
        if self.postponed[job] > MOST_POSTPONED or self.retimed > MOST_RETIMED * len(self.waits):
            return False
        self.postponed[job] += 1
        is_in_vain = self.postponed[job] > MOST_POSTPONED
        *_, began, ended = self.times[before]
        self.floors[before] = (
            self._not_before.get(before, 0) if is_in_vain else began + (start - float(most) - ended)
        )
        while self.is_timed[before]:
            self.is_timed[undone := self.order.pop()] = False
            self.places[self.line[undone]] -= 1
            self.retimed += 1
        self._find_holders()
        return True


def holding(shop: Shop, begun: np.ndarray, ends: np.ndarray) -> tuple[float, list[float]]:
    """Until when a line's begun jobs hold resources, and the most of each that they still need."""
    if not shop.resources:
        return 0.0, []
    is_holding = (ends > shop.now) & shop.resources.needs[begun].any(axis=1)
    needs = shop.resources.needs[begun[is_holding]].max(axis=0, initial=0)
    return float(ends[is_holding].max(initial=0)), needs.tolist()
