"""Earlier solutions made to fit today's model."""

from dataclasses import dataclass

import numpy as np

from wellworn.milp.precedents import Precedents
from wellworn.milp.program import Floats
from wellworn.milp.solver import Relaxation, Solver
from wellworn.problem import Array

# Each completion solves a linear program, so a larger matrix gets fewer of them.
COMPLETED_ENTRIES = 12_000
FEWEST_COMPLETIONS, MOST_COMPLETIONS = 3, 8
TIME_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Repairs:
    """Solutions of today's model, one in each row, the cheapest first."""

    points: Floats
    costs: Floats
    sources: Array
    """The precedent that each came from."""


def repair(solver: Solver, precedents: Precedents, relaxation: Relaxation | None) -> Repairs:
    """Keep each case's whole values, and work the other variables out afresh where that pays."""
    program = solver.program
    fallback = 0.0 if relaxation is None else relaxation.x
    points = np.where(np.isnan(precedents.solutions), fallback, precedents.solutions)
    points = program.rounded(np.clip(points, program.lower, program.upper))
    usable = program.allows(points)
    if relaxation is not None and not program.integer.all():
        count = COMPLETED_ENTRIES // (program.matrix.nnz + 1)
        count = min(max(count, FEWEST_COMPLETIONS), MOST_COMPLETIONS)
        for row in _most_typical(points[:, program.integer], relaxation.x[program.integer], count):
            if (completed := solver.complete(points[row], TIME_SHARE)) is not None:
                points[row], usable[row] = completed, True
    sources = np.flatnonzero(usable)
    costs = points[sources] @ program.c + program.offset
    order = np.argsort(costs, kind="stable")
    return Repairs(points[sources[order]], costs[order], sources[order])


def _most_typical(patterns: Floats, relaxed: Floats, count: int) -> list[int]:
    """The nearest case, then distinct ones that best fit its neighbours and the relaxation."""
    weights = 1 / np.arange(2, len(patterns) + 2)
    centre = 0.75 * (weights @ patterns) / weights.sum() + 0.25 * relaxed
    distinct = {patterns[0].tobytes(): 0}
    for row in np.argsort(np.abs(patterns - centre).sum(axis=1), kind="stable").tolist():
        if len(distinct) == count:
            break
        distinct.setdefault(patterns[row].tobytes(), row)
    return list(distinct.values())
