"""Workers on threads. The kernels release the GIL, so each worker keeps a core busy."""

from collections.abc import Callable
from typing import TypeVar

from wellworn.tours.circuit import Circuit
from wellworn.tours.engine.budget import Budget
from wellworn.tours.engine.worker import Worker

T = TypeVar("T")
NODES_PER_SLICE = 5_000


class Team:
    """Workers meet only between jobs, so counted work gives the same result on every run."""

    def __init__(self, circuit: Circuit, budget: Budget, seed: int, threads: int) -> None:
        self.workers = [Worker(circuit, budget, hash((seed, i))) for i in range(threads)]
        self.lead, self.budget = self.workers[0], budget
        self._pool = None
        if threads > 1:
            from concurrent.futures import ThreadPoolExecutor

            self._pool = ThreadPoolExecutor(threads - 1, "wellworn")

    def __len__(self) -> int:
        return len(self.workers)

    @property
    def spent(self) -> float:
        return max(worker.spent for worker in self.workers)

    def each(self, job: Callable[[int, Worker], T]) -> list[T]:
        """Run a job on every worker at once, given its number. The lead's runs in this thread."""
        if self._pool is None:
            return [job(0, self.lead)]
        others = [self._pool.submit(job, i, self.workers[i]) for i in range(1, len(self))]
        return [job(0, self.lead), *(other.result() for other in others)]

    def share(self, nodes: int, job: Callable[[int, int], None]) -> None:
        """Do a job for all nodes, in slices of each worker's own range of them."""

        def work(number: int, _: Worker) -> None:
            start, end = nodes * number // len(self), nodes * (number + 1) // len(self)
            for first, stop in self.budget.slices(end - start, NODES_PER_SLICE):
                job(start + first, start + stop)

        self.each(work)

    def disband(self) -> None:
        """End whatever is still running, and wait for it."""
        self.budget.stop()
        if self._pool:
            self._pool.shutdown()
