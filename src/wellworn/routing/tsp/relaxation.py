"""The assignment relaxation of directed costs: every node is left once and entered once."""

from typing import NamedTuple

import numpy as np

from wellworn.core.budget import Budget
from wellworn.routing.travel.kernels.costs import Costs
from wellworn.routing.tsp.circuit import Circuit
from wellworn.routing.tsp.kernels.assignment import Assignment
from wellworn.routing.tsp.survey import LEGS_PER_SLICE
from wellworn.routing.tsp.worker import Loop

RELAXING_SHARE = 0.25
"""Of a time limit, after which the prices are taken as they stand."""


class Relaxation(NamedTuple):
    costs: Costs
    """Less the prices of leaving and entering, so that cheap means promising."""
    bound: int | None = None
    loop: Loop | None = None
    """Its rings, patched into one."""


def relax(circuit: Circuit, budget: Budget) -> Relaxation:
    if not circuit.costs.directed:
        return Relaxation(circuit.costs)
    assignment = Assignment(circuit.matrix)
    while not (solved := assignment.run(LEGS_PER_SLICE)):
        if budget.time_pressure > RELAXING_SHARE:
            break
    leaving, entering = assignment.prices
    costs = circuit.costs.penalised(-leaving, -entering)
    if not solved:
        return Relaxation(costs)
    nodes = np.empty(circuit.size, np.int32)
    assignment.patch(nodes)
    bound = int(leaving.sum()) + int(entering.sum())
    return Relaxation(costs, bound, Loop(circuit.costs.length(nodes), nodes))
