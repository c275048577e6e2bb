"""Simulated annealing of a list of operations, which keeps the best plan that it meets."""

from collections.abc import Sequence
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY, log, sqrt

from wellworn.core.kernels.rng import Rng
from wellworn.scheduling.engine.kernels.list_moves import ListMoves
from wellworn.scheduling.engine.kernels.list_schedule import ListSchedule

MOVE_WORK = 12
ROUNDING = 1e-11
"""Costs that differ by less than this share are a tie."""


class ListAnnealing:
    """No move may add a fault. `scale` is about what a move that makes the plan worse adds."""

    best: Any
    limits: Any

    def __init__(self, plan: ListSchedule, rng: Rng, tuning: Any) -> None:
        self.plan, self.rng, self.moves = plan, rng, ListMoves(plan, rng, tuning)
        self.best_order, self.best_lines, self.is_made = np.zeros((3, plan.count), np.int32)
        self.best_starts = np.zeros(plan.count)
        self.lookahead = tuning.lookahead * plan.data.line_count
        self.scale = 0.0

    def rank_by(self, criteria: Sequence[int], limits: Any) -> None:
        """Forget the best plan. `criteria` are among `COSTS`, and no plan may pass the limits."""
        self.criteria, self.limits = np.array(criteria, np.int32), limits
        self.best.faults = INFINITY

    def consider(self, wins_ties: bool) -> None:
        totals = cython.address(self.plan.totals)
        if (
            totals.tardiness > self.limits.tardiness
            or totals.changeovers > self.limits.changeovers
            or totals.makespan > self.limits.makespan
            or not self._is_better(wins_ties)
        ):
            return
        self.best = self.plan.totals
        for at in range(self.plan.count):
            self.best_order[at], self.best_lines[at] = self.plan.order[at], self.plan.lines[at]
            self.is_made[at] = self.plan.slots[at].is_made
            self.best_starts[self.plan.order[at]] = self.plan.slots[at].start * self.is_made[at]

    def run(self, work: int, temperature: float, job_rate: float) -> None:
        with cython.nogil:
            roots, rises = 0.0, 0
            work += self.plan.work
            while self.plan.work < work:
                self.plan.work += MOVE_WORK
                if not self.moves.propose(job_rate):
                    continue
                limit = -temperature * log(1 - self.rng.uniform())
                added = self.plan.time(self.moves.first, self.moves.stop + self.lookahead, limit)
                if 0 < added < INFINITY:  # Roots, as a few moves add far more than most.
                    roots, rises = roots + sqrt(added), rises + 1
                if added <= limit:
                    self.plan.accept()
                    self.consider(False)
                else:
                    self.moves.undo()
            if rises:
                self.scale = (roots / rises) * (roots / rises)

    def _is_better(self, wins_ties: bool) -> bool:
        costs = cython.address(self.plan.totals.tardiness)
        best = cython.address(self.best.tardiness)
        for rank in range(self.criteria.shape[0]):
            cost, lowest = costs[self.criteria[rank]], best[self.criteria[rank]]
            if cost < lowest * (1 - ROUNDING) or cost > lowest * (1 + ROUNDING):
                return cost < lowest
        return wins_ties
