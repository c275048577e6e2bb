"""The search: fill a population with local optima, recombine them, polish the winner, repeat."""

import math
from collections.abc import Callable
from typing import Self

import numpy as np

from wellworn.problem import Experience
from wellworn.tours.circuit import Circuit, Ints
from wellworn.tours.engine.budget import Budget, OutOfTime
from wellworn.tours.engine.prospects import LARGE, Prospects
from wellworn.tours.engine.recollection import Recollection
from wellworn.tours.engine.recombination import recombine
from wellworn.tours.engine.sources import Sources
from wellworn.tours.engine.survey import LEGS_PER_SLICE, Survey
from wellworn.tours.engine.team import Team
from wellworn.tours.engine.worker import Loop, Worker, shortest
from wellworn.tours.kernels.assignment import Assignment
from wellworn.tours.kernels.costs import Costs

# Directed costs allow fewer moves, so they need more candidates a node and more breeding.
WIDTH, DIRECTED_EXTRA_WIDTH = 4, 2
BUILDING, DIRECTED_BUILDING = 0.9, 0.65
"""The share of a round that goes to building its population. Breeding takes the rest."""
BREEDING_SIZE = 20_000
"""Breeding grows faster with size than building does: at this size it halves that share."""
SMALLEST_POPULATION, LARGEST_POPULATION, POPULATION_NODES = 4, 200, 4_000_000
FEWEST_AGREEING, MOST_AGREEING = 8, 50
"""Rounds in a row with no gain that end the search: half as many as there are nodes, or these."""
KICKING_PER_NODE, LEAST_KICKING = 30, 50_000
WIDE_KICKS_BELOW = 300
POLISHING_DEPTH = 4
RELAXING_SHARE = 0.25
HASTE = 0.25
"""If the first loop takes this share of the time, ranking the legs would take all the rest."""
WELL_KNOWN, BREVITY = 4, 0.06
"""With that many cases, and past that share, a brief ranking leaves more time to use them."""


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
        self.recollection = Recollection()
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

    @property
    def is_proved(self) -> bool:
        return self.best.length == self.bound

    def prepare(self, experience: Experience) -> None:
        """Get a first loop at once, then work out which legs are worth searching."""
        costs = self._relaxed() if self.circuit.costs.directed else self.circuit.costs
        survey, lead = Survey(self.circuit, costs, self.budget), self.team.lead
        self.recollection = recalled = Recollection.of(self.circuit, experience, survey.nearest)
        # Searching near legs alone would spoil a remembered loop's long ones.
        lead.use(survey.nearest, depth=0 if recalled.loops else 1)
        if recalled.loops:
            self._keep(lead.adapted(recalled.loops[0]))
        else:
            self._keep(lead.scattered() if self.circuit.size < LARGE else lead.walked())
        pressure, well_known = self.budget.time_pressure, len(recalled.loops) >= WELL_KNOWN
        if pressure > HASTE * (1 + well_known) and not self.is_proved:
            self.budget.check()
            lead.use(survey.hasty(self.best.nodes))
            self._keep(lead.polished(self.best.nodes))
            self._keep(lead.kicked(self.best.nodes, math.inf))
            raise OutOfTime
        if not self.is_proved:
            thorough = not (well_known and pressure > BREVITY)
            self.prospects = Prospects(survey, self.best.nodes, recalled.tally, thorough)

    def run(self, width: int = WIDTH) -> None:
        """Search until the budget is spent, or more of it is unlikely to help."""
        if self.is_proved:
            return
        width += DIRECTED_EXTRA_WIDTH * self.circuit.costs.directed
        self._sources = Sources(self.prospects, width, self.best.nodes, self.recollection.loops)
        enough = min(max(self.circuit.size // 2, FEWEST_AGREEING), MOST_AGREEING)
        agreeing, round_cost = 0, 0.0
        while (spent := self.team.spent) < 1 and agreeing < enough and not self.is_proved:
            if 1 - spent < round_cost:
                self._keep(self._kicked(self.best))
                continue
            record, loops = self.best.length, self._population()
            winner = self._polished(self._recombined(loops))
            if self.rounds:
                self._keep(self._recombined([self._kicked(winner), self.best]))
            self.rounds += 1
            agreeing = agreeing + 1 if self.best.length == record else 0
            round_cost = self.team.spent - spent if len(loops) >= SMALLEST_POPULATION else 1

    def _relaxed(self) -> Costs:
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
        return self.circuit.costs.penalised(-leaving, -entering)

    def _population(self) -> list[Loop]:
        spent, size = self.team.spent, self.circuit.size
        share = DIRECTED_BUILDING if self.circuit.costs.directed else BUILDING
        until = spent + (1 - spent) * share / (1 + size / BREEDING_SIZE)
        most = max(min(LARGEST_POPULATION, size, POPULATION_NODES // size), len(self.team))

        def build(number: int, worker: Worker) -> list[Loop]:
            loops: list[Loop] = []
            began = worker.spent
            for member in range(self.built + number, self.built + most, len(self.team)):
                loops.append(self._sources.member(member, worker))
                if worker is self.team.lead:
                    self._keep(loops[-1])
                # Stop where half of one more would not fit.
                if (now := worker.spent) + (now - began) / len(loops) / 2 >= until:
                    break
                worker.search.trust()
            worker.search.doubt()
            return loops

        loops = [loop for built in self.team.each(build) for loop in built]
        self.built += len(loops)
        return loops

    def _recombined(self, loops: list[Loop]) -> Loop:
        return recombine(loops, self.team, self.prospects.wide)

    def _polished(self, loop: Loop) -> Loop:
        self._keep(loop)
        if self.team.spent < 1:
            self.team.lead.use(self.prospects.wide, POLISHING_DEPTH)
            self._keep(loop := self.team.lead.polished(loop.nodes))
        return loop

    def _kicked(self, loop: Loop) -> Loop:
        """Each worker kicks the loop in places of its own, and crossover merges the gains."""
        size = self.circuit.size

        def kick(_: int, worker: Worker) -> Loop:
            worker.use(self.prospects.wide if size < WIDE_KICKS_BELOW else self._sources.sharp)
            return worker.kicked(loop.nodes, max(KICKING_PER_NODE * size, LEAST_KICKING))

        return self._recombined(self.team.each(kick))

    def _keep(self, loop: Loop) -> None:
        improves = loop.length < self.best.length
        self.best = shortest(loop, self.best)
        if improves and self._report:
            self._report(loop.nodes)
