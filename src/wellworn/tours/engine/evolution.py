"""The search: fill a population with local optima, recombine them, polish the winner, repeat."""

from collections.abc import Callable
from functools import cache
from typing import Self

import numpy as np

from wellworn.problem import Experience
from wellworn.tours.circuit import Circuit, Ints
from wellworn.tours.engine.budget import Budget, OutOfTime
from wellworn.tours.engine.prospects import Prospects
from wellworn.tours.engine.recollection import Recollection
from wellworn.tours.engine.recombination import recombine
from wellworn.tours.engine.survey import LEGS_PER_SLICE, Survey
from wellworn.tours.engine.team import Team
from wellworn.tours.engine.worker import Loop, Worker, shortest
from wellworn.tours.kernels.assignment import Assignment

NARROW = 4
"""Candidates a node while building loops. Directed costs allow fewer moves, and get three more."""
BUILDING = 0.6
"""The share of a round that goes to building its population. Breeding takes the rest."""
BREEDING_SIZE = 6_000
"""Breeding grows faster with size than building does: here it halves that share."""
LARGEST_POPULATION, POPULATION_NODES = 200, 4_000_000
SMALLEST_POPULATION = 4
AGREEING_ROUNDS = 8
KICKING = 30
"""Work a node, for one bout of kicks."""
COLD_EVERY = 8
RELAXING_SHARE = 0.25
LEAST_KICKING = 50_000
WIDE_KICKS = 300


class Evolution:
    """A context that ends quietly at the deadline or on Ctrl-C. `best` is always a whole loop."""

    def __init__(
        self,
        circuit: Circuit,
        budget: Budget,
        seed: int,
        threads: int,
        report: Callable[[Ints], None] | None = None,
    ) -> None:
        self.circuit, self.budget, self._report = circuit, budget, report
        self.team = Team(circuit, budget, seed, threads)
        as_numbered = np.arange(circuit.size, dtype=np.int32)
        self.best = Loop(circuit.costs.length(as_numbered), as_numbered)
        self.bound: int | None = None
        self.recollection: Recollection | None = None
        self.built = self.rounds = 0
        self.interrupted = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        self.team.disband()
        if kind is not None:
            halfway = [worker.current() for worker in self.team.workers if worker.has_route]
            self.best = shortest(self.best, *halfway)
        self.interrupted = kind is KeyboardInterrupt
        return kind in (KeyboardInterrupt, OutOfTime)

    def prepare(self, experience: Experience) -> None:
        """Get a first loop at once, then work out which legs are worth searching."""
        costs = self.circuit.costs
        if costs.directed:
            costs = costs.penalised(*self._relax())
        survey = Survey(self.circuit, costs, self.budget)
        if experience.cases:
            recollection = Recollection(self.circuit, experience, survey.nearest)
            self.recollection = recollection if recollection.loops else None
        lead, recalled = self.team.lead, self.recollection
        lead.use(survey.nearest, depth=2)
        self._keep(lead.adapted(recalled.loops[0]) if recalled else lead.walked())
        self.budget.check()
        if not self.is_proved:
            self.prospects = Prospects(
                survey, self.best.nodes, recalled.tally if recalled else None
            )

    def run(self, width: int = 0) -> None:
        """Search until the budget is spent, or more of it is unlikely to help."""
        if self.is_proved:
            return
        width = (width or NARROW) + 3 * self.circuit.costs.directed
        self._sharp, self._blunt = (
            self.prospects.sharp(width),
            cache(lambda: self.prospects.blunt(width)),
        )
        agreeing, round_cost = 0, 0.0
        while (spent := self.team.spent) < 1 and agreeing < AGREEING_ROUNDS and not self.is_proved:
            if 1 - spent < round_cost:
                self._keep(self._kicked(self.best))
                continue
            record, loops = self.best.length, self._populate()
            winner = self._polished(recombine(loops, self.team, self.prospects.wide))
            if self.rounds:
                winner = self._kicked(winner)
                self._keep(recombine([winner, self.best], self.team, self.prospects.wide))
            self.rounds += 1
            agreeing = agreeing + 1 if self.best.length == record else 0
            round_cost = self.team.spent - spent if len(loops) >= SMALLEST_POPULATION else 1

    @property
    def is_proved(self) -> bool:
        return self.best.length == self.bound

    def _relax(self) -> tuple[np.ndarray, np.ndarray]:
        """Solve the assignment relaxation. It gives a bound, a loop and node penalties."""
        assignment = Assignment(self.circuit.matrix)
        while not assignment.run(LEGS_PER_SLICE):
            if self.budget.time_pressure > RELAXING_SHARE:
                break
        else:
            self.bound = sum(int(prices.sum()) for prices in assignment.prices)
            nodes = np.empty(self.circuit.size, np.int32)
            assignment.patch(nodes)
            self._keep(Loop(self.circuit.costs.length(nodes), nodes))
        leaving, entering = assignment.prices
        return -leaving, -entering

    def _populate(self) -> list[Loop]:
        spent, size = self.team.spent, self.circuit.size
        until = spent + (1 - spent) * BUILDING / (1 + size / BREEDING_SIZE)
        most = max(min(LARGEST_POPULATION, size, POPULATION_NODES // size), len(self.team))

        def build(number: int, worker: Worker) -> list[Loop]:
            loops = []
            for member in range(self.built + number, self.built + most, len(self.team)):
                loops.append(self._member(member, worker))
                if number == 0:
                    self._keep(loops[-1])
                if worker.spent >= until:
                    break
                worker.search.trust()
            worker.search.doubt()
            return loops

        loops = [loop for built in self.team.each(build) for loop in built]
        self.built += len(loops)
        return loops

    def _member(self, member: int, worker: Worker) -> Loop:
        """Remembered loops come first, with cold ones among them in case the memory misleads."""
        remembered = self.recollection.loops if self.recollection else []
        case = member - member // COLD_EVERY
        if 0 < case < len(remembered) and (member + 1) % COLD_EVERY:
            worker.use(self._sharp)
            return worker.adapted(remembered[case])
        worker.use(self._blunt() if member % 4 == 3 else self._sharp)
        if member == 0:
            return worker.polished(self.best.nodes)
        return worker.walked() if member % 3 == 0 else worker.scattered()

    def _polished(self, loop: Loop) -> Loop:
        self._keep(loop)
        if self.team.spent < 1:
            self.team.lead.use(self.prospects.wide)
            self._keep(loop := self.team.lead.polished(loop.nodes))
        return loop

    def _kicked(self, loop: Loop) -> Loop:
        """Each worker kicks the loop in places of its own, and crossover merges the gains."""
        size = self.circuit.size

        def kick(_: int, worker: Worker) -> Loop:
            worker.use(self.prospects.wide if size < WIDE_KICKS else self._sharp)
            return worker.kicked(loop.nodes, max(KICKING * size, LEAST_KICKING))

        return recombine(self.team.each(kick), self.team, self.prospects.wide)

    def _keep(self, loop: Loop) -> None:
        improves = loop.length < self.best.length
        self.best = shortest(loop, self.best)
        if improves and self._report:
            self._report(loop.nodes)
