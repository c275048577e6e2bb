"""Where to search: the legs that 1-trees recommend and that the memory favours."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from wellworn.routing.tsp.candidates import NO_LEGS, Candidates, Legs
from wellworn.routing.tsp.circuit import Ints
from wellworn.routing.tsp.kernels.ascent import Ascent
from wellworn.routing.tsp.kernels.one_tree import OneTree
from wellworn.routing.tsp.kernels.tally import Tally
from wellworn.routing.tsp.survey import Survey

ASCENT_STEPS, STEPS_IF_LARGE, LARGE = 30, 15, 2_000
ASCENT_SHARE = 0.3
"""Of a time limit, from which no further step is taken."""
STEPS_PER_SLICE, NODE_STEPS_PER_SLICE = 5, 50_000
FAVOUR = 8
"""A leg's nearness is scaled by the share of cases that did without it, to this power."""
SETTLED = 0.9
"""A leg of the 1-tree that this share of the cases took is cut only by crossover and polishing."""
LONG_LEG = 2
"""In mean legs. A longer leg may be a candidate though short ones outrank it."""
PLAUSIBLE, MOST_TRUSTED = 0.2, 5
"""A leg of this nearness, in mean legs, starts no search if it is among a node's best few."""
WIDE = 8
"""Candidates a node, for joining rings and for polishing."""
SAMPLED_NODES = 64


class Prospects:
    """Each node's legs by nearness, and the candidates that are drawn from them."""

    def __init__(
        self, survey: Survey, loop: Ints, far: Iterable[Legs], tally: Tally | None
    ) -> None:
        remembered = [Legs.listed(tally.table)] if tally else []
        legs = survey.graph(loop, [*remembered, *far])
        tree = OneTree(survey.costs, *legs)
        survey.budget.check()

        penalised = survey.costs.penalised(*_penalties(survey, tree, loop))
        nearness = tree.nearness()
        self._settled = NO_LEGS
        if tally:
            shares = tally.shares(*legs)
            self._settled = legs.where((shares >= SETTLED) & (nearness <= 0)).neighbours(len(loop))
            nearness = (nearness * (1 - shares) ** FAVOUR).astype(np.int64)
        self.ranking = Candidates.empty(penalised).offer(legs, nearness)
        lengths = np.abs(survey.circuit.costs.of_legs(*Legs.along(loop)))
        self._mean_leg = int(lengths[lengths < survey.circuit.forbidden].sum()) // len(loop)
        self.wide = self._drawn(WIDE, 0)
        """For joining rings and for polishing. Only the legs of the 1-tree are trusted."""

    def narrow(self, width: int) -> Candidates:
        """For building loops. Crossover finds which of several plausible legs is right."""
        return self._drawn(width, PLAUSIBLE)._replace(settled=self._settled)

    def _drawn(self, width: int, tolerance: float) -> Candidates:
        trusted = self.ranking.outgoing.within(int(tolerance * self._mean_leg), MOST_TRUSTED)
        return self.ranking.top(width, LONG_LEG * self._mean_leg)._replace(trusted=trusted)


def _penalties(survey: Survey, tree: OneTree, loop: Ints) -> NDArray[np.int64]:
    """By an ascent whose first stride is each node's share of the gap from the bound to `loop`."""
    circuit = survey.circuit
    stride = (circuit.costs.length(loop) - tree.bound) / circuit.size
    # A loop with a forbidden leg says nothing of how far the bound has to climb.
    near_costs = np.sort(np.abs(survey.nearest.outgoing.bars[:: circuit.size // SAMPLED_NODES + 1]))
    stride = min(stride, float(near_costs[len(near_costs) // 2]) or stride)
    ascent = Ascent(tree, circuit.costs.directed, stride, 2 * circuit.forbidden)
    steps = max(1, min(STEPS_PER_SLICE, NODE_STEPS_PER_SLICE // circuit.size))
    in_all = ASCENT_STEPS if circuit.size < LARGE else STEPS_IF_LARGE
    for _ in range(0, in_all, steps):
        ascent.climb(steps)
        if survey.budget.time_pressure >= ASCENT_SHARE:
            break
    return ascent.finish()
