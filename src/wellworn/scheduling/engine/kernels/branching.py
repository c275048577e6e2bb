"""Depth-first branch and bound, which proves the optimum of a few jobs.

Jobs are added in the order of their starts, each to the end of a line. Every plan can be built so,
and no job that is still to come can start before the latest one.
"""

from typing import Any

import cython
import numpy as np

from wellworn.scheduling.engine.kernels.shop_data import ShopData


class BranchAndBound:
    """The search tree of all plans with no faults.

    Costs go by number: tardiness, changeovers, makespan.
    """

    def __init__(
        self, data: ShopData, criteria: tuple[int, int], best: tuple[float, float]
    ) -> None:
        self.data, (self.objective, self.tie_breaker), (self.best, self.best_tie) = (
            data,
            criteria,
            best,
        )
        heads: Any = np.asarray(data.nodes)[data.jobs :]
        self.free, self.setup, self.spell = (
            heads[name].copy() for name in ("end", "setup", "spell")
        )
        self.quickest = np.asarray(data.lines)["pace"].min()
        self.order, self.line_of, self.best_order, self.best_lines = np.zeros(
            (4, data.jobs), np.int32
        )
        self.ends, self.has_improved = np.full(data.jobs, -1.0), False
        """A job that is still to come ends at -1."""
        self.costs = np.zeros((data.jobs + 2, 3))
        """At each depth, and last those of the bound."""
        self.costs[0, 0], self.costs[0, 1] = heads["tardiness"].sum(), heads["changeovers"].sum()
        self.costs[0, 2] = heads["start"].max()

    def run(self, work: int) -> bool:
        """Whether every plan was ruled out or weighed within that much work."""
        self.work = work
        with cython.nogil:
            self._branch(0, 0)
        return self.work > 0

    def _branch(self, depth: int, latest: float) -> None:
        if depth == self.data.jobs:
            self.best, self.best_tie = (
                self.costs[depth, self.objective],
                self.costs[depth, self.tie_breaker],
            )
            self.has_improved = True
            for job in range(depth):
                self.best_order[job], self.best_lines[job] = self.order[job], self.line_of[job]
        for job in range(self.data.jobs):
            node = cython.address(self.data.nodes[job])
            ready = node.release if self.ends[job] < 0 else -1
            for link in range(node.first_before, node.first_after):
                end = self.ends[self.data.linked[link]]
                ready = max(ready, end) if min(ready, end) >= 0 else -1
            for line in range(self.data.line_count):
                if ready >= 0 and self.work > 0 and self.data.can_make[line, job]:
                    self._try(depth, latest, job, line, ready)

    def _try(self, depth: int, latest: float, job: int, line: int, ready: float) -> None:
        node = cython.address(self.data.nodes[job])
        free, setup, spell = self.free[line], self.setup[line], self.spell[line]
        changeover, later_spell = self.data.changeovers[setup, node.setup], spell
        start = free
        end = self.data.earliest_end(
            job, line, changeover, ready, cython.address(start), cython.address(later_spell)
        )
        self.work -= 4
        if (
            start < latest
            or changeover >= self.data.forbidden_time
            or end > self.data.lines[line].close
        ):
            return
        self.costs[depth + 1, 0] = self.costs[depth, 0] + node.weight * max(end - node.due, 0.0)
        self.costs[depth + 1, 1] = self.costs[depth, 1] + changeover
        self.costs[depth + 1, 2] = max(self.costs[depth, 2], end)
        self.order[depth], self.line_of[job], self.ends[job] = job, line, end
        if self._is_promising(depth + 1, start):
            self.free[line], self.setup[line], self.spell[line] = end, node.setup, later_spell
            self._branch(depth + 1, start)
            self.free[line], self.setup[line], self.spell[line] = free, setup, spell
        self.ends[job] = -1

    def _is_promising(self, depth: int, latest: float) -> bool:
        bounds = cython.address(self.costs[self.data.jobs + 1, 0])
        bounds[0], bounds[1], bounds[2] = (
            self.costs[depth, 0],
            self.costs[depth, 1],
            self.costs[depth, 2],
        )
        for job in range(self.data.jobs):
            if self.ends[job] < 0:
                node = cython.address(self.data.nodes[job])
                end = max(latest, node.release) + node.duration * self.quickest
                bounds[0] += node.weight * max(end - node.due, 0.0)
                bounds[2] = max(bounds[2], end)
        self.work -= self.data.jobs
        bound, tie = bounds[self.objective], bounds[self.tie_breaker]
        is_tied = bound <= self.best * (1 + 1e-11) and tie < self.best_tie * (1 - 1e-11)
        return is_tied or bound < self.best * (1 - 1e-11)
