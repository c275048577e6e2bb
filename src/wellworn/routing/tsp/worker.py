"""One thread's share of a search: its own route, its own random numbers, its own count of work."""

from typing import NamedTuple

import numpy as np

from wellworn.core.budget import Budget
from wellworn.core.kernels.rng import Rng
from wellworn.routing.tsp.candidates import Candidates
from wellworn.routing.tsp.circuit import Circuit, Ints
from wellworn.routing.tsp.kernels.kicks import Kicks
from wellworn.routing.tsp.kernels.lin_kernighan import LinKernighan
from wellworn.routing.tsp.kernels.starts import Starts

DEPTH = 10
"""The most steps in one chain of the local search."""
WINDOW = 16
"""Points are numbered in spatial order, so near ones are among so many close numbers."""
WORK_PER_SLICE, KICKING_SLICE_PER_NODE = 20_000, 5
"""Between looks at the clock. Small loops have short limits, so their kicks look more often."""


class Loop(NamedTuple):
    length: int
    nodes: Ints


def shortest(*loops: Loop) -> Loop:
    return min(loops, key=lambda loop: loop.length)


class Worker:
    """Each way to get a loop ends in a local optimum, unless the deadline passes first."""

    def __init__(self, circuit: Circuit, budget: Budget, seed: int) -> None:
        self.costs, self.budget = circuit.costs, budget
        self.rng = Rng(seed)
        self.search = LinKernighan(circuit.size)
        self._starts = Starts(self.search, self.rng, WINDOW if circuit.tree else circuit.size)
        self._kicks = Kicks(self.search, self.rng)
        self.has_route = False
        self.has_descended = False
        """Whether any of its local searches has run to its end."""

    @property
    def spent(self) -> float:
        return self.budget.spent(self.search.work)

    def use(self, candidates: Candidates, depth: int = DEPTH) -> None:
        self.search.use(*candidates, depth)
        self._depth = depth

    def walked(self) -> Loop:
        """From a nearest-neighbour walk."""
        self._starts.walk()
        return self._descended()

    def adapted(self, remembered: Ints) -> Loop:
        """From a skeleton, searching only where today differs from it."""
        self._starts.adapt(remembered)
        return self._descended()

    def scattered(self) -> Loop:
        """From random insertion."""
        return self.adapted(np.empty(0, np.int32))

    def polished(self, nodes: Ints, where: Ints | None = None) -> Loop:
        """From a loop, searching at the given nodes or else at all."""
        self.search.route.load(nodes)
        self.search.wake_all(nodes if where is None else where)
        return self._descended()

    def kicked(self, nodes: Ints, work: float) -> Loop:
        """From a local optimum, kicking for `work` or for what is left of the budget."""
        self.search.route.load(nodes)
        end = self.search.work + work
        while self.search.work < end and self.spent < 1:
            self._kicks.run(min(KICKING_SLICE_PER_NODE * self.costs.size, WORK_PER_SLICE))
        return self.current()

    def current(self) -> Loop:
        nodes = np.empty(self.costs.size, np.int32)
        self.search.route.save(nodes)
        return Loop(self.costs.length(nodes), nodes)

    def _descended(self) -> Loop:
        self.has_route = True
        while not (done := self.search.run(WORK_PER_SLICE)) and not self.budget.expired:
            pass
        self.has_descended |= bool(done) and self._depth > 0
        return self.current()


class Pace:
    """The rate at which a worker uses up the budget, as measured from now on."""

    def __init__(self, worker: Worker) -> None:
        self._worker, self._spent, self._work = worker, worker.spent, worker.search.work

    @property
    def work(self) -> int:
        return self._worker.search.work - self._work

    def share(self, work: float) -> float:
        """Of the budget, that so much work would take."""
        return (self._worker.spent - self._spent) * work / max(self.work, 1)

    def allows(self, work: float) -> bool:
        return self._worker.spent + self.share(work) < 1
