"""The assignment relaxation of an asymmetric TSP: reduced costs, a bound and a first tour."""

from typing import NamedTuple

import numpy as np

from wellworn.core.budget import Budget
from wellworn.routing.travel.kernels.costs import Costs
from wellworn.routing.tsp.kernels.assignment import Assignment
from wellworn.routing.tsp.reduction import Tsp
from wellworn.routing.tsp.tuning import Tuning
from wellworn.routing.tsp.workers import Individual


class Relaxation(NamedTuple):
    costs: Costs
    """Reduced costs: less the duals of leaving and of entering a node."""
    bound: int | None = None
    tour: Individual | None = None
    """Its subtours, patched into one."""


def relax(tsp: Tsp, budget: Budget) -> Relaxation:
    if not tsp.costs.directed:
        return Relaxation(tsp.costs)
    assignment = Assignment(tsp.matrix)
    while not (solved := assignment.run(Tuning.edges_per_slice)):
        if budget.time_pressure > Tuning.assignment_share:
            break
    leaving, entering = assignment.duals
    costs = tsp.costs.penalised(-leaving, -entering)
    if not solved:
        return Relaxation(costs)
    nodes = np.empty(tsp.size, np.int32)
    assignment.patch(nodes)
    bound = int(leaving.sum()) + int(entering.sum())
    return Relaxation(costs, bound, Individual(tsp.costs.length(nodes), nodes))
