"""Earlier solutions repaired for today's model: fix the integers, and solve the LP for the rest."""

from dataclasses import dataclass

import numpy as np

from wellworn.core.problem import Array
from wellworn.milp.neighbours import Neighbours
from wellworn.milp.program import Floats
from wellworn.milp.solver import Relaxation, Solver
from wellworn.milp.tuning import Tuning


@dataclass(frozen=True, eq=False)
class Repairs:
    """Solutions of today's model, one in each row, the cheapest first."""

    points: Floats
    costs: Floats
    sources: Array
    """The neighbour that each came from."""


def repair(solver: Solver, neighbours: Neighbours, relaxation: Relaxation | None) -> Repairs:
    program = solver.program
    fallback = 0.0 if relaxation is None else relaxation.x
    mixed = program.integer.any() and not program.integer.all()

    def fitted(rows: slice | int) -> Floats:
        known = neighbours.solutions[rows]
        points = np.where(np.isnan(known), fallback, known)
        return program.rounded(np.clip(points, program.lower, program.upper))

    if mixed and not program.allows(fitted(0)):
        # The rows have moved, so the other cases' continuous values will not fit either.
        points, usable = neighbours.solutions.copy(), np.zeros(len(neighbours), bool)
    else:
        points = fitted(slice(None))
        broken = program.broken_rows(points).sum(axis=1) + program.broken_bounds(points).sum(axis=1)
        usable = broken == 0
    if mixed:
        count = Tuning.hard_completions if neighbours.unfinished else Tuning.completions
        share = Tuning.first_completion_share
        for row in _most_promising(np.nan_to_num(points[:, program.integer]), neighbours, count):
            if (completed := solver.complete(fitted(row), share)) is not None:
                points[row], usable[row], share = completed, True, Tuning.completion_share
    sources = np.flatnonzero(usable)
    costs = points[sources] @ program.c + program.offset
    order = np.argsort(costs, kind="stable")
    return Repairs(points[sources[order]], costs[order], sources[order])


def _most_promising(patterns: Floats, neighbours: Neighbours, count: int) -> list[int]:
    """The nearest case, then distinct ones that best agree with its neighbours.

    Cases that ran out of time differ more in quality than in nearness, so they go by their gaps.
    """
    weights = 1 / np.arange(2, len(patterns) + 2)
    deviation = np.abs(patterns - weights @ patterns / weights.sum()).sum(axis=1)
    order = np.argsort(neighbours.gaps if neighbours.unfinished else deviation, kind="stable")
    first = [int(order[0]), 0] if neighbours.unfinished else [0]
    distinct: dict[bytes, int] = {}
    for row in [*first, *order.tolist()]:
        distinct.setdefault(patterns[row].tobytes(), row)
        if len(distinct) == count:
            break
    return list(distinct.values())
