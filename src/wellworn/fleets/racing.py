"""The search: adapt several plans, race them while they trade routes, and anneal the winner."""

import math
from dataclasses import dataclass

import numpy as np
from pyvrp import Solution

from wellworn.core.budget import Budget
from wellworn.fleets.model import Routes
from wellworn.fleets.recollection import favourites
from wellworn.fleets.walker import Walker, routes_of

# Shares of the budget, by which each stage ends.
STARTS_END, RACE_END, ANNEALING_END = 0.15, 0.55, 0.99
COLD_STARTS = 4
"""Every two precedents take the place of one, so that a thin memory cannot trap the search."""
MOST_STARTS = 24
NEAREST, WIDTH = 5, 12
WIDE_NEAREST, WIDE_WIDTH = 12, 22
WIDENING_WORK = 25_000
"""For each stop. Past it, a wider neighbourhood finds more than a quicker one."""
EXCHANGES = 12
EXCHANGE_WORK_PER_STOP = 60
RACE_HEAT, FIRST_HEAT, LAST_HEAT = 0.1, 0.15, 0.02
STAGES = 8


@dataclass(frozen=True)
class Runner:
    solution: Solution
    sources: tuple[int, ...] = ()
    """The precedents that it has routes of."""


class Race:
    def __init__(self, walker: Walker, budget: Budget, precedents: dict[int, Routes]) -> None:
        self.walker, self.budget, self.precedents = walker, budget, precedents
        self.runners: list[Runner] = []
        self.adapted: list[int] = []
        self.starts = 0
        self._favourites: list[list[int]] = []
        self._wide = False

    @property
    def helped(self) -> list[int]:
        """The precedents, those of the leading plan first."""
        leading = [source for runner in self.runners for source in runner.sources]
        return list(dict.fromkeys([*leading, *self.precedents]))

    def run(self) -> None:
        self._start()
        rounds = math.ceil(math.log2(len(self.runners)))
        for left in range(rounds, 0, -1):
            self._round(self._spent + (RACE_END - self._spent) / left)
        self._finish(self.runners[0].solution)

    @property
    def _spent(self) -> float:
        return self.budget.spent(self.walker.work)

    def _start(self) -> None:
        walker = self.walker
        # Cold starts see all neighbours, and their legs then count as remembered ones do.
        for _ in range(COLD_STARTS - len(self.precedents) // 2):
            if (self.runners or self.precedents) and self._spent > STARTS_END / 2:
                break
            self.runners.append(Runner(walker.descend(walker.solution([]))))
        plans = [*self.precedents.values(), *(routes_of(r.solution) for r in self.runners)]
        self._favourites = favourites(plans, walker.model.size)
        self._focus(wide=len(self.precedents) < 2)
        for index, routes in self.precedents.items():
            if self.adapted and self._spent > STARTS_END:
                break
            self.runners.append(Runner(walker.descend(walker.solution(routes)), (index,)))
            self.adapted.append(index)
        while len(self.runners) < MOST_STARTS and self._spent < STARTS_END:
            self.runners.append(Runner(walker.descend(walker.shuffled())))
        self.starts = len(self.runners)
        self._rank()
        if walker.best is None:
            walker.repair(self.runners[0].solution)

    def _focus(self, *, wide: bool) -> None:
        self._wide = wide
        nearest, width = (WIDE_NEAREST, WIDE_WIDTH) if wide else (NEAREST, WIDTH)
        self.walker.focus(self._favourites, nearest, width)

    def _round(self, until: float) -> None:
        """All run for a while. The better half stays, and tries out the routes of the others."""
        walker, runners = self.walker, self.runners
        for place, runner in enumerate(runners):
            share = (until - self._spent) / (len(runners) - place + EXCHANGES / 2)
            solution = walker.anneal(
                runner.solution, self.budget, self._spent + share, RACE_HEAT, RACE_HEAT
            )
            runners[place] = Runner(solution, runner.sources)
        self._rank()
        staying = (len(runners) + 1) // 2
        for place in list(range(staying)) * EXCHANGES:
            if self._spent < until:
                donor = walker.random.choice(runners[:place] + runners[place + 1 :])
                child = self._exchange(runners[place], donor)
                runners[place] = min(runners[place], child, key=self._cost)
        del runners[staying:]
        self._rank()

    def _exchange(self, taker: Runner, donor: Runner) -> Runner:
        """The donor's routes around some stop replace those of the taker that are most like them.

        After Nagata and Kobayashi's selective route exchange (2010).
        """
        walker, model = self.walker, self.walker.model
        own, offered = routes_of(taker.solution), routes_of(donor.solution)
        around = model.costs[1 + walker.random.randrange(model.size), 1:]
        count = walker.random.randint(1, max(len(offered) // 2, 1))
        taken = sorted(offered, key=lambda route: np.mean(around[route[1]]))[:count]
        moved = {client for _, clients in taken for client in clients}
        own.sort(key=lambda route: len(moved.intersection(route[1])) / len(route[1]), reverse=True)
        kept = [(kind, [c for c in clients if c not in moved]) for kind, clients in own[count:]]
        walker.work += EXCHANGE_WORK_PER_STOP * model.size
        return Runner(walker.descend(walker.solution(taken + kept)), taker.sources + donor.sources)

    def _finish(self, solution: Solution) -> None:
        walker, since = self.walker, min(self._spent, ANNEALING_END)
        ends = np.linspace(since, ANNEALING_END, STAGES + 1).tolist()
        heats = np.geomspace(FIRST_HEAT, LAST_HEAT, STAGES + 1).tolist()
        for until, hot, cold in zip(ends[1:], heats, heats[1:], strict=False):
            if not self._wide and walker.work > WIDENING_WORK * walker.model.size:
                self._focus(wide=True)
            solution = walker.anneal(solution, self.budget, until, hot, cold)
            if self._spent < 1 and walker.cost(solution) < walker.best_cost:
                walker.repair(solution)
        if walker.best is not None and self._spent < 1:
            walker.descend(walker.best, strictness=10)

    def _rank(self) -> None:
        self.runners.sort(key=self._cost)

    def _cost(self, runner: Runner) -> int:
        return self.walker.cost(runner.solution)
