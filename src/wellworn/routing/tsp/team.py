"""Workers on threads. The kernels release the GIL, so each worker keeps a core busy."""

import math
from collections.abc import Callable
from typing import TypeVar

from wellworn.core.budget import Budget
from wellworn.routing.tsp.circuit import Circuit
from wellworn.routing.tsp.worker import Worker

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
        wait = self.meanwhile(job)
        return [job(0, self.lead), *wait()]

    def meanwhile(self, job: Callable[[int, Worker], T]) -> Callable[[], list[T]]:
        """Start a job on all workers but the lead. Call what this returns for their results."""
        if self._pool is None:
            return list
        futures = [self._pool.submit(job, i, self.workers[i]) for i in range(1, len(self))]
        return lambda: [future.result() for future in futures]

    def share(self, nodes: int, job: Callable[[int, int], None]) -> Callable[[], None]:
        """Start a job for all nodes, in slices. Call what this returns to help it to its end."""
        each = min(math.ceil(nodes / len(self)), NODES_PER_SLICE)
        firsts = iter(range(0, nodes, each))  # Whoever is free takes the next.

        def work(*_: object) -> None:
            for first in firsts:
                if first >= NODES_PER_SLICE:  # A small job is done however late it is.
                    self.budget.check()
                job(first, min(first + each, nodes))

        wait = self.meanwhile(work)

        def finish() -> None:
            work()
            wait()

        return finish

    def disband(self) -> None:
        """End whatever is still running, and wait for it."""
        self.budget.stop()
        if self._pool:
            self._pool.shutdown()
