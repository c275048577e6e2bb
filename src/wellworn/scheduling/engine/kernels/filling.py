"""Simulated annealing for the plan that makes the most jobs, on a day when not all can be made.

A plan is a list of all jobs, and a line for each. It is decoded by serial schedule generation: each
job in turn comes next on its line, unless that would break a rule. Those that were passed over then
try the end of every line, and the rest are left out. So every list is a plan that keeps the rules.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, log
from numpy.typing import NDArray

from wellworn.core.kernels.rng import Rng
from wellworn.scheduling.engine.kernels.shop_data import ShopData

LEFT_OUT = -1.0
LONGEST_BLOCK, ANCHORS = 12, 4


class Filling:
    """The search for the fullest plan.

    The energy counts the jobs left out, and prices the time in use, which may free room.

    Costs go by number: tardiness, changeovers, makespan. They rank plans that are equally full.
    """

    costs: Any
    work: int
    best_cost: float
    best_tie: float

    def __init__(
        self, data: ShopData, criteria: tuple[int, int], time_price: float, rng: Rng
    ) -> None:
        self.data, self.time_price, self.rng = data, time_price, rng
        self.objective, self.tie_breaker = criteria
        self.order, self.trial, self.decoded, self.best_order = np.zeros((4, data.jobs), np.int32)
        self.lines, self.trial_lines, self.best_lines = np.zeros((3, data.jobs), np.int32)
        self.ends, self.free = np.zeros(data.jobs), np.zeros(data.line_count)
        self.setup, self.spell = np.zeros((2, data.line_count), np.int32)
        self.energy, self.best_count, self.work = INFINITY, -1, 0

    def start_from(self, order: NDArray[np.int32], lines: NDArray[np.int32]) -> None:
        """Take the jobs in this order, each on its line if it fits there."""
        self.trial[:], self.trial_lines[:] = order, lines
        self._try(INFINITY)

    def run(self, work: int, temperature: float) -> None:
        with cython.nogil:
            work += self.work
            while self.work < work and self.best_count < self.data.jobs:
                self._propose()
                self._try(self.energy - temperature * log(1 - self.rng.uniform()))

    def best(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The jobs that the fullest plan makes, in order, and the line by job."""
        return np.array(self.best_order)[: self.best_count], np.array(self.best_lines)

    def _propose(self) -> None:
        """Swap two jobs, or move a block. Half the time, it begins with a job that is left out."""
        jobs = self.data.jobs
        for at in range(jobs):
            self.trial[at], self.trial_lines[at] = self.order[at], self.lines[at]
        lowest = self.count * self.rng.below(2)
        first, other = lowest + self.rng.below(jobs - lowest), self.rng.below(jobs)
        job, partner = self.order[first], self.order[other]
        if not self.rng.below(3):
            self.trial[first], self.trial[other] = partner, job
            self.trial_lines[job], self.trial_lines[partner] = self.lines[partner], self.lines[job]
            return
        length = min(1 + self.rng.below(2) * self.rng.below(LONGEST_BLOCK), jobs - first)
        target, line = self.rng.below(jobs + 1), self.rng.below(self.data.line_count)
        if self.rng.below(2):
            target = self._anchor(job) + 1
            line = self.lines[self.order[target - 1]]
        self._move(first, length, target, line)

    def _anchor(self, job: int) -> int:
        """The place, of a few random ones, whose job has the shortest changeover to this job."""
        anchor, shortest = 0, INFINITY
        for _ in range(ANCHORS):
            at = self.rng.below(self.count)
            setup = self.data.nodes[self.order[at]].setup
            changeover = self.data.changeovers[setup, self.data.nodes[job].setup]
            if changeover < shortest:
                anchor, shortest = at, changeover
        return anchor

    def _move(self, first: int, length: int, target: int, line: int) -> None:
        """Put a block before the job at `target`. Its jobs that shared a line go to this one."""
        filled = 0
        for at in range(self.data.jobs + 1):
            if at == target:
                for moved in range(first, first + length):
                    job = self.order[moved]
                    self.trial[filled], filled = job, filled + 1
                    if self.lines[job] == self.lines[self.order[first]]:
                        self.trial_lines[job] = line
            if at < self.data.jobs and not first <= at < first + length:
                self.trial[filled], filled = self.order[at], filled + 1

    def _try(self, limit: float) -> None:
        count = self._decode()
        cost, tie = self.costs[self.objective], self.costs[self.tie_breaker]
        is_cheaper = cost < self.best_cost or (cost == self.best_cost and tie < self.best_tie)
        if count > self.best_count or (count == self.best_count and is_cheaper):
            self.best_count, self.best_cost, self.best_tie = count, cost, tie
            self._store(self.best_order, self.best_lines)
        energy = self.data.jobs - count + self.time_price * self.busy
        if energy <= limit:
            self.count, self.energy = count, energy
            self._store(self.order, self.lines)

    def _store(self, order: NDArray[np.int32], lines: NDArray[np.int32]) -> None:
        for at in range(self.data.jobs):
            order[at], lines[at] = self.decoded[at], self.trial_lines[at]

    def _decode(self) -> int:
        """List the trial's jobs in `decoded`, with those that are made first, and count them."""
        jobs, count = self.data.jobs, 0
        self.busy = self.costs[0] = self.costs[1] = self.costs[2] = 0
        for line in range(self.data.line_count):
            head = cython.address(self.data.nodes[jobs + line])
            self.free[line], self.setup[line], self.spell[line] = head.end, head.setup, head.spell
            self.costs[2] = max(self.costs[2], head.start)
        for job in range(jobs):
            self.ends[job] = LEFT_OUT
        for at in range(jobs):
            job = self.trial[at]
            if self._place(job, self.trial_lines[job]):
                self.decoded[count], count = job, count + 1
        for at in range(jobs):
            job = self.trial[at]
            for line in range(self.data.line_count if self.ends[job] == LEFT_OUT else 0):
                if self._place(job, line):
                    self.decoded[count], count = job, count + 1
                    break
        listed = count
        for at in range(jobs):
            if self.ends[self.trial[at]] == LEFT_OUT:
                self.decoded[listed], listed = self.trial[at], listed + 1
        self.work += jobs + self.data.line_count
        return count

    def _place(self, job: int, line: int) -> bool:
        """Make a job next on a line, if that breaks no rule."""
        node = cython.address(self.data.nodes[job])
        changeover, ready = self.data.changeovers[self.setup[line], node.setup], node.release
        self.work += 1 + node.first_after - node.first_before
        if changeover >= self.data.forbidden_time or not self.data.can_make[line, job]:
            return False
        for link in range(node.first_before, node.first_after):
            if self.ends[self.data.linked[link]] == LEFT_OUT:
                return False
            ready = max(ready, self.ends[self.data.linked[link]])
        start, spell = self.free[line], self.spell[line]
        end = self.data.earliest_end(
            job, line, changeover, ready, cython.address(start), cython.address(spell)
        )
        if end > self.data.lines[line].close:
            return False
        self.free[line], self.setup[line], self.spell[line] = end, node.setup, spell
        self.ends[job], self.trial_lines[job] = end, line
        self.busy += changeover + self.data.lengths[line, job]
        self.costs[0] += node.weight * max(end - node.due, 0.0)
        self.costs[1] += changeover
        self.costs[2] = max(self.costs[2], end)
        return True
