"""The plan closest to the habit, among those that cost little more than the best.

The new stops are inserted into the habit, and each leg of that loop gets a bonus. The search
runs at several sizes of bonus: down from the habit until a plan is cheap enough, and up from the
best plan until one is not.
"""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from wellworn.options import Options
from wellworn.tours.circuit import Ints
from wellworn.tours.engine.budget import Budget, OutOfTime
from wellworn.tours.engine.candidates import WIDE, Legs, Ranking, Survey, legs_along, legs_of
from wellworn.tours.engine.worker import Worker, shortest
from wellworn.tours.exact import MAX_EXACT, cheapest_loop, leg_table
from wellworn.tours.habit import Habit

BONUSES = (64, 4, 2, 1.4, 1, 0.7, 0.5, 0.35, 0.25, 0.18, 0.12, 0.06, 0.03)
"""In mean legs of the best plan."""
INSERTION_ORDERS = 8
KICKING = 100
"""Work a node, at each bonus."""


def steadiest(habit: Habit, best: Ints, options: Options, budget: Budget) -> tuple[Ints, bool]:
    """The rows of that plan, and whether Ctrl-C cut the search short."""
    assert options.steady is not None
    tour = habit.tour
    legs = tour.legs(best)
    limit = legs.sum() + options.steady * abs(legs.sum())
    bonuses = [bonus * float(np.abs(legs).sum()) / len(tour) for bonus in BONUSES]
    affordable, interrupted = [best], False
    try:
        with suppress(OutOfTime):
            search = _Nudging(habit, Worker(habit.circuit, budget, options.seed))
            for rows in search.plans(search.usual, bonuses):
                if tour.legs(rows).sum() <= limit:
                    affordable.append(rows)
                    break
            for rows in search.plans(habit.circuit.nodes(best), bonuses[::-1]):
                if tour.legs(rows).sum() > limit:
                    break
                affordable.append(rows)
    except KeyboardInterrupt:
        interrupted = True
    return max(affordable, key=lambda rows: (habit.kept(rows), -tour.legs(rows).sum())), interrupted


class _Nudging:
    def __init__(self, habit: Habit, worker: Worker) -> None:
        self.habit, self.circuit, self.worker = habit, habit.circuit, worker
        nearest = Survey(self.circuit, self.circuit.costs, worker.budget).nearest
        skeleton = self.circuit.nodes(habit.rows)
        worker.use(nearest, depth=0)
        self.usual = shortest(*(worker.adapted(skeleton) for _ in range(INSERTION_ORDERS))).nodes
        self.favoured = legs_along(self.usual)
        self.successors = self.favoured.targets[np.argsort(self.usual)]
        near = legs_of(nearest.outgoing.table)
        self.legs = Legs(*map(np.concatenate, zip(self.favoured, near, near[::-1], strict=True)))

    def plans(self, loop: Ints, bonuses: list[float]) -> Iterator[Ints]:
        for bonus in bonuses:
            loop = (
                self._exact(bonus) if self.circuit.size <= MAX_EXACT else self._local(loop, bonus)
            )
            yield self.habit.follow(loop)
            self.worker.budget.check()

    def _exact(self, bonus: float) -> Ints:
        table = leg_table(self.circuit)
        table[self.favoured] -= bonus
        loop = cheapest_loop(table)
        assert loop is not None, "the best plan is one"
        return loop

    def _local(self, loop: Ints, bonus: float) -> Ints:
        scaled = min(int(bonus * self.circuit.scale), self.circuit.forbidden // 8)
        costs = self.circuit.costs.favouring(self.successors, scaled)
        self.worker.use(Ranking(costs).offer(self.legs, costs.of_legs(*self.legs)).top(WIDE))
        return self.worker.kicked(self.worker.polished(loop).nodes, KICKING * len(loop)).nodes
