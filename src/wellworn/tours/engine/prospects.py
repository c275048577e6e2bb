"""Where to search: the legs that 1-trees recommend and that the memory favours."""

from functools import cached_property

import numpy as np

from wellworn.tours.circuit import Ints
from wellworn.tours.engine.candidates import WIDE, Candidates, Legs
from wellworn.tours.engine.survey import Survey
from wellworn.tours.kernels.ascent import Ascent
from wellworn.tours.kernels.one_tree import OneTree
from wellworn.tours.kernels.tally import Tally

ASCENT_STEPS, STEPS_IF_LARGE, STEPS_IF_BRIEF, LARGE = 30, 20, 10, 2_000
ASCENT_SHARE = 0.3
"""Of a time limit, from which no further step is taken."""
NODE_STEPS_PER_SLICE = 50_000
FAVOUR = 8
"""A leg's nearness is scaled by the share of cases that did without it, to this power."""
LONG_LEG = 2
"""In mean legs."""


class Prospects:
    """Each node's legs by nearness, with node penalties and without.

    The first ranking is the sharper. The second errs elsewhere, which keeps a population varied.
    """

    def __init__(self, survey: Survey, loop: Ints, tally: Tally | None, thorough: bool) -> None:
        """With a tally, much of the work can be left out, at a small loss."""
        self._costs = costs = survey.costs
        remembered = [Legs.listed(tally.table)] if tally else []
        self._legs = legs = survey.graph(loop, remembered, thorough)
        tree = OneTree(costs, *legs)
        self._blunt_nearness = tree.nearness()
        survey.budget.check()

        penalised = costs.penalised(*_penalties(survey, tree, loop, thorough))
        nearness = tree.nearness()
        if tally:
            nearness = (nearness * (1 - tally.shares(*legs)) ** FAVOUR).astype(np.int64)
        self.ranking = Candidates.empty(penalised).offer(legs, nearness)
        lengths = np.abs(survey.circuit.costs.of_legs(*Legs.along(loop)))
        allowed = lengths[lengths < survey.circuit.forbidden]
        self._long_leg = LONG_LEG * int(allowed.sum()) // len(loop)

    def sharp(self, width: int) -> Candidates:
        return self.ranking.top(width, self._long_leg)

    def blunt(self, width: int) -> Candidates:
        ranking = Candidates.empty(self._costs).offer(self._legs, self._blunt_nearness)
        return ranking.top(width, self._long_leg)

    @cached_property
    def wide(self) -> Candidates:
        return self.ranking.top(WIDE)


def _penalties(survey: Survey, tree: OneTree, loop: Ints, thorough: bool) -> np.ndarray:
    circuit = survey.circuit
    stride = (circuit.costs.length(loop) - tree.bound) / circuit.size
    # A loop with a forbidden leg says nothing of how far the bound has to climb.
    near_costs = np.sort(np.abs(survey.nearest.outgoing.bars[:: circuit.size // 64 + 1]))
    stride = min(stride, float(near_costs[len(near_costs) // 2]) or stride)
    ascent = Ascent(tree, circuit.costs.directed, stride, 2 * circuit.forbidden)
    steps = max(1, min(ASCENT_STEPS // 3, NODE_STEPS_PER_SLICE // circuit.size))
    in_all = ASCENT_STEPS if circuit.size < LARGE else STEPS_IF_LARGE
    for _ in range(0, in_all if thorough else STEPS_IF_BRIEF, steps):
        ascent.climb(steps)
        if survey.budget.time_pressure >= ASCENT_SHARE:
            break
    return ascent.finish()
