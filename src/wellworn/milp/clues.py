"""The question "is x at least v?" for each whole variable, and the clues to its answer.

Every clue is positive for yes and negative for no, so one set of weights serves all variables.
"""

from dataclasses import dataclass, replace

import numpy as np

from wellworn.core.problem import Array
from wellworn.milp.precedents import Precedents
from wellworn.milp.program import Floats, Program
from wellworn.milp.repair import Repairs
from wellworn.milp.solver import Relaxation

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
    """A variable that no case has is not asked about, and so is never held back."""
    whole = np.flatnonzero(program.integer)
    solutions, relaxed = precedents.solutions[:, whole], relaxation.x[whole]
    known = whole[~np.isnan(solutions).all(axis=0)]
    gap = _likely_gap(relaxation, precedents, repairs)
    questions = ask_relaxation(program, relaxation, known, gap)
    columns, values = np.searchsorted(whole, questions.columns), questions.values

    def votes(points: Floats) -> Floats:
        """From -1 to 1, and 0 from a case that lacks the variable."""
        return np.nan_to_num(np.clip(2 * (points[:, columns] - values) + 1, -1, 1), copy=False)

    count, likeness = len(precedents), _regression(precedents.distances)
    plain = votes(solutions)
    # Each case's step from its own relaxation, taken from today's.
    shifted = solutions - np.nan_to_num(precedents.relaxed[:, whole] - relaxed)
    filled = np.where(np.isnan(shifted), relaxed, shifted)
    spread = np.sqrt(filled.var(axis=0) + 0.05 + 0.5 / count)

    # Cheap repairs vote, the more firmly the nearer they come to the likely optimum.
    merit = np.exp((repairs.costs[:1] - repairs.costs) / (0.2 * gap))
    trust = np.exp(-max(repairs.costs[0] - relaxation.cost - gap, 0) / gap) if len(merit) else 0
    cheapest = trust * (merit @ votes(repairs.points[:, whole])) / max(merit.sum(), 1)
    clues = [
        np.arctanh(plain.sum(axis=0) / (count + 1)),  # A few cases that agree prove little.
        np.clip(likeness @ plain, -1.5, 1.5),
        np.arctanh(votes(shifted).sum(axis=0) / (count + 1)),
        np.arcsinh(((likeness @ filled)[columns] - values + 0.5) / spread[columns]),
        np.arctanh(0.99 * cheapest),
    ]
    return replace(questions, clues=np.column_stack([questions.clues, *clues]))


def ask_relaxation(
    program: Program, relaxation: Relaxation, columns: Array, gap: float
) -> Questions:
    """The questions that the bounds leave open, with the clues that need no memory."""
    values = np.floor(relaxation.x[columns] + 1e-6) + np.array(STEPS)[:, None]
    asked = (values > program.lower[columns]) & (values <= program.upper[columns])
    # A large model is asked about the nearer values only.
    asked[2:] &= np.cumsum(asked.sum(axis=1))[2:, None] <= MAX_QUESTIONS
    columns, values = columns[np.nonzero(asked)[1]], values[asked]
    lead = relaxation.x[columns] - values + 0.5
    price = -relaxation.reduced_costs[columns] * (np.abs(lead) + 0.5) / gap
    clues = [
        np.clip(2 * lead, -1, 1),
        np.sign(lead) * np.log(np.maximum(2 * np.abs(lead), 1)),
        np.tanh(5 * price),
        np.clip(price, -2, 2),
    ]
    return Questions(columns, values, np.column_stack(clues))


def _likely_gap(relaxation: Relaxation, precedents: Precedents, repairs: Repairs) -> float:
    """How far above the relaxation the optimum is likely to lie: the scale for all costs."""
    gap = min(precedents.usual_gap, repairs.costs.min(initial=np.inf) - relaxation.cost)
    size = abs(relaxation.cost)
    return max(gap if gap < np.inf else size, 1e-6 * size, 1e-30)


def _regression(distances: Floats) -> Floats:
    """The weights on the cases with which kernel ridge regression predicts today from its data."""
    count = len(distances) - 1
    kernel = np.exp(-distances / max(2 * distances.mean(), 1e-30))
    weights = np.linalg.solve(kernel[1:, 1:] + RIDGE * np.eye(count), kernel[0, 1:])
    return weights + (1 - weights.sum()) / count
