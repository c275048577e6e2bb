"""The search: fill a population with local optima, recombine them, polish the winner, repeat."""

import math
from collections.abc import Callable
from typing import Self

import numpy as np

from wellworn.core.budget import Budget, OutOfTime
from wellworn.core.problem import Experience
from wellworn.routing.tsp.candidates import Candidates
from wellworn.routing.tsp.circuit import Circuit, Ints
from wellworn.routing.tsp.prospects import LARGE, Prospects
from wellworn.routing.tsp.recollection import Recollection
from wellworn.routing.tsp.recombination import recombine
from wellworn.routing.tsp.relaxation import relax
from wellworn.routing.tsp.sources import Sources, head_starts
from wellworn.routing.tsp.survey import Survey
from wellworn.routing.tsp.team import Team
from wellworn.routing.tsp.worker import Loop, Pace, Worker, shortest

WIDTH, DIRECTED_EXTRA_WIDTH = 4, 2
"""Directed costs allow fewer moves, so they need more candidates a node."""
POLISHING_PER_NODE, POLISHING_DEPTH = 15, 4
"""The work that is kept back from breeding for the polish, and the steps in a chain of it."""
SMALLEST_POPULATION = 4
"""After a round that had time for fewer members, kicks are the better use of the rest."""
LEAST_PATIENCE, MOST_PATIENCE = 8, 50
"""Rounds in a row with no gain that end the search: half as many as there are nodes, or these."""
KICKING_PER_NODE, LEAST_KICKING = 30, 50_000
"""The work of one spell of kicks."""
WIDE_KICKS_BELOW = 300
"""Nodes. So small a loop can afford the wide candidates after every kick."""
HASTE, HASTE_IF_KNOWN = 0.25, 0.5
"""If the first loop takes this share of the time, ranking the legs would take all the rest."""


class Evolution:
    """A context that ends quietly at the deadline. `best` is always a whole loop."""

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
        self._nearest: Candidates | None = None
        self.built = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        self.team.disband()
        if kind is not None:
            halfway = [worker.current() for worker in self.team.workers if worker.has_route]
            self.best = shortest(self.best, *halfway)
        if kind in (None, OutOfTime) and not self.built and not self.is_proved:
            self._keep(self._greedy())
        return kind is OutOfTime

    @property
    def is_proved(self) -> bool:
        return self.best.length == self.bound

    def prepare(self, experience: Experience) -> None:
        """Get a first loop at once, then work out which legs are worth searching."""
        costs, self.bound, patched = relax(self.circuit, self.budget)
        self._keep(patched or self.best)
        survey = Survey(self.circuit, costs, self.team)
        with self.budget.overtime():
            self._nearest = survey.nearest
        self.recollection = Recollection.of(self.circuit, experience, survey.nearest)
        far_legs = () if self.recollection.is_rich else survey.look_round()
        self._head_starts = head_starts(self.team, survey.nearest)
        self._keep(self._first_loop(survey))
        if self.is_proved:
            return
        if self.budget.time_pressure > (HASTE_IF_KNOWN if self.recollection.is_rich else HASTE):
            self._hurry(survey)
            raise OutOfTime
        self.prospects = Prospects(survey, self.best.nodes, far_legs, self.recollection.tally)

    def run(self, width: int = WIDTH) -> None:
        """Search until the budget is spent, or more of it is unlikely to help."""
        if self.is_proved:
            return
        width += DIRECTED_EXTRA_WIDTH * self.circuit.costs.directed
        candidates = self.prospects.narrow(width)
        begun = [loop for loops in self._head_starts() for loop in loops]
        self._sources = Sources(candidates, begun, self.best.nodes, self.recollection.loops)
        patience = min(max(self.circuit.size // 2, LEAST_PATIENCE), MOST_PATIENCE)
        fruitless, last_round = 0, 0.0
        while (spent := self.team.spent) < 1 and fruitless < patience and not self.is_proved:
            if 1 - spent < last_round:  # Another population would not fit.
                self._keep(self._kicked(self.best))
                continue
            record, built_before = self.best.length, self.built
            winner = self._polished(self._bred())
            if built_before:  # An earlier round has a winner to cross this one with.
                self._keep(self._merged([self._kicked(winner), self.best]))
            fruitless = fruitless + 1 if self.best.length == record else 0
            was_cramped = self.built - built_before < SMALLEST_POPULATION
            last_round = 1 if was_cramped else self.team.spent - spent

    def _first_loop(self, survey: Survey) -> Loop:
        lead, remembered = self.team.lead, self.recollection.loops
        if remembered:
            lead.use(survey.nearest, depth=0)  # Searching near legs alone would spoil long ones.
            return lead.adapted(remembered[0])
        lead.use(survey.nearest, depth=1)
        return lead.scattered() if self.circuit.size < LARGE else lead.walked()

    def _greedy(self) -> Loop:
        """A start that had little or no search may be worse than a nearest-neighbour walk."""
        assert self._nearest is not None
        self.team.lead.use(self._nearest, depth=1)
        return self.team.lead.walked()

    def _hurry(self, survey: Survey) -> None:
        """Spend the rest of the time on the first loop, with unranked candidates."""
        lead = self.team.lead
        if self.budget.expired and self.recollection.loops:  # It has had no search at all.
            lead.use(survey.nearest, depth=1)
            self._keep(lead.polished(self.best.nodes))
        self.budget.check()
        lead.use(survey.hasty(self.best.nodes))
        self._keep(lead.polished(self.best.nodes))
        self._keep(lead.kicked(self.best.nodes, math.inf))

    def _bred(self) -> Loop:
        """The winner of a new population, in time for it to be polished."""
        pace = Pace(self.team.lead)
        polishing = POLISHING_PER_NODE * self.circuit.size / len(self.team)
        loops = self._sources.population(self.team, polishing, self._keep)
        self.built += len(loops)
        return recombine(loops, self.team, self.prospects.wide, until=1 - pace.share(polishing))

    def _polished(self, loop: Loop) -> Loop:
        """Each worker searches one stretch more widely, and crossover merges the gains."""
        self._keep(loop)
        if self.budget.expired:
            return loop
        stretches = np.array_split(loop.nodes, len(self.team))

        def polish(number: int, worker: Worker) -> Loop:
            worker.use(self.prospects.wide, POLISHING_DEPTH)
            return worker.polished(loop.nodes, stretches[number])

        self._keep(polished := self._merged(self.team.each(polish)))
        return polished

    def _kicked(self, loop: Loop) -> Loop:
        """Each worker kicks the loop in places of its own, and crossover merges the gains."""
        size = self.circuit.size

        def kick(_: int, worker: Worker) -> Loop:
            worker.use(self.prospects.wide if size < WIDE_KICKS_BELOW else self._sources.candidates)
            return worker.kicked(loop.nodes, max(KICKING_PER_NODE * size, LEAST_KICKING))

        return self._merged(self.team.each(kick))

    def _merged(self, loops: list[Loop]) -> Loop:
        return recombine(loops, self.team, self.prospects.wide)

    def _keep(self, loop: Loop) -> None:
        improves = loop.length < self.best.length
        self.best = shortest(loop, self.best)
        if improves and self._report:
            self._report(loop.nodes)
