"""The assignment relaxation of an asymmetric TSP: reduced costs, a bound and a first tour."""

import numpy as np

from wellworn.core.budget import Budget
from wellworn.core.kernels.assignment import Assignment
from wellworn.routing.travel.kernels.costs import Costs
from wellworn.routing.tsp.reduction import Tsp
from wellworn.routing.tsp.tuning import Tuning
from wellworn.routing.tsp.workers import Individual


def relax(tsp: Tsp, budget: Budget) -> tuple[Costs, int | None, Individual | None]:
    """The costs less the duals, and if it was solved in time, its bound and its patched tour."""
    if not tsp.costs.directed:
        return tsp.costs, None, None
    assignment = Assignment(tsp.matrix)
    while not (solved := assignment.run(Tuning.edges_per_slice)):
        if budget.time_pressure > Tuning.assignment_share:
            break
    leaving, entering = assignment.duals
    costs = tsp.costs.penalised(-leaving, -entering)
    if not solved:
        return costs, None, None
    nodes = np.empty(tsp.size, np.int32)
    assignment.patch(nodes)
    bound = int(leaving.sum()) + int(entering.sum())
    return costs, bound, Individual(tsp.costs.length(nodes), nodes)
