"""Earlier solutions made to fit today's model."""

from dataclasses import dataclass

import numpy as np

from wellworn.core.problem import Array
from wellworn.milp.precedents import Precedents
from wellworn.milp.program import Floats
from wellworn.milp.solver import Relaxation, Solver

# Each completion solves a linear program, so a larger matrix gets fewer of them.
COMPLETED_ENTRIES = 12_000
FEWEST_COMPLETIONS, MOST_COMPLETIONS = 3, 8
FIRST_TIME_SHARE, LATER_TIME_SHARE = 0.5, 0.1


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
    mixed = program.integer.any() and not program.integer.all()

    def fitted(rows: slice | int) -> Floats:
        known = precedents.solutions[rows]
        points = np.where(np.isnan(known), fallback, known)
        return program.rounded(np.clip(points, program.lower, program.upper))

    if mixed and not program.allows(fitted(0)):
        # The rows have moved, so the other cases' fractions will not fit either.
        points, usable = precedents.solutions.copy(), np.zeros(len(precedents), bool)
    else:
        points = fitted(slice(None))
        broken = program.broken_rows(points).sum(axis=1) + program.broken_bounds(points).sum(axis=1)
        usable = broken == 0
    if mixed:
        count = COMPLETED_ENTRIES // (program.matrix.nnz + 1)
        count = min(max(count, FEWEST_COMPLETIONS), MOST_COMPLETIONS)
        share = FIRST_TIME_SHARE
        for row in _most_promising(np.nan_to_num(points[:, program.integer]), precedents, count):
            if (completed := solver.complete(fitted(row), share)) is not None:
                points[row], usable[row], share = completed, True, LATER_TIME_SHARE
    sources = np.flatnonzero(usable)
    costs = points[sources] @ program.c + program.offset
    order = np.argsort(costs, kind="stable")
    return Repairs(points[sources[order]], costs[order], sources[order])


def _most_promising(patterns: Floats, precedents: Precedents, count: int) -> list[int]:
    """The nearest case, then distinct ones that best agree with its neighbours.

    Cases that ran out of time differ more in quality than in nearness, so they go by their gaps.
    """
    weights = 1 / np.arange(2, len(patterns) + 2)
    oddness = np.abs(patterns - weights @ patterns / weights.sum()).sum(axis=1)
    order = np.argsort(precedents.gaps if precedents.unfinished else oddness, kind="stable")
    first = [int(order[0]), 0] if precedents.unfinished else [0]
    distinct: dict[bytes, int] = {}
    for row in [*first, *order.tolist()]:
        distinct.setdefault(patterns[row].tobytes(), row)
        if len(distinct) == count:
            break
    return list(distinct.values())
