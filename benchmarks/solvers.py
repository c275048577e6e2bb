"""wellworn as a solver in a race. Its time includes building the problem, recall and the write."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import wellworn as ww
from benchmarks.harness import timed
from benchmarks.race import Solver, time_limit
from benchmarks.workloads import Instance, Workload


class Cold(Solver):
    efforts = tuple(2 * 2 ** (step / 4) for step in range(50))

    def __init__(self, threads: int = 1) -> None:
        self.threads, self.memory = threads, None

    def run(self, instance: Instance, effort: float, seed: int) -> tuple[float, float]:
        return timed(self._cost, instance, effort, seed)

    def _cost(self, instance: Instance, effort: float, seed: int) -> float:
        tour, solve = instance.build(), self.memory.solve if self.memory else ww.solve
        seconds = time_limit(effort, len(tour))
        return solve(tour, seconds=seconds, seed=seed, threads=self.threads).cost


class Remembering(Cold):
    """Each pass over the instances starts from the history, in a file, and adds to it."""

    def __init__(self, history: Sequence[Instance], path: Path) -> None:
        super().__init__()
        self._path, self._latest = path, history[-20:]
        with ww.Memory(path) as self.memory:
            for instance in history:
                self.memory.solve(instance.build())

    def begin_pass(self) -> None:
        self.memory.close()
        self.memory = ww.Memory(shutil.copy(self._path, self._path.with_suffix(".copy")))
        for instance in self._latest:  # As in a process that solved those too.
            self.memory.solve(instance.build(), seconds=0)


class Yesterday(Cold):
    """A memory in RAM that holds the problem before, well solved, and nothing else."""

    def __init__(self, workload: Workload) -> None:
        super().__init__()
        before = [each.build() for each in (workload.history[-1], *workload.instances[:-1])]
        solved = [(tour, ww.solve(tour).solution) for tour in before]
        self._cases = dict(zip(workload.instances, solved, strict=True))

    def run(self, instance: Instance, effort: float, seed: int) -> tuple[float, float]:
        self.memory = ww.Memory()
        self.memory.remember(*self._cases[instance])
        return super().run(instance, effort, seed)
