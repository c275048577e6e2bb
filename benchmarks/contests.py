"""The tour contests: each one's workload, solvers, gaps and seeds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

import wellworn as ww
from benchmarks import workloads
from benchmarks.harness import Arguments
from benchmarks.peers import LKH_FOR_MATRICES, LKH_FOR_POINTS, FastTsp, Lkh, OrTools
from benchmarks.race import ALL, UNSEEN, Entrant, Mark, Solver, race
from benchmarks.solvers import Cold, Remembering, Yesterday
from benchmarks.workloads import Instance, Workload

MEMORY, YESTERDAY = "wellworn, with memory", "wellworn, yesterday only"
COLD, THREADS = "wellworn, no memory", "wellworn, no memory, 2 threads"
UNRELATED = "wellworn, unrelated memory"
ROUGH_GAP, FEW_SEEDS = 0.01, 5
"""Few seeds measure the rough gap, the peers, and the control with yesterday only."""


@dataclass(frozen=True)
class Contest:
    title: str
    load: Callable[[Path], Workload]
    seeds: int
    """For our own solvers at `gap`. There are more where a target compares two of them."""
    gap: float = 0.001
    patience: float = 1
    """A solver is stopped near this many milliseconds a stop. Our reference search gets as long."""
    halved: bool = False
    """Whether tuning saw half of the instances."""
    directed: bool = False
    large: bool = False
    """Leaves out the peers' settings that are hopeless at that size."""
    threads: bool = False
    """Whether we also run on two threads, and then both go on to half the gap."""
    unrelated: bool = False
    """Whether we also run with a memory that holds nothing similar."""


def _tsplib(suffix: str, fewest: int, most: int) -> Callable[[Path], Workload]:
    return partial(workloads.tsplib, suffix=suffix, fewest=fewest, most=most)


_DAYS = partial(workloads.iowa, weeks=False, cases=150, solves=30)
_WEEKS = partial(workloads.iowa, weeks=True, cases=40, solves=8)
CONTESTS = {
    "days": Contest("Iowa days", _DAYS, seeds=20),
    "weeks": Contest("Iowa weeks", _WEEKS, seeds=12, threads=True),
    "regulars": Contest("regulars", workloads.regulars, seeds=8),
    "paper": Contest("100 of 500", lambda _: workloads.paper(), seeds=8),
    "tsplib": Contest("TSPLIB", _tsplib(".tsp", 200, 1_500), seeds=20, halved=True, unrelated=True),
    "large": Contest(
        "large",
        _tsplib(".tsp", 2_000, 15_000),
        seeds=6,
        gap=0.005,
        patience=0.5,
        halved=True,
        large=True,
        threads=True,
    ),
    # LKH-3 is slow to start on a matrix, so it gets longer.
    "asymmetric": Contest(
        "asymmetric", _tsplib(".atsp", 30, 1_500), seeds=16, patience=2, halved=True, directed=True
    ),
    "ortec": Contest("ORTEC", workloads.ortec, seeds=6, patience=2, halved=True, directed=True),
}


class Meeting:
    """A contest, loaded and ready to run. Its memories lie in `folder`."""

    def __init__(self, contest: Contest, args: Arguments, folder: Path) -> None:
        workload, self._unrelated_cases = contest.load(args.data), 100
        if args.quick:
            contest = replace(contest, seeds=1, patience=contest.patience / 10)
            workload = Workload(workload.instances[:2], workload.history[-3:])
            self._unrelated_cases = 3
        self.contest, self.workload, self._folder = contest, workload, folder
        self._best = np.array([self._reference(instance) for instance in workload.instances])
        ww.solve(workload.instances[0].build(), seconds=0.01, threads=2)  # Imports are not timed.

    def solvers(self) -> Iterator[tuple[str, Solver]]:
        contest, history = self.contest, self.workload.history
        if history:
            yield MEMORY, Remembering(history, self._folder / "history.db")
            yield YESTERDAY, Yesterday(self.workload)
        yield COLD, Cold()
        if contest.unrelated:
            strangers = workloads.unrelated(self._unrelated_cases)
            yield UNRELATED, Remembering(strangers, self._folder / "unrelated.db")
        if contest.threads:
            yield THREADS, Cold(threads=2)
        if not contest.directed:
            for candidates in ["alpha"] if contest.large else ["nearest", "alpha"]:
                yield f"fast-tsp ({candidates})", FastTsp(candidates)
        for title, settings in (LKH_FOR_MATRICES if contest.directed else LKH_FOR_POINTS).items():
            yield f"LKH-3 ({title})", Lkh(settings)
        if not contest.large:  # It is nowhere near 1% on a tenth of that size.
            yield "OR-Tools", OrTools()

    def marks(self, title: str, solver: Solver) -> Iterator[Mark]:
        contest = self.contest
        few = 1 if isinstance(solver, OrTools) else min(FEW_SEEDS, contest.seeds)
        seeds = few if solver.is_peer or title == YESTERDAY else contest.seeds
        for which in [ALL, UNSEEN] if contest.halved else [ALL]:
            yield Mark(ROUGH_GAP, few, which)
            yield Mark(contest.gap, seeds, which)
            if contest.threads and title in (COLD, THREADS):
                yield Mark(contest.gap / 2, seeds, which)

    def entrant(self, solver: Solver, *marks: Mark) -> Entrant:
        return Entrant(solver, marks, self._best)

    def race(self, *entrants: Entrant) -> None:
        instances = self.workload.instances
        stops = np.mean([len(instance.build()) for instance in instances])
        # From 0.7 of the patience, one more step would overshoot it.
        race(entrants, instances, 0.7e-3 * self.contest.patience * stops)

    def _reference(self, instance: Instance) -> float:
        """The published optimum, or else the cost after a long search of ours."""
        if instance.optimum:
            return instance.optimum
        tour = instance.build()
        return ww.solve(tour, seconds=1e-3 * self.contest.patience * len(tour), seed=99).cost
