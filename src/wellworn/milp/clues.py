"""The question "is x at least v?" for each whole variable, and the clues to its answer.

Every clue is positive for yes and negative for no, so one set of weights serves all variables.
"""

from dataclasses import dataclass

import numpy as np

from wellworn.milp.precedents import Precedents
from wellworn.milp.program import Floats, Program
from wellworn.milp.repair import Repairs
from wellworn.milp.solver import Relaxation
from wellworn.problem import Array

# The values asked about, as steps from the relaxation's value rounded down.
STEPS = (1, 0, 2, -1, 3, -2, 4, -3, 5, -4, 7, -6, 10, -9, 17, -16, 65, -64)
MAX_QUESTIONS = 300_000
RIDGE = 0.3


@dataclass(frozen=True, eq=False)
class Questions:
    columns: Array
    values: Floats
    clues: Floats
    """One row for each question."""

    def answers(self, x: Floats) -> Array:
        return x[self.columns] >= self.values


def ask(
    program: Program, relaxation: Relaxation, precedents: Precedents, repairs: Repairs
) -> Questions:
    columns, values = _questions(program, relaxation, precedents)
    relaxed = relaxation.x[columns]

    def votes(points: Floats) -> Floats:
        """From -1 to 1, and 0 from a case that lacks the variable."""
        return np.nan_to_num(np.clip(2 * (points - values) + 1, -1, 1), copy=False)

    solutions = precedents.solutions[:, columns]
    plain = votes(solutions)
    shifted = votes(solutions - precedents.relaxed[:, columns] + relaxed)
    nearness = 1 / np.arange(2, len(precedents) + 2)
    nearness /= nearness.sum()
    even = np.full(len(precedents), 1 / len(precedents))
    doubt = len(precedents) / (len(precedents) + 1)  # A few cases that agree prove little.

    gap = _usual_gap(relaxation, precedents, repairs)
    repaired = votes(repairs.points[:, columns])
    merit = np.exp((repairs.costs[:1] - repairs.costs) / (0.2 * gap))
    trust = np.exp(-max(repairs.costs[0] - relaxation.cost - gap, 0) / gap) if len(merit) else 0
    cheap = trust * (merit @ repaired) / max(merit.sum(), 1)

    lead = relaxed - values + 0.5
    price = -relaxation.reduced_costs[columns] * (np.abs(lead) + 0.5) / gap
    clues = [
        np.arctanh(doubt * even @ plain),
        nearness @ plain,
        np.clip(_regression(precedents.distances) @ plain, -1.5, 1.5),
        np.arctanh(doubt * even @ shifted),
        nearness @ shifted,
        cheap,
        np.arctanh(0.99 * cheap),
        np.clip(2 * lead, -1, 1),
        np.sign(lead) * np.log(np.maximum(2 * np.abs(lead), 1)),
        np.tanh(5 * price),
        np.clip(price, -2, 2),
    ]
    return Questions(columns, values, np.array(clues).T)


def _questions(
    program: Program, relaxation: Relaxation, precedents: Precedents
) -> tuple[Array, Floats]:
    """A variable that no case has is not asked about, and so is never held back."""
    known = np.flatnonzero(program.integer & ~np.isnan(precedents.solutions).all(axis=0))
    values = np.floor(relaxation.x[known] + 1e-6) + np.array(STEPS)[:, None]
    open_ = (values > program.lower[known]) & (values <= program.upper[known])
    open_[2:] &= np.cumsum(open_.sum(axis=1))[2:, None] <= MAX_QUESTIONS
    return known[np.nonzero(open_)[1]], values[open_]


def _usual_gap(relaxation: Relaxation, precedents: Precedents, repairs: Repairs) -> float:
    """How far above the relaxation the optimum is likely to lie: the scale for all costs."""
    gaps = precedents.gaps[np.isfinite(precedents.gaps)]
    guesses = [*([np.median(gaps)] if len(gaps) else []), *(repairs.costs[:1] - relaxation.cost)]
    return max(min(guesses, default=abs(relaxation.cost)), 1e-6 * abs(relaxation.cost), 1e-30)


def _regression(distances: Floats) -> Floats:
    """The weights on the cases with which kernel ridge regression predicts today from its data."""
    count = len(distances) - 1
    kernel = np.exp(-distances / max(2 * distances.mean(), 1e-30))
    weights = np.linalg.solve(kernel[1:, 1:] + RIDGE * np.eye(count), kernel[0, 1:])
    return weights + (1 - weights.sum()) / count
